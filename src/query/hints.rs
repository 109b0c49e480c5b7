//! Inlay hints: the sizes in a file's device code.

use super::context::Query;
use super::device;
use crate::source::{Language, Position};

pub struct Hint {
    pub position: Position,
    pub label: String,
}

pub fn hints(query: &mut Query) -> Vec<Hint> {
    let unit = query.request.unit;
    let Some(file) = query.file.clone() else { return Vec::new() };
    let text = &file.source.text;
    let may_have_sizes = device::may_have_shared(text) || device::may_have_launch(text);
    if file.language != Some(Language::Cpp) || !may_have_sizes {
        return Vec::new();
    }
    let Some((index, id)) = query.indexed(&file) else { return Vec::new() };
    let found = device::with_document(index, id, |document| Some(document.hints()));
    let mut hints = Vec::new();
    for hint in found.unwrap_or_default() {
        hints.push(Hint { position: file.source.position(hint.offset, unit), label: hint.label });
    }
    hints
}
