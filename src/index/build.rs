//! Making an index, and reading all files of one.

use super::codec;
use super::pack::Stored;
use super::postings::Postings;
use super::project::Project;
use super::store::{Index, Purpose};
use super::threads::{locked, start_threads};
use super::turns::map_all;
use crate::model::FileId;
use crate::source::Family;
use rayon::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

impl Index {
    /// A partial index: the files are listed, and none is read.
    pub fn walked(project: Arc<Project>) -> Index {
        start_threads();
        let mut index = Index::empty(project, Purpose::Search);
        index.walk();
        index
    }

    /// An index of every file, for requests that use most of them.
    pub fn complete(project: Arc<Project>) -> Index {
        let _span = tracing::info_span!("read_all").entered();
        let mut index = Index::to_be_kept(project);
        let files: Vec<FileId> = index.tree.live().collect();
        let terms = files.par_iter().with_max_len(16).map(|&file| index.terms_of(file));
        index.post(Postings::new(terms.collect()));
        index
    }

    /// An index of every file that holds their facts encoded, in a third of the memory. `progress`
    /// hears how many are read, of how many.
    pub fn compact(project: Arc<Project>, progress: &(dyn Fn(usize, usize) + Sync)) -> Index {
        let mut index = Index::to_be_kept(project);
        index.encode_all(progress);
        index
    }

    fn to_be_kept(project: Arc<Project>) -> Index {
        start_threads();
        let mut index = Index::empty(project, Purpose::Keep);
        index.walk();
        index.macro_table();
        index
    }

    /// Leaves the facts of every file encoded in memory, with postings that need no snapshot.
    pub(super) fn encode_all(&mut self, progress: &(dyn Fn(usize, usize) + Sync)) {
        let (files, done): (Vec<FileId>, _) = (self.tree.live().collect(), AtomicUsize::new(0));
        let encode = |&file: &FileId| {
            let facts = self.load(file);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, files.len());
            ((file, facts.terms(self.language(file))), codec::encode(&facts))
        };
        let (terms, encoded): (Vec<_>, Vec<_>) =
            files.par_iter().with_max_len(16).map(encode).unzip();
        for (file, bytes) in files.iter().zip(encoded) {
            self.entries[file.0 as usize].stored = Some(Stored::Held(bytes));
        }
        self.post(Postings::new(terms));
    }

    fn post(&mut self, postings: Postings) {
        self.postings = Some(postings);
        self.note_refused();
        locked(&self.skipped).clear();
        self.is_unsaved = true;
    }

    /// Reads every file that is evaluated, so that those need no searching afterwards.
    pub(super) fn read_python(&self) {
        if !self.is_complete() {
            let mut files = self.files();
            files.retain(|file| self.language(*file).is_in(Family::Python));
            self.evaluated
                .get_or_init(|| Postings::new(map_all(&files, |file| self.terms_of(*file))));
        }
    }

    /// Every file that defines keys without being evaluated. They need no searching afterwards.
    pub fn native_files(&self) -> Vec<FileId> {
        let mut files = self.files();
        files.retain(|file| {
            [Family::Native, Family::Records, Family::Build]
                .into_iter()
                .any(|family| self.language(*file).is_in(family))
        });
        if !self.is_complete() {
            self.scanned_macros();
            self.native.get_or_init(|| Postings::new(map_all(&files, |file| self.terms_of(*file))));
        }
        files
    }
}
