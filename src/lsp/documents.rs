//! The files that the editor has open, by their real paths.

use super::convert;
use crate::source::{ColumnUnit, Language, Source};
use serde_json::Value;
use std::collections::BTreeMap;

struct Document {
    /// As the editor spells it, which may be through a symbolic link.
    uri: String,
    text: String,
}

#[derive(Default)]
pub struct Documents(BTreeMap<String, Document>);

impl Documents {
    pub fn open(&mut self, uri: &Value, text: &str) {
        let document =
            Document { uri: uri.as_str().unwrap_or("").to_owned(), text: text.to_owned() };
        self.0.extend(
            convert::path(uri)
                .filter(|path| Language::of(path).is_some())
                .map(|path| (path, document)),
        );
    }

    pub fn change(&mut self, uri: &Value, changes: &Value, unit: ColumnUnit) {
        let Some(document) = convert::path(uri).and_then(|path| self.0.get_mut(&path)) else {
            return;
        };
        for change in changes.as_array().into_iter().flatten() {
            let source = Source::new(std::mem::take(&mut document.text));
            let offset = |name: &str| {
                convert::position(&change["range"][name]).map(|position| {
                    source.offset(position, unit).map_or(source.text.len(), |at| at as usize)
                })
            };
            let (start, end) = offset("start").zip(offset("end")).unwrap_or((0, source.text.len()));
            document.text = source.text;
            document
                .text
                .replace_range(start..end.max(start), change["text"].as_str().unwrap_or(""));
        }
    }

    pub fn close(&mut self, uri: &Value) {
        convert::path(uri).and_then(|path| self.0.remove(&path));
    }

    pub fn paths(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    pub fn text(&self, path: &str) -> Option<String> {
        self.0.get(path).map(|document| document.text.clone())
    }

    pub fn buffers(&self) -> Vec<(String, String)> {
        self.0.iter().map(|(path, document)| (path.clone(), document.text.clone())).collect()
    }

    pub fn uri(&self, path: &str) -> String {
        self.0.get(path).map_or_else(|| convert::uri(path), |document| document.uri.clone())
    }
}
