//! The loop that takes messages in order, and the protocol's life cycle.

use super::abilities::Abilities;
use super::capabilities::{self, Encoding};
use super::convert::{self, FilePath};
use super::diagnostics::Diagnostics;
use super::lenses::{Finished, Lenses};
use super::params;
use super::routes::{answer, refuse, reply};
use super::session::{Annotations, Session};
use super::transport::{self, Incoming};
use crate::query::Engine;
use crate::workspace::platform;
use gen_lsp_types::{InitializeResult, LspNotificationMethod, LspRequestMethod};
use lsp_server::{ErrorCode, RequestId, Response};
use serde::Deserialize;
use serde_json::Value;
use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

/// How the client left.
pub enum Ending {
    AfterShutdown,
    WithoutShutdown,
}

#[derive(PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

struct Server {
    phase: Phase,
    session: Session,
    diagnostics: Diagnostics,
    lenses: Lenses,
    /// The processes that the server must not outlive.
    editors: Vec<u32>,
}

/// Serves until the client says `exit` or goes away.
pub fn serve(engine: Engine, roots: Vec<String>, editor: Option<u32>) -> io::Result<Ending> {
    let server = Server {
        phase: Phase::Starting,
        session: Session::new(engine.in_background(), roots),
        diagnostics: Diagnostics::default(),
        lenses: Lenses::default(),
        editors: Vec::from_iter(editor),
    };
    // Freeing an index would only delay the exit.
    let server = Box::leak(Box::new(server));
    server.run()?;
    Ok(match server.phase {
        Phase::ShutDown => Ending::AfterShutdown,
        Phase::Starting | Phase::Running => Ending::WithoutShutdown,
    })
}

impl Server {
    fn run(&mut self) -> io::Result<()> {
        let messages = transport::listen(self.session.interrupter.clone())?;
        // Messages are fetched ahead, so that a cancellation is seen before its request is served.
        let mut queue = VecDeque::new();
        loop {
            if queue.is_empty() {
                self.session.interrupter.clear();
                let pause = self.lens_pause().unwrap_or(self.diagnostics.pause());
                match messages.recv_timeout(pause) {
                    Ok(message) => queue.push_back(message),
                    Err(RecvTimeoutError::Timeout) if self.is_orphaned() => return Ok(()),
                    Err(RecvTimeoutError::Timeout) => self.use_quiet_time()?,
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                }
            }
            let at_hand = queue.len();
            queue.extend(messages.try_iter());
            // Editors do not report a `git checkout`, so the disk is looked at again, except in the
            // middle of a burst of messages that had all arrived before the last look.
            let is_in_burst = at_hand > 1 && queue.len() == at_hand;
            if !is_in_burst {
                self.session.engine.waited();
            }
            match queue.pop_front() {
                Some(Incoming::Notification { method, params }) => match method.as_str().into() {
                    LspNotificationMethod::Exit => return Ok(()),
                    LspNotificationMethod::CancelRequest => self.cancel(&params)?,
                    method => self.notification(method, params),
                },
                Some(Incoming::Request { id, method, params }) => {
                    if queue.iter().any(|later| cancels(later, &id)) {
                        respond_cancelled(id)?;
                    } else {
                        self.request(id, &method, params)?;
                    }
                }
                Some(Incoming::Malformed(cause)) => transport::reject(cause)?,
                None => {}
            }
        }
    }

    /// A killed editor's end of the pipe may stay open in another of its children.
    fn is_orphaned(&self) -> bool {
        self.editors.iter().any(|editor| !platform::is_running(*editor))
    }

    /// The pause before lenses are counted, if it is their turn. Findings go first.
    fn lens_pause(&self) -> Option<Duration> {
        if self.diagnostics.has_work() { None } else { self.lenses.pause(&self.session) }
    }

    fn use_quiet_time(&mut self) -> io::Result<()> {
        if self.lens_pause().is_none() {
            self.diagnostics.step(&mut self.session)?;
            self.lenses.note_disk(&self.session);
            return Ok(());
        }
        match self.lenses.step(&mut self.session)? {
            Some(Finished { id, answer }) => transport::respond(reply(id, answer)),
            None => Ok(()),
        }
    }

    /// Only a request for lenses can still be open when its cancellation is taken from the queue.
    fn cancel(&mut self, params: &Value) -> io::Result<()> {
        match params::Cancel::deserialize(params) {
            Ok(cancel) if self.lenses.cancel(&cancel.id) => respond_cancelled(cancel.id),
            _ => Ok(()),
        }
    }

