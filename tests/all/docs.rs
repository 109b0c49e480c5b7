//! What the docs tell users to run or write.

use crate::support::*;

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

#[test]
fn every_recipe_prints_what_the_page_shows() {
    let page = include_str!("../../docs/recipes.md");
    let (scripts, outputs) = (blocks(page, "sh"), blocks(page, "text"));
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

#[test]
fn every_console_example_prints_what_the_page_shows() {
    let project = Project::new("");
    project.shell(&format!(
        "rm .ffinav.toml; mkdir fixtures; cp -R '{CHECKOUT}/fixtures/shapes' fixtures"
    ));
    let pages = [
        (include_str!("../../README.md"), "."),
        (include_str!("../../docs/trace.md"), "fixtures/shapes"),
        (include_str!("../../docs/rename.md"), "fixtures/shapes"),
    ];
    for (page, directory) in pages {
        assert!(!blocks(page, "console").is_empty());
        for block in blocks(page, "console") {
            let (command, expected) = block[2..].split_once('\n').unwrap();
            let format = if command.contains("--format") { "" } else { "--format text" };
            let output = project.shell(&format!("cd {directory}; {command} {format}"));
            assert_eq!(output.stdout.trim_end(), expected.trim_end(), "{command}");
        }
    }
}

#[test]
fn ten_lines_add_a_framework() {
    let page =
        include_str!("../../docs/configuration.md").split_once("## Adding a framework").unwrap().1;
    let project = Project::new("");
    for (path, language) in [(".ffinav.toml", "toml"), ("a.cc", "cpp"), ("a.py", "python")] {
        project.write(path, blocks(page, language)[0]);
    }
    assert!(project.read(".ffinav.toml").lines().count() <= 10);
    assert_eq!(project.places(&project.run(&["def", "a.py:2"]).json()), ["a.cc:1:14"]);
}

#[test]
fn every_example_of_a_finding_gives_its_code() {
    let (page, mut count) = (include_str!("../../docs/check.md"), 0);
    for row in page.lines() {
        let cells: Vec<&str> =
            row.split(" | ").map(|cell| cell.trim_matches(['|', ' ', '`'])).collect();
        let [code, file, example, _] = cells[..] else { continue };
        if file.contains('.') {
            let project = Project::new("");
            project.write("native.cc", blocks(page, "cpp")[0]);
            project.write(file, example);
            let mut codes = field(&project.run(&["check"]).json(), "code");
            codes.dedup();
            assert_eq!(codes, [code], "{example}");
            count += 1;
        }
    }
    assert!(count >= 10);
}
