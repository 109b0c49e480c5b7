//! One function for each request. `None` goes out as `null`, so that the editor turns to its other
//! servers.

use super::abilities::Kinds;
use super::session::Session;
use super::{convert, params};
use crate::model::{Failure, Parameter, Role};
use crate::query::{Completion, Help, Location, Op, Request, Response, Subject};
use crate::source::Span;
use gen_lsp_types as lsp;
use rustc_hash::FxHashSet;
use std::path::Path;

/// Workspace symbols in one answer; the editor asks again as the user types on.
const MOST_SYMBOLS: usize = 1000;

/// The dialect of an `extern "C"` function.
const C_FUNCTIONS: &str = "c";

pub type Answer<T> = Result<Option<T>, Failure>;

/// LSP cannot mark an answer as a guess, so a match by name is given only if the user asked for it.
fn is_shown(session: &Session, subject: &Subject) -> bool {
    session.by_name || !subject.by_name
}

pub fn location(session: &Session, result: &Location) -> lsp::Location {
    lsp::Location { uri: session.documents.uri(&result.path), range: convert::range(result.range) }
}

/// Whether an answer leads from C++ to a C function that clangd finds too. Without a compilation database it
/// knows only the definitions in the file itself.
fn is_known_to_clangd(request: &Request, response: &Response) -> bool {
    let Some(subject) = &response.subject else { return false };
    let has_database = ["compile_commands.json", "build/compile_commands.json"]
        .iter()
        .any(|name| Path::new(&response.root).join(name).exists());
    let is_known = |result: &Location| {
        result.language == "cpp" && (has_database || request.file.as_ref() == Some(&result.path))
    };
    subject.same_language
        && subject.dialect.as_deref() == Some(C_FUNCTIONS)
        && response.results.iter().all(is_known)
}

/// Definition, references or implementation.
pub fn locations(
    session: &mut Session,
    op: Op,
    cursor: params::Cursor,
) -> Answer<Vec<lsp::Location>> {
    let request = session.at_cursor(op, &cursor)?;
    let response = session.engine.answer(&request)?;
    if !response.subject.as_ref().is_some_and(|subject| is_shown(session, subject)) {
        return Ok(None);
    }
    if op == Op::Definition && session.is_beside_clangd && is_known_to_clangd(&request, &response) {
        return Ok(None);
    }
    let wants_definitions = cursor.context.is_none_or(|context| context.include_declaration);
    let mut locations = Vec::new();
    for result in &response.results {
        if result.by_name && !session.by_name {
            continue;
        }
        if matches!(result.role, Role::Definition | Role::Declaration) && !wants_definitions {
            continue;
        }
        locations.push(location(session, result));
    }
    // The keys of one macro call share a place.
    locations.dedup();
    Ok(if locations.is_empty() { None } else { Some(locations) })
}

pub fn hover(session: &mut Session, cursor: params::Cursor) -> Answer<lsp::Hover> {
    let request = session.at_cursor(Op::Hover, &cursor)?;
    let response = session.engine.answer(&request)?;
    let (Some(subject), Some(hover)) = (response.subject, response.hover) else {
        return Ok(None);
    };
    if !is_shown(session, &subject) {
        return Ok(None);
    }
    let content = session.abilities.hover(hover.markdown);
    Ok(Some(lsp::Hover { contents: content.into(), range: subject.range.map(convert::range) }))
}

#[allow(deprecated, reason = "the struct cannot be written without its field `deprecated`")]
fn symbol(session: &Session, kinds: &Kinds, result: &Location) -> lsp::SymbolInformation {
    lsp::SymbolInformation {
        base_symbol_information: lsp::BaseSymbolInformation {
            name: result.key.clone(),
            kind: kinds.symbol(result.kind),
            tags: None,
            container_name: Some(result.dialect.clone()),
        },
        location: location(session, result),
        deprecated: None,
    }
}

pub fn document_symbols(
    session: &mut Session,
    whole: params::Whole,
) -> Answer<Vec<lsp::SymbolInformation>> {
    let request = session.about_document(Op::Symbols, &whole.text_document.uri)?;
    let response = session.engine.answer(&request)?;
    let kinds = &session.abilities.document_symbols;
    Ok(Some(response.results.iter().map(|result| symbol(session, kinds, result)).collect()))
}

