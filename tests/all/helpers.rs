//! Binding code that is given its names, its module or its class.

use crate::support::*;

const GRID: &str = r#"
//- grid.h
template <typename T> struct Grid { void fill(T value); Cell<T> first; };
template <typename T> struct Cell { void clear(); };
"#;

fn keys(bindings: &str) -> Vec<String> {
    Project::new(&format!("//- bind.cc\n#include <pybind11/pybind11.h>\n{bindings}")).keys()
}

#[test]
fn a_helper_defines_each_name_that_it_is_given() {
    let helper = r#"
template <typename T> auto bind_grid(py::module_& m, const std::string& name) {
    return py::class_<Grid<T>>(m, name.c_str()).def("fill", &Grid<T>::fill);
}
#define GRID(T, NAME) bind_grid<T>(m, NAME)
"#;
    for call in [
        r#"bind_grid<int>(m, "Tiles");"#,
        r#"auto tiles = bind_grid<int>(m, "Tiles");"#,
        r#"GRID(int, "Tiles");"#,
        r#"for (auto name : {"Tiles"}) bind_grid<int>(m, name);"#,
    ] {
        let found = keys(&format!("{helper}PYBIND11_MODULE(core, m) {{ {call} }}"));
        assert_eq!(found, ["core.Tiles", "core.Tiles.fill"], "{call}");
    }
}

#[test]
fn a_name_may_be_joined_or_come_from_a_lambda_or_a_table() {
    for (code, key) in [
        (r#"auto add = [&](const char* name) { m.def(name, &fire); }; add("fire");"#, "core.fire"),
        (
            r#"auto add = [&](std::string name) { m.def((name + "_slowly").c_str(), &fire); }; add("fire");"#,
            "core.fire_slowly",
        ),
        (
            r#"Row rows[] = {{"fire", &fire}}; for (auto& [name, code] : rows) m.def(name, code);"#,
            "core.fire",
        ),
        (r#"Locked<py::module_> locked(m); locked.def("fire", &fire);"#, "core.fire"),
    ] {
        assert_eq!(keys(&format!("PYBIND11_MODULE(core, m) {{ {code} }}")), [key], "{code}");
    }
}

#[test]
fn a_chain_goes_on_after_a_method_of_the_project() {
    let found = keys(
        r#"PYBIND11_MODULE(core, m) { own_class_<Pot>(m, "Pot").def_usual().def("fire", &Pot::fire); }"#,
    );
    assert_eq!(found, ["core.Pot", "core.Pot.fire"]);
}

#[test]
fn a_visitor_gets_the_names_of_a_list() {
    let found = keys(
        r#"
#define FIELDS(X) X(heat) X(fuel)
template <typename Visit> void each_field(Visit visit) {
#define VISIT(name) visit(#name, &Oven::name);
    FIELDS(VISIT)
}
PYBIND11_MODULE(core, m) {
    py::class_<Oven> oven(m, "Oven");
    each_field([&](const char* name, auto field) { oven.def_readwrite(name, field); });
}"#,
    );
    assert_eq!(found, ["core.Oven", "core.Oven.fuel", "core.Oven.heat"]);
}

#[test]
fn template_arguments_choose_among_the_classes_of_one_helper() {
    let files = r#"
//- bind.cc
#include "grid.h"
template <typename T> void bind_grid(py::module_& m, const char* grid, const char* cell) {
    py::class_<Grid<T>>(m, grid).def_readonly("first", &Grid<T>::first);
    py::class_<Cell<T>>(m, cell).def("clear", &Cell<T>::clear);
}
PYBIND11_MODULE(core, m) {
    bind_grid<int>(m, "IntGrid", "IntCell");
    bind_grid<float>(m, "FloatGrid", "FloatCell");
}
//- use.py
import core
core.FloatGrid().first.cl$0ear()
"#;
    let response = Project::new(&format!("{GRID}{files}")).at_cursor("definition");
    assert_eq!(field(&response, "key"), ["core.FloatCell.clear"]);
}

#[test]
fn the_name_in_an_import_leads_to_the_module() {
    check_definition(
        r#"
        //- bind.cc
        NB_MODULE(core, m) { m.def("fire", &fire); }
        //        ^
        //- use.py
        import co$0re
        "#,
    );
}

#[test]
fn a_rust_macro_makes_a_class() {
    let native = r#"
//- src/lib.rs
macro_rules! vessel {
    ($name:ident) => {
        #[pyclass] struct $name;
        #[pymethods] impl $name { fn empty(&self) {} }
    };
}
vessel!(Jug);
#[pymodule]
fn core(m: &Bound<'_, PyModule>) -> PyResult<()> { m.add_class::<Jug>() }"#;
    check_lines("definition", native, &[("import core\ncore.Jug().em$0pty()", "fn empty")]);
}

#[test]
fn a_loop_adds_types_whose_tables_are_in_an_included_file() {
    let native = r#"
//- pot.cc
static PyMethodDef pot_methods[] = {{"add", pot_add, METH_O}, {NULL}};
//- jug.cc
static PyMethodDef jug_methods[] = {{"add", jug_add, METH_O}, {NULL}};
//- module.cc
#include "pot.cc"
#include "jug.cc"
static PyTypeObject pot_type = {PyVarObject_HEAD_INIT(NULL, 0) "kiln.Pot"};
static PyTypeObject jug_type = {PyVarObject_HEAD_INIT(NULL, 0) "kiln.Jug"};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "core"};
PyMODINIT_FUNC PyInit_core(void) {
    PyObject* module = PyModule_Create(&definition);
    pot_type.tp_methods = pot_methods;
    jug_type.tp_methods = jug_methods;
    const char* names[] = {"Pot", "Jug"};
    PyTypeObject* types[] = {&pot_type, &jug_type};
    for (int i = 0; i < 2; ++i) PyModule_AddObject(module, names[i], (PyObject*)types[i]);
    return module;
}"#;
    check_lines(
        "definition",
        native,
        &[
            ("import core\ncore.Jug().a$0dd(1)", "jug_add"),
            ("import core\ncore.Pot().a$0dd(1)", "pot_add"),
        ],
    );
}

#[test]
fn macros_make_the_entries_and_the_base_of_a_type() {
    let native = r#"
//- utils.h
#define METHOD(type, name, flags) {#name, (PyCFunction) type ## _ ## name, flags}
#define DERIVE(type, base) type.tp_base = base;
#define ADD(module, type) PyModule_AddObject(module, #type, (PyObject*) &type ## Type);
//- module.c
#include "utils.h"
static PyMethodDef Pot_methods[] = {METHOD(Pot, fill, METH_O), {NULL}};
PyTypeObject PotType = {.tp_name = "core.Pot", .tp_methods = Pot_methods};
PyTypeObject JugType = {.tp_name = "core.Jug"};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "core"};
PyMODINIT_FUNC PyInit_core(void) {
    PyObject* module = PyModule_Create(&definition);
    DERIVE(JugType, &PotType)
    ADD(module, Pot)
    ADD(module, Jug)
}"#;
    check_lines("definition", native, &[("import core\ncore.Jug().fi$0ll(1)", "METHOD(Pot, fill")]);
}

#[test]
fn a_name_may_be_a_constant_of_another_file() {
    check_definition(
        r#"
        //- a.py
        import core
        core.fi$0re()
        //- names.h
        constexpr auto kFire = "fire";
        //- bind.cc
        #include "names.h"
        PYBIND11_MODULE(core, m) { m.def(kFire, &fire); }
        //                               ^
        "#,
    );
}
