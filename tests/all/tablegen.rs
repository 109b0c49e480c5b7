//! TableGen: its evaluation, and a cursor in a `.td` file.

use crate::support::*;
use serde_json::json;

const DIALECT: &str = r#"def Pix : Dialect { let name = "pix"; }
class P<string short, string about = "none"> : Op<Pix, short> { string summary = about; }"#;

/// Requires some statements to declare just these operations.
#[track_caller]
fn declares(statements: &str, expected: &[&str]) {
    let project = Project::new(&format!(
        r#"
//- a.td
{DIALECT}
{statements}"#
    ));
    let mut keys = field(&project.run(&["list", "--kind", "operation"]).json(), "key");
    keys.sort();
    assert_eq!(keys, expected, "{statements}");
}

#[track_caller]
fn summary(statements: &str) -> String {
    let project = Project::new(&format!(
        r#"
//- a.td
{DIALECT}
{statements}"#
    ));
    facts_of(&project, "pix.a")["summary"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn names_are_computed() {
    declares(r#"def A : P<"bl" "ur">;"#, &["pix.blur"]);
    declares("def\u{a0}A : P<\"blur\">;", &["pix.blur"]);
    declares(r#"def A : P<"x" # 2 # ".y">;"#, &["pix.x2.y"]);
    declares(r#"def A : P<!strconcat("a", !tolower("B"), !cast<string>(3))>;"#, &["pix.ab3"]);
    declares(r#"def A : P<about = "text", short = "named">;"#, &["pix.named"]);
    declares(r#"defvar stem = "v"; def A : P<stem # "1">;"#, &["pix.v1"]);
    declares(r#"class N : P<!tolower(NAME)>; def Own : N;"#, &["pix.own"]);
    declares(r#"def A : P<!subst("_", ".", !interleave(["a_b", "c"], "_"))>;"#, &["pix.a.b.c"]);
    declares(
        r#"class S<bit on> : P<!if(on, "s", "u") # "div">; def A : S<1>; def B : S<false>;"#,
        &["pix.sdiv", "pix.udiv"],
    );
}

#[test]
fn statements_make_records() {
    declares(r#"foreach axis = ["x", "y"] in def A#axis : P<axis>;"#, &["pix.x", "pix.y"]);
    declares(r#"foreach n = 1...2 in { def A#n : P<"n" # n>; }"#, &["pix.n1", "pix.n2"]);
    declares(r#"if !eq(1, 2) then def A : P<"a">; else def B : P<"b">;"#, &["pix.b"]);
    declares(
        r#"multiclass Both<string s> { def In : P<s # "_in">; def Out : P<s # "_out">; }
           multiclass Outer { defm Wrapped : Both<!tolower(NAME)>; }
           defm Fade : Outer;"#,
        &["pix.fade_in", "pix.fade_out"],
    );
}

#[test]
fn the_last_let_holds() {
    assert_eq!(summary(r#"def A : P<"a">;"#), "none");
    assert_eq!(summary(r#"let summary = "outer" in { def A : P<"a">; }"#), "outer");
    assert_eq!(
        summary(r#"let summary = "outer" in def A : P<"a"> { let summary = "own"; }"#),
        "own"
    );
    assert_eq!(
        summary(
            r#"class L : P<"a"> { string what = "base"; let summary = "of " # what; }
               def A : L { let what = "late"; }"#
        ),
        "of late"
    );
    assert_eq!(summary(r#"def A : P<"a"> { defvar v = "local"; let summary = v; }"#), "local");
}

#[test]
fn what_is_no_code_declares_nothing() {
    declares(r#"/* /* inner */ def A : P<"a">; */ def B : P<"b">; // def C : P<"c">;"#, &["pix.b"]);
    declares(r#"def B : P<"b"> { code text = [{ def A : P<"a">; }]; }"#, &["pix.b"]);
    declares(
        "#define ON\n#ifndef ON\ndef A : P<\"a\">;\n#else\ndef B : P<\"b\">;\n#endif",
        &["pix.b"],
    );
    declares(r#"def A : P<unknown # "a">;"#, &[]);
}

#[test]
fn a_half_typed_record_hides_no_other() {
    declares("def A : P<\"a\">;\ndef B : P<\ndef C : P<\"c\">;", &["pix.a", "pix.c"]);
}

#[test]
fn a_name_leads_to_its_definition_in_an_included_file() {
    let other = r#"
//- other/Base.td
class Base;
def Small;
multiclass Pair { def A; }
"#;
    for (definition, statement) in [
        ("class Base;\n//    ^", "def A : Ba$0se;"),
        ("def Small;\n//  ^", "def A { list<int> all = [Sm$0all]; }"),
        ("multiclass Pair { def A; }\n//         ^", "defm X : Pa$0ir;"),
        ("defvar width = 3;\n//     ^", "def A { int w = wid$0th; }"),
    ] {
        check_definition(&format!(
            r#"{other}//- include/pix/Base.td
{definition}
//- lib/Ops.td
include "pix/Base.td"
{statement}"#
        ));
    }
}

#[test]
fn a_parameter_hides_a_record_of_its_name() {
    check_definition(
        r#"
        //- a.td
        def width;
        class A<int width> { int w = wid$0th; }
        "#,
    );
}

#[test]
fn an_include_leads_to_its_file() {
    let project = Project::new(
        r#"
        //- include/pix/Base.td
        //- lib/a.td
        include "pix/Ba$0se.td"
        "#,
    );
    assert_eq!(project.places(&project.at_cursor("definition")), ["include/pix/Base.td:1:1"]);
}

#[test]
fn a_class_has_references_and_a_hover() {
    let fixture = r#"
        //- Base.td
        // Has a size.
        class Si$0zed<int n> { int size = n; }
        //    ^
        //- a.td
        include "Base.td"
        def A : Sized<1>;
        //      ^
        //- b.td
        class Sized;
        def B : Sized;"#;
    check_references(fixture);
    assert_eq!(
        hover(fixture)["facts"],
        json!({"kind": "record", "key": "Sized", "signature": "class Sized<int n>", "doc": "Has a size."})
    );
}

#[test]
fn a_snapshot_follows_an_edit_of_an_included_file() {
    let project = Project::new(&format!(
        r#"
//- Base.td
{DIALECT}
//- a.td
include "Base.td"
def A : P<"a">;"#
    ));
    assert_eq!(project.keys(), ["pix", "pix.a"]);
    project.write("Base.td", DIALECT.replace("\"pix\"", "\"image\""));
    assert_eq!(field(&project.run(&["list"]).json(), "key"), ["image", "image.a"]);
}

#[test]
fn linalg_has_operations_in_yaml() {
    check_definition(
        r#"
        //- LinalgNamedStructuredOps.yaml
        --- !LinalgOpConfig
        metadata: !LinalgOpMetadata
          name: fill
          cpp_class_name: FillOp
        #                 ^
        //- Base.td
        def Linalg_Dialect : Dialect { let name = "linalg"; }
        //- a.mlir
        linalg.fi$0ll"#,
    );
}
