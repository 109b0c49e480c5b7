use crate::support::*;
use serde_json::json;

/// `§` marks the definition of the name at `$0`.
#[track_caller]
fn resolves(text: &str) {
    let before = text.replace("$0", "");
    let before = before.split('§').next().unwrap();
    let place = format!(
        "a.mlir:{}:{}",
        before.split('\n').count(),
        before.rsplit('\n').next().unwrap().len() + 1
    );
    let project = Project::new(&format!("//- a.mlir\n{}", text.replace('§', "")));
    assert_eq!(project.places(&project.at_cursor("definition")), [place], "{text}");
}

#[test]
fn values_follow_scope() {
    resolves("func.func @a(%x: i1) {}\nfunc.func @b(§%x: i1) {\n  t.use $0%x\n}");
    resolves("§%r:2 = t.two\nt.use %r$0#1");
    resolves("t.graph {\n  t.use $0%late\n  §%late = t.make\n}");
    resolves("%a = t.outer {\n  §%a = t.inner\n  t.use $0%a\n}");
    resolves("§%a = t.outer {\n  %a = t.inner\n}\nt.use $0%a");
    resolves("t.if {\n  %a = t.one\n} else {\n  §%a = t.two\n  t.use $0%a\n}");
    resolves("%a = t.one\n// -----\nt.use $0%a\n§%a = t.two");
    resolves("func.func @broken() {\n  t.call(%u,\nfunc.func @f(§%x: i1) {\n  t.use $0%x\n}");
}

#[test]
fn custom_syntax_binds_values() {
    for header in [
        "scf.for %i = %c to %c step %c iter_args(§%v = %c) -> i1",
        "gpu.launch blocks(%x, §%v) in (%gx = %c, %gy = %c)",
        "async.execute(%c as §%v: !async.value<f32>)",
        "omp.loop_nest (§%v) : i32 = (%c) to (%c)",
        "linalg.map ins(%c : f32)\n  (§%v: f32)",
        "never.seen §%v over %c",
    ] {
        resolves(&format!("%c = t.make\n{header} {{\n  t.use $0%v\n}}"));
    }
}

#[test]
fn resolves_blocks_symbols_and_aliases() {
    resolves("func.func @f() {\n  cf.br $0^end\n§^end:\n  return\n}");
    resolves("func.func @f()\nmodule @m {\n  func.func §@f()\n}\nt.call @m::$0@f");
    resolves("t.private {kind = a} §@p : i1\nt.use(@$0p)");
    resolves("t.op loc($0#l)\n§#l = loc(unknown)");
    resolves("§!t = i32\n\"t.op\"() : () -> $0!t");
}

