//! The loop that takes messages in order, and the protocol's life cycle.

use super::capabilities::{self, Encoding};
use super::diagnostics::Diagnostics;
use super::lenses::{Finished, Lenses};
use super::requests::{self, Answer};
use super::session::{Annotations, Session};
use super::transport::{self, Incoming};
use super::{annotations, convert, edits, hierarchy, params};
use crate::model::Code;
use crate::query::{Engine, Op};
use gen_lsp_types::{InitializeResult, LspNotificationMethod, LspRequestMethod};
use lsp_server::{ErrorCode, RequestId, Response};
use serde::{Deserialize, Serialize};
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
}

/// Serves until the client says `exit` or goes away.
pub fn serve(engine: Engine, roots: Vec<String>) -> io::Result<Ending> {
    let server = Server {
        phase: Phase::Starting,
        session: Session::new(engine.in_background(), roots),
        diagnostics: Diagnostics::default(),
        lenses: Lenses::default(),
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
        let messages = transport::listen()?;
        // Messages are fetched ahead, so that a cancellation is seen before its request is served.
        let mut queue = VecDeque::new();
        loop {
            if queue.is_empty() {
                let pause = self.lens_pause().unwrap_or(self.diagnostics.pause());
                match messages.recv_timeout(pause) {
                    Ok(message) => queue.push_back(message),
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

    /// The pause before lenses are counted, if it is their turn. Findings go first.
    fn lens_pause(&self) -> Option<Duration> {
        if self.diagnostics.has_work() { None } else { self.lenses.pause() }
    }

    fn use_quiet_time(&mut self) -> io::Result<()> {
        if self.lens_pause().is_none() {
            return self.diagnostics.step(&mut self.session);
        }
        match self.lenses.step(&mut self.session) {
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
                if self.session.annotations.code_lens {
                    return self
                        .lenses
                        .ask(id, params::read(params))
                        .map_or(Ok(()), respond_cancelled);
                }
                Response::new_ok(id, ())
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
        self.phase = Phase::Running;
        self.session.unit = encoding.unit;
        self.session.folders = folders;
        let options = params.initialization_options;
        self.session.by_name = options.by_name;
        self.session.annotations = Annotations {
            inlay_hints: options.inlay_hints.unwrap_or(true),
            document_highlights: options.document_highlights.unwrap_or(true),
            code_lens: options.code_lens.unwrap_or(true),
        };
        self.diagnostics.is_enabled = options.diagnostics.unwrap_or(true);
        capabilities::announce(encoding, self.session.annotations)
    }

    fn notification(&mut self, method: LspNotificationMethod, params: Value) {
        use LspNotificationMethod as Method;
        if self.phase != Phase::Running {
            return;
        }
        let session = &mut self.session;
        match method {
            Method::TextDocumentDidOpen => session.documents.open(params::read(params)),
            Method::TextDocumentDidChange => {
                session.documents.change(params::read(params), session.unit);
            }
            Method::TextDocumentDidClose => session.documents.close(params::read(params)),
            Method::WorkspaceDidChangeWorkspaceFolders => {
                session.change_folders(&params::read::<params::DidChangeFolders>(params).event);
            }
            Method::TextDocumentDidSave | Method::WorkspaceDidChangeWatchedFiles => {}
            _ => return,
        }
        self.diagnostics.is_due = true;
        self.lenses.start_again();
    }
}

fn answer(session: &mut Session, id: RequestId, method: &str, params: Value) -> Response {
    use LspRequestMethod as Method;
    match Method::from(method) {
        Method::TextDocumentDefinition => {
            reply(id, requests::locations(session, Op::Definition, params::read(params)))
        }
        Method::TextDocumentReferences => {
            reply(id, requests::locations(session, Op::References, params::read(params)))
        }
        Method::TextDocumentImplementation => {
            reply(id, requests::locations(session, Op::Implementation, params::read(params)))
        }
        Method::TextDocumentHover => reply(id, requests::hover(session, params::read(params))),
        Method::TextDocumentDocumentSymbol => {
            reply(id, requests::document_symbols(session, params::read(params)))
        }
        Method::TextDocumentCompletion => {
            reply(id, requests::completions(session, params::read(params)))
        }
        Method::TextDocumentSignatureHelp => {
            reply(id, requests::signature_help(session, params::read(params)))
        }
        Method::TextDocumentPrepareRename => {
            reply(id, edits::prepare_rename(session, params::read(params)))
        }
        Method::TextDocumentRename => reply(id, edits::rename(session, params::read(params))),
        Method::TextDocumentCodeAction => {
            reply(id, edits::quick_fixes(session, params::read(params)))
        }
        Method::TextDocumentPrepareCallHierarchy => {
            reply(id, hierarchy::prepare(session, params::read(params)))
        }
        Method::CallHierarchyIncomingCalls => {
            reply(id, hierarchy::incoming(session, params::read(params)))
        }
        Method::CallHierarchyOutgoingCalls => {
            reply(id, hierarchy::outgoing(session, params::read(params)))
        }
        Method::TextDocumentInlayHint => {
            reply(id, annotations::inlay_hints(session, params::read(params)))
        }
        Method::TextDocumentDocumentHighlight => {
            reply(id, annotations::highlights(session, params::read(params)))
        }
        Method::WorkspaceSymbol => {
            reply(id, requests::workspace_symbols(session, params::read(params)))
        }
        _ => refuse(id, ErrorCode::MethodNotFound, format!("ffinav does not serve {method}")),
    }
}

fn reply(id: RequestId, answer: Answer<impl Serialize>) -> Response {
    match answer {
        Ok(result) => Response::new_ok(id, result),
        Err(failure) => match failure.code {
            // An editor's idea of a file may be a moment ahead or behind.
            Code::BadPosition | Code::NoSuchFile | Code::BadRequest => Response::new_ok(id, ()),
            _ => refuse(id, ErrorCode::RequestFailed, failure.message),
        },
    }
}

fn refuse(id: RequestId, code: ErrorCode, message: impl Into<String>) -> Response {
    Response::new_err(id, code as i32, message.into())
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
