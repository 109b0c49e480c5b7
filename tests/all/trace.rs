//! `trace`, and the references that it needs.

use crate::support::*;
use serde_json::json;

#[test]
fn goes_from_python_to_each_backend_and_back() {
    let project = Project::shapes();
    let down = project.ask(json!({"op": "trace", "file": "python/shapes/raster.py", "line": 4}));
    let expected = "\
draw
  shapes::fill_circle call
    fill_circle_cuda dispatch [CUDA]
      launch_fill call
        fill_pixels launch
        fill_tiles launch
";
    assert_eq!(outline(&down), expected);
    assert_eq!(
        (&down["results"][4]["parent"], &down["results"][4]["call"]["line"]),
        (&json!(3), &json!(8))
    );
    let up = project.ask(json!({"op": "trace", "direction": "up", "key": "fill_tiles"}));
    let expected = "\
fill_tiles
  launch_fill launch
    fill_circle_cuda call
      shapes::fill_circle dispatch [CUDA]
        draw call
          test_draw call
";
    assert_eq!(outline(&up), expected);
    assert_eq!(up["results"][4]["role"], "reference");
}

#[test]
fn passes_through_lambdas_macros_and_specialisations() {
    check_kernels(
        r#"
        //- k.cuh
        template <class T> __global__ void narrow(T* x) {}
        //                                 ^^^^^^
        template <class T> __global__ void wide(T* x) {}
        //                                 ^^^^
        __global__ void idle(int* x) {}
        #define START(kernel, x) kernel<<<1, 32>>>(x)
        #define START_WIDE(T) wide<T><<<1, 64>>>(x)
        template <class T> void run(T* x);
        //- a.cu
        #include "k.cuh"
        template <> void run<float>(float* x) { START(narrow<float>, x); }
        template <> void run<half>(half* x) { START_WIDE(half); }
        //- b.cu
        #include "k.cuh"
        void en$0try(Tensor t) { BY_TYPE(t.type(), [&] { run<scalar_t>(t.data()); }); }
        "#,
    );
}

#[test]
fn chooses_by_namespace_linkage_and_arguments() {
    check_kernels(
        r#"
        //- a.h
        namespace near { void step(int n); void step(int n, int m); }
        namespace far { void step(int n); }
        //- a.cu
        #include "a.h"
        __global__ void one() {}
        //              ^^^
        __global__ void two() {}
        __global__ void three() {}
        static void finish() { three<<<1, 1>>>(); }
        void near::step(int n) { one<<<1, 1>>>(); }
        void near::step(int n, int m) { two<<<1, 1>>>(); }
        void far::step(int n) { three<<<1, 1>>>(); }
        //- b.cc
        #include "a.h"
        static void finish() {}
        namespace near { void en$0try() { step(1); finish(); } }
        "#,
    );
}

#[test]
fn follows_methods_tables_and_a_key_that_is_looked_up_again() {
    check_kernels(
        r#"
        //- use.py
        get_global_func("demo.en$0try")()
        //- runner.h
        struct Base { void start(int n); };
        struct Runner : Base {};
        struct Other { void start(int n); };
        //- runner.cu
        #include "runner.h"
        __global__ void by_method() {}
        //              ^^^^^^^^^
        __global__ void by_table() {}
        //              ^^^^^^^^
        __global__ void by_key() {}
        //              ^^^^^^
        __global__ void unreached() {}
        void Base::start(int n) { by_method<<<1, 1>>>(); }
        void Other::start(int n) { unreached<<<1, 1>>>(); }
        static void first_choice() { by_table<<<1, 1>>>(); }
        static Choice choices[] = {first_choice};
        void entry() {
          Runner runner;
          runner.start(1);
          choices[0]();
          (*Registry::Get("demo.inner"))();
        }
        TVM_REGISTER_GLOBAL("demo.entry").set_body_typed(entry);
        TVM_REGISTER_GLOBAL("demo.inner").set_body_typed([]() { by_key<<<1, 1>>>(); });
        "#,
    );
}

#[test]
fn crosses_a_c_api_between_two_libraries() {
    check_kernels(
        r#"
        //- use.py
        import ctypes
        ctypes.CDLL("libouter.so").outer_r$0un(1)
        //- inner/api.h
        extern "C" void inner_run(int n);
        //- inner/api.cu
        #include "api.h"
        __global__ void work(int n) {}
        //              ^^^^
        void inner_run(int n) { work<<<1, 1>>>(n); }
        //- outer/api.cc
        #include <inner/api.h>
        extern "C" void outer_run(int n) { inner_run(n); }
        "#,
    );
}

#[test]
fn goes_through_structured_kernels_and_stubs() {
    let down = check_kernels(
        r#"
        //- use.py
        import torch
        torch.wi$0lt(x)
        //- native_functions.yaml
        - func: wilt(Tensor self) -> Tensor
          structured_delegate: wilt.out
        - func: wilt.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
          structured: True
          dispatch:
            CPU, CUDA: wilt_out
        //- Ops.h
        DECLARE_DISPATCH(unary_fn, wilt_stub);
        //- Ops.cpp
        #include "Ops.h"
        namespace at::native {
        #define UNARY(name, stub) TORCH_IMPL_FUNC(name)(const Tensor& a, const Tensor& b) { stub(kind(), *this); }
        UNARY(wilt_out, wilt_stub)
        }
        //- cuda/Wilt.cu
        __global__ void wilt_each() {}
        //              ^^^^^^^^^
        void wilt_kernel_cuda(Iterator& it) { wilt_each<<<1, 1>>>(); }
        REGISTER_DISPATCH(wilt_stub, &wilt_kernel_cuda);
        "#,
    );
    assert!(outline(&down).contains("wilt_kernel_cuda dispatch [CUDA]"), "{}", outline(&down));
}

