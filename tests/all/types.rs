//! The class of a receiver, wherever the source tells it.
//!
//! `Jug` and `Vase` both have `size`, and so does a Python class. So only a type can lead to one of them.

use crate::support::*;
use serde_json::Value;

const POTTERY: &str = r#"
//- src/pots.h
namespace POTTERY_API pottery {
struct Jug { int size(); Jug operator+(const Jug&) const; };
struct Vase { int size(); };
using Loan = std::shared_ptr<Jug>;
typedef std::vector<Vase> Row;
struct Shelf {
  Vase top;
  Row row;
  Jug& at(int number);
  Vase& named(const std::string& name);
  Jug first() const;
};
Loan borrow();
std::unique_ptr<Vase> buy();
std::pair<Jug, Vase> both();
std::map<std::string, Vase> by_name();
std::optional<Jug> find();
std::variant<Jug, Vase> either();
auto late() -> Vase;
}
//- src/bind.cpp
#include "pots.h"
using namespace pottery;
PYBIND11_MODULE(_clay, m) {
  py::class_<Jug>(m, "Jug")
      .def(py::init<>())
      .def("size", &Jug::size)
      .def_property("colour", &Jug::colour, &Jug::paint)
      .def(py::self + py::self)
      .def("__mul__", [](const Jug&, int) { return Vase(); })
      .def("__enter__", [](Jug& jug) -> Jug& { return jug; });
  py::class_<Vase>(m, "Vase").def(py::init<>()).def("size", &Vase::size);
  py::class_<Shelf>(m, "Shelf")
      .def_readwrite("top", &Shelf::top)
      .def_readonly("row", &Shelf::row)
      .def("__getitem__", &Shelf::at)
      .def("__getitem__", &Shelf::named)
      .def("__iter__", [](Shelf& shelf) { return py::make_iterator(shelf.row.begin(), shelf.row.end()); })
      .def("front", [](const Shelf& shelf) { return shelf.first(); });
  py::bind_vector<Row>(m, "Row");
  py::bind_map<std::map<int, Jug>>(m, "Jugs");
  m.def("borrow", &borrow).def("buy", &buy).def("both", &both).def("by_name", &by_name);
  m.def("find", &find).def("either", &either).def("late", &late);
  m.def("opaque", [] { return py::object(); });
}
//- clay/__init__.py
from ._clay import *
class Crate:
    def size(self): ...
"#;

const JUG: &str = "_clay.Jug.size";
const VASE: &str = "_clay.Vase.size";

/// `python` starts in a file that has imported `clay`, and may go on to further files.
fn definition(python: &str) -> Value {
    let lines: Vec<&str> =
        python.lines().map(|it| it.strip_prefix("        ").unwrap_or(it)).collect();
    let fixture = format!("{POTTERY}//- use.py\nimport clay\n{}", lines.join("\n"));
    Project::new(&fixture).at_cursor("definition")
}

#[track_caller]
fn assert_keys(python: &str, keys: &[&str]) {
    let response = definition(python);
    assert_eq!(field(&response, "key"), keys, "{python}");
    assert_eq!(response["subject"]["by_name"], Value::Null, "{python}");
}

#[test]
fn a_result_is_followed_through_aliases_pointers_and_containers() {
    assert_keys("clay.borrow().si$0ze()", &[JUG]);
    assert_keys("clay.buy().si$0ze()", &[VASE]);
    assert_keys("clay.late().si$0ze()", &[VASE]);
    assert_keys("clay.find().si$0ze()", &[JUG]);
    assert_keys("clay.either().si$0ze()", &[JUG, VASE]);
    assert_keys("jug, vase = clay.both(); vase.si$0ze()", &[VASE]);
    assert_keys("clay.by_name()['tall'].si$0ze()", &[VASE]);
    assert_keys("for name, vase in clay.by_name().items(): vase.si$0ze()", &[VASE]);
    assert_keys("clay.opaque().si$0ze()", &[]);
}

