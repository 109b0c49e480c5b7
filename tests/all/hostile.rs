//! Bad input, under a cap on memory and time. The other files must still be answered.

use crate::support::*;
use std::os::unix::ffi::OsStrExt;

/// Runs `list`, `refs` and `check` beside a sound file, and gives the warnings of `check`.
#[track_caller]
fn survives(project: &Project) -> String {
    project.write("sound.cc", "TVM_REGISTER_GLOBAL(\"sound\");");
    let capped =
        |command: &str| project.shell(&format!("ulimit -v 8000000 -t 120; ffinav {command}"));
    assert!(field(&capped("list sound").json(), "key").contains(&"sound".to_owned()));
    assert_eq!(capped("refs --key sound").status, 0);
    let check = capped("check --unused");
    assert!(check.status == 0 || check.status == 1, "{}", check.stderr);
    check.json()["warnings"].to_string()
}

fn with_file(path: &str, text: impl AsRef<[u8]>) -> Project {
    let project = Project::new("");
    project.write(path, text);
    project
}

#[test]
fn macros() {
    let bomb: String = (1..40).map(|n| format!("#define M{n} M{} M{}\n", n - 1, n - 1)).collect();
    assert!(
        survives(&with_file("a.cc", format!("#define M0 TVM_REGISTER_GLOBAL(\"x\");\n{bomb}M39")))
            .contains("limit of 2000000 tokens")
    );
    let doubling = format!(
        "#define D(x) x##x\n#define E(x) D(x)\nTVM_REGISTER_GLOBAL({}a{});",
        "E(".repeat(60),
        ")".repeat(60)
    );
    assert!(survives(&with_file("a.cc", doubling)).contains("limit"));
    assert_eq!(
        survives(&with_file(
            "a.h",
            "#include \"a.h\"\n#define AA(x) BB(x) TVM_REGISTER_GLOBAL(x)\n#define BB(x) AA(x)\nAA(BB(1))"
        )),
        "[]"
    );
}

