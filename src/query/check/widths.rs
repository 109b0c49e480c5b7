//! The types of C and of ctypes, as far as both sides must agree on them: how wide a value is on a
//! 64-bit Unix, and whether it is a whole number.

use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::FileId;
use crate::sema::Cpp;
use crate::sema::python::{Alternative, Value};
use crate::sema::ty::{Scalar, Ty, WrittenAt, lower, scalar_named};
use crate::source::{limits, words};
use bincode::{Decode, Encode};

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub enum Width {
    Integer(u8),
    Real(u8),
    Pointer,
}

impl Width {
    /// Whether a value of one type can be stored where the other is expected.
    pub fn is_stored_as(self, other: Width) -> bool {
        let plain = |it| if it == Width::Pointer { Width::Integer(8) } else { it };
        plain(self) == plain(other)
    }

    /// As [`Width::is_stored_as`], for an argument. C widens a short one to an `int`.
    pub fn is_passed_as(self, other: Width) -> bool {
        let widened = |it| if let Width::Integer(1 | 2) = it { Width::Integer(4) } else { it };
        widened(self).is_stored_as(widened(other))
    }
}

impl std::fmt::Display for Width {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Width::Integer(bytes) => write!(f, "an integer of {} bits", 8 * bytes),
            Width::Real(bytes) => write!(f, "a float of {} bits", 8 * bytes),
            Width::Pointer => f.write_str("a pointer"),
        }
    }
}

/// The width of a type of ctypes, or of a value of one.
pub fn of_ctype(value: &Value) -> Option<Width> {
    let [Alternative::Standard(dotted)] = value.alternatives() else { return None };
    match dotted.strip_prefix("ctypes.c_")? {
        "void_p" | "voidp" | "char_p" | "wchar_p" => Some(Width::Pointer),
        word => of_scalar(scalar_named(word)?),
    }
}

fn of_scalar(scalar: Scalar) -> Option<Width> {
    match scalar {
        Scalar::Truth | Scalar::Character => Some(Width::Integer(1)),
        Scalar::Integer(bytes) => Some(Width::Integer(bytes)),
        Scalar::Real(bytes) => Some(Width::Real(bytes)),
        Scalar::Text => None,
    }
}

/// The width of a C type, through the `typedef`s that its place can see. `stated` may have what
/// stands before a function's name: `extern "C" API const char*`.
pub fn of_c_type(index: &Index, cpp: &Cpp, stated: &str, place: WrittenAt) -> Option<Width> {
    // What a template makes of its arguments is laid out in ways that are not known here.
    if stated.contains('<') {
        return None;
    }
    // What stands before the name in `int (*hook)(int)`.
    if stated.contains('(') && stated.trim_end().ends_with('*') {
        return Some(Width::Pointer);
    }
    let ty = lower(stated, "", place);
    if ty == Ty::Scalar(Scalar::Truth) && has_own_bool(index, place.file) {
        return None;
    }
    of_type(cpp, &ty, limits::ALIASES)
}

/// Whether a file or one of its headers has `typedef int bool;` or `#define bool int`, as C may.
fn has_own_bool(index: &Index, file: FileId) -> bool {
    let defines_it = |line: &str| {
        let all: Vec<&str> = words(line.split(['/', ';']).next().unwrap_or(line)).collect();
        matches!(all[..], ["define", "bool", ..])
            || (all.last() == Some(&"bool")
                && (all[0] == "typedef" || line.trim_start().starts_with('}')))
    };
    index.included(file).into_iter().any(|it| index.source(it).text.lines().any(defines_it))
}

fn of_type(cpp: &Cpp, ty: &Ty, aliases: usize) -> Option<Width> {
    match ty {
        Ty::Pointer(_) => Some(Width::Pointer),
        Ty::Scalar(scalar) => of_scalar(*scalar),
        Ty::Class(class) if aliases > 0 => of_type(cpp, &class.alias(cpp)?, aliases - 1),
        // The branches of an `#if` may disagree.
        Ty::Union(branches) => {
            let mut widths = branches.iter().map(|branch| of_type(cpp, branch, aliases));
            let first = widths.next()??;
            widths.all(|other| other == Some(first)).then_some(first)
        }
        _ => None,
    }
}
