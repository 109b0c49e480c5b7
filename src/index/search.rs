//! The files that could answer a needle, found without reading them.
//!
//! What is chosen here only decides which files are read. It may be too much, but never too little.

use super::declared::{DeclaredNames, names_in};
use super::spelled::{Spelled, spells};
use super::store::Index;
use super::threads::locked;
use crate::dialect::cpp::{ENTRY_WORDS, implying_words};
use crate::dialect::may_name_in_rust;
use crate::model::{FileId, Needle, Tag};
use crate::source::{Language, Naming, spelling};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

impl Index {
    /// Searches for those needles that have not been searched for yet.
    pub(super) fn search_new(&self, needles: &[&Needle]) {
        let (narrowed, plain): (Vec<&Needle>, Vec<&Needle>) =
            needles.iter().partition(|needle| needle.is_narrowed());
        let wide: Vec<Needle> = narrowed.iter().map(|needle| needle.widened()).collect();
        self.search_plain(plain.into_iter().chain(&wide).collect());
        for (needle, wide) in narrowed.into_iter().zip(wide) {
            if !locked(&self.searched).contains_key(needle) {
                let files = locked(&self.searched).get(&wide).cloned().unwrap_or_default();
                let files = self.narrowed(needle, files);
                locked(&self.searched).insert(needle.clone(), files);
            }
        }
    }

    /// Those of `files` that may have the sort of declaration which a needle seeks, and the word which it
    /// wants beside its name. A macro that makes the name may make those in any way.
    fn narrowed(&self, needle: &Needle, files: Vec<FileId>) -> Vec<FileId> {
        if needle.tag == Tag::Made {
            return files;
        }
        let rules = self.project.rules();
        let (doubtful, mut kept): (Vec<FileId>, Vec<FileId>) = files
            .into_iter()
            .partition(|file| self.language(*file) == Language::Cpp && !self.is_read(*file));
        let is_sought = |text: &str| needle.tag != Tag::Callable || spells(needle, text, rules);
        let has_beside = |text: &str| {
            needle.beside.as_ref().is_none_or(|word| spells(&Tag::Symbol.of(word), text, rules))
        };
        let mut lacking = Vec::new();
        let judge = |file, text: &str| is_sought(text).then(|| (file, has_beside(text)));
        for (file, has_it) in self.each_wording_of(&doubtful, judge) {
            if has_it {
                kept.push(file);
            } else if self.prescan().has(file) {
                lacking.push(file);
            }
        }
        if let Some(beside) = needle.beside.as_ref().filter(|_| !lacking.is_empty()) {
            kept.extend(self.making_function(beside, &lacking));
        }
        kept.sort_unstable();
        kept
    }

    fn search_plain(&self, mut new: Vec<&Needle>) {
        {
            let searched = locked(&self.searched);
            new.retain(|needle| !searched.contains_key(needle));
        }
        new.sort_unstable_by_key(|needle| (needle.name.len(), *needle));
        new.dedup();
        if new.is_empty() {
            return;
        }
        let _span = tracing::info_span!("search", needles = new.len()).entered();
        let mut found = vec![Vec::new(); new.len()];
        for language in Language::all() {
            let is_asked = |number: &usize| new[*number].tag.is_in(language);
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
            Naming::Spelled => self.files_spelling(language, needles),
            Naming::Preprocessed => self.search_preprocessed(language, needles),
            Naming::Trimmed(_) => self.files_holding(language, needles),
            Naming::Computed(_) => vec![self.admitted_files(language).to_vec(); needles.len()],
        }
    }

    /// The files of a language that can have facts at all.
    fn admitted_files(&self, language: Language) -> &[FileId] {
        self.admitted[language as usize].get_or_init(|| {
            let admitted = |file, text: &str| language.naming().admits(text).then_some(file);
            self.each_text(language.name(), |file| self.language(file) == language, admitted)
        })
    }

    /// For each needle, the files that may have its name as a part of a word. One that is read is asked itself.
    fn files_holding(&self, language: Language, needles: &[&Needle]) -> Vec<Vec<FileId>> {
        let (read, unread): (Vec<FileId>, Vec<FileId>) =
            self.admitted_files(language).iter().partition(|file| self.is_read(**file));
        let held_by = |file, text: &str| {
            let is_held = |number: &usize| may_name_in_rust(text, &needles[*number].name);
            Some((file, Vec::from_iter((0..needles.len()).filter(is_held))))
        };
        let mut found = vec![read; needles.len()];
        for (file, numbers) in self.each_wording_of(&unread, held_by) {
            for number in numbers {
                found[number].push(file);
            }
        }
        found
    }

