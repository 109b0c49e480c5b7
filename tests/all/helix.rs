//! The shipped configuration in real Helix, in tmux.

use crate::support::terminal::Terminal;
use crate::support::*;

const LANGUAGES: &str = include_str!("../../helix/languages.toml");

fn helix<'a>(project: &'a Project, file: &str, languages: &str) -> Terminal<'a> {
    project.write("../.config/helix/languages.toml", languages);
    project.write("../.config/helix/config.toml", include_str!("../../helix/config.toml"));
    let terminal = Terminal::start(project, &["hx", file]);
    terminal.expect(&["NOR"]);
    terminal
}

#[test]
fn jumps_steps_lists_and_returns() {
    let project = Project::shapes();
    let editor = helix(&project, "python/shapes/circle.py:9:25", "");
    editor.press(&[" id"]).expect(&["src/circle.cc", " 11:22 "]).expect(&["shapes.Area: 1 of 1"]);
    editor.press(&["C-o"]).expect(&["circle.py", " 9:25 "]);
    editor.press(&[" ik"]).expect(&["The area of a circle."]);
    editor
        .press(&["Escape", " ir"])
        .expect(&["circle.py", " 12:39 "])
        .expect(&["shapes.Area: 3 of 3"]);
    editor.press(&[" ir"]).expect(&["circle.cc", " 11:22 "]);
    editor
        .press(&[" il"])
        .expect(&["3  python/shapes/circle.py:12:39: return"])
        .press(&["j", " io"])
        .expect(&["NOR", "circle.py", " 9:25 "]);
    editor.press(&[" ii"]).expect(&["circle.cc", " 7:8 "]);
    editor.press(&[" il"]).expect(&["1  src/circle.cc:7:8: double Area"]);
    editor.press(&[" id"]).expect(&["no key under the cursor"]).press(&[" io"]);
    editor.expect(&["NOR", "circle.cc", " 7:8 "]);
    editor.press(&["gg", " id"]).expect(&["no key under the cursor"]).expect(&[
        "NOR",
        "circle.cc",
        " 1:1 ",
    ]);
    editor.press(&[" il"]).expect(&["the last jump found nothing"]);
    editor.press(&[":new", "Enter", " id"]).expect(&["this buffer has no file name"]);
    editor.expect(&["NOR", "[scratch]"]);
}

#[test]
fn pasting_the_languages_keeps_the_users_servers_and_highlights_hip() {
    let project = Project::new("");
    let users = "[language-server.mine]\ncommand = 'my-server'\n\
               [[language]]\nname = 'python'\nlanguage-servers = ['mine']\n\
               [[language]]\nname = 'cpp'\nlanguage-servers = ['mine']\n";
    let editor = helix(&project, "a.hip", &format!("{users}{LANGUAGES}"));
    editor.press(&[":echo is %{language}", "Enter"]).expect(&["is cpp"]);
    for language in ["python", "cpp"] {
        let health = project.shell(&format!("hx --health {language}")).stdout;
        assert!(health.contains("my-server") && !health.contains("ffinav"), "{health}");
    }
}

#[test]
fn traces_and_opens_a_line_of_the_tree() {
    let project = Project::shapes();
    let editor = helix(&project, "python/shapes/raster.py:5:22", "");
    editor.press(&["v", " id"]).expect(&["NOR", "src/raster.cc"]).press(&["C-o"]);
    editor.press(&[" io"]).expect(&["this buffer is no list or trace"]);
    editor.press(&[" it"]).expect(&["└─ fill_tiles", "src/raster.cu:4"]);
    editor.press(&["4j", " io"]).expect(&["NOR", "src/raster.cu", " 4:17 "]);
    editor.press(&[" ic"]).expect(&["└─ draw", "raster.py:5"]);
    editor.press(&["4j", " io"]).expect(&["NOR", "raster.py", " 5:22 "]);
}

#[test]
fn sees_unsaved_text_and_keeps_names_as_text() {
    let project = Project::new("");
    let name = "it's \"$(touch pwned)\" `touch pwned` }.py";
    project.write(name, "\n");
    project.write("a $HOME.cc", "\t/* é👩‍🔬 */ TVM_REGISTER_GLOBAL(\"k\");\n");
    let editor = helix(&project, name, "");
    editor
        .press(&["i", "'é'; get_global_func('k')", "Escape"])
        .expect(&["NOR", "[+]"])
        .press(&["gh", "fk", ";"]);
    editor.press(&[" id"]).expect(&["a $HOME.cc", " 1:32 "]);
    assert!(!project.root.join("pwned").exists());
}