#[test]
fn a_field_has_its_declared_type() {
    assert_keys("clay.Shelf().top.si$0ze()", &[VASE]);
    assert_keys("clay.Shelf().row[0].si$0ze()", &[VASE]);
}

#[test]
fn a_bound_container_has_its_items() {
    assert_keys("for vase in clay.Row(): vase.si$0ze()", &[VASE]);
    assert_keys("clay.Jugs()[3].si$0ze()", &[JUG]);
}

#[test]
fn rust_states_types_too() {
    let native = r#"
//- src/lib.rs
#[pyclass] struct Jug {}
#[pyclass] struct Vase {}
#[pymethods] impl Jug { fn size(&self) -> u8 { 1 } }
#[pymethods] impl Vase { fn size(&self) -> u8 { 2 } }
type Loan = Py<Jug>;
#[pyclass] struct Shelf { #[pyo3(get)] pub row: Vec<Py<Vase>>, #[pyo3(get)] top: Option<Jug> }
#[pymethods] impl Shelf { fn borrow(&self) -> PyResult<Loan> { todo!() } }
#[pymodule] fn clay(m: &Bound<PyModule>) { m.add_class::<Jug>(); m.add_class::<Vase>(); m.add_class::<Shelf>(); }"#;
    let cases = [
        ("import clay; clay.Shelf().row[0].si$0ze()", "{ 2 }"),
        ("import clay; clay.Shelf().top.si$0ze()", "{ 1 }"),
        ("import clay; clay.Shelf().borrow().si$0ze()", "{ 1 }"),
    ];
    check_lines("definition", native, &cases);
}

#[test]
fn a_lambda_gives_what_it_returns() {
    assert_keys("clay.Shelf().front().si$0ze()", &[JUG]);
}

#[test]
fn special_methods_give_their_results() {
    assert_keys("clay.Shelf()[0].si$0ze()", &[JUG]);
    assert_keys("clay.Shelf()['tall'].si$0ze()", &[VASE]);
    assert_keys("for pot in clay.Shelf(): pot.si$0ze()", &[VASE]);
    assert_keys("with clay.Jug() as jug: jug.si$0ze()", &[JUG]);
    assert_keys("(clay.Jug() + clay.Jug()).si$0ze()", &[JUG]);
    assert_keys("(clay.Jug() * 2).si$0ze()", &[VASE]);
}

#[test]
fn a_stub_states_what_native_code_does_not() {
    assert_keys(
        r#"
        clay.opaque().si$0ze()
        //- clay/_clay.pyi
        class Vase: ...
        def opaque() -> Vase: ...
        "#,
        &[VASE],
    );
}

#[test]
fn a_stub_may_be_a_package() {
    assert_keys(
        r#"
        clay.opaque().si$0ze()
        //- clay/_clay/__init__.pyi
        from ._pots import Vase
        def opaque() -> Vase: ...
        //- clay/_clay/_pots.pyi
        class Vase: ...
        "#,
        &[VASE],
    );
}

#[test]
fn an_abstract_class_stands_for_the_native_one_that_is_registered_on_it() {
    assert_keys(
        r#"
        import abc
        class Vessel(abc.ABC): ...
        Vessel.register(clay.Jug)
        def fill(vessel: Vessel): vessel.si$0ze()
        "#,
        &[JUG],
    );
}

#[test]
fn isinstance_narrows() {
    assert_keys("def f(pot):\n    if isinstance(pot, clay.Vase): pot.si$0ze()", &[VASE]);
    assert_keys("def f(pot):\n    assert isinstance(pot, clay.Jug)\n    pot.si$0ze()", &[JUG]);
    assert_keys("pot = clay.either()\nif not isinstance(pot, clay.Jug): pot.si$0ze()", &[VASE]);
    assert_keys("def f(pot):\n    if isinstance(pot, clay.Crate): pot.si$0ze()", &[]);
}