    /// Prepares a partial index for many questions about functions.
    pub fn expect_many_functions(&self) {
        if self.is_complete() {
            return;
        }
        self.declared.get_or_init(|| {
            let all = Mutex::new(Vec::new());
            let keep = |file: FileId, text: &str| {
                let names = names_in(file, text);
                locked(&all).extend(names);
            };
            if self.prescan.get().is_none() {
                self.prescan_with(keep);
            } else {
                let is_cpp = |file| self.language(file) == Language::Cpp;
                self.each_wording("declarations", is_cpp, |file, text| {
                    keep(file, text);
                    None::<()>
                });
            }
            DeclaredNames::new(std::mem::take(&mut *locked(&all)))
        });
    }

    /// Whether any file of a language has a word.
    pub fn has_word(&self, language: Language, word: &str) -> bool {
        self.files_spelling(language, &[&Tag::Symbol.of(word)])
            .iter()
            .any(|files| !files.is_empty())
    }

    /// For each needle, the files of a language that spell it.
    pub(super) fn files_spelling(
        &self,
        language: Language,
        needles: &[&Needle],
    ) -> Vec<Vec<FileId>> {
        let spelled = Spelled::new(needles, self.project.rules());
        let answered = |file: FileId, text: &str| {
            let numbers = spelled.answered_by(text);
            (!numbers.is_empty()).then_some((file, numbers))
        };
        let answering = match spelled.words() {
            Some(words) => self.each_text_with(language, words, answered),
            None => {
                self.each_wording(language.name(), |it| self.language(it) == language, answered)
            }
        };
        let mut found = vec![Vec::new(); needles.len()];
        for (file, numbers) in answering {
            for number in numbers {
                found[number].push(file);
            }
        }
        found
    }

    /// As [`Index::files_spelling`]. The prescan is needed in any case, so the first search goes with it.
    fn spelling_in_cpp(&self, language: Language, needles: &[&Needle]) -> Vec<Vec<FileId>> {
        let spelled = Spelled::new(needles, self.project.rules());
        let found = Mutex::new(vec![Vec::new(); needles.len()]);
        let has_searched = AtomicBool::new(false);
        self.prescan_with(|file, text| {
            has_searched.store(true, Ordering::Relaxed);
            for number in spelled.answered_by(text) {
                locked(&found)[number].push(file);
            }
        });
        if has_searched.into_inner() {
            std::mem::take(&mut locked(&found))
        } else {
            self.files_spelling(language, needles)
        }
    }

    fn search_preprocessed(&self, language: Language, needles: &[&Needle]) -> Vec<Vec<FileId>> {
        let declared = |needle: &Needle| {
            let table = self.declared.get()?;
            table.files(needle.tag, spelling::last_word(&needle.name)?)
        };
        let to_search = |needle: &&Needle| match declared(needle) {
            Some(_) => Vec::new(),
            None => words_in_code(needle),
        };
        let words: Vec<Vec<Needle>> = needles.iter().map(to_search).collect();
        let all: Vec<&Needle> = words.iter().flatten().collect();
        let spelled =
            if all.is_empty() { Vec::new() } else { self.spelling_in_cpp(language, &all) };
        let mut spelled = spelled.into_iter();
        let mut found = self.files_making(needles, &self.prescan().files);
        for ((needle, words), made) in needles.iter().zip(&words).zip(&mut found) {
            let mut files: Vec<FileId> = spelled.by_ref().take(words.len()).flatten().collect();
            files.extend(declared(needle).unwrap_or_default());
            made.extend(self.able_to_answer(needle, files));
            made.sort_unstable();
            made.dedup();
        }
        found
    }
}

/// The words by which C++ code can answer a needle without any string or macro.
pub(super) fn words_in_code(needle: &Needle) -> Vec<Needle> {
    match needle.tag {
        Tag::List | Tag::Made | Tag::Affix => Vec::new(),
        Tag::Fact => implying_words(&needle.name).map(|word| Tag::Symbol.of(word)).collect(),
        Tag::Entry => ENTRY_WORDS.iter().map(|word| Tag::Entry.of(word)).collect(),
        _ => vec![needle.clone()],
    }
}
