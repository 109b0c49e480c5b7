//! What LSP 3.17 asks of any server, whatever it serves.

use crate::support::client::Client;
use crate::support::*;
use serde_json::{Value, json};

const CIRCLE: &str = "python/shapes/circle.py";

fn names(symbols: &Value) -> Vec<&str> {
    symbols.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn workspace_symbols_cover_the_folder_and_the_projects_of_open_files() {
    let project = Project::new(
        r#"
        //- a.cc
        TVM_REGISTER_GLOBAL("own");
        //- ../far/.git/HEAD
        //- ../far/a.cc
        TVM_REGISTER_GLOBAL("far");
        "#,
    );
    let uri = format!("file://{}", project.root.display());
    for root in [json!({"rootUri": uri}), json!({"rootUri": null, "rootPath": project.root})] {
        let (mut client, _) = Client::start(&project, root);
        assert_eq!(names(&client.ask("workspace/symbol", json!({"query": ""}))), ["own"]);
        client.open("../far/b.py", "");
        client.open("b.py", "");
        assert_eq!(names(&client.ask("workspace/symbol", json!({"query": ""}))), ["own", "far"]);
    }
}

#[test]
fn a_hover_is_in_the_clients_favourite_markup() {
    let project = Project::shapes();
    let hover = |formats: Value| {
        let capabilities = json!({"textDocument": {"hover": {"contentFormat": formats}}});
        let (mut client, _) = Client::start(&project, json!({"capabilities": capabilities}));
        client.at("hover", CIRCLE, 8, 24)["contents"].take()
    };
    assert_eq!(hover(json!(["markdown", "plaintext"]))["kind"], "markdown");
    let text = "function shapes.Area (tvm)\n\ndouble Area(double radius)\n\nThe area of a circle.\n\n\
                - Defined at src/circle.cc:11";
    assert_eq!(
        hover(json!(["plaintext", "markdown"])),
        json!({"kind": "plaintext", "value": text})
    );
}

#[test]
fn kinds_are_among_those_that_the_client_knows() {
    const FUNCTION: u32 = 12;
    const OPERATOR: u32 = 25;
    let project =
        Project::new("//- a.cc\nTORCH_LIBRARY(ns, m) { m.def(\"add(Tensor x) -> Tensor\"); }");
    let kinds = |capabilities: Value| {
        let params = json!({"rootPath": project.root, "capabilities": capabilities});
        let (mut client, _) = Client::start(&project, params);
        client.open("a.py", "import torch\ntorch.ops.ns.");
        json!([
            client.at("documentSymbol", "a.cc", 0, 0)[0]["kind"],
            client.ask("workspace/symbol", json!({"query": ""}))[0]["kind"],
            client.at("completion", "a.py", 1, 13)[0]["kind"],
        ])
    };
    assert_eq!(kinds(json!({})), json!([FUNCTION, FUNCTION, 3]));
    let all = json!({"valueSet": Vec::from_iter(1..=25)});
    let modern = json!({
        "textDocument": {"documentSymbol": {"symbolKind": all}, "completion": {"completionItemKind": all}},
        "workspace": {"symbol": {"symbolKind": all}},
    });
    assert_eq!(kinds(modern), json!([OPERATOR, OPERATOR, 24]));
}

#[test]
fn a_file_without_a_known_extension_is_read_by_its_language_id() {
    let project = Project::shapes();
    let (mut client, _) = Client::start(&project, json!({}));
    let uri = format!("{}/bin/tool", client.root);
    let mut open_as = |language: &str| {
        let document =
            json!({"uri": uri, "languageId": language, "text": "get_global_func('shapes.Area')"});
        client.tell("textDocument/didOpen", json!({"textDocument": document}));
        client.at("definition", "bin/tool", 0, 20).is_array()
    };
    assert_eq!(["cpp", "python", "shellscript"].map(&mut open_as), [false, true, false]);
}

#[test]
fn the_server_ends_with_the_editors_process() {
    let project = Project::new("");
    let mut editor = project.command("sleep").arg("600").spawn().unwrap();
    let flag = format!("--clientProcessId={}", editor.id());
    let mut clients = [
        Client::start(&project, json!({"processId": editor.id()})).0,
        Client::start_with(&project, &[&flag], json!({"processId": null})).0,
    ];
    editor.kill().unwrap();
    editor.wait().unwrap();
    for client in &mut clients {
        // `wait` would close the server's input, which also ends it.
        let _input = client.server.stdin.take();
        assert_eq!(client.server.wait().unwrap().code(), Some(1));
    }
}

#[test]
fn missing_parameters_are_invalid_params() {
    let project = Project::shapes();
    let (mut client, _) = Client::start(&project, json!({}));
    let document = json!({"uri": format!("{}/{CIRCLE}", client.root)});
    let position = json!({"line": 8, "character": 24});
    for (method, params) in [
        ("textDocument/definition", Value::Null),
        ("textDocument/hover", json!({"textDocument": document})),
        ("textDocument/references", json!({"position": position})),
        (
            "textDocument/completion",
            json!({"textDocument": document, "position": {"line": -1, "character": 0}}),
        ),
        ("textDocument/rename", json!({"textDocument": document, "position": position})),
        ("textDocument/codeAction", json!({"textDocument": document})),
        ("textDocument/documentSymbol", json!({})),
        ("textDocument/codeLens", json!({})),
        ("callHierarchy/incomingCalls", json!({})),
        ("workspace/symbol", json!({})),
    ] {
        assert_eq!(client.response(method, params)["error"]["code"], -32602, "{method}");
    }
}

fn linked_root(project: &Project) -> String {
    let link = project.home.join("link");
    symlink::symlink_auto(&project.root, &link).unwrap();
    format!("file://{}", link.display())
}

#[test]
fn answers_go_back_through_the_clients_symbolic_link() {
    let project = Project::shapes();
    let link = linked_root(&project);
    let (mut client, _) = Client::start(&project, json!({"rootUri": link}));
    let symbols = client.ask("workspace/symbol", json!({"query": "Area"}));
    assert_eq!(symbols[0]["location"]["uri"], format!("{link}/src/circle.cc"));
    for root in [client.root.clone(), link] {
        client.root = root.clone();
        assert_eq!(
            client.at("definition", CIRCLE, 8, 24)[0]["uri"],
            format!("{root}/src/circle.cc")
        );
    }

    // A link to one package says nothing of the directories beside it.
    symlink::symlink_auto(project.root.join("python"), project.home.join("python")).unwrap();
    client.root = format!("file://{}", project.home.display());
    let real = format!("file://{}/src/circle.cc", project.root.display());
    assert_eq!(client.at("definition", CIRCLE, 8, 24)[0]["uri"], real);
}

#[test]
fn a_file_that_is_open_under_two_uris_has_a_text_for_each() {
    let project = Project::shapes();
    let (mut client, _) = Client::start(&project, json!({}));
    let real = client.root.clone();
    let link = linked_root(&project);
    client.open("new.py", "get_global_func('shapes.Area')");
    client.root = link;
    client.open("new.py", "\nget_global_func('shapes.Area')");
    assert!(client.at("definition", "new.py", 1, 20).is_array());
    let linked = json!({"uri": format!("{}/new.py", client.root)});

    client.root = real;
    assert!(client.at("definition", "new.py", 0, 20).is_array());
    client.tell("textDocument/didClose", json!({"textDocument": linked}));
    assert!(client.at("definition", "new.py", 0, 20).is_array());
}

#[test]
fn a_carriage_return_ends_a_line() {
    let project = Project::shapes();
    let (mut client, _) = Client::start(&project, json!({}));
    for start in ["# a\r# b\r", "# a\r\n# b\r"] {
        client.open("a.py", &format!("{start}get_global_func('Area')\r"));
        let at = json!({"line": 2, "character": 17});
        let change = json!({"range": {"start": at, "end": at}, "text": "shapes."});
        let document = json!({"uri": format!("{}/a.py", client.root)});
        client.tell(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [change]}),
        );
        assert_eq!(client.at("hover", "a.py", 2, 20)["range"]["start"], at);
    }
    let output =
        project.pipe(&["def", "--stdin", "a.py:2"], b"# a\rget_global_func('shapes.Area')\r");
    assert_eq!(output.status, 0);
}

#[test]
fn a_quick_fix_is_given_only_if_its_kind_is_wanted() {
    let project = Project::shapes();
    let (mut client, _) = Client::start(&project, json!({}));
    client.open("a.py", "get_global_func('shapes.Aera')");
    let start = json!({"line": 0, "character": 0});
    let document = json!({"uri": format!("{}/a.py", client.root)});
    let has_action = |kind: &str| {
        let params = json!({"textDocument": document, "range": {"start": start, "end": start}, "context": {"only": [kind]}});
        client.ask("textDocument/codeAction", params).is_array()
    };
    assert_eq!(["quickfix", "source.organizeImports"].map(has_action), [true, false]);
}
