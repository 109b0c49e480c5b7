//! Each limit that is met says so.

use crate::support::*;
use serde_json::json;

const KEY: &str = "TVM_REGISTER_GLOBAL(\"a.F\").set_body(F);\n";

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

/// Requires a command to warn, with and without a snapshot, and `doctor` too.
#[track_caller]
fn assert_warns(project: &Project, command: &[&str], warning: &str) {
    for flag in ["--no-cache", "--cache", "--cache"] {
        let warnings = project.run(&[command, &[flag]].concat()).json()["warnings"].to_string();
        assert!(warnings.contains(warning), "{flag}: {warnings}");
    }
    let skipped = project.run(&["doctor"]).json()["skipped"].to_string();
    assert!(skipped.contains(warning), "doctor: {skipped}");
}

#[test]
fn an_ignore_file_that_is_too_large_or_unreadable() {
    let project = Project::new(&format!("//- a.cc\n{KEY}"));
    project.write(".gitignore", lines(60_000, |n| format!("some/generated/file_{n}.o")));
    assert_warns(&project, &["list"], ".gitignore is larger than the limit of 1 MiB");
    assert_eq!(project.shell("rm .gitignore; mkfifo .gitignore").status, 0);
    assert_warns(&project, &["list"], ".gitignore cannot be read: it is not a regular file");
    assert_eq!(project.keys(), ["a.F"]);
}

#[test]
fn a_long_key() {
    let key = "k".repeat(1100);
    for (name, text) in [
        ("a.cc", format!("TVM_REGISTER_GLOBAL(\"{key}\");")),
        ("a.cc", format!("TORCH_LIBRARY(a, m) {{ m.def(\"{key}(int n) -> int\"); }}")),
        ("a.rs", format!("#[pyfunction]\nfn {key}() {{}}")),
        ("a.py", format!("register_func('{key}', f)")),
        ("a.py", format!("import torch\ntorch.library.define('a::{key}', '(int n) -> int')")),
    ] {
        let project = Project::new(&format!("//- {name}\n{text}"));
        assert_warns(&project, &["list"], &format!("{name} has a key beyond the limit of 1024"));
        assert_eq!(project.keys(), [""; 0]);
    }
}

#[test]
fn a_macro_with_many_definitions() {
    let with = |count: usize| {
        let branch = |n| format!("#elif A{n}\n#define R(n) TVM_REGISTER_GLOBAL(\"p{n}.\" #n)");
        Project::new(&format!(
            r#"
//- a.cc
#if A
{}#endif
R(F);"#,
            lines(count, branch)
        ))
    };
    assert_eq!(with(8).run(&["list"]).json()["warnings"].to_string(), "[]");
    assert_warns(&with(9), &["list"], "a.cc calls a macro beyond the limit of 8 definitions");
    assert_eq!(with(9).keys().len(), 8);
}

#[test]
fn a_long_chain_of_imports_or_classes() {
    let project = Project::new(
        r#"
        //- a.cc
        PYBIND11_MODULE(ext, m) { m.def("f", &f); }
        //- m0.py
        from ext import f
        "#,
    );
    for number in 1..=70 {
        project.write(format!("m{number}.py"), format!("from m{} import f\n", number - 1));
    }
    let near = project.run(&["def", "m64.py:1:17"]).json();
    assert_eq!(
        (field(&near, "key"), near["warnings"].to_string()),
        (vec!["ext.f".into()], "[]".into())
    );
    let warnings = project.run(&["def", "m70.py:1:17"]).json()["warnings"].to_string();
    assert!(warnings.contains("beyond the limit of 64 steps"), "{warnings}");

    let classes = lines(70, |n| format!("class C{n}(C{}): pass", n - 1));
    let project = Project::new(&format!(
        r#"
//- a.py
C70().f
class C0: pass
{classes}C70().f"#
    ));
    assert_warns(
        &project,
        &["def", "a.py:73:7"],
        "a.py has a chain of imports, aliases or classes",
    );
}

#[test]
fn a_name_with_many_values() {
    let names = lines(100, |n| format!("'a.f{n}',"));
    let project = Project::new(&format!("//- a.py\nfor name in [{names}]: register_func(name, f)"));
    assert_warns(&project, &["list"], "a.py has a name beyond the limit of 64 values");
}

#[test]
fn without_room_for_threads_one_does_the_work() {
    let project = Project::new(&format!("//- a.cc\n{KEY}"));
    let capped =
        |megabytes| project.shell(&format!("ulimit -v {megabytes}000; ffinav def --key a.F"));
    // The first thread's stack fits, and a second one does not.
    assert_eq!(field(&capped(520).json(), "key"), ["a.F"]);
    let output = capped(250);
    assert_eq!(output.status, 2);
    assert!(output.stderr.starts_with("ffinav: cannot start a thread"), "{}", output.stderr);
}

