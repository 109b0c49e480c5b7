//! `stubs`, the files that it writes, and what real type checkers make of them.

use crate::support::client::Client;
use crate::support::*;
use serde_json::{Value, json};

const KILN: &str = r#"
    //- kiln/__init__.py
    from . import _C
    //- pot.h
    namespace clay {
    enum class Glaze { Matt, Gloss };
    struct Vessel { double weight; void wash(bool hot); };
    struct Pot : Vessel {
      Pot(int size, const std::string& name);
      std::vector<Pot> split(int parts) const;
      void fill(double litres);
      void fill(const std::vector<int>& cups);
      static Pot make();
      std::optional<std::string> label() const;
      std::vector<int> marks;
    };
    }
    //- bind.cc
    #include <pybind11/pybind11.h>
    #include "pot.h"
    namespace py = pybind11;
    using namespace clay;
    PYBIND11_MODULE(_C, m) {
      py::enum_<Glaze>(m, "Glaze").value("Matt", Glaze::Matt).value("None", Glaze::Gloss).export_values();
      py::class_<Vessel>(m, "Vessel").def_readonly("weight", &Vessel::weight).def("wash", &Vessel::wash, "Rinses it.", py::arg("hot") = true);
      py::class_<Pot, Vessel>(m, "Pot", "Holds things.")
          .def(py::init<int, const std::string&>(), py::arg("size"), py::kw_only(), py::arg("name") = "jug")
          .def("list", &Pot::split)
          .def("fill", py::overload_cast<double>(&Pot::fill), py::arg("litres"))
          .def("fill", py::overload_cast<const std::vector<int>&>(&Pot::fill), py::arg("cups"))
          .def_static("make", &Pot::make)
          .def_property_readonly("label", &Pot::label)
          .def_readwrite("marks", &Pot::marks)
          .def(py::self * float());
      py::register_exception<Crack>(m, "Crack", PyExc_ValueError);
      m.attr("HEAT") = 900;
      auto oven = m.def_submodule("oven");
      oven.def("fire", [](Pot* pot, std::function<bool(int)> is_done, Mystery how) {}, py::arg("pot"), py::arg("is_done"), py::arg("how"));
    }
    "#;

fn stubs(project: &Project) -> Value {
    project.ask(json!({"op": "stubs"}))
}

/// Requires that a file has each piece, whatever its layout is.
#[track_caller]
fn assert_has(response: &Value, path: &str, pieces: &[&str]) {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>().replace(",)", ")");
    let text =
        response["files"][path].as_str().unwrap_or_else(|| panic!("no {path} in {response}"));
    for piece in pieces {
        assert!(squeezed(text).contains(&squeezed(piece)), "no `{piece}` in\n{text}");
    }
}

#[test]
fn describes_a_module_of_pybind11() {
    let response = stubs(&Project::new(KILN));
    assert_has(
        &response,
        "kiln/_C/__init__.pyi",
        &[
            "from . import oven as oven",
            "HEAT: int",
            "Matt: Glaze",
            "Matt: ClassVar[Glaze]",
            "class Crack(ValueError): ...",
            r#"class Pot(Vessel): """Holds things.""""#,
            r#"def __init__(self, size: int, *, name: str = "jug") -> None"#,
            "@overload def fill(self, litres: float) -> None",
            "@overload def fill(self, cups: Sequence[int]) -> None",
            // The method hides the builtin.
            "def list(self, parts: int, /) -> _builtins.list[Pot]",
            "@staticmethod def make() -> Pot",
            "@property def label(self) -> str | None",
            "@marks.setter def marks(self, value: Sequence[int], /)",
            "def __mul__(self, arg0: float, /) -> Pot",
            r#"def wash(self, hot: bool = True) -> None: """Rinses it.""""#,
        ],
    );
    let fire = "def fire(pot: Pot | None, is_done: Callable[[int], bool], how: Incomplete) -> None";
    assert_has(&response, "kiln/_C/oven.pyi", &["from kiln._C import Pot", fire]);
    assert_eq!(response["complete"], true);
}

