use crate::support::*;
use ffinav::document::gpu::reference;
use serde_json::{Value, json};

#[test]
fn a_launch_reaches_only_the_kernel_that_its_file_sees() {
    for launch in [
        "$0k<1, 2><<<1, 2>>>()",
        "hipLaunchKernelGGL(HIP_KERNEL_NAME($0k<1, 2>), 1, 2, 0, 0)",
        "cudaLaunchKernel((void*)$0k, 1, 2, a, 0, 0)",
    ] {
        check_definition(&format!(
            r#"
//- other.hip
__global__ void k() {{}}
//- k.cuh
#define KERNEL __global__
KERNEL void k() {{}}
//          ^
//- main.hip
#include "k.cuh"
void f() {{ {launch}; }}"#
        ));
    }
    check_references(
        r#"
        //- a.cu
        struct S { static void run() { go<<<1, 1>>>(); }
        //                             ^
          __global__ static void g$0o() {} };
        //                       ^
        //- b.cu
        __global__ void go() {}
        void f() { go<<<1, 1>>>(); }
        "#,
    );
}

#[test]
fn reaches_device_functions_and_shared_variables() {
    check_definition(
        r#"
        //- a.cu
        __device__ int f() {}
        //             ^
        __global__ void k() { $0f(); }
        "#,
    );
    check_definition(
        r#"
        //- a.cu
        __device__ int f() {}
        //             ^
        __device__ auto p = $0f;
        "#,
    );
    check_definition(
        r#"
        //- a.cu
        __global__ void j() { __shared__ int t[1]; }
        __global__ void k() { __shared__ int t[2];
        //                                   ^
         $0t[0] = 1; }
        "#,
    );
    let symbols = Project::new(
        r#"
            //- a.cu
            __device__ int f() {}
            __global__ void k() { __shared__ int t; }
            "#,
    )
    .ask(json!({"op": "symbols", "file": "a.cu"}));
    assert_eq!(field(&symbols, "kind"), ["device_function", "kernel", "shared_memory"]);
}

#[test]
fn a_local_variable_hides_a_shared_one_only_in_its_block() {
    let kernel = |body: &str| {
        format!(
            r#"
//- a.cu
__global__ void k() {{
{body}
}}"#
        )
    };
    let shared = "  __shared__ int t[2];";
    let mark = "  //             ^";
    check_definition(&kernel(&format!("{shared}\n{mark}\n{{ int t[3]; t[0] = 1; }} $0t[1] = 2;")));
    check_references(&kernel(&format!(
        "  __shared__ int $0t[2];\n{mark}\n{{ int t[3]; t[0] = 1; }}\n  t[1] = 2;\n//^"
    )));
    let hidden = check_definition(&kernel(&format!("{shared} {{ int t[3]; $0t[0] = 1; }}")));
    assert_eq!(hidden["subject"], Value::Null);
}

#[test]
fn evaluates_block_sizes_and_never_guesses() {
    for (setup, block, threads) in [
        ("", "dim3(8, 4, 2)", json!(64)),
        ("", "PAD * 2", json!(20)),
        ("", "kHeader >> 1", json!(48)),
        ("const dim3 a(2), b(4, 5);", "b", json!(20)),
        ("dim3 b{kHeader};", "b.x * sizeof(float2)", json!(768)),
        ("{ const int n = 3; }", "n", Value::Null),
        ("dim3 b(4); b.x = n;", "b", Value::Null),
        ("dim3 b(4); choose(b);", "b", Value::Null),
        ("", "N", Value::Null),
        ("", "WAVE", Value::Null),
        ("", "FOREIGN", Value::Null),
    ] {
        let facts = hover(&format!(
            r#"
//- other.h
#define FOREIGN 8
//- a.h
constexpr int kHeader = 96;
//- a.hip
#include "a.h"
#define PAD 16 + 2
#ifdef AMD
#define WAVE 64
#else
#define WAVE 32
#endif
const int n = 7, N = 9;
template <int N = 4> void f(int n = 5) {{ {setup} $0k<<<1, {block}>>>(); }}"#
        ));
        assert_eq!(
            (&facts["facts"]["kind"], &facts["facts"]["threads_per_block"]),
            (&json!("launch"), &threads),
            "{setup} {block}"
        );
    }
}

#[test]
fn describes_kernels_launches_and_shared_memory() {
    let kernel = hover(
        r#"
        //- a.cu
        /// Scales.
        __global__ __launch_bounds__(64) void $0k(float* x, int n) {
        __shared__ int t[4];
        }
        void f() { k<<<1, 1>>>(); }
        "#,
    );
    assert_eq!(
        kernel["facts"],
        json!({"kind": "kernel", "name": "k", "parameters": ["x", "n"], "line": 2, "end_line": 4})
    );
    assert!(
        ["Scales.", "at most 64", "16 bytes", "a.cu:5"]
            .iter()
            .all(|text| kernel["markdown"].as_str().unwrap().contains(text)),
        "{kernel}"
    );
    let launch = hover(
        r#"
            //- .ffinav.toml
            gpu.target = 'gfx90a'
            //- a.cu
            void f() { $0k<<<1, 100>>>(); }
            "#,
    );
    assert_eq!(
        (&launch["facts"]["wavefronts_64"], &launch["facts"]["wavefronts_32"]),
        (&json!(2), &json!(4))
    );
    assert!(
        launch["markdown"]
            .as_str()
            .unwrap()
            .ends_with("2 of 64 lanes on gfx90a; 28 lanes of the last one are idle")
    );
    for (declaration, bytes) in [
        ("__shared__ float3 a, $0t[2][5]", json!(120)),
        ("__shared__ T $0t[4]", Value::Null),
        ("extern __shared__ int $0t[]", Value::Null),
    ] {
        let facts = &hover(&format!(
            "//- a.cu\ntemplate <class T> __global__ void k() {{ {declaration}; }}"
        ))["facts"];
        assert_eq!(
            (&facts["bytes"], &facts["dynamic"]),
            (&bytes, &json!(declaration.starts_with("extern")))
        );
    }
}

