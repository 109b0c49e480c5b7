//! The types of ctypes.
//!
//! A value of a type has the type's own node, since only its width matters.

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
