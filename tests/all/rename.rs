//! `rename`. In a fixture, `@old` marks where the name `old` is to become `anew`.

use crate::support::*;
use serde_json::{Value, json};

const APPLY: &str = "--format diff | git apply --whitespace=nowarn";

/// Applies the patch, and requires the marked names to have changed, and nothing else.
#[track_caller]
fn check_rename(key: &str, fixture: &str) -> Value {
    let old = key.rsplit(['.', ':']).next().unwrap();
    let mark = format!("@{old}");
    let project = Project::new(&fixture.replace(&mark, old));
    let expected = Project::new(&fixture.replace(&mark, "anew"));
    let response = project.ask(json!({"op": "rename", "key": key, "new_name": "anew"}));
    let other = expected.root.display();
    let output =
        project.shell(&format!("ffinav rename --key {key} anew {APPLY}; diff -r . {other}"));
    assert_eq!((output.status, output.stdout.as_str()), (0, ""), "{}", output.stderr);
    response
}

fn reasons(response: &Value) -> Vec<&str> {
    response["skipped"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["reason"].as_str().unwrap())
        .collect()
}

#[test]
fn changes_each_language_and_leaves_aliases_namesakes_and_bound_code() {
    let response = check_rename(
        "kiln.fire_pot",
        r#"
        //- bind.cc
        void fire_pot(int degrees) {}
        NB_MODULE(kiln, m) { m.def("@fire_pot", &fire_pot, nb::sig("def @fire_pot(degrees, /)")); }
        NB_MODULE(forge, m) { m.def("fire_pot", &fire_pot); }
        //- kiln.pyi
        def @fire_pot(degrees: int, /) -> None: ...
        //- use.py
        import forge, kiln
        from kiln import @fire_pot, @fire_pot as burn
        __all__ = ["@fire_pot"]
        kiln.@fire_pot(1), @fire_pot(2), burn(3), forge.fire_pot(4), getattr(kiln, "@fire_pot")
        "#,
    );
    assert_eq!(reasons(&response), [""; 0]);
}

#[test]
fn changes_schemas_kernels_and_fakes() {
    check_rename(
        "kiln::fire",
        r#"
        //- ops.cc
        TORCH_LIBRARY(kiln, m) { m.def("@fire(Tensor x) -> Tensor"); m.def("@fire.out(Tensor x) -> ()"); }
        TORCH_LIBRARY_IMPL(kiln, CPU, m) { m.impl("@fire", &fire); m.impl("@fire.out", &fire_out); }
        //- use.py
        import torch
        @torch.library.register_fake("kiln::@fire")
        def fire(x): return torch.ops.kiln.@fire.default(x)
        "#,
    );
}

#[test]
fn changes_strings_constants_and_generated_declarations() {
    check_rename(
        "shape.Area",
        r#"
        //- area.cc
        constexpr const char* kKey = "shape.@Area";
        TVM_REGISTER_GLOBAL("shape.@Area").set_body_typed(Area);
        void f() { Registry::Get(kKey); }
        //- api.py
        from typing import TYPE_CHECKING
        _init_api("shape", __name__)
        if TYPE_CHECKING:
            def @Area(radius): ...
        __all__ = ["@Area"]
        //- use.py
        import api
        api.@Area(1), get_global_func("shape.@Area")
        "#,
    );
}

