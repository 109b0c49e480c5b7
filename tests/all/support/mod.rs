//! A project in a string.
//!
//! `//- path` starts a file, `$0` is the cursor, and `^^^` in a comment marks an expected result on
//! the line above.

pub mod client;
pub mod terminal;
mod traces;

pub use traces::{check_kernels, kernels, outline};

use serde_json::{Value, json};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const BINARY: &str = env!("CARGO_BIN_EXE_ffinav");
pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Project {
    _directory: tempfile::TempDir,
    pub home: PathBuf,
    pub root: PathBuf,
    cursor: Option<(String, usize, usize)>,
    marks: Vec<String>,
}

/// Both count from 1.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no JSON in {:?}; {}", self.stdout, self.stderr))
    }

    pub fn lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

pub fn run(command: &mut Command, input: &[u8]) -> Output {
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child =
        child.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}; use tools/test"));
    let mut stdin = child.stdin.take().unwrap();
    let input = input.to_vec();
    std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Output {
        status: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

impl Project {
    pub fn new(fixture: &str) -> Project {
        let directory = tempfile::Builder::new().prefix("ffinav").tempdir().unwrap();
        let home = directory.path().canonicalize().unwrap();
        let mut project = Project {
            _directory: directory,
            root: home.join("project"),
            home,
            cursor: None,
            marks: Vec::new(),
        };
        project.write(".ffinav.toml", "");
        let indent = fixture
            .lines()
            .find(|line| !line.trim().is_empty())
            .map_or(0, |line| line.len() - line.trim_start().len());
        let text: Vec<&str> =
            fixture.lines().map(|line| line.get(indent..).unwrap_or("")).collect();
        for file in format!("\n{}", text.join("\n")).split("\n//- ").skip(1) {
            let (path, body) = file.split_once('\n').unwrap_or((file, ""));
            let mut marked = 0;
            for (line, number) in body.lines().zip(1..) {
                if let Some(column) = line.find("$0") {
                    project.cursor = Some((path.to_owned(), number, column + 1));
                }
                if line.contains('^') && line.chars().all(|c| "/#^ ".contains(c)) {
                    let starts =
                        line.match_indices('^').filter(|(at, _)| !line[..*at].ends_with('^'));
                    project
                        .marks
                        .extend(starts.map(|(at, _)| format!("{path}:{marked}:{}", at + 1)));
                } else {
                    marked = number;
                }
            }
            project.write(path, body.replace("$0", "") + "\n");
        }
        project
    }

    pub fn shapes() -> Project {
        Project::copy_of("shapes")
    }

    /// A copy of a directory in `fixtures`.
    pub fn copy_of(fixture: &str) -> Project {
        let project = Project::new("");
        run(
            Command::new("cp")
                .arg("-R")
                .arg(format!("{CHECKOUT}/fixtures/{fixture}/."))
                .arg(&project.root),
            b"",
        );
        project
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// A command in the project, with a home of its own and the binary on PATH.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let mut directories = vec![Path::new(BINARY).parent().unwrap().to_owned()];
        directories.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
        let path = std::env::join_paths(directories).unwrap();
        command
            .current_dir(&self.root)
            .env("HOME", &self.home)
            .env("PATH", path)
            .env("FFINAV_CACHE_DIR", self.home.join("cache"));
        for name in ["CONFIG_HOME", "CACHE_HOME", "DATA_HOME", "STATE_HOME", "RUNTIME_DIR"] {
            command.env_remove(format!("XDG_{name}"));
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.pipe(arguments, b"")
    }

    pub fn pipe(&self, arguments: &[&str], input: &[u8]) -> Output {
        run(self.command(BINARY).args(arguments), input)
    }

    /// The responses of one `query` process to `requests`.
    pub fn batch(&self, flags: &[&str], requests: &[Value]) -> Vec<Value> {
        let input: String = requests.iter().map(|request| format!("{request}\n")).collect();
        let output = self.pipe(&[&["query"], flags].concat(), input.as_bytes());
        let responses = output.lines();
        assert_eq!((output.status, responses.len()), (0, requests.len()), "{}", output.stderr);
        responses
    }

    pub fn shell(&self, script: &str) -> Output {
        run(self.command("bash").args(["-c", script]), b"")
    }

    /// The responses to `requests` from the complete index. A `check` reads every file, and the
    /// requests after it in the same batch use what it read.
    pub fn batch_after_check(&self, requests: &[Value]) -> Vec<Value> {
        let batch = [&[json!({"op": "check"})], requests].concat();
        self.batch(&["--no-cache"], &batch).split_off(1)
    }

    /// Asks statelessly, from the complete index and through a snapshot, and requires one answer
    /// that fits the schema. The audit must find nothing either.
    pub fn ask(&self, request: Value) -> Value {
        let requests = [request];
        let stateless = self.batch(&["--no-cache"], &requests).remove(0);
        assert_eq!(stateless, self.batch_after_check(&requests)[0], "from the complete index");
        assert_eq!(self.run(&["cache", "build"]).status, 0);
        assert_eq!(stateless, self.batch(&[], &requests)[0], "through the snapshot");
        let audit = self.run(&["audit"]);
        assert_eq!((audit.status, audit.stdout.as_str()), (0, ""), "{}", audit.stderr);
        assert_fits_schema(&stateless);
        stateless
    }

    /// The response of `check`. Each file that has a finding must have the same when it is checked
    /// alone, and so must the whole when its findings are kept and when they are recalled.
    pub fn checked(&self) -> Value {
        let whole = self.run(&["check", "--no-cache"]).json();
        for path in std::collections::BTreeSet::from_iter(field(&whole, "path")) {
            let in_file: Vec<_> = results(&whole).iter().filter(|it| it["path"] == path).collect();
            let alone = self.run(&["check", "--no-cache", &path]).json();
            // The further sides of a mismatch are warnings beside its first, and errors without it.
            let plain = |finding: &Value| {
                let mut finding = finding.clone();
                if finding["code"] == "signature-mismatch" {
                    finding["severity"].take();
                }
                finding
            };
            assert_eq!(
                Vec::from_iter(results(&alone).iter().map(plain)),
                Vec::from_iter(in_file.into_iter().map(plain)),
                "alone"
            );
        }
        for time in ["kept", "recalled"] {
            assert_eq!(self.run(&["check", "--cache"]).json(), whole, "{time}");
        }
        whole
    }

    /// The lines of a run's log that have a text.
    pub fn logged(&self, arguments: &[&str], input: &str, text: &str) -> Vec<String> {
        let mut command = self.command(BINARY);
        let log = run(command.args(arguments).env("FFINAV_LOG", "debug"), input.as_bytes()).stderr;
        log.lines().filter(|line| line.contains(text)).map(str::to_owned).collect()
    }

    pub fn at_cursor(&self, op: &str) -> Value {
        let (file, line, column) = self.cursor.clone().expect("the fixture has a cursor");
        self.ask(json!({"op": op, "file": file, "line": line, "column": column}))
    }

    pub fn places(&self, response: &Value) -> Vec<String> {
        assert_eq!(response["ok"], true, "{response}");
        let place = |result: &Value| {
            let path = result["path"].as_str().unwrap();
            format!(
                "{}:{}:{}",
                path.strip_prefix(&format!("{}/", self.root.display())).unwrap_or(path),
                result["line"],
                result["column"]
            )
        };
        response["results"].as_array().unwrap().iter().map(place).collect()
    }

    #[track_caller]
    pub fn assert_marks(&self, response: &Value) {
        let mut found = self.places(response);
        let mut marks = self.marks.clone();
        found.sort();
        marks.sort();
        assert_eq!(found, marks, "{response}");
    }

    pub fn keys(&self) -> Vec<String> {
        field(&self.ask(json!({"op": "list"})), "key")
    }
}

/// `FUZZ_SEED` or `FUZZ_SCALE`, which are 1 unless `tools/fuzz` sets them.
pub fn fuzz_setting(name: &str) -> u32 {
    std::env::var(name).map_or(1, |text| text.parse().unwrap())
}

/// Where each word of `text` starts, with columns in bytes.
pub fn word_starts(text: &str) -> Vec<Position> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut starts = Vec::new();
    for (content, line) in text.lines().zip(1..) {
        for (offset, c) in content.char_indices() {
            if is_in_word(c) && !content[..offset].ends_with(is_in_word) {
                starts.push(Position { line, column: offset as u32 + 1 });
            }
        }
    }
    starts
}

pub fn results(response: &Value) -> &[Value] {
    response["results"].as_array().unwrap_or_else(|| panic!("no results in {response}"))
}

/// One field of every result.
pub fn field(response: &Value, name: &str) -> Vec<String> {
    results(response).iter().map(|result| result[name].as_str().unwrap_or("").to_owned()).collect()
}

pub fn assert_fits_schema(value: &Value) {
    static SCHEMA: std::sync::LazyLock<jsonschema::Validator> = std::sync::LazyLock::new(|| {
        jsonschema::validator_for(
            &serde_json::from_str(include_str!("../../../docs/protocol.schema.json")).unwrap(),
        )
        .unwrap()
    });
    assert!(SCHEMA.is_valid(value), "{value} does not fit the schema");
}

#[track_caller]
fn check(op: &str, fixture: &str) -> Value {
    let project = Project::new(fixture);
    let response = project.at_cursor(op);
    project.assert_marks(&response);
    response
}

#[track_caller]
pub fn check_definition(fixture: &str) -> Value {
    check("definition", fixture)
}

#[track_caller]
pub fn check_references(fixture: &str) -> Value {
    check("references", fixture)
}

#[track_caller]
pub fn check_implementation(fixture: &str) -> Value {
    check("implementation", fixture)
}

pub fn hover(fixture: &str) -> Value {
    Project::new(fixture).at_cursor("hover")["hover"].take()
}

/// Requires each cursor in some Python, beside the files of `native`, to lead to the line that holds
/// the text beside it. With an empty text, it must lead nowhere.
#[track_caller]
pub fn check_lines(op: &str, native: &str, cases: &[(&str, &str)]) {
    for (python, line) in cases {
        let response = Project::new(&format!(
            r#"{native}
//- use.py
{python}"#
        ))
        .at_cursor(op);
        let found = field(&response, "text");
        let is_right = match &found[..] {
            [] => line.is_empty(),
            [only] => !line.is_empty() && only.contains(line),
            _ => false,
        };
        assert!(is_right, "{python}\nleads to {found:?}, and not to {line:?}");
    }
}

/// The facts of a key's hover.
pub fn facts_of(project: &Project, key: &str) -> Value {
    project.ask(json!({"op": "hover", "key": key}))["hover"]["facts"].take()
}

/// Requires `check` to find just the named thing in each piece of text, which follows `base` in one
/// fixture. A finding is named by a part of `SEVERITY CODE: MESSAGE`; an empty name stands for none.
#[track_caller]
pub fn check_findings(base: &str, cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (text, expected) in cases {
        let response = Project::new(&format!("{base}\n{text}")).checked();
        assert_fits_schema(&response);
        let describe = |finding: &Value| {
            let part = |name: &str| finding[name].as_str().unwrap().to_owned();
            format!("{} {}: {}", part("severity"), part("code"), part("message"))
        };
        let mut found: Vec<String> = results(&response).iter().map(describe).collect();
        // A mismatch stands at each of its sides.
        found.sort();
        let rest = |text: &str| text.split_once(' ').map(|(_, rest)| rest.to_owned());
        found.dedup_by(|a, b| rest(a) == rest(b) && a.contains("signature-mismatch"));
        let is_right = match &found[..] {
            [] => expected.is_empty(),
            [only] => !expected.is_empty() && only.contains(expected),
            _ => false,
        };
        if !is_right {
            wrong.push(format!("{text}\ngives {found:?}, and not {expected:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}
