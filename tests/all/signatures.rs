//! `check` on parameters: of calls, stubs, kernels, fakes and bindings.

use crate::support::*;
use serde_json::json;

const KILN: &str = r#"
//- bind.cc
void fire(int degrees, int hours = 1);
void cool(int degrees, int hours = 1);
struct Oven { Oven(int size); void heat(int degrees); };
PYBIND11_MODULE(kiln, m) {
  m.def("fire", &fire, py::arg("degrees"), py::arg("hours") = 1);
  m.def("cool", &cool);
  m.def("load", [](int pot) {});
  m.def("load", [](int pot, int shelf, int row) {});
  m.def("log", [](int level, py::args rest, py::kwargs options) {});
  m.def("vent", [](int flap, bool wide) {}, py::arg("flap"), py::kw_only(), py::arg("wide"));
  py::class_<Oven>(m, "Oven").def(py::init<int>()).def("heat", &Oven::heat);
}"#;

#[test]
fn a_call_must_fit_pybind() {
    check_findings(
        &format!(
            r#"{KILN}
//- use.py
import kiln"#
        ),
        &[
            ("kiln.fire(900); kiln.fire(hours=2, degrees=900)", ""),
            ("kiln.fire()", "error argument-count: kiln.fire gets no value for `degrees`"),
            ("kiln.fire(1, 2, 3)", "takes at most 2 arguments by position, and gets 3"),
            ("kiln.fire(1, degrees=2)", "by position and by keyword"),
            (
                "kiln.fire(1, hour=2)",
                "error unknown-keyword: kiln.fire has no keyword `hour`; did you",
            ),
            ("kiln.fire(*all); kiln.fire(**named)", ""),
            // Python does not see a default of C++, nor a name.
            ("kiln.cool(900)", "error argument-count"),
            ("kiln.cool(900, hours=1)", "it takes its arguments by position"),
            ("kiln.load(1); kiln.load(1, 2, 3)", ""),
            ("kiln.load(1, 2)", "and no other overload fits"),
            ("kiln.log(1, 2, 3, any=4)", ""),
            ("kiln.vent(1, True)", "error argument-count"),
            ("oven = kiln.Oven(2); oven.heat(900); kiln.Oven.heat(oven, 900)", ""),
            ("kiln.Oven()", "error argument-count"),
            ("kiln.Oven(2).heat()", "error argument-count"),
            ("with pytest.raises(TypeError): kiln.fire()", ""),
            ("kiln.fire()  # ffinav: ignore", ""),
            (
                r#"kiln.fire()
//- .ffinav.toml
check.ignore_codes = ['argument-count']"#,
                "",
            ),
        ],
    );
}

