//! Checking the search against the readers.

use super::search::words_in_code;
use super::spelled::spells;
use super::store::Index;
use super::turns::map_all;
use crate::dialect::may_name_in_rust;
use crate::model::{FileId, Needle, Tag};
use crate::source::declarations::Sought;
use crate::source::{Language, Naming};
use rustc_hash::FxHashSet;

impl Index {
    /// Each needle that a file answers, although a search for it would not read that file.
    pub fn unsearchable(&self) -> Vec<(FileId, Needle)> {
        self.prescan();
        let files = self.files();
        self.read_files(&files);
        map_all(&files, |file| self.unsearchable_in(*file)).concat()
    }

    fn unsearchable_in(&self, file: FileId) -> Vec<(FileId, Needle)> {
        let language = self.language(file);
        let facts = self.facts_of(file);
        let source = self.text(file);
        let mut needles = FxHashSet::default();
        let rules = self.project.rules();
        facts.each_needle(language, &mut |tag, name| _ = needles.insert(tag.of(name)));
        for callable in facts
            .callables
            .iter()
            .filter(|it| language == Language::Cpp && it.tag() == Some(Tag::Callable))
        {
            let sorts = [Sought::Code, Sought::Body, Sought::Class].into_iter();
            let sought = sorts.filter(|sought| callable.is(*sought));
            needles.extend(sought.map(|sought| Tag::Callable.of(callable.name()).seeking(sought)));
        }
        let is_found = |needle: &Needle| match language.naming() {
            Naming::Spelled => spells(needle, &source.text, rules),
            Naming::Preprocessed => {
                (words_in_code(needle).iter().any(|word| spells(word, &source.text, rules))
                    && !self.able_to_answer(needle, vec![file]).is_empty())
                    || (self.prescan().has(file)
                        && !self.files_making(&[needle], &[file])[0].is_empty())
            }
            Naming::Trimmed(_) => may_name_in_rust(&source.text, &needle.name),
            Naming::Computed(_) => true,
        };
        let mut missed: Vec<Needle> = needles.into_iter().filter(|n| !is_found(n)).collect();
        missed.sort();
        missed.into_iter().map(|needle| (file, needle)).collect()
    }
}
