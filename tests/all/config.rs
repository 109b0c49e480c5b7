use crate::support::*;
use serde_json::json;

#[test]
fn include_and_exclude_choose_files() {
    let file = |path: &str| {
        format!(
            r#"
//- {path}
TVM_REGISTER_GLOBAL("{path}");
"#
        )
    };
    let files = ["src/a.cc", "src/old/b.cc", "apps/c.cc"].map(file).concat();
    assert_eq!(
        Project::new(&format!(
            r#"{files}//- .ffinav.toml
include = ['src/']
exclude = ['old/']"#
        ))
        .keys(),
        ["src/a.cc"]
    );
}

#[test]
fn a_mistake_is_reported_with_file_line_and_cause() {
    for (text, cause) in [
        ("\nrots = []", "unknown field `rots`"),
        ("\nroots = [", "unclosed array"),
        ("\n[[rule]]\nlanguage = 'cpp'", "needs `call`"),
        ("\nversion = 2", "version 1"),
    ] {
        let project = Project::new("");
        project.write(".ffinav.toml", text);
        let output = project.run(&["list"]);
        assert!(
            output.status == 2
                && output.stderr.contains(".ffinav.toml:2: ")
                && output.stderr.contains(cause),
            "{}",
            output.stderr
        );
    }
}

#[test]
fn a_rule_may_add_a_prefix_and_a_decorator() {
    check_references(
        r#"
        //- .ffinav.toml
        [[rule]]
        language = "python"
        call = "hook"
        prefix = "hooks."
        [[rule]]
        language = "cpp"
        call = "FindHook"
        role = "reference"
        argument = 1
        //- a.py
        @app.hook
        def start(): pass
        #   ^
        //- a.cc
        auto f = FindHook(app, "hooks.st$0art");
        //                      ^
        "#,
    );
}

#[test]
fn binds_finds_a_keyword_argument() {
    let helper = r#"
//- helper.py
def enrol(name, body, fake=None): ...
"#;
    for (binds, helper, call) in [
        ("1", helper, "enrol(name='a.blur', fake=other, body=blur)"),
        ("'body'", "", "enrol('a.blur', fake=other, body=blur)"),
        ("1", "", "enrol('a.blur', body=blur)"),
    ] {
        let project = Project::new(&format!(
            r#"
//- .ffinav.toml
[[rule]]
language = 'python'
call = 'enrol'
binds = {binds}
{helper}//- a.py
from helper import enrol
def blur(): pass
def other(): pass
{call}"#
        ));
        let response = project.ask(json!({"op": "implementation", "key": "a.blur"}));
        assert_eq!(project.places(&response), ["a.py:2:5"], "{call}");
    }
}

#[test]
fn a_reference_rule_reaches_c_functions_extensions_and_decorated_names() {
    let project = Project::new(
        r#"
        //- .ffinav.toml
        [[rule]]
        language = "python"
        call = "native"
        role = "reference"
        //- a.c
        int fill(int litres) { return litres; }
        //- b.cc
        PYBIND11_MODULE(tank, m) { m.def("drain", f); }
        //- use.py
        native("fill")
        native("drain")
        @native
        def fill(litres): return 0
        "#,
    );
    let references = |key| project.places(&project.ask(json!({"op": "references", "key": key})));
    assert_eq!(references("fill"), ["a.c:1:5", "use.py:1:9", "use.py:4:5"]);
    assert_eq!(references("tank.drain"), ["b.cc:1:35", "use.py:2:9"]);
    let request = json!({"op": "definition", "file": "use.py", "line": 4, "column": 6});
    assert_eq!(project.places(&project.ask(request)), ["a.c:1:5"]);
}

#[test]
fn a_rule_that_can_never_match_is_a_warning() {
    for (rule, cause) in [
        ("language = 'python'\ncall = 'a::b'", "`a::b` is no Python name"),
        ("language = 'python'\ncall = 'add'\non = 'Shelf'", "has the call `Shelf`"),
        ("language = 'python'\ncall = 'os.getenv'", "`os.getenv` is Python's own"),
        ("language = 'cpp'\ncall = 'shelf.add'", "a builder's method needs `on`"),
        ("language = 'cpp'\ncall = 'A'\n[[rule]]\nlanguage = 'cpp'\ncall = 'A'", ":1 comes first"),
    ] {
        let project = Project::new(&format!(
            r#"
//- .ffinav.toml
[[rule]]
{rule}"#
        ));
        let warnings = project.ask(json!({"op": "list"}))["warnings"].to_string();
        assert!(warnings.contains("can never match") && warnings.contains(cause), "{warnings}");
    }
    let project = Project::new(
        r#"
        //- .ffinav.toml
        [[rule]]
        language = 'cpp'
        call = 'EXPROT'
        "#,
    );
    let skipped = project.run(&["doctor"]).json()["skipped"].to_string();
    assert!(skipped.contains(".ffinav.toml:1: the rule matches nothing"), "{skipped}");
}
