//! `check` on correct code whose forms are not all understood, and on near misses there.

use crate::support::*;

#[test]
fn a_module_that_may_be_filled_unseen_is_open() {
    let module =
        |body: &str| format!("PYBIND11_MODULE(kiln, m) {{\n m.def(\"fire\", [] {{}});\n{body}\n}}");
    let use_of = "//- use.py\nimport kiln\nkiln.cool_down()\n//- bind.cc";
    let open = [
        "m.def(name.c_str(), [] {});",
        "bind_generated(m);",
        "binder.run(m);",
        "Binder binder{m};",
        "m.def_all(table);",
        "BIND_ALL;",
        "m.attr(\"__dict__\")[name] = 1;",
        "#include \"generated.inc\"",
        "#define VISIT(T) m.def(T::name, T::run);\n#undef VISIT",
    ]
    .map(module);
    let closed = module("m.doc() = \"Pots\";");
    let mut cases: Vec<(&str, &str)> = open.iter().map(|text| (text.as_str(), "")).collect();
    cases.push((&closed, "error unresolved-key"));
    check_findings(use_of, &cases);
}

#[test]
fn a_module_of_cpython_is_open_once_its_dictionary_is_taken() {
    let module = |body: &str| {
        format!(
            r#"static PyMethodDef methods[] = {{{{"fire", fire, METH_O, NULL}}, {{NULL}}}};
static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "kiln", NULL, -1, methods}};
PyMODINIT_FUNC PyInit_kiln(void) {{ PyObject* m = PyModule_Create(&definition); {body} return m; }}"#
        )
    };
    check_findings(
        "//- use.py\nimport kiln\nkiln.cool_down()\n//- kiln.c",
        &[
            (&module("Py_INCREF(m);"), "error unresolved-key"),
            (&module("PyObject* d = PyModule_GetDict(m);"), ""),
            (&module("PyObject_SetAttr(m, key, value);"), ""),
        ],
    );
}

#[test]
fn python_may_add_to_a_native_owner() {
    let base = r#"
//- bind.cc
struct Oven { void heat(int degrees) {} };
PYBIND11_MODULE(kiln, m) { py::class_<Oven>(m, "Oven").def(py::init<>()).def("heat", &Oven::heat); }
//- use.py
import kiln"#;
    let helper =
        "def fill(cls):\n    for name in dir(list): setattr(cls, name, f)\nfill(kiln.Oven)\n";
    let mixin = "class Lenient:\n    def heat(self, degrees=0): pass\nclass Toaster(Lenient, kiln.Oven): pass\n";
    let warm = "def warm(oven: kiln.Oven): oven.heat()";
    check_findings(
        base,
        &[
            ("kiln.Oven().append(1)", "error unresolved-key"),
            (&format!("{helper}kiln.Oven().append(1)"), ""),
            (warm, "error argument-count"),
            (&format!("{mixin}{warm}"), ""),
            // A class that only wraps an oven is none.
            (&format!("class Wrapper:\n    def heat(self): pass\n{warm}"), "error argument-count"),
            ("def test_it():\n    def traced(): kiln.Oven().heat()", "warning argument-count"),
            ("def test_it(): kiln.Oven().heat()", "error argument-count"),
        ],
    );
}

#[test]
fn a_stub_may_have_names_of_its_own() {
    let base = r#"
//- bind.cc
PYBIND11_MODULE(kiln, m) { m.def("fire", [](py::kwargs options) {}); }
//- kiln.pyi"#;
    let annotated = "\n//- use.py\nimport kiln\ndef load(rows: kiln.Rows): pass";
    check_findings(
        base,
        &[
            (&format!("type Rows = list[float]{annotated}"), ""),
            (&format!("class Rows(TypedDict): ...{annotated}"), ""),
            (annotated, "error unresolved-key"),
            ("def helper(f):\n    return f", ""),
            ("def helper(f): ...", "error stale-stub"),
            ("def fire(degrees=1, hours=2): ...", ""),
        ],
    );
}