#[test]
fn shows_cycles_once_and_says_where_it_is_cut() {
    let project = Project::new(
        r#"
        //- a.cu
        __global__ void work() {}
        void note() {}
        void pong(int n);
        void ping(int n) { note(); pong(n); }
        void pong(int n) {
          ping(n);
        #ifdef FAST
          work<<<1, 1>>>();
        #endif
        }
        "#,
    );
    let trace = |more: &[&str]| project.run(&[&["trace", "--key", "ping"], more].concat()).json();
    let cycle = "  pong call\n    ping call again\n    work launch [defined(FAST)]\n";
    assert_eq!(outline(&trace(&[])), format!("ping\n{cycle}"));
    assert_eq!(outline(&trace(&["--all"])), format!("ping\n  note call\n{cycle}"));
    let cut = trace(&["--depth", "1"]);
    assert_eq!(outline(&cut), "ping\n  pong call\n");
    assert_eq!(cut["warnings"], json!(["the trace is cut at depth 1, as was asked"]));
}

#[test]
fn cuts_a_huge_fan_out() {
    let project = Project::new("");
    let functions: String = (0..2500).map(|n| format!("void f{n}() {{}}\n")).collect();
    let calls: String = (0..2500).map(|n| format!("f{n}();\n")).collect();
    project.write("a.cc", format!("{functions}void entry() {{\n{calls}}}\n"));
    let response = project.run(&["trace", "--all", "--key", "entry"]).json();
    assert!(response["warnings"][0].as_str().unwrap().contains("fans out too far"));
}

#[test]
fn marks_a_callee_that_no_header_declares() {
    let down = check_kernels(
        r#"
        //- a.cu
        __global__ void work() {}
        //              ^^^^
        void launch_work(int n) { work<<<1, 1>>>(); }
        //- b.cc
        #include "generated.h"
        void en$0try() { launch_work(1); }
        "#,
    );
    assert_eq!(outline(&down), "entry\n  launch_work call ?\n    work launch\n");
}

#[test]
fn every_mention_of_a_kernel_is_a_reference() {
    check_references(
        r#"
        //- a.cu
        template <class T> __global__ void sh$0ade(T* x) {}
        //                                 ^^^^^
        #define START(k) k<<<1, 1>>>(0)
        void host(Config config) {
          auto chosen = shade<float>;
          //            ^^^^^
          enqueue(&shade<int>, 1);
          //       ^^^^^
          cudaLaunchKernelEx(&config, shade<int>, nullptr);
          //                          ^^^^^
          START(shade<half>);
          //    ^^^^^
        }
        void other(int shade) { use(shade); }
        "#,
    );
}

#[test]
fn a_kernel_that_a_macro_defines_is_a_kernel() {
    check_kernels(
        r#"
        //- a.cu
        #define DEFINE(name) __global__ void name(float* x) {}
        DEFINE(shade)
        //     ^^^^^
        void en$0try() { shade<<<1, 1>>>(0); }
        "#,
    );
}

#[test]
fn references_start_on_the_native_side() {
    let project = Project::new(
        r#"
        //- use.py
        import ext
        ext.scale(ext.Box())
        //- ext.cpp
        struct Crate {};
        int twice(Crate c) { return 2; }
        PYBIND11_MODULE(ext, m) {
          m.def("scale", &twice);
          py::class_<Crate>(m, "Box");
        }
        "#,
    );
    let at = |line: u32, column: u32| {
        let request =
            json!({"op": "references", "file": "ext.cpp", "line": line, "column": column});
        project.places(&project.ask(request))
    };
    assert_eq!(at(2, 5), ["ext.cpp:4:10", "use.py:2:5"]);
    assert_eq!(at(4, 20), at(2, 5));
    assert_eq!(at(1, 8), ["ext.cpp:5:25", "use.py:2:15"]);
}

#[test]
fn takes_a_kernel_as_a_profiler_prints_it() {
    let project = Project::new(
        r#"
        //- a.cu
        namespace near { namespace { template <class T, int N> __global__ void shade(T* x) {} } }
        //                                                                     ^^^^^
        namespace far { template <class T> __global__ void shade(T* x) {} }
        "#,
    );
    let key = "void near::(anonymous namespace)::shade<c10::Half, 4>(c10::Half*)";
    project.assert_marks(&project.ask(json!({"op": "definition", "key": key})));
}

#[test]
fn an_operator_has_its_real_backends_first() {
    let project = Project::new(
        r#"
        //- a.cpp
        Tensor wilt_batched(Tensor x) { return x; }
        Tensor wilt_cuda(Tensor x) { return x; }
        TORCH_LIBRARY(demo, m) { m.def("wilt(Tensor   x)"
                                       "   -> Tensor"); }
        TORCH_LIBRARY_IMPL(demo, FuncTorchBatched, m) { m.impl("wilt", wilt_batched); }
        TORCH_LIBRARY_IMPL(demo, CUDA, m) { m.impl("wilt", wilt_cuda); }
        //- fakes.py
        import torch
        @torch.library.register_fake("demo::wilt")
        def shape_of(x): return x
        "#,
    );
    let found = project.ask(json!({"op": "implementation", "key": "demo::wilt"}));
    assert_eq!(project.places(&found)[0], "a.cpp:2:8");
    let facts = &project.ask(json!({"op": "hover", "key": "demo::wilt"}))["hover"]["facts"];
    assert_eq!(facts["signature"], "wilt(Tensor x) -> Tensor");
    assert_eq!(facts["backends"], json!(["CUDA", "FuncTorchBatched"]));
    assert_eq!(facts["fake"], "fakes.py:2");
}
