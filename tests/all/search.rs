//! What a stateless query passes over, and what it must not.

use crate::support::*;
use serde_json::json;

const HEADER: &str = r#"
//- m.h
#define CHECK(x) if (!(x)) fail(#x)
#define STR(x) #x
#define EACH(apply, a) apply(a)
#define REG(n) TVM_REGISTER_GLOBAL("k." #n)"#;

#[test]
fn a_call_that_only_looks_like_an_idle_statement() {
    for code in [
        "TVM_REGISTER_GLOBAL(\"k.\" // first;\n STR(area));",
        "TVM_REGISTER_GLOBAL(\"k.\" /* a;\n // b */\n STR(area));",
        "TVM_REGISTER_GLOBAL(\"k.\"\n#define X ;\n STR(area));",
        "TVM_REGISTER_GLOBAL(\"k.\" // a \\\n b;\n STR(area));",
        "int a;\nEACH(REG, area);",
        "int a;\nREG(area);",
        "#define OWN(n) REG(n)\nint a;\nOWN(area);",
        "TVM_REGISTER_GLOBAL(\"k.ar\" // a,\n \"ea\");",
        "const char* key = // (\n \"k.area\";\nTVM_REGISTER_GLOBAL(key);",
    ] {
        for name in ["a.cc", "a.h"] {
            let project = Project::new(&format!(
                r#"{HEADER}
//- {name}
{code}"#
            ));
            let response = project.ask(json!({"op": "definition", "key": "k.area"}));
            assert_eq!(field(&response, "key"), ["k.area"], "{name}: {code}");
        }
    }
}

#[test]
fn a_common_word_in_checks_and_messages_opens_no_file_again() {
    let project = Project::new(&format!(
        r#"{HEADER}
//- a.cc
PYBIND11_MODULE(ext, m) {{ m.def("size", &size); }}
//- b.cc
void f() {{ CHECK(x.size() > 0); fail("size is wrong"); visit("size", x.value()); g("a.size.b"); }}
//- use.py
import ext
ext.size()"#
    ));
    let read = project.logged(&["def", "use.py:2:5"], "", ": read ");
    assert!(matches!(&read[..], [only] if only.contains("a.cc")), "{read:?}");
}

#[test]
fn a_common_attribute_of_an_unknown_object_is_not_searched_for_in_native_code() {
    let project = Project::new(
        r#"
        //- a.cc
        PYBIND11_MODULE(ext, m) { py::class_<A>(m, "A").def("float", &A::f); }
        //- use.py
        def f(x): x.float()
        "#,
    );
    let passes = project.logged(&["def", "use.py:1:13"], "", ": pass ");
    assert!(matches!(&passes[..], [for_callers] if for_callers.contains("python")), "{passes:?}");
}

#[test]
fn a_path_below_a_directory_that_is_no_package() {
    let fixture = r#"
//- a.cc
PYBIND11_MODULE(ext, m) { m.def("fire_kiln", &f); }
//- top/inner/deep/m.py
//- top/inner/n.py
//- top/o.py
//- use.py
from top.inner.deep.lost import x
x.$0fire_kiln"#;
    check_definition(fixture);
}

#[test]
fn a_package_with_many_stars() {
    let project = Project::new(
        r#"
        //- a.cc
        PYBIND11_MODULE(ext, m) { m.def("f", &f); m.def("g", &g); }
        TVM_REGISTER_GLOBAL("k.H");
        //- use.py
        import p
        p.f
        p.g
        p.H
        "#,
    );
    project.write(
        "p/__init__.py",
        String::from_iter((0..40).map(|n| format!("from .m{n} import *\n"))),
    );
    (0..40).for_each(|n| project.write(format!("p/m{n}.py"), "from . import *\n"));
    project.write("p/m3.py", "from ext import f\n");
    project.write("p/m4.py", "from .inner import *\n");
    project.write("p/inner.py", "from ext import g\n");
    project.write("p/m5.py", "_init_api('k', __name__)\n");
    for (line, key) in [(2, "ext.f"), (3, "ext.g"), (4, "k.H")] {
        let request = json!({"op": "definition", "file": "use.py", "line": line, "column": 3});
        assert_eq!(field(&project.ask(request), "key"), [key]);
    }
}

#[test]
fn a_batch_keeps_the_indexes_of_many_small_roots() {
    let project = Project::new("");
    let mut requests = String::new();
    for number in (0..8).cycle().take(24) {
        project.write(format!("r{number}/a.cc"), "TVM_REGISTER_GLOBAL(\"k\");");
        requests += &format!("{}\n", json!({"op": "list", "roots": [format!("r{number}")]}));
    }
    assert_eq!(project.logged(&["query", "--no-cache"], &requests, ": walk ").len(), 8);
}

