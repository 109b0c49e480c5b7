//! What the prescan keeps of the C++ files.

use super::bloom::{BloomFilter, FileFilters};
use super::macros::MacroTable;
use super::probes::Probe;
use super::threads::locked;
use crate::model::FileId;
use crate::syntax::cpp::{Paste, spellings};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};

/// Of one file.
pub struct Prescanned {
    pub file: FileId,
    pub filter: BloomFilter,
    /// The words by which it and its lists may name a macro.
    pub capitals: Vec<Probe>,
    /// The included files that call one of its macros, each with a filter of all its words.
    pub lists: Vec<(FileId, BloomFilter)>,
    /// The names of functions that its own macros may put together.
    pub pastes: Vec<Paste>,
    /// It may be binding code that joins strings.
    pub joins_names: bool,
}

pub struct FileSet(FixedBitSet);

impl FileSet {
    #[inline]
    pub fn contains(&self, file: FileId) -> bool {
        self.0.contains(file.0 as usize)
    }

    pub fn add_all(&mut self, other: &FileSet) {
        self.0.union_with(&other.0);
    }
}

impl FromIterator<FileId> for FileSet {
    fn from_iter<I: IntoIterator<Item = FileId>>(files: I) -> FileSet {
        FileSet(files.into_iter().map(|file| file.0 as usize).collect())
    }
}

/// A file that another includes as a list of names.
pub struct IncludedList {
    pub includer: FileId,
    pub list: FileId,
    filter: BloomFilter,
}

/// The same of all files, arranged for a question about all of them. Each list is in the order of their numbers.
pub struct Prescan {
    pub files: Vec<FileId>,
    filters: FileFilters,
    pub lists: Vec<IncludedList>,
    pub pastes: Vec<(FileId, Paste)>,
    pub joining_names: Vec<FileId>,
    /// The files that have each word which names a macro.
    by_capital: FxHashMap<Probe, Vec<FileId>>,
    /// Short words are pieces of most names, and are asked for again and again.
    borrowers: Mutex<FxHashMap<Vec<Probe>, Arc<FileSet>>>,
    users: Mutex<FxHashMap<Box<str>, Arc<FileSet>>>,
}

impl Prescan {
    pub fn new(mut all: Vec<Prescanned>) -> Prescan {
        all.sort_unstable_by_key(|one| one.file);
        let files = all.iter().map(|one| one.file).collect();
        let joining_names = all.iter().filter(|one| one.joins_names).map(|one| one.file).collect();
        let mut filters = Vec::new();
        let mut lists = Vec::new();
        let mut pastes = Vec::new();
        let mut by_capital = FxHashMap::<Probe, Vec<FileId>>::default();
        for one in all {
            let file = one.file;
            filters.push((file, one.filter));
            lists.extend(one.lists.into_iter().map(|(list, filter)| IncludedList {
                includer: file,
                list,
                filter,
            }));
            pastes.extend(one.pastes.into_iter().map(|paste| (file, paste)));
            for capital in one.capitals {
                by_capital.entry(capital).or_default().push(file);
            }
        }
        let filters = FileFilters::new(filters);
        let (borrowers, users) = Default::default();
        Prescan { files, filters, lists, pastes, joining_names, by_capital, borrowers, users }
    }

    pub fn has(&self, file: FileId) -> bool {
        self.files.binary_search(&file).is_ok()
    }

    pub fn has_lists(&self, file: FileId) -> bool {
        self.lists.binary_search_by_key(&file, |it| it.includer).is_ok()
    }

    /// Those of some files that may have one of some words: themselves, in their lists, or in the macros that they name.
    pub fn having(&self, words: &[Probe], among: &[FileId], macros: &MacroTable) -> Vec<FileId> {
        let mut found = self.borrowing(words, among, macros);
        for word in words {
            let may_hold = self.filters.test_for(*word);
            found.extend(among.iter().copied().filter(|file| may_hold(*file)));
        }
        found.sort();
        found.dedup();
        found
    }

    /// Those whose lists or macros may have one, some twice.
    pub fn borrowing(&self, words: &[Probe], among: &[FileId], macros: &MacroTable) -> Vec<FileId> {
        let mut found = Vec::new();
        for IncludedList { includer, filter, .. } in &self.lists {
            if words.iter().any(|word| filter.may_hold(*word))
                && among.binary_search(includer).is_ok()
            {
                found.push(*includer);
            }
        }
        if words.iter().any(|word| macros.has_in_body(*word)) {
            let borrowers = self.borrowers(words, macros);
            found.extend(among.iter().copied().filter(|file| borrowers.contains(*file)));
        }
        found
    }

    /// The files that reach a macro with one of some words in its body.
    fn borrowers(&self, words: &[Probe], macros: &MacroTable) -> Arc<FileSet> {
        if let Some(known) = locked(&self.borrowers).get(words) {
            return known.clone();
        }
        let files = self.naming(macros.holders(words.to_vec()));
        locked(&self.borrowers).insert(words.to_vec(), files.clone());
        files
    }

    /// The files that may reach the macro of a name.
    pub fn users(&self, name: &str, macros: &MacroTable) -> Arc<FileSet> {
        let find = || {
            let holders = macros.holders(spellings(name).map(Probe::of).collect());
            self.naming(spellings(name).chain(holders))
        };
        locked(&self.users).entry(name.into()).or_insert_with(find).clone()
    }

    fn naming<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> Arc<FileSet> {
        let files = words.into_iter().filter_map(|word| self.by_capital.get(&Probe::of(word)));
        Arc::new(files.flatten().copied().collect())
    }
}
