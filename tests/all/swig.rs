//! SWIG's interfaces.

use crate::support::*;
use serde_json::json;

const FILES: &str = r#"
//- kiln/oven.h
namespace kiln {
struct Stats { int firings; };
extern Stats stats;
struct Vented { int vents; };
class Oven {
  public:
    void heat(int degrees);
    void Secret();
    void OldName();
  private:
    void hidden();
};
struct FanOven : Oven, Vented {};
template <class T> struct Shelf { T top(); };
Oven* make_oven();
}
//- kiln/oven.cu
#include "oven.h"
__global__ void warm() {}
void kiln::Oven::heat(int degrees) { warm<<<1, 1>>>(); }
//- kiln.i
%module kiln_swig
%{
#include "kiln/oven.h"
%}
%ignore kiln::Oven::Secret;
%rename(new_name) kiln::Oven::OldName;
#ifdef SWIGJAVA
%ignore kiln::Oven::heat;
#endif
%include "kiln/oven.h"
%define SHELF(T) %template(T ## Shelf) kiln::Shelf<kiln::T>; %enddef
SHELF(Oven)
%extend kiln::Oven {
    void cool() { $self->heat(0); }
}"#;

#[test]
fn an_interface_gives_python_what_it_includes() {
    let cases = [
        ("make_$0oven()", "Oven* make_oven"),
        ("make_oven().he$0at(1)", "void heat"),
        ("FanOven().he$0at(1)", "void heat"),
        ("make_oven().ve$0nts", "int vents"),
        ("Oven().new_$0name()", "OldName"),
        ("Oven().Old$0Name()", ""),
        ("Oven().Sec$0ret()", ""),
        ("Oven().hid$0den()", ""),
        ("Oven().co$0ol()", "void cool"),
        ("Oven$0Shelf()", "SHELF(Oven)"),
        ("OvenShelf().t$0op()", "T top"),
        ("cvar.stats.fir$0ings", "int firings"),
    ];
    for (code, line) in cases {
        check_lines("definition", FILES, &[(&format!("import kiln_swig\nkiln_swig.{code}"), line)]);
    }
}

#[test]
fn a_trace_goes_on_from_the_declaration() {
    let project =
        Project::new(&format!("{FILES}\n//- use.py\nimport kiln_swig\nkiln_swig.Oven().he$0at(1)"));
    assert_eq!(field(&project.at_cursor("trace"), "key").last().unwrap(), "warm");
}

#[test]
fn a_snapshot_sees_a_change_in_an_included_header() {
    let project = Project::new(FILES);
    project.run(&["cache", "build"]);
    project.write("kiln/oven.h", project.read("kiln/oven.h").replace("make_oven", "build_oven"));
    let found = |key: &str| results(&project.run(&["def", "--key", key]).json()).len();
    assert_eq!([found("kiln_swig.make_oven"), found("kiln_swig.build_oven")], [0, 1]);
}

#[test]
fn a_module_is_open_and_is_not_renamed() {
    check_findings(FILES, &[("//- use.py\nimport kiln_swig\nkiln_swig.new_intArray(3)", "")]);
    let request = json!({"op": "rename", "key": "kiln_swig.make_oven", "new_name": "build"});
    assert_eq!(Project::new(FILES).batch(&[], &[request])[0]["error"]["code"], "cannot_rename");
}

#[test]
fn an_interface_for_another_language_has_no_keys() {
    let project =
        Project::new("//- kiln.i\n%module kiln\n%pragma(java) jniclasscode=%{ %}\nint fire(int);");
    assert!(project.keys().is_empty());
}
