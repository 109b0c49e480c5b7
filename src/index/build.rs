//! Making an index, and reading all files of one.

use super::pass::{STACK_BYTES, map_all, start_threads};
use super::postings::Postings;
use super::project::Project;
use super::store::{Index, Purpose, locked};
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

    /// An index of every file. `progress` hears how many are read, of how many.
    pub fn complete(project: Arc<Project>, progress: &(dyn Fn(usize, usize) + Sync)) -> Index {
        start_threads();
        let mut index = Index::empty(project, Purpose::Keep);
        index.walk();
        let (files, done): (Vec<FileId>, _) = (index.tree.live().collect(), AtomicUsize::new(0));
        index.macro_table();
        let terms = files.par_iter().with_max_len(16).map(|&file| {
            let terms = index.terms_of(file);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, files.len());
            terms
        });
        index.postings = Some(Postings::new(terms.collect()));
        index.note_refused();
        locked(&index.skipped).clear();
        index.is_unsaved = true;
        index
    }

    /// As [`Index::complete`], on threads of its own, so that other requests do not queue behind
    /// it.
    pub fn complete_aside(project: Arc<Project>) -> Index {
        start_threads();
        let threads = rayon::current_num_threads();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        let build = || Index::complete(project.clone(), &|_, _| ());
        pool.build().map_or_else(|_| build(), |pool| pool.install(build))
    }

    /// Reads every file that defines keys without being evaluated, and gives them. They need no
    /// searching afterwards.
    pub fn read_native_files(&self) -> Vec<FileId> {
        let mut files = self.files();
        files.retain(|file| {
            [Family::Native, Family::Records, Family::Build]
                .into_iter()
                .any(|family| self.language(*file).is_in(family))
        });
        if !self.is_complete() {
            self.scanned_macros();
        }
        self.read_files(&files);
        if !self.is_complete() {
            self.native.get_or_init(|| Postings::new(map_all(&files, |file| self.terms_of(*file))));
        }
        files
    }
}