#[test]
fn cython_fills_its_own_namespace_and_overrides_methods() {
    let base = "//- pots/__init__.py\n//- use.py\nfrom pots.base import Oven\n//- pots/base.pyx";
    let oven = "cdef class Oven:\n    def heat(self, a): pass\n    def run(self): self.heat(1, 2)";
    let derived = "//- pots/base.pxd\ncdef class Oven: pass\n//- pots/gas.pyx\n\
                   from pots.base cimport Oven\ncdef class Gas(Oven):\n    def heat(self, a, b): pass";
    check_findings(
        base,
        &[
            ("IDS = {}", "error unresolved-key"),
            ("IDS = {}\nlocals().update(IDS)", ""),
            (oven, "error argument-count"),
            (&format!("{oven}\n{derived}"), ""),
        ],
    );
}

#[test]
fn a_class_that_is_fetched_again_has_methods() {
    let bind = |fetch: &str| {
        format!(
            "void fill(py::module_& m) {{ {fetch} oven.def(\"heat\", &Oven::heat, \"degrees\"_a); }}"
        )
    };
    let base = r#"
//- bind.cc
struct Oven { void heat(int degrees) {} };
PYBIND11_MODULE(kiln, m) { py::class_<Oven>(m, "Oven").def(py::init<>()); fill(m); }"#;
    for fetch in [
        r#"auto oven = static_cast<py::class_<Oven>>(m.attr("Oven"));"#,
        r#"auto oven = m.attr("Oven").cast<py::class_<Oven>>();"#,
        r#"py::class_<Oven> oven = m.attr("Oven");"#,
        r#"py::class_<Oven> oven(m.attr("Oven"));"#,
    ] {
        let call = |arguments: &str| {
            format!("{}\n//- use.py\nimport kiln\nkiln.Oven().heat({arguments})", bind(fetch))
        };
        check_findings(base, &[(&call("900"), ""), (&call(""), "no value for `degrees`")]);
    }
}

#[test]
fn an_inner_namespace_hides_a_binding_function() {
    let project = Project::new(
        r#"
        //- a.cc
        namespace shapes { void fill(py::module_& m) { m.def("plain", &f); } }
        //- b.cc
        namespace gpu::shapes { void fill(py::module_& m) { m.def("fast", &f); } }
        //- c.cc
        namespace gpu { void bind(py::module_& m) { shapes::fill(m.def_submodule("gpu")); } }
        //- d.cc
        PYBIND11_MODULE(kiln, m) { shapes::fill(m); gpu::bind(m); }
        "#,
    );
    assert_eq!(project.keys(), ["kiln.gpu", "kiln.gpu.fast", "kiln.plain"]);
}