#[test]
fn serves_beside_another_server() {
    let project = Project::shapes();
    let second = format!(
        "[language-server.ty]\ncommand = 'python3'\nargs = ['{CHECKOUT}/tests/server.py', '--announce']\n"
    );
    project.write(
        "python/shapes/circle.py",
        project.read("python/shapes/circle.py") + "_ffi_api.Aera\n",
    );
    let editor = helix(
        &project,
        "python/shapes/circle.py:9:25",
        &(second + &LANGUAGES.replace("\n# ", "\n")),
    );
    // One error from each server: both are ready.
    editor.expect(&["NOR", "● 2"]);
    editor.press(&[" k"]).expect(&["[1/2] ffinav"]).press(&["Escape"]);
    editor.press(&["gd"]).expect(&["src/circle.cc:11"]).expect(&["circle.py:1"]).press(&["Escape"]);
    editor.press(&["gi"]).expect(&["NOR", "circle.cc", " 7:8 "]);
}

#[test]
fn locates_the_selection() {
    let project = Project::shapes();
    project.write("run.log", "void fill_tiles<float>(float*, float)\nfill_pixels\n");
    let editor = helix(&project, "run.log", "");
    editor.press(&["x", " is"]).expect(&["fill_tiles", "src/raster.cu:4"]);
    editor.press(&[" io"]).expect(&["NOR", "raster.cu", " 4:"]);
}

#[test]
fn a_c_function_is_listed_once_beside_clangd_and_found_without_it() {
    let project = Project::new(
        "//- ink.cc\nextern \"C\" int ink(int a) { return a; }\nint draw() { return ink(1); }\nint broken = ;",
    );
    let editor = helix(&project, "ink.cc:2:21", &LANGUAGES.replace("\n# ", "\n"));
    // clangd's error shows that it has read the file.
    editor.expect(&["NOR", "● 1"]).press(&["gd"]).expect(&["NOR", "ink.cc", " 1:16 "]);
    drop(editor);

    project.write("ink.cc", "extern \"C\" int ink(int a) { return a; }\nint draw() { return ink(1); }\nTVM_REGISTER_GLOBAL(\"k\");\nTVM_REGISTER_GLOBAL(\"k\");\n");
    let alone = format!("{LANGUAGES}language-servers = [\"ffinav\"]\n");
    let editor = helix(&project, "ink.cc:2:21", &alone);
    editor.expect(&["NOR", "● "]).press(&["gd"]).expect(&["NOR", "ink.cc", " 1:16 "]);
}

#[test]
fn the_python_server_gives_signature_help_from_stubs() {
    let project = Project::new(
        "//- kiln.cc\nvoid fire(int degrees) {}\nPYBIND11_MODULE(kiln, m) { m.def(\"fire\", &fire, py::arg(\"degrees\")); }\n\
         //- use.py\nimport kiln\nunknown",
    );
    assert_eq!(project.run(&["stubs", "--in-place"]).status, 0);
    // Another Python server that is installed would add findings of its own.
    let languages = LANGUAGES.replace("\n# ", "\n").replace(r#" "ruff", "jedi", "pylsp","#, "");
    let editor = helix(&project, "use.py", &languages);
    editor.expect(&["NOR", "● 1"]).press(&["o", "kiln.fire(9"]).expect(&["(degrees: int) -> None"]);
}

#[test]
fn the_servers_roots_hold_after_a_jump_out_of_the_project() {
    let project = Project::new("//- use.py\nget_global_func(\"first\")\nget_global_func(\"firs\")");
    project.write("../native/.git/HEAD", "");
    project.write(
        "../native/a.cc",
        "TVM_REGISTER_GLOBAL(\"first\");\nauto f = Registry::Get(\"second\");\n",
    );
    project.write("b.cc", "\n\nTVM_REGISTER_GLOBAL(\"second\");\n");
    let languages = LANGUAGES.replace(
        "args = [\"lsp\"]",
        "args = [\"lsp\"]\nconfig = { roots = [\".\", \"../native\"] }",
    ) + "language-servers = [\"ffinav\"]\n[[language]]\nname = \"python\"\nlanguage-servers = [\"ffinav\"]\n";
    let editor = helix(&project, "use.py:1:19", &languages);
    editor.expect(&["NOR", "● 1"]).press(&["gd"]).expect(&["NOR", "a.cc", " 1:22 "]);
    editor.press(&["j", "glbb", "gd"]).expect(&["NOR", "b.cc", " 3:22 "]);
}