#[test]
fn cycles() {
    let project = Project::new(
        r#"
        //- p/__init__.py
        from .a import *
        //- p/a.py
        from .b import *
        from .b import x, B
        class A(B): pass
        x.y; z.w; A().v
        //- p/b.py
        from .a import *
        from .a import x, A
        class B(A): pass
        //- a.cc
        void f(py::module m) { m.def("f", f); g(m.def_submodule("s")); }
        void g(py::module m) { f(m); }
        //- a.td
        class A : B; class B : A, A; def C : A;
        //- a.cu
        const int a = b, b = a; void f() { k<<<1, a>>>(); }
        //- a.mlir
        t.x loc(#a)
        #a = loc(#a)
        "#,
    );
    assert_eq!(survives(&project), "[]");
    assert_eq!(project.run(&["def", "a.mlir:1:1"]).status, 1);
}

#[test]
fn deep_nesting_in_each_language() {
    for (path, start) in [
        ("a.cc", ""),
        ("a.py", "x = "),
        ("a.pyx", "cdef int x = "),
        ("a.rs", "#[pyclass] "),
        ("a.td", "def A : B<"),
        ("a.mlir", "t.x "),
    ] {
        let warnings = survives(&with_file(
            path,
            format!("{start}{}{}", "(".repeat(100_000), ")".repeat(100_000)),
        ));
        assert!(warnings.contains("limit of 200"), "{path}: {warnings}");
    }
    assert!(
        survives(&with_file("a.py", format!("with (a{}): pass", ".b".repeat(100_000))))
            .contains("limit of 100000 tokens")
    );
    assert_eq!(
        survives(&with_file("a.py", format!("import a\nx = a{}", ".b".repeat(20_000)))),
        "[]"
    );
    survives(&with_file("native_functions.yaml", "[".repeat(100_000)));
}

#[test]
fn one_line_with_many_findings_or_calls() {
    assert_eq!(survives(&with_file("a.mlir", format!("t.x {}", "%a, ".repeat(30_000)))), "[]");
    assert_eq!(
        survives(&with_file(
            "a.cc",
            format!("PYBIND11_MODULE(a, m) {{ m{}; }}", ".attr(\"a\")".repeat(30_000))
        )),
        "[]"
    );
}

#[test]
fn a_file_that_starts_in_mid_declaration() {
    for text in [":]class {", "::T __global__ void f() {"] {
        assert_eq!(survives(&with_file("a.cu", text)), "[]");
    }
}

#[test]
fn tablegen_that_never_ends() {
    let dialect = "def D : Dialect { let name = \"d\"; }\n";
    let loops = "foreach a = 1...99 in ".repeat(9) + "def : Op<D, \"x\">;";
    assert!(
        survives(&with_file("a.td", format!("{dialect}{loops}"))).contains("limit of 10000000")
    );

    let doubling: String =
        (1..60).map(|n| format!("defvar v{n} = v{} # v{};\n", n - 1, n - 1)).collect();
    for text in [
        format!("defvar v0 = \"x\";\n{doubling}def A : Op<D, v59>;"),
        "class R<int n> { string s = R<!add(n, 1)>.s; } def A : Op<D, R<0>.s>;".to_owned(),
        "multiclass M { def O : Op<D, NAME>; defm A : M; defm B : M; } defm X : M;".to_owned(),
        "include \"a.td\"\ndef A : Op<D, !interleave(!listsplat(\"x\", 9999999999), \"\")>;"
            .to_owned(),
        format!("def A : Op<D, \"a\"{}>;", " # \"a\"".repeat(100_000)),
        "let a = 1 in ".repeat(100_000),
    ] {
        survives(&with_file("a.td", format!("{dialect}{text}")));
    }
}

#[test]
fn cython_and_its_templates() {
    let loops =
        format!("{}x = 1\n{}", "{{for a in range(99)}}\n".repeat(9), "{{endfor}}\n".repeat(9));
    assert!(survives(&with_file("a.pxi.in", loops)).contains("limit"));
    assert!(survives(&with_file("a.pxi.in", "{{if a}}".repeat(100_000))).contains("limit"));
    survives(&with_file("a.pxi.in", format!("{{{{py:\na = 'x'\n{}}}}}", "a = a + a\n".repeat(99))));
    survives(&with_file("a.pyx", format!("x = {}y", "<int>".repeat(100_000))));
    survives(&with_file("a.pyx", format!("cdef int {}x", "*".repeat(100_000))));
    let circle = r#"
//- a.pyx
include "b.pxi"
from a cimport *
x.y
//- b.pxi
include "b.pxi"
def f(): g()"#;
    assert_eq!(survives(&Project::new(circle)), "[]");
}

#[test]
fn a_yaml_alias_bomb() {
    let bomb: String = (1..40).map(|n| format!("- &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    assert_eq!(survives(&with_file("native_functions.yaml", format!("- &a0 x\n{bomb}"))), "[]");
}

#[test]
fn odd_files() {
    assert!(survives(&with_file("a.cc", vec![b'x'; 50 << 20])).contains("limit of 16 MiB"));
    assert!(survives(&with_file("a.cc", b"\x7fELF\0\0sound")).contains("is binary"));
    let project = Project::new("");
    assert_eq!(project.shell("mkfifo a.cc .gitignore; ln -s . loop; ln -s b.cc b.cc").status, 0);
    project.write(std::ffi::OsStr::from_bytes(b"\xff.cc"), "");
    assert!(survives(&project).contains("not UTF-8"));
    assert_eq!(project.run(&["def", "a.cc:1:1"]).json()["error"]["code"], "unreadable_file");
}

#[test]
fn files_that_vanish_during_the_walk() {
    let output = Project::shapes().shell(
        "(while [ ! -e stop ]; do mkdir d; touch d/{1..40}.cc; rm -r d; done) &
         for i in $(seq 15); do ffinav def --cache --key shapes.Area --format location; done; touch stop; wait",
    );
    assert_eq!((output.stdout.lines().count(), output.stderr.as_str()), (15, ""));
}

#[test]
fn text_stays_text() {
    let project = with_file(
        "a\x1b[31m\n.cc",
        "// ``` \x1b]0;x\x07\n/* ````\n# title */\nTVM_REGISTER_GLOBAL(\"k`\x1b\"); // \u{9b}\x1b[2J",
    );
    for format in ["json", "text", "vimgrep", "location"] {
        for command in ["def", "hover"] {
            let output = project.run(&[command, "--key", "k`\x1b", "--format", format]);
            assert!(
                output.status == 0 && !output.stdout.contains(['\x1b', '\x07', '\u{9b}']),
                "{:?}",
                output.stdout
            );
        }
    }
    let markdown = project.run(&["hover", "--key", "k`\x1b", "--format", "text"]).stdout;
    assert!(markdown.contains("`````text\n````\n# title\n`````"), "{markdown}");
}

#[test]
fn what_the_search_passes_over() {
    for text in ["CALL(".repeat(100_000), "\\\"".repeat(200_000), "CALL(R\"x(\n".repeat(50_000)] {
        let project = with_file("a.cc", text);
        project.write("a.py", "def f0(n): register_func(n)\n".to_owned() + &wrappers(2000));
        survives(&project);
    }
}

/// A chain of functions, each of which hands its argument to the one before.
fn wrappers(count: usize) -> String {
    (1..count).map(|n| format!("def f{n}(n): f{}(n)\n", n - 1)).collect()
}

#[test]
fn functions_that_all_call_each_other_hide_no_registration() {
    let calls: String = (0..14).map(|n| format!("f{n}(name); ")).collect();
    let circle: String = (0..14).map(|n| format!("def f{n}(name): {calls}\n")).collect();
    let rest = "def add(name): register_func(name, len)\ndef both(name): f0(name); add(name)\nboth('a.Found')";
    assert_eq!(with_file("a.py", circle + rest).keys(), ["a.Found"]);
}
