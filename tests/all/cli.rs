use crate::support::terminal::Terminal;
use crate::support::*;

const AREA: &str = "python/shapes/circle.py:9:25";

#[test]
fn prints_four_formats() {
    let project = Project::shapes();
    let (path, print) = (project.root.join("src/circle.cc"), |format| {
        project.run(&["def", AREA, "--format", format]).stdout
    });
    assert_eq!(print("location"), format!("{}:11:22\n", path.display()));
    assert_eq!(
        print("vimgrep"),
        format!(
            "{}:11:22:TVM_REGISTER_GLOBAL(\"shapes.Area\").set_body_typed(Area);\n",
            path.display()
        )
    );
    assert_eq!(print("json"), project.run(&["def", AREA]).stdout);
    let text = print("text");
    assert!(
        ["--> src/circle.cc:11:22", "^^^^^^^^^^^", " 8 | ", "14 |"]
            .iter()
            .all(|part| text.contains(part))
            && !text.contains('\x1b'),
        "{text}"
    );
}

#[test]
fn text_explains() {
    let project = Project::shapes();
    let text =
        |arguments: &[&str]| project.run(&[arguments, &["--format", "text"]].concat()).stdout;
    assert!(text(&["refs", AREA]).contains("in ring_area"));
    assert!(
        text(&["def", "--key", "shapes.CirclePerimeter"])
            .contains("expanded from REGISTER_MEASURE at src/circle.cc:13:9")
    );
    assert!(
        text(&["def", "--key", "shapes.Aera"])
            .ends_with("no definition found\n  did you mean shapes.Area?\n")
    );
    assert!(text(&["hover", AREA]).contains("```cpp\ndouble Area(double radius)\n```"));
    assert!(text(&["doctor"]).contains("tvm: 5 definitions"));
}

#[test]
fn a_terminal_gets_text_and_colour_unless_it_is_refused() {
    let project = Project::shapes();
    let script = format!(
        "for v in '' 1; do NO_COLOR=$v script -qc 'ffinav def {AREA}' /dev/null | grep -c '\x1b' | sed \"s/^[1-9].*/some/; s/^/colour $v: /\"; done; ffinav def {AREA}; cat"
    );
    Terminal::start(&project, &["sh", "-c", &script])
        .expect(&["colour : some"])
        .expect(&["colour 1: 0"])
        .expect(&["--> src/circle.cc:11:22"]);
}

#[test]
fn exit_statuses_are_greps() {
    let project = Project::shapes();
    assert_eq!(project.run(&["def", "--", "python/shapes/circle.py:9"]).status, 0);
    assert_eq!(project.run(&["def", "~/project/python/shapes/circle.py:9:25"]).status, 0);
    assert_eq!(project.run(&["def", "python/shapes/circle.py:9:9"]).status, 1);
    assert_eq!(project.run(&["list", "no*"]).status, 1);
    for (target, code) in [
        ("no.py:1:1", "no_such_file"),
        ("src/circle.cc:99:1", "bad_position"),
        ("src:1:1", "unreadable_file"),
        ("src/circle.cc", "bad_request"),
    ] {
        let output = project.run(&["def", target]);
        assert_eq!((output.status, output.json()["error"]["code"].as_str()), (2, Some(code)));
        assert!(output.stderr.starts_with("ffinav: "));
    }
    project.write(
        "many.cc",
        (0..5000).map(|n| format!("TVM_REGISTER_GLOBAL(\"k{n}\");\n")).collect::<String>(),
    );
    let closed = project.shell("set -o pipefail; ffinav list | head -c 1");
    assert_eq!((closed.status, closed.stderr.as_str()), (0, ""));
}

#[test]
fn next_steps_through_all_references_and_round() {
    let project = Project::shapes();
    let (mut target, mut statuses) = (AREA.to_owned(), String::new());
    for _ in 0..3 {
        let output = project.run(&["refs", "--next", "--format", "location", &target]);
        target = output.stdout.trim().to_owned();
        statuses += &output.stderr;
    }
    assert_eq!(statuses, "shapes.Area: 3 of 3\nshapes.Area: 1 of 3\nshapes.Area: 2 of 3\n");
    let none = project.run(&["def", "--next", "python/shapes/circle.py:2:1"]);
    assert_eq!((none.stdout.as_str(), none.stderr.as_str()), ("", "no key under the cursor\n"));
}

#[test]
fn reads_unsaved_text_and_writes_nothing() {
    let project = Project::shapes();
    let output = project.pipe(
        &["def", "--stdin", "python/shapes/new.py:2:10"],
        b"from . import _ffi_api\n_ffi_api.Area",
    );
    assert_eq!(project.places(&output.json()), ["src/circle.cc:11:22"]);
    assert!(!project.home.join("cache").exists());
}

#[test]
fn has_help_completions_and_a_manual() {
    let project = Project::new("");
    assert!(project.run(&["--help"]).stdout.contains("Examples:"));
    assert!(project.run(&["man"]).stdout.contains(".TH ffinav 1"));
    assert_eq!(project.shell("source <(ffinav completions bash) && complete -p ffinav").status, 0);
}

#[test]
fn the_log_shows_how_an_answer_came_about() {
    let project = Project::new(
        "//- a.cc\nTVM_REGISTER_GLOBAL(\"k.a\");\n//- b.cc\nint b;\n//- a.py\n_init_api(\"k\", __name__)\na()",
    );
    let quiet = project.run(&["def", "a.py:2:1"]);
    let logged = project.shell("FFINAV_LOG=debug ffinav def a.py:2:1");
    assert_eq!((quiet.stderr.as_str(), &quiet.stdout), ("", &logged.stdout));
    for part in
        ["needle=Fact(\"k.a\")", "pass purpose=\"survey\"", "/a.cc\" bytes=", "route=\"defined\""]
    {
        assert!(logged.stderr.contains(part), "no {part} in {}", logged.stderr);
    }
    assert!(!logged.stderr.contains("b.cc"), "{}", logged.stderr);

    let mistaken = project.shell("FFINAV_LOG=ffinav=loud ffinav def a.py:2:1");
    assert_eq!(mistaken.stdout, quiet.stdout);
    assert!(mistaken.stderr.contains("FFINAV_LOG is ignored"), "{}", mistaken.stderr);
}
