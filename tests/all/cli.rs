use crate::support::terminal::Terminal;
use crate::support::*;

const AREA: &str = "python/shapes/circle.py:9:25";

fn print_text(project: &Project, arguments: &[&str]) -> String {
    project.run(&[arguments, &["--format", "text"]].concat()).stdout
}

#[test]
fn prints_four_formats() {
    let project = Project::shapes();
    let path = project.root.join("src/circle.cc");
    let print = |format| project.run(&["def", AREA, "--format", format]).stdout;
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
    let text = |arguments: &[&str]| print_text(&project, arguments);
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
    let mut target = AREA.to_owned();
    let mut statuses = String::new();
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
fn has_help_and_completions() {
    let project = Project::new("");
    assert!(project.run(&["--help"]).stdout.contains("Examples:"));
    assert_eq!(project.shell("source <(ffinav completions bash) && complete -p ffinav").status, 0);
}

#[test]
fn the_log_shows_how_an_answer_came_about() {
    let project = Project::new(
        r#"
        //- a.cc
        TVM_REGISTER_GLOBAL("k.a");
        //- b.cc
        int b;
        //- a.py
        _init_api("k", __name__)
        a()
        "#,
    );
    let quiet = project.run(&["def", "a.py:2:1"]);
    let logged = project.shell("FFINAV_LOG=debug ffinav def a.py:2:1");
    assert_eq!((quiet.stderr.as_str(), &quiet.stdout), ("", &logged.stdout));
    for part in
        ["needle=Fact(\"k.a\")", "pass purpose=\"prescan\"", "/a.cc\" bytes=", "evidence=Route"]
    {
        assert!(logged.stderr.contains(part), "no {part} in {}", logged.stderr);
    }
    assert!(!logged.stderr.contains("b.cc"), "{}", logged.stderr);

    let mistaken = project.shell("FFINAV_LOG=ffinav=loud ffinav def a.py:2:1");
    assert_eq!(mistaken.stdout, quiet.stdout);
    assert!(mistaken.stderr.contains("FFINAV_LOG is ignored"), "{}", mistaken.stderr);
}

#[test]
fn json_colour_and_long_names() {
    let project = Project::shapes();
    let print = |arguments: &[&str]| project.run(arguments).stdout;
    for (long, short) in [("definition", "def"), ("references", "refs"), ("implementation", "impl")]
    {
        assert_eq!(print(&[long, AREA, "--format", "text", "--json"]), print(&[short, AREA]));
    }
    assert!(print(&["--json", "def", AREA, "--format", "location"]).ends_with(":11:22\n"));
    for command in [&["def", AREA][..], &["list"], &["trace", "python/shapes/raster.py:5"]] {
        let has_colour = |flags: &[&str]| print(&[command, flags].concat()).contains('\x1b');
        assert!(has_colour(&["--color", "always"]));
        assert!(!has_colour(&["--color=never", "--format=text"]));
        assert!(!has_colour(&["--color=always", "--json"]));
    }
}

#[test]
fn list_minds_case_only_with_a_capital_and_shows_keys_in_vimgrep() {
    let project = Project::shapes();
    let keys =
        |arguments: &[&str]| field(&project.run(&[&["list"], arguments].concat()).json(), "key");
    for pattern in ["area", "*.area", "Area"] {
        assert_eq!(keys(&[pattern]), ["shapes.Area"]);
    }
    for arguments in [&["AREA"][..], &["-s", "area"], &["--case-sensitive", "*.area"]] {
        assert!(keys(arguments).is_empty());
    }
    let line = project.run(&["list", "diameter", "--format", "vimgrep"]).stdout;
    assert!(
        line.contains("circle.cc:16:1:shapes.CircleDiameter: REGISTER_MEASURE(Diameter"),
        "{line}"
    );
}

#[test]
fn a_line_of_grep_is_a_target_and_a_key_gets_a_hint() {
    let project = Project::shapes();
    let expected = project.run(&["def", AREA]).stdout;
    for text in [":", ":x = a[1:2:3]", ":7:8"] {
        assert_eq!(project.run(&["def", &format!("{AREA}{text}")]).stdout, expected, "{text}");
    }
    assert_eq!(project.run(&["def", "python/shapes/circle.py:9:  return a[1:2]"]).stdout, expected);
    assert_eq!(project.run(&["def", "python/shapes/circle.py:9:16:text"]).stdout, expected);
    project.write("a:1:b.py", "\nget_global_func('shapes.Area')");
    assert_eq!(project.run(&["def", "a:1:b.py:2:20:text"]).status, 0);

    assert!(project.run(&["def", "shapes.Area"]).stderr.contains("put --key before it"));
    assert!(
        print_text(&project, &["def", AREA, "--kind", "type"]).contains("no key of the kind type")
    );
    assert!(project.run(&["def", "src/circle.cc"]).stderr.contains("add a line"));
}

#[test]
fn help_lists_the_options_that_apply_and_the_others_are_still_accepted() {
    let project = Project::shapes();
    let lists =
        |command: &str, option: &str| project.run(&[command, "--help"]).stdout.contains(option);
    assert!(lists("def", "--next") && lists("def", "--context") && lists("def", "FILE:LINE"));
    assert!(lists("check", "github") && lists("lsp", "--root"));
    for (command, option) in [
        ("hover", "--next"),
        ("def", "github"),
        ("lsp", "--format"),
        ("man", "--root"),
        ("query", "--context"),
        ("cache", "--column-unit"),
    ] {
        assert!(!lists(command, option), "{command} lists {option}");
    }
    assert_eq!(project.run(&["cache", "status", "-C", "2", "--no-cache"]).status, 0);
    assert_eq!(project.run(&["--root", "nowhere", "cache", "status"]).status, 2);
}

#[test]
fn the_manual_has_every_option_of_every_command() {
    let project = Project::new("");
    let manual = project.run(&["man"]).stdout.replace("\\-", "-");
    assert!(manual.contains(".SH TARGET") && !manual.contains("(1)"));
    let parts: Vec<&str> = manual.split("\n.SS\n").skip(1).collect();
    assert!(parts.len() > 15);
    for part in parts {
        let words = part.strip_prefix("\\fBffinav ").unwrap().split([' ', '\\']);
        let command: Vec<&str> = words
            .take_while(|word| word.starts_with(char::is_lowercase) && *word != "fR")
            .collect();
        let help = project.run(&[&command[..], &["-h"]].concat()).stdout;
        let section = part.split("\n.SH").next().unwrap();
        for line in help.lines().filter(|line| line.trim_start().starts_with('-')) {
            let option = line.split_whitespace().find(|word| word.starts_with("--")).unwrap();
            assert!(option == "--help" || section.contains(option), "{command:?} lacks {option}");
        }
    }
}
