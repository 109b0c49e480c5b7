//! The requests that change text: `rename`, and the quick fix for "did you mean".

use super::requests::Answer;
use super::session::Session;
use super::{convert, diagnostics, params, transport};
use crate::model::{Key, Kind};
use crate::query::{Location, Op, Request, Response};
use crate::source::printable;
use crate::workspace::paths;
use gen_lsp_types as lsp;
use std::collections::HashMap;

/// Skipped sites, and warnings, that a message names.
const MOST_NAMED: usize = 10;

fn workspace_edit(
    session: &Session,
    changes: HashMap<lsp::Uri, Vec<lsp::TextEdit>>,
) -> lsp::WorkspaceEdit {
    if !session.abilities.takes_versions {
        return lsp::WorkspaceEdit { changes: Some(changes), ..Default::default() };
    }
    let mut changes = Vec::from_iter(changes);
    changes.sort_by(|(a, _), (b, _)| a.0.cmp(&b.0));
    let of_document = |(uri, edits): (lsp::Uri, Vec<lsp::TextEdit>)| {
        let version = session.documents.version(&uri);
        let text_document = lsp::OptionalVersionedTextDocumentIdentifier {
            version,
            text_document_identifier: lsp::TextDocumentIdentifier { uri },
        };
        lsp::TextDocumentEdit { text_document, edits: edits.into_iter().map(Into::into).collect() }
            .into()
    };
    lsp::WorkspaceEdit {
        document_changes: Some(changes.into_iter().map(of_document).collect()),
        ..Default::default()
    }
}

/// Off a key, the editor turns to its other servers. They also know device code better, and all of MLIR but its operations.
pub fn prepare_rename(
    session: &mut Session,
    cursor: params::Cursor,
) -> Answer<lsp::PrepareRenamePlaceholder> {
    let request = session.at_cursor(Op::Definition, &cursor)?;
    let response = session.engine.answer(&request)?;
    let Some(subject) = response.subject.filter(|it| !it.by_name && !response.results.is_empty())
    else {
        return Ok(None);
    };
    let is_operation = subject.kind == Some(Kind::Operation);
    if matches!(subject.dialect.as_deref(), Some("gpu" | "mlir" | "string")) && !is_operation {
        return Ok(None);
    }
    let placeholder = Key::last_name(&subject.key).to_owned();
    Ok(subject
        .range
        .map(|range| lsp::PrepareRenamePlaceholder { range: convert::range(range), placeholder }))
}

/// What a rename that is not complete has left out.
fn left_out(response: &Response) -> String {
    let skipped = &response.skipped;
    let mut message = match skipped.len() {
        0 => "ffinav: the rename may be incomplete".to_owned(),
        count => format!("ffinav: the rename skipped {count}"),
    };
    for site in skipped.iter().take(MOST_NAMED) {
        let path = printable(paths::below(&response.root, &site.path).unwrap_or(&site.path));
        message.push_str(&format!("\n{path}:{}: {}", site.range.line, site.reason.unwrap_or("")));
    }
    for warning in response.warnings.iter().take(MOST_NAMED) {
        message.push_str(&format!("\nwarning: {}", printable(warning)));
    }
    if skipped.len().max(response.warnings.len()) > MOST_NAMED {
        message.push_str("\n`ffinav rename` lists them all");
    }
    message
}

pub fn rename(session: &mut Session, asked: params::Rename) -> Answer<lsp::WorkspaceEdit> {
    let request =
        Request { new_name: Some(asked.new_name), ..session.at_cursor(Op::Rename, &asked.cursor)? };
    let response = session.engine.answer(&request)?;
    if response.is_empty() {
        return Ok(None);
    }
    let mut changes = HashMap::<_, Vec<_>>::new();
    for result in &response.results {
        let edit = lsp::TextEdit {
            range: convert::range(result.range),
            new_text: result.new_text.clone().unwrap_or_default(),
        };
        changes.entry(session.documents.uri(&result.path)).or_default().push(edit);
    }
    if !response.is_complete() {
        let message = left_out(&response);
        // If the editor is gone, sending the response says so.
        let _ = transport::notify::<lsp::ShowMessageNotification>(lsp::ShowMessageParams {
            kind: lsp::MessageType::Warning,
            message,
        });
    }
    Ok(Some(workspace_edit(session, changes)))
}

/// The text that makes a finding's site mean a suggested key. An attribute can only change its last
/// name, and a string all of it.
fn replacement(result: &Location, suggestion: &str) -> Option<String> {
    let written = result.span.of(&result.source.text);
    let unwritten = result.key.strip_suffix(written).filter(|_| !written.is_empty())?;
    let new = suggestion.strip_prefix(unwritten)?;
    let is_attribute = !written.contains(['.', ':']) && !unwritten.is_empty();
    (!is_attribute || Key::last_name(new) == new).then(|| new.to_owned())
}

pub fn quick_fixes(
    session: &mut Session,
    selection: params::Selection,
) -> Answer<Vec<lsp::CodeAction>> {
    // An editor asks for kinds such as `source.organizeImports` at each save.
    if let Some(kinds) = &selection.context.only
        && !kinds.iter().any(|kind| matches!(kind.as_str(), "" | "quickfix"))
    {
        return Ok(None);
    }
    let range = selection.range;
    let lines = convert::position(range.start).line..=convert::position(range.end).line;
    let request = session.about_document(Op::Check, &selection.text_document.uri)?;
    let response = session.engine.answer(&request)?;
    let mut actions = Vec::new();
    for result in response.results.iter().filter(|result| lines.contains(&result.range.line)) {
        let suggestions = result.finding.iter().flat_map(|finding| &finding.suggestions);
        for (number, new_text) in suggestions.filter_map(|it| replacement(result, it)).enumerate() {
            let title = format!("Change to `{new_text}`");
            let edit = lsp::TextEdit { range: convert::range(result.range), new_text };
            actions.push(lsp::CodeAction {
                title,
                kind: Some(lsp::CodeActionKind::QuickFix),
                diagnostics: Some(Vec::from_iter(diagnostics::diagnostic(session, result))),
                is_preferred: Some(number == 0),
                edit: Some(workspace_edit(
                    session,
                    [(session.documents.uri(&result.path), vec![edit])].into(),
                )),
                ..Default::default()
            });
        }
    }
    Ok(if actions.is_empty() { None } else { Some(actions) })
}
