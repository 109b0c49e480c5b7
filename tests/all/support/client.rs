//! A client of the language server.

use super::{BINARY, Project};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

pub struct Client {
    pub server: Child,
    output: BufReader<ChildStdout>,
    pub root: String,
}

impl Client {
    pub fn start(project: &Project, params: Value) -> (Client, Value) {
        Client::start_with(project, &[], params)
    }

    pub fn start_with(project: &Project, flags: &[&str], params: Value) -> (Client, Value) {
        let mut server = project
            .command(BINARY)
            .current_dir("/")
            .arg("lsp")
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut client = Client {
            output: BufReader::new(server.stdout.take().unwrap()),
            server,
            root: format!("file://{}", project.root.display()),
        };
        let capabilities = client.ask("initialize", params)["capabilities"].take();
        (client, capabilities)
    }

    pub fn write(&mut self, bodies: &[String]) {
        let frames: String = bodies
            .iter()
            .map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len()))
            .collect();
        self.server.stdin.as_ref().unwrap().write_all(frames.as_bytes()).unwrap();
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.write(&[json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string()]);
    }

    pub fn wait(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut header = String::new();
            (0..2).for_each(|_| {
                assert!(self.output.read_line(&mut header).unwrap() > 0, "the server ended")
            });
            let mut body = vec![0; header.trim()["Content-Length: ".len()..].parse().unwrap()];
            self.output.read_exact(&mut body).unwrap();
            if let Some(message) = serde_json::from_slice(&body).ok().filter(&wanted) {
                return message;
            }
        }
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.response(method, params)["result"].take()
    }

    pub fn response(&mut self, method: &str, params: Value) -> Value {
        self.write(&[
            json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string()
        ]);
        self.wait(|message| message["id"] == 1)
    }

    pub fn open(&mut self, path: &str, text: &str) {
        self.tell(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": format!("{}/{path}", self.root), "text": text}}),
        );
    }

    pub fn at(&mut self, method: &str, path: &str, line: u32, character: u32) -> Value {
        // Requests for inlay hints take a range.
        let whole = json!({"start": {"line": 0, "character": 0}, "end": {"line": u32::MAX, "character": 0}});
        let params = json!({"textDocument": {"uri": format!("{}/{path}", self.root)}, "position": {"line": line, "character": character}, "range": whole});
        self.ask(&format!("textDocument/{method}"), params)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