/// As `shapes.Area` holds `shar`. The letters are in lower case.
fn holds_in_order(key: &str, letters: &str) -> bool {
    let mut rest = key.chars().flat_map(char::to_lowercase);
    letters.chars().all(|letter| rest.any(|other| other == letter))
}

/// The definitions in all workspaces, none twice. A workspace that fails is left out, unless it is
/// the first.
fn all_definitions(session: &mut Session) -> Result<Vec<Location>, Failure> {
    let mut found = Vec::new();
    for (number, request) in session.about_workspaces(Op::List).iter().enumerate() {
        match session.engine.answer(request) {
            Ok(response) => found.extend(response.results),
            Err(failure) if number == 0 => return Err(failure),
            Err(_) => {}
        }
    }
    let mut seen = FxHashSet::default();
    found.retain(|it| seen.insert((it.path.clone(), it.span, it.key.clone(), it.kind)));
    Ok(found)
}

pub fn workspace_symbols(
    session: &mut Session,
    params: params::SymbolQuery,
) -> Answer<Vec<lsp::SymbolInformation>> {
    let mut found = all_definitions(session)?;
    // The editor ranks them, so any key that may be meant is given. Those that hold the query in
    // one piece go first, where the limit does not cut them off.
    let query = params.query.to_lowercase();
    found.retain(|result| holds_in_order(&result.key, &query));
    found.sort_by_cached_key(|result| !result.key.to_lowercase().contains(&query));
    found.truncate(MOST_SYMBOLS);
    let kinds = &session.abilities.workspace_symbols;
    Ok(Some(found.iter().map(|result| symbol(session, kinds, result)).collect()))
}

fn signature_information(help: &Help) -> lsp::SignatureInformation {
    let text = &help.signature.text;
    // A parameter's label is counted in UTF-16, whatever the positions count.
    let units =
        |offset: u32| text.get(..offset as usize).map_or(0, |it| it.encode_utf16().count() as u32);
    let parameter = |stated: &Parameter| {
        let parts = [stated.name, stated.stated_type, stated.default]
            .into_iter()
            .filter(|part| part.width() > 0);
        let span = parts.reduce(Span::join).unwrap_or_default();
        let label = lsp::ParameterInformationLabel::Tuple((units(span.start), units(span.end)));
        lsp::ParameterInformation { label, documentation: None }
    };
    // A number past the last parameter marks none.
    let active = help.active.unwrap_or(help.signature.parameters().len());
    lsp::SignatureInformation {
        label: text.replace(['\n', '\r'], " "),
        documentation: help.doc.clone().map(Into::into),
        parameters: Some(help.signature.parameters().iter().map(parameter).collect()),
        active_parameter: Some((active as u32).into()),
    }
}

pub fn signature_help(session: &mut Session, cursor: params::Cursor) -> Answer<lsp::SignatureHelp> {
    let request = session.at_cursor(Op::Hover, &cursor)?;
    let mut all = session.engine.signatures(&request)?;
    all.retain(|help| session.by_name || !help.by_name);
    if all.is_empty() {
        return Ok(None);
    }
    let active = all.iter().position(|help| help.active.is_some()).unwrap_or(0);
    let signatures: Vec<_> = all.iter().map(signature_information).collect();
    let active_parameter = signatures[active].active_parameter;
    Ok(Some(lsp::SignatureHelp {
        signatures,
        active_signature: Some(active as u32),
        active_parameter,
    }))
}

fn completion_item(kinds: &Kinds, found: Completion) -> lsp::CompletionItem {
    let edit = lsp::TextEdit { range: convert::range(found.range), new_text: found.text.clone() };
    lsp::CompletionItem {
        label: found.text,
        kind: kinds.completion(found.kind),
        detail: Some(found.signature.unwrap_or(found.key)),
        documentation: found.doc.map(Into::into),
        text_edit: Some(edit.into()),
        ..Default::default()
    }
}

pub fn completions(
    session: &mut Session,
    cursor: params::Cursor,
) -> Answer<Vec<lsp::CompletionItem>> {
    let request = session.at_cursor(Op::Definition, &cursor)?;
    let found = session.engine.complete(&request)?;
    if found.is_empty() {
        return Ok(None);
    }
    let kinds = &session.abilities.completions;
    Ok(Some(found.into_iter().map(|it| completion_item(kinds, it)).collect()))
}
