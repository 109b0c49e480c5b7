//! What the editor has told the server, and the requests to the engine that follow from it.

use super::abilities::Abilities;
use super::convert::FilePath;
use super::documents::Documents;
use super::{convert, params};
use crate::model::{Failure, FailureCode};
use crate::query::{Engine, Interrupter, Op, Request};
use crate::source::{ColumnUnit, Language};
use crate::workspace::{RootExtent, find_root, is_installed, paths};
use gen_lsp_types::Uri;
use rustc_hash::FxHashSet;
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
    /// clangd serves C++ too, and what it surely knows is left to it.
    pub is_beside_clangd: bool,
    /// It is raised when a message arrives.
    pub interrupter: Interrupter,
    pub annotations: Annotations,
    pub abilities: Abilities,
    /// The editor's workspace folders.
    pub folders: Vec<FilePath>,
    /// The roots from the command line or the settings, which hold for every file.
    roots: Vec<String>,
}

impl Session {
    pub fn new(engine: Engine, roots: Vec<String>) -> Session {
        Session {
            engine,
            documents: Documents::default(),
            unit: ColumnUnit::Utf16,
            by_name: false,
            is_beside_clangd: false,
            interrupter: Interrupter::default(),
            annotations: Annotations::default(),
            abilities: Abilities::default(),
            folders: Vec::new(),
            roots,
        }
    }

    /// Takes roots from the settings, each from the first folder unless it is absolute.
    pub fn add_roots(&mut self, written: &[String]) {
        let base = self.folders.first().map_or(".", |it| it.real.as_str());
        self.roots.extend(
            written.iter().map(|root| paths::resolve_in(base, root).unwrap_or(root.clone())),
        );
    }

    pub fn change_folders(&mut self, changes: &params::FolderChanges) {
        let removed = convert::folders(&changes.removed);
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(convert::folders(&changes.added));
    }

    /// Several folders are one workspace, with the file's own project first. A single folder is
    /// where the editor was started, which says less than the file's own place does.
    fn roots_for(&self, start: &str) -> Vec<String> {
        if !self.roots.is_empty() || self.folders.len() < 2 {
            return self.roots.clone();
        }
        let mut roots = Vec::new();
        for start in std::iter::once(start).chain(self.folders.iter().map(|it| it.real.as_str())) {
            let root = find_root(start);
            if root.reach == RootExtent::Everything && Path::new(&root.path).is_dir() {
                roots.push(root.path);
            }
        }
        roots
    }

    fn request(&self, op: Op, start: &str) -> Request {
        Request {
            op,
            roots: self.roots_for(start),
            came_from: self
                .documents
                .files()
                .map(|(path, _)| path)
                .find(|it| !is_installed(it))
                .map(str::to_owned),
            buffers: self.documents.buffers(),
            unit: self.unit,
            ..Request::default()
        }
    }

    /// One request for each workspace that the editor has to do with: those of its folders, and then
    /// those of open files that lie elsewhere.
    pub fn about_workspaces(&mut self, op: Op) -> Vec<Request> {
        for folder in &self.folders {
            self.documents.prefer(folder);
        }
        let folders = self.folders.iter().map(|folder| folder.real.as_str());
        let files = self.documents.files().map(|(path, _)| path);
        let starts = self.roots.iter().map(String::as_str).chain(folders).chain(files);

        let mut requests: Vec<Request> = Vec::new();
        let mut seen = Vec::new();
        for start in starts {
            let root = find_root(start);
            // Roots from the command line hold for every file, and several folders are one
            // workspace.
            let is_covered = requests
                .iter()
                .any(|request| !self.roots.is_empty() || request.roots.contains(&root.path));
            if !is_covered && !seen.contains(&root) {
                requests.push(Request { start: Some(start.to_owned()), ..self.request(op, start) });
                seen.push(root);
            }
        }
        requests
    }

    pub fn about_file(&self, op: Op, path: &str) -> Request {
        Request { file: Some(path.to_owned()), is_between: true, ..self.request(op, path) }
    }

    /// The request sees this URI's text of the file, and its answer is in this URI's spelling.
    pub fn about_document(&mut self, op: Op, uri: &Uri) -> Result<Request, Failure> {
        let Some(path) = convert::path(uri) else {
            return Err(Failure::new(FailureCode::NoSuchFile, "the URI names no file"));
        };
        self.documents.prefer(&path);
        Ok(self.about_file(op, &path.real))
    }

    /// A request that gives way to the editor's next message.
    pub fn in_background(&mut self, op: Op, uri: &Uri) -> Result<Request, Failure> {
        Ok(Request { interrupter: Some(self.interrupter.clone()), ..self.about_document(op, uri)? })
    }

    /// Refreshes the index of each open file, or starts to build it. MLIR files are checked without a complete one.
    pub fn look_at_disk(&mut self) {
        self.engine.waited();
        let files = self.documents.files().filter(|(_, language)| *language != Language::Mlir);
        let mut paths: Vec<String> = files.map(|(path, _)| path.to_owned()).collect();
        let mut roots = FxHashSet::default();
        paths.retain(|path| roots.insert(find_root(path).path));
        // The one that was used last goes last, which keeps the order of the indexes.
        for path in paths.iter().rev() {
            let request = self.about_file(Op::Check, path);
            self.engine.warm(&request);
        }
    }

    pub fn at_cursor(&mut self, op: Op, cursor: &params::Cursor) -> Result<Request, Failure> {
        let position = convert::position(cursor.position);
        Ok(Request {
            line: Some(position.line),
            column: Some(position.column),
            ..self.about_document(op, &cursor.text_document.uri)?
        })
    }
}
