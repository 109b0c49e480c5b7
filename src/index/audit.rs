//! Checking the search against the readers.

use super::prescanned::Prescanned;
use super::search::words_in_code;
use super::spelled::spells;
use super::store::Index;
use super::turns::map_all;
use crate::model::{FileId, Needle};
use crate::source::Naming;
use rustc_hash::{FxHashMap, FxHashSet};

impl Index {
    /// Each needle that a file answers, although a search for it would not read that file.
    pub fn unsearchable(&self) -> Vec<(FileId, Needle)> {
        let prescanned: FxHashMap<FileId, &Prescanned> =
            self.prescan().iter().map(|one| (one.file, one)).collect();
        let files = self.files();
        self.read_files(&files);
        map_all(&files, |file| self.unsearchable_in(*file, prescanned.get(file).copied())).concat()
    }

    fn unsearchable_in(
        &self,
        file: FileId,
        prescanned: Option<&Prescanned>,
    ) -> Vec<(FileId, Needle)> {
        let language = self.language(file);
        let facts = self.facts_of(file);
        let source = self.text(file);
        let mut needles = FxHashSet::default();
        let rules = self.project.rules();
        facts.each_needle(language, &mut |tag, name| _ = needles.insert(tag.of(name)));
        let is_found = |needle: &Needle| match language.naming() {
            Naming::Spelled => spells(needle, &source.text, rules),
            Naming::Preprocessed => {
                (words_in_code(needle).iter().any(|word| spells(word, &source.text, rules))
                    && self.is_possible(needle, file))
                    || prescanned.is_some_and(|one| {
                        !self.files_making(needle, std::slice::from_ref(one)).is_empty()
                    })
            }
            Naming::Computed(_) => true,
        };
        let mut missed: Vec<Needle> = needles.into_iter().filter(|n| !is_found(n)).collect();
        missed.sort();
        missed.into_iter().map(|needle| (file, needle)).collect()
    }
}
