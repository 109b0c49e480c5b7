use crate::support::*;
use serde_json::json;

const BASE: &str = r#"
//- src/a.cc
TVM_REGISTER_GLOBAL("ir.Declare");
//- python/p/__init__.py
//- python/p/_ffi_api.py
_init_api("ir", __name__)
"#;

fn severities(files: &str) -> Vec<String> {
    field(&Project::new(&format!("{BASE}{files}")).run(&["check"]).json(), "severity")
}

#[test]
fn reports_a_missing_key_with_the_nearest() {
    let project = Project::new(&format!(
        "{BASE}//- python/p/a.py\nfrom . import _ffi_api\n_ffi_api.Decalre()\n#        ^"
    ));
    let found = project.ask(json!({"op": "check"}));
    project.assert_marks(&found);
    assert_eq!(found["results"][0]["suggestions"], json!(["ir.Declare"]));
    let text = project.run(&["check", "--format", "text"]);
    assert!(
        text.stdout.starts_with("error[unresolved-key]: ")
            && text.stdout.contains("--> python/p/a.py:2:10"),
        "{}",
        text.stdout
    );
    assert!(
        project
            .run(&["check", "--format", "vimgrep"])
            .stdout
            .contains("a.py:2:10:error[unresolved-key]")
    );
    assert_eq!(
        (
            text.status,
            project.run(&["check", "src"]).status,
            project.run(&["check", "nowhere"]).status
        ),
        (1, 0, 2)
    );
}

#[test]
fn a_tolerant_look_up_is_a_warning() {
    for files in [
        "//- a.py\nget_global_func('ir.No', allow_missing=True)",
        "//- a.py\ntry:\n  get_global_func('ir.No')\nexcept ValueError: pass",
        "//- python/p/a.py\nfrom . import _ffi_api\nx = hasattr(_ffi_api, 'No')",
        "//- b.cc\nvoid f() { auto* g = Registry::Get(\"ir.No\"); if (g) (*g)(); }",
    ] {
        assert_eq!(severities(files), ["warning"], "{files}");
    }
    assert_eq!(severities("//- b.cc\nvoid f() { (*Registry::Get(\"ir.No\"))(); }"), ["error"]);
}

#[test]
fn raises_no_false_alarm() {
    for files in [
        "//- python/p/a.py\nfrom . import _ffi_api\n_ffi_api.Own = len\n_ffi_api.Own()",
        "//- python/p/a.py\nfrom . import _ffi_api\ndef add(name): setattr(_ffi_api, name, 1)\n@add('Own')\nclass A: pass\n_ffi_api.Own()",
        "//- a.py\nget_global_func('elsewhere.f')",
        "//- a.py\nregister_func('elsewhere.g', len, override=True)\nget_global_func('elsewhere.f')",
        "//- a.py\nget_global_func('ir.codegen_c')\n//- b.cc\nvoid f(string n) { Registry::Register(\"ir.codegen_\" + n); }",
        "//- a.py\nget_global_func('ir.No')  # ffinav: ignore",
        "//- a.py\nget_global_func('ir.No')\n//- .ffinav.toml\ncheck.ignore_keys = ['ir.N*']",
        "//- old/a.py\nget_global_func('ir.No')\n//- .ffinav.toml\ncheck.ignore_paths = ['old/']",
        "//- python/p/a.py\nregister_func('ir.Declare', len, override=True)",
        "//- tests/b.cc\nTVM_REGISTER_GLOBAL(\"ir.Declare\");",
        "//- src/b.cc\n#if A\nTVM_REGISTER_GLOBAL(\"x\");\n#else\nTVM_REGISTER_GLOBAL(\"x\");\n#endif",
    ] {
        assert!(severities(files).is_empty(), "{files}");
    }
}

#[test]
fn reports_duplicates_and_on_request_unused_keys() {
    let project =
        Project::new(&format!("{BASE}//- src/ir/b.cc\nTVM_REGISTER_GLOBAL(\"ir.Declare\");"));
    assert_eq!(field(&project.run(&["check"]).json(), "code"), ["duplicate-key"; 2]);
    assert_eq!(
        field(&Project::shapes().run(&["check", "--unused"]).json(), "key"),
        ["shapes.CircleDiameter"]
    );
}