#[test]
fn checking_a_file_takes_no_more_passes_for_more_keys() {
    let passes = |count: usize| {
        let project = Project::new("//- a.cc\nvoid f();");
        let schemas = (0..count).map(|n| format!("- func: op{n}x(Tensor a) -> Tensor\n"));
        project.write("native_functions.yaml", String::from_iter(schemas));
        project.logged(&["check", "native_functions.yaml"], "", ": pass ").len()
    };
    let few = passes(2);
    assert!(few > 0);
    assert_eq!(passes(50), few);
    assert!(passes(1500) <= few);
}

#[test]
fn an_included_path_and_an_attribute_are_no_names() {
    let project = Project::new(
        r#"//- m.h
#define API __attribute__((visibility("default")))
#define MAKE(n) API int make_##n() { return 0; }
//- a.cc
PYBIND11_MODULE(ext, m) { m.def("default", &f); m.def("utils", &g); }
//- b.cc
#pragma once
#include "../utils.h"
MAKE(pot)
//- use.py
import ext
ext.default()
ext.utils()"#,
    );
    for cursor in ["use.py:2:5", "use.py:3:5"] {
        let read = project.logged(&["def", cursor], "", ": read ").join("\n");
        assert!(read.contains("a.cc") && !read.contains("b.cc"), "{read}");
    }
}

#[test]
fn checking_a_header_takes_no_more_passes_for_more_kernels() {
    let passes = |count: usize| {
        let project = Project::new("");
        let each = |line: fn(usize) -> String| String::from_iter((0..count).map(line));
        project.write("k.h", each(|n| format!("inline Tensor fire{n}x(Tensor x) {{}}\n")));
        let kernels = each(|n| format!("m.impl(\"op{n}x\", &fire{n}x);\n"));
        let schemas = each(|n| format!("m.def(\"op{n}x(Tensor x, int n) -> Tensor\");\n"));
        let library = format!("TORCH_LIBRARY_IMPL(kiln, CPU, m) {{ {kernels} }}");
        project.write("k.cc", format!("#include \"k.h\"\n{library}"));
        project.write("s.cc", format!("TORCH_LIBRARY(kiln, m) {{ {schemas} }}"));
        project.write("native_functions.yaml", "- func: add(Tensor a) -> Tensor\n");
        assert_eq!(results(&project.run(&["check", "k.h"]).json()).len(), count);
        project.logged(&["check", "k.h"], "", ": pass ").len()
    };
    assert_eq!(passes(20), passes(2));
}

#[test]
fn checking_a_header_reads_no_binding_of_another_class() {
    let project = Project::new(
        r#"
        //- oven.h
        struct Oven { Oven(); int size(); int heat() { return 1; } };
        //- b.cc
        PYBIND11_MODULE(ext, m) { py::class_<Pot>(m, "Pot")
        .def("size", &Pot::size).def("heat", &Pot::heat); }
        "#,
    );
    let read = project.logged(&["check", "oven.h"], "", ": read ");
    assert!(matches!(&read[..], [only] if only.contains("oven.h")), "{read:?}");
}

#[test]
fn a_module_that_is_named_like_a_native_function_is_no_suspect() {
    let project = Project::new(
        r#"
        //- a.cc
        PYBIND11_MODULE(ext, m) { m.def("clay", &f); }
        //- other.cc
        void g() {}
        //- use.py
        import clay
        clay.knead()
        "#,
    );
    let read = project.logged(&["check", "use.py"], "", ": read ").join("\n");
    assert!(read.contains("a.cc") && !read.contains("other.cc"), "{read}");
}

/// The names of the files that a stateless query reads.
fn files_read(project: &Project, arguments: &[&str]) -> Vec<String> {
    let name = |line: &String| {
        let path = line.split('"').nth_back(1).unwrap();
        path.rsplit('/').next().unwrap().to_owned()
    };
    let mut names: Vec<String> =
        project.logged(arguments, "", ": read ").iter().map(name).collect();
    names.sort();
    names
}

#[test]
fn what_stands_around_a_table_of_numbers_is_found() {
    let numbers = "0x7f, 0x45, 76, -70, 1.5e3f,\n".repeat(5000);
    for (before, after) in [
        ("TVM_REGISTER_GLOBAL(\"k.area\");\nchar table[] = {", "};"),
        ("char table[] = {", "0};\nTVM_REGISTER_GLOBAL(\"k.area\");"),
        ("char table[] = { // rows,", "0}; REG(area);"),
        ("#define ROWS 1,", "0; REG(area);"),
        ("int table[] = {", "REG(area), 1, 2};"),
    ] {
        let project = Project::new(HEADER);
        project.write("a.cc", format!("{before}\n{numbers}{after}"));
        let response = project.ask(json!({"op": "definition", "key": "k.area"}));
        assert_eq!(field(&response, "key"), ["k.area"], "{before} … {after}");
    }
}

