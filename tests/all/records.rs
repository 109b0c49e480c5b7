//! MLIR's operations, types, attributes, enums and passes, from each language to their records.

use crate::support::*;
use serde_json::{Value, json};

const RECORDS: &str = r#"//- include/pix/Pix.td
include "mlir/IR/OpBase.td"
def Pix_Dialect : Dialect { let name = "pix"; let cppNamespace = "::mlir::pix"; }
class Pix_Op<string short> : Op<Pix_Dialect, short>;
def Pix_BlurOp : Pix_Op<"blur"> {
  let summary = "Blurs an image.";
  let description = [{
    Averages the neighbours.
  }];
  let arguments = (ins Pix_Image:$input, Optional<I32>:$radius);
  let results = (outs Pix_Image:$output);
}
def Pix_YieldOp : Pix_Op<"yield">;
def Pix_LoadTileOp : Pix_Op<"load.tile">;
def Pix_Image : TypeDef<Pix_Dialect, "Image"> { let mnemonic = "image"; let parameters = (ins "int":$width); }
def Pix_Mode : I32EnumAttr<"Mode", "At the edge.", [I32EnumAttrCase<"Wrap", 0>, I32EnumAttrCase<"Clamp", 1>]> {
  let cppNamespace = "::mlir::pix";
  let genSpecializedAttr = 0;
}
def Pix_ModeAttr : EnumAttr<Pix_Dialect, Pix_Mode, "mode">;
//- include/pix/Passes.td
def FuseBlurs : Pass<"pix-fuse"> { let options = [Option<"most", "at-most", "int", "2", "">]; }
def Tile : Pass<"pix-tile"> { let constructor = "pix::createTilingPass()"; }
//- include/vox/Vox.td
def Vox_Dialect : Dialect { let name = "vox"; let cppNamespace = "::mlir::vox"; }
def Vox_BlurOp : Op<Vox_Dialect, "blur">;
//- lib/Pipelines.cpp
void buildAll(OpPassManager &manager) {}
void registerAll() { mlir::PassPipelineRegistration<>("pix-all", "Runs all.", buildAll); }
struct Count : PassWrapper<Count, OperationPass<>> { StringRef getArgument() const final { return "pix-count"; } };"#;

fn beside_records(files: &str) -> String {
    format!("{RECORDS}\n{files}")
}

/// Requires the cursor in each text to lead to the line that holds the text beside it, or with an
/// empty one to lead nowhere. A guess starts with `?`.
#[track_caller]
fn check_leads(path: &str, start: &str, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let project = Project::new(&beside_records(&format!(
            r#"
//- {path}
{start}
{text}"#
        )));
        let response = project.at_cursor("definition");
        let is_right = match results(&response) {
            [] => expected.is_empty(),
            [only] => {
                let line = expected.trim_start_matches('?');
                !line.is_empty()
                    && only["text"].as_str().unwrap().contains(line)
                    && (only["by_name"] == true) == expected.starts_with('?')
            }
            _ => false,
        };
        assert!(is_right, "{text}\nshould lead to {expected:?}: {response}");
    }
}

#[test]
fn each_record_is_one_key() {
    let listed = Project::new(RECORDS).ask(json!({"op": "list"}));
    let pairs = field(&listed, "kind").into_iter().zip(field(&listed, "key"));
    let mut found: Vec<String> = pairs.map(|(kind, key)| format!("{kind} {key}")).collect();
    found.sort();
    assert_eq!(
        found.join(", "),
        "attribute #pix.mode, dialect pix, dialect vox, enum mlir::pix::Mode, operation pix.blur, \
         operation pix.load.tile, operation pix.yield, operation vox.blur, pass pix-all, \
         pass pix-count, pass pix-fuse, pass pix-tile, type !pix.image"
    );
}

#[test]
fn a_cpp_name_is_looked_up_in_its_namespaces() {
    check_leads(
        "lib/a.cpp",
        "using namespace mlir;",
        &[
            ("void f() { b.create<pix::Bl$0urOp>(x); }", "Pix_BlurOp"),
            ("void f(::mlir::vox::Bl$0urOp op);", "Vox_BlurOp"),
            ("using namespace vox; void f(Bl$0urOp op);", "Vox_BlurOp"),
            ("using pix::BlurOp; void f(Bl$0urOp op);", "Pix_BlurOp"),
            ("namespace p = mlir::pix; void f(p::Bl$0urOp op);", "Pix_BlurOp"),
            ("namespace mlir::pix { void f(Bl$0urOpAdaptor a); }", "Pix_BlurOp"),
            ("void pix::YieldOp::print(Bl$0urOp op) {}", "Pix_BlurOp"),
            ("#define MAKE(x) b.create<pix::Bl$0urOp>(x)", "Pix_BlurOp"),
            ("void f(other::Bl$0urOp op);", ""),
            ("void f() { object.Bl$0urOp(); }", ""),
            ("// pix::Bl$0urOp", ""),
            ("void f(pix::Ima$0geType t);", "Pix_Image "),
            ("void f(pix::Mo$0deAttr a);", "Pix_ModeAttr"),
            ("auto m = pix::Mo$0de::Wrap;", "Pix_Mode "),
            ("auto s = pix::string$0ifyMode(m);", "Pix_Mode "),
            ("void f(pix::PixDia$0lect *d);", "Pix_Dialect :"),
            ("struct F : impl::FuseBl$0ursBase<F> {};", "FuseBlurs"),
            ("#define GEN_PASS_DEF_FU$0SEBLURS", "FuseBlurs"),
            ("void f() { pm.addPass(pix::createFuse$0Blurs()); }", "FuseBlurs"),
            ("void f() { pm.addPass(pix::createTil$0ingPass()); }", "def Tile"),
        ],
    );
    check_leads("lib/a.h", "", &[("void f(Yie$0ldOp op);", "?Pix_YieldOp")]);
}

