//! What the binary says about each name in `fixtures/samples`, kept in `snapshots/`.
//!
//! After an intended change, run these tests with `INSTA_UPDATE=always` and read the diff.

use crate::support::*;
use serde_json::{Value, json};

const OPS: [&str; 3] = ["definition", "implementation", "hover"];

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("-")
}

/// As in `aten::add.out operator torch by_name`, for a subject or a result.
fn describe_key(item: &Value) -> String {
    let mut line = text(&item["key"]).to_owned();
    if let Some(overload) = item["overload"].as_str() {
        line += &format!(".{overload}");
    }
    if item["keys"].is_array() {
        line += &format!(" of {}", item["keys"]);
    }
    line += &format!(" {} {}", text(&item["kind"]), text(&item["dialect"]));
    if item["by_name"] == true {
        line += " by_name";
    }
    line
}

/// As in `plant.cc:14:22 tools.cpp:3:9?`, where `?` marks a match by name.
fn describe_targets(project: &Project, response: &Value) -> String {
    let mut targets = Vec::new();
    for (place, result) in project.places(response).iter().zip(results(response)) {
        let mark = if result["by_name"] == true { "?" } else { "" };
        targets.push(format!("{}{mark}", place.rsplit('/').next().unwrap()));
    }
    if targets.is_empty() { "-".to_owned() } else { targets.join(" ") }
}

/// As in ` | (depth, width)`, or nothing if the hover knows no parameters.
fn describe_parameters(hover: &Value) -> String {
    let Some(parameters) = hover["hover"]["facts"]["parameters"].as_array() else {
        return String::new();
    };
    let parameters: Vec<&str> = parameters.iter().map(text).collect();
    format!(" | ({})", parameters.join(", "))
}

fn describe_file(path: &str) -> String {
    let project = Project::copy_of("samples");
    let mut requests = vec![json!({"op": "symbols", "file": path})];
    for word in word_starts(&project.read(path)) {
        for op in OPS {
            requests
                .push(json!({"op": op, "file": path, "line": word.line, "column": word.column}));
        }
    }
    let responses = project.batch(&["--no-cache"], &requests);

    let mut lines = vec!["symbols:".to_owned()];
    for symbol in results(&responses[0]) {
        let line = &symbol["line"];
        let column = &symbol["column"];
        let role = text(&symbol["role"]);
        lines.push(format!("{line}:{column} {} {role}", describe_key(symbol)));
    }
    lines.push("\nnames:".to_owned());
    for [definition, implementation, hover] in responses[1..].as_chunks().0 {
        assert_eq!(hover["ok"], true, "{hover}");
        // A name such as `threadIdx` is a subject only for a hover.
        let subjects = [&definition["subject"], &hover["subject"]];
        let Some(subject) = subjects.into_iter().find(|subject| !subject.is_null()) else {
            continue;
        };
        lines.push(format!(
            "{}:{} {} | def {} | impl {}{}",
            subject["line"],
            subject["column"],
            describe_key(subject),
            describe_targets(&project, definition),
            describe_targets(&project, implementation),
            describe_parameters(hover),
        ));
    }
    // The words of one string, as in "garden.Water", have one subject.
    lines.dedup();
    lines.join("\n")
}

macro_rules! pin {
    ($($name:ident: $path:literal,)*) => {$(
        #[test]
        fn $name() {
            insta::with_settings!({omit_expression => true, prepend_module_to_snapshot => false}, {
                insta::assert_snapshot!(stringify!($name), describe_file($path));
            });
        }
    )*};
}

pin! {
    tvm_header: "src/plant.h",
    tvm_source: "src/plant.cc",
    pybind11: "src/tools.cpp",
    torch_library: "src/operators.cpp",
    cpython: "src/compost.c",
    cuda: "src/grow.cu",
    pyo3: "src/seeds.rs",
    native_functions: "aten/native_functions.yaml",
    python_registry: "python/garden/plant.py",
    python_extensions: "python/garden/chores.py",
}