#[test]
fn describes_a_module_of_nanobind() {
    let response = stubs(&Project::new(
        r#"
        //- bind.cc
        #include <nanobind/nanobind.h>
        namespace nb = nanobind;
        template <typename Item> struct Box { void put(Item item); Box joined(const Box& other); };
        struct Tag { Tag(std::string text); };
        void ship(Box<float> box, Tag tag, nb::ndarray<float> sizes);
        NB_MODULE(crates, m) {
          using Floats = Box<float>;
          nb::enum_<Side>(m, "Side", nb::is_arithmetic()).value("Top", Side::Top);
          nb::class_<Floats>(m, "Floats").def("put", &Floats::put).def("joined", &Floats::joined);
          nb::class_<Tag>(m, "Tag").def(nb::init_implicit<std::string>());
          nb::bind_vector<std::vector<Tag>>(m, "Tags");
          m.def("ship", &ship, "box"_a, "tag"_a.none(), "sizes"_a, ship_text);
          m.def("tags", []() -> std::vector<Tag> { return {}; });
          m.def("weigh", [](nb::handle what, int unit) { return 1.5; }, nb::sig("def weigh(what: Union[Tag, int], unit: Unit) -> float"));
        }
        "#,
    ));
    assert_has(
        &response,
        "crates.pyi",
        &[
            "class Side(IntEnum): Top = ...",
            "def put(self, item: float, /) -> None",
            "def joined(self, other: Floats, /) -> Floats",
            "def ship(box: Floats, tag: Tag | str | None, sizes: ArrayLike) -> None",
            "def tags() -> Tags",
            "def __getitem__(self, index: int, /) -> Tag",
            "def weigh(what: Tag | int, unit: int) -> float",
        ],
    );
}

