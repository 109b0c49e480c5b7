use crate::support::*;
use serde_json::json;

const TORCH: &str = r#"
//- aten/native_functions.yaml
# é
- func: add.Tensor(Tensor self, Tensor other) -> Tensor
  dispatch:
    CPU: add_cpu
- func: add.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
- func: split(Tensor self) -> Tensor[]
- func: gelu(Tensor self) -> Tensor
  python_module: nn
//- aten/add.cpp
namespace at::native { Tensor add_cpu() {}
Tensor add_out() {} }
//- torch/csrc/Module.cpp
static PyMethodDef Methods[] = {{"_show", THPModule_show, METH_NOARGS, nullptr}, {nullptr}};
PyObject* initModule() {
  THPUtils_addPyMethodDefs(methods, Methods);
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "torch._C", nullptr, -1, methods.data()};
  module = PyModule_Create(&definition);
  initScript(module);
}
//- torch/csrc/script.cpp
void initScript(PyObject* module) {
  auto m = py::handle(module).cast<py::module>();
  py::class_<Module>(m, "ScriptModule").def("save", &Module::save);
  py::class_<Other>(m, "Other").def("save", &Other::save);
}
//- torch/__init__.py
from torch._C import *
from .functional import *
//- torch/functional.py
def split(): pass
"#;

fn places(op: &str, python: &str) -> Vec<String> {
    let project = Project::new(&format!(
        r#"{TORCH}//- use.py
import torch
{python}"#
    ));
    project.places(&project.at_cursor(op))
}

#[test]
fn reaches_native_functions_unless_python_defines_them() {
    assert_eq!(
        places("definition", "torch.a$0dd"),
        ["aten/native_functions.yaml:2:9", "aten/native_functions.yaml:5:9"]
    );
    assert_eq!(
        places("definition", "aten = torch.ops.aten\naten.add.o$0ut"),
        ["aten/native_functions.yaml:5:9"]
    );
    assert_eq!(places("definition", "torch._C._nn.ge$0lu"), ["aten/native_functions.yaml:7:9"]);
    assert!(places("definition", "torch.sp$0lit").is_empty());
    assert!(places("definition", "torch.ge$0lu").is_empty());
    assert_eq!(places("implementation", "torch.a$0dd"), ["aten/add.cpp:1:31", "aten/add.cpp:2:8"]);
}

#[test]
fn reaches_method_tables_and_script_modules() {
    assert_eq!(places("definition", "torch._C._sh$0ow()"), ["torch/csrc/Module.cpp:1:35"]);
    assert_eq!(
        places("definition", "torch._C.ScriptModule().sa$0ve()"),
        ["torch/csrc/script.cpp:3:46"]
    );
}

#[test]
fn a_library_has_definitions_and_kernels() {
    let fixture = r#"
        //- a.cpp
        TORCH_LIBRARY(mine, m) { m.def(TORCH_SELECTIVE_SCHEMA("mine::scale.out(Tensor x, float by=1) -> Tensor")); }
        Tensor scale_cpu(Tensor x) {}
        //     ^
        TORCH_LIBRARY_IMPL(mine, CPU, m) { m.impl("scale.out", TORCH_FN(scale_cpu)); }
        //- a.py
        import torch
        torch.ops.mine.sc$0ale
        "#;
    check_implementation(fixture);
    let result = &Project::new(fixture).at_cursor("definition")["results"][0];
    assert_eq!(
        json!([result["key"], result["overload"], result["column"]]),
        json!(["mine::scale", "out", 62])
    );
    assert_eq!(hover(fixture)["facts"]["parameters"], json!(["x", "by"]));
}

#[test]
fn a_namespace_that_only_the_build_knows_matches_by_the_operators_name() {
    check_definition(
        r#"
        //- a.h
        #define TORCH_LIBRARY_EXPAND(NAME, MODULE) TORCH_LIBRARY(NAME, MODULE)
        //- a.cpp
        TORCH_LIBRARY_EXPAND(TORCH_EXTENSION_NAME, ops) { ops.def("silu(Tensor x) -> ()"); }
        //                                                         ^
        //- a.py
        import torch
        torch.ops._C.si$0lu(x)
        "#,
    );
}

#[test]
fn reads_operators_that_python_or_old_code_registers() {
    let project = Project::new(
        r#"
        //- a.py
        import torch
        lib = torch.library.Library("one", "DEF")
        lib.define("f(Tensor x) " + "-> Tensor")
        @torch.library.custom_op("two::g", mutates_args=())
        def g(x): pass
        //- a.cpp
        static auto r = torch::RegisterOperators().op("three::h", &h);
        "#,
    );
    assert_eq!(project.keys(), ["one::f", "three::h", "two::g"]);
}