#[test]
fn an_operation_leads_to_its_source_or_its_record() {
    check_definition(
        r#"
        //- model.py
        x = add(1)
        #   ^
        //- out/a.mlir
        t.a$0dd loc(#a)
        #a = loc("n"(callsite(#b at unknown)))
        #b = loc("model.py":1:5)
        "#,
    );
    let records = r#"
//- Ops.td
def Func_Dialect : Dialect { let name = "func"; }
class F<string m> : Op<Func_Dialect, "re" # m>;
def ReturnOp : F<"turn"> { let summary = "Ends."; let d = [{ ' }]; }
//  ^
"#;
    check_definition(&format!("{records}//- a.mlir\nre$0turn"));
    assert_eq!(hover(&format!("{records}//- a.mlir\nfunc.re$0turn"))["facts"]["summary"], "Ends.");
    check_references(&format!(
        r#"{}//- a.mlir
   return
// ^
   "func.return"() : () -> ()
//  ^"#,
        records.replace("ReturnOp", "Ret$0urnOp")
    ));
    check_references(
        r#"
        //- a.mlir
        %a = t.ma$0ke
        t.use %a
        //    ^
        "#,
    );
}

#[test]
fn hover_states_only_what_the_text_does() {
    let facts = |text: &str| hover(&format!("//- a.mlir\n{text}"))["facts"].take();
    assert_eq!(
        facts("%a, %b:2 = \"t.x\"() : () -> (i1, i2, t<a, b>)\nt.use $0%b#1"),
        json!({"kind": "result", "operation": "t.x", "index": 2, "type": "t<a, b>"})
    );
    assert_eq!(facts("$0%a = memref.load %m[] : memref<f32>")["type"], json!(null));
    assert_eq!(
        facts("t.fn_op @f(%a: i1, $0%b: i8 {x}) {\n  t.end\n}"),
        json!({"kind": "block_argument", "operation": "t.fn_op", "index": 1, "type": "i8"})
    );
    let block =
        facts("func.func @f() {\n  cf.br ^a\n$0^a:\n  cf.cond_br %c, ^b, ^a\n^b:\n  cf.br ^a\n}");
    assert_eq!(
        json!([block["index"], block["predecessors"], block["successors"]]),
        json!([1, ["^a", "^b"], ["^b", "^a"]])
    );
}

#[test]
fn lists_symbols() {
    let project = Project::new(
        r#"
        //- a.mlir
        module {
          memref.global @g : i1
          func.func @f() {
            call @f() : () -> ()
          }
        }
        "#,
    );
    assert_eq!(
        field(&project.ask(json!({"op": "symbols", "file": "a.mlir"})), "key"),
        ["module", "@g", "@f"]
    );
}

#[test]
fn check_reports_each_fault_and_nothing_else() {
    for (text, codes) in [
        ("t.use %a", vec!["undefined-value"]),
        ("%a = t.x\n%a = t.x", vec!["redefined-value"]),
        ("t.f {\n  cf.br ^a\n}", vec!["undefined-block"]),
        ("t.f {\n^a:\n  t.x\n^a:\n  t.x\n}", vec!["redefined-block"]),
        ("t.x {a = #m}", vec!["undefined-alias"]),
        ("!t = i1\n!t = i2", vec!["redefined-alias"]),
        ("%a:2 = t.x\nt.use %a#2", vec!["result-out-of-range"]),
        ("scf.parallel (%i) = (0) {\n} {a = 1}\nscf.parallel (%j) = (0) { scf.reduce }", vec![]),
        (
            "func.func @f(%a: i1 {t.unit}) {\n  affine.for %i loc(unknown) = 0 to 1 {\n    t.use %a, %i\n  }\n}",
            vec![],
        ),
        ("t.x(\nt.y", vec!["unbalanced-bracket"]),
        ("t.x \"open", vec!["unterminated-string"]),
        ("// expected-error@+1 {{x}}\nt.use %a\n// -----\nt.use %b", vec!["undefined-value"]),
        ("affine.for %i = 0 to 1 {\n}\nt.loop %unused {\n  t.x\n}", vec![]),
        ("%m = t.x\nomp.target map(%m -> %a : i1) {\n^bb0(%a: i1):\n  t.x\n}", vec![]),
    ] {
        assert_eq!(
            field(&Project::new(&format!("//- a.mlir\n{text}")).run(&["check"]).json(), "code"),
            codes,
            "{text}"
        );
    }
}

#[test]
fn later_regions_share_the_values_that_a_header_binds() {
    let fixture = r#"
        //- a.mlir
        func.func @f(%zero: i32) {
          %0 = loop.while(%i = %zero) : i32
        //                ^
           cond {
            loop.return %i : i32
          } do {
            loop.return %$0i : i32
          } else {
            %i = loop.next : i32
          }
        }"#;
    check_definition(fixture);
    assert_eq!(field(&Project::new(fixture).run(&["check"]).json(), "code"), [""; 0]);
}

#[test]
fn check_accepts_free_text_in_a_type_and_any_line_breaks() {
    let function = "func.func @f ( %a : i1 ) -> i1 { %b , %c = t.two %a : i1 cf.br ^next ( %b : i1 ) \
                    ^next ( %d : i1 ) : %e = arith.andi %d , %c : i1 return %e : i1 }";
    let texts = [
        "\"t.x\"() : () -> !t.raw<%free ^text #here @too>".to_owned(),
        "\"t.x\"() {a = #t<don't // stop>} : () -> ()".to_owned(),
        function.to_owned(),
        function.replace(' ', "\n"),
        "func.func private @g(\n%a:\ni1)\nfunc.func @f(\n%a:\ni1)\n{\nt.use\n%a\n}".to_owned(),
        "t.pattern { %a = type : i1 %b = attribute : %a t.use %b }".to_owned(),
    ];
    let cases: Vec<(&str, &str)> = texts.iter().map(|text| (text.as_str(), "")).collect();
    check_findings("//- a.mlir", &cases);
}

#[test]
fn a_symbols_parameters_may_have_keywords_and_no_body() {
    resolves("t.unit @m(in %a: i1, in §%b: i1, out c: i1) {\n  t.use %$0b\n}");
    resolves("t.test @m(width = §%w: i32) {\n  t.use %$0w\n}");
    check_findings(
        "//- a.mlir",
        &[
            ("t.unit.extern @m(in %a: i1, out c: i1)", ""),
            ("t.unit @m(in %a: i1) {\n}", ""),
            ("func.call @m(%a : i1)", "undefined-value"),
        ],
    );
}

#[test]
fn closures_and_handlers_see_the_values_around_them() {
    resolves("§%a = t.x\n%f = t.func {\n  t.use %$0a\n}");
    resolves("§%a = t.x\nt.on @event(%b: i1) {\n  t.use %$0a\n}");
}

#[test]
fn a_value_is_found_where_the_layout_misleads() {
    resolves("func.func @f(§%b: i1) {\nfunc.func @g() {\n}\nt.use $0%b\n}");
}
