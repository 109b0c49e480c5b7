//! Values that are followed through a project's own loaders, decorators and wrappers.

use crate::support::*;
use serde_json::{Value, json};

const NATIVE: &str = r#"
//- tank.c
int tank_fill(int litres) { return litres; }
//- ops.cpp
TORCH_LIBRARY(kiln, m) { m.def("bake(Tensor x) -> Tensor"); }
//- shelf.cpp
NB_MODULE(shelf, m) {
  nb::class_<Book>(m, "Book").def_ro("title", &Book::title).def("size", &Book::size);
  nb::class_<Map>(m, "Map").def_ro("title", &Map::title).def("size", &Map::size);
  m.def("books", []() -> std::vector<Book> { return {}; });
  m.def("atlas", &atlas);
  m.def("maps", &elsewhere);
}
std::shared_ptr<Map> atlas() { return {}; }
//- shelf.pyi
class Map:
    def size(self) -> Self: ...
def maps() -> list[Map]: ...
"#;

fn definition(python: &str) -> Value {
    Project::new(&format!("{NATIVE}//- use.py\n{python}")).at_cursor("definition")
}

#[track_caller]
fn assert_certain(python: &str, key: &str) {
    let response = definition(python);
    assert_eq!(field(&response, "key"), [key], "{python}");
    assert_eq!(response["subject"]["by_name"], Value::Null, "{python}");
}

const BINDER: &str = "import ctypes
def binder(library):
    def bind(symbol):
        return lambda stub: getattr(library, symbol)
    return bind
native = binder(ctypes.CDLL('tank.so'))
";

#[test]
fn a_decorator_factory_leads_from_its_string_its_stub_and_a_call() {
    for python in [
        "@native('tank_f$0ill')\ndef fill(n): ...",
        "@native('tank_fill')\ndef fi$0ll(n): ...",
        "@native('tank_fill')\ndef fill(n):\n    'Fills.'\nfi$0ll(1)",
        "@lost.deprecated\n@native('tank_fill')\ndef fill(n): pass\nfi$0ll(1)",
    ] {
        assert_certain(&format!("{BINDER}{python}"), "tank_fill");
    }
    let with_body = format!("{BINDER}@native('tank_fill')\ndef fill(n): return n\nfi$0ll(1)");
    assert_eq!(definition(&with_body)["subject"], Value::Null);
}

#[test]
fn references_follow_a_stand_in_and_its_re_export_but_no_variable() {
    check_references(
        r#"
        //- tank.c
        int tank_f$0ill(int litres) { return litres; }
        //  ^
        //- raw.py
        import ctypes
        def native(symbol):
            return lambda stub: getattr(ctypes.CDLL("tank.so"), symbol)
        @native("tank_fill")
        #        ^
        def fill(litres): ...
        #   ^
        //- api.py
        from raw import fill as top_up
        #               ^
        //- use.py
        import api
        again = api.top_up
        #           ^
        again(1)
        "#,
    );
}

#[test]
fn a_string_is_followed_into_getattr() {
    let helper =
        "import torch\ndef op(space, name):\n    return getattr(getattr(torch.ops, space), name)\n";
    assert_certain(&format!("{helper}op('kiln', 'ba$0ke')"), "kiln::bake");
    assert_certain(&format!("{helper}fire = op('kiln', 'bake')\nfi$0re(1)"), "kiln::bake");
}

#[test]
fn getattr_of_a_class_or_module_forwards() {
    let proxy = "import ctypes
class Proxy:
    def __init__(self, inner): self._inner = inner
    def __getattr__(self, name): return getattr(self._inner, name)
Proxy(ctypes.CDLL('tank.so')).tank_f$0ill(1)";
    assert_certain(proxy, "tank_fill");
    let module = r#"import lazy
lazy.boo$0ks()
//- lazy.py
import shelf
def __getattr__(name): return getattr(shelf, name)"#;
    assert_certain(module, "shelf.books");
}

