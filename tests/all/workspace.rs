use crate::support::*;
use serde_json::json;

fn root_of(project: &Project, path: &str) -> String {
    let report = project.run(&["doctor", path]).json();
    report["roots"][0].as_str().unwrap().replace(project.home.to_str().unwrap(), "~")
}

#[test]
fn finds_the_root() {
    let project = Project::new(
        "//- ../.git/HEAD\n//- ../repo/.git/HEAD\n//- ../repo/.gitmodules\npath = sub\n//- ../repo/sub/.git\ngitdir: x\n//- ../repo/sub/a.py\n\
         //- ../repo/nested/.git/HEAD\n//- ../tar/CMakeLists.txt\n//- ../tar/python/setup.py\n//- ../loose/a.py\n//- deep/.git/HEAD",
    );
    for (path, root) in [
        ("deep", "~/project"),
        ("../repo/sub/a.py", "~/repo"),
        ("../repo/nested", "~/repo/nested"),
        ("../tar/python", "~/tar"),
        ("../loose/a.py", "~/loose"),
    ] {
        assert_eq!(root_of(&project, path), root);
    }
}

#[test]
fn a_stray_file_at_home_does_not_search_below_it() {
    let project = Project::shapes();
    project.write("../stray.py", "get_global_func('shapes.Area')");
    assert_eq!(project.run(&["def", "~/stray.py:1:20"]).status, 1);
}

#[test]
fn honours_ignore_files_but_reads_the_cursors_own() {
    let project = Project::new(
        "//- .git/info/exclude\nb.cc\n//- .gitignore\nbuild/\n//- .ignore\nc.cc\n//- b.cc\nTVM_REGISTER_GLOBAL(\"k\");\n\
         //- c.cc\nTVM_REGISTER_GLOBAL(\"k\");\n//- .hidden/d.cc\nTVM_REGISTER_GLOBAL(\"k\");\n//- build/a.cc\nTVM_REGISTER_GLOBAL(\"$0k\");",
    );
    assert!(project.keys().is_empty());
    assert_eq!(project.places(&project.at_cursor("definition")), ["build/a.cc:1:22"]);
}

#[test]
fn several_roots_are_one_workspace_and_the_own_one_ranks_first() {
    let key = "TVM_REGISTER_GLOBAL(\"k\");";
    let project = Project::new(&format!(
        "//- 3rdparty/a.cc\n{key}\n//- src/a.cc\n{key}\n//- ../beside/a.cc\n{key}"
    ));
    let expected = [
        "src/a.cc:1:22".to_owned(),
        "3rdparty/a.cc:1:22".to_owned(),
        format!("{}/beside/a.cc:1:22", project.home.display()),
    ];
    std::os::unix::fs::symlink(&project.root, project.home.join("link")).unwrap();
    assert_eq!(
        project.places(
            &project.run(&["def", "--key", "k", "--root", "../link", "--root", "../beside"]).json()
        ),
        expected
    );
    assert_eq!(
        project.places(
            &project.ask(json!({"op": "definition", "key": "k", "roots": [".", "../beside"]}))
        ),
        expected
    );
    project.write(".ffinav.toml", "roots = ['../beside']");
    assert_eq!(project.places(&project.ask(json!({"op": "definition", "key": "k"}))), expected);
    assert_eq!(project.run(&["list", "--root", "nowhere"]).json()["error"]["code"], "bad_root");
}