#[test]
fn a_table_of_numbers_takes_little_memory_and_hides_nothing() {
    let rows = "{0x7f, -1}, {'a', 2.5},\n".repeat(200_000);
    let project = Project::new("");
    project.write("a.cc", format!("Pair table[] = {{\n{rows}}};\n{KEY}"));
    let response = project.ask(serde_json::json!({"op": "definition", "key": "a.F"}));
    assert_eq!(project.places(&response), ["a.cc:200003:22"]);

    let text = project.read("a.cc");
    let arena = bumpalo::Bump::new();
    let code = ffinav::syntax::cpp::unexpanded(&text, &arena).unwrap().code;
    assert!(code.end() < 5000, "{} tokens", code.end());
    assert_eq!(code.text(code.next(5)), ";");
}

#[test]
fn so_does_one_in_python() {
    let project = Project::new("");
    let rows = "(0x7f, -1), [1e-3, 2.5],\n".repeat(50_000);
    project.write("a.py", format!("TABLE = [\n{rows}]\nregister_func(['a.F', 'b'][0], f)\n"));
    let response = project.ask(serde_json::json!({"op": "definition", "key": "a.F"}));
    assert_eq!(project.places(&response), ["a.py:50003:17"]);
}

#[test]
fn a_file_that_is_expanded_in_parts_keeps_its_macros() {
    let project = Project::new("");
    let half = "f(a, b, c, d);\n".repeat(30_000);
    let macros = "#define REG(n) TVM_REGISTER_GLOBAL(\"k.\" #n)";
    project
        .write("a.cc", format!("{macros}\nvoid g() {{ REG(a);\n{half}REG(b);\n{half}REG(c); }}"));
    assert_eq!(field(&project.run(&["list"]).json(), "key"), ["k.a", "k.b", "k.c"]);
}

#[test]
fn among_hundreds_of_functions_a_place_is_in_the_right_one() {
    let function =
        |n| format!("int f{n}() {{ auto inner = [] {{ return g{n}(); }}; return inner(); }}");
    let native = [
        lines(200, |n| format!("int g{n}() {{ return {n}; }}")),
        lines(200, function),
        "PYBIND11_MODULE(ext, m) {\n".to_owned(),
        lines(200, |n| format!("m.def(\"f{n}\", &f{n});")),
        "}".to_owned(),
    ];
    let method = |n| format!("class C{n}:\n    def run(self):\n        return ext.f{n}()");
    let project = Project::new("//- a.cc\n//- a.py");
    project.write("a.cc", native.concat());
    project.write("a.py", format!("import ext\n{}", lines(200, method)));
    for n in [1, 2, 100, 199, 200] {
        let key = format!("ext.f{n}");
        let at_name = json!({"op": "references", "file": "a.cc", "line": 401 + n, "column": 8});
        assert_eq!(field(&project.ask(at_name), "key"), [key.clone(), key.clone()]);
        let up = project.ask(json!({"op": "trace", "direction": "up", "key": key}));
        let within = results(&up).iter().filter_map(|it| it["within"]["name"].as_str());
        assert_eq!(Vec::from_iter(within), [format!("C{n}.run")]);
        let in_lambda =
            json!({"op": "trace", "all": true, "file": "a.cc", "line": 200 + n, "column": 35});
        assert_eq!(field(&project.ask(in_lambda), "key"), [format!("f{n}"), format!("g{n}")]);
    }
}

#[test]
fn a_long_list_in_cmake() {
    let project =
        Project::new("//- a.cc\nPYBIND11_MODULE(EXTENSION_NAME, m) { m.def(\"f\", &f); }");
    let sources = lines(5000, |n| format!("s{n}.cc"));
    project.write("CMakeLists.txt", format!("set(ALL {sources})\nadd_library(kiln ${{ALL}})"));
    assert_warns(&project, &["list"], "CMakeLists.txt starts a build beyond the limit");
}

#[test]
fn a_name_that_is_followed_to_a_limit_warns_only_where_it_is_asked_for() {
    let native = "//- a.cc\nstruct Oven {}; using T0 = Oven;\n";
    let aliases = lines(12, |n| format!("using T{n} = T{};", n - 1));
    let project = Project::new(&format!(
        r#"{native}{aliases}T12 make() {{}}
PYBIND11_MODULE(kiln, m) {{ py::class_<Oven>(m, "Oven").def("heat", &heat); m.def("make", &make); }}
//- a.py
import kiln
kiln.make().heat()
def run(oven): oven.heat()
{}run(kiln.Oven())"#,
        "run(None)\n".repeat(70)
    ));
    let warnings = |cursor: &str| project.run(&["def", cursor]).json()["warnings"].to_string();
    assert!(warnings("a.py:2:13").contains("limit of 8 aliases"), "{}", warnings("a.py:2:13"));
    assert!(warnings("a.py:3:21").contains("limit of 64 callers"), "{}", warnings("a.py:3:21"));
    assert_eq!(warnings("a.py:2:6"), "[]");
}

#[test]
fn a_registration_behind_many_wrappers_is_a_gap() {
    let wrappers = lines(30, |n| format!("def wrap{n}(name): wrap{}(name)", n - 1));
    let project = Project::new(&format!(
        "//- a.cc\n{KEY}//- a.py\ndef wrap0(name): register_func(name, f)\n{wrappers}wrap30('a.Far')\nget_global_func('a.Far')"
    ));
    let response = project.run(&["check"]).json();
    assert_eq!(results(&response).len(), 0);
    assert!(response["warnings"].to_string().contains("limit of 24 wrappers"), "{response}");
}
