//! CPython's own API.

use crate::support::*;

const TABLES: &str = r#"//- ext.c
static PyObject* spin(PyObject* self, PyObject* turns) { return 0; }
static int start(PyObject* self) { return 0; }
PyDoc_STRVAR(spin_doc, "spin($self, turns, /)\n--\n\nSpins.");
static PyMethodDef methods[] = {{.ml_name = "spin", .ml_meth = (PyCFunction)spin, .ml_doc = spin_doc}, {NULL}};
static PyMemberDef fields[] = {{"width", T_INT, 0, 0, "Wide."}, {NULL}};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "misnamed"};
"#;

#[test]
fn a_type_is_described_and_added_in_every_way() {
    for (description, addition) in [
        (
            r#"static PyTypeObject PotType = {PyVarObject_HEAD_INIT(NULL, 0) .tp_name = "kiln.Pot",
                 .tp_methods = methods, .tp_members = fields, .tp_init = (initproc)start};"#,
            "PyModule_AddType(m, &PotType);",
        ),
        (
            "static PyTypeObject PotType;",
            r#"PotType.tp_name = "kiln.Pot"; PotType.tp_methods = methods; PotType.tp_members = fields;
               PotType.tp_init = start; PyModule_AddObjectRef(m, "Pot", (PyObject*)&PotType);"#,
        ),
        (
            r#"static PyType_Slot slots[] = {{Py_tp_methods, methods}, {Py_tp_members, fields}, {Py_tp_init, start}, {0, 0}};
               static PyType_Spec spec = {"kiln.Pot", 0, 0, 0, slots};"#,
            r#"PyObject* pot = PyType_FromModuleAndSpec(m, &spec, NULL); PyModule_Add(m, "Pot", pot);"#,
        ),
    ] {
        let project = Project::new(&format!(
            "{TABLES}{description}\nPyMODINIT_FUNC PyInit_kiln(void) {{ PyObject* m = PyModule_Create(&definition); {addition} }}"
        ));
        let mut keys = project.keys();
        keys.retain(|key| key != "PyInit_kiln");
        assert_eq!(
            keys,
            ["kiln.Pot", "kiln.Pot.__init__", "kiln.Pot.spin", "kiln.Pot.width"],
            "{addition}"
        );
        let spin = facts_of(&project, "kiln.Pot.spin");
        assert_eq!([&spin["signature"], &spin["doc"]], ["def spin(turns, /)", "Spins."]);
    }
}

#[test]
fn a_module_may_be_filled_in_a_later_phase() {
    let native = r#"//- ext.c
static int fill(PyObject* m) {
  PyModule_AddIntConstant(m, "HEAT", 9);
  PyModule_AddIntMacro(m, LIMIT);
}
static PyModuleDef_Slot slots[] = {{Py_mod_exec, fill}, {0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "kiln", .m_slots = slots};
PyMODINIT_FUNC PyInit_kiln(void) { return PyModuleDef_Init(&definition); }"#;
    let cases = [
        ("from kiln import HE$0AT", "AddIntConstant"),
        ("from kiln import LIM$0IT", "AddIntMacro"),
    ];
    check_lines("definition", native, &cases);
}
