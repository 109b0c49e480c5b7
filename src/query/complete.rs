//! Completing a key.
//!
//! A made-up name is put at the cursor. The key that it would have shows the prefix and the kind
//! that belong there, so every form of use can be completed without code of its own.

use super::context::Query;
use super::gate::may_be_on_key;
use super::request::bad_request;
use super::response::Range;
use super::suggest;
use crate::model::{Failure, Key, Kind};
use crate::sema::Sema;
use crate::source::{Position, Source, Span, word_around};
use std::sync::Arc;

const PROBE: &str = "ffinav_probe";

pub struct Completion {
    /// What to write in place of `range`.
    pub text: String,
    pub key: String,
    pub kind: Kind,
    pub range: Range,
}

/// A sort of key that belongs at the cursor.
struct KeyForm<'k> {
    /// The key that the made-up name has.
    probed: &'k Key,
    /// The start of that key, which is not spelled at the cursor: `shape.` for an attribute of a
    /// module that holds the keys `shape.*`, and nothing for a string.
    prefix: &'k str,
}

impl KeyForm<'_> {
    /// How `key` is spelled at the cursor, if it belongs there.
    fn spelling<'k>(&self, key: &'k Key) -> Option<&'k str> {
        if !self.probed.is_beside(key) {
            return None;
        }
        key.name.strip_prefix(self.prefix)
    }
}

pub fn complete(query: &mut Query) -> Result<Vec<Completion>, Failure> {
    let request = query.request;
    let (Some(mut file), Some(line), Some(column)) =
        (query.file.clone(), request.line, request.column)
    else {
        return Err(bad_request("completion needs a cursor"));
    };
    let typed = file.source.clone();
    let Some(offset) = typed.offset(Position { line, column }, request.unit) else {
        return Ok(Vec::new());
    };

    // The index is to see the text with the probe, in place of the file's own overlay.
    let (before, after) = typed.text.split_at(offset as usize);
    file.source = Arc::new(Source::new([before, PROBE, after].concat()));
    query.overlays.pop();
    query.overlays.push(file.unsaved());
    if !may_be_on_key(query, &file, offset) {
        return Ok(Vec::new());
    }
    let probed = query
        .indexed(&file)
        .and_then(|(index, id)| Sema::new(index).resolver.spelled_at(id, offset));
    let Some((probed_keys, span)) = probed.filter(|(_, span)| span.contains(offset)) else {
        return Ok(Vec::new());
    };

    let text = &file.source.text;
    let mut patterns = Vec::new();
    for probed in &probed_keys {
        let Some(prefix) = probed.name.strip_suffix(span.of(text)) else { return Ok(Vec::new()) };
        patterns.push(KeyForm { probed, prefix });
    }
    let is_attribute = span == word_around(text.as_bytes(), offset as usize)
        && !text[..span.start as usize].ends_with(['"', '\'']);
    let replaced = Span { start: span.start, end: span.end - PROBE.len() as u32 };
    let range = Range::new(&typed, replaced, request.unit);

    let mut keys = suggest::all_keys(query.index());
    keys.sort();
    keys.dedup_by(|a, b| a.name == b.name && a.kind == b.kind);
    let mut completions = Vec::new();
    for key in keys {
        let Some(spelling) = patterns.iter().find_map(|pattern| pattern.spelling(&key)) else {
            continue;
        };
        // An attribute is one word, so it cannot reach a key with a longer prefix.
        let is_out_of_reach = is_attribute && spelling.contains(['.', ':']);
        if is_out_of_reach || spelling.contains(PROBE) {
            continue;
        }
        let text = spelling.to_owned();
        completions.push(Completion { text, key: key.name, kind: key.kind, range });
    }
    Ok(completions)
}
