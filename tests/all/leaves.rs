//! Traces through models and through C++'s indirections, and the leaves at which they end.

use crate::support::*;
use serde_json::json;

const KERNELS: &str = "
    //- k.py
    import triton
    @triton.jit
    def soak_rows(x): pass
    @triton.jit
    def dry_rows(x): pass
";

/// The kind and the name of each leaf under the first function of a file.
fn leaves(path: &str, text: &str) -> Vec<String> {
    let project = Project::new(KERNELS);
    project.write(path, text);
    let down = project.ask(json!({"op": "trace", "file": path, "line": 1}));
    let found = field(&down, "kind").into_iter().zip(field(&down, "key"));
    let leaves: Vec<String> = found
        .filter(|(kind, _)| ["kernel", "library", "gap"].contains(&&**kind))
        .map(|(kind, key)| format!("{kind} {key}"))
        .collect();
    assert_eq!(down["complete"], !leaves.iter().any(|it| it.starts_with("gap")));
    assert!(results(&down).iter().all(|it| (it["kind"] == "gap") == it["reason"].is_string()));
    leaves
}

#[test]
fn calls_in_cpp_that_may_matter_are_leaves() {
    for (body, expected) in [
        (
            "cublasSetStream(h, stream); CHECK(cublasSgemm(h, x)); x.size(); log(x);",
            &["library cublasSgemm"][..],
        ),
        (
            "cub::DeviceScan::InclusiveSum(x); thrust::raw_pointer_cast(x);",
            &["library cub::DeviceScan::InclusiveSum"],
        ),
        (
            "using Gemm = cutlass::gemm::Gemm<8>; Gemm gemm; gemm.initialize(x); gemm.run(stream);",
            &["library cutlass::gemm::Gemm"],
        ),
        ("auto step = find(x); step(x);", &["gap step"]),
        ("auto step = [&] { x.clear(); }; step();", &[]),
        ("other::mix_rows(x, stream); cudaMemsetAsync(x, 0, 4, stream);", &["gap other::mix_rows"]),
        ("cuLaunchKernel(x, 1, 1, 1);", &["gap cuLaunchKernel"]),
        ("elsewhere<<<1, 1>>>(x);", &["gap elsewhere"]),
    ] {
        assert_eq!(
            leaves("a.cu", &format!("void entry(T x, Stream stream) {{ {body} }}")),
            expected,
            "{body}"
        );
    }
}

#[test]
fn calls_in_python_that_may_matter_are_leaves() {
    for (body, expected) in [
        (
            "torch.nn.functional.linear(x, x); torch.empty(3); x.size(0); print(x)",
            &["library linear"][..],
        ),
        ("torch.ops.elsewhere.mix(x)", &["gap mix"]),
        ("x.kernel[(1,)](x)", &["gap kernel"]),
        ("x.layer.forward(x); x.get_thing(x, 1, 2, 3)", &["gap forward"]),
        ("step(x)", &["gap step"]),
        ("k.soak_rows[(1,)](x)", &["kernel soak_rows"]),
    ] {
        assert_eq!(
            leaves("a.py", &format!("def entry(x, step):\n    {body}\nimport torch, k\n")),
            expected,
            "{body}"
        );
    }
}

#[test]
fn follows_layers_in_containers() {
    for made in [
        "self.layers = nn.ModuleList([Soak() for _ in range(3)])",
        "self.layers = nn.ModuleList(); self.layers.append(Soak())",
        "self.layers = nn.ModuleList([nn.Sequential(nn.ReLU(), Soak())])",
    ] {
        let text = format!(
            "def entry(x): Model()(x)\nimport k\nfrom itertools import islice\nfrom torch import nn\n\
             class Soak(nn.Module):\n    def forward(self, x): k.soak_rows[(1,)](x)\n\
             class Model(nn.Module):\n    def __init__(self): {made}\n    def forward(self, x):\n        \
             for n, layer in enumerate(islice(self.layers[1:], 2)): layer(x)\n"
        );
        assert_eq!(leaves("a.py", &text), ["kernel soak_rows"], "{made}");
    }
}

#[test]
fn a_constructor_chooses_the_method_of_a_derived_class() {
    let project = Project::new(&format!(
        "{KERNELS}
    //- model.py
    import k
    class Switch:
        def __init__(self): self.chosen = self.pick()
        def pick(self): return self.on_gpu
        def forward(self, x): return self.chosen(x)
        def on_gpu(self, x): raise NotImplementedError
    class Middle(Switch):
        def __init__(self): super().__init__()
    class Soak(Middle):
        def on_gpu(self, x): k.soak_rows[(1,)](x)
    class Dry(Switch):
        def on_gpu(self, x): k.dry_rows[(1,)](x)
    def wash(x): Soak()(x)
    def wring(x): Dry()(x)
    //- tests/test_model.py
    import model
    model.wash(1)
    model.wash(2)
    "
    ));
    let down = project.ask(json!({"op": "trace", "file": "model.py", "line": 13}));
    assert_eq!(
        outline(&down),
        "wash\n  Soak.forward call\n    Soak.on_gpu call\n      soak_rows launch\n"
    );
    let up = project.run(&["trace", "--up", "--key", "soak_rows", "--format", "text"]).stdout;
    let names: Vec<&str> = up
        .lines()
        .map(|line| line.trim_start_matches([' ', '└', '─']).split("  ").next().unwrap())
        .collect();
    assert_eq!(names, ["soak_rows", "Soak.on_gpu", "Switch.forward", "wash", "2 uses in tests"]);
}

