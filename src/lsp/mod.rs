//! The Language Server Protocol: a thin front on the engine.
//!
//! One thread frames messages (`transport`), and the [`Server`] answers them in order. Until the
//! index of every file has been built in the background, requests are answered by searching.

mod convert;
mod diagnostics;
mod documents;
mod requests;
mod transport;

use crate::query::Engine;
use crate::source::ColumnUnit;
use documents::Documents;
use lsp_server::{ErrorCode, Message, Response};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::RecvTimeoutError;
use transport::Incoming;

#[derive(PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

struct Server {
    engine: Engine,
    phase: Phase,
    unit: ColumnUnit,
    /// Results that match only by name are given too.
    by_name: bool,
    /// The roots from the command line, which hold for every file.
    roots: Vec<String>,
    folders: Vec<String>,
    documents: Documents,
    diagnostics: diagnostics::Schedule,
}

/// Serves until the client says `exit` or goes away. Tells whether it said `shutdown` first.
pub fn serve(engine: Engine, roots: Vec<String>) -> io::Result<bool> {
    let (folders, documents, diagnostics) = Default::default();
    let server = Server {
        engine: engine.in_background(),
        phase: Phase::Starting,
        unit: ColumnUnit::Utf16,
        by_name: false,
        roots,
        folders,
        documents,
        diagnostics,
    };
    // Freeing an index would only delay the exit.
    let server = Box::leak(Box::new(server));
    let (messages, mut queue) = (transport::listen()?, VecDeque::new());
    loop {
        if queue.is_empty() {
            match messages.recv_timeout(server.diagnostics.pause()) {
                Ok(message) => queue.push_back(message),
                Err(RecvTimeoutError::Timeout) => server.publish_diagnostics()?,
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        let waiting = queue.len();
        queue.extend(messages.try_iter());
        if waiting <= 1 || queue.len() > waiting {
            // Neither editor reports a `git checkout`, so the disk is looked at again after every pause.
            server.engine.waited();
        }
        match queue.pop_front() {
            Some(Incoming::Notification { method, .. }) if method == "exit" => break,
            Some(Incoming::Notification { method, params }) if server.phase == Phase::Running => {
                server.notification(&method, &params)
            }
            Some(Incoming::Request { id, method, params }) => {
                let cancels = |other: &Incoming| matches!(other, Incoming::Notification { method, params } if method == "$/cancelRequest" && params["id"] == json!(id));
                let answer = if queue.iter().any(cancels) {
                    Err((ErrorCode::RequestCanceled, "cancelled".to_owned()))
                } else {
                    server.request(&method, &params)
                };
                transport::send(match answer {
                    Ok(result) => Message::Response(Response::new_ok(id, result)),
                    Err((code, message)) => {
                        Message::Response(Response::new_err(id, code as i32, message))
                    }
                })?;
            }
            Some(Incoming::Malformed(cause)) => transport::reject(&cause)?,
            Some(Incoming::Notification { .. }) | None => {}
        }
    }
    Ok(server.phase == Phase::ShutDown)
}

impl Server {
    fn initialize(&mut self, params: &Value) -> Value {
        let offered =
            params["capabilities"]["general"]["positionEncodings"].as_array().into_iter().flatten();
        let known = [
            ("utf-8", ColumnUnit::Byte),
            ("utf-32", ColumnUnit::Char),
            ("utf-16", ColumnUnit::Utf16),
        ];
        let (encoding, unit) = offered
            .filter_map(|name| known.into_iter().find(|(known, _)| name == known))
            .next()
            .unwrap_or(known[2]);
        let options = &params["initializationOptions"];
        (self.phase, self.unit, self.by_name) = (Phase::Running, unit, options["byName"] == true);
        self.diagnostics.is_enabled = options["diagnostics"] != false;
        self.folders = convert::folders(&params["workspaceFolders"]);
        if self.folders.is_empty() {
            self.folders.extend(convert::path(&params["rootUri"]));
        }
        json!({
            "serverInfo": {"name": "ffinav", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": encoding,
                "textDocumentSync": {"openClose": true, "change": 2, "save": true},
                "definitionProvider": true,
                "referencesProvider": true,
                "implementationProvider": true,
                "hoverProvider": true,
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "completionProvider": {"triggerCharacters": [".", "\""]},
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
        })
    }

    fn notification(&mut self, method: &str, params: &Value) {
        let uri = &params["textDocument"]["uri"];
        match method {
            "textDocument/didOpen" => {
                self.documents.open(uri, params["textDocument"]["text"].as_str().unwrap_or(""))
            }
            "textDocument/didChange" => {
                self.documents.change(uri, &params["contentChanges"], self.unit)
            }
            "textDocument/didClose" => self.documents.close(uri),
            "workspace/didChangeWorkspaceFolders" => {
                let removed = convert::folders(&params["event"]["removed"]);
                self.folders.retain(|folder| !removed.contains(folder));
                self.folders.extend(convert::folders(&params["event"]["added"]));
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            _ => return,
        }
        self.diagnostics.is_due = true;
    }
}