#[test]
fn python_adds_to_a_native_operator_only_where_it_is_asked_for() {
    let project = Project::new(
        r#"
        //- ops.cc
        TORCH_LIBRARY(mill, m) { m.def("grind(Tensor x) -> Tensor"); }
        //- more.py
        import torch
        torch.library.define("mill::grind.fine", "(Tensor x) -> Tensor")
        torch.ops.mill.grind.$0fine(x)
        "#,
    );
    let places = |op: &str| project.places(&project.ask(json!({"op": op, "key": "mill::grind"})));
    assert_eq!(places("definition"), ["ops.cc:1:33"]);
    assert_eq!(places("references")[..2], ["more.py:2:29", "ops.cc:1:33"]);
    assert_eq!(project.places(&project.at_cursor("definition")), ["more.py:2:29"]);
}

#[test]
fn a_script_class_has_methods_and_no_operators() {
    let native = r#"
//- ops.cpp
static auto tray = torch::class_<Tray>("kiln", "Tray").def_pickle(f, g).def("count", &Tray::count);
TORCH_LIBRARY(kiln, m) { m.class_<Pot>("Pot").def(torch::init<int64_t>()).def("spin", &Pot::spin); }
"#;
    let keys = [
        "Pot",
        "Pot.__init__",
        "Pot.spin",
        "Tray",
        "Tray.__getstate__",
        "Tray.__setstate__",
        "Tray.count",
    ];
    assert_eq!(Project::new(native).keys(), keys.map(|key| format!("kiln.{key}")));
    for (python, key) in [
        ("torch.classes.kiln.Tr$0ay()", "kiln.Tray"),
        ("torch.classes.kiln.Tray().cou$0nt()", "kiln.Tray.count"),
        ("def f(x: torch.ScriptObject): x.sp$0in()", "kiln.Pot.spin"),
    ] {
        let project = Project::new(&format!(
            r#"{native}//- use.py
import torch
{python}"#
        ));
        assert_eq!(field(&project.at_cursor("definition"), "key"), [key], "{python}");
    }
}

#[test]
fn a_custom_op_stands_for_its_name_in_later_calls() {
    let project = Project::new(
        r#"
        //- ops.py
        import torch
        @torch.library.custom_op("kiln::fi$0re", mutates_args=())
        def fire(x): return x
        @fire.register_kernel("cuda")
        def on_gpu(x): return x
        @fire.register_fake
        def shape(x): return x
        torch.library.register_kernel(fire, "xpu", on_gpu)
        "#,
    );
    let facts = &project.at_cursor("hover")["hover"]["facts"];
    assert_eq!(facts["backends"], serde_json::json!(["cuda", "xpu"]));
    assert!(facts["fake"].is_string(), "{facts}");
}

#[test]
fn a_tensors_methods_are_operators() {
    let table = r#"
//- native_functions.yaml
- func: zeros(int[] size) -> Tensor
- func: spin_(Tensor(a!) self) -> Tensor(a!)
  variants: method
- func: weigh(Tensor self) -> int
  variants: function, method"#;
    check_lines(
        "definition",
        table,
        &[
            ("import torch\ntorch.zeros(3).spin_().wei$0gh()", "func: weigh"),
            ("import torch\ndef f(x: torch.Tensor): x.sp$0in_()", "func: spin_"),
            ("import torch\ntorch.zeros(3).weigh().sp$0in_()", ""),
            ("import torch\ntorch.sp$0in_(x)", ""),
        ],
    );
}

const WRAPPED: &str = r#"
//- aten/native_functions.yaml
- func: zeros(int[] size) -> Tensor
- func: contiguous(Tensor self) -> Tensor
  variants: method
- func: relu(Tensor self) -> Tensor
  variants: function, method
//- torch/csrc/variable.cpp
static PyMethodDef methods[] = {{"contiguous", by_hand, METH_NOARGS, nullptr}, {nullptr}};
static PyTypeObject Type = {PyVarObject_HEAD_INIT(nullptr, 0).tp_name = "torch._C.TensorBase", .tp_methods = methods};
PyObject* initModule() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "torch._C", nullptr, -1, nullptr};
  PyObject* module = PyModule_Create(&definition);
  PyModule_AddObject(module, "TensorBase", (PyObject*)&Type);
}
//- torch/__init__.py
from torch import _C
class Tensor(_C.TensorBase): ...
//- use.py
import torch
"#;

#[test]
fn a_method_that_is_written_by_hand_counts_as_its_operator_too() {
    let keys = |python: &str| {
        field(&Project::new(&format!("{WRAPPED}{python}")).at_cursor("definition"), "key")
    };
    assert_eq!(keys("torch.zeros(1).conti$0guous()"), ["_C.TensorBase.contiguous"]);
    assert_eq!(keys("torch.zeros(1).contiguous().re$0lu()"), ["aten::relu"]);

    let project = Project::new(&format!("{WRAPPED}torch.zeros(1).contiguous()"));
    let uses = project.ask(json!({"op": "references", "key": "aten::contiguous"}));
    assert_eq!(field(&uses, "role"), ["definition", "reference"]);
}
