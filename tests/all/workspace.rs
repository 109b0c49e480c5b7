use crate::support::*;
use serde_json::json;

fn root_of(project: &Project, path: &str) -> String {
    let report = project.run(&["doctor", path]).json();
    report["roots"][0].as_str().unwrap().replace(project.home.to_str().unwrap(), "~")
}

#[test]
fn finds_the_root() {
    let project = Project::new(
        r#"
        //- ../.git/HEAD
        //- ../repo/.git/HEAD
        //- ../repo/.gitmodules
        path = sub
        //- ../repo/sub/.git
        gitdir: x
        //- ../repo/sub/a.py
        //- ../repo/nested/.git/HEAD
        //- ../tar/CMakeLists.txt
        //- ../tar/python/setup.py
        //- ../loose/a.py
        //- deep/.git/HEAD
        "#,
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
        r#"
        //- .git/info/exclude
        b.cc
        //- .gitignore
        build/
        //- .ignore
        c.cc
        //- b.cc
        TVM_REGISTER_GLOBAL("k");
        //- c.cc
        TVM_REGISTER_GLOBAL("k");
        //- .hidden/d.cc
        TVM_REGISTER_GLOBAL("k");
        //- build/a.cc
        TVM_REGISTER_GLOBAL("$0k");
        "#,
    );
    assert!(project.keys().is_empty());
    assert_eq!(project.places(&project.at_cursor("definition")), ["build/a.cc:1:22"]);
}

#[test]
fn several_roots_are_one_workspace_and_the_own_one_ranks_first() {
    let key = "TVM_REGISTER_GLOBAL(\"k\");";
    let project = Project::new(&format!(
        r#"
//- 3rdparty/a.cc
{key}
//- src/a.cc
{key}
//- ../beside/a.cc
{key}"#
    ));
    let expected = [
        "src/a.cc:1:22".to_owned(),
        "3rdparty/a.cc:1:22".to_owned(),
        format!("{}/beside/a.cc:1:22", project.home.display()),
    ];
    symlink::symlink_auto(&project.root, project.home.join("link")).unwrap();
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

#[test]
fn without_a_project_the_root_is_the_working_directory_that_holds_the_file() {
    let project = Project::new(
        r#"
        //- ../loose/python/a.py
        get_global_func('k')
        //- ../loose/src/a.cc
        TVM_REGISTER_GLOBAL("k");
        "#,
    );
    let status_in = |directory: &str| {
        project.shell(&format!("cd {directory}; ffinav def ~/loose/python/a.py:1:18")).status
    };
    assert_eq!(["~/loose", "~/loose/src", "~", "/"].map(status_in), [0, 1, 1, 1]);
}

const PACKAGES: &str = ".venv/lib/python3.12/site-packages";

/// A project with an environment inside, in which two distributions register the key `k`.
fn with_environment() -> Project {
    let project = Project::new(&format!(
        r#"
//- .git/HEAD
//- .gitignore
lib/
*.cc
//- .venv/.gitignore
*
//- src/own.cpp
TVM_REGISTER_GLOBAL("k");
//- {PACKAGES}/shapes/use.py
get_global_func('$0k')
//- {PACKAGES}/shapes_top.py
get_global_func('k')
//- {PACKAGES}/shapes_native/a.cc
TVM_REGISTER_GLOBAL("k");
//- {PACKAGES}/other/a.cc
TVM_REGISTER_GLOBAL("k");
//- {PACKAGES}/other-1.0.dist-info/RECORD
other/a.cc,,"#
    ));
    project.write(
        format!("{PACKAGES}/acme_geometry-1.0.dist-info/RECORD"),
        "../../../bin/tool,sha256=a,1\r\nshapes/use.py,sha256=a,1\r\nshapes_top.py,,\r\n\"shapes_native/a,b.cc\",,\r\n",
    );
    project
}

#[test]
fn an_installed_file_has_its_distribution_as_its_workspace() {
    let project = with_environment();
    let installed = format!("{PACKAGES}/shapes_native/a.cc:1:22");
    assert_eq!(project.places(&project.at_cursor("definition")), [installed.as_str()]);
    let top = format!("{PACKAGES}/shapes_top.py:1");
    assert_eq!(project.places(&project.run(&["def", &top]).json()), [installed.as_str()]);
    assert_eq!(
        project.places(&project.run(&["def", &top, "--root", "."]).json()),
        ["src/own.cpp:1:22", &installed]
    );
    let report = project.run(&["doctor", &format!("{PACKAGES}/shapes")]).json();
    assert_eq!(report["installed"], json!(["shapes", "shapes_native", "shapes_top.py"]));
    assert_eq!(report["ignored"], 0);

    // A system's packages have no record.
    project.write("../dist-packages/solo/a.py", "get_global_func('k')");
    project.write("../dist-packages/solo/src/a.cc", "TVM_REGISTER_GLOBAL(\"k\");");
    project.write("../dist-packages/other/a.cc", "TVM_REGISTER_GLOBAL(\"k\");");
    assert_eq!(results(&project.run(&["def", "../dist-packages/solo/a.py:1"]).json()).len(), 1);
}

#[test]
fn a_named_root_is_read_though_an_ignore_file_hides_it() {
    let project = with_environment();
    let count = |root: &str| {
        results(&project.ask(json!({"op": "definition", "key": "k", "roots": [root]}))).len()
    };
    assert_eq!([".", ".venv", ".venv/lib", PACKAGES].map(count), [1, 2, 2, 2]);

    project.write(".gitignore", "out/*");
    project.write("out/.gitignore", "stale.cc");
    for file in ["out/a.cc", "out/stale.cc"] {
        project.write(file, "TVM_REGISTER_GLOBAL(\"k\");");
    }
    assert_eq!(count("out"), 1);
}

#[test]
fn copies_rank_after_the_source() {
    let files = [
        "src/build/a.cc",
        "tests/a.cc",
        "vendor/a.cc",
        "build/a.cc",
        "cmake-build-debug/a.cc",
        "env/site-packages/a/a.cc",
        "python/build/lib/a.cc",
    ];
    let project = Project::new("");
    for file in files {
        project.write(file, "TVM_REGISTER_GLOBAL(\"k\");");
    }
    assert_eq!(
        project.places(&project.ask(json!({"op": "definition", "key": "k"}))),
        files.map(|file| format!("{file}:1:22"))
    );
}

#[test]
fn reads_what_git_tracks_though_a_pattern_ignores_it() {
    let project = Project::new(
        r#"
        //- .gitignore
        build/
        //- main.cc
        //- build/kept.cc
        TVM_REGISTER_GLOBAL("a.Kept");
        //- build/made.cc
        TVM_REGISTER_GLOBAL("a.Made");
        //- .tools/hidden.cc
        TVM_REGISTER_GLOBAL("a.Hidden");
        "#,
    );
    project.shell("git init -q; ffinav cache build");
    assert_eq!(project.keys(), [""; 0]);
    assert_eq!(project.shell("git add -f build/kept.cc .tools").status, 0);
    assert_eq!(project.keys(), ["a.Hidden", "a.Kept"]);
    project.write(".ignore", "kept.cc");
    assert_eq!(project.keys(), ["a.Hidden"]);
}
