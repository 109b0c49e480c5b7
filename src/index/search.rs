//! The files that could answer a needle, found without reading them.
//!
//! What is chosen here only decides which files are read. It may be too much, but never too little.

use super::bloom::Probe;
use super::declared::{DeclaredNames, names_in};
use super::pieces::{Piece, Pieces};
use super::prescanned::Prescanned;
use super::spelled::{Spelled, spells};
use super::store::Index;
use super::threads::locked;
use super::turns::map_all;
use super::vocabulary::Vocabulary;
use crate::dialect::cpp::{ENTRY_WORDS, implying_words};
use crate::model::{FileId, Needle, Tag};
use crate::source::{Language, Naming, spelling};
use crate::syntax::cpp::spellings;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

impl Index {
    /// Searches for those needles that have not been searched for yet.
    pub(super) fn search_new(&self, needles: &[&Needle]) {
        let (narrowed, plain): (Vec<&Needle>, Vec<&Needle>) =
            needles.iter().partition(|needle| needle.beside.is_some());
        let wide: Vec<Needle> = narrowed.iter().map(|it| it.tag.of(&it.name)).collect();
        self.search_plain(plain.into_iter().chain(&wide).collect());
        for (needle, wide) in narrowed.into_iter().zip(wide) {
            if !locked(&self.searched).contains_key(needle) {
                let files = locked(&self.searched).get(&wide).cloned().unwrap_or_default();
                let files = self.with_word_beside(needle, files);
                locked(&self.searched).insert(needle.clone(), files);
            }
        }
    }

    /// Those of `files` that may have the word which a needle wants beside its name. A macro that
    /// makes the name may make that word in any way.
    fn with_word_beside(&self, needle: &Needle, mut files: Vec<FileId>) -> Vec<FileId> {
        let Some(beside) =
            needle.beside.as_ref().filter(|_| needle.tag != Tag::Made && !files.is_empty())
        else {
            return files;
        };
        let named = Tag::Symbol.of(beside);
        let rules = self.project.rules();
        let made = self.files_making(&Tag::Made.of(beside), self.prescan());
        let is_spelled = |file: FileId| spells(&named, &self.text(file).text, rules);
        files.retain(|file| {
            self.language(*file) != Language::Cpp || made.contains(file) || is_spelled(*file)
        });
        files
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
        let mut found: Vec<Vec<FileId>> = Vec::new();
        let numbers: FxHashMap<&Needle, usize> = needles.iter().copied().zip(0..).collect();
        for (needle, words) in needles.iter().zip(&words) {
            let mut files: Vec<FileId> = spelled.by_ref().take(words.len()).flatten().collect();
            files.extend(declared(needle).unwrap_or_default());
            let possible = map_all(&files, |file| self.is_possible(needle, *file).then_some(*file));
            files = possible.into_iter().flatten().collect();
            // A file that can make `ns::add` can make `add`, which is often asked for with it.
            let last = spelling::last_word(&needle.name).map(|word| Tag::Fact.of(word));
            match last.and_then(|last| found.get(*numbers.get(&last)?)) {
                Some(earlier) if needle.tag == Tag::Fact => files.extend(earlier),
                _ => files.extend(self.files_making(needle, self.prescan())),
            }
            files.sort_unstable();
            files.dedup();
            found.push(files);
        }
        found
    }

    /// Whether a C++ file that has a needle's word in its code can answer it.
    pub(super) fn is_possible(&self, needle: &Needle, file: FileId) -> bool {
        match needle.tag {
            // `init` implies `__init__` only to a binding library.
            Tag::Fact | Tag::NameSource => self.vocabulary(file).may_bind(),
            Tag::Class => self.vocabulary(file).may_register(),
            _ => true,
        }
    }

