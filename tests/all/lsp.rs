use crate::support::client::Client;
use crate::support::*;
use serde_json::{Value, json};

const CIRCLE: &str = "python/shapes/circle.py";

#[test]
fn navigates_without_a_root_and_is_silent_off_a_key() {
    let project = Project::shapes();
    let (mut client, _) = Client::start(&project, json!({"rootUri": null}));
    assert_eq!(
        client.at("definition", CIRCLE, 8, 24)[0]["range"]["start"],
        json!({"line": 10, "character": 21})
    );
    assert_eq!(client.at("references", CIRCLE, 8, 28).as_array().unwrap().len(), 3);
    assert_eq!(client.at("implementation", CIRCLE, 8, 24)[0]["range"]["start"]["line"], 6);
    assert!(
        client.at("hover", CIRCLE, 8, 24)["contents"]["value"]
            .as_str()
            .unwrap()
            .contains("The area of a circle.")
    );
    assert_eq!(client.at("documentSymbol", "src/circle.cc", 0, 0).as_array().unwrap().len(), 3);
    assert_eq!(
        (client.at("definition", CIRCLE, 8, 9), client.at("hover", CIRCLE, 99, 0)),
        (Value::Null, Value::Null)
    );
    assert_eq!(client.ask("shutdown", Value::Null), Value::Null);
    client.tell("exit", Value::Null);
    assert!(client.server.wait().unwrap().success());
}

#[test]
fn follows_edits_in_the_negotiated_encoding_and_encoded_uris() {
    let project = Project::shapes();
    for (encoding, width) in [("utf-8", 4), ("utf-16", 2), ("utf-32", 1)] {
        let (mut client, capabilities) = Client::start(
            &project,
            json!({"capabilities": {"general": {"positionEncodings": [encoding]}}}),
        );
        assert_eq!(capabilities["positionEncoding"], encoding);
        let path = "src/n%C3%A9w%20%5B1%5D.cc";
        let at = json!({"line": 0, "character": width + 25});
        client.open(path, "/*😀*/TVM_REGISTER_GLOBAL(\"Area\");");
        let document = json!({"uri": format!("{}/{path}", client.root)});
        client.tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [{"range": {"start": at, "end": at}, "text": "shapes."}]}));
        let found = client.at("definition", CIRCLE, 8, 24);
        assert_eq!((&found[1]["uri"], &found[1]["range"]["start"]), (&document["uri"], &at));
        client.tell("textDocument/didClose", json!({"textDocument": document}));
        assert_eq!(client.at("definition", CIRCLE, 8, 24).as_array().unwrap().len(), 1);
    }
}

#[test]
fn publishes_diagnostics_and_notices_the_disk_by_itself() {
    let project = Project::shapes();
    let (mut client, _) = Client::start(&project, json!({}));
    client.open("a.py", "get_global_func('shapes.Volume')");
    assert_eq!(
        client.wait(|message| message["params"]["diagnostics"].is_array())["params"]["diagnostics"]
            [0]["code"],
        "unresolved-key"
    );
    project.write("src/new.cc", "TVM_REGISTER_GLOBAL(\"shapes.Volume\");");
    client.wait(|message| message["params"]["diagnostics"] == json!([]));
    assert_eq!(
        client.at("definition", "a.py", 0, 20)[0]["uri"],
        format!("{}/src/new.cc", client.root)
    );
}

#[test]
fn completes_attributes_and_strings() {
    let project = Project::shapes();
    let (mut client, _) = Client::start(&project, json!({}));
    client.open(CIRCLE, "from . import _ffi_api\n_ffi_api.\nget_global_func('sha')\nlen.");
    let mut labels = |line, character| {
        field(
            &json!({"results": client.at("completion", CIRCLE, line, character).as_array().unwrap_or(&vec![])}),
            "label",
        )
    };
    assert_eq!(labels(1, 9), ["Area", "CircleDiameter", "CirclePerimeter"]);
    assert_eq!(labels(2, 20), ["shapes.Area", "shapes.CircleDiameter", "shapes.CirclePerimeter"]);
    assert!(labels(3, 4).is_empty());
}

#[test]
fn guesses_are_left_out_unless_asked_for() {
    let project = Project::new(
        r#"
            //- a.cc
            TVM_MODULE_VTABLE_ENTRY("run", f);
            //- a.py
            mod['run']()
            "#,
    );
    for by_name in [false, true] {
        let (mut client, _) =
            Client::start(&project, json!({"initializationOptions": {"byName": by_name}}));
        assert_eq!(client.at("definition", "a.py", 0, 6).is_array(), by_name);
    }
}

