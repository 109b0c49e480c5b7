//! The types of ctypes, and what a file says with them about a C function.
//!
//! A value of a type has the type's own node, since only its width matters.

use super::reader::{Reader, span};
use crate::model::python::{NodeId, Part, Setting};
use ruff_python_ast::{Expr, ExprList, ExprTuple};

const POINTER: &str = "ctypes.c_void_p";

fn makes_pointer(name: &str) -> bool {
    matches!(name, "POINTER" | "pointer" | "byref" | "CFUNCTYPE" | "PYFUNCTYPE" | "WINFUNCTYPE")
}

/// Whether `from ctypes import *` gives a type of this name, or something that makes one.
pub fn is_name(name: &str) -> bool {
    name.starts_with("c_") || name == "Structure" || makes_pointer(name)
}

/// The type that a call gives: `ctypes.c_int` for `ctypes.c_int(3)`, and a pointer for
/// `ctypes.byref(x)` or `ctypes.POINTER(x)`.
pub fn made_by(callee: &str) -> Option<&str> {
    let name = callee.strip_prefix("ctypes.")?;
    if makes_pointer(name) {
        return Some(POINTER);
    }
    (name.starts_with("c_") && !name.contains('.')).then_some(callee)
}

impl Reader<'_> {
    /// Notes `function.argtypes = […]` or `function.restype = …`. `function` is that one's node.
    pub fn note_setting(&mut self, target: &Expr, function: NodeId, written: &Expr, value: NodeId) {
        let Expr::Attribute(target) = target else { return };
        let part = match (target.attr.as_str(), written) {
            ("restype", _) => Part::Result,
            (
                "argtypes",
                Expr::List(ExprList { elts, .. }) | Expr::Tuple(ExprTuple { elts, .. }),
            ) if !elts.iter().any(Expr::is_starred_expr) => {
                Part::Arguments(Some(elts.len() as u32))
            }
            ("argtypes", _) => Part::Arguments(None),
            _ => return,
        };
        self.graph.module.settings.push(Setting {
            function,
            part,
            value,
            span: span(&target.attr),
        });
    }
}
