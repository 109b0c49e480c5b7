//! The files that the editor has open, and the URIs by which it knows files.

use super::convert::{self, FilePath};
use super::params;
use super::spellings::Spellings;
use crate::query::Buffer;
use crate::source::{ColumnUnit, Language, Source};
use gen_lsp_types::Uri;

struct OpenDocument {
    uri: Uri,
    path: FilePath,
    language: Language,
    text: String,
    version: Option<i32>,
}

impl OpenDocument {
    /// The text with `\n` for each `\r` that ends a line by itself, as LSP lets it. Offsets stay.
    fn with_line_feeds(&self) -> String {
        let lines: Vec<String> = self.text.split("\r\n").map(|it| it.replace('\r', "\n")).collect();
        lines.join("\r\n")
    }

    fn apply(&mut self, change: params::Change, unit: ColumnUnit) {
        let Some(range) = change.range else {
            self.text = change.text;
            return;
        };
        let source = Source::new(self.with_line_feeds());
        let offset = |position| match source.offset(convert::position(position), unit) {
            Some(offset) => offset as usize,
            None => source.text.len(),
        };
        let start = offset(range.start);
        let end = offset(range.end).max(start);
        self.text.replace_range(start..end, &change.text);
    }
}

/// A file may be open under several URIs, each with a text of its own. The one that was last edited
/// or asked about stands for the file.
#[derive(Default)]
pub struct Documents {
    /// The one that was used last stands last.
    open: Vec<OpenDocument>,
    spellings: Spellings,
}

impl Documents {
    fn remove(&mut self, path: &FilePath) -> Option<OpenDocument> {
        let position = self.open.iter().position(|it| it.path.written == path.written)?;
        Some(self.open.remove(position))
    }

    /// Makes answers use this spelling of a file or folder and, if it is open, this text of it.
    pub fn prefer(&mut self, path: &FilePath) {
        self.spellings.learn(&path.written, &path.real);
        if let Some(document) = self.remove(path) {
            self.open.push(document);
        }
    }

    /// Passes over what is no file, or is in no language that ffinav reads.
    pub fn open(&mut self, event: params::DocumentEvent) {
        let params::Document { uri, text, language_id, version } = event.text_document;
        let Some(path) = convert::path(&uri) else { return };
        self.remove(&path);
        if let Some(language) = Language::of(&path.real).or(convert::language(&language_id)) {
            self.open.push(OpenDocument { uri, path, language, text, version });
        }
    }

    pub fn change(&mut self, event: params::DocumentEvent, unit: ColumnUnit) {
        let Some(path) = convert::path(&event.text_document.uri) else { return };
        let Some(mut document) = self.remove(&path) else { return };
        document.version = event.text_document.version;
        for change in event.content_changes {
            document.apply(change, unit);
        }
        self.open.push(document);
    }

    pub fn close(&mut self, event: params::DocumentEvent) {
        if let Some(path) = convert::path(&event.text_document.uri) {
            self.remove(&path);
        }
    }

    /// The one that was used last comes last.
    pub fn uris(&self) -> Vec<Uri> {
        self.open.iter().map(|document| document.uri.clone()).collect()
    }

    /// The real path and the language of each, the one that was used last first.
    pub fn files(&self) -> impl Iterator<Item = (&str, Language)> {
        self.open.iter().rev().map(|document| (document.path.real.as_str(), document.language))
    }

    /// One for each file, in the order of their paths.
    pub fn buffers(&self) -> Vec<Buffer> {
        let mut documents: Vec<&OpenDocument> = self.open.iter().rev().collect();
        documents.sort_by_key(|document| &document.path.real);
        documents.dedup_by_key(|document| &document.path.real);
        let buffer = |document: &OpenDocument| Buffer {
            path: document.path.real.clone(),
            text: document.with_line_feeds(),
            language: Some(document.language),
        };
        documents.into_iter().map(buffer).collect()
    }

    /// What the editor numbers the text of an open document.
    pub fn version(&self, uri: &Uri) -> Option<i32> {
        self.open.iter().find(|document| document.uri == *uri)?.version
    }

    /// The URI of any file, as the editor spells it.
    pub fn uri(&self, real: &str) -> Uri {
        match self.open.iter().rfind(|document| document.path.real == real) {
            Some(document) => document.uri.clone(),
            None => convert::uri(&self.spellings.spell(real)),
        }
    }
}