#[test]
fn another_name_for_a_function_is_on_that_function() {
    for python in [
        "class Oven:\n  def __init__(self): self.op = torch.ops.kiln.bake\n  def go(self): self.o$0p()",
        "class Oven:\n  def __init__(self, ops): self.ops = ops\n  def go(self): self.ops.ba$0ke()\nOven(torch.ops.kiln)",
        "def go():\n  op = torch.ops.kiln.bake\n  o$0p(1)",
        "import types\ntypes.SimpleNamespace(fire=torch.ops.kiln.bake).fi$0re(1)",
        "op = {'a': torch.ops.kiln.bake, 'b': print}.get('a')\no$0p(1)",
    ] {
        assert_certain(&format!("import torch\n{python}"), "kiln::bake");
    }
    let copy = "import shelf\nclass A:\n  def f(self):\n    self.text = shelf.Book().title\n    self.te$0xt";
    assert_eq!(definition(copy)["subject"], Value::Null);
}

#[test]
fn tools_for_tests_name_modules_and_attributes() {
    for python in [
        "import pytest\npytest.importorskip('shelf').boo$0ks()",
        "import shelf\ndef test(monkeypatch): monkeypatch.setattr(shelf, 'boo$0ks', list)",
        "import shelf\nfrom unittest import mock\nmock.patch.object(shelf, 'boo$0ks')",
        "from unittest.mock import patch\npatch('shelf.boo$0ks')",
        "import shelf\ndel shelf.boo$0ks.note",
    ] {
        assert_certain(python, "shelf.books");
    }
}

#[test]
fn a_result_has_the_type_that_its_stub_or_its_function_states() {
    for (python, key) in [
        ("for book in shelf.books(): book.ti$0tle", "shelf.Book.title"),
        ("shelf.atlas().ti$0tle", "shelf.Map.title"),
        ("shelf.maps()[0].ti$0tle", "shelf.Map.title"),
        ("shelf.Map().size().ti$0tle", "shelf.Map.title"),
        ("def f(all: list[shelf.Book]): return [one.si$0ze() for one in all]", "shelf.Book.size"),
    ] {
        assert_certain(&format!("import shelf\n{python}"), key);
    }
    assert_eq!(definition("import shelf\nshelf.books().si$0ze")["subject"], Value::Null);
}

#[test]
fn self_in_rust_is_the_class() {
    check_definition(
        r#"
        //- src/lib.rs
        #[pyclass]
        struct Loom {}
        #[pymethods]
        impl Loom {
            #[staticmethod]
            fn open(path: &str) -> PyResult<Self> { todo!() }
            fn encode(&self) {}
        //     ^
        }
        #[pymodule]
        fn weave(m: &Bound<'_, PyModule>) { m.add_class::<Loom>(); }
        //- use.py
        import weave
        weave.Loom.open("a").enc$0ode()
        "#,
    );
}

#[test]
fn a_name_goes_through_an_attribute_of_the_object_that_registers_it() {
    let project = Project::new(
        r#"
        //- ops.py
        import torch
        from typing import Callable
        library = torch.library.Library("kiln", "DEF")
        class Op:
            def __init__(self, name, schema):
                self.name = name
                library.define(self.name + schema)
        def declare(function: Callable):
            return Op(function.__name__, infer(function))
        @declare
        def glaze(x): return x
        "#,
    );
    let response = project.ask(json!({"op": "implementation", "key": "kiln::glaze"}));
    assert_eq!(project.places(&response), ["ops.py:11:5"]);
}

#[test]
fn a_call_in_the_argument_of_the_same_function_is_no_recursion() {
    let helpers = "import shelf
class Box:
    def __init__(self, item): self.item = item
def same(x): return x
def boxed(x): return Box(x).item
def twice(x): return same(same(x))
def again(x): return again(same(x)) if x else x
";
    let cases = [
        "same(same(shelf.Book())).$0size()",
        "twice(twice(shelf.Book())).$0size()",
        "Box(Box(shelf.Book()).item).item.$0size()",
        "boxed(boxed(shelf.Book())).$0size()",
        "again(again(shelf.Book())).$0size()",
    ];
    for case in cases {
        assert_certain(&format!("{helpers}{case}"), "shelf.Book.size");
    }
}
