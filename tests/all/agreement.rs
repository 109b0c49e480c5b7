//! A search, the complete index and the snapshot give one answer, on generated programs.
//!
//! A program is one of the `forms`, with seeded names, spellings and `layout`. `tools/fuzz` tries
//! more of them, with other seeds.

mod chance;
mod forms;
mod layout;
mod program;

use crate::support::*;
use chance::Chance;
use forms::Form;
use program::Program;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const OPS: [&str; 4] = ["definition", "references", "implementation", "hover"];

// Each stateless request costs a process, so each program gets only a sample of them.
const KEYS: usize = 2;
const CURSORS_ON_KEYS: usize = 6;
const OTHER_CURSORS: usize = 1;

fn with_op(op: &str, target: &Value) -> Value {
    let mut request = target.clone();
    request["op"] = op.into();
    request
}

/// Cursors at the starts of words, most of them on a key.
fn sample_cursors(chance: &mut Chance, project: &Project, program: &Program) -> Vec<Value> {
    let mut cursors = Vec::new();
    for (path, text) in &program.files {
        for Position { line, column } in word_starts(text) {
            cursors.push(json!({"op": "definition", "file": path, "line": line, "column": column}));
        }
    }
    let mut on_keys = Vec::new();
    let mut others = Vec::new();
    for (response, cursor) in project.batch_after_check(&cursors).iter().zip(cursors) {
        if response["subject"].is_null() {
            others.push(cursor);
        } else {
            on_keys.push(cursor);
        }
    }
    [chance.sample(on_keys, CURSORS_ON_KEYS), chance.sample(others, OTHER_CURSORS)].concat()
}

fn sample_requests(
    chance: &mut Chance,
    project: &Project,
    program: &Program,
    keys: BTreeSet<String>,
) -> Vec<Value> {
    let file = chance.pick(&["src/main.cc", "pkg/use.py"]);
    let mut requests = vec![
        json!({"op": "list", "pattern": program.keys[0]}),
        json!({"op": "symbols", "file": file}),
        json!({"op": "check", "paths": [file]}),
    ];
    for key in chance.sample(keys.into_iter().collect(), KEYS) {
        requests.extend(OPS.map(|op| json!({"op": op, "key": key})));
    }
    for (cursor, op) in sample_cursors(chance, project, program).iter().zip(OPS.iter().cycle()) {
        requests.push(with_op(op, cursor));
    }
    requests
}

/// Describes the first request about a program that does not get one answer.
fn find_difference(
    chance: &mut Chance,
    project: &Project,
    program: &Program,
    keys: BTreeSet<String>,
) -> Option<String> {
    let requests = sample_requests(chance, project, program, keys);
    let complete = project.batch_after_check(&requests);
    // This brings the last program's snapshot up to date, and the next process reads what it wrote.
    let refreshed = project.batch(&["--cache"], &requests);
    let stored = project.batch(&[], &requests);
    for (number, request) in requests.iter().enumerate() {
        let expected = &complete[number];
        if expected["ok"] != true {
            return Some(format!("{request}\nfails: {expected}"));
        }
        // In a batch, a request would profit from the files that those before it have read.
        let stateless = project.batch(&["--no-cache"], std::slice::from_ref(request));
        for (way, found) in [
            ("a search", &stateless[0]),
            ("a stale snapshot", &refreshed[number]),
            ("a fresh snapshot", &stored[number]),
        ] {
            if found != expected {
                return Some(format!(
                    "{request}\n{way} gives {found}\nevery file gives {expected}"
                ));
            }
        }
    }
    None
}

fn find_faults(chance: &mut Chance, project: &Project, program: &Program) -> Vec<String> {
    let listing = project.batch_after_check(&[json!({"op": "list"})]).remove(0);
    let keys: BTreeSet<String> = field(&listing, "key").into_iter().collect();
    let mut faults = Vec::new();
    if let Some(missing) = program.keys.iter().find(|key| !keys.contains(*key)) {
        faults.push(format!("`list` lacks {missing}; it has {keys:?}"));
    }
    faults.extend(find_difference(chance, project, program, keys));
    faults
}

/// The programs replace each other in one project, so its snapshot meets files that were edited,
/// added and removed.
fn assert_agreement(forms: &[Form]) {
    let project = Project::new("");
    let seed = fuzz_setting("FUZZ_SEED");
    let mut faults = Vec::new();
    for round in 0..fuzz_setting("FUZZ_SCALE") {
        for form in forms {
            // A program depends on no other, so it stays the same when one before it is mended.
            let identity = format!("{seed} {round} {} {} {:?}", form.macros, form.cpp, form.files);
            let mut chance = Chance::new(xxhash_rust::xxh3::xxh3_64(identity.as_bytes()));
            let program = Program::new(&mut chance, form);
            for (path, text) in &program.files {
                project.write(path, text);
            }
            for fault in find_faults(&mut chance, &project, &program) {
                faults.push(format!("FAULT: {fault}\n{}", program.fixture()));
            }
            for path in program.files.keys() {
                std::fs::remove_file(project.root.join(path)).unwrap();
            }
        }
    }
    assert!(faults.is_empty(), "with FUZZ_SEED={seed}:\n\n{}", faults.join("\n"));
}

#[test]
fn searching_and_the_snapshot_agree_on_strings() {
    assert_agreement(forms::STRINGS);
}

#[test]
fn searching_and_the_snapshot_agree_on_macros() {
    assert_agreement(forms::MACROS);
}

#[test]
fn searching_and_the_snapshot_agree_on_x_macro_lists() {
    assert_agreement(forms::LISTS);
}

#[test]
fn searching_and_the_snapshot_agree_on_bindings() {
    assert_agreement(forms::BINDINGS);
}

#[test]
fn searching_and_the_snapshot_agree_on_c_functions_and_kernels() {
    assert_agreement(forms::FUNCTIONS);
}

#[test]
fn searching_and_the_snapshot_agree_on_python() {
    assert_agreement(forms::PYTHON);
}
