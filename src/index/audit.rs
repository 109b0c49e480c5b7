//! Checking the search against the readers.

use super::pass::map_all;
use super::spelled::spells;
use super::store::Index;
use crate::model::{FileId, Needle};
use crate::source::Naming;
use rustc_hash::FxHashSet;

impl Index {
    /// Each needle that a file answers, although a search for it would not read that file.
    pub fn unsearchable(&self) -> Vec<(FileId, Needle)> {
        self.survey();
        let files = self.files();
        self.read_files(&files);
        map_all(&files, |file| self.unsearchable_in(*file)).concat()
    }

    fn unsearchable_in(&self, file: FileId) -> Vec<(FileId, Needle)> {
        let (language, facts, source) = (self.language(file), self.facts_of(file), self.text(file));
        let mut needles = FxHashSet::default();
        facts.each_needle(language, &mut |tag, name| _ = needles.insert(tag.of(name)));
        let is_found = |needle: &Needle| match language.naming() {
            Naming::Spelled => spells(needle, &source.text),
            Naming::Preprocessed => !self.making(needle, &[file]).is_empty(),
            Naming::Computed(_) => true,
        };
        let mut missed: Vec<Needle> = needles.into_iter().filter(|n| !is_found(n)).collect();
        missed.sort();
        missed.into_iter().map(|needle| (file, needle)).collect()
    }
}
