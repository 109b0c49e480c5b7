//! What Python's expressions evaluate to.

use crate::support::*;

/// Two extensions with the same function. `marked` names those whose `mix` is the answer.
fn paints(marked: &[&str], python: &str) -> String {
    let module = |name: &str| {
        let mark = if marked.contains(&name) { "//     ^\n" } else { "" };
        format!(
            r#"
//- {name}.cc
PYBIND11_MODULE({name}, m) {{
m.def("mix", &mix);
{mark}}}
"#
        )
    };
    format!(
        r#"{}{}//- a.py
import oil, ink
{python}"#,
        module("oil"),
        module("ink")
    )
}

#[test]
fn every_way_to_a_name_gives_its_value() {
    for python in [
        "p = oil if flag else ink\np.$0mix()",
        "if flag:\n    p = oil\nelse:\n    p = ink\np.$0mix()",
        "try:\n    import oil as p\nexcept ImportError:\n    import ink as p\np.$0mix()",
        "p = oil\nwhile flag:\n    p.$0mix()\n    p = ink",
        "for p in (oil, ink):\n    p.$0mix()",
        "match flag:\n    case 0: p = oil\n    case _: p = ink\np.$0mix()",
        "def load():\n    if flag:\n        return oil\n    return ink\nload().$0mix()",
        "class Brush:\n    def wet(self): self.p = oil\n    def dry(self): self.p = ink\n    \
         def use(self): self.p.$0mix()",
    ] {
        check_definition(&paints(&["oil", "ink"], python));
    }
}

#[test]
fn what_cannot_reach_a_name_is_left_out() {
    for python in [
        "p = ink\np = oil\np.$0mix()",
        "def use(flag):\n    p = ink\n    if flag:\n        return\n    else:\n        p = oil\n    p.$0mix()",
        "try:\n    import oil as p\nexcept ImportError:\n    p = None\np.$0mix()",
        "def same(p): return p\nsame(ink)\nsame(oil).$0mix()",
        "p = oil\nclass Tin:\n    p = ink\n    def use(self): p.$0mix()",
        "p = oil\n[p for p in [ink]]\np.$0mix()",
    ] {
        check_definition(&paints(&["oil"], python));
    }
}

#[test]
fn bases_are_searched_in_the_order_of_c3() {
    let classes = "class Root: p = ink\nclass Left(Root): pass\nclass Right(Root): p = oil\n\
                   class Both(Left, Right): pass\nBoth().p.$0mix()";
    check_definition(&paints(&["oil"], classes));
}

#[test]
fn every_binding_form_hides_an_import() {
    for python in [
        "def f[oil](x): oil.$0mix()",
        "def f(x):\n    match x:\n        case {**oil}: oil.$0mix()",
        "def f(x):\n    match x:\n        case [_, *oil]: oil.$0mix()",
        "def f(x):\n    with x as oil: oil.$0mix()",
        "f = lambda oil: oil.$0mix()",
    ] {
        check_definition(&paints(&[], python));
    }
}

#[test]
fn a_rule_is_found_behind_aliases_wrappers_and_joined_strings() {
    for (helpers, registration) in [
        ("from tvm import register_func as enrol", "enrol(\"mill.grind\", f)"),
        ("def enrol(name): return tvm.register_func(\"mill.\" + name)", "enrol(\"grind\")(f)"),
        ("def enrol(name, f): tvm.register_func(f\"mill.{name}\", f)", "enrol(\"grind\", f)"),
        (
            "def enrol(f): tvm.register_func(\"mill.%s\" % f.__name__, f)",
            "@enrol\ndef grind(): pass",
        ),
        ("enrol = tvm.register_func", "for k, f in {\"mill.grind\": g}.items(): enrol(k, f)"),
        ("enrol = 0", "for k, f in {\"mill.grind\": g}.items(): tvm.register_func(k, f)"),
        ("enrol = \"mill.\"", "tvm.register_func(enrol + \"grind\", f)"),
    ] {
        let project = Project::new(&format!(
            r#"
//- helpers.py
import tvm
{helpers}
//- mill.py
import tvm
from helpers import enrol
{registration}
//- use.cc
auto f = Registry::Get("mill.$0grind");"#
        ));
        let places = project.places(&project.at_cursor("definition"));
        assert!(
            matches!(&places[..], [one] if one.starts_with("mill.py")),
            "{helpers}: {places:?}"
        );
        assert_eq!(project.keys(), ["mill.grind"], "{helpers}");
    }
}

#[test]
fn a_signature_is_read_as_python() {
    let hover = hover(
        r#"
            //- a.py
            @register_func("$0k")
            def f(a, half=8 // 2, *rest, b: int = 1): pass
            "#,
    );
    assert_eq!(
        hover["facts"]["parameters"],
        serde_json::json!(["a", "half", "rest", "b"]),
        "{hover}"
    );
}

#[test]
fn modules_of_one_name_are_different_containers() {
    check_references(
        r#"
        //- oil/__init__.py
        //- oil/src/bind.cc
        PYBIND11_MODULE(_native, m) { m.def("$0mix", &mix); }
        //                                   ^
        //- ink/__init__.py
        //- ink/src/bind.cc
        PYBIND11_MODULE(_native, m) { m.def("mix", &mix); }
        //- use.py
        import oil._native, ink._native
        oil._native.mix()
        #           ^
        ink._native.mix()
        "#,
    );
}
