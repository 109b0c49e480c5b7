//! Taking changed files into an index, with those whose facts depend on them.

use super::entry::Entry;
use super::probes::Probe;
use super::store::Index;
use super::threads::locked;
use crate::dialect::cpp::fingerprints;
use crate::model::{Directives, FileId, Needle, Tag};
use crate::source::{Family, Language};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// Files that are read again sooner than a search answers.
const FEW_FILES: usize = 64;
/// Past this many changed macros, every C++ file is taken to use one.
const FEW_MACROS: usize = 256;

/// What other files can see of an edit in a header.
#[derive(PartialEq)]
enum Visible {
    /// Only a file that reads it in place, as a list, sees anything.
    Text,
    /// Its `#include` lines may have changed, and these macros have.
    Directives(Vec<String>),
    /// What it had before is lost.
    Unknown,
}

impl Index {
    /// Whether [`Index::catch_up`] may have to read much of the tree.
    pub fn is_far_behind(&self) -> bool {
        let concerns_others =
            |file: &FileId| self.is_header(*file) && self.visible_change(*file) != Visible::Text;
        self.behind.len() > FEW_FILES || self.behind.iter().any(concerns_others)
    }

    /// Forgets the facts of changed files and of those that depend on them. A complete index reads
    /// them again.
    pub fn catch_up(&mut self) {
        let mut changed = std::mem::take(&mut self.behind);
        if changed.is_empty() {
            return;
        }
        self.forget_searches(&changed);
        let headers: Vec<FileId> =
            changed.iter().copied().filter(|file| self.is_header(*file)).collect();
        if !headers.is_empty() {
            changed.extend(self.dependents(&headers));
        }
        // An interface has the declarations of all that it includes, however deep.
        if changed.iter().any(|file| self.language(*file).has_cpp_code()) {
            changed.extend(self.tree.live().filter(|file| self.language(*file) == Language::Swig));
        }
        changed.sort_unstable();
        changed.dedup();
        for file in &changed {
            self.entries[file.0 as usize] = Entry::default();
        }
        if self.is_complete() {
            changed.retain(|file| self.tree.file(*file).is_live());
            self.read_again(&changed);
        }
    }

    fn forget_searches(&mut self, changed: &[FileId]) {
        locked(&self.searched).clear();
        self.native.take();
        self.evaluated.take();
        self.admitted = Default::default();
        self.word_filters = Default::default();
        if changed.iter().any(|file| self.language(*file) == Language::Cpp) {
            self.prescan.take();
            self.declared.take();
        }
        // A build file may list a directory's files, and an edited buffer neither comes nor goes.
        let is_only_edited =
            |file: &FileId| self.buffers.contains_key(file) && self.tree.file(*file).walked;
        if changed
            .iter()
            .any(|file| self.language(*file).is_in(Family::Build) || !is_only_edited(file))
        {
            self.targets.take();
        }
        if changed.iter().any(|file| self.language(*file).is_in(Family::Records)) {
            self.records.take();
            self.pass_records.take();
        }
    }

    fn read_again(&mut self, files: &[FileId]) {
        // A worker would have to fill the table alone.
        if files.iter().any(|file| self.language(*file) == Language::Cpp) && files.len() > 1 {
            self.macro_table();
        }
        let terms: Vec<_> = files.par_iter().map(|&file| self.terms_of(file)).collect();
        if let Some(postings) = &mut self.postings {
            postings.recent.extend(terms);
        }
        self.note_refused();
        locked(&self.skipped).clear();
        self.is_unsaved = true;
    }

    fn all_cpp(&self) -> Vec<FileId> {
        self.tree.live().filter(|file| self.language(*file) == Language::Cpp).collect()
    }

    /// The files whose facts may rest on some headers that have changed.
    fn dependents(&mut self, headers: &[FileId]) -> Vec<FileId> {
        if !self.is_complete() {
            self.macros.take();
            return self.all_cpp();
        }
        let changes: Vec<Visible> = headers.iter().map(|it| self.visible_change(*it)).collect();
        let is_volatile =
            |file: FileId| self.entry(file).version.get().is_some_and(|it| it.is_volatile);
        if changes.iter().all(|change| *change == Visible::Text) {
            let names = || headers.iter().map(|header| &self.tree.file(*header).name);
            let includer = |file, text: &str| names().any(|it| text.contains(it)).then_some(file);
            return self.each_text("includers", is_volatile, includer);
        }

        let mut files: Vec<FileId> = self.tree.live().filter(|file| is_volatile(*file)).collect();
        self.macros.take();
        for entry in &mut self.entries {
            entry.includes.take();
            entry.vocabulary.take();
        }
        let mut macros = Vec::new();
        for change in changes {
            match change {
                Visible::Text => {}
                Visible::Directives(names) => macros.extend(names),
                Visible::Unknown => return self.all_cpp(),
            }
        }
        files.extend(self.users_of(&macros));
        files
    }

    /// How a header differs from what its facts record.
    fn visible_change(&self, header: FileId) -> Visible {
        let entry = self.entry(header);
        let is_live = self.tree.file(header).is_live();
        let stored = || self.postings.as_ref()?.pack.facts(entry.stored.as_ref()?);
        let is_new = entry.version.get().is_none();
        let old = match entry.facts.get() {
            Some(facts) => facts.directives.clone(),
            None if is_new => Directives::default(),
            None if let Some(facts) = stored() => facts.directives,
            None => return Visible::Unknown,
        };
        let source = if is_live { self.text(header) } else { Arc::default() };
        let new = fingerprints(&source.text);
        // A header that comes or goes changes what `#include` lines mean.
        if old == new && is_live && !is_new {
            return Visible::Text;
        }
        let old = FxHashSet::from_iter(old.defines);
        let new = FxHashSet::from_iter(new.defines);
        Visible::Directives(old.symmetric_difference(&new).map(|(name, _)| name.clone()).collect())
    }

    /// The files that spell one of these macros, or a macro that uses one.
    fn users_of(&self, names: &[String]) -> Vec<FileId> {
        if names.is_empty() {
            return Vec::new();
        }
        let changed = names.iter().map(|name| Probe::of(name)).collect();
        let users = self.macro_table().holders(changed);
        if names.len().max(users.len()) > FEW_MACROS {
            return self.all_cpp();
        }
        let words = names.iter().map(String::as_str).chain(users);
        let needles: Vec<Needle> = words.map(|word| Tag::Symbol.of(word)).collect();
        self.files_spelling(Language::Cpp, &Vec::from_iter(&needles)).concat()
    }

    pub(super) fn note_refused(&mut self) {
        let is_refused =
            |file: &FileId| self.entry(*file).version.get().is_some_and(|it| it.is_refused);
        let refused = self.tree.live().filter(is_refused).collect();
        if let Some(postings) = &mut self.postings {
            postings.refused = refused;
        }
    }
}
