//! `affected`: from a diff to keys and tests.

use crate::support::*;
use serde_json::{Value, json};

const TREE: &str = r#"
//- src/math.cuh
#define HALF 0.5f
constexpr int kRows = 4;
struct Scale { __device__ float of(float x) { return x * HALF; } };
//- src/k.cu
#include "math.cuh"
// Wet or dry.
__global__ void wet(float* x) { x[0] = Scale().of(x[0]); }
__global__ void dry(float* x) { x[kRows] = 0; }
void soak(float* x) { wet<<<1, 1>>>(x); }
void air(float* x) { dry<<<1, 1>>>(x); }
PYBIND11_MODULE(clay, m) {
  m.def("soak", &soak);
  m.def("air", &air);
}
//- jit/glaze.cu
void run(TensorView x) { paint(x); }
TVM_FFI_DLL_EXPORT_TYPED_FUNC(run, run);
//- pkg/__init__.py
from .wash import rinse as wash
//- pkg/wash.py
import clay
LIMIT = compute(3)
def rinse(x):
    return clay.soak(x)
//- pkg/glaze.py
def glaze(x):
    return load(["jit/glaze.cu"]).run(x)
def unused(): pass
//- tests/conftest.py
import pytest, clay
@pytest.fixture
def dried():
    return clay.air(0)
//- tests/test_a.py
import pkg
def test_wash():
    pkg.wash(0)
//- tests/test_b.py
from pkg.glaze import glaze
class TestPots:
    def test_dry(self, dried): pass
    def test_run(self): subprocess.run("ls")
def test_glaze(): glaze(0)
//- CMakeLists.txt
project(clay)
//- README.md
Clay
"#;

/// A diff in which the line of a file that has some text was another.
fn diff(project: &Project, path: &str, text: &str) -> String {
    let file = project.read(path);
    let (line, number) = file.lines().zip(1..).find(|(line, _)| line.contains(text)).unwrap();
    format!(
        "diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -{number} +{number} @@\n-{line} \n+{line}\n"
    )
}

fn summary(response: &Value) -> String {
    let mut names: Vec<String> =
        field(response, "key").iter().map(|it| it.replace("tests/", "")).collect();
    names.extend((response["complete"] == false).then(|| "short".to_owned()));
    names.join(" ")
}

#[test]
fn a_change_reaches_its_keys_and_tests_and_no_others() {
    let wash = "wet clay.soak test_a.py::test_wash";
    let cases = [
        ("src/math.cuh", "#define HALF", wash),
        ("src/math.cuh", "struct Scale", wash),
        ("src/math.cuh", "kRows", "dry clay.air test_b.py::TestPots::test_dry"),
        ("src/k.cu", "m.def(\"soak\"", "clay.soak test_a.py::test_wash"),
        ("src/k.cu", "// Wet", ""),
        (
            "src/k.cu",
            "#include",
            "wet dry clay.soak clay.air test_a.py::test_wash test_b.py::TestPots::test_dry",
        ),
        ("jit/glaze.cu", "paint", "run test_b.py::test_glaze"),
        ("tests/test_b.py", "subprocess", "test_b.py::TestPots::test_run"),
        (
            "pkg/wash.py",
            "LIMIT",
            "test_a.py::test_wash test_b.py::TestPots::test_dry test_b.py::TestPots::test_run test_b.py::test_glaze",
        ),
        ("pkg/glaze.py", "unused", "short"),
        ("CMakeLists.txt", "project", "short"),
        ("README.md", "Clay", ""),
    ];
    let project = Project::new(TREE);
    let found = cases.map(|(path, text, _)| {
        (
            path,
            text,
            summary(&project.ask(json!({"op": "affected", "input": diff(&project, path, text)}))),
        )
    });
    let wrong: Vec<_> = found.iter().zip(cases).filter(|(found, case)| found.2 != case.2).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_recipe_runs_the_selected_files_or_else_everything() {
    let project = Project::new(TREE);
    let page = include_str!("../../docs/affected.md");
    let recipe = page.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    let committed = project.shell("git init -qb main && git add . && git -c user.name=a -c user.email=a@a.example commit -qm a");
    assert_eq!(committed.status, 0, "{}", committed.stderr);
    project.write("../bin/pytest", "#!/bin/sh\necho pytest \"$@\"");
    let run = || {
        project
            .shell(&format!("chmod +x ../bin/*; PATH=$HOME/bin:$PATH\n{recipe}"))
            .stdout
            .replace(project.root.to_str().unwrap(), "")
    };
    assert_eq!(run(), "");
    project.write("src/k.cu", project.read("src/k.cu").replace("x[0] = Scale", "x[1] = Scale"));
    assert_eq!(run(), "pytest /tests/test_a.py\n");
    project.shell("git rm -q pkg/glaze.py");
    assert_eq!(run(), "pytest\n");
}

#[test]
fn a_removed_line_and_a_diff_as_people_save_it() {
    let project = Project::new(TREE);
    let clean = "--- a/pkg/wash.py\n+++ b/pkg/wash.py\n@@ -4 +3,0 @@\n-    check(x)\n";
    let wide: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let others =
        [clean.to_owned(), clean.replace('\n', "\r\n"), clean.replace("-    c", "\x1b[31m-    c")];
    for saved in others.map(String::into_bytes).into_iter().chain([wide]) {
        assert_eq!(summary(&project.pipe(&["affected"], &saved).json()), "test_a.py::test_wash");
    }
}

#[test]
fn a_diff_of_another_tree_is_an_error() {
    let project = Project::new(TREE);
    let fitting = diff(&project, "src/k.cu", "void soak");
    let cases = [
        (fitting.replace("+void", "+int"), "line 5 of"),
        (fitting.replace("k.cu", "j.cu"), "there is no file"),
        ("hello".to_owned(), "no unified diff"),
    ];
    for (input, cause) in cases {
        let output = project.pipe(&["affected"], input.as_bytes());
        assert!(output.status == 2 && output.stderr.contains(cause), "{cause}: {}", output.stderr);
    }
}
