//! The symbols of C libraries, through ctypes and cffi.

use crate::support::*;

const LIBRARY: &str = r#"//- kiln.c
int kiln_heat = 9;
static int kiln_hidden;
int kiln_fire(int x) { return x; }
#define MAKE(name) int kiln_##name(void) { return 0; }
MAKE(made)
//- src/lib.rs
#[unsafe(no_mangle)]
pub extern "C" fn kiln_cool(x: i32) -> i32 { x }
#[export_name = "kiln_glaze"] pub unsafe extern "C" fn glaze() {}
#[no_mangle] pub static mut KILN_COUNT: i32 = 0;
pub extern "C" fn kiln_mangled() {}
//- lib.py
import ctypes
lib = ctypes.CDLL("kiln.so")
//- build.py
builder.set_source("_kiln", "")"#;

#[test]
fn ctypes_names_a_symbol_in_every_way() {
    for (python, line) in [
        ("lib['kiln_f$0ire'](1)", "int kiln_fire"),
        ("ctypes.c_int.in_dll(lib, 'kiln_h$0eat')", "int kiln_heat"),
        ("ctypes.c_int.in_dll(lib, 'kiln_h$0idden')", ""),
        ("ctypes.CFUNCTYPE(ctypes.c_int)(('kiln_f$0ire', lib))", "int kiln_fire"),
        ("ctypes.cdll.kiln.kiln_f$0ire(1)", "int kiln_fire"),
        ("lib.kiln_m$0ade()", "MAKE(made)"),
    ] {
        check_lines(
            "definition",
            LIBRARY,
            &[(&format!("import ctypes\nfrom lib import lib\n{python}"), line)],
        );
    }
}

#[test]
fn cffi_builds_a_module_that_holds_the_library() {
    check_lines(
        "definition",
        LIBRARY,
        &[
            ("from _kiln import lib\nlib.kiln_f$0ire(1)", "int kiln_fire"),
            ("from _kiln import ffi\nffi.kiln_f$0ire(1)", ""),
        ],
    );
}

#[test]
fn rust_shows_what_is_not_mangled() {
    check_lines(
        "definition",
        LIBRARY,
        &[
            ("from lib import lib\nlib.kiln_c$0ool(1)", "fn kiln_cool"),
            ("from lib import lib\nlib.kiln_g$0laze()", "fn glaze"),
            ("from lib import lib\nc_int.in_dll(lib, 'KILN_C$0OUNT')", "static mut"),
            ("from lib import lib\nlib.kiln_m$0angled()", ""),
        ],
    );
}

#[test]
fn a_field_with_a_calling_convention_makes_up_no_name() {
    let project =
        Project::new("//- api.h\nstruct Api { Status*(API_CALL* run)(int) NO_EXCEPTION; };");
    let audit = project.run(&["audit"]);
    assert_eq!((audit.status, audit.stdout.as_str()), (0, ""));
}
