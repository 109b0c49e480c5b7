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
