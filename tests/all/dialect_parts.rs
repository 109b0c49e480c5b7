//! What a dialect has beside its records: accessors, classes that are written by hand, and names of attributes.

use crate::support::*;
use serde_json::json;

const PIX: &str = r#"
    //- Pix.td
    def Pix_Dialect : Dialect { let name = "pix"; let cppNamespace = "::mlir::pix"; }
    def Pix_SharpenOp : Op<Pix_Dialect, "sharpen"> { let arguments = (ins AnyType:$source_image); }
    def Pix_BlurOp : Op<Pix_Dialect, "blur"> {
      let arguments = (ins AnyType:$source_image, I32Attr:$radius);
      //                            ^
    }
    //- Fold.cpp
    namespace mlir::pix {"#;

#[test]
fn an_accessor_leads_to_the_member_of_its_objects_record() {
    for code in [
        "Value f(BlurOp op) { return op.get$0SourceImage(); }",
        "void f(Value v) { if (auto blur = v.getDefiningOp<BlurOp>()) blur.get$0SourceImageMutable(); }",
        "Value f(Operation* op) { return cast<BlurOp>(op).get$0SourceImage(); }",
        "Value BlurOp::input() { return get$0SourceImage(); }",
        "OpFoldResult BlurOp::fold(FoldAdaptor adaptor) { return adaptor.get$0SourceImage(); }",
        "void matchAndRewrite(BlurOp op, OpAdaptor adaptor) { adaptor.get$0SourceImage(); }",
        "void f(SharpenOp op) { for (BlurOp op : all) op.get$0SourceImage(); }",
    ] {
        check_definition(&format!("{PIX}\n    {code} }}"));
    }
    // Nothing says what `other` is.
    let unknown = Project::new(&format!(
        "{PIX}\n    void f(BlurOp op) {{ auto other = next(op); other.get$0SourceImage(); }} }}"
    ));
    assert!(results(&unknown.at_cursor("definition")).is_empty());
}

#[test]
fn a_member_leads_to_the_calls_of_its_accessors() {
    check_references(&format!(
        "{PIX}
    void f(BlurOp blur, SharpenOp sharpen) {{
      blur.get$0SourceImage(); sharpen.getSourceImage();
      //   ^
      blur.getSourceImageMutable(); blur.getRadius();
      //   ^
    }} }}"
    ));
}

#[test]
fn a_name_in_ir_leads_to_what_is_written_by_hand() {
    let project = Project::new(
        r#"
        //- Types.h
        struct CanvasType : Type::TypeBase<CanvasType, Type, TypeStorage> {
          static constexpr StringLiteral name = "pix.big_canvas";
        };
        constexpr StringLiteral kHidden = "pix.hidden";
        //- a.mlir
        func.func private @f(!pix.big_canvas, !pix.big.canvas) attributes {pix.hidden, pix.other}
        "#,
    );
    let at = |column: u32| {
        let response =
            project.ask(json!({"op": "definition", "file": "a.mlir", "line": 1, "column": column}));
        results(&response)
            .iter()
            .map(|it| (it["line"].as_u64().unwrap(), it["by_name"] == true))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [at(25), at(42), at(70), at(82)],
        [vec![(1, false)], vec![(1, true)], vec![(4, false)], vec![]]
    );
}

#[test]
fn an_underscore_is_part_of_a_name_unless_the_generator_adds_it() {
    let records = r#"
        //- Ops.td
        def Pix_Dialect : Dialect { let name = "pix"; let cppNamespace = "::mlir::pix"; }
        def Pix_AddOp : Op<Pix_Dialect, "add">;
        def Add_ : Op<Pix_Dialect, "add_">;
        //  ^"#;
    check_definition(&format!(
        "{records}\n        //- use.py\n        from mlir.dialects import pix\n        pix.ad$0d_(x)"
    ));
    check_definition(&format!(
        "{records}\n        //- use.cpp\n        auto op = mlir::pix::A$0dd();"
    ));
}

#[test]
fn spaces_and_escapes_change_no_name() {
    let two = "//- a.mlir\n%r:2 = \"t.two\"() : () -> (i32, f32)\n\"t.use\"(%$0r #1) : (f32) -> ()";
    assert_eq!(Project::new(two).at_cursor("hover")["hover"]["facts"]["type"], "f32");
    check_definition(
        "//- a.mlir\nfunc.func private @f()\n//                ^\nfunc.func @g() {\n  call @$0\"\\66\"() : () -> ()\n}",
    );
}