#[test]
fn the_reference_is_complete() {
    assert_eq!(
        hover("//- a.cu\nint i = threadIdx.$0x;")["facts"],
        json!({"kind": "builtin", "name": "threadIdx"})
    );
    assert_eq!(hover("//- a.cu\nCHECK(cuda$0Malloc(&p, 1));")["facts"]["twin"], "hipMalloc");
    let described: Vec<_> = reference::names()
        .into_iter()
        .map(|name| (name.clone(), reference::describe(&name, None).expect(&name).1))
        .collect();
    assert!(
        described
            .iter()
            .filter(|(name, hover)| name.starts_with("hip") && hover.facts.contains_key("signature"))
            .count()
            >= 100
    );
    for (name, hover) in described {
        assert!(!hover.markdown.contains(": \n"), "{name} has a parameter without a meaning");
    }
}

#[test]
fn an_amdgcn_builtin_has_its_signature_and_targets() {
    let name = "__builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8";
    for (target, verdict) in
        [("gfx942:xnack-", "gfx942 has it"), ("gfx1100", "gfx1100 does not have it")]
    {
        let found = hover(&format!(
            r#"
//- .ffinav.toml
gpu.target = '{target}'
//- a.hip
#if __has_builtin($0{name})
#endif"#
        ));
        let signature = format!(
            "float<4> {name}(long, long, float<4>, constant int, constant int, constant int)"
        );
        assert_eq!(
            found["facts"],
            json!({"kind": "builtin", "name": name, "signature": signature, "targets": ["gfx942", "gfx950"]})
        );
        let markdown = found["markdown"].as_str().unwrap();
        assert!(markdown.contains(verdict) && markdown.contains("M×N×K"), "{markdown}");
    }
    assert_eq!(hover("//- a.hip\nint n = $0__builtin_amdgcn_nothing();"), Value::Null);
}

#[test]
fn a_key_is_described_as_the_name_under_a_cursor_is() {
    let project = Project::new(
        r#"
        //- a.hip
        extern "C" int hipMalloc(void** p, size_t n) {}
        void f() { $0hipMalloc(&p, 1); }
        //- b.cc
        TVM_REGISTER_GLOBAL("warpSize").set_body(f);
        "#,
    );
    let by_key = |key: &str| project.ask(json!({"op": "hover", "key": key}))["hover"].take();
    assert_eq!(by_key("hipMalloc"), project.at_cursor("hover")["hover"]);
    assert_eq!(by_key("hipMalloc")["facts"]["twin"], "cudaMalloc");
    assert_eq!(by_key("__builtin_amdgcn_s_barrier")["facts"]["kind"], "builtin");
    assert_eq!(by_key("warpSize")["facts"]["kind"], "function");
}

#[test]
fn check_reports_launches_that_cannot_work() {
    let project = Project::new(
        r#"
        //- k.cuh
        __global__ void __launch_bounds__(128) bounded() {}
        __global__ void dynamic() { extern __shared__ int t[]; t[0] = 1; }
        __global__ void large() { __shared__ float t[13000]; use(t); }
        //- main.cu
        #include "k.cuh"
        void f(int n) {
          bounded<<<1, dim3(64, 32)>>>();
          bounded<<<1, 256>>>();
          dynamic<<<1, 1>>>();
          bounded<<<1, 100>>>(); bounded<<<1, n>>>(); dynamic<<<1, 1, n>>>();
        }
        "#,
    );
    let found = project.ask(json!({"op": "check"}));
    assert_eq!(
        field(&found, "code"),
        [
            "shared-memory-too-large",
            "block-too-large",
            "launch-bounds-exceeded",
            "missing-dynamic-shared"
        ]
    );
    assert_eq!(found["results"][0]["severity"], "warning");
    for (target, severities) in [("sm_80", vec!["error"]), ("gfx90a", vec![])] {
        project.write(".ffinav.toml", format!("gpu.target = '{target}'"));
        assert_eq!(field(&project.run(&["check", "k.cuh"]).json(), "severity"), severities);
    }
}

#[test]
fn a_call_of_an_overloaded_function_shows_every_overload() {
    let source = |declared: &str, called: &str| {
        format!(
            r#"
//- a.cu
__device__ int clip(int x);
/// Whole.
__device__ int clip(int x) {{ return x; }}
__device__ float {declared}(float x) {{ return x; }}
__global__ void k() {{ {called}(1.f); }}"#
        )
    };
    let response = Project::new(&source("clip", "$0clip")).at_cursor("hover");
    let heads = ["__device__ int clip(int x)", "__device__ float clip(float x)"];
    assert_eq!(response["hover"]["facts"]["overloads"], serde_json::json!(heads));
    assert_eq!(response["subject"]["same_language"], true);
    let markdown = response["hover"]["markdown"].as_str().unwrap();
    for part in [heads[0], "Whole.", heads[1], "`a.cu:4`"] {
        assert!(markdown.contains(part), "{markdown}");
    }
    let of_clip = hover(&source("$0clip", "clip"));
    assert!(!of_clip["markdown"].as_str().unwrap().contains("int x"), "{of_clip}");
}

#[test]
fn a_kernel_in_a_raw_string_is_a_definition() {
    let project = Project::new(
        "//- jit.cc\nconst char* source = R\"(\nextern \"C\" __global__ void scale(float* x) {}\n)\";",
    );
    assert_eq!(project.places(&project.run(&["def", "--key", "scale"]).json()), ["jit.cc:2:28"]);
}
