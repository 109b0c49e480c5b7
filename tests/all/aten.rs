//! PyTorch's own tree: generated names, the dispatcher, the parts of an operator, and tensors.

use crate::support::*;
use serde_json::json;

const TREE: &str = r#"
//- aten/src/ATen/native/native_functions.yaml
- func: soak(Tensor self, int days) -> Tensor
  variants: function, method
- func: _soak_slowly(Tensor self, int days) -> Tensor
  dispatch:
    CPU: _soak_slowly
    CUDA: soak_cuda
    SparseCUDA: soak_sparse
  autogen: _soak_slowly.out
- func: dry(Tensor self) -> Tensor
  variants: function, method
  structured_delegate: dry.out
- func: dry.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    CPU, CUDA: dry_out
- func: pick(Tensor self, Tensor places) -> Tensor
  variants: method
  dispatch:
    CUDA: pick_cuda
- func: flat(Tensor(a) self) -> Tensor(a)
  variants: method
  dispatch:
    CUDA: flat_cuda
//- aten/src/ATen/native/tags.yaml
- tag: pointwise
//- tools/autograd/derivatives.yaml
- name: dry(Tensor self) -> Tensor
  self: grad
//- aten/src/ATen/native/Soak.cpp
namespace at::meta {
TORCH_META_FUNC(dry)(const Tensor& self) {}
TORCH_META_FUNC2(pick, many)(const Tensor& self) {}
}
namespace at::native {
Tensor _soak_slowly(const Tensor& self, int64_t days) { return at::dry(self); }
Tensor soak(const Tensor& self, int64_t days) {
  self.device().pick();
  return at::_soak_slowly(self.flat(), days);
}
TORCH_IMPL_FUNC(dry_out)(const Tensor& self, const Tensor& out) { dry_stub(kCUDA, self); }
}
//- aten/src/ATen/native/cuda/Soak.cu
namespace at::native {
__global__ void soak_rows() {}
__global__ void dry_rows() {}
__global__ void pick_rows() {}
__global__ void flat_rows() {}
void dry_cuda(const Tensor& self) { dry_rows<<<1, 1>>>(); }
REGISTER_DISPATCH(dry_stub, &dry_cuda)
Tensor soak_cuda(const Tensor& self, int64_t days) { soak_rows<<<1, 1>>>(); return self.dry(); }
Tensor soak_sparse(const Tensor& self, int64_t days) { return self.pick(self); }
Tensor pick_cuda(const Tensor& self, const Tensor& places) { pick_rows<<<1, 1>>>(); }
Tensor flat_cuda(const Tensor& self) { flat_rows<<<1, 1>>>(); }
}
//- torch/__init__.py
from torch._tensor import Tensor
//- torch/_tensor.py
import torch
class Tensor(torch._C.TensorBase):
    def pick(self, places): pass
//- torch/_decomp.py
import torch
aten = torch.ops.aten
@register_decomposition(aten.dry)
def dry_by_parts(x): pass
@register_lowering([aten.dry.default])
def lower_dry(x): pass
"#;

fn leaves(request: serde_json::Value) -> Vec<String> {
    let down = Project::new(TREE).ask(request);
    let found = field(&down, "kind").into_iter().zip(field(&down, "key"));
    let leaves = found.filter(|(kind, _)| kind == "kernel" || kind == "gap");
    leaves.map(|(kind, key)| format!("{kind} {}", key.trim_start_matches("at::native::"))).collect()
}

#[test]
fn a_trace_goes_on_for_cuda_and_says_where_another_backend_would() {
    let composite = leaves(json!({"op": "trace", "key": "aten::soak"}));
    assert_eq!(composite, ["kernel soak_rows", "kernel dry_rows"]);
    let all = leaves(json!({"op": "trace", "key": "aten::_soak_slowly"}));
    assert_eq!(all, ["kernel soak_rows", "kernel dry_rows", "gap pick"]);
    let sparse = leaves(json!({"op": "trace", "key": "aten::soak", "backend": "SparseCUDA"}));
    assert!(!sparse.contains(&"kernel soak_rows".to_owned()), "{sparse:?}");
    let dense = leaves(json!({"op": "trace", "key": "aten::soak", "backend": "CUDA"}));
    assert_eq!(dense, ["kernel soak_rows", "kernel dry_rows"]);
}

#[test]
fn generated_names_lead_to_their_entries() {
    let cases = [
        ("at::dry", "at::d$0ry(x)"),
        ("a method", "x.d$0ry()"),
        ("an output", "at::dry_o$0ut(x, x)"),
        ("an overload", "at::_ops::d$0ry::call(x)"),
    ];
    for (name, call) in cases {
        let project =
            Project::new(&format!("{TREE}//- use.cpp\nvoid f(const at::Tensor& x) {{ {call}; }}"));
        let keys = field(&project.at_cursor("definition"), "key");
        assert!(!keys.is_empty() && keys.iter().all(|it| it == "aten::dry"), "{name}: {keys:?}");
    }
}

#[test]
fn the_references_of_an_operator_have_its_generated_uses_and_its_derivative() {
    let texts =
        field(&Project::new(TREE).ask(json!({"op": "references", "key": "aten::dry"})), "text");
    for used in ["at::dry(self)", "- name: dry(", "register_lowering"] {
        assert!(texts.iter().any(|it| it.contains(used)), "{used} in {texts:?}");
    }
}