#[test]
fn an_abstract_method_leads_to_the_overrides_that_fit() {
    let text = "def entry(method: 'Method | None', x): method.apply(x)\nimport k\n\
        class Method:\n    def apply(self, *args): raise NotImplementedError\n\
        class Soak(Method):\n    def apply(self, x): k.soak_rows[(1,)](x)\n\
        class Dry(Method):\n    def apply(self, x, heat): k.dry_rows[(1,)](x)\n";
    assert_eq!(leaves("a.py", text), ["kernel soak_rows"]);
}

#[test]
fn a_function_leads_to_those_that_are_registered_on_it() {
    let text = "def entry(x): mix(x)\nimport k\n@operator\ndef mix(x): return x\n\
        @mix.register_impl('gpu')\ndef fast(x): k.soak_rows[(1,)](x)\n\
        @mix.register_fake\ndef fake(x): k.dry_rows[(1,)](x)\n";
    assert_eq!(leaves("a.py", text), ["kernel soak_rows"]);
}

#[test]
fn follows_registries_fields_base_templates_and_lazy_nodes() {
    check_kernels(
        r#"
        //- a.h
        struct Registrar { Registrar(int key, Function f) { MIX_FUNCS.insert({key, f}); } };
        struct Press { void operator()(float* p) const; };
        class Layer { void run(float* p); std::unique_ptr<Press> other_; const Press press_; };
        template <class D> struct Recipe { static void cook() { D::cook_impl(); } };
        struct Lazy { void eval_gpu(); };
        #define REGISTER(n) void mix_##n() { mixed<n><<<1, 1>>>(); } static Registrar entry_##n(n, mix_##n)
        //- k.cu
        #include "a.h"
        template <int N> __global__ void mixed() {}
        //                               ^^^^^
        REGISTER(8);
        __global__ void pressed() {}
        //              ^^^^^^^
        void Press::operator()(float* p) const { pressed << <1, 1 >> > (); }
        LIBRARY_GLOBAL void later() { threadIdx.x; }
        //                  ^^^^^
        void Lazy::eval_gpu() { later<<<1, 1>>>(); }
        //- layer.cu
        #include "a.h"
        __global__ void soup() {}
        //              ^^^^
        __global__ void stew() {}
        struct Soup : Recipe<Soup> { static void cook_impl() { soup<<<1, 1>>>(); } };
        struct Stew : Recipe<Stew> { static void cook_impl() { stew<<<1, 1>>>(); } };
        void Layer::r$0un(float* p) {
          MIX_FUNCS.at(8)();
          press_(p);
          Soup::cook();
          record(std::make_shared<Lazy>());
        }
        "#,
    );
}

#[test]
fn a_backend_has_its_own_kernels_or_the_composite_ones() {
    let project = Project::new(
        r#"
        //- a.cu
        __global__ void wet() {}
        __global__ void thin() {}
        void dense(Tensor x) { wet<<<1, 1>>>(); cublasSgemm(x); }
        void anywhere(Tensor x) { thin<<<1, 1>>>(); wet<<<1, 1>>>(); }
        TORCH_LIBRARY(clay, m) { m.def("soak(Tensor x) -> ()"); }
        TORCH_LIBRARY_IMPL(clay, CompositeExplicitAutograd, m) { m.impl("soak", anywhere); }
        TORCH_LIBRARY_IMPL(clay, CUDA, m) { m.impl("soak", adapt<&dense>); }
        "#,
    );
    let listed = |flags: &[&str]| {
        let text =
            project.run(&[&["trace", "--key", "clay::soak", "--kernels"], flags].concat()).stdout;
        text.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(listed(&[]), ["wet", "thin", "cublasSgemm"]);
    assert_eq!(listed(&["--backend", "cuda"]), ["wet", "cublasSgemm"]);
    assert_eq!(listed(&["--backend", "XPU"]), ["thin", "wet"]);
    assert!(
        project
            .run(&["trace", "--key", "clay::soak", "--kernels", "--json"])
            .stderr
            .contains("only for text")
    );
}

#[test]
fn a_line_in_a_body_starts_from_its_function() {
    let project = Project::new(
        "//- a.cu\n__global__ void wet(float* x) {\n  x[0] = 1;\n\n}\nvoid soak() { wet<<<1, 1>>>(0); }",
    );
    for line in [2, 3] {
        let up =
            project.ask(json!({"op": "trace", "direction": "up", "file": "a.cu", "line": line}));
        assert_eq!(outline(&up), "wet\n  soak launch\n");
    }
}

#[test]
fn autograd_is_a_gap_and_a_kernel_with_a_plain_prototype_is_certain() {
    let project = Project::new(
        r#"
        //- blur.cu
        __global__ void blur_rows(float* image) {}
        //- bind.cc
        void blur_rows(float* image);
        void blur() { cudaLaunchKernel((void*)blur_rows, grid, block, arguments, 0, stream); }
        PYBIND11_MODULE(pix, m) { m.def("blur", &blur); }
        //- use.py
        import pix
        def step(x):
            pix.blur()
            x.sum().backward()
        "#,
    );
    let response = project.ask(serde_json::json!({"op": "trace", "file": "use.py", "line": 2}));
    assert_eq!(
        field(&response, "reason").last().unwrap(),
        "autograd chooses the derivatives at run time"
    );
    assert!(kernels(&response)[0]["by_name"].is_null());
}