#[test]
fn numbers_that_a_macro_makes_names_of_are_no_table() {
    let project = Project::new("");
    let sizes = String::from_iter((100..140).map(|size| format!("{size}, ")));
    let table = "0x7f, 0x45, 76, 70,\n".repeat(5000);
    let define = "#define SECOND(a, b, ...) TVM_REGISTER_GLOBAL(\"k.tile\" #b)";
    project.write("a.cc", format!("{define}\nSECOND({sizes}0);\nchar table[] = {{{table}}};"));
    let response = project.ask(json!({"op": "definition", "key": "k.tile101"}));
    assert_eq!(field(&response, "key"), ["k.tile101"]);
}

#[test]
fn a_word_in_a_sentence_of_python_is_no_piece_of_a_key() {
    let project = Project::new(
        r#"
        //- joined.py
        register_func("k.Get" + "Area", f)
        //- prose.py
        def f(x):
            """Get the size."""
            print(f"{x} Get {x}", x == "a" and Get)
        "#,
    );
    assert_eq!(files_read(&project, &["def", "--key", "k.GetArea"]), ["joined.py"]);
    let response = project.ask(json!({"op": "definition", "key": "k.GetArea"}));
    assert_eq!(field(&response, "key"), ["k.GetArea"]);
}

#[test]
fn a_schema_after_a_blank_is_no_sentence() {
    for schema in [r#"" blur (Tensor x) -> Tensor""#, r#""""blur (Tensor x) -> Tensor""""#] {
        let project = Project::new("");
        project.write(
            "a.py",
            format!("import torch\nlib = torch.library.Library('k', 'DEF')\nlib.define({schema})"),
        );
        let response = project.ask(json!({"op": "definition", "key": "k::blur"}));
        assert_eq!(field(&response, "key"), ["k::blur"], "{schema}");
    }
}

#[test]
fn a_namespace_a_directory_and_a_used_template_declare_nothing() {
    let project = Project::new(
        r#"
        //- a.cc
        PYBIND11_MODULE(ext, m) { m.def("f", &blur<float>); }
        //- general.h
        template <class T> void blur(T x) {}
        //- special.h
        template <> void blur<Box<int>>(Box<int> x) {}
        //- scope.h
        namespace blur { int a; }
        //- directory.h
        #include <gpu/blur/rows.h>
        //- user.h
        void g(const other::blur<void(int)>& x);
        "#,
    );
    let read = files_read(&project, &["impl", "--key", "ext.f"]);
    assert_eq!(read, ["a.cc", "general.h", "special.h"]);
}

#[test]
fn a_constant_that_holds_a_name_is_looked_for_only_in_binding_code() {
    let project = Project::new(
        r#"
        //- names.h
        const char* kiln = "fire";
        //- a.cc
        PYBIND11_MODULE(ext, m) { m.def(kiln, &f); }
        //- b.cc
        namespace kiln { void g() { kiln::h(kiln); } }
        "#,
    );
    assert_eq!(files_read(&project, &["def", "--key", "ext.fire"]), ["a.cc", "names.h"]);
    let response = project.ask(json!({"op": "definition", "key": "ext.fire"}));
    assert_eq!(field(&response, "key"), ["ext.fire"]);
}

#[test]
fn only_the_head_of_a_string_in_a_macro_is_a_name() {
    let project = Project::new(
        r#"
        //- a.cc
        TORCH_LIBRARY(k, m) { m.def(TORCH_SELECTIVE_SCHEMA("k::" "scale(Tensor x) -> Tensor")); }
        //- b.cc
        TORCH_LIBRARY_FRAGMENT(k, m) { m.def(TORCH_SELECTIVE_SCHEMA("k::blur(float scale) -> ()")); }
        "#,
    );
    assert_eq!(files_read(&project, &["def", "--key", "k::scale"]), ["a.cc"]);
}

#[test]
fn a_class_is_looked_for_only_where_something_is_registered() {
    let project = Project::new(
        r#"
        //- a.cc
        Pot make();
        PYBIND11_MODULE(ext, m) { m.def("make", &make); }
        //- b.cc
        void bind(py::module_& m) { py::class_<Pot>(m, "Pot").def("heat", &Pot::heat); }
        //- user.cc
        // See PyTorch's setup.py.
        void fill(Pot& pot) { log("heat"); }
        //- use.py
        import ext
        ext.make().heat
        "#,
    );
    assert_eq!(files_read(&project, &["def", "use.py:2:12"]), ["a.cc", "b.cc"]);
}