#[test]
fn folders_join_the_workspace() {
    let project = Project::new(
        r#"
        //- a.py
        get_global_func('far.f')
        //- ../far/a.cc
        TVM_REGISTER_GLOBAL("far.f");
        "#,
    );
    let (mut client, _) =
        Client::start(&project, json!({"rootUri": format!("file://{}", project.root.display())}));
    assert_eq!(client.at("definition", "a.py", 0, 18), Value::Null);
    client.tell(
        "workspace/didChangeWorkspaceFolders",
        json!({"event": {"added": [{"uri": format!("file://{}/far", project.home.display())}]}}),
    );
    assert!(client.at("definition", "a.py", 0, 18).is_array());
    assert_eq!(client.ask("workspace/symbol", json!({"query": "frf"}))[0]["name"], "far.f");
}

#[test]
fn survives_bad_messages_and_honours_cancellation() {
    let project = Project::shapes();
    project.write("slow.py", "@register_func\ndef f(): pass\n".repeat(20_000));
    let (mut client, _) =
        Client::start(&project, json!({"rootUri": format!("file://{}", project.root.display())}));
    let request = |id: u32, method: &str| {
        json!({"id": id, "method": method, "params": {"query": "zz"}}).to_string()
    };
    let cancel = json!({"method": "$/cancelRequest", "params": {"id": 4}}).to_string();
    client.write(&[
        "{".to_owned(),
        r#"{"id": 2, "method": "x\ud800"}"#.to_owned(),
        request(3, "workspace/symbol"),
        request(4, "workspace/symbol"),
        cancel,
    ]);
    let codes: Vec<Value> = (0..4).map(|_| client.wait(|_| true)["error"]["code"].take()).collect();
    assert_eq!(json!(codes), json!([-32700, -32601, null, -32800]));
}

#[test]
fn a_part_of_the_wrong_form_does_not_spoil_its_message() {
    let project = Project::shapes();
    let (mut client, capabilities) = Client::start(
        &project,
        json!({
            "capabilities": {"textDocument": [], "general": {"positionEncodings": ["utf-7", "utf-8"]}},
            "initializationOptions": [],
            "workspaceFolders": null,
            "rootUri": format!("file://{}", project.root.display()),
        }),
    );
    assert_eq!(capabilities["positionEncoding"], "utf-8");
    assert_eq!(client.ask("workspace/symbol", json!({"query": ""})).as_array().unwrap().len(), 8);

    let path = "src/raw é [1].cc";
    let document = json!({"uri": format!("{}/{path}", client.root), "version": null});
    let end = json!({"line": 0, "character": u64::MAX});
    let changes = json!([
        {"range": null, "text": "TVM_REGISTER_GLOBAL("},
        {"range": {"start": end, "end": end}, "text": "\"shapes.Area\");"},
    ]);
    client.open(path, "int replaced;\n");
    client.tell(
        "textDocument/didChange",
        json!({"textDocument": document, "contentChanges": changes}),
    );
    let found = client.at("definition", CIRCLE, 8, 24);
    assert_eq!(found[1]["uri"], document["uri"]);
    assert_eq!(found[1]["range"]["start"], json!({"line": 0, "character": 21}));
}

#[test]
fn references_leave_out_definitions_on_request() {
    let project = Project::shapes();
    let (mut client, _) = Client::start(&project, json!({}));
    for (context, count) in [(json!([]), 3), (json!({"includeDeclaration": false}), 2)] {
        let params = json!({
            "textDocument": {"uri": format!("{}/{CIRCLE}", client.root)},
            "position": {"line": 8, "character": 24},
            "context": context,
        });
        assert_eq!(client.ask("textDocument/references", params).as_array().unwrap().len(), count);
    }
}

#[test]
fn walks_the_call_hierarchy_in_both_directions() {
    let project = Project::shapes();
    let (mut client, capabilities) = Client::start(&project, json!({}));
    assert_eq!(capabilities["callHierarchyProvider"], true);
    let mut walk = |path: &str, line: u32, character: u32, method: &str, side: &str| {
        let mut item = client.at("prepareCallHierarchy", path, line, character)[0].take();
        let mut names = Vec::new();
        while !item.is_null() {
            let mut calls = client.ask(&format!("callHierarchy/{method}"), json!({"item": item}));
            let line = &calls[0]["fromRanges"][0]["start"]["line"];
            names.push(format!("{} {line}", item["name"].as_str().unwrap()));
            item = calls.get_mut(0).map(|call| call[side].take()).unwrap_or_default();
        }
        names.join(", ")
    };
    assert_eq!(
        walk("python/shapes/raster.py", 3, 5, "outgoingCalls", "to"),
        "draw 4, shapes::fill_circle 6, fill_circle_cuda 14, launch_fill 7, fill_pixels null"
    );
    assert_eq!(
        walk("src/raster.cu", 3, 17, "incomingCalls", "from"),
        "fill_tiles 9, launch_fill 14, fill_circle_cuda 6, shapes::fill_circle 4, draw 7, test_draw null"
    );
    assert_eq!(client.at("prepareCallHierarchy", CIRCLE, 1, 0), Value::Null);
}

