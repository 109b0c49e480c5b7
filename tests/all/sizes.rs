//! The bytes of shared variables. `tools/check-sizes` compares many more with compilers.

use crate::support::*;
use serde_json::json;

/// Requires `__shared__ T t[10]` to have ten times the given size after each text, which stands in
/// the file itself, and then in a header. 0 is for no size.
#[track_caller]
fn check_sizes(cases: &[(&str, &str, u64)]) {
    let project = Project::new("");
    let mut wrong = Vec::new();
    for &(before, element, size) in cases {
        project.write("types.h", before);
        for start in [before, "#include \"types.h\""] {
            let kernel = format!("__global__ void k() {{ __shared__ {element}\nt[10]; }}");
            project.write("a.hip", format!("{start}\n{kernel}"));
            let line = start.split('\n').count() + 2;
            let answer =
                project.ask(json!({"op": "hover", "file": "a.hip", "line": line, "column": 1}));
            let facts = &answer["hover"]["facts"];
            if facts["kind"] != "shared_memory" || facts["bytes"].as_u64().unwrap_or(0) != size * 10
            {
                wrong.push(format!("{start} {element}: {facts}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn knows_the_numbers_of_the_toolchains() {
    check_sizes(&[
        ("", "nv_bfloat162", 4),
        ("", "__hip_bfloat16", 2),
        ("", "__bf16", 2),
        ("", "__nv_fp8x2_e5m2", 2),
        ("", "__hip_fp8_e4m3_fnuz", 1),
        ("", "__nv_fp4x4_e2m1", 2),
        ("", "c10::BFloat16", 2),
        ("", "const std::uint16_t", 2),
        ("", "double4", 32),
        ("", "unsigned long long", 8),
        ("", "long double", 0),
        ("", "half4", 0),
        ("", "other::float4", 0),
        ("", "__nv_fp8_interpretation_t", 0),
    ]);
}

#[test]
fn a_vector_has_the_size_of_all_its_lanes() {
    check_sizes(&[
        ("using V = float __attribute__((ext_vector_type(4)));", "V", 16),
        ("using V = short __attribute__((ext_vector_type(3)));", "V", 8),
        ("using V __attribute__((ext_vector_type(2))) = double;", "V", 16),
        ("typedef _Float16 V __attribute__((ext_vector_type(8)));", "V", 16),
        ("typedef float __attribute__((vector_size(16))) V;", "V", 16),
        ("using V = __attribute__((__vector_size__(8 * sizeof(int)))) int;", "V", 32),
        ("using V = int [[gnu::vector_size(8)]];", "V", 8),
        ("#define LANES(n) __attribute__((ext_vector_type(n)))\ntypedef int V LANES(2);", "V", 8),
        ("typedef int V UNKNOWN(2);", "V", 0),
        ("using V = bool __attribute__((ext_vector_type(8)));", "V", 0),
        ("typedef int V __attribute__((mode(QI)));", "V", 0),
        ("", "__attribute__((address_space(3))) int*", 0),
    ]);
}

#[test]
fn lays_out_plain_structs_and_arrays() {
    check_sizes(&[
        ("struct S { char a; double b; char c; };", "S", 24),
        ("struct S { short a, *b, c[3]; };", "struct S", 24),
        ("typedef struct { float3 p; char tag; } S;", "S", 16),
        ("typedef struct S S; struct S { int a; S* next; };", "S", 16),
        ("struct __align__(16) S { int a; };", "S", 16),
        ("struct S { char a; alignas(8) char b; };", "S", 16),
        ("struct S { char a; int b; } __attribute__((packed));", "S", 5),
        ("union U { char a[5]; int b; };", "U", 8),
        ("struct S { char a; union { int b; char c[5]; }; };", "S", 12),
        ("struct S {};", "S", 1),
        (
            "class S { public: S() : a{1} {} static int n; int f() const; using T = int; int a = 2; };",
            "S",
            4,
        ),
        (
            "namespace n { enum class E : char { A }; struct S { E e[3]; }; } using namespace n;",
            "S",
            3,
        ),
        ("namespace n { struct S { int a; }; } using n::S;", "S", 4),
        ("constexpr int N = 3; using A = std::array<std::array<short, N>, 2>;", "A", 12),
        ("", "union { int a; double b; }", 8),
    ]);
}

#[test]
fn leaves_out_the_size_of_any_other_class() {
    check_sizes(&[
        ("struct B { int a; }; struct S : B { int b; };", "S", 0),
        ("struct S { int a : 3; };", "S", 0),
        ("struct S { virtual void f(); int a; };", "S", 0),
        ("struct S { void (*f)(int); int a; };", "S", 0),
        ("struct S { FIELDS(x) int f(); int a; };", "S", 0),
        ("struct S { int a;\n#ifdef DEBUG\nint b;\n#endif\n};", "S", 0),
        ("#pragma pack(1)\nstruct S { char a; int b; };", "S", 0),
        ("#include <pshpack1.h>\nstruct S { char a; int b; };", "S", 0),
        ("struct S { char a; int b; } PACKED;", "S", 0),
        (
            "#if A\n#define P\n#else\n#define P __attribute__((packed))\n#endif\nstruct S { char a; int b; } P;",
            "S",
            0,
        ),
        ("struct S { char a; double4 b; };", "S", 0),
        ("template <class T> struct S { T a; };", "S<int>", 0),
        ("struct S { S s; };", "S", 0),
    ]);
}

#[test]
fn a_name_of_the_toolchain_that_a_project_uses_has_a_size_only_if_both_agree() {
    check_sizes(&[
        ("namespace q { struct int4 { char v; }; }", "q::int4", 0),
        ("namespace q { struct int4 { char v; }; } using namespace q;", "int4", 0),
        ("namespace q { struct int4 { char v; }; }", "int4", 16),
        ("using half = _Float16;", "half", 2),
    ]);
    let parameter =
        hover("//- a.cu\ntemplate <class half> __global__ void k() { __shared__ half $0t[2]; }");
    assert_eq!(parameter["facts"], json!({"kind": "shared_memory", "name": "t", "dynamic": false}));
}

#[test]
fn a_macro_may_declare_a_shared_variable() {
    let dynamic = r#"
//- a.hip
__global__ void k() {
HIP_DYNAMIC_SHARED(float, t)
//                        ^
$0t[0] = 1; }"#;
    check_definition(dynamic);
    assert_eq!(hover(dynamic)["facts"]["dynamic"], true);
    let in_file = r#"
//- a.cu
#define TILE(n) __shared__ int n[4];
__global__ void k() { TILE($0t) }"#;
    assert_eq!(hover(in_file)["facts"]["bytes"], 16);
}

#[test]
fn computes_the_padding_that_spreads_a_column_over_the_banks() {
    for (target, declaration, advice) in [
        (
            "sm_80",
            "float $0t[32][32]",
            "32 banks of sm_80, 32 elements of a column share a bank, so threads that read it take turns. Padding each row by 1 element ",
        ),
        ("gfx942", "half $0t[32][64]", "by 2 elements"),
        ("gfx942", "char $0t[32][128]", "by 4 elements"),
        ("gfx950", "float $0t[64][32]", "64 banks of gfx950, 32 elements"),
        ("sm_80", "float4 $0t[2][16][8]", "8 elements of a column"),
        ("sm_80", "float $0t[32][33]", ""),
        ("sm_80", "float $0t[1024]", ""),
        ("gfx1310", "float $0t[32][32]", ""),
    ] {
        let found = hover(&format!(
            r#"
//- .ffinav.toml
gpu.target = '{target}'
//- a.cu
__global__ void k() {{ __shared__ {declaration}; }}"#
        ));
        let markdown = found["markdown"].as_str().unwrap();
        assert!(
            markdown.contains(advice) && markdown.contains("bank") != advice.is_empty(),
            "{markdown}"
        );
    }
}

#[test]
fn only_an_array_that_every_build_reads_counts_against_the_limit() {
    let kernel = |start: &str, body: &str| {
        format!("{start} __global__ void k(float* x) {{ __shared__ float t[20000];\n{body}\n}}")
    };
    let cases = [
        (kernel("", "*x = t[0];"), "error shared-memory-too-large"),
        (kernel("", "if (*x) { for (;;) use(t); }"), "error shared-memory-too-large"),
        (kernel("#ifdef BIG\n", "*x = t[0];") + "\n#endif", "warning shared-memory-too-large"),
        (kernel("", ""), ""),
        (kernel("", "t[0] = sizeof(t); (void)t;"), ""),
        (kernel("", "#if BIG\n*x = t[0];\n#endif"), ""),
        (kernel("template <bool B>", "if (B) { *x = t[0]; }"), ""),
    ];
    let cases: Vec<(&str, &str)> =
        cases.iter().map(|(text, found)| (text.as_str(), *found)).collect();
    check_findings(
        r#"
//- .ffinav.toml
gpu.target = 'gfx942'
//- a.cu"#,
        &cases,
    );

    for (rest, is_unnamed) in [("", true), ("t[0] = 1;", false), ("CLEAR_ALL();", false)] {
        let found =
            hover(&format!("//- a.cu\n__global__ void k() {{ __shared__ int $0t[2]; {rest} }}"));
        assert_eq!(found["markdown"].as_str().unwrap().contains("takes no memory"), is_unnamed);
    }
}

#[test]
fn each_target_has_its_own_limit() {
    let project =
        Project::new("//- a.cu\n__global__ void k() { __shared__ char t[1 << 20]; use(t); }");
    for (target, limit) in [
        ("gfx803", 65536),
        ("gfx90a:xnack+", 65536),
        ("gfx950:sramecc+:xnack-", 163840),
        ("amdgcn-amd-amdhsa--gfx1100", 65536),
        ("gfx1250", 327680),
        ("gfx1310", 196608),
        ("nvidia", 49152),
        ("sm_90", 49152),
        ("sm_90a", 232448),
        ("sm_100a", 232448),
        ("sm_100f", 49152),
        ("sm_120a", 101376),
    ] {
        project.write(".ffinav.toml", format!("gpu.target = '{target}'"));
        let found = project.run(&["check"]).json();
        assert!(
            field(&found, "message")[0].ends_with(&format!("allows {limit}")),
            "{target}: {found}"
        );
    }
    for unknown in ["gfx1400", "gfx942:fast", "sm_130a", ""] {
        project.write(".ffinav.toml", format!("\ngpu.target = '{unknown}'"));
        let output = project.run(&["check"]);
        let found = output.json();
        assert_eq!(
            (output.status, field(&found, "severity")[0].to_string()),
            (0, "warning".into())
        );
        assert!(
            found["warnings"][0].as_str().unwrap().contains(".ffinav.toml:2: unknown GPU target"),
            "{found}"
        );
    }
}
