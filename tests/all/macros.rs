use crate::support::*;
use serde_json::json;

#[test]
fn expands_macros_of_headers_and_reports_the_chain() {
    let response = check_definition(
        r#"
        //- include/op.h
        #define MAKE(Name) TVM_REGISTER_GLOBAL("tir." Name)
        #define BINARY(Node) MAKE(#Node).set_body_typed(Node)
        //- src/op.cc
        int x; BINARY(Add);
        //     ^
        //- a.py
        get_global_func("tir.$0Add")
        "#,
    );
    let chain = response["results"][0]["expanded_from"].as_array().unwrap();
    assert_eq!(
        chain.iter().map(|frame| json!([frame["macro"], frame["line"]])).collect::<Vec<_>>(),
        [json!(["BINARY", 2]), json!(["MAKE", 1])]
    );
}

#[test]
fn finds_a_key_from_any_kind_of_first_piece() {
    for (define, call) in [
        ("RG(n) NNVM_REGISTER_OP(_npi_##n)", "RG(add)"),
        ("RG(a, b) NNVM_REGISTER_OP(a##_##b)", "RG(_npi, add)"),
        ("RG(a) TVM_REGISTER_GLOBAL(#a \"_add\")", "RG(_npi)"),
        ("RG(p) TVM_REGISTER_GLOBAL(p \"add\")", "RG(\"_npi_\")"),
        ("WITH(a, X) X(a) X(other)", "#define ONE(n) NNVM_REGISTER_OP(n);\nWITH(_npi_add, ONE)"),
        ("KEY \"_npi_add\"", "TVM_REGISTER_GLOBAL(KEY)"),
        ("ALL(X) X(_npi_add) X(_npi_sub)", "#define ONE(n) NNVM_REGISTER_OP(n);\nALL(ONE)"),
        ("RG(...) TVM_REGISTER_GLOBAL(\"_npi_\" __VA_OPT__(#__VA_ARGS__))", "RG(add)"),
    ] {
        for fixture in [
            format!(
                r#"
//- a.h
#define {define}
//- a.cc
{call};"#
            ),
            format!(
                r#"
//- a.cc
#define {define}
{call};"#
            ),
        ] {
            let response =
                Project::new(&fixture).ask(json!({"op": "definition", "key": "_npi_add"}));
            assert_eq!(field(&response, "key"), ["_npi_add"], "{fixture}");
        }
    }
}