#[test]
fn renames_a_key_and_tells_what_it_skipped() {
    let project = Project::shapes();
    project.write("late.py", "wanted = ['shapes.Area']");
    project.write("deep.py", format!("Area = {}", "(".repeat(300)));
    let (mut client, _) = Client::start(&project, json!({}));
    assert_eq!(client.at("prepareRename", CIRCLE, 8, 24)["placeholder"], "Area");
    assert_eq!(client.at("prepareRename", CIRCLE, 8, 9), Value::Null);

    let uri = format!("{}/{CIRCLE}", client.root);
    let request = |name: &str| {
        let params = json!({"textDocument": {"uri": uri}, "position": {"line": 8, "character": 24}, "newName": name});
        json!({"jsonrpc": "2.0", "id": 2, "method": "textDocument/rename", "params": params})
            .to_string()
    };
    client.write(&[request("Size")]);
    let told = client.wait(|message| message["method"] == "window/showMessage");
    let told = told["params"]["message"].as_str().unwrap();
    assert!(told.contains("late.py:1: it matches by name"), "{told}");
    assert!(told.contains("deep.py nests brackets"), "{told}");
    let changes = client.wait(|message| message["id"] == 2)["result"]["changes"].take();
    let range = json!({"start": {"line": 8, "character": 24}, "end": {"line": 8, "character": 28}});
    assert_eq!(changes[&uri][0], json!({"range": range, "newText": "Size"}));
    assert_eq!(changes[format!("{}/src/circle.cc", client.root)][0]["newText"], "Size");

    client.write(&[request("CircleDiameter")]);
    let refusal = client.wait(|message| message["id"] == 2);
    assert!(refusal["error"]["message"].as_str().unwrap().contains("is taken"), "{refusal}");
}

#[test]
fn helps_with_a_call_that_is_being_typed() {
    let project = Project::new(
        "//- a.cc\nPYBIND11_MODULE(kiln, m) { m.def(\"fire\", [](int a, int b) {}, \"degrees\"_a, \"hours\"_a = 1); }",
    );
    let (mut client, _) = Client::start(&project, json!({}));
    for (typed, active) in [("", 0), ("max(1, 2), ", 1), ("hours=", 1)] {
        let line = format!("kiln.fire({typed}");
        client.open("a.py", &format!("import kiln\n{line}"));
        let help = client.at("signatureHelp", "a.py", 1, line.len() as u32);
        let signature = &help["signatures"][0];
        assert!(signature["label"].as_str().unwrap().contains("degrees"), "{help}");
        assert_eq!(signature["activeParameter"], active, "{help}");
    }
    client.open("a.py", "print(");
    assert_eq!(client.at("signatureHelp", "a.py", 0, 6), Value::Null);
}

#[test]
fn offers_the_nearest_key_as_a_quick_fix() {
    let project = Project::shapes();
    let (mut client, _) = Client::start(&project, json!({}));
    client.open(
        "python/shapes/a.py",
        "from . import _ffi_api\n_ffi_api.Aera()\nget_global_func('shapes.Aera')",
    );
    let published = client.wait(|message| message["params"]["diagnostics"].is_array());
    let other = &published["params"]["diagnostics"][0]["relatedInformation"][0]["location"];
    assert_eq!(other["uri"], format!("{}/src/circle.cc", client.root));

    let uri = format!("{}/python/shapes/a.py", client.root);
    for (line, new_text) in [(1, "Area"), (2, "shapes.Area")] {
        let at = json!({"line": line, "character": 0});
        let params = json!({"textDocument": {"uri": uri}, "range": {"start": at, "end": at}, "context": {"diagnostics": []}});
        let actions = client.ask("textDocument/codeAction", params);
        assert_eq!(actions[0]["edit"]["changes"][&uri][0]["newText"], new_text, "{actions}");
    }
}

const DEVICE: &str = r#"
//- a.cu
__global__ void k() {
/* é */ __shared__ float t[8];
t[0] = t[1];
}
void f(int n) { k<<<1, dim3(8, 4)>>>(); k<<<1, n>>>(); prepare(k); }"#;

