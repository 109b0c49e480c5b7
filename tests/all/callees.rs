//! Which native function a name means.

use crate::support::*;

#[test]
fn a_namesake_in_a_namespace_or_a_local_is_not_the_c_function() {
    check_references(
        r#"
        //- api.cc
        extern "C" int $0start(int level) { return level; }
        //             ^
        //- use.cc
        void a() { engine::start(1); }
        void b(Callback start) { start(1); }
        void c(Engine e) { e.start(1); }
        void d() { ::start(1); }
        //           ^
        auto later = [] { return start(2); };
        //                       ^
        "#,
    );
}

#[test]
fn a_qualifier_chooses_among_device_functions() {
    check_definition(
        r#"
        //- k.cu
        namespace fast { __device__ int root() { return 1; } }
        namespace exact { __device__ int root() { return 2; } }
        //                               ^
        namespace fast { __global__ void run() { exact::$0root(); } }
        "#,
    );
}

#[test]
fn a_comment_does_not_hide_the_function_below_it() {
    check_implementation(
        r#"
        //- bind.cc
        TVM_REGISTER_GLOBAL("$0math.root").set_body_typed(root);
        //- root.cc
        // It ends in a full stop.
        float  // Never negative.
        /* The name: */ root(float x) { return x; }
        //              ^
        "#,
    );
}

#[test]
fn a_handle_ends_with_its_block() {
    let project = Project::new(
        r#"
        //- bind.cc
        PYBIND11_MODULE(outer, m) {
          { auto m = py::module_::import("inner"); m.def("first", &f); }
          m.def("second", &f);
        }
        "#,
    );
    assert_eq!(project.keys(), ["inner.first", "outer.second"]);
}

#[test]
fn a_table_belongs_to_the_module_that_lists_it() {
    let project = Project::new(
        r#"
        //- a.cc
        namespace torch::autograd {
        PyMethodDef variable_methods[] = {{"spin", spin, METH_O}};
        PyModuleDef module = {PyModuleDef_HEAD_INIT, "top", 0, -1, variable_methods};
        }
        "#,
    );
    assert_eq!(project.keys(), ["top.spin"]);
}

#[test]
fn of_two_bodies_the_one_that_belongs_to_the_included_header_is_meant() {
    check_implementation(
        r#"
        //- include/sum.h
        void reduce(int n);
        //- include/sum_wide.h
        void reduce(int n);
        //- src/sum.cu
        void reduce(int n) {}
        //   ^
        //- src/sum_wide.cu
        void reduce(int n) {}
        //- bind/sum.cc
        #include "sum.h"
        PYBIND11_MODULE(sum, m) { m.def("red$0uce", &reduce); }
        "#,
    );
}

/// `impl` and `trace` ask one resolver, so both must reach the marked function.
#[track_caller]
fn check_bound(fixture: &str) {
    let bound = check_implementation(fixture);
    let project = Project::new(fixture);
    let traced = project.places(&project.at_cursor("trace"));
    assert!(field(&bound, "role").iter().all(|role| role == "implementation"));
    assert!(traced.len() > 1, "{traced:?}");
    assert_eq!(traced[1..], project.places(&project.at_cursor("implementation")));
}

#[test]
fn a_binding_is_followed_through_a_headers_namespace_alias() {
    check_bound(
        r#"
        //- oven.h
        namespace kiln::gas { inline int light() { return 1; } }
        //                               ^
        namespace kiln::wood { inline int light() { return 2; } }
        namespace fuel = kiln::gas;
        //- bind.cc
        #include "oven.h"
        PYBIND11_MODULE(_kiln, m) { m.def("li$0ght", &fuel::light); }
        "#,
    );
}

#[test]
fn a_binding_is_followed_to_an_inherited_method() {
    check_bound(
        r#"
        //- bind.cc
        struct Stove { int heat() { return 0; } };
        struct Oven { int heat() { return 1; } };
        //                ^
        struct GasOven : Oven {};
        PYBIND11_MODULE(_kiln, m) { py::class_<GasOven>(m, "GasOven").def("he$0at", &GasOven::heat); }
        "#,
    );
}

#[test]
fn an_export_macro_is_no_part_of_a_namespaces_name() {
    check_bound(
        r#"
        //- oven.h
        namespace KILN_API kiln { int light(); }
        //- oven.cc
        #include "oven.h"
        namespace kiln { int light() { return 1; } }
        //                   ^
        namespace lamp { int light() { return 2; } }
        //- bind.cc
        #include "oven.h"
        PYBIND11_MODULE(_kiln, m) { m.def("li$0ght", &kiln::light); }
        "#,
    );
}

#[test]
fn a_macro_may_name_a_namespace() {
    check_bound(
        r#"
        //- bind.cc
        #define KILN_NAMESPACE kiln
        namespace KILN_NAMESPACE { int light() { return 1; } }
        //                             ^
        PYBIND11_MODULE(_kiln, m) { m.def("li$0ght", &KILN_NAMESPACE::light); }
        "#,
    );
}

#[test]
fn a_function_may_be_named_in_capitals() {
    check_bound(
        r#"
        //- bind.cc
        Ptr<Matrix> GEMM(Ptr<Matrix> a) { return a; }
        //          ^
        PYBIND11_MODULE(_kiln, m) { m.def("ge$0mm", &GEMM); }
        "#,
    );
}

#[test]
fn a_block_that_one_macro_opens_is_closed_by_another() {
    check_bound(
        r#"
        //- oven.cc
        #define TABLE_BEGIN PackedFunc GetFunction(const String& name) { if (name == "kind") return Kind();
        #define TABLE_END() return {}; }
        struct Oven {
          TABLE_BEGIN
          TABLE_END();
          static Oven Create() { return {}; }
          //          ^
        };
        TVM_REGISTER_GLOBAL("kiln.Ov$0en").set_body_typed(Oven::Create);
        "#,
    );
}

#[test]
fn a_prototype_in_a_source_file_has_its_body_nearby() {
    check_bound(
        r#"
        //- cuda/api.cc
        int light(int heat) { return 1; }
        //- rocm/light.cc
        int light(int heat) { return 2; }
        //  ^
        //- rocm/api.cc
        int light(int heat);
        PYBIND11_MODULE(_kiln, m) { m.def("li$0ght", &light); }
        "#,
    );
}

#[test]
fn extern_c_in_an_unnamed_namespace_is_the_c_function() {
    check_definition(
        r#"
        //- api.cc
        extern "C" int kiln_light(int heat) { return heat; }
        //             ^
        //- use.cc
        namespace { extern "C" { int kiln_light(int heat); } }
        int main() { return kiln_li$0ght(1); }
        "#,
    );
}