    fn request(&mut self, id: RequestId, method: &str, params: Value) -> io::Result<()> {
        let response = match (&self.phase, LspRequestMethod::from(method)) {
            (Phase::Starting, LspRequestMethod::Initialize) => {
                Response::new_ok(id, self.initialize(params::read(params)))
            }
            (Phase::Starting, _) => {
                refuse(id, ErrorCode::ServerNotInitialized, "send `initialize` first")
            }
            (Phase::ShutDown, _) | (Phase::Running, LspRequestMethod::Initialize) => {
                refuse(id, ErrorCode::InvalidRequest, format!("{method} is not valid now"))
            }
            (Phase::Running, LspRequestMethod::Shutdown) => {
                self.phase = Phase::ShutDown;
                self.diagnostics.is_enabled = false;
                self.lenses.cancel_all().into_iter().try_for_each(respond_cancelled)?;
                Response::new_ok(id, ())
            }
            (Phase::Running, LspRequestMethod::TextDocumentCodeLens) => {
                match params::require::<params::Whole>(params) {
                    Ok(document) if self.session.annotations.code_lens => {
                        return self
                            .lenses
                            .ask(id, document.text_document.uri)
                            .map_or(Ok(()), respond_cancelled);
                    }
                    Ok(_) => Response::new_ok(id, ()),
                    Err(failure) => refuse(id, ErrorCode::InvalidParams, failure.message),
                }
            }
            (Phase::Running, _) => answer(&mut self.session, id, method, params),
        };
        transport::respond(response)
    }

    fn initialize(&mut self, params: params::Initialize) -> InitializeResult {
        let encoding = Encoding::choose(&params.capabilities.general.position_encodings);
        let mut folders = convert::folders(&params.workspace_folders);
        if folders.is_empty() {
            folders.extend(params.root_uri.as_ref().and_then(convert::path));
        }
        if folders.is_empty() {
            folders.extend(params.root_path.as_deref().and_then(FilePath::new));
        }
        self.phase = Phase::Running;
        self.editors.extend(params.process_id);
        self.session.abilities = Abilities::of(params.capabilities);
        self.session.unit = encoding.unit;
        self.session.folders = folders;
        let options = params.initialization_options;
        self.session.by_name = options.by_name;
        self.session.is_beside_clangd = options.beside_clangd && which::which("clangd").is_ok();
        self.session.add_roots(&options.roots);
        self.session.annotations = Annotations {
            inlay_hints: options.inlay_hints.unwrap_or(true),
            document_highlights: options.document_highlights.unwrap_or(true),
            code_lens: options.code_lens.unwrap_or(true),
        };
        self.diagnostics.is_enabled = options.diagnostics.unwrap_or(true);
        capabilities::announce(encoding, self.session.annotations, &self.session.abilities)
    }

    fn notification(&mut self, method: LspNotificationMethod, params: Value) {
        use LspNotificationMethod as Method;
        if self.phase != Phase::Running {
            return;
        }
        let session = &mut self.session;
        match method {
            Method::TextDocumentDidOpen
            | Method::TextDocumentDidChange
            | Method::TextDocumentDidClose => {
                // A notification has no answer that could say what it lacks.
                let Ok(event) = params::require::<params::DocumentEvent>(params) else { return };
                let uri = event.text_document.uri.clone();
                match method {
                    Method::TextDocumentDidOpen => session.documents.open(event),
                    Method::TextDocumentDidChange => session.documents.change(event, session.unit),
                    _ => {
                        session.documents.close(event);
                        self.lenses.note_close(&uri);
                    }
                }
                self.lenses.note_edit(&uri);
            }
            Method::WorkspaceDidChangeWorkspaceFolders => {
                session.change_folders(&params::read::<params::DidChangeFolders>(params).event);
                self.lenses.start_again();
            }
            Method::TextDocumentDidSave | Method::WorkspaceDidChangeWatchedFiles => {}
            _ => return,
        }
        self.diagnostics.is_due = true;
    }
}

fn respond_cancelled(id: RequestId) -> io::Result<()> {
    transport::respond(refuse(id, ErrorCode::RequestCanceled, "cancelled"))
}

/// As `{"method": "$/cancelRequest", "params": {"id": 4}}` cancels request 4.
fn cancels(message: &Incoming, request: &RequestId) -> bool {
    let Incoming::Notification { method, params } = message else { return false };
    LspNotificationMethod::from(method.as_str()) == LspNotificationMethod::CancelRequest
        && params::Cancel::deserialize(params).is_ok_and(|cancel| cancel.id == *request)
}
