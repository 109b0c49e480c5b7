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
        "//- setup.py\nimport glob, os\nhere = os.path.dirname(__file__)\nfiles = ['x.cu']
files += glob.glob(os.path.join(here, 'csrc', 'norm', '*.cpp'))\nmake(name='norm', sources=files)",
        "//- setup.py\nfrom pathlib import Path\nfiles = []
files.extend(str(path) for path in (Path(__file__).parent / 'csrc/norm').rglob('*.cpp'))
Extension('norm', sources=files)",
        "//- tools/jit.py\nfrom torch.utils.cpp_extension import load
load(name='norm', sources=[f'{ROOT}/norm/{name}' for name in ['bind.cpp']])",
        "//- CMakeLists.txt\nset(FILES a.cu) # csrc/scan/bind.cpp\nif(X)
  list(APPEND FILES \"${CMAKE_CURRENT_SOURCE_DIR}/csrc/norm/bind.cpp\")\nendif()
pybind11_add_module(norm ${FILES})\nadd_library(part STATIC csrc/scan/bind.cpp)",
        "//- csrc/norm/CMakeLists.txt\nfile(GLOB_RECURSE FILES *.cpp)\nadd_library(a MODULE)
target_sources(a PRIVATE ${FILES})\nset_target_properties(a PROPERTIES OUTPUT_NAME norm)",
        "//- cmake/own.cmake\ndefine_extension(NAME norm SOURCES csrc/norm/bind.cpp)",
    ] {
        let project = Project::new(&format!("{SOURCES}{build}"));
        assert_eq!(project.keys(), ["*.forward", "norm.forward"], "{build}");
    }
}

#[test]
fn a_decorator_that_lists_sources_names_no_module() {
    let test = "//- test.py\n@each('path', ['csrc/norm/bind.cpp'])\ndef test(path): pass";
    assert_eq!(Project::new(&format!("{SOURCES}{test}")).keys(), ["*.forward", "*.forward"]);
}

#[test]
fn a_use_of_a_named_module_is_certain_and_has_one_answer() {
    let setup = "//- setup.py\nfiles = ['csrc/scan/bind.cpp']\nExtension('scan', files)
files = ['csrc/norm/bind.cpp']\nExtension('norm', files)\n";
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
    let builds = "//- CMakeLists.txt\nadd_library(norm MODULE csrc/norm/bind.cpp)\nset(A \"${B
//- pyproject.toml\n[tool.maturin\n//- setup.py\nExtension('scan', [";
    assert_eq!(Project::new(&format!("{SOURCES}{builds}")).keys(), ["*.forward", "norm.forward"]);
}
