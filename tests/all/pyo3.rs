use crate::support::*;
use serde_json::json;

/// The keys below the module `kiln`, which takes in `items`.
fn keys(items: &str) -> Vec<String> {
    let project = Project::new(&format!(
        r#"
//- src/lib.rs
#[pymodule] mod kiln {{
{items}
}}"#
    ));
    project.keys().iter().filter_map(|key| Some(key.strip_prefix("kiln.")?.to_owned())).collect()
}

#[test]
fn rename_all_changes_fields_and_variants() {
    for (rule, variant, field) in [
        ("camelCase", "tallJug", "rimWidth"),
        ("lowercase", "talljug", "rim_width"),
        ("PascalCase", "TallJug", "RimWidth"),
        ("SCREAMING_SNAKE_CASE", "TALL_JUG", "RIM_WIDTH"),
        ("snake_case", "tall_jug", "rim_width"),
        ("UPPERCASE", "TALLJUG", "RIM_WIDTH"),
    ] {
        let items = format!(
            r#"#[pyclass(rename_all = "{rule}")] enum A {{ TallJug }}
               #[pyclass(get_all)] #[pyo3(rename_all = "{rule}")] struct B {{ rim_width: u8 }}"#
        );
        assert_eq!(keys(&items), ["A", &format!("A.{variant}"), "B", &format!("B.{field}")]);
    }
    let renamed = r#"#[pyclass(rename_all = "UPPERCASE")] enum A { #[pyo3(name = "own")] Jug }"#;
    assert_eq!(keys(renamed), ["A", "A.own"]);
}

#[test]
fn variants_with_fields_are_classes() {
    let items = r#"#[pyclass] enum Pot { Jug { litres: u32 }, Pair(u8, u8), Bare() }
                   #[pyclass] struct Rim(#[pyo3(get, name = "width")] u8, u8);"#;
    let expected = [
        "Pot",
        "Pot.Bare",
        "Pot.Jug",
        "Pot.Jug.litres",
        "Pot.Pair",
        "Pot.Pair._0",
        "Pot.Pair._1",
        "Rim",
        "Rim.width",
    ];
    assert_eq!(keys(items), expected);
}

#[test]
fn options_and_accessors_give_members() {
    let items = r#"#[pyclass(eq, hash, str, new = "from_fields")] struct Pot { width: u32 }
                   #[pymethods] impl Pot { #[deleter] fn delete_lid(&mut self) {} }"#;
    let expected = [
        "Pot",
        "Pot.__eq__",
        "Pot.__hash__",
        "Pot.__ne__",
        "Pot.__new__",
        "Pot.__str__",
        "Pot.lid",
    ];
    assert_eq!(keys(items), expected);
}

#[test]
fn a_module_function_adds_in_every_way() {
    let native = r#"//- src/lib.rs
pyo3::create_exception!(elsewhere, Crack, PyException);
create_exception!(kiln, Unused, PyException);
#[pyfunction] fn dip() {}
#[pymodule] fn kiln(m: &Bound<'_, PyModule>) -> PyResult<()> {
    #[pyfunction] fn fire() {}
    #[pyfn(m)] fn cool() {}
    m.add_function(wrap_pyfunction!(fire, m)?)?;
    m.add("Crack", m.py().get_type::<Crack>())?;
    m.add(intern!(m.py(), "HEAT"), 9)?;
    m.add("plunge", wrap_pyfunction!(dip, m)?)?;
    let mut sub: Bound<PyModule> = PyModule::new(m.py(), "glaze")?;
    sub.add_function(wrap_pyfunction!(dip, &sub)?)?;
    m.add_submodule(&sub)
}"#;
    check_lines(
        "definition",
        native,
        &[
            ("import kiln\nkiln.fi$0re()", "fn fire"),
            ("import kiln\nkiln.co$0ol()", "fn cool"),
            ("from kiln import Cr$0ack", "elsewhere, Crack"),
            ("from kiln import HE$0AT", "intern!"),
            ("import kiln\nkiln.glaze.d$0ip()", "fn dip"),
        ],
    );
    check_lines("implementation", native, &[("import kiln\nkiln.plu$0nge()", "fn dip")]);
}

#[test]
fn namesakes_in_other_targets_and_scopes_stay_apart() {
    let project = Project::new(
        r#"
        //- src/lib.rs
        #[pyclass] struct Pot;
        #[pymodule] fn kiln(m: &Bound<PyModule>) { m.add_class::<Pot>(); m.add_function(wrap_pyfunction!(fire, m)); }
        //- src/methods.rs
        #[pymethods] impl Pot { fn spin(&self) {} }
        //- tests/other.rs
        #[pyfunction] fn fire() {}
        #[pyclass] struct Pot;
        #[pymethods] impl Pot { fn outer(&self) {} }
        fn test() {
            #[pyclass(name = "Inner")] struct Pot;
            #[pymethods] impl Pot { fn inner(&self) {} }
        }
        "#,
    );
    let expected = [
        "*.Inner",
        "*.Inner.inner",
        "*.Pot",
        "*.Pot.outer",
        "*.fire",
        "kiln",
        "kiln.Pot",
        "kiln.Pot.spin",
    ];
    assert_eq!(project.keys(), expected);
}

#[test]
fn hover_gives_the_parameters_that_python_passes() {
    let project = Project::new(
        r#"
        //- src/lib.rs
        #[pymodule] mod kiln {
            /// Fires.
            #[pyfunction] #[pyo3(signature = (pot, /, slow = true, *rest, heat = 9, **options))]
            fn fire(py: Python<'_>, pot: u8, slow: bool, rest: Args, heat: u8, options: Option<Dict>) {}
            #[pyfunction(pass_module)] fn cool(m: &Bound<PyModule>, py: pyo3::Python, mut hours: u8) {}
            #[pyclass] struct Pot;
            #[pymethods] impl Pot {
                fn spin(slf: PyRef<Self>, turns: u8) {}
                #[staticmethod] fn make(clay: u8) {}
            }
        }
        "#,
    );
    let fire = facts_of(&project, "kiln.fire");
    assert_eq!(fire["signature"], "def fire(pot, /, slow=True, *rest, heat=9, **options)");
    assert_eq!(fire["doc"], "Fires.");
    assert!(fire["native_signature"].as_str().unwrap().starts_with("fn fire(py:"));
    for (key, parameter) in [("cool", "hours"), ("Pot.spin", "turns"), ("Pot.make", "clay")] {
        assert_eq!(facts_of(&project, &format!("kiln.{key}"))["parameters"], json!([parameter]));
    }
}
