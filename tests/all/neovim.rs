//! The plugin in real Neovim, the oldest release that it supports and the current one.

use crate::support::*;

fn scenario(name: &str) {
    for editor in ["nvim-0.10", "nvim"] {
        let project = Project::shapes();
        let (init, script) = (
            format!("{CHECKOUT}/tests/nvim/init.lua"),
            format!("luafile {CHECKOUT}/tests/nvim/scenarios.lua"),
        );
        let mut command = project.command(editor);
        // A release build in the checkout would come before the binary on PATH.
        command.args([
            "--headless",
            "--cmd",
            &format!("let g:ffinav = {{'binary': '{BINARY}'}}"),
            "-u",
            &init,
            "-c",
            &script,
            "-c",
            "cquit",
        ]);
        let output = run(command.env("CHECKOUT", CHECKOUT).env("SCENARIO", name), b"");
        assert_eq!(output.stdout, "passed", "{editor}: {}", output.stderr);
    }
}

macro_rules! scenarios {
    ($($name:ident),*) => {
        $(
            #[test]
            fn $name() {
                scenario(stringify!($name));
            }
        )*

        #[test]
        fn every_scenario_runs() {
            let written: Vec<&str> = include_str!("../nvim/scenarios.lua")
                .lines()
                .filter_map(|line| line.strip_prefix("function scenarios.")?.strip_suffix("()"))
                .collect();
            assert_eq!(written, [$(stringify!($name)),*]);
        }
    };
}

scenarios!(
    jumps_and_returns,
    sees_unsaved_buffers_and_odd_names,
    lists_picks_and_hovers,
    traces_down_and_up,
    falls_back_to_vim_and_to_a_server,
    asks_the_server_before_a_guess,
    drops_a_late_answer,
    names_what_is_wrong,
    checks_on_save,
    renames_in_buffers,
    reports_health,
    a_lens_lists_the_python_uses,
    serves_beside_another_server
);

#[test]
fn finds_the_binary_on_path_or_in_its_own_directory() {
    let project = Project::new("");
    let find = "nvim --clean --headless --cmd 'set rtp+=plug' -c 'lua print((require(\"ffinav.binary\").find()))' -c q 2>&1; echo";
    let output = project.shell(&format!("mkdir -p plug/target/release; cp -R '{CHECKOUT}/lua' plug; {find}; ln -s /bin/sh plug/target/release/ffinav; {find}"));
    assert_eq!(
        output.stdout,
        format!("{BINARY}\n{}/plug/target/release/ffinav\n", project.root.display())
    );
}
