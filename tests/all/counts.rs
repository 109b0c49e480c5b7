//! Lenses search Python for all keys of a file at once, and `refs` shares many files among its threads.

use crate::support::client::Client;
use crate::support::*;
use serde_json::{Value, json};

/// More files than `refs` evaluates on one thread.
const USERS: usize = 300;

/// `kiln.fire` is written in each way that Python has, and once more in each of many files. `kiln.cool` is used once.
fn kiln() -> Project {
    let project = Project::new(
        r#"
        //- kiln.cc
        TVM_REGISTER_GLOBAL("kiln.fire").set_body_typed(Fire);
        TVM_REGISTER_GLOBAL("kiln.cool").set_body_typed(Cool);
        TVM_REGISTER_GLOBAL("kiln.idle").set_body_typed(Idle);
        //- api.py
        _init_api("kiln", __name__)
        //- forms.py
        import api
        from api import fire as light
        get_global_func("kiln.fire")
        getattr(api, "fire")
        NAMES = ["kiln.fire"]
        api.cool()
        //- later.py
        from forms import light
        light()
        "#,
    );
    for number in 0..USERS {
        project.write(format!("user{number}.py"), "import api\napi.fire()\n");
    }
    project
}

fn titles(lenses: &Value) -> Vec<&str> {
    let lenses = lenses.as_array().unwrap().iter();
    lenses.map(|lens| lens["command"]["title"].as_str().unwrap()).collect()
}

#[test]
fn each_lens_lists_the_uses_that_refs_gives() {
    let project = kiln();
    let (mut client, _) = Client::start(&project, json!({}));
    let lenses = client.at("codeLens", "kiln.cc", 0, 0);
    let fire = format!("{} Python uses, 1 more by name", USERS + 5);
    assert_eq!(titles(&lenses), [&fire, "1 Python use", "0 Python uses"]);

    for (number, key) in ["kiln.fire", "kiln.cool", "kiln.idle"].into_iter().enumerate() {
        let file_name =
            |path: &Value| path.as_str().unwrap().rsplit('/').next().unwrap().to_owned();
        let listed = lenses[number]["command"]["arguments"][2].as_array().unwrap().iter();
        let listed: Vec<(String, u64)> = listed
            .map(|it| (file_name(&it["uri"]), it["range"]["start"]["line"].as_u64().unwrap() + 1))
            .collect();
        let response = project.ask(json!({"op": "references", "key": key}));
        let uses = results(&response).iter().filter(|it| it["role"] == "reference");
        let uses: Vec<(String, u64)> =
            uses.map(|it| (file_name(&it["path"]), it["line"].as_u64().unwrap())).collect();
        assert_eq!(listed, uses, "{key}");
    }
}

#[test]
fn edits_during_a_count_are_counted() {
    let project = kiln();
    let (mut client, _) = Client::start(&project, json!({}));
    let params = json!({"textDocument": {"uri": format!("{}/kiln.cc", client.root)}});
    let request =
        json!({"jsonrpc": "2.0", "id": 900, "method": "textDocument/codeLens", "params": params});
    client.write(&[request.to_string()]);
    // The pauses only spread the edits over the stages of the count. Any timing must give one answer.
    for number in 0..20 {
        std::thread::sleep(std::time::Duration::from_millis(15));
        client.open(&format!("user{number}.py"), "import api\napi.cool()\n");
    }
    client.wait(|message| message["id"] == 900);
    let fire = format!("{} Python uses, 1 more by name", USERS + 5 - 20);
    assert_eq!(
        titles(&client.at("codeLens", "kiln.cc", 0, 0)),
        [&fire, "21 Python uses", "0 Python uses"]
    );
}
