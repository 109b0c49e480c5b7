use crate::support::*;
use serde_json::json;

const CORE: &str = r#"
//- src/module.cpp
NB_MODULE(core, m) { init_fast(m); }
//- src/fast.cpp
namespace mx = lib::core;
void init_fast(nb::module_& parent) {
  auto m = parent.def_submodule("fast");
  m.def("rope", &mx::rope, "Rotates.");
  m.attr("turn") = m.attr("rope");
  nb::class_<Base>(m, "Base").def("size", &Base::size);
  nb::class_<Array, Base>(m, "array").def(nb::init<int>()).def_prop_ro("ndim", &Array::ndim).def("append", f).def("shards", f);
  nb::enum_<Mode>(m, "Mode").value("quick", Mode::quick).export_values();
}
//- python/lib/__init__.py
"#;

fn definition(python: &str) -> serde_json::Value {
    Project::new(&format!("{CORE}//- python/lib/use.py\n{python}")).at_cursor("definition")
}

#[test]
fn keys_are_paths_from_the_extension_module() {
    let keys = [
        "",
        ".Base",
        ".Base.size",
        ".Mode",
        ".Mode.quick",
        ".array",
        ".array.__init__",
        ".array.append",
        ".array.ndim",
        ".array.shards",
        ".quick",
        ".rope",
        ".turn",
    ];
    assert_eq!(Project::new(CORE).keys(), keys.map(|rest| format!("core.fast{rest}")));
}

#[test]
fn reaches_attributes_through_imports_assignments_and_loaders() {
    for (python, key) in [
        ("import lib.core as mx\nmx.fast.ro$0pe", "rope"),
        ("from .core.fast import ro$0pe", "rope"),
        (
            "def load():\n  from lib.built import core\n  return core\nc = load()\nc.fast.ro$0pe",
            "rope",
        ),
        ("from .core import fast\nMode = fast.Mode\nMode.qu$0ick", "Mode.quick"),
        ("from .core import fast\na = fast.array(1)\na.nd$0im", "array.ndim"),
        ("from .core import fast\ndef f(a: fast.array): a.si$0ze()", "Base.size"),
    ] {
        let response = definition(python);
        assert_eq!(field(&response, "key"), [format!("core.fast.{key}")], "{python}");
        assert_eq!(response["results"][0]["by_name"], json!(null));
    }
}

#[test]
fn an_unknown_receiver_matches_by_name_only_where_nothing_speaks_against_it() {
    assert_eq!(definition("def f(x): x.sh$0ards")["results"][0]["by_name"], true);
    assert_eq!(
        definition("from .core import fast\nfast.rope().sh$0ards")["results"][0]["by_name"],
        true
    );
    for python in [
        "class A:\n  def shards(self): pass\ndef f(x): x.sh$0ards",
        "def f(x): x.app$0end(1)",
        "def f(x): x.nd$0im",
        "import numpy\nnumpy.zeros(1).sh$0ards",
        "x = []\nx.sh$0ards",
    ] {
        assert_eq!(definition(python)["subject"], json!(null), "{python}");
    }
}

#[test]
fn a_stub_is_a_stepping_stone() {
    let project = Project::new(&format!(
        r#"{CORE}//- python/lib/core/__init__.pyi
//- python/lib/core/fast.pyi
class array:
  def nd$0im(self): ..."#
    ));
    assert_eq!(field(&project.at_cursor("references"), "role"), ["definition", "declaration"]);
}

#[test]
fn implementation_goes_through_aliases_to_the_body_beside_its_declaration() {
    check_implementation(&format!(
        r#"{}//- lib/ops.h
namespace lib::core {{ int rope(int); }}
//- lib/ops.cpp
namespace lib::core {{ int rope(int) {{}} }}
//                        ^
//- lib/gpu/ops.cpp
namespace lib::core {{ int rope(float) {{}} }}
//- a.py
import core
core.fast.tu$0rn"#,
        CORE.replace("namespace mx", "#include \"lib/ops.h\"\nnamespace mx")
    ));
}

#[test]
fn reads_the_c_abi() {
    let fixture = r#"
        //- api.h
        #define DLL extern "C" __attribute__((visibility("default")))
        DLL int XGCreate(void);
        //      ^
        //- api.cc
        int XGCreate() { return 0; }
        //  ^
        int XGHidden() { return XGCreate(); }
        //                      ^
        static int XGStatic() {}
        //- a.py
        import ctypes
        def _load():
            lib = ctypes.cdll.LoadLibrary("x")
            return lib
        _LIB = _load()
        def f(other):
            other.XGCreate()
            _LIB.XG$0Create()
        #        ^
        "#;
    assert_eq!(
        field(&check_references(fixture), "role"),
        ["definition", "declaration", "reference", "reference"]
    );
    assert_eq!(Project::new(fixture).keys(), ["XGCreate"]);
}

#[test]
fn reads_both_forms_of_a_pyo3_module() {
    let project = Project::new(
        r##"
        //- src/lib.rs
        #[pymodule]
        fn _core(m: &Bound<'_, PyModule>) -> PyResult<()> {
            m.add("version", r#"1"#)?;
            m.add_class::<url::PyUrl>()?;
            m.add_function(wrap_pyfunction!(parse, m)?)
        }
        #[pyfunction]
        fn parse<'a>(text: &'a str) {}
        #[pymodule(name = "extra")]
        mod inline {
            #[pyfunction]
            fn twice() {}
        }
        //- src/url.rs
        #[pyclass(name = "Url")]
        pub struct PyUrl { #[pyo3(get)] port: u16, hidden: u8 }
        #[pymethods]
        impl PyUrl {
            #[new]
            fn py_new() {}
            #[getter]
            fn get_host(&self) {}
        //     ^
        }
        //- python/p/__init__.py
        from ._core import Url
        Url("x").ho$0st
        "##,
    );
    project.assert_marks(&project.at_cursor("definition"));
    assert_eq!(
        project.keys(),
        [
            "_core",
            "_core.Url",
            "_core.Url.__new__",
            "_core.Url.host",
            "_core.Url.port",
            "_core.parse",
            "_core.version",
            "extra",
            "extra.twice"
        ]
    );
}