/// The label, title or kind of each item of an answer, after its line and character.
fn placed(answer: &Value, place: &str, text: &str) -> Vec<String> {
    let describe = |item: &Value| {
        let position = item.pointer(place).unwrap();
        format!("{}:{} {}", position["line"], position["character"], item.pointer(text).unwrap())
    };
    answer.as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn hints_at_sizes_and_highlights_local_names() {
    let project = Project::new(&format!(
        r#"{DEVICE}
//- a.mlir
%a = t.x
t.y %a"#
    ));
    let (mut client, _) = Client::start(&project, json!({}));
    let hints = client.at("inlayHint", "a.cu", 0, 0);
    assert_eq!(placed(&hints, "/position", "/label"), ["1:29 \"32 bytes\"", "4:33 \"32 threads\""]);
    let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 2, "character": 0}});
    let document = json!({"uri": format!("{}/a.cu", client.root)});
    let first =
        client.ask("textDocument/inlayHint", json!({"textDocument": document, "range": range}));
    assert_eq!(first, json!([hints[0]]));

    let mut highlights = |path, line, character| {
        placed(&client.at("documentHighlight", path, line, character), "/range/start", "/kind")
    };
    assert_eq!(highlights("a.cu", 2, 0), ["1:25 3", "2:0 2", "2:7 2"]);
    assert_eq!(highlights("a.mlir", 1, 5), ["0:0 3", "1:4 2"]);
    assert_eq!(client.at("documentHighlight", "a.cu", 0, 16), Value::Null);
}

#[test]
fn a_lens_counts_python_uses_or_launches() {
    let project = Project::new(&format!(
        r#"{DEVICE}
//- b.cc
PYBIND11_MODULE(_b, m) {{
m.def("area", f);
m.def("idle", f); m.def("once", f);
}}
//- b.py
import _b
_b.area(_b.area(_b.once()))"#
    ));
    let (mut client, _) = Client::start(&project, json!({}));
    let kernel = client.at("codeLens", "a.cu", 0, 0);
    assert_eq!(
        placed(&kernel, "/range/start", "/command/title"),
        ["0:16 \"2 launches, 1 other mention\""]
    );
    let bound = client.at("codeLens", "b.cc", 0, 0);
    assert_eq!(
        placed(&bound, "/range/start", "/command/title"),
        [
            "1:7 \"2 Python uses\"",
            "2:7 \"_b.idle: 0 Python uses\"",
            "2:25 \"_b.once: 1 Python use\""
        ]
    );
    assert_eq!(bound[0]["command"]["arguments"][2][1]["uri"], format!("{}/b.py", client.root));
}

#[test]
fn a_request_for_lenses_gives_way_to_a_newer_one() {
    let project = Project::new(DEVICE);
    let (mut client, _) = Client::start(&project, json!({}));
    let params = json!({"textDocument": {"uri": format!("{}/a.cu", client.root)}});
    let request = |id: u32| {
        json!({"jsonrpc": "2.0", "id": id, "method": "textDocument/codeLens", "params": params})
            .to_string()
    };
    client.write(&[request(2), request(3)]);
    // Each is answered, and the first is cancelled unless it was done before the second was read.
    let first = client.wait(|message| message["id"] == 2);
    let second = client.wait(|message| message["id"] == 3);
    assert!(first["error"]["code"] == -32800 || first["result"] == second["result"], "{first}");
    assert_eq!(second["result"].as_array().unwrap().len(), 1);
}

#[test]
fn each_annotation_can_be_turned_off() {
    let project = Project::new(DEVICE);
    let all = [
        ("inlayHints", "inlayHint"),
        ("documentHighlights", "documentHighlight"),
        ("codeLens", "codeLens"),
    ];
    for (off, _) in all {
        let (mut client, capabilities) =
            Client::start(&project, json!({"initializationOptions": {off: false}}));
        for (option, method) in all {
            assert_eq!(
                capabilities[format!("{method}Provider")].is_null(),
                option == off,
                "{method}"
            );
            assert_eq!(client.at(method, "a.cu", 2, 0).is_null(), option == off, "{method}");
        }
    }
}

