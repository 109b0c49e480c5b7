//! Which files have a word, and the units and the keys of each.

use super::is_followed;
use super::keys::Keys;
use crate::catalog::{Catalog, Memo};
use crate::index::{Index, map_all};
use crate::model::{Callable, FileId, Role};
use crate::sema::Sema;
use crate::source::{Family, Language, words};
use crate::syntax::units::{ByWord, Name, Units, Word};
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// What a native file declares.
struct Declared {
    /// Their numbers.
    callables: ByWord<usize>,
    aliases: FxHashSet<Word>,
}

pub struct Files<'f, 'a> {
    pub index: &'f Index,
    pub sema: &'f Sema<'a>,
    words: ByWord<FileId>,
    units: Memo<FileId, Rc<Units>>,
    keys: Memo<FileId, Rc<Keys>>,
    declared: Memo<FileId, Rc<Declared>>,
    /// The names of each native unit.
    pub unit_names: Memo<(FileId, usize), Rc<[Name]>>,
    /// The Python files that may have a word from another module, among all or among the tests.
    pub borrowers: Memo<(Word, bool), Rc<[FileId]>>,
    /// SWIG gives Python every name of the headers that it is shown.
    pub has_swig: bool,
}

impl<'f, 'a> Files<'f, 'a> {
    pub fn new(index: &'f Index, sema: &'f Sema<'a>) -> Files<'f, 'a> {
        let _span = tracing::info_span!("words").entered();
        let is_code = |file| {
            is_followed(index.language(file)) && !Language::is_stub(&index.tree().file(file).name)
        };
        let in_file = |file: FileId, text: &str| {
            let distinct: FxHashSet<Word> = words(text).map(Word::of).collect();
            Some(Vec::from_iter(distinct.into_iter().map(|word| (word, file))))
        };
        let words = index.each_text("words", is_code, in_file).into_iter().flatten().collect();
        let has_swig = index.has_word(Language::Swig, "module");
        Files {
            index,
            sema,
            words,
            units: Memo::default(),
            keys: Memo::default(),
            declared: Memo::default(),
            unit_names: Memo::default(),
            borrowers: Memo::default(),
            has_swig,
        }
    }

    /// The files that have a word, and pass a test. Their units are read together.
    pub fn having(&self, word: Word, is_wanted: impl Fn(FileId) -> bool) -> Vec<FileId> {
        let files: Vec<FileId> = self.words.of(word).filter(|it| is_wanted(*it)).collect();
        let index = self.index;
        let unread: Vec<FileId> =
            files.iter().copied().filter(|it| self.units.known(it).is_none()).collect();
        for (file, units) in unread.iter().zip(map_all(&unread, |file| read_units(index, *file))) {
            self.units.get(file, || Rc::new(units));
        }
        files
    }

    pub fn units(&self, file: FileId) -> Rc<Units> {
        self.units.get(&file, || Rc::new(read_units(self.index, file)))
    }

    /// The places where a native file defines a key, or gives it code.
    pub fn keys(&self, file: FileId) -> Rc<Keys> {
        self.keys.get(&file, || {
            let resolver = &self.sema.resolver;
            let mut sites = resolver.definitions_in(file);
            sites.extend(resolver.fact_sites_in(file, Role::Implementation));
            // A derivative is a part of its operator.
            if self.index.language(file) == Language::Yaml {
                sites.extend(resolver.fact_sites_in(file, Role::Reference));
            }
            Rc::new(Keys::new(file, sites, &self.units(file)))
        })
    }

    fn declared(&self, file: FileId) -> Rc<Declared> {
        self.declared.get(&file, || {
            let facts = self.index.facts(file);
            let callables = facts.callables.iter().map(|it| Word::of(it.name())).zip(0..).collect();
            let aliases = facts.usings.iter().filter_map(|it| it.name().map(Word::of)).collect();
            Rc::new(Declared { callables, aliases })
        })
    }

    pub fn callables_named(&self, file: FileId, word: Word) -> Vec<&Callable> {
        let all = &self.index.facts(file).callables;
        self.declared(file).callables.of(word).map(|number| &all[number]).collect()
    }

    pub fn has_alias(&self, file: FileId, word: Word) -> bool {
        self.declared(file).aliases.contains(&word)
    }

    pub fn is_python(&self, file: FileId) -> bool {
        self.index.language(file).is_in(Family::Python)
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.index.tree().file(file).name
    }
}

fn read_units(index: &Index, file: FileId) -> Units {
    Units::of(index.language(file), &index.text(file).text)
}
