//! Build files name modules and namespaces.

use crate::support::*;
use serde_json::{Value, json};

const SOURCES: &str = r#"
//- csrc/scan/bind.cpp
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", &scan); }
//- csrc/norm/bind.cpp
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", &norm); }
"#;

#[test]
fn each_kind_of_build_file_names_a_module() {
    for build in [
        "//- setup.py\nCUDAExtension('pkg.norm', ['csrc/norm/bind.cpp'])",
        r#"
//- setup.py
import glob, os
here = os.path.dirname(__file__)
files = ['x.cu']
files += glob.glob(os.path.join(here, 'csrc', 'norm', '*.cpp'))
make(name='norm', sources=files)"#,
        r#"
//- setup.py
from pathlib import Path
files = []
files.extend(str(path) for path in (Path(__file__).parent / 'csrc/norm').rglob('*.cpp'))
Extension('norm', sources=files)"#,
        r#"
//- tools/jit.py
from torch.utils.cpp_extension import load
load(name='norm', sources=[f'{ROOT}/norm/{name}' for name in ['bind.cpp']])"#,
        r#"
//- CMakeLists.txt
set(FILES a.cu) # csrc/scan/bind.cpp
if(X)
  list(APPEND FILES "${CMAKE_CURRENT_SOURCE_DIR}/csrc/norm/bind.cpp")
endif()
pybind11_add_module(norm ${FILES})
add_library(part STATIC csrc/scan/bind.cpp)"#,
        r#"
//- csrc/norm/CMakeLists.txt
file(GLOB_RECURSE FILES *.cpp)
add_library(a MODULE)
target_sources(a PRIVATE ${FILES})
set_target_properties(a PROPERTIES OUTPUT_NAME norm)"#,
        "//- CMakeLists.txt\nset(NAME norm)\nadd_subdirectory(csrc/norm)\n//- csrc/norm/CMakeLists.txt\nadd_library(${NAME} MODULE bind.cpp)",
        r#"
//- CMakeLists.txt
function(own_module stem)
  nanobind_add_module(no${stem} ${ARGN})
endfunction()
file(GLOB_RECURSE FILES csrc/*.cpp)
list(FILTER FILES EXCLUDE REGEX "scan")
own_module(rm ${FILES})"#,
        r#"
//- CMakeLists.txt
pybind11_add_module(a csrc/norm/bind.cpp)
set_property(TARGET a PROPERTY OUTPUT_NAME norm)
set_target_properties(a PROPERTIES ARCHIVE_OUTPUT_NAME other)"#,
        "//- csrc/norm/meson.build\nfiles = ['bind.cpp']\npy.extension_module('norm', files, install: true)",
        "//- csrc/norm/BUILD.bazel\npybind_extension(name = \"norm\", srcs = glob([\"*.cpp\"]))",
        "//- setup.py\nCUDAExtension('norm', ['csrc/norm/bind.cu'])",
        r#"
//- csrc/common.cpp
//- tools/build.py
import os
def below(top):
    return [os.path.join(path, name) for path, _, names in os.walk(top) for name in names]
def extension(root):
    return Extension(name='norm', sources=[root / 'common.cpp'] + below(root / 'norm'))"#,
        "//- cmake/own.cmake\ndefine_extension(NAME norm SOURCES csrc/norm/bind.cpp)",
    ] {
        let project = Project::new(&format!("{SOURCES}{build}"));
        assert_eq!(project.keys(), ["*.forward", "norm.forward"], "{build}");
    }
}

#[test]
fn a_decorator_that_lists_sources_names_no_module() {
    let test = r#"
//- test.py
@each('path', ['csrc/norm/bind.cpp'])
def test(path): pass"#;
    assert_eq!(Project::new(&format!("{SOURCES}{test}")).keys(), ["*.forward", "*.forward"]);
}

#[test]
fn a_use_of_a_named_module_is_certain_and_has_one_answer() {
    let setup = r#"
//- setup.py
files = ['csrc/scan/bind.cpp']
Extension('scan', files)
files = ['csrc/norm/bind.cpp']
Extension('norm', files)
"#;
    for python in [
        "import norm\nnorm.for$0ward()",
        "from torch.utils import cpp_extension\ncpp_extension.load('norm', x).for$0ward()",
    ] {
        let project = Project::new(&format!("{SOURCES}{setup}//- use.py\n{python}"));
        let response = project.at_cursor("definition");
        assert_eq!(project.places(&response), ["csrc/norm/bind.cpp:1:51"]);
        assert_eq!(response["results"][0]["by_name"], Value::Null);
        let open = project.ask(json!({"op": "definition", "key": "*.forward"}));
        assert_eq!(field(&open, "key"), ["norm.forward", "scan.forward"]);
    }
}

#[test]
fn a_namespace_may_be_pasted_to_a_suffix() {
    let files = r#"
//- ops.cpp
#define GLUE_(a, b) a##b
#define GLUE(a, b) GLUE_(a, b)
TORCH_LIBRARY_FRAGMENT(GLUE(TORCH_EXTENSION_NAME, _cache), m) { m.def("swap(Tensor x) -> ()"); }
//- use.py
import torch
torch.ops._C_cache.sw$0ap(1)
torch.library.register_fake("_C_cache::swap", f)
"#;
    let built = "//- CMakeLists.txt\nadd_library(_C MODULE ops.cpp)";
    for (build, key) in [("", "*_cache::swap"), (built, "_C_cache::swap")] {
        let project = Project::new(&format!("{files}{build}"));
        assert_eq!(field(&project.at_cursor("references"), "key"), [key; 3]);
        let open = project.ask(json!({"op": "definition", "key": "*_cache::swap"}));
        assert_eq!(field(&open, "key"), [key]);
    }
}

#[test]
fn maturin_says_which_package_a_module_is_in() {
    check_definition(
        r#"
        //- pyproject.toml
        [tool.maturin]
        module-name = "loom._core"
        manifest-path = "crates/b/Cargo.toml"
        //- crates/a/src/lib.rs
        #[pymodule]
        mod _core { #[pyfunction] fn weave() {} }
        //- crates/b/src/lib.rs
        #[pymodule]
        mod _core { #[pyfunction] fn weave() {} }
        //                           ^
        //- python/loom/__init__.py
        from ._core import we$0ave
        "#,
    );
}

#[test]
fn a_half_written_build_file_is_read_as_far_as_it_goes() {
    let builds = r#"
//- CMakeLists.txt
add_library(norm MODULE csrc/norm/bind.cpp)
set(A "${B
//- pyproject.toml
[tool.maturin
//- setup.py
Extension('scan', ["#;
    assert_eq!(Project::new(&format!("{SOURCES}{builds}")).keys(), ["*.forward", "norm.forward"]);
}

#[test]
fn each_of_several_scripts_names_only_the_sources_that_it_lists() {
    let project = Project::new("");
    let load = |name: &str, source: &str| {
        format!(
            "from torch.utils.cpp_extension import load\nload(name='{name}', sources=[{source}])"
        )
    };
    for directory in ["beside", "apart", "computed"] {
        let binding = "PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def(\"run\", &run); }";
        project.write(format!("{directory}/bind.cpp"), binding);
    }
    project.write("beside/jit.py", load("one", "'bind.cpp'"));
    project.write("tools/two.py", load("two", "'../apart/bind.cpp'"));
    project.write("tools/three.py", load("three", "f'{ROOT}/computed/bind.cpp'"));
    for (module, directory) in [("one", "beside"), ("two", "apart"), ("three", "computed")] {
        let key = format!("{module}.run");
        let response = project.ask(json!({"op": "definition", "key": key}));
        assert_eq!(project.places(&response), [format!("{directory}/bind.cpp:1:51")]);
    }
}
