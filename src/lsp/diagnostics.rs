//! Publishing `check`'s findings for the open files, whenever the editor is quiet.
//!
//! A round checks every open file, one in each [`Diagnostics::step`], and any message interrupts
//! that. A round starts after an edit, or when files have changed on disk.

use super::session::Session;
use super::{convert, transport};
use crate::document::Severity;
use crate::model::Failure;
use crate::query::{Interrupter, Location, Op, Related};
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
    /// That of the engine when the last round started.
    disk_version: usize,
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
            if session.abilities.refreshes_lenses {
                session.look_at_disk();
            }
            return self.clear_closed(session);
        }
        if self.is_due || self.waiting.is_empty() {
            session.look_at_disk();
            self.is_due |= self.disk_version != session.engine.disk_version();
            self.disk_version = session.engine.disk_version();
            if !self.is_due || session.engine.is_building() {
                return Ok(());
            }
            self.is_due = false;
            self.waiting = open.into();
            self.clear_closed(session)?;
        }
        let Some(uri) = self.waiting.pop_front() else { return Ok(()) };
        let request = session.in_background(Op::Check, &uri);
        let Ok(checked) = Interrupter::run(|| session.engine.answer(&request?)) else {
            self.waiting.push_front(uri);
            return Ok(());
        };
        match checked {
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
