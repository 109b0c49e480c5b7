//! The plugin in real Neovim, the oldest release that it supports and the current one.

use crate::support::terminal::Terminal;
use crate::support::*;

fn scenario(file: &str, name: &str) {
    for editor in ["nvim-0.10", "nvim"] {
        let project = Project::shapes();
        let init = format!("{CHECKOUT}/tests/nvim/init.lua");
        let script = format!("luafile {CHECKOUT}/tests/nvim/{file}.lua");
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
    ($file:ident: $($name:ident),*) => {
        mod $file {
            $(
                #[test]
                fn $name() {
                    super::scenario(stringify!($file), stringify!($name));
                }
            )*

            #[test]
            fn every_scenario_runs() {
                let written: Vec<&str> = include_str!(concat!("../nvim/", stringify!($file), ".lua"))
                    .lines()
                    .filter_map(|line| line.strip_prefix("function scenarios.")?.strip_suffix("()"))
                    .collect();
                assert_eq!(written, [$(stringify!($name)),*]);
            }
        }
    };
}

scenarios!(commands:
    jumps_and_returns,
    writes_stubs, locates_a_range_a_file_and_a_terminal,
    sees_unsaved_buffers_and_odd_names,
    lists_picks_and_hovers,
    traces_down_and_up,
    drops_a_late_answer,
    names_what_is_wrong,
    renames_in_buffers,
    reports_health,
    health_does_not_wait_for_the_workspace,
    keeps_the_workspace_after_a_jump_into_an_installed_package,
    vims_own_keys_keep_their_order_and_count,
    takes_modifiers_and_ranges,
    suggests_and_completes_keys,
    a_picker_gets_the_quickfix_list,
    has_help_for_every_name,
    the_build_hook_tells_of_a_failure
);

scenarios!(checks:
    checks_on_save,
    checks_paths_and_the_workspace_into_the_quickfix_list,
    a_mended_finding_goes_away,
    a_finding_shows_once_beside_the_server
);

scenarios!(servers:
    falls_back_to_vim_and_to_a_server,
    asks_the_server_before_a_guess,
    a_lens_lists_the_python_uses,
    serves_beside_another_server,
    merges_references_and_hover_with_ty,
    drops_a_servers_bare_unknown,
    a_lens_follows_an_edit_elsewhere,
    findings_follow_the_disk_under_every_root,
    renames_an_operation_through_the_server,
    clangd_picks_the_overload,
    a_slow_server_is_not_waited_for,
    the_server_answers_for_a_key_that_nothing_defines,
    mappings_in_lsp_attach_work_and_health_names_a_hidden_one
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

#[test]
#[ignore = "needs clones of fzf-lua, telescope.nvim, plenary.nvim and snacks.nvim in $FFINAV_PICKERS"]
fn each_documented_picker_previews_and_opens_a_result() {
    let clones = std::env::var("FFINAV_PICKERS").expect("FFINAV_PICKERS names a directory");
    let page = include_str!("../../docs/neovim.md");
    let set_ups: Vec<&str> =
        page.lines().filter(|line| line.contains("picker = function()")).collect();
    assert_eq!(set_ups.len(), 3);
    for set_up in set_ups {
        let project = Project::shapes();
        let init = format!(
            "vim.opt.runtimepath:append(vim.fn.glob('{clones}/*', false, true))\n\
             dofile('{CHECKOUT}/tests/nvim/init.lua')\n{set_up}\n\
             require('ffinav').setup({{ binary = '{BINARY}' }})"
        );
        project.write("../init.lua", init);
        let checkout = format!("CHECKOUT={CHECKOUT}");
        let editor = Terminal::start(
            &project,
            &[&checkout, "nvim", "-u", "../init.lua", "python/shapes/circle.py"],
        );
        editor.expect(&["circle.py"]).press(&["9G0fAgrr"]);
        // Only the preview shows the lines around a result.
        editor.expect(&["circle.cc", "11"]).expect(&["double Diameter("]);
        editor.press(&["Enter"]).expect(&["src/circle.cc", " 11,22 "]);
    }
}
