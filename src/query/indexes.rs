//! The projects and indexes that are kept between requests.

use super::slot::{IndexSlot, Need, Policy};
use crate::index::{Overlay, Project};
use crate::model::Failure;
use crate::workspace::{Workspace, paths};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Requests in waiting for which reading every file is cheaper than a search for each.
const MANY_REQUESTS: usize = 12;
/// The indexes that were used last are kept, for as long as they have no more files than this.
const KEPT_FILES: usize = 50_000;
/// So many are kept whatever their size.
const FEWEST_KEPT: usize = 4;
/// A snapshot's holds a file open, so no more are kept however small they are.
const MOST_KEPT: usize = 100;

/// What decides a request's workspace.
#[derive(PartialEq, Eq, Hash)]
struct WorkspaceChoice {
    roots: Vec<String>,
    start: String,
}

#[derive(Default)]
pub struct Indexes {
    pub policy: Policy,
    /// How many requests are waiting.
    pub backlog: usize,
    /// How often an index has found changes on disk.
    pub disk_version: usize,
    /// The projects that were looked up since time last passed.
    projects: FxHashMap<WorkspaceChoice, Arc<Project>>,
    /// The one that was used last stands last.
    slots: Vec<IndexSlot>,
}

impl Indexes {
    /// Takes note that anything on disk may have changed, roots and settings included.
    pub fn mark_stale(&mut self) {
        self.projects.clear();
        for slot in &mut self.slots {
            slot.mark_stale();
        }
    }

    pub fn is_building(&self) -> bool {
        self.slots.iter().any(IndexSlot::is_building)
    }

    /// What is worth preparing for a request, given the ones that wait behind it.
    pub fn need_with_backlog(&self, need: Need) -> Need {
        if self.backlog >= MANY_REQUESTS { Need::EveryFile } else { need }
    }

    /// The project of the given roots or, if there are none, of the root around `start`. One
    /// workspace always gives the same `Arc`, by which its slot is found.
    pub fn project(&mut self, roots: &[String], start: &str) -> Result<Arc<Project>, Failure> {
        let origin = WorkspaceChoice { roots: roots.to_vec(), start: start.to_owned() };
        if let Some(known) = self.projects.get(&origin) {
            return Ok(known.clone());
        }
        let workspace = Workspace::open(roots, start)?;
        let is_same = |project: &Project| project.workspace.identity() == workspace.identity();
        // Facts that were read under other settings are of no use.
        let is_outdated = |project: &Project| {
            is_same(project) && project.workspace.settings_hash() != workspace.settings_hash()
        };
        self.slots.retain(|slot| !is_outdated(&slot.project));

        let mut known = self.slots.iter().map(|slot| &slot.project).chain(self.projects.values());
        let project = match known.find(|project| is_same(project)) {
            Some(project) => project.clone(),
            None => Arc::new(Project::new(workspace)),
        };
        self.projects.insert(origin, project.clone());
        Ok(project)
    }

    pub fn has_fresh_complete_index(&self, project: &Arc<Project>) -> bool {
        let Some(at) = self.position(project) else { return false };
        self.slots[at].is_complete() && self.slots[at].is_fresh()
    }

    pub fn slot(&mut self, project: &Arc<Project>) -> &mut IndexSlot {
        let slot = match self.position(project) {
            Some(at) => self.slots.remove(at),
            None => IndexSlot::new(project.clone()),
        };
        self.slots.push_mut(slot)
    }

    /// Drops the indexes that have gone unused the longest, if there are too many. One that has an
    /// `open` file stays, since an editor asks about each of those in turn.
    pub fn trim(&mut self, open: &[Overlay]) {
        let mut files = 0;
        let count = self.slots.len();
        for age in 0..count {
            let position = count - 1 - age;
            let slot = &mut self.slots[position];
            files += slot.size();
            let is_spare = age >= FEWEST_KEPT && (files > KEPT_FILES || age >= MOST_KEPT);
            let has = |file: &Overlay| {
                let mut roots = slot.project.workspace.roots.iter();
                roots.any(|root| paths::below(&root.path, &file.path).is_some())
            };
            if is_spare && !open.iter().any(has) {
                self.slots.remove(position);
            }
        }
    }

    fn position(&self, project: &Arc<Project>) -> Option<usize> {
        self.slots.iter().position(|slot| Arc::ptr_eq(&slot.project, project))
    }
}
