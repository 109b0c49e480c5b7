//! From a request's method to the function that answers it, and from that answer to a response.

use super::requests::{self, Answer};
use super::session::Session;
use super::{annotations, edits, hierarchy, params};
use crate::model::FailureCode;
use crate::query::Op;
use gen_lsp_types::LspRequestMethod as Method;
use lsp_server::{ErrorCode, RequestId, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A request on its way to a handler.
struct Incoming<'s> {
    session: &'s mut Session,
    id: RequestId,
    params: Value,
}

impl Incoming<'_> {
    fn handle<P: DeserializeOwned, T: Serialize>(
        self,
        handler: impl FnOnce(&mut Session, P) -> Answer<T>,
    ) -> Response {
        reply(self.id, params::require(self.params).and_then(|it| handler(self.session, it)))
    }

    fn for_locations(self, op: Op) -> Response {
        self.handle(|session, cursor| requests::locations(session, op, cursor))
    }
}

pub fn answer(session: &mut Session, id: RequestId, method: &str, params: Value) -> Response {
    let call = Incoming { session, id, params };
    match Method::from(method) {
        Method::TextDocumentDefinition => call.for_locations(Op::Definition),
        Method::TextDocumentReferences => call.for_locations(Op::References),
        Method::TextDocumentImplementation => call.for_locations(Op::Implementation),
        Method::TextDocumentHover => call.handle(requests::hover),
        Method::TextDocumentDocumentSymbol => call.handle(requests::document_symbols),
        Method::TextDocumentCompletion => call.handle(requests::completions),
        Method::TextDocumentSignatureHelp => call.handle(requests::signature_help),
        Method::TextDocumentPrepareRename => call.handle(edits::prepare_rename),
        Method::TextDocumentRename => call.handle(edits::rename),
        Method::TextDocumentCodeAction => call.handle(edits::quick_fixes),
        Method::TextDocumentPrepareCallHierarchy => call.handle(hierarchy::prepare),
        Method::CallHierarchyIncomingCalls => call.handle(hierarchy::incoming),
        Method::CallHierarchyOutgoingCalls => call.handle(hierarchy::outgoing),
        Method::TextDocumentInlayHint => call.handle(annotations::inlay_hints),
        Method::TextDocumentDocumentHighlight => call.handle(annotations::highlights),
        Method::WorkspaceSymbol => call.handle(requests::workspace_symbols),
        _ => refuse(call.id, ErrorCode::MethodNotFound, format!("ffinav does not serve {method}")),
    }
}

pub fn reply(id: RequestId, answer: Answer<impl Serialize>) -> Response {
    match answer {
        Ok(result) => Response::new_ok(id, result),
        Err(failure) => match failure.code {
            // An editor's idea of a file may be a moment ahead or behind.
            FailureCode::BadPosition | FailureCode::NoSuchFile => Response::new_ok(id, ()),
            FailureCode::BadRequest => refuse(id, ErrorCode::InvalidParams, failure.message),
            _ => refuse(id, ErrorCode::RequestFailed, failure.message),
        },
    }
}

pub fn refuse(id: RequestId, code: ErrorCode, message: impl Into<String>) -> Response {
    Response::new_err(id, code as i32, message.into())
}