    /// Those of some C++ files whose strings and macros could make a needle's name.
    pub(super) fn files_making(&self, needle: &Needle, files: &[Prescanned]) -> Vec<FileId> {
        let all = || Vec::from_iter(files);
        let in_binding_code = || {
            let mut making = self.files_covering(&needle.name, &all());
            making.retain(|file| self.vocabulary(*file).may_bind());
            making
        };
        match needle.tag {
            Tag::List => {
                let is_named = |(list, _): &(FileId, _)| self.tree.file(*list).name == needle.name;
                let includers = files.iter().filter(|one| one.lists.iter().any(is_named));
                includers.map(|one| one.file).collect()
            }
            Tag::Callable | Tag::Macro => Vec::new(),
            Tag::Affix => {
                let whole = Probe::of(&needle.name);
                let piece = Piece::new(vec![whole, whole.closed()], self.macro_table());
                let joining = files.iter().filter(|one| one.joins_names && one.may_have(&piece));
                joining.map(|one| one.file).collect()
            }
            Tag::Entry => {
                // The other words are too common in macros to tell anything.
                let macros = ENTRY_WORDS.iter().filter(|word| !word.starts_with("module"));
                let words = macros.map(|word| Probe::of(word)).collect();
                let piece = Piece::new(words, self.macro_table());
                // A file's own words are searched for, which a filter would only blur.
                let borrows = |one: &&Prescanned| one.may_borrow(&piece);
                files.iter().filter(borrows).map(|one| one.file).collect()
            }
            Tag::Made => self.making_function(&needle.name, files),
            // A binding's macro may join a name that does not look like a function's.
            Tag::Bound => [in_binding_code(), self.making_function(&needle.name, files)].concat(),
            Tag::NameSource => in_binding_code(),
            Tag::Fact => {
                let names = [needle.name.as_str()]
                    .into_iter()
                    .chain(implying_words(&needle.name).map(|word| word as &str));
                names.flat_map(|name| self.files_covering(name, &all())).collect()
            }
            _ => self.files_covering(&needle.name, &all()),
        }
    }

    /// The files whose macros could give a function this name. Many names are asked for, and few
    /// are made, so a name is taken apart only for the files that reach a macro which joins such.
    fn making_function(&self, name: &str, files: &[Prescanned]) -> Vec<FileId> {
        let macros = self.macro_table();
        let mut joiners: FxHashSet<FileId> = FxHashSet::default();
        for joiner in macros.joining(name) {
            let users = joiner.users.get_or_init(|| {
                let spelled = || spellings(joiner.name()).map(Probe::of);
                let holders = macros.holders(spelled().collect()).into_iter().map(Probe::of);
                let names = spelled().chain(holders).collect();
                let users = self.prescan().iter().filter(|one| one.names_any(&names));
                users.map(|one| one.file).collect()
            });
            joiners.extend(users);
        }
        let whole = Probe::of(name);
        let piece = Piece::new(vec![whole], macros);
        let mut joining = Vec::new();
        let mut holding = Vec::new();
        for one in files {
            if joiners.contains(&one.file) || one.pastes.iter().any(|paste| paste.may_make(name)) {
                joining.push(one);
            } else if one.may_have(&piece) {
                holding.push(one);
            }
        }
        let has_whole = |one: &&Prescanned| {
            (!one.lists.is_empty() || self.vocabulary(one.file).has(whole)).then_some(one.file)
        };
        let mut found = self.files_covering(name, &joining);
        found.extend(map_all(&holding, has_whole).into_iter().flatten());
        found
    }

    fn files_covering(&self, name: &str, files: &[&Prescanned]) -> Vec<FileId> {
        if files.is_empty() {
            return Vec::new();
        }
        let pieces = Pieces::new(name, self.macro_table());
        let passing =
            map_all(files, |one| pieces.is_covered(|piece| one.may_have(piece)).then_some(*one));
        let can_make = |one: &Prescanned| {
            let has = |piece: &Piece| {
                piece.probes.iter().any(|word| self.vocabulary(one.file).has(*word))
            };
            !one.lists.is_empty() || pieces.is_covered(has)
        };
        // A vocabulary takes far longer than a filter, so the files that pass are shared out anew.
        let passing = Vec::from_iter(passing.into_iter().flatten());
        let making = map_all(&passing, |one| can_make(one).then_some(one.file));
        making.into_iter().flatten().collect()
    }

    fn vocabulary(&self, file: FileId) -> &Vocabulary {
        let read =
            || Vocabulary::of(&self.text(file).text, self.project.rules(), self.macro_table());
        self.entry(file).vocabulary.get_or_init(read)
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
