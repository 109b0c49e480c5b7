//! The files that could answer a needle, found without reading them.
//!
//! What is chosen here only decides which files are read. It may be too much, but never too little.

use super::pass::map_all;
use super::sketch::Probe;
use super::spelled::Spelled;
use super::store::{Index, locked};
use super::survey::Pieces;
use super::vocabulary::Vocabulary;
use crate::model::{FileId, Needle, Tag};
use crate::source::{Language, Naming, spelling, words};

impl Index {
    /// Searches for those needles that have not been searched for yet.
    pub(super) fn search_new(&self, needles: &[&Needle]) {
        let mut new: Vec<&Needle> = needles.to_vec();
        {
            let searched = locked(&self.searched);
            new.retain(|needle| !searched.contains_key(needle));
        }
        new.sort_unstable();
        new.dedup();
        let mut found = vec![Vec::new(); new.len()];
        for language in Language::all() {
            let is_asked = |number: &usize| new[*number].tag.family() == language.family();
            let numbers: Vec<usize> = (0..new.len()).filter(is_asked).collect();
            if numbers.is_empty() || !self.tree.files.iter().any(|file| file.language == language) {
                continue;
            }
            let asked: Vec<&Needle> = numbers.iter().map(|number| new[*number]).collect();
            for (number, files) in numbers.into_iter().zip(self.search_in(language, &asked)) {
                found[number].extend(files);
            }
        }
        for (needle, mut files) in new.into_iter().zip(found) {
            tracing::debug!(%needle, candidates = files.len(), "search");
            files.sort_unstable();
            locked(&self.searched).insert(needle.clone(), files);
        }
    }

    /// For each needle, the files of one language.
    fn search_in(&self, language: Language, needles: &[&Needle]) -> Vec<Vec<FileId>> {
        match language.naming() {
            Naming::Spelled => self.spelling(language, needles),
            Naming::Preprocessed => {
                let all = &self.survey().files;
                needles.iter().map(|needle| self.making(needle, all)).collect()
            }
            naming @ Naming::Computed(_) => {
                let admitted = self.admitted[language as usize].get_or_init(|| {
                    let is_wanted = |file| self.language(file) == language;
                    self.each_text(language.name(), is_wanted, |f, text| {
                        naming.admits(text).then_some(f)
                    })
                });
                vec![admitted.clone(); needles.len()]
            }
        }
    }

    /// For each needle, the files of a language that spell it.
    pub(super) fn spelling(&self, language: Language, needles: &[&Needle]) -> Vec<Vec<FileId>> {
        let spelled = Spelled::new(needles);
        let answered = |file: FileId, text: &str| {
            let numbers = spelled.answered_by(text);
            (!numbers.is_empty()).then_some((file, numbers))
        };
        let is_wanted = |file| self.language(file) == language;
        let mut found = vec![Vec::new(); needles.len()];
        for (file, numbers) in self.each_text(language.name(), is_wanted, answered) {
            for number in numbers {
                found[number].push(file);
            }
        }
        found
    }

    /// Those of some C++ files that spell a needle's name, or whose macros could make it.
    pub(super) fn making(&self, needle: &Needle, files: &[FileId]) -> Vec<FileId> {
        let (survey, macros) = (self.survey(), self.macro_table());
        if needle.tag == Tag::List {
            let is_named = |list: &FileId| self.tree.file(*list).name == needle.name;
            return files
                .iter()
                .copied()
                .filter(|f| survey.lists(*f).iter().any(is_named))
                .collect();
        }
        // A fact's name stands only in a few places. The other names are those of the code.
        let is_in_code = !matches!(needle.tag, Tag::Fact | Tag::Alias);
        let whole: Vec<Probe> = words(spelling::head(&needle.name)).map(Probe::of).collect();
        let (mut found, mut others): (Vec<FileId>, Vec<FileId>) = files.iter().partition(|file| {
            is_in_code && whole.iter().all(|word| survey.may_spell(**file, *word))
        });
        // A callable counts only where its name is spelled.
        if needle.tag != Tag::Callable && !others.is_empty() {
            let pieces = Pieces::new(&needle.name);
            others.retain(|file| survey.may_make(*file, &pieces, macros));
            let vocabularies = map_all(&others, |file| self.vocabulary(*file));
            tracing::trace!(%needle, files = others.len(), "vocabularies");
            for (file, vocabulary) in others.into_iter().zip(vocabularies) {
                if pieces.is_covered(|piece| vocabulary.has(piece.probe)) {
                    found.push(file);
                }
            }
        }
        if let Some(beside) = &needle.beside {
            let pieces = Pieces::new(beside);
            found.retain(|file| survey.may_make(*file, &pieces, macros));
        }
        found
    }

    fn vocabulary(&self, file: FileId) -> &Vocabulary {
        self.entry(file).vocabulary.get_or_init(|| {
            if !self.survey().lists(file).is_empty() {
                return Vocabulary::Whole;
            }
            Vocabulary::of(&self.text(file).text, self.project.rules(), self.macro_table())
        })
    }
}