#[test]
fn a_key_may_be_spelled_as_tools_print_it() {
    let project = Project::new(TREE);
    let cases = [
        ("aten.dry.default", "- func: dry("),
        ("torch.ops.aten.dry.out", "- func: dry.out("),
        ("aten::_soak_slowly.out", "- func: _soak_slowly("),
        ("_C.Tag.pointwise", "- tag: pointwise"),
        ("DryBackward0", "- name: dry("),
    ];
    for (key, line) in cases {
        let texts = field(&project.ask(json!({"op": "definition", "key": key})), "text");
        assert!(matches!(&texts[..], [only] if only.contains(line)), "{key}: {texts:?}");
    }
}

#[test]
fn all_parts_of_an_operator_are_named() {
    let project = Project::new(TREE);
    let all = project.ask(json!({"op": "implementation", "key": "aten::dry", "all": true}));
    assert_eq!(field(&all, "part"), ["kernel", "decomposition", "derivative", "lowering", "meta"]);
    assert_eq!(
        facts_of(&project, "aten::dry")["parts"],
        json!(["decomposition", "derivative", "lowering", "meta"])
    );
    assert_eq!(facts_of(&project, "aten::pick")["parts"], json!(["meta"]));
    let lines = project.run(&["impl", "--all", "--key", "aten::dry", "--format", "vimgrep"]).stdout;
    assert!(lines.contains(":lowering: def lower_dry(x)"), "{lines}");
}

#[test]
fn an_operator_of_tvm_has_its_parts() {
    let project = Project::new(
        r#"
        //- src/blur.cc
        StructInfo InferBlur(const Call& call) {}
        TVM_REGISTER_OP("relax.blur").set_attr<FInferStructInfo>("FInferStructInfo", InferBlur);
        //- python/legal.py
        @register_legalize("relax.blur")
        def _blur(bb, call): pass
        "#,
    );
    let parts = field(
        &project.ask(json!({"op": "implementation", "key": "relax.blur", "all": true})),
        "part",
    );
    assert_eq!(parts, ["FInferStructInfo", "legalization"]);
}

#[test]
fn what_an_operator_gives_is_a_tensor() {
    let cases = [
        ("import torch\ntorch.soak(x, 1).d$0ry()", "func: dry"),
        ("import torch\ndef f(x: torch.Tensor):\n    (x + 1)[0].so$0ak(2)", "func: soak"),
    ];
    for (python, line) in cases {
        let found = Project::new(&format!("{TREE}//- use.py\n{python}")).at_cursor("definition");
        let texts = field(&found, "text");
        assert!(
            !texts.is_empty() && texts.iter().all(|it| it.contains(line)),
            "{python}: {texts:?}"
        );
    }
    check_lines("definition", TREE, &[("import torch\ntorch.soak(x, 1).pi$0ck(x)", "")]);
}

#[test]
fn a_new_parameter_is_reported_at_every_part() {
    let project = Project::new(TREE);
    assert_eq!(field(&project.checked(), "message"), [""; 0]);
    let table = "aten/src/ATen/native/native_functions.yaml";
    let changed = project.read(table).replace("dry(Tensor self", "dry(Tensor self, int heat");
    project.write(table, changed.replace("dry.out(Tensor self", "dry.out(Tensor self, int heat"));
    let messages = field(&project.checked(), "message");
    for part in ["kernel", "shape function", "derivative", "decomposition", "lowering"] {
        assert!(
            messages.iter().any(|it| it.starts_with(&format!("the {part} of aten::dry"))),
            "{part}: {messages:?}"
        );
    }
    for file in [table, "aten/src/ATen/native/Soak.cpp"] {
        assert_eq!(project.run(&["check", file]).status, 1, "{file}");
    }
}

#[test]
fn a_kernel_is_held_to_the_types_and_the_result_of_its_schema() {
    let library = |kernel: &str, schema: &str| {
        format!(
            "//- a.cc\n{kernel} {{}}\nTORCH_LIBRARY(clay, m) {{ m.def(\"{schema}\"); m.impl(\"dry\", &dry); }}"
        )
    };
    let cases = [
        (library("Tensor dry(Tensor x, double days)", "dry(Tensor x, float days) -> Tensor"), ""),
        (
            library("Tensor dry(Tensor x, float days)", "dry(Tensor x, float days) -> Tensor"),
            "takes only `double`",
        ),
        (library("void dry(Tensor x)", "dry(Tensor x) -> Tensor"), "returns nothing"),
        (library("void dry(Tensor& x)", "dry(Tensor x) -> ()"), "warning unmarked-mutation"),
        (library("Tensor dry(Tensor x)", "dry(Tensor x)"), "error malformed-schema"),
    ];
    check_findings(
        "",
        &Vec::from_iter(cases.iter().map(|(text, finding)| (text.as_str(), *finding))),
    );
}

#[test]
fn a_parameter_list_in_a_macro_takes_any_count() {
    check_kernels(
        r#"
        //- a.cu
        __global__ void multiply() {}
        //              ^^^^^^^^
        template <class T> void gemm(GEMM_PARAMETERS(T)) { multiply<<<1, 1>>>(); }
        void r$0un(float* a) { gemm<float>(a, a, 2); }
        "#,
    );
}
