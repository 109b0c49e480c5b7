use crate::support::*;
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

#[test]
fn each_request_gets_one_response_whatever_came_before() {
    let input = [
        r#"{"id": 1, "op": "definition", "key": "#,
        "",
        r#"{"id": 123456789012345678901234567890, "op": "jump"}"#,
        "{\n  \"id\": [\n 3],\n  \"op\": \"list\",\n  \"buffers\": [],\n \"later\": 1\n}",
        "{\n  \"op\": \"cut off",
        r#"{"id": 5, "op": "definition"}"#,
        "[1]",
    ];
    let output = Project::shapes().pipe(&["query"], input.join("\n").as_bytes());
    let codes: Vec<_> = output
        .lines()
        .iter()
        .inspect(|line| assert_fits_schema(line))
        .map(|line| line["error"]["code"].clone())
        .collect();
    assert_eq!(
        json!(codes),
        json!(["bad_request", "unknown_op", null, "bad_request", "bad_request", "bad_request"])
    );
    assert!(output.stdout.contains(r#""id":123456789012345678901234567890,"#));
    assert_eq!((output.status, &output.lines()[2]["id"]), (0, &json!([3])));
}

#[test]
fn buffers_hold_for_their_own_request_only() {
    let project = Project::shapes();
    let plain = json!({"op": "definition", "key": "new.f"});
    let buffers = json!({"src/new.cc": "NEW(f);", "src/circle.h": "#define NEW(n) TVM_REGISTER_GLOBAL(\"new.\" #n)"});
    let unsaved = json!({"op": "definition", "key": "new.f", "buffers": buffers});
    for repeats in [1, 8] {
        let responses = project
            .pipe(&["query"], format!("{plain}\n{unsaved}\n{plain}\n").repeat(repeats).as_bytes())
            .lines();
        assert_eq!(
            responses.iter().map(|response| project.places(response).len()).collect::<Vec<_>>(),
            [0, 1, 0].repeat(repeats)
        );
    }
}

#[test]
fn answers_at_once_and_sees_edits_between_requests() {
    let project = Project::shapes();
    let mut child = project
        .command(BINARY)
        .arg("query")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut responses = BufReader::new(child.stdout.take().unwrap()).lines();
    for round in 0..20 {
        project.write("src/new.cc", format!("TVM_REGISTER_GLOBAL(\"k{round:02}\");"));
        writeln!(
            child.stdin.as_ref().unwrap(),
            "{}",
            json!({"op": "definition", "key": format!("k{round:02}")})
        )
        .unwrap();
        assert!(responses.next().unwrap().unwrap().contains("new.cc"), "round {round}");
    }
    assert!(child.wait().unwrap().success());
}
