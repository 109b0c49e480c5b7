//! The call hierarchy: a trace, asked for one level at a time.

use super::requests::Answer;
use super::session::Session;
use super::{convert, params};
use crate::model::{Failure, Kind};
use crate::query::{Direction, Location, Op, Request, TraceOptions};
use gen_lsp_types::{self as lsp, TextDocumentIdentifier};

/// A function that calls, or is called by, the item that was asked about.
struct Neighbour {
    item: lsp::CallHierarchyItem,
    /// Where the caller's file joins the two.
    calls: Vec<lsp::Range>,
}

/// A use in Python is shown as the function that it is in, so that its callers can be asked for.
fn item(session: &Session, result: &Location) -> lsp::CallHierarchyItem {
    let step = result.step.as_ref();
    let (name, kind, range) = match step.and_then(|step| step.within.as_ref()) {
        Some(within) => (&within.name, lsp::SymbolKind::Function, within.range),
        None => (&result.key, session.abilities.document_symbols.symbol(result.kind), result.range),
    };
    lsp::CallHierarchyItem {
        name: name.clone(),
        kind,
        tags: None,
        detail: match (result.kind, result.reason) {
            (Kind::Library, _) => Some("library".to_owned()),
            (_, Some(reason)) => Some(format!("gap: {reason}")),
            _ => step.and_then(|step| step.label.clone()),
        },
        uri: session.documents.uri(&result.path),
        range: convert::range(range),
        selection_range: convert::range(range),
        data: None,
    }
}

fn trace(
    session: &mut Session,
    cursor: &params::Cursor,
    scope: TraceOptions,
) -> Result<Vec<Location>, Failure> {
    let request = Request { trace: scope, ..session.at_cursor(Op::Trace, cursor)? };
    Ok(session.engine.answer(&request)?.results)
}

pub fn prepare(
    session: &mut Session,
    cursor: params::Cursor,
) -> Answer<Vec<lsp::CallHierarchyItem>> {
    let mut starts =
        trace(session, &cursor, TraceOptions { depth: Some(0), ..TraceOptions::default() })?;
    starts.retain(|start| session.by_name || !start.by_name);
    if starts.is_empty() {
        return Ok(None);
    }
    Ok(Some(starts.iter().map(|start| item(session, start)).collect()))
}

fn neighbours(
    session: &mut Session,
    asked: params::Item,
    direction: Direction,
) -> Result<Vec<Neighbour>, Failure> {
    // A leaf stands at a call, and a trace from there would be that of the function around it.
    if asked.detail.as_ref().is_some_and(|it| it == "library" || it.starts_with("gap: ")) {
        return Ok(Vec::new());
    }
    let path = convert::path(&asked.uri).map(|path| path.real);
    let cursor = params::Cursor {
        text_document: TextDocumentIdentifier { uri: asked.uri },
        position: asked.selection_range.start,
        context: None,
    };
    let results = trace(
        session,
        &cursor,
        TraceOptions { direction, all: true, depth: Some(1), ..TraceOptions::default() },
    )?;
    // One macro call may register several keys at one place, and then the name tells them apart.
    let is_start = |result: &&Location| result.step.as_ref().is_some_and(|step| step.depth == 0);
    let is_named = results.iter().filter(is_start).any(|start| start.key == asked.name);

    let mut found: Vec<Neighbour> = Vec::new();
    for result in &results {
        let Some(step) = &result.step else { continue };
        let Some(start) = step.parent.map(|parent| &results[parent]) else { continue };
        if (is_named && start.key != asked.name) || (result.by_name && !session.by_name) {
            continue;
        }
        let item = item(session, result);
        let (caller_path, mut at) = match direction {
            Direction::Up => (Some(&result.path), convert::range(result.range).start),
            Direction::Down => (path.as_ref(), convert::range(start.range).start),
        };
        // The protocol has no room for a call in another file, such as that of a macro's body.
        if let Some(call) = &step.call
            && Some(&call.path) == caller_path
        {
            at = lsp::Position { line: call.line - 1, character: call.column - 1 };
        }
        let call = lsp::Range { start: at, end: at };
        match found.iter_mut().find(|known| known.item == item) {
            Some(known) => known.calls.push(call),
            None => found.push(Neighbour { item, calls: vec![call] }),
        }
    }
    Ok(found)
}

pub fn incoming(
    session: &mut Session,
    params: params::Calls,
) -> Answer<Vec<lsp::CallHierarchyIncomingCall>> {
    let callers = neighbours(session, params.item, Direction::Up)?.into_iter();
    Ok(Some(callers.map(|it| lsp::CallHierarchyIncomingCall::new(it.item, it.calls)).collect()))
}

pub fn outgoing(
    session: &mut Session,
    params: params::Calls,
) -> Answer<Vec<lsp::CallHierarchyOutgoingCall>> {
    let callees = neighbours(session, params.item, Direction::Down)?.into_iter();
    Ok(Some(callees.map(|it| lsp::CallHierarchyOutgoingCall::new(it.item, it.calls)).collect()))
}
