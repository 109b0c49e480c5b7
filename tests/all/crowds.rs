//! Files with so many items that tables take the place of scans. `benches/growth.py` times such files.

use crate::support::*;
use serde_json::json;

/// More than any list that is scanned.
const MANY: usize = 100;

/// `line` once for each number, which stands for `@`.
fn each(count: usize, line: &str) -> String {
    (0..count).map(|number| line.replace('@', &number.to_string()) + "\n").collect()
}

#[test]
fn a_name_is_looked_up_through_the_right_ones_of_many_aliases() {
    let project = Project::new("");
    let functions = each(MANY, "namespace n@ { int f(int a) { return a; } } namespace a@ = n@;");
    let bindings = r#"namespace outer = a7;
        void other() { namespace local = a1; }
        PYBIND11_MODULE(ext, m) {
          m.def("chained", &outer::f);
          namespace local = a8;
          m.def("local", &local::f);
          using namespace a9;
          m.def("opened", &f);
        }"#;
    project.write("a.cc", functions + bindings);
    for (key, line) in [("ext.chained", 8), ("ext.local", 9), ("ext.opened", 10)] {
        let answer = project.ask(json!({"op": "implementation", "key": key}));
        assert_eq!(Vec::from_iter(results(&answer).iter().map(|it| &it["line"])), [line], "{key}");
    }
}

#[test]
fn a_macro_that_hundreds_of_headers_define_is_taken_from_the_included_one() {
    let project = Project::new("");
    for number in 0..300 {
        let define = format!("#define REG(n) TVM_REGISTER_GLOBAL(\"p{number}.\" #n)");
        project.write(format!("d{number}/m.h"), define);
    }
    project.write("d7/a.cc", "#include \"m.h\"\nREG(F);");
    project.write("d8/a.cc", "#include \"m.h\"\nREG(F);");
    let answer = project.ask(json!({"op": "definition", "key": "p7.F"}));
    assert_eq!(project.places(&answer), ["d7/a.cc:2:1"]);
}

#[test]
fn a_query_that_searches_one_file_for_name_after_name_stops_searching() {
    const NAMES: usize = 400;
    let project = Project::new("");
    let comments = each(5000, "// Nothing of interest stands in the line of the number @.");
    let functions = each(NAMES, "int f@(int a) { return a; }");
    let bindings = each(NAMES, r#"m.def("f@", &f@);"#);
    project.write("a.cc", format!("{comments}{functions}PYBIND11_MODULE(ext, m) {{\n{bindings}}}"));
    project.write("a.py", format!("import ext\n{}ext.f399(1, 2)", each(NAMES, "ext.f@(1)")));
    let searches = project.logged(&["check", "a.py"], "", "needle=Callable").concat();
    assert!(searches.contains(r#""f0""#) && !searches.contains(r#""f399""#), "{searches}");
    assert_eq!(project.places(&project.run(&["check", "a.py"]).json()), ["a.py:402:5"]);
}

#[test]
fn a_change_among_many_declarations_affects_only_its_own() {
    let project = Project::new("");
    let functions = each(MANY, "int f@() { return @; }");
    let bindings = each(MANY, r#"m.def("g@", &f@); m.def("h@", &f@);"#);
    project.write("a.cc", format!("{functions}PYBIND11_MODULE(ext, m) {{\n{bindings}}}"));
    project.write("test_a.py", format!("import ext\n{}", each(MANY, "def test_@(): ext.h@()")));
    let diff = "--- a/a.cc\n+++ b/a.cc\n@@ -71 +71 @@\n-x\n+int f70() { return 70; }\n";
    let answer = project.pipe(&["affected"], diff.as_bytes()).json();
    assert_eq!(field(&answer, "key"), ["ext.g70", "ext.h70", "test_a.py::test_70"]);
}
