//! `rename` of an operation of MLIR. In a fixture, `«old|new»` marks what is to change.

use crate::support::*;
use serde_json::{Value, json};

const RECORDS: &str = r#"
//- Pix.td
def Pix_Dialect : Dialect { let name = "pix"; let cppNamespace = "::mlir::pix"; }
def Vox_Dialect : Dialect { let name = "vox"; let cppNamespace = "::mlir::vox"; }
def Vox_BlurOp : Op<Vox_Dialect, "blur">;
def Vox_FadeOp : Op<Vox_Dialect, "fade">;
def Pix_SharpenOp : Op<Pix_Dialect, "sharpen">;
def Pix_«Blur|GoSoft»Op : Op<Pix_Dialect, "«blur|go_soft»"> { let description = [{ BlurOp is pix.blur }]; }
"#;

/// The fixture before the rename, and after it.
fn sides(fixture: &str) -> [Project; 2] {
    let marks = regex::Regex::new(r"«(.*?)\|(.*?)»").unwrap();
    ["$1", "$2"].map(|side| Project::new(&marks.replace_all(&[RECORDS, fixture].concat(), side)))
}

/// Applies the patch of a command, and requires the marked text to have changed, and nothing else.
#[track_caller]
fn check_patch(arguments: &str, fixture: &str) -> Value {
    let [project, expected] = sides(fixture);
    let response = project.ask(json!({"op": "rename", "key": "pix.blur", "new_name": "go_soft"}));
    let other = expected.root.display();
    let output = project.shell(&format!(
        "ffinav rename {arguments} --format diff | git apply --whitespace=nowarn; diff -r . {other}"
    ));
    assert_eq!((output.status, output.stdout.as_str()), (0, ""), "{}", output.stderr);
    response
}

const USES: &str = r#"def : Pat<(Pix_«Blur|GoSoft»Op $x), (Vox_BlurOp $x)>;
//- a.cpp
using namespace mlir;
void pix::«Blur|GoSoft»Op::fold(pix::«Blur|GoSoft»OpAdaptor adaptor, vox::BlurOp other, int blur) {}
//- a.mlir
%blur = pix.«blur|go_soft» %a
%c = "pix.«blur|go_soft»"(%blur) : (i32) -> i32
%d = vox.blur %c {only = ["pix.«blur|go_soft»"]}
// CHECK: { pix.«blur|go_soft» %{{.*}}
// expected-error @+1 {{'pix.«blur|go_soft»' op needs a radius}}
// A word on pix.blur.
//- mlir/dialects/pix.py
from ._pix_ops_gen import *
class «Blur|GoSoft»Op(«Blur|GoSoft»Op): pass
def make(): return «Blur|GoSoft»Op(1)
//- use.py
from mlir.dialects import pix, vox
from mlir.dialects.pix import «Blur|GoSoft»Op
pix.«Blur|GoSoft»Op(x), «Blur|GoSoft»Op(x), pix.«blur|go_soft»(x), vox.blur(x)
# CHECK: pix.«blur|go_soft»
parse("""
  %b = pix.«blur|go_soft» %a
""")
"#;

#[test]
fn changes_the_record_the_classes_the_builder_and_the_ir() {
    for arguments in [
        "--key pix.blur go_soft",
        "a.cpp:2:12 GoSoftOp",
        "a.mlir:1:14 go_soft",
        "Pix.td:6:6 Pix_GoSoftOp",
    ] {
        let response = check_patch(arguments, USES);
        assert_eq!(response["complete"], true, "{}", response["skipped"]);
    }
}

#[test]
fn lists_what_may_be_the_operation() {
    let response = check_patch(
        "--key pix.blur go_soft",
        r#"def Pix_EndOp : Op<Pix_Dialect, "end", [HasParent<"BlurOp">]>;
//- a.cpp
#include "mlir/IR/Op.h"
DEFINE_FOLD(Blur)
bool f(Operation* op) { return op->getName() == "pix.blur"; }
//- a.mlir
// CHECK: %0 = blur
//- notes.md
Use pix.blur to blur.
"#,
    );
    let skipped = response["skipped"].as_array().unwrap().iter();
    let places = Vec::from_iter(
        skipped.map(|it| format!("{}:{}", it["language"].as_str().unwrap(), it["line"])),
    );
    assert_eq!(places, ["tablegen:7", "cpp:2", "cpp:3", "mlir:1", "other:1"]);
}

#[test]
fn refuses_a_name_that_is_taken_or_composed() {
    let [project, _] = sides(
        "foreach name = [\"up\"] in def Pix_#name#Op : Op<Pix_Dialect, name>;\n\
         //- a.cpp\nusing namespace mlir::vox;\nusing namespace mlir::pix;\nSharpenOp f();",
    );
    for (key, new_name, reason) in [
        ("pix.blur", "sharpen", "is taken, at Pix.td:5"),
        ("pix.sharpen", "fade", "`FadeOp` means something else at a.cpp:3"),
        ("pix.up", "down", "its name is composed"),
    ] {
        let response = project.ask(json!({"op": "rename", "key": key, "new_name": new_name}));
        assert!(response["error"]["message"].as_str().unwrap().contains(reason), "{response}");
    }
}
