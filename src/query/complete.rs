//! Completing a key.
//!
//! A made-up name is put at the cursor. The key that it would have shows the prefix and the kind
//! that belong there, so every form of use can be completed without code of its own.

use super::engine::bad_request;
use super::{Engine, Range, Request, suggest};
use crate::link::Linker;
use crate::model::{Failure, Kind};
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

impl Engine {
    pub fn complete(&mut self, request: &Request) -> Result<Vec<Completion>, Failure> {
        let mut query = self.prepare(request)?;
        let (Some(mut file), Some(line), Some(column)) =
            (query.file.clone(), request.line, request.column)
        else {
            return Err(bad_request("completion needs a cursor"));
        };
        let typed = file.source.clone();
        let Some(offset) = typed.offset(Position { line, column }, request.unit) else {
            return Ok(Vec::new());
        };
        let (before, after) = typed.text.split_at(offset as usize);
        file.source = Arc::new(Source::new([before, PROBE, after].concat()));
        query.overlays.pop();
        query.overlays.push((file.path.clone(), file.source.clone(), true));
        if !super::cursor::may_be_on_key(&mut query, &file, offset) {
            return Ok(Vec::new());
        }
        let word = word_around(file.source.text.as_bytes(), offset as usize);
        let probed =
            query.indexed(&file).and_then(|(index, id)| Linker::new(index).probe(id, offset));
        let Some((wanted, span)) = probed.filter(|(_, span)| span.contains(offset)) else {
            return Ok(Vec::new());
        };
        // An attribute spells only the end of its key, and a string all of it.
        let Some(prefix) = wanted
            .iter()
            .map(|key| key.text.strip_suffix(span.of(&file.source.text)))
            .collect::<Option<Vec<_>>>()
        else {
            return Ok(Vec::new());
        };
        let is_attribute =
            span == word && !file.source.text[..span.start as usize].ends_with(['"', '\'']);
        let range = Range::new(
            &typed,
            Span { start: span.start, end: span.end - PROBE.len() as u32 },
            request.unit,
        );
        let mut keys = suggest::all_keys(query.index());
        keys.sort();
        keys.dedup_by(|a, b| a.text == b.text && a.kind == b.kind);
        let complete = |key: crate::model::Key| {
            let fits = |(like, _): &(&crate::model::Key, &&str)| {
                like.same(&crate::model::Key { text: like.text.clone(), ..key.clone() })
            };
            let text = wanted
                .iter()
                .zip(&prefix)
                .filter(fits)
                .find_map(|(_, prefix)| key.text.strip_prefix(prefix))?
                .to_owned();
            (!(is_attribute && text.contains(['.', ':']) || text.contains(PROBE)))
                .then_some(Completion { text, key: key.text, kind: key.kind, range })
        };
        Ok(keys.into_iter().filter_map(complete).collect())
    }
}
