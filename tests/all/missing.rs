//! `check` on names that the native side lacks.

use crate::support::*;

const KILN: &str = r#"
//- kiln/__init__.py
//- kiln/csrc/bind.cc
struct Oven { void heat(int degrees); };
struct Wide : Oven { void spread(); };
void fire_all();
PYBIND11_MODULE(_C, m) {
  m.def("fire_all", &fire_all);
  py::class_<Oven>(m, "Oven").def(py::init<>()).def("heat", &Oven::heat);
  py::class_<Wide, Oven>(m, "Wide").def(py::init<>()).def("spread", &Wide::spread);
  py::class_<Loose>(m, "Loose", py::dynamic_attr()).def(py::init<>());
}"#;

#[test]
fn reports_what_a_module_or_class_lacks() {
    check_findings(
        &format!(
            r#"{KILN}
//- kiln/use.py
from kiln import _C"#
        ),
        &[
            ("_C.fire_all()", ""),
            (
                "_C.fire_al()",
                "error unresolved-key: the native module _C has no attribute `fire_al`; did",
            ),
            ("from kiln._C import quench", "error unresolved-key"),
            ("_C.Oven().cool()", "the native class _C.Oven has no attribute `cool`"),
            ("_C.Wide().heat(900)", ""),
            ("_C.__file__", ""),
            ("_C.Loose().anything", ""),
            ("_C.extra = 1\n_C.extra", ""),
            ("if hasattr(_C, 'quench'): _C.fire_all()", "warning unresolved-key"),
            ("def f(self):\n  if hasattr(self, 'pot'): _C.quench()", "error unresolved-key"),
            ("with pytest.raises(AttributeError): _C.quench()", ""),
            (
                r#"_C.quench()
//- kiln/csrc/more.cc
void add(py::module m) { m.def("quench", &quench); }"#,
                "",
            ),
        ],
    );
}

#[test]
fn a_module_with_a_computed_name_or_of_another_package_is_not_known_whole() {
    check_findings(
        "",
        &[
            (
                &format!(
                    r#"{KILN}
//- use.py
from furnace import _C
_C.quench()"#
                ),
                "",
            ),
            (
                &format!(
                    r#"{KILN}
//- use.py
from furnace.csrc import _C
_C.quench()"#
                ),
                "",
            ),
            (
                r#"//- bind.cc
PYBIND11_MODULE(kiln, m) { m.def("fire", &fire); for (auto& own : all) m.def(own.name, own.run); }
//- use.py
import kiln
kiln.quench()"#,
                "",
            ),
        ],
    );
}

#[test]
fn reports_what_pyo3_and_cython_lack() {
    let base = r#"
//- src/lib.rs
#[pyfunction]
fn glaze(coats: u8) {}
#[pymodule]
fn pots(m: &Bound<'_, PyModule>) -> PyResult<()> { m.add_function(wrap_pyfunction!(glaze, m)?) }
//- clay/__init__.py
//- clay/wheel.pyx
def throw(int turns): pass
cdef void hidden(): pass
//- use.py
import pots
from clay import wheel"#;
    check_findings(
        base,
        &[
            ("pots.glaze(1); wheel.throw(2)", ""),
            ("pots.glase(1)", "did you mean pots.glaze?"),
            ("wheel.trim()", "error unresolved-key"),
            ("wheel.hidden()", "error unresolved-key"),
        ],
    );
}

#[test]
fn reports_stubs_and_stand_ins_that_are_left_behind() {
    let stand_ins = r#"
//- kiln/ops.py
@compiled('_C')
def fire_all(): ...
@compiled('_C')
def cool_down(): ...
@compiled('_C')
def vent_fumes(): ..."#;
    let more = r#"//- kiln/csrc/more.cc
PYBIND11_MODULE(_D, m) { m.def("cool_down", [] {}); }"#;
    check_findings(
        KILN,
        &[
            (
                r#"
//- kiln/_C.pyi
def fire_all() -> None: ...
def _helper(): ..."#,
                "warning incomplete-stub",
            ),
            ("//- kiln/_C.pyi\ndef quench() -> None: ...", "error stale-stub"),
            (
                &format!("{more}\n{stand_ins}"),
                "error stale-stub: `compiled` binds native functions",
            ),
            // Nothing shows that this decorator binds.
            (stand_ins, ""),
        ],
    );
}

#[test]
fn tells_an_operator_of_its_own_from_another_librarys() {
    let base = r#"
//- ops.cc
TORCH_LIBRARY(kiln, m) { m.def("fire(Tensor x) -> Tensor"); m.def("cool(Tensor x) -> Tensor"); }"#;
    check_findings(
        base,
        &[
            (
                r#"
//- use.py
import torch
torch.ops.kiln.fyre(x)"#,
                "error unresolved-key",
            ),
            (
                r#"
//- use.py
import torch
torch.ops.furnace.fyre(x)"#,
                "",
            ),
            (
                "TORCH_LIBRARY_IMPL(kiln, CPU, m) { m.impl(\"vent\", vent); }",
                "error orphan-implementation",
            ),
            (
                "TORCH_LIBRARY_IMPL(kiln, CPU, m) { m.impl(\"fire.out\", fire); }",
                "the overload `out`",
            ),
            ("TORCH_LIBRARY_IMPL(aten, CPU, m) { m.impl(\"add\", add); }", ""),
        ],
    );
}

#[test]
fn an_attribute_or_a_computed_name_speaks_only_for_its_own_kind() {
    check_findings(
        "",
        &[
            (
                r#"
//- a.cc
TVM_REGISTER_OP("up.exp").set_attr<F>("lower", f);
void g() { Op::Get("up.log"); }"#,
                "",
            ),
            (
                r#"//- a.cc
TVM_REGISTER_GLOBAL("ir.Add");
void f(std::string name) { Op::Get("ir." + name); OpRegEntry::RegisterOrGet("ir." + name); }
//- a.py
get_global_func("ir.Sub")"#,
                "error unresolved-key",
            ),
        ],
    );
}

#[test]
fn a_prefix_is_another_librarys_if_the_keys_in_it_have_the_name_of_a_package() {
    let base = r#"
//- a.cc
TVM_REGISTER_GLOBAL("build.kiln_cpu"); TVM_REGISTER_GLOBAL("build.kiln_gpu"); TVM_REGISTER_GLOBAL("build.kiln_c");
//- a.py
get_global_func("build.llvm")"#;
    check_findings(base, &[("//- kiln/__init__.py", ""), ("", "error unresolved-key")]);
}

#[test]
fn a_library_is_told_by_what_is_loaded() {
    let base = r#"
//- shim.cc
extern "C" int cuMemCreate(void* handle) { return 0; }
extern "C" int ink_mix(int parts) { return 0; }
//- use.py
import ctypes
driver, ink = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL("libink.so")"#;
    check_findings(
        base,
        &[("driver.cuMemMap(0)", ""), ("ink.ink_mix(1); ink.ink_dry()", "error unresolved-key")],
    );
    let shim = Project::new(&format!("{base}\ndriver.cuMem$0Create(0)")).at_cursor("definition");
    assert!(results(&shim).is_empty(), "{shim}");
}
