//! What the editor has told the server, and the requests to the engine that follow from it.

use super::documents::Documents;
use super::{convert, params};
use crate::model::{Code, Failure};
use crate::query::{Engine, Op, Request};
use crate::source::ColumnUnit;
use crate::workspace::{find_root, paths};
use std::path::Path;

/// Which of the things that an editor shows unasked the user wants.
#[derive(Clone, Copy, Default)]
pub struct Annotations {
    pub inlay_hints: bool,
    pub document_highlights: bool,
    pub code_lens: bool,
}

pub struct Session {
    pub engine: Engine,
    pub documents: Documents,
    pub unit: ColumnUnit,
    /// Results that match only by name are given too.
    pub by_name: bool,
    pub annotations: Annotations,
    /// The editor's workspace folders.
    pub folders: Vec<String>,
    /// The roots from the command line, which hold for every file.
    roots: Vec<String>,
}

impl Session {
    pub fn new(engine: Engine, roots: Vec<String>) -> Session {
        Session {
            engine,
            documents: Documents::default(),
            unit: ColumnUnit::Utf16,
            by_name: false,
            annotations: Annotations::default(),
            folders: Vec::new(),
            roots,
        }
    }

    pub fn change_folders(&mut self, changes: &params::FolderChanges) {
        let removed = convert::folders(&changes.removed);
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(convert::folders(&changes.added));
    }

    /// Several folders are one workspace, with the file's own project first. A single folder is
    /// where the editor was started, which says less than the file's own place does.
    fn roots_for(&self, directory: &str) -> Vec<String> {
        if !self.roots.is_empty() || self.folders.len() < 2 {
            return self.roots.clone();
        }
        let mut roots = Vec::new();
        for start in std::iter::once(directory).chain(self.folders.iter().map(String::as_str)) {
            let (root, is_too_wide) = find_root(start);
            if !is_too_wide && Path::new(&root).is_dir() {
                roots.push(root);
            }
        }
        roots
    }

    /// A request about the workspace of an open file, or else of a folder or a root.
    pub fn about_workspace(&self, op: Op) -> Option<Request> {
        let directory = match self.documents.paths().first() {
            Some(path) => paths::parent(path).to_owned(),
            None => self.folders.first().or(self.roots.first())?.clone(),
        };
        Some(Request {
            op,
            roots: self.roots_for(&directory),
            directory: Some(directory),
            buffers: self.documents.buffers(),
            unit: self.unit,
            ..Request::default()
        })
    }

    pub fn about_file(&self, op: Op, path: &str) -> Request {
        Request {
            op,
            file: Some(path.to_owned()),
            text: self.documents.text(path),
            roots: self.roots_for(paths::parent(path)),
            buffers: self.documents.buffers(),
            unit: self.unit,
            is_between: true,
            ..Request::default()
        }
    }

    pub fn at_cursor(&self, op: Op, cursor: &params::Cursor) -> Result<Request, Failure> {
        let document = cursor.text_document.as_ref();
        let Some(path) = document.and_then(|document| convert::path(&document.uri)) else {
            return Err(Failure::new(Code::NoSuchFile, "the URI names no file"));
        };
        let position = cursor.position.map(convert::position);
        Ok(Request {
            line: position.map(|position| position.line),
            column: position.map(|position| position.column),
            ..self.about_file(op, &path)
        })
    }
}
