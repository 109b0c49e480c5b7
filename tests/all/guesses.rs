//! Names that are matched from the native side, and those that must not be.

use crate::support::*;
use serde_json::{Value, json};

const NATIVE: &str = r#"
//- blur.cu
TVM_FFI_DLL_EXPORT_TYPED_FUNC(run, Blur);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(blur_rows, BlurRows);
//- crop.cu
TVM_FFI_DLL_EXPORT_TYPED_FUNC(run, Crop);
//- tank.c
int tank_fill(int litres) { return litres; }
//- kiln.cpp
PYBIND11_MODULE(kiln, m) {
  py::class_<Gas>(m, "Gas").def("preheat_to", f).def("fire", f).def_readonly("type", &Gas::type);
  py::class_<Wood>(m, "Wood").def("preheat_to", f).def("fire", f).def("data_ptr", f)
      .def("order_logs", [](Wood& w) -> Gas* { return nullptr; });
  py::enum_<Heat>(m, "Heat").value("Low", Heat::Low);
}
//- options.cc
constexpr const char* kNoFuse = "npu.no_fuse";
constexpr const char* kPinned = "pinned_buffer";
constexpr const char* kLocal = "local";
TVM_REGISTER_PASS_CONFIG_OPTION(kNoFuse, Bool);
TORCH_LIBRARY(oven, m) { m.def("bake.out(Tensor x) -> Tensor"); }
"#;

fn project(python: &str) -> Project {
    Project::new(&format!("{NATIVE}//- use.py\n{python}"))
}

