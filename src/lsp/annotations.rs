//! What an editor shows in the text unasked: inlay hints and highlights.

use super::requests::Answer;
use super::session::Session;
use super::{convert, params};
use crate::model::Role;
use crate::query::Op;
use gen_lsp_types as lsp;

pub fn inlay_hints(
    session: &mut Session,
    selection: params::Selection,
) -> Answer<Vec<lsp::InlayHint>> {
    if !session.annotations.inlay_hints {
        return Ok(None);
    }
    let mut hints = Vec::new();
    let request = session.about_document(Op::Hover, &selection.text_document.uri)?;
    let lines = selection.range.start.line..=selection.range.end.line;
    for hint in session.engine.hints(&request)? {
        let line = hint.position.line - 1;
        let character = hint.position.column - 1;
        if lines.contains(&u64::from(line)) {
            hints.push(lsp::InlayHint {
                position: lsp::Position { line, character },
                label: hint.label.into(),
                kind: None,
                text_edits: None,
                tooltip: None,
                padding_left: Some(true),
                padding_right: None,
                data: None,
            });
        }
    }
    Ok(if hints.is_empty() { None } else { Some(hints) })
}

pub fn highlights(
    session: &mut Session,
    cursor: params::Cursor,
) -> Answer<Vec<lsp::DocumentHighlight>> {
    if !session.annotations.document_highlights {
        return Ok(None);
    }
    let mut highlights = Vec::new();
    let request = session.at_cursor(Op::References, &cursor)?;
    for place in session.engine.highlights(&request)? {
        let kind = match place.role {
            Role::Definition => lsp::DocumentHighlightKind::Write,
            _ => lsp::DocumentHighlightKind::Read,
        };
        highlights
            .push(lsp::DocumentHighlight { range: convert::range(place.range), kind: Some(kind) });
    }
    Ok(if highlights.is_empty() { None } else { Some(highlights) })
}