#[test]
fn filecheck_names_operations_and_binds_variables() {
    let project = Project::new(
        r#"
        //- Pix.td
        def Pix_Dialect : Dialect { let name = "pix"; }
        def Pix_BlurOp : Op<Pix_Dialect, "blur">;
        //- a.mlir
        // CHECK: %[[SOFT:.+]] = pix.blur
        // OTHER-NEXT: %[[SOFT:.+]] = other
        // CHECK-NEXT: return %[[SOFT]]
        // TODO: pix.blur
        "#,
    );
    let lines = |request| {
        results(&project.ask(request))
            .iter()
            .map(|it| it["line"].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(lines(json!({"op": "references", "key": "pix.blur"})), [2, 1]);
    assert_eq!(lines(json!({"op": "definition", "file": "a.mlir", "line": 3, "column": 27})), [1]);
    assert_eq!(
        lines(json!({"op": "references", "file": "a.mlir", "line": 1, "column": 15})),
        [1, 3]
    );
}

#[test]
fn an_option_in_a_command_leads_to_its_pass() {
    for command in [
        r#"--blur="fast=1 max-$0radius=3""#,
        "--blur=max-$0radius=3",
        "-pass-pipeline='any(blur{max-$0radius=3})'",
    ] {
        check_definition(&format!(
            r#"
            //- Passes.td
            def Blur : Pass<"blur"> {{
              let options = [Option<"maxRadius", "max-radius", "int", "1", "">];
              //                                  ^
            }}
            //- a.mlir
            // RUN: pix-opt {command} %s
            "#
        ));
    }
}

const PASS: &str = r#"
    //- Passes.td
    def Blur : Pass<"pix-blur"> {
      let options = [Option<"blurRadius", "radius", "int", "1", "How far">];
      //                                   ^
    }"#;

#[test]
fn an_option_in_cpp_leads_to_its_record() {
    for code in [
        "struct P : impl::BlurBase<P> { void runOnOperation() { use(blur$0Radius); } };",
        "struct P : impl::BlurBase<P> { void run(); }; void P::run() { use(this->blur$0Radius); }",
        "void f() { BlurOptions options; options.blur$0Radius = 3; }",
        "void f() { createBlur(BlurOptions{.other = g(1), .blur$0Radius = 3}); }",
    ] {
        check_definition(&format!("{PASS}\n    //- a.cpp\n    using namespace mlir;\n    {code}"));
    }
    let local = "struct P : impl::BlurBase<P> { void run(int blurRadius) { use(blur$0Radius); } };";
    let project =
        Project::new(&format!("{PASS}\n    //- a.cpp\n    using namespace mlir;\n    {local}"));
    assert!(results(&project.at_cursor("definition")).is_empty());
}

#[test]
fn an_option_leads_to_its_uses_in_cpp_and_in_commands() {
    check_references(&format!(
        r#"{PASS}
    //- a.cpp
    struct P : mlir::impl::BlurBase<P> {{ int f() {{ return blurRadius; }} }};
    //                                                    ^
    //- a.mlir
    // RUN: pix-opt --pix-blur="rad$0ius=3" --other="radius=1" %s
    //                          ^
    // RUN: pix-opt --pass-pipeline='any(pix-blur{{radius=2}})' %s
    //                                            ^"#
    ));
}

#[test]
fn check_warns_of_a_flag_that_is_nearly_a_known_one() {
    let base = r#"//- Passes.td
def Blur : Pass<"pix-blur"> { let options = [Option<"blurRadius", "radius", "int">]; }
//- tool.cpp
static PassPipelineRegistration<> all("pix-lower-all", "", build);
static cl::opt<bool> flag("pix-blurs");"#;
    let command = |flags: &str| format!("//- a.mlir\n// RUN: pix-opt {flags} %s | FileCheck %s");
    check_findings(
        base,
        &[
            (
                &command("--pix-blru"),
                "warning unknown-pass: nothing is seen to define the pass pix-blru; did you mean pix-blur?",
            ),
            (&command("--pass-pipeline='any(cse, pix-lowr-all)'"), "did you mean pix-lower-all?"),
            (
                &command("--pix-blur='raduis=1'"),
                "warning unknown-pass-option: the pass pix-blur is not seen to have the option raduis",
            ),
            (&command("--pass-pipeline='any(pix-blur{radius=1 radiu=2})'"), "did you mean radius?"),
            (
                &command(
                    "--pix-blur='radius=1 depth=2' --pix-lower-all --pix-blurs --canonicalize",
                ),
                "",
            ),
        ],
    );
}

#[test]
fn check_reports_what_tablegen_does_not_define() {
    let outside = r#"//- Pix.td
include "mlir/IR/OpBase.td"
def Pix_Dialect : Dialect { let name = "pix"; }
class Pix_Op<string name> : Op<Pix_Dialect, name> { string colour = name; }
def Picture : TypeDef<Pix_Dialect, "Picture">;
foreach size = [8, 16] in def Pix_Tile#size;"#;
    let operation = |body: &str| format!("def Pix_BlurOp : Pix_Op<\"blur\"> {{ {body} }}");
    let with_format = |format: &str| {
        operation(&format!(
            "let arguments = (ins I32:$radius); let assemblyFormat = [{{ {format} }}];"
        ))
    };
    check_findings(
        outside,
        &[
            (
                &operation("let arguments = (ins Pictur:$a);"),
                "warning undefined-record: nothing is seen to define Pictur; did you mean Picture?",
            ),
            (&operation("let arguments = (ins Pix_Mask:$a);"), "warning undefined-record"),
            (
                &operation("let arguments = (ins AnyType:$a, Pix_Tile8:$b); let summary = colour;"),
                "",
            ),
            (&with_format("$radius `$by` custom<A>(\"$_builder.f($x)\") attr-dict"), ""),
            (
                &with_format("$size attr-dict"),
                "error undefined-format-variable: the format of Pix_BlurOp has $size",
            ),
            ("def Pix_AOp : Pix_Op<\"a\">, FromElsewhere { let assemblyFormat = \"$size\"; }", ""),
        ],
    );
    let whole = "//- Base.td\nclass Dialect { string name; }\ndeftype Word = bits<8>;\n//- Pix.td\ninclude \"Base.td\"\n\
                 def Pix_Dialect : Dialect { let name = \"pix\"; Word word; }";
    check_findings(
        whole,
        &[("def A : Nowhere;", "error undefined-record: nothing defines Nowhere"), ("", "")],
    );
}
