use crate::support::*;
use serde_json::json;

const KILN: &str = r#"//- csrc/oven.h
#define OVEN_LIMIT 9
int oven_heat(int degrees);
namespace oven { class Door { public: void open(); }; int cool(int hours); }
//- csrc/oven.cu
#include "oven.h"
__global__ void heat_kernel() {}
int oven_heat(int degrees) { heat_kernel<<<1, 1>>>(); return 0; }
void oven::Door::open() {}
//- kiln/__init__.py
//- kiln/ware.pxd
cdef class Ware:
    cdef readonly int weight
    cdef int secret
    cpdef int weigh(self)
//- kiln/ware.pyx
cdef class Ware:
    cpdef int weigh(self):
        return self.weight
//- kiln/glaze.pxi
def dip(pot): pass
//- kiln/pots.pyx
from kiln.ware cimport Ware
include "glaze.pxi"

cdef extern from "../csrc/oven.h" nogil:
    int heat "oven_heat"(int degrees)
    int OVEN_LIMIT
cdef extern from "../csrc/oven.h" namespace "oven":
    int cool(int hours)
    cppclass Door:
        void open()

LIMIT = OVEN_LIMIT
cpdef enum Clay:
    RED = 1
    WHITE

cdef int hidden(double[:, ::1] x) except? -1 nogil:
    return 0

def fire(Pot pot not None, int degrees=900):
    """Fires a pot."""
    cdef Door door
    door.open()
    return <int>heat(degrees) + cool(1)

cdef class Pot(Ware):
    cdef public double width
    @property
    def rim(self): return 1
    property lid:
        def __get__(self): return 2
        def __set__(self, value): pass
    def spin(self): pass"#;

#[test]
fn lists_what_python_can_see() {
    let mut keys = Project::new(KILN).keys();
    keys.retain(|key| key.starts_with("kiln.pots."));
    let expected = [
        "Clay",
        "Clay.RED",
        "Clay.WHITE",
        "LIMIT",
        "Pot",
        "Pot.lid",
        "Pot.rim",
        "Pot.spin",
        "Pot.width",
        "dip",
        "fire",
    ];
    assert_eq!(keys, expected.map(|key| format!("kiln.pots.{key}")));
}

#[test]
fn from_python_to_each_kind_of_name() {
    for (python, line) in [
        ("pots.fi$0re", "def fire"),
        ("pots.d$0ip", "def dip"),
        ("pots.LIM$0IT", "LIMIT ="),
        ("pots.Clay.R$0ED", "RED = 1"),
        ("pots.P$0ot", "cdef class Pot"),
        ("pots.Pot().sp$0in()", "def spin"),
        ("pots.Pot().wi$0dth", "public double width"),
        ("pots.Pot().r$0im", "def rim"),
        ("pots.Pot().l$0id", "property lid"),
        ("pots.Pot().wei$0gh()", "weigh(self):"),
        ("pots.Pot().wei$0ght", "readonly int weight"),
        ("pots.Pot().sec$0ret", ""),
        ("pots.hid$0den", ""),
    ] {
        check_lines("definition", KILN, &[(&format!("from kiln import pots\n{python}"), line)]);
    }
}

#[test]
fn from_a_stub() {
    let project = Project::new(&format!(
        r#"{KILN}
//- kiln/pots.pyi
class Pot:
    def sp$0in(self): ..."#
    ));
    assert_eq!(field(&project.at_cursor("definition"), "key"), ["kiln.pots.Pot.spin"]);
}

/// The lines that a cursor in the Cython files leads to. It stands at the start of `text`.
fn lines_from(text: &str, op: &str) -> Vec<String> {
    assert!(KILN.contains(text), "{text}");
    field(&Project::new(&KILN.replacen(text, &format!("$0{text}"), 1)).at_cursor(op), "text")
}

#[test]
fn from_an_extern_block_or_a_use_to_c() {
    for (cursor, op, line) in [
        ("heat \"oven_heat", "implementation", "heat_kernel<<<"),
        ("heat(degrees)", "definition", "heat_kernel<<<"),
        ("cool(1)", "definition", "namespace oven"),
        ("open()\n    return", "implementation", "oven::Door::open"),
        ("OVEN_LIMIT\ncpdef", "definition", "#define OVEN_LIMIT"),
        ("Ware):", "definition", "cdef class Ware"),
    ] {
        let found = lines_from(cursor, op);
        assert!(found.len() == 1 && found[0].contains(line), "{cursor}: {found:?}");
    }
}

#[test]
fn references_hover_symbols_and_traces() {
    let project = Project::new(&format!(
        r#"{KILN}
//- use.py
from kiln import pots
pots.fi$0re(1)"#
    ));
    assert_eq!(field(&project.at_cursor("references"), "language"), ["cython", "python"]);
    let facts = &project.at_cursor("hover")["hover"]["facts"];
    assert_eq!(
        (&facts["parameters"], &facts["doc"]),
        (&json!(["pot", "degrees"]), &json!("Fires a pot."))
    );
    let symbols = project.ask(json!({"op": "symbols", "file": "kiln/pots.pyx"}));
    assert!(field(&symbols, "key").contains(&"kiln.pots.hidden".to_owned()), "{symbols}");
    assert!(field(&project.at_cursor("trace"), "key").contains(&"heat_kernel".to_owned()));
    let up = project.ask(json!({"op": "trace", "key": "heat_kernel", "direction": "up"}));
    assert!(project.places(&up).contains(&"use.py:2:6".to_owned()), "{up}");
}

#[test]
fn cython_looks_keys_up_as_python_does() {
    let project = Project::new(
        r#"
        //- a.cc
        TVM_REGISTER_GLOBAL("shape.Area");
        //- a.pyx
        cdef object f = get_global_func("shape.Aera")
        "#,
    );
    assert_eq!(field(&project.ask(json!({"op": "check"})), "key"), ["shape.Aera"]);
}

#[test]
fn templates_are_filled_in_as_far_as_they_read() {
    let project = Project::new(
        r#"
        //- tables.pyx
        include "typed.pxi"
        //- typed.pxi.in
        {{py:
        kinds = [("Int", 1), ("Float", 2)]
        }}
        {{for name, size in kinds}}
        cdef class {{name}}Table:
            {{if size > 1}}
            def round_{{name.lower()}}(self): pass
            {{endif}}
            pass
        {{endfor}}
        def from_{{unknown()}}(): pass
        "#,
    );
    assert_eq!(
        project.keys(),
        ["tables.FloatTable", "tables.FloatTable.round_float", "tables.IntTable"]
    );
}

#[test]
fn half_typed_code_is_read_as_far_as_it_goes() {
    for broken in
        ["cdef int f(int a,", "cdef class", "x = <int", "cdef extern from", "cpdef (int, "]
    {
        let keys = Project::new(&format!(
            r#"
//- a.pyx
def before(): pass
{broken}
def after(): pass"#
        ))
        .keys();
        assert!(
            keys.contains(&"a.before".to_owned()) && keys.contains(&"a.after".to_owned()),
            "{broken}: {keys:?}"
        );
    }
}