#[test]
fn a_call_must_fit_the_other_libraries() {
    let base = r#"
//- ops.cc
TORCH_LIBRARY(kiln, m) { m.def("fire(Tensor x, int hours=1, *, bool fast=False) -> Tensor"); }
TVM_REGISTER_GLOBAL("shape.Area").set_body_typed([](double width, double height) { return 0; });
TVM_REGISTER_GLOBAL("shape.Any").set_body([](TVMArgs args, TVMRetValue* out) {});
//- src/lib.rs
#[pyfunction]
#[pyo3(signature = (coats, *, shiny = true))]
fn glaze(py: Python<'_>, coats: u8, shiny: bool) {}
#[pymodule]
fn pots(m: &Bound<'_, PyModule>) -> PyResult<()> { m.add_function(wrap_pyfunction!(glaze, m)?) }
//- wheel.pyx
def throw(int turns, double speed=1.0): pass
//- api.py
_init_api("shape", __name__)
//- use.py
import api, pots, torch, wheel"#;
    check_findings(
        base,
        &[
            ("torch.ops.kiln.fire(x, 2, fast=True)", ""),
            ("torch.ops.kiln.fire(x, 2, True)", "error argument-count"),
            ("torch.ops.kiln.fire(x, slow=True)", "error unknown-keyword"),
            ("api.Area(1, 2); api.Any(1, 2, 3)", ""),
            ("api.Area(1)", "gets no value for `height`"),
            (
                "class A:\n  def f(self): self.__init_handle_by_constructor__(api.Area, 1)",
                "`height`",
            ),
            ("pots.glaze(2, shiny=False)", ""),
            ("pots.glaze(2, False)", "error argument-count"),
            ("wheel.throw(3, speed=2)", ""),
            ("wheel.throw()", "gets no value for `turns`"),
        ],
    );
}

#[test]
fn a_call_must_fit_each_build() {
    let base = r#"
//- bind.cc
PYBIND11_MODULE(kiln, m) {
#ifdef USE_ROCM
  m.def("fire", [](int degrees) {});
#else
  m.def("fire", [](int degrees, int stream) {});
#endif
}
//- use.py
import kiln"#;
    check_findings(
        base,
        &[
            ("kiln.fire(900, 0)", "error argument-count"),
            ("kiln.fire(900) if is_rocm else kiln.fire(900, 0)", ""),
        ],
    );
}

#[test]
fn a_schema_rules_its_kernels_and_its_fake() {
    let base = r#"
//- ops.cc
TORCH_LIBRARY(kiln, m) { m.def("fire(Tensor x, int hours) -> Tensor"); }"#;
    let kernel = |key: &str, parameters: &str| {
        format!(
            "Tensor fire({parameters}) {{}}\nTORCH_LIBRARY_IMPL(kiln, {key}, m) {{ m.impl(\"fire\", &fire); }}"
        )
    };
    let fake = |parameters: &str| {
        format!(
            r#"
//- fake.py
import torch
@torch.library.register_fake('kiln::fire')
def _({parameters}): return x"#
        )
    };
    let right = "const Tensor& x, int64_t hours";
    check_findings(
        base,
        &[
            (&kernel("CPU", right), ""),
            (
                &kernel("CPU", "Tensor x"),
                "error signature-mismatch: the kernel of kiln::fire takes 1",
            ),
            (&kernel("CPU", "Tensor x, double hours"), "takes `hours` as `double`"),
            (&kernel("CPU", "const OperatorHandle& op, Stack* stack"), ""),
            (&fake("x, time"), ""),
            (&fake("x, *rest"), ""),
            (&fake("x"), "error signature-mismatch: the fake of kiln::fire takes 1 parameter"),
            (&format!("{}\n{}", kernel("Meta", right), fake("x, hours")), "warning duplicate-key"),
        ],
    );
}

#[test]
fn a_fault_may_stand_at_a_member_in_a_header() {
    let base = r#"
//- bind.cc
#include "oven.h"
TORCH_LIBRARY(kiln, m) { m.def("fire(Tensor x, int hours) -> Tensor"); }
TORCH_LIBRARY_IMPL(kiln, CPU, m) { m.impl("fire", &Oven::fire); }
PYBIND11_MODULE(ext, m) { py::class_<Oven>(m, "Oven").def("cool", &Oven::cool); }
//- oven.h"#;
    check_findings(
        base,
        &[
            (
                "struct Oven { static Tensor fire(Tensor x) {} };",
                "the kernel of kiln::fire takes 1",
            ),
            ("struct Oven { Tensor fire(Tensor x) {} };", ""),
            (
                r#"struct Oven { void cool(int a, int b); };
//- oven.cc
void Oven::cool(int a) {}"#,
                "the prototype of `cool`",
            ),
        ],
    );
}

#[test]
fn a_binding_must_fit_its_function() {
    let bind = |rest: &str| format!("NB_MODULE(kiln, m) {{ m.def(\"fire\", &fire{rest}); }}");
    let defined = |text: &str| {
        format!(
            r#"{}
//- fire.cc
{text}"#,
            bind("")
        )
    };
    check_findings(
        "//- bind.cc\nvoid fire(int degrees, float hours);",
        &[
            (&bind(r#", "degrees"_a, "time"_a"#), ""),
            (&bind(r#", "degrees"_a"#), "names 1 parameter, and its function has 2"),
            (&bind(r#", "hours"_a, "degrees"_a"#), "names `hours` as parameter 1"),
            (
                &bind(r#", "degrees"_a, "hours"_a, nb::sig("def fire(degrees, time)")"#),
                "keyword `time`",
            ),
            (&defined("void fire(int degrees, float hours) {}"), ""),
            (
                &defined("void fire(int degrees) {}"),
                "error signature-mismatch: the prototype of `fire`",
            ),
            // A function of another namespace is not the body.
            (
                r#"namespace oil { void cool(int a, int b); }
NB_MODULE(kiln, m) { m.def("cool", &oil::cool); }
//- cool.cc
namespace oil { void cool(int a) {} }
namespace gas { void cool(int a, int b) {} }"#,
                "the prototype of `cool`",
            ),
            (&defined("void fire(int degrees) {}\nvoid fire(int degrees, float hours) {}"), ""),
        ],
    );
}

#[test]
fn a_stub_must_have_the_native_parameters() {
    check_findings(
        &format!("{KILN}\n//- kiln.pyi\ndef __getattr__(name): ..."),
        &[
            ("def fire(degrees: int, hours: int = 1) -> None: ...", ""),
            ("def cool(any: int, name: int) -> None: ...", ""),
            ("def fire(heat: int, hours: int = 1): ...", "`heat` is called `degrees`"),
            ("def fire(degrees, hours=1, fast=False): ...", "has no parameter `fast`"),
            ("def fire(degrees=0, hours=1): ...", "has no default for `degrees`"),
            ("def fire(degrees): ...", "warning signature-mismatch"),
            ("def vent(flap, wide): ...", "only as a keyword"),
            (
                "class Oven:\n  def __init__(self, size): ...\n  def heat(self): ...\n  def __getattr__(self, name): ...",
                "error signature",
            ),
        ],
    );
}

#[test]
fn a_finding_has_its_other_side_in_every_format() {
    let project = Project::new(&format!(
        r#"{KILN}
//- a,b%.py
import kiln
kiln.fire()
#    ^"#
    ));
    let found = project.ask(json!({"op": "check"}));
    project.assert_marks(&found);
    let other = &found["results"][0]["related"][0];
    assert_eq!((&other["path"], &other["line"]), (&json!(project.root.join("bind.cc")), &json!(5)));
    assert!(project.run(&["check", "--format", "text"]).stdout.contains("bind.cc:5"));

    let annotated = project.shell("env -u GITHUB_WORKSPACE ffinav check --format github");
    let start = "::error file=a%2Cb%25.py,line=2,endLine=2,col=6,endColumn=10,title=ffinav argument-count::";
    assert!(annotated.stdout.starts_with(start), "{}", annotated.stdout);
    assert!(annotated.stdout.contains("%0Abind.cc:5: "), "{}", annotated.stdout);
    assert_eq!((annotated.status, annotated.stdout.lines().count()), (1, 1));
    assert_eq!(project.run(&["list", "--format", "github"]).status, 2);
}

#[test]
fn a_result_is_no_object_of_another_crates_class() {
    let function = r#"
#[pyfunction]
fn make() -> Pot {}
#[pymodule]
fn wheel(m: &Bound<'_, PyModule>) -> PyResult<()> { m.add_function(wrap_pyfunction!(make, m)?) }"#;
    let base = r#"
//- use.py
import wheel
wheel.make().glaze()
//- pots/src/lib.rs
#[pyclass]
struct Pot;
#[pymethods]
impl Pot { fn glaze(&self, coats: u8) {} }
#[pymodule]
fn pots(m: &Bound<'_, PyModule>) -> PyResult<()> { m.add_class::<Pot>() }"#;
    check_findings(
        base,
        &[
            (&format!("//- pots/src/wheel.rs{function}"), "error argument-count"),
            (&format!("//- wheel/src/lib.rs{function}"), ""),
        ],
    );
}
