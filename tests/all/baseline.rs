//! `check --baseline`.

use crate::support::*;

fn project_with_baseline() -> Project {
    let project = Project::new(
        r#"
        //- a.cc
        PYBIND11_MODULE(kiln, m) { m.def("fire", &f); }
        //- pots/use.py
        import kiln
        kiln.cool()
        "#,
    );
    assert_eq!(project.shell("ffinav check --json > old.json").status, 1);
    project
}

fn new_findings(project: &Project) -> (i32, Vec<String>) {
    let output = project.run(&["check", "--baseline", "old.json"]);
    (output.status, project.places(&output.json()))
}

#[test]
fn an_old_finding_may_move_with_its_line_and_its_checkout() {
    let project = project_with_baseline();
    project.write("pots/use.py", "import kiln\n\n\nif hot:\n    kiln.cool()\n");
    assert_eq!(new_findings(&project), (0, vec![]));
    let moved = project.shell("cp -R . ../copy; cd ../copy; ffinav check --baseline old.json");
    assert_eq!((moved.status, results(&moved.json()).len()), (0, 0));
}

#[test]
fn an_old_finding_excuses_only_one_in_its_own_file() {
    let project = project_with_baseline();
    project.write("pots/use.py", "import kiln\nkiln.cool()\nkiln.cool(1)\nkiln.dry()\n");
    project.write("use.py", "import kiln\nkiln.cool()\n");
    let (status, places) = new_findings(&project);
    assert_eq!(status, 1);
    assert_eq!(places, ["pots/use.py:3:6", "pots/use.py:4:6", "use.py:2:6"]);
}

#[test]
fn a_bad_baseline_is_named() {
    let project = project_with_baseline();
    project.write("bad.json", "[1, 2");
    for (file, cause) in
        [("bad.json", "is not the output of `check --json`"), ("none.json", "none.json")]
    {
        let output = project.run(&["check", "--baseline", file, "--format", "text"]);
        assert_eq!(output.status, 2);
        assert!(output.stderr.contains(cause), "{}", output.stderr);
    }
}
