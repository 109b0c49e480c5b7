use crate::support::*;

#[test]
fn include_and_exclude_choose_files() {
    let file = |path: &str| format!("//- {path}\nTVM_REGISTER_GLOBAL(\"{path}\");\n");
    let files = ["src/a.cc", "src/old/b.cc", "apps/c.cc"].map(file).concat();
    assert_eq!(
        Project::new(&format!("{files}//- .ffinav.toml\ninclude = ['src/']\nexclude = ['old/']"))
            .keys(),
        ["src/a.cc"]
    );
}

#[test]
fn a_mistake_is_reported_with_file_line_and_cause() {
    for (text, cause) in [
        ("\nrots = []", "unknown field `rots`"),
        ("\nroots = [", "unclosed array"),
        ("\n[[rule]]\nlanguage = 'cpp'", "needs `call`"),
        ("\nversion = 2", "version 1"),
        ("\ngpu.target = 'z80'", "unknown GPU target"),
    ] {
        let project = Project::new("");
        project.write(".ffinav.toml", text);
        let output = project.run(&["list"]);
        assert!(
            output.status == 2
                && output.stderr.contains(".ffinav.toml:2: ")
                && output.stderr.contains(cause),
            "{}",
            output.stderr
        );
    }
}

#[test]
fn a_rule_may_add_a_prefix_and_a_decorator() {
    check_references(
        r#"
        //- .ffinav.toml
        [[rule]]
        language = "python"
        call = "hook"
        prefix = "hooks."
        [[rule]]
        language = "cpp"
        call = "FindHook"
        role = "reference"
        argument = 1
        //- a.py
        @app.hook
        def start(): pass
        #   ^
        //- a.cc
        auto f = FindHook(app, "hooks.st$0art");
        //                      ^
        "#,
    );
}
