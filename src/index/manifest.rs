//! The small file of a snapshot: the tree, the stamps, and where each file's facts are.

use super::codec;
use super::entry::{Entry, FileState, SeenFile, Version};
use super::pack::{Blob, Pack, Stored};
use super::postings::Postings;
use super::project::Project;
use super::store::{Index, Purpose};
use crate::model::{FileId, Term};
use crate::workspace::{Directory, Tree, TreeFile};
use bincode::{Decode, Encode};
use std::sync::Arc;

/// It has only the files of the last walk, and numbers them anew.
#[derive(Encode, Decode)]
pub struct Manifest {
    directories: Vec<Directory>,
    files: Vec<TreeFile>,
    entries: Vec<Option<(Version, Stored)>>,
    ignore_files: Vec<(String, SeenFile)>,
    outer_ignores: Vec<(String, SeenFile)>,
    warnings: Vec<String>,
    was_hindered: bool,
    buckets: Vec<Blob>,
    /// The file that each number in the buckets stands for.
    posted: Vec<Option<FileId>>,
    recent: Vec<(FileId, Vec<Term>)>,
}

fn saved(entry: &Entry) -> Option<(Version, Stored)> {
    let held = || Some(Stored::Held(codec::encode(entry.facts.get()?)));
    Some((*entry.version.get()?, entry.stored.clone().or_else(held)?))
}

fn restored(saved: Option<(Version, Stored)>) -> Entry {
    let Some((version, stored)) = saved else { return Entry::default() };
    FileState { version: version.into(), stored: Some(stored), ..FileState::default() }.into()
}

impl Manifest {
    pub fn of(index: &Index, postings: &Postings) -> Manifest {
        let (tree, old_ids) = index.tree.walked_part();
        let mut new_ids = vec![None; index.tree.files.len()];
        for (old, new) in old_ids.iter().zip(0..) {
            new_ids[old.0 as usize] = Some(FileId(new));
        }
        let renumbered = |file: FileId| new_ids[file.0 as usize];
        let recent = postings
            .recent
            .iter()
            .filter_map(|(file, terms)| Some((renumbered(*file)?, terms.clone())));
        Manifest {
            directories: tree.directories,
            files: tree.files,
            entries: old_ids.iter().map(|file| saved(index.entry(*file))).collect(),
            ignore_files: index.ignore_files.clone(),
            outer_ignores: index.outer_ignores.clone(),
            warnings: index.walk_warnings.clone(),
            was_hindered: index.was_hindered,
            buckets: postings.stored.clone(),
            posted: postings.files.iter().map(|file| renumbered((*file)?)).collect(),
            recent: recent.collect(),
        }
    }

    pub fn into_index(self, project: Arc<Project>, pack: Pack) -> Option<Index> {
        let mut postings = Postings::from_pack(self.buckets, pack)?;
        postings.files = self.posted;
        postings.recent.extend(self.recent);
        let mut index = Index::empty(project, Purpose::Keep);
        index.entries = self.entries.into_iter().map(restored).collect();
        index.tree = Tree::new(self.directories, self.files);
        index.ignore_files = self.ignore_files;
        index.outer_ignores = self.outer_ignores;
        index.walk_warnings = self.warnings;
        index.was_hindered = self.was_hindered;
        index.postings = Some(postings);
        index.note_refused();
        Some(index)
    }
}
