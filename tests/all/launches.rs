//! What a launch's block is, and how its variables were set.

use crate::support::*;

/// Requires the launch under the cursor in each function body to have so many threads; 0 is for
/// a number that is not known.
#[track_caller]
fn check_threads(cases: &[(&str, u64)]) {
    let mut wrong = Vec::new();
    for (body, threads) in cases {
        let found = hover(&format!(
            r#"
//- a.cu
void f(int n) {{
{body}
}}"#
        ));
        let facts = &found["facts"];
        if facts["kind"] != "launch" || facts["threads_per_block"].as_u64().unwrap_or(0) != *threads
        {
            wrong.push(format!("{body}: {facts}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn markdown(fixture: &str) -> String {
    hover(fixture)["markdown"].as_str().unwrap().to_owned()
}

#[test]
fn parentheses_alone_hold_the_comma_operator() {
    check_threads(&[
        ("$0k<<<1, (32, 64)>>>();", 64),
        ("dim3 b = (32, 64); $0k<<<1, b>>>();", 64),
        ("dim3 b((32, 64)); $0k<<<1, b>>>();", 64),
        ("dim3 b = {32, 4}; $0k<<<1, (b)>>>();", 128),
    ]);
    assert!(markdown("//- a.cu\nvoid f() { $0k<<<1, (32, 64)>>>(); }").contains("comma operator"));
}

#[test]
fn a_variable_has_the_value_that_was_certainly_set_last() {
    check_threads(&[
        ("int t = 256; $0k<<<(n + t - 1) / t, t>>>(t);", 256),
        ("dim3 g, b; b.x = 16; b.y = 4; $0k<<<g, b>>>(); b.y = 8;", 64),
        ("dim3 b(n); b = dim3(8, 8); if (n) { $0k<<<1, b>>>(); }", 64),
        ("dim3 b(8); { dim3 b(2); b.x = 4; } $0k<<<1, b>>>();", 8),
        ("dim3 b(n, 4); $0k<<<1, b.y>>>();", 4),
        ("int t = 2048; if (n) t = 1024; $0k<<<1, t>>>();", 0),
        ("int t = 2048; if (n) { t = 1024; } $0k<<<1, t>>>();", 0),
        ("int t = 2048;\n#if SMALL\nt = 1024;\n#endif\n$0k<<<1, t>>>();", 0),
        ("int t = 32; t *= 2; $0k<<<1, t>>>();", 0),
        ("int t = 32; while (n) { $0k<<<1, t>>>(); t += 32; }", 0),
        ("int t = 32; choose(&t); $0k<<<1, t>>>();", 0),
        ("int t = 32; int& u = t; u = 4; $0k<<<1, t>>>();", 0),
        ("int t = 32; input >> t; $0k<<<1, t>>>();", 0),
        ("int t; switch (n) { case 0: g(); t = 1; case 1: $0k<<<1, t>>>(); }", 0),
        ("static int t = 32; $0k<<<1, t>>>(); t++;", 0),
        ("Shape s = make(); $0k<<<1, s.y>>>();", 0),
        ("int t = 64; if (n) goto go; t = 32; go: $0k<<<1, t>>>();", 0),
        ("int t = 32; while (n) $0k<<<1, t>>>(), t *= 2;", 0),
        ("dim3 b(32\n#if TALL\n, 8\n#endif\n); $0k<<<1, b>>>();", 0),
    ]);
}

#[test]
fn any_way_of_changing_a_variable_spoils_its_value() {
    for change in [
        "b.x >>= 1;",
        "b.x <<= 1;",
        "((b).x) = n;",
        "(n ? b.x : b.y) = 8;",
        "pick(b.x, b.y);",
        "std::tie(b.x, b.y) = pick();",
        "pick(reinterpret_cast<int*>(&b.x));",
        "Tuner tuner{b};",
        "dim3& r = b; b = dim3(4);",
        "auto&& [x, y, z] = b; b = dim3(4);",
        "void* all[] = {&b}; b = dim3(4);",
        "auto grow = [&] { b.x = 2; }; b = dim3(4); grow();",
    ] {
        check_threads(&[(&format!("dim3 b(64); {change} $0k<<<1, b>>>();"), 0)]);
    }
    for read in [
        "dim3 g(divide(n, int64_t{b.x}), divide(n, b.y));",
        "int m = divide(n, b.x) & b.y;",
        "if (b.x >= n) n = b.x >> 1;",
        "dim3 c = b;",
    ] {
        check_threads(&[(&format!("dim3 b(64); {read} $0k<<<1, b>>>();"), 64)]);
    }
}

#[test]
fn a_name_that_something_may_hide_has_no_value() {
    let launch = "$0k<<<1, t>>>();";
    for (code, threads) in [
        (format!("void f() {{ auto [g, t] = pick(); {launch} }}"), 0),
        (format!("void f() {{ for (int t : all) {launch} }}"), 0),
        (format!("void f() {{ DISPATCH(n, t, [&] {{ {launch} }}); }}"), 0),
        (format!("void f() {{\n#if BIG\nconst int t = 256;\n#endif\n{launch} }}"), 0),
        (format!("#if BIG\n#define t 256\n#endif\nvoid f() {{ {launch} }}"), 0),
        (format!("struct B {{ static const int t = 256; }}; struct D : B {{ void f() {{ {launch} }} }};"), 0),
        (format!("struct D {{ const int t = 256; void f() {{ {launch} }} }};"), 0),
        (format!("void InHeader::f() {{ {launch} }}"), 0),
        ("template <class T> struct L { static const int n = 8; }; template <> struct L<int> : B {};\nvoid f() { $0k<<<1, L<int>::n>>>(); }".to_owned(), 0),
        (format!("namespace a {{ inline namespace v {{ const int t = 256; }} void f() {{ {launch} }} }}"), 256),
        (format!("namespace a {{ void f() {{ {launch} }} const int t = 256; }}"), 64),
        (format!("namespace h {{ void f() {{ {launch} }} }}"), 16),
    ] {
        let found = hover(&format!(
            r#"
//- a.h
struct InHeader {{ int t; void f(); }};
namespace h {{ constexpr int t(16); }}
//- a.cu
#include "a.h"
const int t = 64;
{code}"#
        ));
        assert_eq!(found["facts"]["kind"], "launch");
        assert_eq!(found["facts"]["threads_per_block"].as_u64().unwrap_or(0), threads, "{code}");
    }
}

#[test]
fn reads_a_launch_configuration() {
    check_threads(&[
        (
            "cudaLaunchConfig_t c = {}; c.blockDim = dim3(32, 4); cudaLaunchKernelEx(&c, $0k<1>, n);",
            128,
        ),
        ("hipLaunchConfig_t c{n, 64, 0}; hipLaunchKernelExC(&$0c, (void*)k, args);", 64),
        ("cudaLaunchConfig_t c{.gridDim = n, .blockDim = 96}; cudaLaunchKernelEx(&c, $0k);", 96),
        (
            "cudaLaunchConfig_t c{}; c.blockDim.x = 8; cudaLaunchKernelEx(&c, j); cudaLaunchKernelEx(&c, $0k);",
            8,
        ),
        ("cudaLaunchConfig_t c{1, 64}; tune(c); cudaLaunchKernelEx(&c, $0k);", 0),
        ("auto c = make(1, 64); cudaLaunchKernelEx(&c, $0k);", 0),
    ]);
    check_definition(
        r#"
        //- a.cu
        __global__ void k() {}
        //              ^
        void f() { cudaLaunchKernelEx(&c, $0k); }
        "#,
    );
}

#[test]
fn shows_the_statements_that_set_the_sizes() {
    let shown = markdown(
        r#"
//- a.cu
constexpr int kWide = 32;
void f(int n) {
int other = 1;
dim3 block(kWide);
if (n) block.y = 4;
cudaLaunchConfig_t c;
c.gridDim = n;
c.blockDim = block;
c.numAttrs = other;
cudaLaunchKernelEx(&c, $0k);
c.gridDim = 2;
}"#,
    );
    let expected = "Set by:\n\n- Line 1: `constexpr int kWide = 32`\n- Line 4: `dim3 block(kWide)`\n\
        - Line 5, not on every path: `block.y = 4`\n- Line 6: `cudaLaunchConfig_t c`\n\
        - Line 7: `c.gridDim = n`\n- Line 8: `c.blockDim = block`";
    assert!(shown.ends_with(expected) && shown.contains("- Block: `block`\n"), "{shown}");
}

#[test]
fn a_kernel_may_fix_its_block() {
    let header = r#"
//- k.cuh
__block_size__((64, 2, 1), (2, 1, 1)) __global__ void k();
__global__ void j();"#;
    for (launch, threads) in
        [("$0k<<<4>>>()", 128), ("$0k<<<4, 1, 0, s>>>()", 128), ("$0j<<<4, 1>>>()", 1)]
    {
        let found = hover(&format!(
            r#"{header}
//- a.cu
#include "k.cuh"
void f() {{ {launch}; }}"#
        ));
        assert_eq!(found["facts"]["threads_per_block"], threads, "{launch}");
        assert_eq!(found["markdown"].as_str().unwrap().contains("in clusters"), threads > 1);
    }
}

#[test]
fn check_rejects_no_launch_that_can_work() {
    let launch = "void f() { k<<<1, 512>>>(); }";
    let cases = [
        (format!("__global__ void __launch_bounds__(0) k() {{}} {launch}"), ""),
        (format!("__global__ void\n#if A\n__launch_bounds__(64)\n#endif\nk() {{}} {launch}"), ""),
        (
            format!(
                "#define BOUNDS __launch_bounds__(64)\n__global__ void BOUNDS k() {{}} {launch}"
            ),
            "launch-bounds-exceeded",
        ),
        (
            format!(
                "__global__ void k(bool b) {{ extern __shared__ int t[]; if (b) t[0] = 1; }} {launch}"
            ),
            "",
        ),
        (
            format!("__global__ void k() {{ HIP_DYNAMIC_SHARED(int, t) t[0] = 1; }} {launch}"),
            "missing-dynamic-shared",
        ),
        (
            format!(
                "__global__ void k(bool b) {{ extern __shared__ int t[]; if (b) return; t[0] = 1; }} {launch}"
            ),
            "",
        ),
        (
            "__global__ void __launch_bounds__(64) k() {} void f(K k) { k<<<1, 512>>>(); }"
                .to_owned(),
            "",
        ),
        (
            "const int n = 64; void f() { if (n * n <= 1024) k<<<1, dim3(n, n)>>>(); }".to_owned(),
            "",
        ),
        (
            "const int n = 64; void f(int m) { if (m) k<<<1, dim3(n, n)>>>(); }".to_owned(),
            "block-too-large",
        ),
        ("void f() { k<<<1, (32, 64)>>>(); }".to_owned(), ""),
        ("void f() { k<<<1, dim3(1, 1, 128)>>>(); }".to_owned(), ""),
    ];
    let cases: Vec<(&str, &str)> =
        cases.iter().map(|(text, found)| (text.as_str(), *found)).collect();
    check_findings("//- a.cu", &cases);
    check_findings(
        r#"
//- a.cu
void f() { k<<<1, dim3(1, 1, 128)>>>(); }
//- .ffinav.toml"#,
        &[
            ("gpu.target = 'sm_80'", "128 threads along z; sm_80 allows 64"),
            ("gpu.target = 'gfx942'", ""),
        ],
    );
}
