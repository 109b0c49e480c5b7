//! `check` on what ctypes passes to C.

use crate::support::*;

const INK: &str = r#"
//- ink.h
typedef unsigned long long ink_size;
typedef struct { int red; double wet; } Blot;
extern "C" {
int ink_mix(const char* name, ink_size parts);
void* ink_open(int colour);
int ink_log(const char* format, ...);
}
//- use.py
import ctypes
from ctypes import *
ink = ctypes.CDLL("libink.so")"#;

#[test]
fn arguments_must_have_the_count_and_width_of_the_prototype() {
    check_findings(
        INK,
        &[
            ("ink.ink_mix.argtypes = [c_char_p, c_uint64]", ""),
            ("ink.ink_mix.argtypes = [c_char_p]", "has 2 parameters, and `argtypes` lists 1"),
            (
                "ink.ink_mix.argtypes = [c_char_p, c_int]",
                "error signature-mismatch: ink_mix takes `parts`",
            ),
            ("ink.ink_mix(b'', c_size_t(2)); ink.ink_mix(b'', 2); ink.ink_log(b'', 1, 2)", ""),
            ("ink.ink_mix(b'', c_int(2))", "error signature-mismatch"),
            ("ink.ink_mix(b'')", "error argument-count"),
            ("ink.ink_mix(b'', 2, wet=True)", "error unknown-keyword"),
        ],
    );
}

#[test]
fn a_returned_pointer_needs_a_result_type() {
    check_findings(
        INK,
        &[
            ("pot = ink.ink_open(1)", "has no `restype`"),
            ("ink.ink_open(1)", ""),
            ("ink.ink_open.restype = c_void_p\npot = ink.ink_open(1)", ""),
            (
                r#"pot = ink.ink_open(1)
//- set.py
from use import *
ink.ink_open.restype = c_void_p"#,
                "",
            ),
            ("ink.ink_open.restype = c_int", "and `restype` is"),
        ],
    );
}

#[test]
fn a_structure_must_have_the_fields_of_its_struct() {
    check_findings(
        &format!("{INK}\nclass Blot(ctypes.Structure):"),
        &[
            ("  _fields_ = [('red', c_int), ('wet', c_double)]", ""),
            ("  _fields_ = [('red', c_int)]", "has 1 field, and its C struct 2"),
            (
                "  _fields_ = [('wet', c_double), ('red', c_int)]",
                "has `wet` where its C struct has `red`",
            ),
            ("  _fields_ = [('red', c_int), ('wet', c_float)]", "has `wet` as"),
            // This one only shares the name.
            ("  _fields_ = [('x', c_char), ('y', c_char), ('z', c_char)]", ""),
        ],
    );
}