#[test]
fn python_reaches_the_generated_modules() {
    check_leads(
        "python/a.py",
        "from mlir.dialects import pix, vox, other\nfrom pkg import _pix_ops_gen as gen",
        &[
            ("pix.Bl$0urOp(x)", "Pix_BlurOp"),
            ("vox.bl$0ur(x)", "Vox_BlurOp"),
            ("pix.yie$0ld_()", "Pix_YieldOp"),
            ("gen.load_ti$0le()", "Pix_LoadTileOp"),
            ("pix.Mo$0de.Wrap", "Pix_Mode "),
            ("pix.Ima$0geType.get(3)", "Pix_Image "),
            ("other.bl$0ur(x)", ""),
            ("manager.parse('builtin.module(pix-fu$0se{at-most=3}, cse)')", "FuseBlurs"),
            ("manager.parse(f'builtin.module({first},pix-a$0ll)')", "?\"pix-all\""),
            ("steps = ['pix-ti$0le']", "?def Tile"),
        ],
    );
}

#[test]
fn ir_and_its_commands_lead_to_records() {
    check_leads(
        "test/a.mlir",
        "",
        &[
            ("\"pix.load.ti$0le\"() : () -> ()", "Pix_LoadTileOp"),
            ("t.x : tuple<!pix.ima$0ge<3>>", "Pix_Image "),
            ("t.x {m = #pix.mo$0de<wrap>}", "Pix_ModeAttr"),
            ("t.x {m = #pix<mo$0de wrap>}", "Pix_ModeAttr"),
            ("// RUN: pix-opt %s --pix-fu$0se=at-most=3 | FileCheck %s", "FuseBlurs"),
            ("// RUN: pix-opt %s $0-pix-count", "\"pix-count\""),
            ("// RUN: pix-opt -pass-pipeline='builtin.module(any(pix-ti$0le))'", "def Tile"),
            ("// RUN: pix-opt -pass-pipeline='any(cse{x=1 pix-ti$0le})'", ""),
            ("// RUN: pix-opt %s | FileCheck --pix-fu$0se", ""),
            ("// --pix-fu$0se", ""),
        ],
    );
}

#[test]
fn references_of_an_operation_are_in_four_languages() {
    check_references(
        r#"
        //- Pix.td
        def Pix : Dialect { let name = "pix"; }
        def Pix_Bl$0urOp : Op<Pix, "blur">;
        //  ^
        def : Pat<(Pix_BlurOp $x), (replaceWithValue $x)>;
        //         ^
        //- a.cpp
        void f(pix::BlurOp op, vox::BlurOp other);
        //          ^
        //- a.py
        from mlir.dialects import pix
        pix.blur(x), pix.BlurOp(x)
        #   ^            ^
        //- a.mlir
        %a = pix.blur %b
        //   ^
        // CHECK: pix.blur
        //        ^
        pix.blurry"#,
    );
}

#[test]
fn references_go_through_a_class_that_extends_the_generated_one() {
    let project = Project::new(&beside_records(
        r#"
//- pkg/dialects/pix.py
from ._pix_ops_gen import *
class BlurOp(BlurOp): pass
//- use.py
from pkg.dialects import pix
pix.BlurOp(x)"#,
    ));
    let places = project.places(&project.ask(json!({"op": "references", "key": "pix.blur"})));
    assert!(places.contains(&"use.py:2:5".to_owned()), "{places:?}");
}

#[test]
fn references_of_a_pass() {
    check_references(
        r#"
        //- Passes.td
        def Fu$0se : Pass<"pix-fuse">;
        //  ^
        //- a.cpp
        void f(mlir::PassManager &pm) { pm.addPass(createFuse()); }
        //                                         ^
        //- a.py
        PassManager.parse("any(pix-fuse, pix-fuse-more)")
        #                      ^
        //- a.mlir
        // RUN: pix-opt -pix-fuse
        //               ^"#,
    );
}

