//! The files that the editor has open, by their real paths.

use super::{convert, params};
use crate::source::{ColumnUnit, Language, Source};
use gen_lsp_types::Uri;
use std::collections::BTreeMap;

struct Document {
    /// As the editor spells it, which may be through a symbolic link.
    uri: Uri,
    text: String,
}

impl Document {
    fn apply(&mut self, change: params::Change, unit: ColumnUnit) {
        let Some(range) = change.range else {
            self.text = change.text;
            return;
        };
        let source = Source::new(std::mem::take(&mut self.text));
        let offset = |position| match source.offset(convert::position(position), unit) {
            Some(offset) => offset as usize,
            None => source.text.len(),
        };
        let start = offset(range.start);
        let end = offset(range.end).max(start);
        self.text = source.text;
        self.text.replace_range(start..end, &change.text);
    }
}

#[derive(Default)]
pub struct Documents {
    by_path: BTreeMap<String, Document>,
}

impl Documents {
    /// Passes over what is no file, or is in no language that ffinav reads.
    pub fn open(&mut self, event: params::DocumentEvent) {
        let Some(params::Document { uri, text }) = event.text_document else { return };
        let Some(path) = convert::path(&uri) else { return };
        if Language::of(&path).is_some() {
            self.by_path.insert(path, Document { uri, text });
        }
    }

    pub fn change(&mut self, event: params::DocumentEvent, unit: ColumnUnit) {
        let Some(path) = path_of(&event) else { return };
        let Some(document) = self.by_path.get_mut(&path) else { return };
        for change in event.content_changes {
            document.apply(change, unit);
        }
    }

    pub fn close(&mut self, event: params::DocumentEvent) {
        if let Some(path) = path_of(&event) {
            self.by_path.remove(&path);
        }
    }

    pub fn paths(&self) -> Vec<String> {
        self.by_path.keys().cloned().collect()
    }

    pub fn text(&self, path: &str) -> Option<String> {
        self.by_path.get(path).map(|document| document.text.clone())
    }

    /// Each path with its text.
    pub fn buffers(&self) -> Vec<(String, String)> {
        self.by_path.iter().map(|(path, document)| (path.clone(), document.text.clone())).collect()
    }

    /// The URI of any file, in the editor's own spelling if the file is open.
    pub fn uri(&self, path: &str) -> Uri {
        match self.by_path.get(path) {
            Some(document) => document.uri.clone(),
            None => convert::uri(path),
        }
    }
}

fn path_of(event: &params::DocumentEvent) -> Option<String> {
    convert::path(&event.text_document.as_ref()?.uri)
}