/// The key and file of each result, all of which must be marked as guesses.
#[track_caller]
fn guesses(python: &str) -> Vec<String> {
    let response = project(python).at_cursor("definition");
    let describe = |result: &Value| {
        assert_eq!(result["by_name"], true, "{python}");
        let file = result["path"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{} {file}", result["key"].as_str().unwrap())
    };
    results(&response).iter().map(describe).collect()
}

#[test]
fn a_distinctive_name_matches_every_export_that_has_it() {
    let both = ["kiln.Gas.preheat_to kiln.cpp", "kiln.Wood.preheat_to kiln.cpp"];
    assert_eq!(guesses("def f(x): x.preheat$0_to(1)"), both);
    assert_eq!(guesses("def f(x): x.blur$0_rows(1)"), ["blur_rows blur.cu"]);
    assert_eq!(guesses("def f(x): x.tank$0_fill(1)"), ["tank_fill tank.c"]);
    assert_eq!(guesses("blur$0_rows(1)"), ["blur_rows blur.cu"]);
}

#[test]
fn a_short_or_common_name_needs_support() {
    assert_eq!(guesses("def f(gas): gas.fi$0re()"), ["kiln.Gas.fire kiln.cpp"]);
    assert_eq!(guesses("Heat = type(lost())\nHeat.L$0ow"), ["kiln.Heat.Low kiln.cpp"]);
    assert_eq!(guesses("def f(x): x.order_logs().ty$0pe"), ["kiln.Gas.type kiln.cpp"]);
    for python in ["x.fi$0re()", "x.dtype.ty$0pe", "x.data$0_ptr()", "x.r$0un()", "x.L$0ow"] {
        assert_eq!(guesses(&format!("def f(x): {python}")), [""; 0], "{python}");
    }
}

#[test]
fn python_or_another_package_explains_a_name_better() {
    for python in [
        "class A:\n  def preheat_to(self): pass\ndef f(x): x.preheat$0_to(1)",
        "class A:\n  def __init__(self): self.preheat_to = 1\ndef f(x): x.preheat$0_to",
        "import other\nother.make().preheat$0_to(1)",
        "import numpy\nnumpy.blur$0_rows(1)",
        "import argparse\nargs = argparse.ArgumentParser().parse_args()\nargs.order$0_logs",
        "import numpy\nnumpy.load('a').order$0_logs",
        "try: import other\nexcept ImportError: other = lost()\nother.tank$0_fill(1)",
        r#"import lazy
lazy.blur$0_rows(1)
//- lazy.py
//- real.py
def blur_rows(): pass"#,
        "import pytest\n@pytest.fixture\ndef blur$0_rows(): pass",
        "def same(f): return f\n@same\ndef blur$0_rows(): pass",
    ] {
        assert_eq!(guesses(python), [""; 0], "{python}");
    }
    let forwarding = "class A:\n  def blur_rows(self, handle): handle.blur$0_rows()";
    assert_eq!(guesses(forwarding), ["blur_rows blur.cu"]);
}

#[test]
fn a_list_of_sources_chooses_among_equal_names() {
    let loaders = "import builder
def cropper(kind):
    sources = []
    for name in ['crop.cu']:
        sources.append(copied(name))
    return builder.recipe(sources).load()
def blurrer(): return builder.recipe([HERE / 'blur.cu']).load()
class Filter:
    def __init__(self): self.module = cropper(1)
    def run(self): ...
";
    for (python, file) in [
        ("    def go(self): self.module.r$0un()", "crop.cu"),
        ("blurrer().r$0un()", "blur.cu"),
        ("def go(module): module.r$0un()\ngo(blurrer())", "blur.cu"),
    ] {
        assert_eq!(guesses(&format!("{loaders}{python}")), [format!("run {file}")], "{python}");
    }
    let loaded = "import tvm_ffi\ntvm_ffi.load_module('a.so').r$0un()";
    assert_eq!(guesses(loaded), ["run blur.cu", "run crop.cu"]);

    let project = project(&format!("{loaders}cropper(1).run()\nblurrer().run()"));
    let request = json!({"op": "references", "file": "blur.cu", "line": 1, "column": 32});
    assert_eq!(project.places(&project.ask(request)), ["blur.cu:1:31", "use.py:12:11"]);
}

#[test]
fn a_stand_in_matches_its_decorators_word_or_else_its_own_name() {
    for (python, found) in [
        ("@native('x')\ndef blur$0_rows(): ...", "blur_rows blur.cu"),
        ("@native('x', symbol='tank_fill')\ndef blur$0_rows(): ...", "tank_fill tank.c"),
        ("@native('x', symbol='tank$0_fill')\ndef raw(): ...", "tank_fill tank.c"),
        ("@native('module_crop')\ndef run(): ...\nr$0un()", "run crop.cu"),
    ] {
        assert_eq!(guesses(&format!("from jit import native\n{python}")), [found], "{python}");
    }
}

#[test]
fn a_string_matches_a_whole_key_or_a_constant() {
    assert_eq!(guesses("OPTIONS = {'npu.no$0_fuse': 1}"), ["npu.no_fuse options.cc"]);
    assert_eq!(guesses("SPLIT = ['oven::ba$0ke.out']"), ["oven::bake options.cc"]);
    assert_eq!(guesses("assert 'pinned$0_buffer' in text"), ["pinned_buffer options.cc"]);
    for python in ["'lo$0cal' in x", "x = 'ba$0ke'", "x = f'{y}pinned$0_buffer'", "'npu.no$0_fuse'"]
    {
        assert_eq!(guesses(python), [""; 0], "{python}");
    }

    let project = project("f.with_attr('pinned_buffer', 1)");
    let request = json!({"op": "references", "file": "options.cc", "line": 2, "column": 25});
    assert_eq!(project.places(&project.ask(request)), ["options.cc:2:23", "use.py:1:14"]);
}

#[test]
fn an_unknown_module_is_chosen_by_the_names_around_its_registrations() {
    check_definition(
        r#"
        //- a.cpp
        #include <pybind11/pybind11.h>
        SECTION(glaze, m) { m.attr("depth") = 1; }
        //                          ^
        SECTION(clay, m) { m.def("knead", f); }
        //- b.cpp
        #include <pybind11/pybind11.h>
        void fill_fire(py::module_& m) { m.attr("depth") = 2; }
        //- use.py
        from kiln import glaze
        glaze.de$0pth
        "#,
    );
}

#[test]
fn a_guess_is_never_an_error() {
    let project = project("def f(x): x.blur_rows(); x.blur_columns()\nKEY = 'npu.no_fusion'");
    assert_eq!(results(&project.ask(json!({"op": "check"}))).len(), 0);
}

#[test]
fn an_empty_answer_says_where_the_route_was_lost() {
    let response = project("def go(module):\n  module.r$0un()").at_cursor("definition");
    let expected = "`run` is exported at blur.cu:1 and 1 more, but its route here is lost at the \
                    parameter `module` of `go`";
    assert_eq!(response["warnings"], json!([expected]));
    let elsewhere = project("def go(module):\n  module.wa$0lk()").at_cursor("definition");
    assert_eq!(elsewhere["warnings"], json!([]));
}

#[test]
fn doctor_counts_what_has_no_use_and_what_is_not_read() {
    let project = project(
        r#"def f(x): x.blur_rows()
//- a.pyx
//- a.metal
//- out/b.cc
//- .gitignore
out/"#,
    );
    symlink::symlink_auto(project.root.join("tank.c"), project.root.join("link.c")).unwrap();
    let report = project.run(&["doctor"]).json();
    assert_eq!((&report["dialects"]["tvm"], &report["unused"]["tvm"]), (&json!(4), &json!(3)));
    assert_eq!(report["unread"], json!({"metal": 1}));
    assert_eq!((&report["ignored"], &report["symbolic_links"]), (&json!(1), &json!(1)));
    let text = project.run(&["doctor", "--format", "text"]).stdout;
    assert!(text.contains("tvm: 4 definitions, 3 with no known use"), "{text}");
}
