//! What an operation works with: the request, its files, and an index on demand.

use super::indexes::Indexes;
use super::open::{Open, open, open_buffer};
use super::request::{Buffer, Op, Request};
use super::slot::{BuildTime, Need};
use crate::index::{Index, Overlay, Project, Snapshot};
use crate::model::{Facts, Failure, FileId};
use crate::workspace::{Root, is_installed, paths};
use std::sync::Arc;

/// One request on its way. The tree is not walked until an operation asks for the index.
pub struct Query<'e> {
    indexes: &'e mut Indexes,
    pub request: &'e Request,
    pub project: Arc<Project>,
    /// The file that the request names.
    pub file: Option<Open>,
    /// The files that the request brings or names, with `file` last. The index takes them when it
    /// is first asked for.
    pub overlays: Vec<Overlay>,
    /// The facts of `file`, if they were read before the index was needed.
    pub facts: Option<Facts>,
    pub warnings: Vec<String>,
    has_used_index: bool,
}

impl<'e> Query<'e> {
    pub fn new(indexes: &'e mut Indexes, request: &'e Request) -> Result<Query<'e>, Failure> {
        let mut overlays = Vec::new();
        let mut warnings = Vec::new();
        for buffer in &request.buffers {
            let is_own_text = request.text.is_none() && request.file.as_ref() == Some(&buffer.path);
            match open_buffer(buffer.clone()) {
                Ok(buffer) => overlays.push(buffer.unsaved()),
                // The disk's text must not stand in for the one that the cursor is in.
                Err(failure) if is_own_text => return Err(failure),
                Err(failure) => warnings.push(failure.message),
            }
        }
        let mut file = None;
        if let Some(written) = &request.file {
            let overlay = own_overlay(request, written, &overlays)?;
            file = Some(Open::from(&overlay));
            overlays.retain(|it| it.path != overlay.path);
            overlays.push(overlay);
        }

        let start = start(request, file.as_ref())?;
        let project = match project_come_from(indexes, request, &start) {
            Some(project) => project,
            None => indexes.project(&request.roots, &start)?,
        };
        warnings.extend(project.warnings());
        // With a key, and for `list`, the file only says where the workspace is.
        let reads_file = request.key.is_none()
            && !matches!(request.op, Op::List | Op::Locate | Op::Affected | Op::Stubs);
        if let Some(file) = &file
            && file.language.is_none()
            && reads_file
        {
            warnings.push(format!("{} is in no language that ffinav reads", file.path));
        }
        Ok(Query {
            indexes,
            request,
            project,
            file,
            overlays,
            facts: None,
            warnings,
            has_used_index: false,
        })
    }

    pub fn overlay(&self, path: &str) -> Option<&Overlay> {
        self.overlays.iter().find(|overlay| overlay.path == path)
    }

    /// Whether an index of every file is at hand, so that nothing is saved by avoiding it.
    pub fn has_complete_index(&self) -> bool {
        self.indexes.has_fresh_complete_index(&self.project)
    }

    /// Has another thread load the snapshot, while this one finds out whether an index is needed at all.
    pub fn load_ahead(&mut self) {
        let policy = self.indexes.policy;
        self.indexes.slot(&self.project).load_ahead(policy);
    }

    /// Whether the request is one of a server's, which will get many like it.
    pub fn is_served(&self) -> bool {
        self.indexes.policy.build == BuildTime::InBackground
    }

    pub fn index(&mut self) -> &Index {
        self.index_for(Need::Candidates)
    }

    pub fn complete_index(&mut self) -> &Index {
        self.index_for(Need::EveryFile)
    }

    /// The snapshot that the complete index is kept in, if there is one.
    pub fn snapshot(&mut self) -> Option<Snapshot> {
        self.complete_index();
        self.indexes.slot(&self.project).snapshot().cloned()
    }

    /// The index, and the request's file in it.
    pub fn indexed(&mut self, file: &Open) -> Option<(&Index, FileId)> {
        let index = self.index();
        Some((index, index.find(&file.path)?))
    }

    fn index_for(&mut self, need: Need) -> &Index {
        let policy = self.indexes.policy;
        let worth_preparing = self.indexes.need_with_backlog(need);
        let slot = self.indexes.slot(&self.project);
        // A request stays with the index that it first got, unless it comes to need more.
        let meets_need = need == Need::Candidates || slot.is_complete();
        let is_prepared = self.has_used_index && meets_need;
        self.has_used_index = true;

        if !is_prepared && let Err(failure) = slot.update(policy, worth_preparing, &self.overlays) {
            self.warnings.push(failure.message);
        }
        let has_changed = slot.take_has_changed();
        self.indexes.disk_version += usize::from(has_changed);
        let index = self.indexes.slot(&self.project).index().expect("an updated slot has an index");
        if let Some(facts) = self.facts.take()
            && let Some(file) = &self.file
            && let Some(id) = index.find(&file.path)
        {
            index.supply(id, facts);
        }
        index.interrupter = self.request.interrupter.clone();
        index
    }

    /// Ends the request, and gives its warnings.
    pub fn finish(mut self) -> Vec<String> {
        if self.has_used_index {
            self.warnings.extend(self.indexes.slot(&self.project).finish_request());
        }
        self.indexes.trim(&self.overlays);
        self.warnings
    }
}

/// The text that counts for the request's own file: `text`, else a buffer's, else the disk's.
fn own_overlay(request: &Request, written: &str, buffers: &[Overlay]) -> Result<Overlay, Failure> {
    if let Some(text) = &request.text {
        let buffer = Buffer { path: written.to_owned(), text: text.clone(), language: None };
        return Ok(open_buffer(buffer)?.unsaved());
    }
    let path = paths::resolve(written)?;
    match buffers.iter().find(|buffer| buffer.path == path) {
        Some(buffer) => Ok(buffer.clone()),
        None => Ok(open(written)?.saved()),
    }
}

/// The project that the user came from, if it has the installed package that `start` is in as a root.
fn project_come_from(
    indexes: &mut Indexes,
    request: &Request,
    start: &str,
) -> Option<Arc<Project>> {
    let earlier =
        request.came_from.as_ref().filter(|_| request.roots.is_empty() && is_installed(start))?;
    let project = indexes.project(&[], &paths::resolve(earlier).ok()?).ok()?;
    let has_it =
        |root: &Root| is_installed(&root.path) && paths::below(&root.path, start).is_some();
    project.workspace.roots.iter().any(has_it).then_some(project)
}

/// The file or directory from which the workspace is looked for.
fn start(request: &Request, file: Option<&Open>) -> Result<String, Failure> {
    if let Some(file) = file {
        return Ok(file.path.clone());
    }
    let written = request.paths.first().or(request.start.as_ref());
    paths::resolve(written.map_or(".", String::as_str))
}
