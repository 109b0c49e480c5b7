//! Publishing `check`'s findings for the open files, whenever the editor is quiet.
//!
//! A round checks every open file, one in each [`Diagnostics::step`], so that requests are answered
//! between them. A round starts after an edit, or when files have changed on disk.

use super::session::Session;
use super::{convert, transport};
use crate::document::Severity;
use crate::model::Failure;
use crate::query::{Location, Op, Related, Request};
use crate::source::Language;
use gen_lsp_types::{self as lsp, Uri};
use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::time::Duration;

const PAUSE_AFTER_EDIT: Duration = Duration::from_millis(200);
const PAUSE_BETWEEN_FILES: Duration = Duration::from_millis(1);
/// For noticing changes that no editor reports.
const PAUSE_WHEN_IDLE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Diagnostics {
    pub is_enabled: bool,
    /// Something changed since the last round started.
    pub is_due: bool,
    /// The documents that this round has still to check. Checking one counts as using it, so they
    /// go in the order of their last use, and the round leaves that order as it was.
    waiting: VecDeque<Uri>,
    /// By URI.
    published: BTreeMap<String, Vec<lsp::Diagnostic>>,
    /// The last failure that the user was told of.
    reported: Option<String>,
}

impl Diagnostics {
    /// How long the editor must be quiet before the next step.
    pub fn pause(&self) -> Duration {
        if self.is_due {
            PAUSE_AFTER_EDIT
        } else if self.waiting.is_empty() {
            PAUSE_WHEN_IDLE
        } else {
            PAUSE_BETWEEN_FILES
        }
    }

    pub fn has_work(&self) -> bool {
        self.is_due || !self.waiting.is_empty()
    }

    /// Checks the next file that is due.
    pub fn step(&mut self, session: &mut Session) -> io::Result<()> {
        let open = session.documents.uris();
        if !self.is_enabled || open.is_empty() {
            self.is_due = false;
            self.waiting.clear();
            return self.clear_closed(session);
        }
        if self.is_due || self.waiting.is_empty() {
            self.is_due |= has_disk_changed(session);
            if !self.is_due || session.engine.is_building() {
                return Ok(());
            }
            self.is_due = false;
            self.waiting = open.into();
            self.clear_closed(session)?;
        }
        let Some(uri) = self.waiting.pop_front() else { return Ok(()) };
        let request = session.about_document(Op::Check, &uri);
        match request.and_then(|request| session.engine.answer(&request)) {
            Ok(response) => {
                let diagnostics =
                    response.results.iter().filter_map(|it| diagnostic(session, it)).collect();
                let version = session.documents.version(&uri);
                self.publish(uri, version, diagnostics)
            }
            Err(failure) => self.report(&failure),
        }
    }

    fn publish(
        &mut self,
        uri: Uri,
        version: Option<i32>,
        diagnostics: Vec<lsp::Diagnostic>,
    ) -> io::Result<()> {
        if self.published.get(&uri.0) == Some(&diagnostics) {
            return Ok(());
        }
        self.published.insert(uri.0.clone(), diagnostics.clone());
        let params = lsp::PublishDiagnosticsParams { uri, version, diagnostics };
        transport::notify::<lsp::PublishDiagnosticsNotification>(params)
    }

    /// Shows a failure once, though every round meets it again, as with a broken `.ffinav.toml`.
    fn report(&mut self, failure: &Failure) -> io::Result<()> {
        if self.reported.as_ref() == Some(&failure.message) {
            return Ok(());
        }
        self.reported = Some(failure.message.clone());
        transport::notify::<lsp::ShowMessageNotification>(lsp::ShowMessageParams {
            kind: lsp::MessageType::Error,
            message: format!("ffinav: {failure}"),
        })
    }

    fn clear_closed(&mut self, session: &Session) -> io::Result<()> {
        let open: Vec<String> = session.documents.uris().into_iter().map(|uri| uri.0).collect();
        let closed: Vec<_> =
            self.published.keys().filter(|uri| !open.contains(uri)).cloned().collect();
        for uri in closed {
            self.publish(Uri(uri.clone()), None, Vec::new())?;
            self.published.remove(&uri);
        }
        Ok(())
    }
}

/// Refreshes the index of each open file, or starts to build it. MLIR files are checked without a complete one.
fn has_disk_changed(session: &mut Session) -> bool {
    session.engine.waited();
    let files = session.documents.files().filter(|(_, language)| *language != Language::Mlir);
    let requests: Vec<Request> =
        files.map(|(path, _)| session.about_file(Op::Check, path)).collect();
    let mut has_changed = false;
    // The one that was used last goes last, which keeps the order of the indexes.
    for request in requests.iter().rev() {
        has_changed |= session.engine.warm(request);
    }
    has_changed
}

pub fn diagnostic(session: &Session, result: &Location) -> Option<lsp::Diagnostic> {
    let finding = result.finding.as_ref()?;
    let severity = match finding.severity {
        Severity::Error => lsp::DiagnosticSeverity::Error,
        Severity::Warning => lsp::DiagnosticSeverity::Warning,
    };
    let note = |Related { at, message }: &Related| {
        let start = lsp::Position { line: at.line - 1, character: at.column - 1 };
        let location = lsp::Location {
            uri: session.documents.uri(&at.path),
            range: lsp::Range { start, end: start },
        };
        lsp::DiagnosticRelatedInformation { location, message: message.clone() }
    };
    Some(lsp::Diagnostic {
        range: convert::range(result.range),
        severity: Some(severity),
        code: Some(lsp::Code::String(finding.code.clone())),
        code_description: None,
        source: Some("ffinav".to_owned()),
        message: lsp::Message::String(finding.message.clone()),
        tags: None,
        related_information: Some(result.related.iter().map(note).collect()),
        data: None,
    })
}