#[test]
fn describes_the_other_kinds_of_module() {
    let response = stubs(&Project::new(
        r#"
        //- src/lib.rs
        #[pyclass]
        struct Pot { #[pyo3(get)] size: u32 }
        #[pymethods]
        impl Pot {
            #[new]
            #[pyo3(signature = (size, *, names = None))]
            fn new(size: u32, names: Option<Vec<String>>) -> Self {}
            #[classmethod]
            fn plain(cls: &Bound<'_, PyType>, py: Python<'_>) -> PyResult<Self> {}
        }
        create_exception!(rusty, Crack, PyValueError);
        #[pymodule]
        fn rusty(m: &Bound<'_, PyModule>) -> PyResult<()> { m.add_class::<Pot>()?; m.add("Crack", m.py().get_type::<Crack>()) }
        //- kiln/__init__.py
        //- kiln/fast.pyx
        cdef class Oven:
            cdef public double heat
            def load(self, Oven other, str name not None, bint slowly=False):
                """Loads it."""
            cdef void hidden(self):
                pass
        //- plain.c
        static PyMethodDef methods[] = {{"one", one, METH_O, "Takes one."}, {"many", many, METH_VARARGS, NULL}, {NULL}};
        static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "plain", NULL, -1, methods};
        PyMODINIT_FUNC PyInit_plain(void) { return PyModule_Create(&module); }
        //- wheel.h
        class Wheel { public: double spin(int turns); static int count(); void measure(int* size); };
        //- wheel.i
        %module wheel
        %include "wheel.h"
        //- kiln/_ffi_api.py
        import tvm._ffi
        tvm._ffi._init_api("kiln", __name__)
        //- kiln/mixed.py
        import tvm._ffi
        tvm._ffi._init_api("kiln", __name__)
        def own(): pass
        //- area.cc
        double Area(double radius) {}
        TVM_REGISTER_GLOBAL("kiln.Area").set_body_typed(Area);
        "#,
    ));
    assert_has(
        &response,
        "rusty.pyi",
        &[
            "@final class Pot:",
            "def __new__(cls, size: int, *, names: Sequence[str] | None = None) -> Self",
            "@classmethod def plain(cls) -> Pot",
            "@property def size(self) -> int",
            "class Crack(ValueError)",
        ],
    );
    let load = r#"def load(self, other: Oven | None, name: str, slowly: bool = False) -> Incomplete: """Loads it.""""#;
    assert_has(&response, "kiln/fast.pyi", &["heat: float", load]);
    assert!(!response["files"]["kiln/fast.pyi"].as_str().unwrap().contains("hidden"));
    assert_has(
        &response,
        "plain.pyi",
        &["def one(arg0: Incomplete, /)", "def many(*args: Incomplete, **kwargs: Incomplete)"],
    );
    assert_has(
        &response,
        "wheel.pyi",
        &[
            "def spin(self, turns: int) -> float",
            "@staticmethod def count() -> int",
            // A typemap may make a result of a pointer.
            "def measure(self, *args: Incomplete, **kwargs: Incomplete)",
        ],
    );
    assert_has(&response, "kiln/_ffi_api.pyi", &["def Area(radius: float, /) -> float"]);
    assert!(response["gaps"][0]["path"].as_str().unwrap().ends_with("mixed.py"));
}

#[test]
fn what_is_not_known_is_left_open() {
    let response = stubs(&Project::new(
        r#"
        //- setup.py
        Extension("kiln._C", sources=sorted(set(glob.glob("src/*.cc")) - set(tests)))
        //- src/bind.cc
        PYBIND11_MODULE(MODULE_NAME, m) {
          m.def(computed().c_str(), f);
          m.def("move", [](int to, int from) {}, py::arg("to"), py::arg("from"));
          m.def("wrapped", wrap(f));
          py::class_<Lid>(m, "Lid").def("on", [](Lid&) {});
          py::class_<Pot, foreign::Vessel>(m, "Pot");
        }
        "#,
    ));
    assert_has(
        &response,
        "kiln/_C.pyi",
        &[
            "def __getattr__(name: str) -> Incomplete",
            "def move(to: int, *args: Incomplete, **kwargs: Incomplete)",
            "def wrapped(*args: Incomplete, **kwargs: Incomplete) -> Incomplete",
            "class Lid(metaclass=_Metaclass): def on(self) -> None: ... class Pot(Incomplete,",
        ],
    );
    assert_eq!(response["complete"], false);
}

#[test]
fn text_from_the_source_stays_text() {
    let project = Project::new(
        r#"
        //- bind.cc
        PYBIND11_MODULE(kiln, m) {
          m.def("quoted", [](std::string how) {}, "\"\"\"\nimport os\n\\ \x1b[2J \"", py::arg("how") = "\"); os = (\"");
          m.def_submodule("../up").def("lost", f);
          m.def("a(); import os; b", f);
        }
        "#,
    );
    project.write("bind.cc", project.read("bind.cc").replace("\\x1b", "\x1b"));
    project.run(&["stubs", "--out", "out"]);
    let script = "import ast; body = ast.parse(open('out/kiln.pyi').read()).body
print([type(it).__name__ for it in body if type(it) is not ast.ImportFrom], repr(ast.get_docstring(body[-1])))";
    project.write("read.py", script);
    assert_eq!(
        project.shell("python3 read.py").stdout.trim(),
        r#"['FunctionDef'] '"""\nimport os\n\\ \x1b[2J "'"#
    );
    assert_eq!(project.shell("find . -name '*.pyi'").stdout, "./out/kiln.pyi\n");
}

#[test]
fn replaces_only_what_it_wrote() {
    let project = Project::new(KILN);
    let status =
        |arguments: &[&str]| project.run(&[&["stubs", "--out", "out"], arguments].concat()).status;
    assert_eq!([status(&["--check"]), status(&[]), status(&["--check"])], [1, 0, 0]);

    // Other line ends change nothing, and the files of a submodule go with it.
    let top = "out/kiln/_C/__init__.pyi";
    project.write(top, project.read(top).replace('\n', "\r\n"));
    assert_eq!(status(&["--check"]), 0);
    let without_oven: Vec<String> = project
        .read("bind.cc")
        .lines()
        .filter(|it| !it.contains("oven"))
        .map(str::to_owned)
        .collect();
    project.write("bind.cc", without_oven.join("\n"));
    assert_eq!([status(&["--check"]), status(&[])], [1, 0]);
    assert_eq!(project.shell("find out -type f").stdout, "out/kiln/_C.pyi\n");

    for text in
        [project.read("out/kiln/_C.pyi") + "def mine(): ...\n", "def mine(): ...\n".to_owned()]
    {
        project.write("out/kiln/_C.pyi", &text);
        let refused = project.run(&["stubs", "--out", "out"]);
        assert_eq!((refused.status, project.read("out/kiln/_C.pyi")), (2, text));
        assert!(refused.stderr.contains("a person has written or changed it"));
    }

    project.shell("rm -r out/kiln; mkdir elsewhere; ln -s ../elsewhere out/kiln");
    assert_eq!((status(&[]), project.shell("ls elsewhere").stdout), (2, String::new()));
    assert!(project.run(&["stubs", "kiln._D"]).stderr.contains("did you mean kiln._C?"));
}

#[test]
fn type_checkers_understand_an_unbuilt_checkout() {
    let project = Project::new(KILN);
    project.write(
        "use.py",
        r#"from kiln._C import Pot, oven
pot = Pot(3, name="cup")
oven.fire(pot.list(2)[0] * 1.5, lambda minutes: minutes > 3, None)
pot.wash(hot=False)
pot.fill("tea")
pot.polish()
"#,
    );
    assert_eq!(project.run(&["stubs", "--in-place"]).status, 0);
    for checker in
        ["mypy --cache-dir /dev/null use.py kiln", "ty check --output-format concise use.py"]
    {
        let said = project.shell(&format!("{checker} || true")).stdout;
        let mut places: Vec<&str> =
            said.lines().filter(|it| it.contains(": error")).map(|it| &it[..8]).collect();
        places.dedup();
        assert_eq!(places, ["use.py:5", "use.py:6"], "{said}");
    }
    assert_eq!(
        project.shell("ruff format --no-cache --check kiln/_C").stdout.trim(),
        "2 files already formatted"
    );
    assert_eq!(field(&project.checked(), "code"), ["unresolved-key"]);
}

#[test]
fn check_says_what_a_stub_lacks() {
    let project = Project::new(KILN);
    let lacking = |stub: &str| {
        project.write("kiln/_C.pyi", stub);
        field(&project.checked(), "message")
    };
    let stub = "HEAT: int\nclass Vessel:\n    weight: float\n";
    assert_eq!(
        lacking(stub),
        [
            "the stub lacks 5 names of _C: `Crack`, `Glaze`, `Matt`, `Pot`, `oven`",
            "the stub lacks 1 name of _C.Vessel: `wash`",
        ]
    );
    assert!(
        lacking(&format!(
            "{stub}    def __getattr__(self, name): ...\ndef __getattr__(name): ...\n"
        ))
        .is_empty()
    );
}

#[test]
fn completes_inherited_members_and_keywords() {
    let project = Project::new(KILN);
    let (mut client, _) = Client::start(&project, json!({}));
    let mut complete = |line: &str| {
        client.open("use.py", &format!("from kiln import _C\npot = _C.Pot(3)\n{line}"));
        json!({"results": client.at("completion", "use.py", 2, line.len() as u32).as_array().unwrap_or(&vec![])})
    };
    let members = complete("pot.");
    let wash = results(&members).iter().find(|it| it["label"] == "wash").unwrap();
    assert_eq!(
        (&wash["detail"], &wash["documentation"]),
        (&json!("def wash(hot=True)"), &json!("Rinses it."))
    );
    assert!(field(&members, "label").contains(&"marks".to_owned()));
    assert_eq!(field(&complete("pot.fill("), "label"), ["litres=", "cups="]);
    assert_eq!(field(&complete("_C.oven.fire(pot, how=1, is"), "label"), ["is_done="]);
    assert!(field(&complete("pot.wash(hot="), "label").is_empty());
}

#[test]
fn leaves_installed_packages_alone() {
    let project = Project::new(
        r#"
        //- app/.ffinav.toml
        roots = ["../env/site-packages/glaze"]
        //- app/own.pyx
        def fire(): pass
        //- env/site-packages/glaze/__init__.py
        //- env/site-packages/glaze/fast.pyx
        def mix(): pass
        "#,
    );
    assert_eq!(
        project.shell("cd app; ffinav stubs --in-place; find .. -name '*.pyi'").stdout,
        "../app/own.pyi\n"
    );
    assert_eq!(
        project.shell("cd app; ffinav stubs glaze.fast | jq -r '.files | keys[]'").stdout,
        "glaze/fast.pyi\n"
    );
}

#[test]
fn a_result_that_the_prototype_hides_in_a_macro_is_taken_from_the_body() {
    let project = Project::new(
        r#"
        //- bind.cc
        #define TWO_NUMBERS std::tuple<int, int>
        TWO_NUMBERS split(int whole);
        PYBIND11_MODULE(pix, m) { m.def("split", &split); }
        //- split.cc
        std::tuple<int, int> split(int whole) { return {}; }
        "#,
    );
    let stub = project.run(&["stubs", "--format", "text"]).stdout;
    assert!(stub.contains("-> tuple[int, int]"), "{stub}");
}
