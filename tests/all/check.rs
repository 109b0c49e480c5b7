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
        r#"{BASE}//- python/p/a.py
from . import _ffi_api
_ffi_api.Decalre()
#        ^"#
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
        r#"
//- a.py
try:
  get_global_func('ir.No')
except ValueError: pass"#,
        r#"
//- python/p/a.py
from . import _ffi_api
x = hasattr(_ffi_api, 'No')"#,
        "//- b.cc\nvoid f() { auto* g = Registry::Get(\"ir.No\"); if (g) (*g)(); }",
    ] {
        assert_eq!(severities(files), ["warning"], "{files}");
    }
    assert_eq!(severities("//- b.cc\nvoid f() { (*Registry::Get(\"ir.No\"))(); }"), ["error"]);
}

#[test]
fn raises_no_false_alarm() {
    for files in [
        r#"
//- python/p/a.py
from . import _ffi_api
_ffi_api.Own = len
_ffi_api.Own()"#,
        r#"
//- python/p/a.py
from . import _ffi_api
def add(name): setattr(_ffi_api, name, 1)
@add('Own')
class A: pass
_ffi_api.Own()"#,
        "//- a.py\nget_global_func('elsewhere.f')",
        r#"
//- a.py
register_func('elsewhere.g', len, override=True)
get_global_func('elsewhere.f')"#,
        r#"
//- a.py
get_global_func('ir.codegen_c')
//- b.cc
void f(string n) { Registry::Register("ir.codegen_" + n); }"#,
        "//- a.py\nget_global_func('ir.No')  # ffinav: ignore",
        r#"
//- a.py
get_global_func('ir.No')
//- .ffinav.toml
check.ignore_keys = ['ir.N*']"#,
        r#"
//- old/a.py
get_global_func('ir.No')
//- .ffinav.toml
check.ignore_paths = ['old/']"#,
        "//- python/p/a.py\nregister_func('ir.Declare', len, override=True)",
        "//- tests/b.cc\nTVM_REGISTER_GLOBAL(\"ir.Declare\");",
        r#"
//- src/b.cc
#if A
TVM_REGISTER_GLOBAL("x");
#else
TVM_REGISTER_GLOBAL("x");
#endif"#,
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
