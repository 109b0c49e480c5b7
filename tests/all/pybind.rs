//! The forms of pybind11 and nanobind.

use crate::support::*;
use serde_json::json;

fn module(body: &str) -> String {
    format!(
        r#"
//- kiln.cpp
int fire(int pot, int heat = 3) {{ return 0; }}
PYBIND11_MODULE(kiln, m) {{
{body}
}}"#
    )
}

fn members(body: &str) -> Vec<String> {
    let mut keys = Project::new(&module(body)).keys();
    keys.dedup();
    keys.iter().filter_map(|key| Some(key.strip_prefix("kiln.Pot.")?.to_owned())).collect()
}

#[test]
fn a_base_may_be_a_template_argument_a_variable_or_a_tag() {
    let base = "py::class_<Ware> ware(m, \"Ware\");\nware.def(\"weigh\", &Ware::weigh);\n";
    for class in [
        "py::class_<Pot, std::shared_ptr<Pot>, Ware>(m, \"Pot\");",
        "py::class_<Pot>(m, \"Pot\", ware);",
        "py::classh<Pot>(m, \"Pot\", py::base<Ware>());",
    ] {
        let cases = [("import kiln\nkiln.Pot().wei$0gh()", "Ware::weigh")];
        check_lines("definition", &module(&[base, class].concat()), &cases);
    }
}

#[test]
fn operators_and_constructors_have_pythons_names() {
    for (argument, names) in [
        ("py::self + py::self", &["__add__"][..]),
        ("float() * py::self", &["__rmul__"]),
        ("py::self <<= int()", &["__ilshift__"]),
        ("int() < py::self", &["__gt__"]),
        ("-py::self", &["__neg__"]),
        ("hash(py::self)", &["__hash__"]),
        ("py::init<int>()", &["__init__"]),
        ("py::init([](int x) { return Pot(x); })", &["__init__"]),
        ("py::init_alias<>()", &["__init__"]),
        ("nb::init_implicit<int>()", &["__init__"]),
        ("nb::new_(&make)", &["__new__"]),
        ("py::pickle(save, load)", &["__getstate__", "__setstate__"]),
    ] {
        assert_eq!(
            members(&format!("py::class_<Pot>(m, \"Pot\").def({argument});")),
            names,
            "{argument}"
        );
    }
}

#[test]
fn a_class_may_come_through_an_alias_or_a_binder() {
    for body in [
        "using Bound = py::class_<Pot>; Bound(m, \"Pot\").def(\"spin\", f);",
        "typedef py::class_<Pot> Bound; Bound pot(m, \"Pot\"); pot.def(\"spin\", f);",
        "Exposed<Pot>(m, \"Pot\").def(\"spin\", f);",
    ] {
        assert_eq!(members(body), ["spin"], "{body}");
    }
    assert_eq!(members("py::bind_map<Map>(m, \"Pot\");"), ["items", "keys", "values"]);
}

#[test]
fn attributes_are_added_in_every_way() {
    let native = module(
        r#"m.add_object("added", py::int_(1));
           py::setattr(m, "set", py::int_(2));
           m.attr("wrapped") = py::cpp_function(&fire);
           py::native_enum<Heat> heat(m, "Heat", "enum.Enum");
           heat.value("Low", Heat::Low);
           heat.export_values().finalize();"#,
    );
    let keys = ["Heat", "Heat.Low", "Low", "added", "set", "wrapped"];
    assert_eq!(Project::new(&native).keys(), keys.map(|key| format!("kiln.{key}")));
    check_lines("implementation", &native, &[("import kiln\nkiln.wrap$0ped", "int fire")]);
}

#[test]
fn hover_gives_each_overload_as_python_sees_it() {
    let project = Project::new(&module(
        r#"m.def("fire", &fire, "Fires.", py::arg("ware"), py::kw_only(), "degrees"_a = 900);
           m.def("fire", [](bool all) {}, py::arg("all").noconvert() = true);
           m.def("cool", &fire, nb::sig("def cool(pot: int, /) -> None"));
           m.def("plain", &fire);"#,
    ));
    let fire = facts_of(&project, "kiln.fire");
    assert_eq!(fire["overloads"], json!(["def fire(ware, *, degrees=900)", "def fire(all=True)"]));
    assert_eq!(
        (&fire["parameters"], &fire["doc"]),
        (&json!(["ware", "degrees"]), &json!("Fires."))
    );
    assert_eq!(fire["native_signature"], "int fire(int pot, int heat = 3)");
    assert_eq!(facts_of(&project, "kiln.cool")["signature"], "def cool(pot: int, /) -> None");
    assert_eq!(facts_of(&project, "kiln.plain")["signature"], "int fire(int pot, int heat = 3)");
}

#[test]
fn a_parameter_that_nothing_fills_is_the_class_of_its_type() {
    check_definition(
        r#"
        //- pot.cc
        py::class_<Pot> declare_pot(py::module& m) { return py::class_<Pot>(m, "Pot"); }
        void add_methods(py::class_<Pot>& pot) { pot.def("fill", &Pot::fill); }
        //                                                ^
        //- module.cc
        PYBIND11_MODULE(kiln, m) { auto pot = declare_pot(m); add_methods(pot); }
        //- use.py
        import kiln
        kiln.Pot().fi$0ll()
        "#,
    );
}

#[test]
fn a_class_that_is_put_into_a_package_has_the_members_of_its_base() {
    check_definition(
        r#"
        //- bind.cc
        NB_MODULE(kiln_ext, unused) {
          nb::module_ m = nb::module_::import_("kiln");
          nb::class_<Vessel>(m, "Vessel").def("fill", &Vessel::fill);
          //                                   ^
          nb::class_<Pot, Vessel>(m, "Pot");
          nb::class_<Oven>(m, "Oven").def("fill", &Oven::fill);
        }
        //- kiln/__init__.py
        from . import kiln_ext
        //- use.py
        import kiln
        kiln.Pot().fi$0ll()
        "#,
    );
}