#[test]
fn a_macro_in_two_branches_makes_both_keys() {
    let project = Project::new(
        r#"
        //- a.cc
        #ifdef GPU
        #define RG(n) TVM_REGISTER_GLOBAL("gpu." #n)
        void f() {
        #else
        #define RG(n) TVM_REGISTER_GLOBAL("cpu." #n)
        void g() {
        #endif
        }
        RG(run);
        "#,
    );
    assert_eq!(project.keys(), ["cpu.run", "gpu.run"]);
}

#[test]
fn the_included_header_wins_among_several() {
    let project = Project::new(
        r#"
        //- one/r.h
        #define REG(n) TVM_REGISTER_GLOBAL("one." #n)
        //- two/r.h
        #define REG(n) TVM_REGISTER_GLOBAL("two." #n)
        //- one/a.cc
        #include "two/r.h"
        REG(f);
        "#,
    );
    assert_eq!(project.keys(), ["two.f"]);
}

#[test]
fn a_call_stands_for_all_its_keys_unless_an_argument_narrows_it() {
    let subject = |call: &str| {
        let fixture = format!(
            r#"
//- a.h
#define TWO(a, b) TVM_REGISTER_GLOBAL("x." #a); TVM_REGISTER_GLOBAL("x." #b)
//- a.cc
{call};"#
        );
        Project::new(&fixture).at_cursor("definition")["subject"].take()
    };
    assert_eq!(subject("T$0WO(f, g)")["keys"], json!(["x.f", "x.g"]));
    assert_eq!(subject("TWO(f,$0 g)")["keys"], json!(["x.f", "x.g"]));
    assert_eq!(subject("TWO(f, $0g)")["key"], "x.g");
    assert_eq!(subject("TWO(f, $0float)")["key"], "x.float");
    assert_eq!(
        subject("#define TRY(x) Op::Get(name), x\nTRY(u$0se(Registry::Get(\"x.f\")))"),
        json!(null)
    );
    assert_eq!(subject("struct g : Base<g> {};\nTWO(f, $0g)")["key"], "x.g");
}

#[test]
fn reads_an_included_list_in_place() {
    let fixture = r#"
        //- inc/all.inc.h
        #ifdef PER_COLOUR
        PER_COLOUR(red)
        #endif
        PER_ARCH(x64) PER_ARCH(cuda)
        //            ^
        //- other.h
        #define PER_ARCH(x) x,
        //- export.cpp
        PYBIND11_MODULE(core, m) {
          py::enum_<Arch>(m, "Arch")
        #define PER_ARCH(x) .value(#x, Arch::x)
        #include "inc/all.inc.h"
          ;
        }
        //- a.py
        import core
        core.Arch.cu$0da
        "#;
    check_definition(fixture);
    let back = Project::new(fixture)
        .ask(json!({"op": "references", "file": "inc/all.inc.h", "line": 4, "column": 15}));
    assert_eq!(field(&back, "language"), ["cpp", "python"]);
}

#[test]
fn follows_the_preprocessors_finer_points() {
    for text in [
        "#define NONE\n#define R(n, ...) NNVM_REGISTER_OP(n##__VA_OPT__(_more))\nR(relu, NONE);",
        "#define R(n) \\  \n  NNVM_REGISTER_OP(n)\nR(relu);",
        "#define N \"relu\"\n#pragma push_macro(\"N\")\n#undef N\n#define N \"gelu\"\n\
         #pragma pop_macro(\"N\")\nTVM_REGISTER_GLOBAL(N);",
        "#define R(a, b, c, d) NNVM_REGISTER_OP(a##b##c##d)\nR( r, e /**/, l, u );",
    ] {
        let project = Project::new(&format!("//- a.cc\n{text}"));
        let found = project.ask(json!({"op": "definition", "key": "relu"}));
        assert_eq!(field(&found, "key"), ["relu"], "{text}");
    }
}

#[test]
fn finds_a_constructor_that_a_headers_macro_binds() {
    let project = Project::new(
        r#"
        //- a.h
        #define POT py::class_<Pot>(m, "Pot").def(py::init<int>())
        //- a.cc
        PYBIND11_MODULE(kiln, m) { POT; }
        "#,
    );
    let found = project.ask(json!({"op": "definition", "key": "kiln.Pot.__init__"}));
    assert_eq!(project.places(&found), ["a.h:1:47"]);
}

const BINDINGS: &str = r#"
//- bindings.h
#define IMAGE_BINDINGS \
  m.def("crop", &crop); \
  m.def("blur", [](int n) { return n; });
//- a.cc
#include "bindings.h"
PYBIND11_MODULE(image, m) { IMAGE_BINDINGS; }
//- b.cc
#include "bindings.h"
PYBIND11_MODULE(image, m) { IMAGE_BINDINGS; }
//- use.py
import image
image.blur(1)
"#;

#[test]
fn a_name_that_a_define_spells_is_reported_there_with_its_calls() {
    let project = Project::new(BINDINGS);
    let at = |op: &str, file: &str, line: u32, column: u32| {
        project.ask(json!({"op": op, "file": file, "line": line, "column": column}))
    };
    let response = at("definition", "use.py", 2, 8);
    assert_eq!(project.places(&response), ["bindings.h:3:10"]);
    let calls = json!({"ok": true, "results": response["results"][0]["expanded_at"]});
    assert_eq!(project.places(&calls), ["a.cc:2:29", "b.cc:2:29"]);
    assert_eq!(project.places(&at("implementation", "use.py", 2, 8)), ["bindings.h:3:10"]);
    let references = at("references", "bindings.h", 3, 11);
    assert_eq!(project.places(&references), ["bindings.h:3:10", "use.py:2:7"]);

    let symbols = |file: &str| project.ask(json!({"op": "symbols", "file": file}));
    assert_eq!(project.places(&symbols("bindings.h")), ["bindings.h:2:10", "bindings.h:3:10"]);
    assert_eq!(project.places(&symbols("a.cc")), ["a.cc:2:29"; 2]);
}

#[test]
fn a_macro_may_define_or_wrap_a_c_function() {
    let project = Project::new(
        r#"
        //- api.h
        #define API extern "C"
        #define ENTRY(name, parameters) API int name parameters
        #define DEPRECATED(prototype, hint) prototype __attribute__((deprecated(hint)))
        DEPRECATED(API int tank_drain(int litres), "use tank_fill");
        //- tank.cc
        #include "api.h"
        ENTRY(tank_fill, (int litres)) { return litres; }
        int tank_drain(int litres) { return litres; }
        "#,
    );
    assert_eq!(project.keys(), ["tank_drain", "tank_fill"]);
}

#[test]
fn a_body_that_a_macro_makes_is_found_beside_a_written_namesake() {
    check_implementation(
        r#"
        //- kiln.h
        namespace kiln { int fire(int heat); }
        //- kiln.cc
        #include "kiln.h"
        #define STEP(name) int name(int heat) { return heat; }
        namespace kiln {
        STEP(fire)
        //   ^
        }
        //- camp.cc
        namespace camp { int fire(int logs) { return logs; } }
        //- bind.cc
        #include "kiln.h"
        PYBIND11_MODULE(oven, m) { m.def("fire", &kiln::fire); }
        //- use.py
        import oven
        oven.fi$0re(900)
        "#,
    );
}
