//! Publishing `check`'s findings for the open files, whenever the editor is quiet.

use super::{Server, convert, transport};
use crate::document::Severity;
use crate::query::{Location, Op};
use crate::source::Language;
use lsp_server::{Message, Notification};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

#[derive(Default)]
pub struct Schedule {
    pub is_enabled: bool,
    /// Something changed since the files were checked.
    pub is_due: bool,
    /// Files that are still to be checked. Requests are answered between them.
    waiting: Vec<String>,
    /// By URI.
    published: BTreeMap<String, Vec<Value>>,
    /// The last failure that the user was told of.
    reported: Option<String>,
}

impl Schedule {
    /// How long the editor must be quiet before the next step. The longest pause is for noticing
    /// changes that no editor reports.
    pub fn pause(&self) -> Duration {
        Duration::from_millis(match (self.is_due, self.waiting.is_empty()) {
            (true, _) => 200,
            (false, false) => 1,
            (false, true) => 3000,
        })
    }
}

fn diagnostic(result: &Location) -> Option<Value> {
    let finding = result.finding.as_ref()?;
    let severity = if finding.severity == Severity::Error { 1 } else { 2 };
    Some(
        json!({"range": convert::range(result.range), "severity": severity, "code": finding.code, "source": "ffinav", "message": finding.message}),
    )
}

fn notify(method: &str, params: Value) -> io::Result<()> {
    transport::send(Message::Notification(Notification::new(method.to_owned(), params)))
}

impl Server {
    fn publish(&mut self, uri: String, diagnostics: Vec<Value>) -> io::Result<()> {
        if self.diagnostics.published.get(&uri) != Some(&diagnostics) {
            notify(
                "textDocument/publishDiagnostics",
                json!({"uri": uri, "diagnostics": diagnostics}),
            )?;
            self.diagnostics.published.insert(uri, diagnostics);
        }
        Ok(())
    }

    /// Checks the next file that is due.
    pub(super) fn publish_diagnostics(&mut self) -> io::Result<()> {
        let open = self.documents.paths();
        let Some(first) = open
            .iter()
            .find(|path| Language::of(path) != Some(Language::Mlir))
            .or(open.first())
            .filter(|_| self.diagnostics.is_enabled)
        else {
            self.diagnostics.is_due = false;
            return self.clear_closed();
        };
        if self.diagnostics.waiting.is_empty() || self.diagnostics.is_due {
            self.engine.waited();
            let has_changed = Language::of(first) != Some(Language::Mlir)
                && self.engine.warm(&self.about_file(Op::Check, first.clone()));
            self.diagnostics.is_due |= has_changed;
            if self.engine.is_building() || !std::mem::take(&mut self.diagnostics.is_due) {
                return Ok(());
            }
            self.diagnostics.waiting.clone_from(&open);
            self.clear_closed()?;
        }
        let Some(path) = self.diagnostics.waiting.pop() else { return Ok(()) };
        match self.engine.answer(&self.about_file(Op::Check, path.clone())) {
            Ok(response) => self.publish(
                self.documents.uri(&path),
                response.results.iter().filter_map(diagnostic).collect(),
            ),
            Err(failure)
                if self.diagnostics.reported.replace(failure.message.clone()).as_ref()
                    != Some(&failure.message) =>
            {
                notify(
                    "window/showMessage",
                    json!({"type": 1, "message": format!("ffinav: {failure}")}),
                )
            }
            Err(_) => Ok(()),
        }
    }

    fn clear_closed(&mut self) -> io::Result<()> {
        let open: Vec<String> =
            self.documents.paths().iter().map(|path| self.documents.uri(path)).collect();
        let closed: Vec<String> =
            self.diagnostics.published.keys().filter(|uri| !open.contains(uri)).cloned().collect();
        for uri in closed {
            self.publish(uri.clone(), Vec::new())?;
            self.diagnostics.published.remove(&uri);
        }
        Ok(())
    }
}
