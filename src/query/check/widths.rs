//! The types of C and of ctypes, as far as both sides must agree on them: how wide a value is on a
//! 64-bit Unix, and whether it is a whole number.

use crate::catalog::{Catalog, Memo};
use crate::evaluate::{Alternative, Value};
use crate::index::Index;
use crate::model::FileId;
use crate::query::headers::look_into;
use crate::source::{is_macro_like, words};
use crate::syntax::cpp::layout;
use bincode::{Decode, Encode};

/// Names of types that one is followed through.
const ALIASES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub enum Width {
    Integer(u8),
    Real(u8),
    Pointer,
}

impl Width {
    /// Whether a value of one type can be stored where the other is expected.
    pub fn is_stored_as(self, other: Width) -> bool {
        let plain = |own| if own == Width::Pointer { Width::Integer(8) } else { own };
        plain(self) == plain(other)
    }

    /// As [`Width::is_stored_as`], for an argument. C widens a short one to an `int`.
    pub fn is_passed_as(self, other: Width) -> bool {
        let widened = |own| if let Width::Integer(1 | 2) = own { Width::Integer(4) } else { own };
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

/// The width of a type whose name is one word, in C (`uint32_t`) or after ctypes' `c_` (`uint32`).
fn of_word(word: &str) -> Option<Width> {
    let word = word.strip_suffix("_t").unwrap_or(word);
    Some(match word.strip_prefix('u').unwrap_or(word) {
        "bool" | "_Bool" | "char" | "byte" | "int8" => Width::Integer(1),
        "short" | "int16" => Width::Integer(2),
        "int" | "int32" => Width::Integer(4),
        "long" | "longlong" | "int64" | "size" | "ssize" | "ptrdiff" | "intptr" => {
            Width::Integer(8)
        }
        "float" => Width::Real(4),
        "double" => Width::Real(8),
        "void_p" | "voidp" | "char_p" | "wchar_p" => Width::Pointer,
        _ => return None,
    })
}

/// The width of a type of ctypes, or of a value of one.
pub fn of_ctype(value: &Value) -> Option<Width> {
    let [Alternative::Standard(dotted)] = value.alternatives() else { return None };
    of_word(dotted.strip_prefix("ctypes.c_")?)
}

/// Finds the widths of C types, through the `typedef`s that a file can see.
pub struct Widths<'i> {
    index: &'i Index,
    aliases: Memo<(FileId, String), Vec<String>>,
}

impl Widths<'_> {
    pub fn new(index: &Index) -> Widths<'_> {
        Widths { index, aliases: Memo::default() }
    }

    /// `stated` may have what stands before a function's name: `extern "C" API const char*`.
    pub fn of(&self, file: FileId, stated: &str) -> Option<Width> {
        self.within(file, stated, ALIASES)
    }

    fn within(&self, file: FileId, stated: &str, aliases: usize) -> Option<Width> {
        // An attribute's arguments come before the type.
        let stated = stated.rsplit_once("))").map_or(stated, |(_, rest)| rest);
        if stated.contains('<') {
            return None;
        }
        if stated.contains(['*', '&']) {
            return Some(Width::Pointer);
        }
        let is_part = |word: &&str| {
            let is_qualifier = matches!(
                *word,
                "const" | "volatile" | "extern" | "C" | "static" | "inline" | "std" | "enum"
            );
            // `API` in `API int`, but not `DWORD` alone.
            let is_attribute = is_macro_like(word) && words(stated).next_back() != Some(word);
            !is_qualifier && !is_attribute
        };
        let mut parts: Vec<&str> = words(stated).filter(is_part).collect();
        if parts.len() > 1 {
            parts.retain(|word| !matches!(*word, "signed" | "unsigned"));
        }
        match parts[..] {
            ["signed" | "unsigned"] => Some(Width::Integer(4)),
            ["short", "int"] => Some(Width::Integer(2)),
            ["long", "int"] | ["long", "long"] | ["long", "long", "int"] => Some(Width::Integer(8)),
            [word] if let Some(width) = of_word(word) => Some(width),
            [word] if aliases > 0 => {
                let all = self.aliases.get(&(file, word.to_owned()), || {
                    let files = self.index.included(file).into_iter();
                    files
                        .flat_map(|own| {
                            look_into(self.index, own, word, |unit| layout::aliases(unit, word))
                        })
                        .collect()
                });
                // The branches of an `#if` may disagree.
                let mut widths = all.iter().map(|other| self.within(file, other, aliases - 1));
                let first = widths.next()??;
                widths.all(|other| other == Some(first)).then_some(first)
            }
            _ => None,
        }
    }
}