#[test]
fn answers_follow_an_edited_macro_while_its_users_are_read_again() {
    let project = Project::new(
        r#"
        //- use.py
        get_global_func('new.F7')
        get_global_func('old.F7')
        "#,
    );
    let header = "#define REG(n) TVM_REGISTER_GLOBAL(\"old.\" #n)\n";
    project.write("reg.h", header);
    (0..100).for_each(|n| project.write(format!("f{n}.cc"), format!("REG(F{n});\n")));
    let (mut client, _) = Client::start(&project, json!({"rootUri": null}));
    let wait_for_findings = |client: &mut Client, count: usize| {
        client.wait(|message| {
            let params = &message["params"];
            params["uri"].as_str().is_some_and(|uri| uri.ends_with("use.py"))
                && params["diagnostics"].as_array().is_some_and(|all| all.len() == count)
        })
    };
    client.open("use.py", &(project.read("use.py") + "get_global_func('new.F777')\n"));
    wait_for_findings(&mut client, 0);

    client.open("reg.h", &header.replace("old", "new"));
    let defines =
        |client: &mut Client, line| client.at("definition", "use.py", line, 18) != Value::Null;
    assert_eq!((defines(&mut client, 0), defines(&mut client, 1)), (true, false));
    wait_for_findings(&mut client, 1);
    assert_eq!((defines(&mut client, 0), defines(&mut client, 1)), (true, false));
}

#[test]
fn offers_only_what_the_client_announces_and_numbers_its_edits() {
    let project = Project::shapes();
    let (_, plain) = Client::start(&project, json!({}));
    assert_eq!(
        (&plain["renameProvider"], &plain["codeActionProvider"]),
        (&json!(true), &Value::Null)
    );

    let capabilities = json!({
        "textDocument": {"rename": {"prepareSupport": true}, "codeAction": {"codeActionLiteralSupport": {}}},
        "workspace": {"workspaceEdit": {"documentChanges": true}},
    });
    let (mut client, able) = Client::start(&project, json!({"capabilities": capabilities}));
    assert_eq!(able["renameProvider"]["prepareProvider"], true);
    assert_eq!(able["codeActionProvider"]["codeActionKinds"], json!(["quickfix"]));
    let uri = format!("file://{}/{CIRCLE}", project.root.display());
    client.tell(
        "textDocument/didOpen",
        json!({"textDocument": {"uri": uri, "version": 7, "text": project.read(CIRCLE)}}),
    );
    assert_eq!(
        client.wait(|it| it["method"] == "textDocument/publishDiagnostics")["params"]["version"],
        7
    );
    let position = json!({"line": 8, "character": 25});
    let edit = client.ask(
        "textDocument/rename",
        json!({"textDocument": {"uri": uri}, "position": position, "newName": "Extent"}),
    );
    assert_eq!(edit["documentChanges"][0]["textDocument"], json!({"uri": uri, "version": 7}));
}

#[test]
fn keeps_the_workspace_after_a_jump_into_an_installed_package() {
    let project = Project::new(
        r#"
        //- app/.ffinav.toml
        roots = ["../env/site-packages/kiln", "../native"]
        //- app/use.py
        import kiln
        //- env/site-packages/kiln/__init__.py
        get_global_func("kiln.fire")
        //- native/fire.cc
        TVM_REGISTER_GLOBAL("kiln.fire");
        "#,
    );
    let installed = "env/site-packages/kiln/__init__.py";
    let found = |options: Value, earlier: &[&str]| {
        let root = format!("file://{}", project.root.display());
        let (mut client, _) =
            Client::start(&project, json!({"rootUri": root, "initializationOptions": options}));
        for path in earlier.iter().chain([&installed]) {
            client.open(path, &project.read(path));
        }
        client.at("definition", installed, 0, 20).is_array()
    };
    assert!(!found(json!({}), &[]));
    assert!(found(json!({}), &["app/use.py"]));
    assert!(found(json!({"roots": ["env/site-packages/kiln", "native"]}), &[]));
}

#[test]
fn lenses_are_refreshed_when_a_count_changes() {
    let project = Project::new(
        "//- a.cc\nPYBIND11_MODULE(kiln, m) { m.def(\"fire\", &fire); }\n//- use.py\nimport kiln",
    );
    let capabilities = json!({"workspace": {"codeLens": {"refreshSupport": true}}});
    let (mut client, _) = Client::start(&project, json!({"capabilities": capabilities}));
    client.open("a.cc", &project.read("a.cc"));
    let mut expect = |title: &str, change: &dyn Fn(&mut Client)| {
        assert_eq!(client.at("codeLens", "a.cc", 0, 0)[0]["command"]["title"], title);
        change(&mut client);
        client.wait(|message| message["method"] == "workspace/codeLens/refresh");
    };
    expect("0 Python uses", &|_| project.write("other.py", "import kiln\nkiln.fire()\n"));
    expect("1 Python use", &|client| client.open("use.py", "import kiln\nkiln.fire()\n"));
    assert_eq!(client.at("codeLens", "a.cc", 0, 0)[0]["command"]["title"], "2 Python uses");
}
