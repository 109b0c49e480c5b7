use crate::support::*;
use serde_json::json;

const AREA: &str = r#"
//- src/area.cc
TVM_REGISTER_GLOBAL("shape.Area").set_body_typed(Area);
//                   ^
//- python/demo/__init__.py
//- python/demo/_ffi_api.py
tvm._ffi._init_api("shape", __name__)
"#;

#[test]
fn follows_every_form_of_import() {
    for text in [
        "from . import _ffi_api\n_ffi_api.Ar$0ea(2)",
        "from . import _ffi_api as api\napi.$0Area(2)",
        "from . import (\n  other,\n  _ffi_api,\n)\n_ffi_api.Are$0a",
        "from ._ffi_api import *\nAr$0ea(2)",
        "from ._ffi_api import Ar$0ea",
        "import demo._ffi_api\ndemo._ffi_api.Ar$0ea",
        "def f():\n  from demo import _ffi_api\n  return _ffi_api.Ar$0ea",
        "from . import _ffi_api\ngetattr(_ffi_api, 'Ar$0ea')",
        "from . import _ffi_api\nx = [_ffi_api.Ar$0ea(1,",
        "f = tvm.get_global_func(\n  'sh$0ape.Area')",
        "KEY = 'shape.Area'\nT.call_packed(K$0EY, 1)",
    ] {
        check_definition(&format!("{AREA}//- python/demo/use.py\n{text}"));
    }
}

#[test]
fn leaves_other_names_alone() {
    for text in [
        "from . import _ffi_api\ndef f(_ffi_api):\n  _ffi_api.Ar$0ea",
        "from . import _ffi_api\ndef f():\n  _ffi_api.Ar$0ea\n  _ffi_api = 1",
        "from . import _ffi_api\n# _ffi_api.Ar$0ea",
        "from . import _ffi_api\n'''_ffi_api.Ar$0ea'''",
        "from ._ffi_api import *\ndef Area(): pass\nAr$0ea()",
        "import numpy\nnumpy.Ar$0ea",
    ] {
        let response =
            Project::new(&format!("{AREA}//- python/demo/use.py\n{text}")).at_cursor("definition");
        assert_eq!(
            (&response["subject"], &response["results"]),
            (&json!(null), &json!([])),
            "{text}"
        );
    }
}

#[test]
fn follows_a_name_that_a_package_takes_from_two_modules() {
    check_definition(&format!(
        r#"{AREA}//- python/demo/nn/__init__.py
from .a import *
from .b import *
//- python/demo/nn/a.py
from .. import _ffi_api as cpp
//- python/demo/nn/b.py
from . import cpp
cpp.Ar$0ea"#
    ));
}

#[test]
fn an_export_may_fill_another_module() {
    check_definition(
        r#"
        //- python/tvm/__init__.py
        _init_api("relay._make", "tvm._make")
        //- python/tvm/_make.py
        //- python/tvm/use.py
        from . import _make
        _make.Va$0r
        //- src/a.cc
        refl::GlobalDef().def("relay._make.Tuple", Tuple).def_packed(
            ("relay._make." "Var"), Var);
        //    ^
        "#,
    );
}

#[test]
fn lists_references_in_both_languages_but_not_in_dead_text() {
    check_references(
        r#"
        //- a.py
        @tvm.register_func
        def call$0back(): pass
        #   ^
        tvm.get_global_func("callback")
        #                    ^
        //- a.cc
        // Registry::Get("callback")
        #if 0
        auto f = Registry::Get("callback");
        #else
        auto f = Function::GetGlobalRequired("callback");
        //                                    ^
        #endif
        "#,
    );
}

#[test]
fn reads_a_key_from_a_constant_in_a_header() {
    check_definition(
        r#"
        //- a.py
        with PassContext(config={"opt.$0level": 2}): pass
        //- names.h
        namespace names { constexpr const char* kLevel = "opt.level"; }
        //- a.cc
        TVM_REGISTER_PASS_CONFIG_OPTION(names::kLevel, Integer);
        //                                     ^
        "#,
    );
}

#[test]
fn an_object_leads_to_its_other_side() {
    check_definition(
        r#"
        //- a.py
        def register_relay_node(key):
            return register_node("relay." + key.__name__)(key)
        @register_relay_node
        class Tu$0ple: pass
        //- a.h
        class TupleNode { static constexpr const char* _type_key = "relay.Tuple"; };
        //                                                          ^
        "#,
    );
    check_references(
        r#"
        //- a.py
        @c_class("ir.Span")
        #         ^
        class Span: pass
        //- a.h
        struct SpanNode { TVM_FFI_DECLARE_OBJECT_INFO_FINAL("ir.Sp$0an", SpanNode, Object); };
        //                                                   ^
        //- a.cc
        TVM_REGISTER_NODE_TYPE(SpanNode);
        //                     ^
        "#,
    );
}