#[test]
fn a_file_that_has_the_pieces_of_a_key_and_not_the_key_is_read_no_further() {
    let project = Project::new(
        r#"
        //- a.cc
        TVM_REGISTER_GLOBAL("k.area");
        //- b.cc
        #define REG(a, b) TVM_REGISTER_GLOBAL(#a "." #b)
        REG(area, k);
        "#,
    );
    let arguments = ["def", "--key", "k.area"];
    assert_eq!(files_read(&project, &arguments), ["a.cc"]);
    let ruled_out = project.logged(&arguments, "", ": ruled out ");
    assert!(matches!(&ruled_out[..], [only] if only.contains("b.cc")), "{ruled_out:?}");
}

#[test]
fn a_file_that_is_ruled_out_for_one_key_answers_for_the_next() {
    let project = Project::new(
        r#"
        //- b.cc
        #define REG(a, b) TVM_REGISTER_GLOBAL(#a "." #b).set_body_typed(Fire)
        void Fire() {}
        REG(area, k);
        "#,
    );
    let ask = |key: &str| format!("{}\n", json!({"op": "implementation", "key": key}));
    let requests = ask("k.area") + &ask("area.k");
    let mut command = project.command(BINARY);
    let output = run(command.args(["query", "--no-cache"]), requests.as_bytes()).stdout;
    let places = |line: &str| project.places(&serde_json::from_str(line).unwrap());
    assert_eq!(Vec::from_iter(output.lines().map(places)), [vec![], vec!["b.cc:2:6"]]);
}

#[test]
fn a_body_is_not_looked_for_in_comments_products_and_calls_of_templates() {
    let project = Project::new(
        r#"
        //- a.cc
        PYBIND11_MODULE(ext, m) { m.def("f", &blur); }
        //- body.cc
        int blur(int x) { return x; }
        //- comment.cc
        int a;
        // void blur(int x) {}
        //- product.cc
        int g(int x) { return x * blur(x) + 1; }
        //- member.cc
        int h(Image* image) { return image->template blur<int>(); }
        //- alias.cc
        using blur = int;
        "#,
    );
    assert_eq!(files_read(&project, &["impl", "--key", "ext.f"]), ["a.cc", "body.cc"]);
}

#[test]
fn a_body_is_found_whatever_stands_in_and_after_its_parameters() {
    for head in [
        "int blur(int x /* ); */)",
        "int blur(int x, // );\n int y)",
        "int blur(char x = ')', const char* y = \");\")",
        "int blur(int (*f)(int), int x)",
        "auto blur(int x) -> int",
        "int (*blur(int x))(int)",
        "int blur(int x) noexcept",
        "int blur(int x) // + 1\n",
        "/* see http://a */ int blur(int x)",
        "const char* url = \"http://a\"; int blur(int x)",
    ] {
        let project = Project::new("//- a.cc\nPYBIND11_MODULE(ext, m) { m.def(\"f\", &blur); }");
        project.write("body.cc", format!("int a;\n{head} {{ return 0; }}\n"));
        let response = project.ask(json!({"op": "implementation", "key": "ext.f"}));
        let place = format!("body.cc:2:{}", head.find("blur").unwrap() + 1);
        assert_eq!(project.places(&response), [place], "{head}");
    }
}

#[test]
fn rust_is_read_only_where_a_name_is_part_of_a_word_or_is_renamed() {
    let project = Project::new(
        r#"
        //- lib.rs
        #[pymodule]
        fn ext(m: &Bound<PyModule>) -> PyResult<()> { m.add_class::<Pot>() }
        #[pyclass]
        struct Pot;
        //- getter.rs
        #[pymethods]
        impl Pot { #[getter] fn get_warmth(&self) -> u32 { 0 } }
        //- other.rs
        #[pyclass]
        struct Lid;
        "#,
    );
    assert_eq!(files_read(&project, &["def", "--key", "ext.Pot.warmth"]), ["getter.rs", "lib.rs"]);
    let response = project.ask(json!({"op": "definition", "key": "ext.Pot.warmth"}));
    assert_eq!(field(&response, "key"), ["ext.Pot.warmth"]);
}

#[test]
fn a_python_class_that_is_named_like_a_bound_one_is_no_suspect() {
    let project = Project::new(
        r#"
        //- a.cc
        PYBIND11_MODULE(ext, m) { py::class_<Clay>(m, "clay").def("dry", &Clay::dry); }
        //- other.cc
        void g() {}
        //- use.py
        import clay
        clay.knead()
        "#,
    );
    let read = files_read(&project, &["check", "use.py"]).join(" ");
    assert!(read.contains("a.cc") && !read.contains("other.cc"), "{read}");
}
