//! The index as the linker sees it.

use super::{Index, Postings, locked};
use crate::link::Catalog;
use crate::model::{Facts, FileId, Needle, Rules};
use crate::source::Language;
use crate::syntax::cpp::scan_includes;
use crate::workspace::Tree;
use rustc_hash::FxHashSet;

impl Index {
    /// The files in `pending` and all that they include.
    pub(super) fn include_closure(&self, mut pending: Vec<FileId>) -> Vec<FileId> {
        let (mut seen, mut all) = (FxHashSet::default(), Vec::new());
        while let Some(file) = pending.pop() {
            if seen.insert(file) {
                let direct = || {
                    scan_includes(&self.text(file).text)
                        .filter_map(|written| self.tree.find_include(file, written))
                        .collect()
                };
                pending.extend(self.entry(file).includes.get_or_init(direct));
                all.push(file);
            }
        }
        all
    }

    fn postings_for(&self, needles: &[Needle]) -> Option<&Postings> {
        let is_native = |needle: &Needle| {
            !needle.languages().has(Language::Python) && !needle.languages().has(Language::Mlir)
        };
        self.postings
            .as_ref()
            .or_else(|| self.native.get().filter(|_| needles.iter().all(is_native)))
    }

    /// Searches the files that have no facts to look up. It finds out which of them to warn about.
    fn search_refused(&self, needles: &[Needle], refused: &[FileId]) -> Vec<FileId> {
        let relevant = |file: &FileId| {
            needles.iter().any(|needle| needle.languages().has(self.tree.file(*file).language))
        };
        let refused: Vec<FileId> = refused.iter().copied().filter(relevant).collect();
        if refused.is_empty() { refused } else { self.search(needles, Some(&refused)).concat() }
    }
}

impl Catalog for Index {
    fn tree(&self) -> &Tree {
        &self.tree
    }

    fn rules(&self) -> &Rules {
        self.project.rules()
    }

    fn facts(&self, file: FileId) -> &Facts {
        self.facts_of(file)
    }

    fn expect(&self, needles: &[Needle]) {
        if self.postings_for(needles).is_none() {
            self.search_new(needles);
        }
    }

    fn mentioning(&self, needles: &[Needle]) -> Vec<FileId> {
        let posted = self.postings_for(needles).and_then(|postings| {
            let mut files = needles
                .iter()
                .map(|needle| postings.find(needle.term()))
                .collect::<Option<Vec<_>>>()?
                .concat();
            if rayon::current_thread_index().is_none() {
                files.extend(self.search_refused(needles, &postings.refused));
            }
            Some(files)
        });
        let mut files = posted.unwrap_or_else(|| {
            self.search_new(needles);
            let searched = locked(&self.searched);
            needles.iter().filter_map(|needle| searched.get(needle)).flatten().copied().collect()
        });
        files.retain(|file| self.tree.file(*file).is_live());
        files.sort_unstable_by_key(|file| self.tree.order(*file));
        files.dedup();
        self.read_all(&files);
        files
    }

    fn included(&self, file: FileId) -> Vec<FileId> {
        if self.tree.file(file).language == Language::Cpp {
            self.include_closure(vec![file])
        } else {
            Vec::new()
        }
    }
}