#[test]
fn the_context_picks_the_kind_and_the_describing_site_comes_first() {
    let project = Project::new(
        r#"
        //- a.cc
        TVM_REGISTER_GLOBAL("nn.relu");
        TVM_REGISTER_OP("nn.relu").set_attr<int>("x", 1);
        //- b.cc
        RELAY_REGISTER_OP("nn.relu").describe("Relu");
        //- a.py
        reg.register_strategy("nn.$0relu", f)
        "#,
    );
    assert_eq!(project.places(&project.at_cursor("definition")), ["b.cc:1:20", "a.cc:2:18"]);
    assert_eq!(field(&project.ask(json!({"op": "definition", "key": "nn.relu"})), "kind").len(), 3);
    assert_eq!(
        field(
            &project.ask(json!({"op": "definition", "key": "nn.relu", "kind": "function"})),
            "kind"
        ),
        ["function"]
    );
}

const BOUND: &str = r#"
//- name.h
namespace ir {
class Name {
  /*! \brief Finds a `Name`. */
  static Name Get(const String& text);
};
}
//- other.cc
Other Other::Get(int) {}
//- name.cc
#include "name.h"
namespace ir {
Name Name::Get(const String& text) {}
//         ^
TVM_REGISTER_GLOBAL("ir.$0Name").set_body_typed(Name::Get);
}
"#;

#[test]
fn implementation_and_hover_reach_the_bound_function() {
    check_implementation(BOUND);
    let facts = json!({"kind": "function", "key": "ir.Name", "signature": "Name Name::Get(const String& text)", "parameters": ["text"], "doc": "Finds a `Name`."});
    assert_eq!(hover(BOUND)["facts"], facts);
    let lambda =
        hover("//- a.cc\nTVM_REGISTER_GLOBAL(\"$0f\").set_body_typed([](int a, Map<K, V> b) {});");
    assert_eq!(lambda["facts"]["parameters"], json!(["a", "b"]));
}

#[test]
fn a_missing_key_keeps_its_subject() {
    let response = check_definition("//- a.py\nget_global_func('no.$0such')");
    assert_eq!(response["subject"]["key"], "no.such");
}

#[test]
fn reaches_reflected_fields_and_module_functions() {
    check_definition(
        r#"
        //- a.py
        @register_object("ir.Span")
        class Span:
            def f(self): return self.li$0ne
        //- a.h
        class SpanNode { TVM_FFI_DECLARE_OBJECT_INFO("ir.Span", SpanNode, Object); };
        class LoopNode { TVM_FFI_DECLARE_OBJECT_INFO("ir.Loop", LoopNode, Object); };
        void f() { refl::ObjectDef<LoopNode>().def_ro("line", &LoopNode::line); }
        void g() { refl::ObjectDef<SpanNode>().def_ro("line", &SpanNode::line); }
        //                                             ^
        "#,
    );
    let response = check_definition(
        r#"
        //- a.py
        mod["ru$0n"](1)
        //- a.cc
        Function M::GetFunction(const String& name) { if (name == "run") {} }
        //                                                         ^
        struct N { TVM_MODULE_VTABLE_ENTRY("run", &N::Run); };
        //                                  ^
        "#,
    );
    assert_eq!(response["results"][0]["by_name"], true);
    check_definition(
        r#"
        //- a.py
        def f(ffi: dict): ffi['ru$0n']()
        //- A.CC
        TVM_MODULE_VTABLE_ENTRY("run", f);
        //                       ^
        "#,
    );
}

#[test]
fn reads_dgl_and_mxnet() {
    let response = check_definition(
        r#"
        //- python/dgl/graph.py
        def f(): _CAPI_Cre$0ate()
        _init_api("dgl.graph")
        //- a.cc
        DGL_REGISTER_GLOBAL("graph._CAPI_Create");
        //                   ^
        "#,
    );
    assert_eq!(response["results"][0]["dialect"], "dgl");
    check_references(
        r#"
        //- python/mxnet/__init__.py
        //- python/mxnet/ndarray/__init__.py
        //- python/mxnet/ndarray/numpy/__init__.py
        //- python/mxnet/ndarray/numpy/_internal.py
        //- python/mxnet/ndarray/numpy/op.py
        from . import _internal as _npi
        _npi.pl$0us(1)
        #    ^
        //- a.cc
        NNVM_REGISTER_OP(add).add_alias("_npi_plus");
        //                               ^
        //- test.cc
        #include <mxnet/base.h>
        auto op = Op::Get("_npi_plus");
        //                 ^
        "#,
    );
}