#[test]
fn a_parameter_holds_what_any_file_passes() {
    assert_keys("def measure(pot): pot.si$0ze()\nmeasure(clay.Jug())", &[JUG]);
    assert_keys(
        r#"
        def measure(pot): pot.si$0ze()
        //- elsewhere.py
        import clay, use
        use.measure(pot=clay.buy())
        "#,
        &[VASE],
    );
}

#[test]
fn a_base_class_holds_only_what_its_derived_class_passes() {
    assert_keys(
        r#"
        class Wrapper:
            def adopt(self, pot): self.pot = pot
        class OfVase(Wrapper):
            def __init__(self): self.adopt(clay.Vase())
        class OfJug(Wrapper):
            def __init__(self): self.adopt(clay.Jug())
            def measure(self): self.pot.si$0ze()
        "#,
        &[JUG],
    );
}

#[test]
fn a_field_that_a_base_leaves_empty_is_filled_by_derived_classes() {
    assert_keys(
        r#"
        class Wrapper:
            def __init__(self): self.pot = None
            def measure(self): self.pot.si$0ze()
        class OfJug(Wrapper):
            def __init__(self): self.pot = clay.Jug()
        "#,
        &[JUG],
    );
}

#[test]
fn a_field_keeps_its_class_through_a_function_with_a_branch_for_each() {
    assert_keys(
        r#"
        def copy(pot): return clay.Jug() if isinstance(pot, clay.Jug) else clay.Vase()
        class Box:
            def __init__(self, pot): self.pot = pot
            def renew(self): self.pot = copy(self.pot)
        Box(clay.Jug()).pot.si$0ze()
        "#,
        &[JUG],
    );
}

#[test]
fn pytest_fills_parameters() {
    assert_keys(
        r#"
        def test_it(pot): pot.si$0ze()
        //- conftest.py
        import clay, pytest
        @pytest.fixture
        def pot(): yield clay.Vase()
        "#,
        &[VASE],
    );
    assert_keys(
        r#"
        import pytest
        @pytest.mark.parametrize("count, make", [(1, clay.Jug), pytest.param(2, clay.Vase, id="tall")])
        def test_it(count, make): make().si$0ze()
        "#,
        &[JUG, VASE],
    );
}

#[test]
fn apply_passes_its_arguments_to_forward() {
    assert_keys(
        r#"
        import torch
        class Fire(torch.autograd.Function):
            @staticmethod
            def forward(context, pot): pot.si$0ze()
        Fire.apply(clay.Vase())
        "#,
        &[VASE],
    );
}

#[test]
fn new_may_return_a_native_object() {
    assert_keys(
        r#"
        class Pot:
            def __new__(cls): return clay.Jug()
        Pot().si$0ze()
        "#,
        &[JUG],
    );
}

#[test]
fn an_assignment_does_not_hide_a_native_property() {
    assert_keys(
        r#"
        class Painted(clay.Jug):
            def __init__(self): self.colour = "red"
        Painted().col$0our
        "#,
        &["_clay.Jug.colour"],
    );
}

#[test]
fn a_function_that_is_given_a_docstring_stays_itself() {
    assert_keys("buy = add_docstring(clay.buy, 'Buys one.')\nbuy().si$0ze()", &[VASE]);
}

#[test]
fn a_recursive_generator_gives_what_its_other_ways_do() {
    assert_keys(
        r#"
        def pots(tree):
            for branch in tree:
                yield from pots(branch)
                yield from pots(branch.left)
            yield clay.Jug()
        for pot in pots([]): pot.si$0ze()
        "#,
        &[JUG],
    );
}

#[test]
fn check_finds_faults_on_results_however_far_they_come_from() {
    let project = Project::new(&format!(
        r#"{POTTERY}//- use.py
import clay
def same(pot): return pot
def main():
    same(clay.Jug()).volume()
    same(clay.Shelf()).front(1)
    same(clay.Vase()).size()"#
    ));
    assert_eq!(field(&project.checked(), "key"), ["_clay.Jug.volume", "_clay.Shelf.front"]);
}