#[test]
fn a_signature_with_an_unknown_token_is_not_compared() {
    let bind =
        |rest: &str| format!("PYBIND11_MODULE(kiln, m) {{ m.def(\"fire\", &fire, {rest}); }}");
    check_findings(
        "//- bind.cc\nvoid fire(int degrees, int hours) {}",
        &[
            (&bind(r#""Fires.", "hours"_a"#), "names 1 parameter"),
            (&bind(r#""Fires." "degrees"_a, "hours"_a"#), ""),
            (&bind(r#"FIRST_NAME, "hours"_a"#), ""),
            (
                r#"struct Oven { int heat() { return 1; } };
void bind() { PyErr_Clear(); python::class_<Oven>("Oven", "Hot").def("heat", &Oven::heat, python::arg("self")); }"#,
                "",
            ),
        ],
    );
}

#[test]
fn a_long_chain_of_calls_keeps_its_class() {
    let base = r#"
//- bind.cc
struct Order { Order& more() { return *this; } void send() {} };
PYBIND11_MODULE(kiln, m) {
  py::class_<Order>(m, "Order").def(py::init<>()).def("more", &Order::more).def("send", &Order::send);
}
//- use.py
import kiln"#;
    check_findings(base, &[(&format!("kiln.Order(){}.send()", ".more()".repeat(40)), "")]);
}

#[test]
fn a_near_miss_in_an_open_namespace_is_a_warning() {
    let base = r#"
//- ops.cc
TORCH_LIBRARY(kiln, m) { m.def("silu_and_mul(Tensor x) -> ()"); m.def(schema_of(name)); }
TORCH_LIBRARY(clay, m) { m.def("knead(Tensor x) -> ()"); }
//- use.py
import torch"#;
    check_findings(
        base,
        &[
            ("torch.ops.kiln.silu_and_mull(x)", "warning unresolved-key: nothing is seen"),
            ("torch.ops.kiln.knead(x)", "warning unresolved-key"),
            ("torch.ops.kiln.silu_and_mul2(x)", ""),
            ("torch.ops.kiln.something_else(x)", ""),
            ("torch.ops.clay.something_else(x)", "error unresolved-key"),
            ("from clay.ops import dry\ntorch.ops.clay.something_else(x)", ""),
        ],
    );
}

#[test]
fn python_defines_operators_under_names_that_are_not_known() {
    let base = r#"
//- ops.py
import torch
library = torch.library.Library("kiln", "DEF")
library.define("fire(Tensor x) -> Tensor")
torch.ops.kiln.cool_down(x)"#;
    let wrapper = "class Shelf:\n    def put(self, schema): library.define(schema)\n";
    check_findings(
        base,
        &[
            ("", "error unresolved-key"),
            ("library.define(make_schema())", ""),
            ("def fill(other): other.define('cool_down(Tensor x) -> ()')", ""),
            (&format!("{wrapper}Shelf().put('dry(Tensor x) -> ()')"), "error unresolved-key"),
            (&format!("{wrapper}def fill(it): it.put('cool_down(Tensor x) -> ()')"), ""),
            ("import attrs\n@attrs.define\nclass Point: pass", "error unresolved-key"),
        ],
    );
}

#[test]
fn a_c_function_may_have_a_pasted_name() {
    let base = r#"
//- use.py
import ctypes
ink = ctypes.CDLL("libink.so")
ink.ink_open(), ink.ink_list_clear()
//- ink.c
void ink_open(void) {}"#;
    check_findings(
        base,
        &[
            ("", "error unresolved-key"),
            ("TEST(Ink, Clears) { ink_list_clear(); }", "error unresolved-key"),
            ("void NAMED(LIST, clear)(void) {}", ""),
        ],
    );
}

#[test]
fn an_owner_that_lacks_a_crowd_of_names_gets_warnings() {
    for (count, severity) in [(12, "error"), (13, "warning")] {
        let uses: String = (0..count).map(|number| format!("kiln.cool{number}()\n")).collect();
        let project = Project::new(&format!(
            "//- a.cc\nPYBIND11_MODULE(kiln, m) {{ m.def(\"fire\", &f); }}\n//- a.py\nimport kiln\n{uses}"
        ));
        assert_eq!(field(&project.checked(), "severity"), vec![severity; count]);
    }
}

#[test]
fn a_mismatch_stands_at_each_side() {
    let project = Project::new(
        r#"
        //- schema.cc
        TORCH_LIBRARY(kiln, m) { m.def("fire(Tensor x, int hours) -> Tensor"); }
        //- bind.cc
        #include "fire.h"
        TORCH_LIBRARY_IMPL(kiln, CPU, m) { m.impl("fire", &fire); }
        //- fire.h
        Tensor fire(Tensor x);
        //- fire.cc
        Tensor fire(Tensor x) {}
        "#,
    );
    assert_eq!(
        project.places(&project.checked()),
        ["bind.cc:2:44", "fire.cc:1:8", "fire.h:1:8", "schema.cc:1:33"]
    );
}

#[test]
fn custom_syntax_in_mlir_is_a_gap() {
    let function = |body: &str| format!("func.func @f(%n: index) {{\n  {body}\n  return\n}}");
    check_findings(
        "//- a.mlir",
        &[
            (&function("%a = arith.addi %n, %m : index"), "error undefined-value"),
            (&function("%a = pot.launch (%i) in (%size = %n)"), ""),
            (&function("%a = pot.run %n -> %tied as tensor<4xf32>"), ""),
        ],
    );
}

#[test]
fn a_call_must_fit_each_class_of_its_receiver_unless_a_branch_may_choose() {
    let base = r#"
//- bind.cc
PYBIND11_MODULE(kiln, m) {
  py::class_<Gas>(m, "Gas").def(py::init<>()).def("light", [](Gas& it, int valve) {});
  py::class_<Wood>(m, "Wood").def(py::init<>()).def("light", [](Wood& it) {});
}
//- use.py
import kiln
def run(has_gas):
    oven = kiln.Gas() if has_gas else kiln.Wood()"#;
    check_findings(
        base,
        &[
            ("    oven.light(1)", "error argument-count: kiln.Wood.light"),
            ("    if has_gas: oven.light(1)", ""),
            (
                "class Shed:\n    def __init__(self, it): self.oven = kiln.Gas() if it else kiln.Wood()\nShed(1).oven.light(1)",
                "",
            ),
            ("    if not has_gas: return\n    oven.light(1)", ""),
        ],
    );
}
