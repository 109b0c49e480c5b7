//! Python that names things at run time, and the types that flow through it.

use crate::support::*;
use serde_json::json;

const CORE: &str = r#"
//- bind.cc
struct Oven {}; struct FanOven : Oven { Tray* tray; };
Oven* make_oven();
PYBIND11_MODULE(_core, m) {
    m.def("fire", &fire);
    m.def("make_oven", &make_oven);
    py::class_<Tray>(m, "Tray")
        .def("size", &Tray::size);
    py::class_<Oven>(m, "Oven");
    py::class_<FanOven, Oven>(m, "FanOven")
        .def_readonly("tray", &FanOven::tray);
}"#;

#[test]
fn a_package_gets_its_names_in_any_way() {
    for package in [
        "from . import _core\nfor name in ['fire']:\n    globals()[name] = getattr(_core, name)",
        "import sys\nfrom . import _core\nsys.modules[__name__] = _core",
        "import lazy\n__getattr__ = lazy.attach(__file__)\n//- kiln/__init__.pyi\nfrom ._core import fire",
    ] {
        let files = format!("{CORE}\n//- kiln/__init__.py\n{package}");
        check_lines("definition", &files, &[("import kiln\nkiln.fi$0re()", "\"fire\"")]);
    }
}

#[test]
fn a_mock_for_the_docs_hides_no_extension() {
    let files = format!("{CORE}\n//- docs/mocks/_core/__init__.py\ndef fire(): ...");
    check_lines("definition", &files, &[("import _core\n_core.fi$0re()", "\"fire\"")]);
}

#[test]
fn a_decorator_defines_an_operator_under_the_name_of_its_function() {
    check_definition(
        r#"
        //- ops.py
        import torch
        library = torch.library.Library("kiln", "FRAGMENT")
        def operator(library):
            def apply(function):
                library.define(function.__name__ + torch.library.infer_schema(function))
                return function
            return apply
        @operator(library)
        def glaze(x): return x
        //  ^
        //- use.py
        import torch
        torch.ops.kiln.gl$0aze(1)
        "#,
    );
}

#[test]
fn a_string_with_an_unknown_part_gives_its_family_as_guesses() {
    let response = Project::new(
        r#"
//- ops.cc
TORCH_LIBRARY(kiln, m) { m.def("sort_u8(Tensor x) -> ()"); m.def("sort_u16(Tensor x) -> ()"); m.def("dry(Tensor x) -> ()"); }
//- use.py
import torch
def sort(x, bits):
    getattr(torch.ops.kiln, f"so$0rt_u{bits}")(x)
"#,
    )
    .at_cursor("definition");
    let mut keys = field(&response, "key");
    keys.sort();
    assert_eq!(keys, ["kiln::sort_u16", "kiln::sort_u8"]);
    assert!(results(&response).iter().all(|it| it["by_name"] == json!(true)));
}

#[test]
fn a_class_is_known_through_stores_factories_and_derived_classes() {
    let line = "&Tray::size";
    check_lines(
        "definition",
        CORE,
        &[
            (
                "import _core, pytest\n@pytest.mark.parametrize('make', [_core.Tray])\ndef test_it(make): ma$0ke()",
                "class_<Tray>",
            ),
            (
                "import _core, pytest\n@pytest.mark.parametrize('name', ['Tray'])\ndef test_it(name): getattr(_core, name)().si$0ze()",
                line,
            ),
            (
                "import _core, pytest\n@pytest.fixture(params=[_core])\ndef module(request): return request.param\ndef test_it(module): module.Tray().si$0ze()",
                line,
            ),
            (
                "import _core, typing\nT = typing.TypeVar('T')\ndef same(it: T) -> T: return it.tray\nsame(_core.FanOven()).si$0ze()",
                line,
            ),
            ("import _core\n_core.make_oven().tray.si$0ze()", line),
            (
                r#"import _core
class State:
    def __init__(self): self.tray = None
state = State()
state.tray = _core.Tray()
state.tray.si$0ze()"#,
                line,
            ),
            (
                r#"import _core, pytest
@pytest.fixture
def make():
    return lambda: _core.Tray()
def test_it(make):
    make().si$0ze()"#,
                line,
            ),
            (
                r#"import _core, torch
class Model(torch.nn.Module):
    def __init__(self): self.tray = _core.Tray()
Model().cuda().tray.si$0ze()"#,
                line,
            ),
            (
                r#"import _core
def prefer(native):
    def apply(function):
        def wrapper(): return native()
        wrapper.native = native
        return wrapper
    return apply
@prefer(_core.fire)
def slow_fire(): return 1
slow_fire.nat$0ive()"#,
                "\"fire\"",
            ),
        ],
    );
}

#[test]
fn what_nothing_binds_is_guessed_from_its_spelling() {
    let native = r#"
//- ops.cc
TORCH_LIBRARY(kiln, m) { m.def("dry(Tensor x) -> ()"); }
int kiln_open_door(int wide) { return 0; }"#;
    check_lines(
        "definition",
        native,
        &[
            ("ops.kiln.d$0ry(1)", "dry(Tensor"),
            ("ops.clay.d$0ry(1)", ""),
            ("_LIB.kiln_open$0_door(1)", "int kiln_open_door"),
            ("thing.kiln_open$0_door(1)", ""),
        ],
    );
    check_definition(
        r#"
        //- pot.h
        class PotNode { static constexpr const char* _type_key = "clay.Pot"; };
        //                                                        ^
        //- clay/pots.py
        from .base import register_pottery
        @register_pottery
        class P$0ot: pass
        "#,
    );
}

#[test]
fn a_list_of_a_loaded_modules_functions_is_checked() {
    let names = ["light", "heat", "vent", "cool", "empty", "sweep"];
    let entries =
        names.map(|name| format!("TVM_MODULE_VTABLE_ENTRY(\"{name}\", &Oven::Run);")).join("\n");
    let base = format!(
        "//- oven.cc\nclass Oven {{\n{entries}\n}};\nTVM_REGISTER_GLOBAL(\"make\");\n//- use.py\noven = get_global_func('make')()"
    );
    let asking = |others: &str| {
        format!(
            "all = {{name: oven[name] for name in {}]}}",
            format!("{names:?}").replace(']', others)
        )
    };
    check_findings(
        &base,
        &[
            (&asking(", 'fuel'"), "error unresolved-key"),
            (&asking(", 'fuel', 'stoke'"), ""),
            (&asking(", 'heat'"), ""),
        ],
    );
}

#[test]
fn an_annotation_does_not_prove_that_a_member_is_missing() {
    let asking = |name: &str| {
        format!("//- use.py\nimport _core\ndef run(oven: _core.Oven):\n    oven.{name}()")
    };
    check_findings(CORE, &[(&asking("size"), ""), (&asking("melt"), "error unresolved-key")]);
}
