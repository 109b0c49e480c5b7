//! Reading the answers of `trace`.

use super::{Project, results};
use serde_json::{Value, json};

/// One line for each result, as in `  fill launch [CUDA] ?`, where `?` marks a guess.
pub fn outline(response: &Value) -> String {
    let line = |result: &Value| {
        let indent = "  ".repeat(result["depth"].as_u64().unwrap() as usize);
        let name = result["within"]["name"].as_str().or(result["key"].as_str()).unwrap();
        let via = result["via"].as_str().map(|via| format!(" {via}")).unwrap_or_default();
        let label = result["label"].as_str().map(|label| format!(" [{label}]")).unwrap_or_default();
        let guess = if result["by_name"] == true { " ?" } else { "" };
        let again = if result["repeated"] == true { " again" } else { "" };
        format!("{indent}{name}{via}{label}{guess}{again}\n")
    };
    results(response).iter().map(line).collect()
}

pub fn kernels(response: &Value) -> Vec<&Value> {
    results(response).iter().filter(|result| result["kind"] == "kernel").collect()
}

/// The trace from the cursor reaches the marked kernels, and the way up from each reaches its start.
#[track_caller]
pub fn check_kernels(fixture: &str) -> Value {
    let project = Project::new(fixture);
    let down = project.at_cursor("trace");
    project.assert_marks(&json!({"ok": true, "results": kernels(&down)}));
    let start = &results(&down)[0];
    for kernel in kernels(&down) {
        let up = project.ask(json!({
            "op": "trace", "direction": "up",
            "file": kernel["path"], "line": kernel["line"], "column": kernel["column"],
        }));
        let is_start =
            |it: &Value| it["key"] == start["key"] || it["within"]["line"] == start["line"];
        assert!(results(&up).iter().any(is_start), "{}", outline(&up));
    }
    down
}
