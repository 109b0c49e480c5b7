//! Kernels in Python and in Metal: as keys, in traces, and in `check`.

use crate::support::*;
use serde_json::json;

const STIR: &str = r#"
    //- helpers.py
    import triton
    @triton.jit
    def put(p, v): p.store(v)
    @triton.jit
    def twice(v): return v * 2
    //- stir.py
    from triton import jit as compiled
    from helpers import put, twice
    @compiled
    def stir_rows(p, N):
        """Stirs each row."""
        put(p, twice(N))
    def stir(x):
        stir_$0rows[(1,)](x, 3)
    //- other.py
    import jax
    from stir import stir_rows
    @jax.jit
    def no_kernel(x): stir_rows[(2,)](x, 4)
    "#;

#[test]
fn what_only_kernels_use_is_a_device_function() {
    let project = Project::new(STIR);
    let listed = |kind| field(&project.ask(json!({"op": "list", "kind": kind})), "key");
    assert_eq!(listed("kernel"), ["stir_rows"]);
    assert_eq!(listed("device_function"), ["put", "twice"]);
    let up = project.ask(json!({"op": "trace", "direction": "up", "key": "put"}));
    assert_eq!(outline(&up), "put\n  stir_rows call\n    no_kernel launch\n    stir launch\n");
}

#[test]
fn a_kernel_has_references_and_a_hover() {
    let project = Project::new(STIR);
    let references = project.at_cursor("references");
    assert_eq!(field(&references, "role"), ["definition", "reference", "reference", "reference"]);
    assert_eq!(references["subject"]["dialect"], "triton");
    let hover = project.at_cursor("hover")["hover"].clone();
    assert_eq!(hover["facts"]["doc"], "Stirs each row.");
    assert!(hover["markdown"].as_str().unwrap().contains("Launched at"), "{hover}");
}

#[test]
fn each_language_marks_and_launches_its_kernels() {
    for (dialect, marked, launch) in [
        ("triton", "@gluon.jit", "wrap_triton(blur)[grid](x)"),
        ("triton", "@triton.autotune(configs=c)\n@triton.jit()", "{1: blur}[x][grid](x)"),
        ("cute", "@cute.kernel", "blur(x).launch(grid=1)"),
        ("tilelang", "import tilelang.language as T\n@T.prim_func", "tilelang.compile(blur)(x)"),
        ("cutile", "import cuda.tile as tile\n@tile.kernel", "tile.launch(s, (1,), blur, (x,))"),
        ("warp", "import warp as wp\n@wp.kernel", "wp.launch(kernel=blur, dim=1)"),
        ("numba", "from numba import cuda\n@cuda.jit", "blur[1, 32](x)"),
        ("acme", "@acme.kernel", "acme.run(blur, x)"),
    ] {
        let project = Project::new(
            "//- .ffinav.toml\n[[kernel]]\ndialect = \"acme\"\ndecorator = \"acme.kernel\"\nlaunch = \"acme.run\"",
        );
        project.write("a.py", format!("def run(x):\n    {launch}\n{marked}\ndef blur(x): pass\n"));
        let down = project.ask(json!({"op": "trace", "file": "a.py", "line": 1}));
        assert_eq!(outline(&down), "run\n  blur launch\n", "{launch}");
        assert_eq!(results(&down)[1]["dialect"], dialect);
        assert_eq!(project.keys(), ["blur"]);
    }
}

#[test]
fn a_call_marks_a_kernel_as_a_decorator_does() {
    check_kernels(
        r#"
        //- a.py
        import triton
        def blur(x): x.store(1)
        //  ^^^^
        blur = triton.jit(blur)
        blur = triton.heuristics({"EVEN": even})(blur)
        def ru$0n(x): blur[(1,)](x)
        "#,
    );
}

#[test]
fn a_base_class_launches_the_kernel_of_a_derived_one() {
    check_kernels(
        r#"
        //- a.py
        class Launcher:
            def start(self, x): self.kernel[(1,)](x)
        class Blur(Launcher):
            @staticmethod
            @triton.jit
            def kernel(x): pass
        //      ^^^^^^
        def run(x): Blur().st$0art(x)
        "#,
    );
}

#[test]
fn metal_kernels_are_found_by_the_pieces_of_their_names() {
    let down = check_kernels(
        r#"
        //- gpu/sum.h
        template <typename T> [[kernel]] void sum_rows(device T* p) {}
        //                                    ^^^^^^^^
        template <typename T> [[kernel]] void sum_columns(device T* p) {}
        //- gpu/sum.metal
        #include "sum.h"
        #define both(name, type) instantiate("block_sum_" #name, sum_rows, type) instantiate("tall_sum_" #name, sum_columns, type)
        both(f32, float)
        kernel void clear_all(device float* p) {}
        //          ^^^^^^^^^
        //- gpu/sum.mm
        void su$0m(Device& device, std::string type) {
          std::string name = "block_";
          device.get_kernel(name + "sum_" + type);
          [device.library newFunctionWithName:@"clear_all"];
        }
        "#,
    );
    assert!(kernels(&down).iter().all(|it| it["by_name"] == true && it["dialect"] == "metal"));
    assert!(field(&down, "language").contains(&"metal".to_owned()));
}

#[test]
fn launches_are_compared_with_their_kernels() {
    let project = Project::new(
        r#"
        //- k.py
        import triton
        @triton.heuristics({"EVEN": even})
        @triton.autotune([triton.Config({"TILE": n}) for n in (8, 16)], key=["rows", "depth"])
        @triton.jit
        def blur(p, rows, columns, TILE: tl.constexpr, EVEN: tl.constexpr, PAD: tl.constexpr): pass
        @triton.autotune(configs=make(), key=[])
        @triton.jit
        def tuned(p, TILE: tl.constexpr): pass
        @remembered
        @triton.jit
        def wrapped(p): pass
        "#,
    );
    let findings = |text: &str| {
        project.write("use.py", format!("from k import *\n{text}\n"));
        let found = project.ask(json!({"op": "check", "paths": ["use.py"]}));
        let line = |(severity, code)| format!("{severity} {code}");
        field(&found, "severity")
            .into_iter()
            .zip(field(&found, "code"))
            .map(line)
            .collect::<String>()
    };
    for (text, expected) in [
        ("blur[g](p, 1, 2, PAD=1, num_warps=4)", ""),
        ("blur[g](p, 1, 2)", "error argument-count"),
        ("blur[g](p, *sizes, **constants)", ""),
        ("blur[g](p, 1, 2, PAD=1, PADS=2)", "error unknown-keyword"),
        ("blur[g](p, 1, 2, PAD=1, vendor_hint=2)", "warning unknown-keyword"),
        ("blur[g](p, columns, rows, PAD=1)", "warning swapped-arguments"),
        ("tuned[g](p)", ""),
        ("tuned[g]()", "error argument-count"),
        ("wrapped[g](p, 1, 2)", ""),
        ("(tuned if a else blur)[g](p)", ""),
    ] {
        assert_eq!(findings(text), expected, "{text}");
    }
    let own = project.ask(json!({"op": "check", "paths": ["k.py"]}));
    assert_eq!(field(&own, "message"), ["blur has no parameter `depth` to be tuned by"]);
}

#[test]
fn a_malformed_rule_is_an_error_that_names_its_line() {
    let project =
        Project::new("//- .ffinav.toml\n[[kernel]]\ndecorator = \"@acme.kernel\"\n//- a.py\n");
    let message = project.run(&["list"]).stderr;
    assert!(message.contains(":1: `@acme.kernel` is not a name"), "{message}");
}