#[test]
fn implementation_gives_methods_and_then_patterns() {
    let project = Project::new(&beside_records(
        r#"//- lib/a.cpp
using namespace mlir::pix;
struct Drop : OpRewritePattern<BlurOp> { LogicalResult matchAndRewrite(BlurOp op) const {} };
using Lower = OneToOnePattern<BlurOp, CallOp>;
void fill(RewritePatternSet &all) { all.add<Unary<YieldOp>, Binary<BlurOp>>(context); }
struct Makes : OpRewritePattern<YieldOp> { void f() { create<BlurOp>(); } };
//- lib/b.cpp
OpFoldResult mlir::pix::BlurOp::fold(FoldAdaptor adaptor) { return BlurOp::other(); }
OpFoldResult mlir::vox::BlurOp::fold(FoldAdaptor adaptor) {}
//- lib/c.td
include "pix/Pix.td"
def Twice : Pat<(Pix_BlurOp (Pix_BlurOp $x)), (Pix_BlurOp $x)>;
def Inner : Pat<(Pix_YieldOp (Pix_BlurOp $x)), (Pix_YieldOp $x)>;"#,
    ));
    assert_eq!(
        project.places(&project.ask(json!({"op": "implementation", "key": "pix.blur"}))),
        ["lib/b.cpp:1:33", "lib/a.cpp:2:8", "lib/a.cpp:3:7", "lib/a.cpp:4:61", "lib/c.td:2:5"]
    );
}

#[test]
fn implementation_of_a_pass_is_what_runs_it() {
    let project = Project::new(&beside_records(
        "//- lib/a.cpp\nstruct Fuser : impl::FuseBlursBase<Fuser> {};",
    ));
    for (key, place) in [
        ("pix-fuse", "lib/a.cpp:1:8"),
        ("pix-all", "lib/Pipelines.cpp:1:6"),
        ("pix-count", "lib/Pipelines.cpp:3:8"),
    ] {
        assert_eq!(
            project.places(&project.ask(json!({"op": "implementation", "key": key}))),
            [place]
        );
    }
}

#[test]
fn hover_lists_members() {
    let project = Project::new(RECORDS);
    let facts = |key: &str, names: &[&str]| -> Value {
        let all = facts_of(&project, key);
        names.iter().map(|name| all[name].clone()).collect()
    };
    assert_eq!(
        facts("pix.blur", &["summary", "arguments", "results", "description"]),
        json!(["Blurs an image.", ["input", "radius"], ["output"], "Averages the neighbours."])
    );
    assert_eq!(facts("!pix.image", &["kind", "parameters"]), json!(["type", ["width"]]));
    assert_eq!(facts("#pix.mode", &["cases"]), json!([["Wrap", "Clamp"]]));
    assert_eq!(facts("pix-fuse", &["options"]), json!([["at-most"]]));
    let hover = hover(&beside_records("//- a.mlir\npix.bl$0ur"));
    assert!(hover["markdown"].as_str().unwrap().contains("`radius: Optional<I32>`"), "{hover}");
}

#[test]
fn check_reports_an_operation_only_if_its_dialect_is_known_whole() {
    check_findings(
        RECORDS,
        &[
            (
                r#"
//- a.mlir
pix.blur
"pix.load.tile"() : () -> ()
elsewhere.x"#,
                "",
            ),
            ("//- a.mlir\n%a = pix.blurr", "error undefined-operation: the dialect pix has no"),
            ("//- a.mlir\n// RUN: vox-opt %s\n\"vox.yield\"() : () -> ()", "undefined-operation"),
            ("//- a.mlir\n\"vox.yield\"() : () -> ()", ""),
            (
                r#"
//- a.mlir
%a = t.call
"pix.intrinsic"() : () -> i1"#,
                "",
            ),
            (
                r#"
//- a.mlir
// RUN: not pix-opt %s
%a = pix.blurr"#,
                "",
            ),
            (
                r#"
//- a.mlir
// expected-error@+1 {{x}}
%a = pix.blurr"#,
                "",
            ),
        ],
    );
    let more = |text: &str| {
        format!(
            r#"
//- include/pix/More.td
include "pix/Pix.td"
{text}"#
        )
    };
    let doubts = [
        more("include \"pix/Generated.td\""),
        more("def Pix_X : Unknown<Pix_Dialect, \"x\">;"),
        more("def Pix_X : Pix_Op<unknown>;"),
        more("def Pix_X : Pix_Op<"),
        "//- a.cpp\nvoid PixDialect::initialize() { allowUnknownOperations(); }".to_owned(),
        "//- a.h\nstruct X { static StringRef getOperationName() { return \"pix.x\"; } };"
            .to_owned(),
    ];
    let cases: Vec<(&str, &str)> = doubts.iter().map(|text| (text.as_str(), "")).collect();
    check_findings(&beside_records("//- a.mlir\n%a = pix.x"), &cases);
}
