use crate::support::*;
use serde_json::json;

/// The same text, as people save it.
fn variants(text: &str) -> Vec<Vec<u8>> {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let plain = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        text.trim_end().to_owned(),
        format!("{text}\n\n"),
    ];
    plain
        .into_iter()
        .map(String::into_bytes)
        .chain([
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
            text.chars().map(|c| c as u8).collect(),
        ])
        .collect()
}

#[test]
fn every_kind_of_file_gives_the_clean_answer() {
    let files = [
        (".ffinav.toml", "# é\n[[rule]]\nlanguage = 'cpp'\ncall = 'OWN'\n"),
        ("a.h", "// é\n#define RG(n) \\\n  OWN(\"é.\" #n)\n"),
        ("a.cc", "/* é */\tRG(f);\n"),
        ("a.py", "# é\nx = 'é'; get_global_func('é.f')\n"),
        ("a.rs", "// é\n#[pyfunction]\nfn f() {}\n"),
        ("native_functions.yaml", "# é\n- func: f() -> ()\n- func: g() -> ()\n"),
        ("a.td", "def D { let name = \"d\"; } // é\ndef F : Op<D, \"f\">;\n"),
        ("a.mlir", "%a = d.f // é\n// -----\nd.f %a\n"),
    ];
    let project = Project::new("");
    let requests = [
        json!({"op": "references", "file": "a.py", "line": 2, "column": 31}),
        json!({"op": "list"}),
        json!({"op": "check"}),
    ];
    let answers = || {
        project
            .pipe(
                &["query"],
                requests
                    .iter()
                    .map(|request| format!("{request}\n"))
                    .collect::<String>()
                    .as_bytes(),
            )
            .lines()
    };
    files.iter().for_each(|(path, text)| project.write(path, text));
    let clean = answers();
    assert_eq!(
        clean.iter().map(|answer| field(answer, "key").len()).collect::<Vec<_>>(),
        [2, 5, 1]
    );
    for number in 0..variants("").len() {
        files.iter().for_each(|(path, text)| project.write(path, &variants(text)[number]));
        assert_eq!(answers(), clean, "variant {number}");
    }
}

#[test]
fn columns_are_counted_in_the_unit_asked_for() {
    let project = Project::new("//- a b:1.py\nx = '😀e\u{301}'; register_func('k', f)");
    for (unit, column) in [("byte", 32), ("char", 28), ("utf16", 29), ("grapheme", 27)] {
        let response =
            project.run(&["def", "--column-unit", unit, &format!("a b:1.py:1:{column}")]).json();
        assert_eq!(response["results"][0]["column"], column - 1, "{unit}");
    }
}

#[test]
fn stray_bytes_in_a_request_keep_their_columns() {
    let request = b"\xEF\xBB\xBF{\"op\":\"definition\",\"file\":\"a.py\",\"line\":1,\"column\":21,\"text\":\"'\xE9'; register_func('k')\"}\r\n";
    assert_eq!(Project::new("").pipe(&["query"], request).json()["results"][0]["column"], 21);
}
