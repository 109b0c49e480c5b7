//! What the docs tell users to run or write.

use crate::support::*;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

struct Block {
    language: String,
    text: String,
}

fn all_blocks(page: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut events = Parser::new(page);
    while let Some(event) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event
            && let Some(Event::Text(text)) = events.next()
        {
            blocks.push(Block { language: language.to_string(), text: text.to_string() });
        }
    }
    blocks
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    let blocks = all_blocks(page).into_iter().filter(|block| block.language == language);
    blocks.map(|block| block.text).collect()
}

#[test]
fn every_recipe_prints_what_the_page_shows() {
    let page = include_str!("../../docs/recipes.md");
    let scripts = blocks(page, "sh");
    let outputs = blocks(page, "text");
    assert!(scripts.len() >= 5 && scripts.len() == outputs.len());
    let project = Project::shapes();
    project.shell(
        "cp -R . ../old; sed -i.bak s/'MEASURE(Diameter'/'MEASURE(Width'/ ../old/src/circle.cc",
    );
    for (script, expected) in scripts.iter().zip(outputs) {
        let output = project.shell(&format!(
            "export FZF_DEFAULT_OPTS='--filter Perim' EDITOR='echo vim'\n{script}"
        ));
        assert_eq!(
            output.stdout.replace(project.root.to_str().unwrap(), "/src/shapes"),
            expected,
            "{script}{}",
            output.stderr
        );
    }
}

/// Runs each `$ command` of a page in `directory`, and requires the output that follows it.
fn check_console(project: &Project, directory: &str, page: &str) {
    let sessions = blocks(page, "console");
    assert!(!sessions.is_empty());
    for session in sessions {
        for step in format!("\n{session}").split("\n$ ").skip(1) {
            let (command, expected) = step.split_once('\n').unwrap();
            let last = command.rsplit(" | ").next().unwrap();
            let is_on_terminal = last.starts_with("ffinav") && !last.contains("--format");
            let format = if is_on_terminal { "--format text" } else { "" };
            let output = project.shell(&format!("cd {directory}; LC_ALL=C; {command} {format}"));
            let shown =
                output.stdout.replace(&format!("{}/fixtures", project.root.display()), "/src");
            assert_eq!(shown.trim_end(), expected.trim_end(), "{command}");
        }
    }
}

#[test]
fn every_example_in_the_sample_project_prints_what_the_page_shows() {
    let project = Project::new("");
    project.shell(&format!(
        "rm .ffinav.toml; mkdir fixtures; cp -R '{CHECKOUT}/fixtures/shapes' fixtures"
    ));
    check_console(&project, ".", include_str!("../../README.md"));
    for page in [
        include_str!("../../docs/guide.md"),
        include_str!("../../docs/trace.md"),
        include_str!("../../docs/locate.md"),
        include_str!("../../docs/rename.md"),
        include_str!("../../docs/affected.md"),
    ] {
        check_console(&project, "fixtures/shapes", page);
    }
}

#[test]
fn every_example_with_files_of_its_own_prints_what_the_page_shows() {
    for page in [
        include_str!("../../docs/check.md"),
        include_str!("../../docs/gpu.md"),
        include_str!("../../docs/mlir.md"),
        include_str!("../../docs/stubs.md"),
    ] {
        let project = Project::new("");
        // A file's block starts with its name, as in `// blur.cu`.
        for Block { text, .. } in all_blocks(page) {
            if let Some(("//" | "#", name)) = text.lines().next().unwrap().split_once(' ') {
                project.write(name, &text);
            }
        }
        check_console(&project, ".", page);
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let docs = std::fs::read_dir(format!("{CHECKOUT}/docs")).unwrap().map(|it| it.unwrap().path());
    for page in docs.chain([format!("{CHECKOUT}/README.md").into()]) {
        for event in Parser::new(&std::fs::read_to_string(&page).unwrap()) {
            let Event::Start(Tag::Link { dest_url, .. }) = event else { continue };
            if dest_url.starts_with("https:") {
                continue;
            }
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let text =
                std::fs::read_to_string(target).unwrap_or_else(|_| panic!("{page:?}: {dest_url}"));
            let mut headings =
                text.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
            let is_found =
                headings.any(|(_, title)| title.to_lowercase().replace(' ', "-") == anchor);
            assert!(anchor.is_empty() || is_found, "{page:?}: {dest_url}");
        }
    }
}

#[test]
fn ten_lines_add_a_framework() {
    let page =
        include_str!("../../docs/configuration.md").split_once("## Adding a framework").unwrap().1;
    let project = Project::new("");
    for (path, language) in [(".ffinav.toml", "toml"), ("a.cc", "cpp"), ("a.py", "python")] {
        project.write(path, &blocks(page, language)[0]);
    }
    assert!(project.read(".ffinav.toml").lines().count() <= 10);
    assert_eq!(project.places(&project.run(&["def", "a.py:2"]).json()), ["a.cc:1:14"]);
}

#[test]
fn every_example_of_a_finding_gives_its_code() {
    let page = include_str!("../../docs/check.md");
    let mut count = 0;
    for row in page.lines() {
        let cells: Vec<&str> =
            row.split(" | ").map(|cell| cell.trim_matches(['|', ' ', '`'])).collect();
        let [code, file, example, _] = cells[..] else { continue };
        if file.contains('.') {
            let project = Project::new("");
            project.write("native.cc", &blocks(page, "cpp")[0]);
            project.write(file, example);
            let mut codes = field(&project.run(&["check"]).json(), "code");
            codes.dedup();
            assert_eq!(codes, [code], "{example}");
            count += 1;
        }
    }
    assert!(count >= 10);
}