#[test]
fn gives_a_rust_function_an_attribute() {
    let project = Project::new(
        r#"
        //- src/lib.rs
        #[pyfunction]
        pub fn glaze() {}
        #[pymodule]
        fn pots(m: &Bound<'_, PyModule>) -> PyResult<()> { m.add_function(wrap_pyfunction!(glaze, m)?) }
        //- use.py
        import pots
        pots.glaze()
        "#,
    );
    for (target, new) in [("use.py:2:6", "coat"), ("--key pots.coat", "dip")] {
        assert_eq!(project.shell(&format!("ffinav rename {target} {new} {APPLY}")).status, 0);
        let start = format!("#[pyfunction]\n#[pyo3(name = \"{new}\")]\npub fn glaze() {{}}\n");
        assert!(project.read("src/lib.rs").starts_with(&start), "{}", project.read("src/lib.rs"));
        assert!(project.read("use.py").contains(&format!("pots.{new}()")));
    }
}

#[test]
fn lists_what_needs_a_person() {
    let response = check_rename(
        "ir.MakeRing",
        r#"
        //- a.cc
        TVM_REGISTER_GLOBAL("ir.@MakeRing");
        //- use.py
        wanted = ["ir.MakeRing"]
        get_global_func("ir.Make" + "Ring")
        "#,
    );
    assert_eq!(reasons(&response), ["it matches by name only", "its name is composed"]);
}

#[test]
fn refuses_with_the_cause() {
    let project = Project::new(
        r#"
        //- a.cc
        #define BOTH(name) TVM_REGISTER_GLOBAL("ir." #name); TVM_REGISTER_GLOBAL("old." #name)
        #define MAKE(name) TVM_REGISTER_GLOBAL("ir.Make" #name)
        BOTH(Twin);
        MAKE(Ring);
        TVM_REGISTER_GLOBAL("ir.Area");
        "#,
    );
    for (key, new, cause) in [
        ("ir.Area", "Twin", "ir.Twin is taken, at a.cc:3"),
        ("ir.Area", "ir.Size", "only the key's last name"),
        ("ir.Area", "lambda", "a keyword of Python"),
        ("ir.Area", "a\"b", "ASCII letters"),
        ("ir.Twin", "Pair", "cannot be renamed at a.cc:3"),
        ("ir.MakeRing", "Forge", "composed"),
    ] {
        let response = project.ask(json!({"op": "rename", "key": key, "new_name": new}));
        assert_eq!(response["error"]["code"], "cannot_rename", "{response}");
        assert!(response["error"]["message"].as_str().unwrap().contains(cause), "{response}");
        assert_eq!(project.run(&["rename", "--key", key, new]).status, 2);
    }
}

#[test]
fn a_patch_keeps_encodings_line_ends_and_odd_paths() {
    let files = |name: &str| {
        let python = format!("# é\r\nget_global_func('ir.{name}')");
        let wide = format!("\u{feff}/* é */ TVM_REGISTER_GLOBAL(\"ir.{name}\");\r\n");
        let latin = format!("# coding: latin-1\n'é', get_global_func('ir.{name}')\n");
        [
            ("no end \"é\".py", python.clone().into_bytes()),
            ("marked.py", format!("\u{feff}{python}\r\n").into_bytes()),
            ("latin.py", latin.chars().map(|c| c as u8).collect()),
            ("wide.cc", wide.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ]
    };
    let project = Project::new("");
    for (path, bytes) in files("Area") {
        project.write(path, bytes);
    }
    let output = project.shell(&format!("git init -q; ffinav rename --key ir.Area Size {APPLY}"));
    assert_eq!((output.status, output.stderr.as_str()), (0, ""));
    for (path, bytes) in files("Size") {
        assert_eq!(std::fs::read(project.root.join(path)).unwrap(), bytes, "{path}");
    }
}

#[test]
fn a_patch_that_cannot_reach_the_definition_is_refused() {
    let project = Project::new(
        r#"
        //- a.py
        get_global_func('k.a')
        //- ../far/a.cc
        TVM_REGISTER_GLOBAL("k.a");
        "#,
    );
    let output = project.shell("ffinav rename --key k.a b --root . --root ../far --format diff");
    assert_eq!((output.status, output.stdout.as_str()), (2, ""));
    assert!(output.stderr.contains("far/a.cc, and a patch cannot reach"), "{}", output.stderr);
    assert_eq!(
        project.shell("ffinav rename --key k.a b --root .. --format diff | grep -c '^+++'").stdout,
        "2\n"
    );
}

const BLUR: &str = r#"
//- bind.cc
struct Lens { int sharpen() { return 1; } };
PYBIND11_MODULE(pix, m) {
  m.def("blur", [] {});
  py::class_<Lens>(m, "Lens").def(py::init<>()).def("focus", &Lens::sharpen);
}
"#;

fn renamed(files: &str, key: &str, new: &str) -> Value {
    Project::new(&format!("{BLUR}{files}"))
        .ask(json!({"op": "rename", "key": key, "new_name": new}))
}

#[test]
fn accounts_for_every_occurrence_of_the_old_name() {
    for (files, key, reason) in [
        (
            "//- a.py\ndef run(it): it.blur()",
            "pix.blur",
            Some("it is not known what it is asked of"),
        ),
        ("//- a.ipynb\n[\"pix.blur()\"]", "pix.blur", Some("not read as code")),
        ("//- bin/run\nimport pix; pix.blur()", "pix.blur", Some("not read as code")),
        ("//- b.cc\nvoid f(py::object m) { m.attr(\"blur\")(); }", "pix.blur", Some("in a string")),
        ("//- a.py\n'''\n>>> pix.blur()\n'''", "pix.blur", Some("in a string")),
        (
            "//- a.py\nimport pix\nclass Zoom(pix.Lens):\n    def focus(self): pass",
            "pix.Lens.focus",
            Some("it overrides the key"),
        ),
        ("//- a.py\n# blur\ndef run(blur): return blur", "pix.blur", None),
        ("//- a.py\nclass Own:\n    def blur(self): pass\nOwn().blur()", "pix.blur", None),
    ] {
        let response = renamed(files, key, "anew");
        let found = reasons(&response);
        assert_eq!(found.len(), usize::from(reason.is_some()), "{files}: {found:?}");
        assert!(reason.is_none_or(|it| found[0].contains(it)), "{files}: {found:?}");
        assert_eq!(response["complete"], reason.is_none(), "{files}");
    }
}

#[test]
fn keeps_a_variable_that_has_other_values_or_would_be_captured() {
    for (before, after) in [
        (
            "try:\n    from pix import blur\nexcept ImportError:\n    blur = None\nblur()\n",
            "try:\n    from pix import soften as blur\nexcept ImportError:\n    blur = None\nblur()\n",
        ),
        (
            "from pix import blur\ndef run(soften): blur()\n",
            "from pix import soften as blur\ndef run(soften): blur()\n",
        ),
        (
            "from pix import blur\nblur()\ndel blur\n",
            "from pix import soften as blur\nblur()\ndel blur\n",
        ),
    ] {
        let project = Project::new(BLUR);
        project.write("a.py", before);
        let output = project.shell(&format!("ffinav rename --key pix.blur soften {APPLY}"));
        assert_eq!((output.status, project.read("a.py").as_str()), (0, after));
    }
}

#[test]
fn changes_quoted_annotations_and_setters() {
    check_rename(
        "pix.Lens",
        r#"
        //- bind.cc
        PYBIND11_MODULE(pix, m) { py::class_<Glass>(m, "@Lens"); }
        //- a.py
        import pix
        def run(a: "pix.@Lens", b: "list[pix.@Lens] | None"): pass
        "#,
    );
    check_rename(
        "lens.Lens.size",
        r#"
        //- lens.pyx
        cdef class Lens:
            @property
            def @size(self): return 1
            @@size.setter
            def @size(self, value): pass
        "#,
    );
}

#[test]
fn refuses_a_name_that_would_capture_another() {
    for (files, key, new) in [
        ("//- a.py\nfrom pix import *\nlen([])", "pix.blur", "len"),
        (
            "//- a.py\nimport pix\nclass Zoom(pix.Lens):\n    def aim(self): pass",
            "pix.Lens.focus",
            "aim",
        ),
    ] {
        let response = renamed(files, key, new);
        assert_eq!(response["error"]["code"], "cannot_rename", "{response}");
        assert!(response["error"]["message"].as_str().unwrap().contains("a.py:"), "{response}");
    }
}

#[test]
fn a_patch_applies_in_a_subdirectory_of_the_repository() {
    for directory in ["pix", "a"] {
        let project = Project::new("");
        project.write(format!("{directory}/.ffinav.toml"), "");
        project.write(format!("{directory}/k.cc"), "TVM_REGISTER_GLOBAL(\"k.blur\");\n");
        project.write(format!("{directory}/{directory}/use.py"), "get_global_func('k.blur')\n");
        let script =
            format!("git init -q; cd {directory}; ffinav rename --key k.blur anew {APPLY}");
        assert_eq!(project.shell(&script).status, 0);
        assert_eq!(project.shell("grep -r anew * | wc -l").stdout.trim(), "2");
    }
}

#[test]
fn a_terminal_gets_a_long_list_as_a_summary() {
    let project = Project::new(BLUR);
    project.write("notes.txt", "blur\n".repeat(30));
    let command = "ffinav rename --key pix.blur anew --format diff";
    assert_eq!(project.shell(command).stderr.lines().count(), 30);
    project.write("../run.sh", format!("{command} > /dev/null; sleep 60"));
    terminal::Terminal::start(&project, &["sh", "../run.sh"])
        .expect(&["skipped 30 places: it is in text"])
        .expect(&["gives all 30"]);
}
