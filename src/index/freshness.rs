//! Keeping an index true while files, directories and buffers change.

use super::entry::{Entry, Seen, Version};
use super::macros::MacroTable;
use super::reading::text_hash;
use super::sketch::Probe;
use super::store::{Index, Purpose, locked};
use crate::model::{FileId, Needle, Tag, name_hash};
use crate::source::{Family, Language, Source};
use crate::workspace::platform::{self, OpenDirectory, Stamp};
use crate::workspace::{Directory, outer_ignore_files, paths, walk};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// A file that a request brings or names, with the text that counts for it.
#[derive(Clone)]
pub struct Overlay {
    pub path: String,
    pub source: Arc<Source>,
    pub language: Option<Language>,
    /// The text came with the request, and not from the disk.
    pub is_unsaved: bool,
}

impl Seen {
    fn of(stamp: Option<Stamp>, now: i64) -> Seen {
        stamp.map_or(Seen::Absent, |stamp| {
            stamp.if_settled(now).map_or(Seen::Unsettled, Seen::Settled)
        })
    }
}

impl Index {
    fn outer_ignore_files(&self, now: i64) -> Vec<(String, Seen)> {
        let files =
            self.project.workspace.roots.iter().flat_map(|root| outer_ignore_files(&root.path));
        files
            .map(|path| (Seen::of(platform::stamp(path.as_ref()), now), path))
            .map(|(seen, path)| (path, seen))
            .collect()
    }

    /// Lists the files, and gives those that appeared or went.
    pub(super) fn walk(&mut self) -> Vec<FileId> {
        let (now, stamps) = (platform::now(), self.purpose == Purpose::Keep);
        self.outer_ignores = if stamps { self.outer_ignore_files(now) } else { Vec::new() };
        let listing = walk(&self.project.workspace, stamps);
        let before: Vec<bool> =
            self.tree.files.iter_mut().map(|file| std::mem::take(&mut file.walked)).collect();
        self.tree.directories.iter_mut().for_each(|directory| directory.walked = false);
        for listed in listing.directories {
            let id = self.tree.add_directory(&listed.path);
            let directory = &mut self.tree.directories[id.0 as usize];
            (directory.walked, directory.in_submodule) = (true, listed.in_submodule);
            directory.stamp = listed.stamp.and_then(|stamp| stamp.if_settled(now));
            for (name, language) in listed.files {
                let file = self.tree.add_file(id, name, language);
                self.tree.files[file.0 as usize].walked = true;
            }
        }
        self.entries.resize_with(self.tree.files.len(), Entry::default);
        self.ignore_files = listing
            .ignore_files
            .into_iter()
            .map(|(path, stamp)| (path, Seen::of(stamp, now)))
            .collect();
        self.walk_warnings = listing.warnings;
        tracing::debug!(files = self.tree.files.len(), "walk");
        let files = (0..self.tree.files.len())
            .filter(|&id| before.get(id).copied().unwrap_or(false) != self.tree.files[id].walked);
        files.map(|id| FileId(id as u32)).collect()
    }

    /// Whether a directory's entries may have changed, and which of its files may have.
    fn touched(&self, directory: &Directory) -> (bool, Vec<FileId>) {
        let open = directory.files.first().and_then(|_| OpenDirectory::new(&directory.path).ok());
        let is_touched = |file: &FileId| {
            let known = self.entry(*file).version.get().and_then(|version| version.stamp);
            known.is_none()
                || known != open.as_ref().and_then(|open| open.stamp(&self.tree.file(*file).name))
        };
        let stamp = open
            .as_ref()
            .and_then(OpenDirectory::own_stamp)
            .or_else(|| platform::stamp(directory.path.as_ref()));
        let files = directory
            .files
            .iter()
            .copied()
            .filter(|file| self.tree.file(*file).walked && !self.buffers.contains_key(file));
        (directory.stamp.is_none() || directory.stamp != stamp, files.filter(is_touched).collect())
    }

    /// The files of a complete index that differ from the disk. Stamps that moved over the same
    /// text are renewed.
    pub(super) fn find_changes(&mut self) -> Vec<FileId> {
        let now = platform::now();
        let walked =
            self.tree.directories.par_iter().with_max_len(16).filter(|directory| directory.walked);
        let (moved, touched): (Vec<bool>, Vec<Vec<FileId>>) =
            walked.map(|directory| self.touched(directory)).unzip();
        let is_same = |(path, seen): &(String, Seen)| {
            *seen != Seen::Unsettled && *seen == Seen::of(platform::stamp(path.as_ref()), now)
        };
        let same_rules = self.outer_ignores == self.outer_ignore_files(now)
            && self.outer_ignores.iter().chain(&self.ignore_files).all(is_same);
        let mut changed = Vec::new();
        if moved.contains(&true) || !same_rules {
            changed = self.walk();
            self.is_unsaved = true;
        }
        let reread = |file: FileId| {
            let stamp = platform::stamp(self.tree.path(file).as_ref())
                .and_then(|stamp| stamp.if_settled(now));
            (file, stamp, text_hash(&self.read_disk(file)))
        };
        for (file, stamp, hash) in touched.concat().into_par_iter().map(reread).collect::<Vec<_>>()
        {
            let entry = &mut self.entries[file.0 as usize];
            match entry.version.get_mut().filter(|version| version.hash == hash) {
                Some(version) => {
                    self.is_unsaved |= version.stamp != stamp;
                    version.stamp = stamp;
                }
                None => changed.push(file),
            }
        }
        changed.sort_unstable();
        changed.dedup();
        changed
    }

    /// Brings a complete index up to date, reading only what changed. Tells whether anything did.
    pub fn refresh(&mut self) -> bool {
        let changed = self.find_changes();
        let has_changed = !changed.is_empty();
        locked(&self.sources).clear();
        self.replace(changed);
        has_changed
    }

    /// Makes the files of a request part of the index: each with its unsaved text, or with the text
    /// that the request read. The files of the request before return to what the disk has.
    pub fn overlay(&mut self, files: &[Overlay]) {
        let (mut buffers, mut named) = (FxHashMap::default(), FxHashSet::default());
        let mut changed = Vec::new();
        for Overlay { path, source, language, is_unsaved } in files {
            let Some(language) = *language else { continue };
            let directory = self.tree.add_directory(paths::parent(path));
            let file = self.tree.add_file(directory, paths::file_name(path).to_owned(), language);
            self.entries.resize_with(self.tree.files.len(), Entry::default);
            // An editor may give a file without an extension another language.
            if std::mem::replace(&mut self.tree.files[file.0 as usize].language, language)
                != language
            {
                changed.push(file);
            }
            let is_known = |version: &Version| {
                !self.buffers.contains_key(&file) && version.hash == name_hash(&source.text)
            };
            let is_as_read = self.entry(file).version.get().map_or(!is_unsaved, is_known);
            if !self.tree.file(file).walked || !is_as_read {
                buffers.insert(file, source.clone());
            }
            locked(&self.sources).insert(file, source.clone());
            named.insert(file);
        }
        let earlier = std::mem::replace(&mut self.buffers, buffers);
        let differs = |file: &&FileId| {
            earlier.get(*file).map(|source| &source.text)
                != self.buffers.get(*file).map(|source| &source.text)
        };
        changed.extend(earlier.keys().chain(self.buffers.keys()).filter(differs));
        changed.sort_unstable();
        changed.dedup();
        for file in &changed {
            self.tree.files[file.0 as usize].named = self.buffers.contains_key(file);
            if !named.contains(file) {
                locked(&self.sources).remove(file);
            }
        }
        self.replace(changed);
    }

    /// Forgets the facts of changed files and of those that depend on them. A complete index reads
    /// them again.
    fn replace(&mut self, mut changed: Vec<FileId>) {
        if changed.is_empty() {
            return;
        }
        locked(&self.searched).clear();
        self.native.take();
        self.admitted = Default::default();
        let is_cpp = |file: &FileId| self.tree.file(*file).language == Language::Cpp;
        if changed.iter().any(is_cpp) {
            self.survey.take();
            self.declared.take();
            self.macros.get_mut().into_iter().for_each(MacroTable::forget_users);
        }
        if changed.iter().any(|file| self.language(*file).is_in(Family::Records)) {
            self.records.take();
            self.pass_records.take();
        }
        let headers: Vec<FileId> = changed
            .iter()
            .copied()
            .filter(|file| Language::is_header(&self.tree.file(*file).name))
            .collect();
        if !headers.is_empty() && !self.is_complete() {
            changed.extend(self.tree.live().filter(is_cpp));
            self.macros.take();
        } else if !headers.is_empty() {
            let names =
                headers.iter().flat_map(|header| self.changed_macros(*header)).collect::<Vec<_>>();
            self.macros.take();
            for entry in &mut self.entries {
                entry.includes.take();
                entry.vocabulary.take();
            }
            changed.extend(self.tree.live().filter(|file| {
                self.entry(*file).version.get().is_some_and(|version| version.is_volatile)
            }));
            changed.extend(self.users_of(names));
        }
        for file in &changed {
            self.entries[file.0 as usize] = Entry::default();
        }
        if self.is_complete() {
            changed.retain(|file| self.tree.file(*file).is_live());
            self.read_files(&changed);
            let terms: Vec<_> = changed.iter().map(|&file| self.terms_of(file)).collect();
            self.postings.iter_mut().for_each(|postings| postings.recent.extend(terms.clone()));
            self.note_refused();
            locked(&self.skipped).clear();
            self.is_unsaved = true;
        }
    }

    pub(super) fn note_refused(&mut self) {
        let refused: Vec<FileId> = self
            .tree
            .live()
            .filter(|file| {
                self.entry(*file).version.get().is_some_and(|version| version.is_refused)
            })
            .collect();
        self.postings.iter_mut().for_each(|postings| postings.refused.clone_from(&refused));
    }

    /// The macros whose definitions in a header are not those that its facts record; nothing if the
    /// record is lost.
    fn changed_macros(&self, header: FileId) -> Vec<Option<String>> {
        let entry = self.entry(header);
        let stored = || {
            self.postings.as_ref()?.pack.facts(entry.stored.as_ref()?).map(|facts| facts.defines)
        };
        let Some(old) = entry
            .facts
            .get()
            .map(|facts| facts.defines.clone())
            .or_else(stored)
            .or(entry.version.get().is_none().then(Vec::new))
        else {
            return vec![None];
        };
        let source =
            if self.tree.file(header).is_live() { self.text(header) } else { Arc::default() };
        let new = crate::dialect::cpp::fingerprints(&source.text);
        let live = |defines: &[(String, u64)]| defines.iter().cloned().collect::<FxHashSet<_>>();
        live(&old).symmetric_difference(&live(&new)).map(|(name, _)| Some(name.clone())).collect()
    }

    /// The files that spell one of these macros, or a macro that uses one.
    fn users_of(&self, names: Vec<Option<String>>) -> Vec<FileId> {
        const FEW: usize = 256;
        let all =
            || self.tree.live().filter(|file| self.language(*file) == Language::Cpp).collect();
        let Some(names) = names.into_iter().collect::<Option<Vec<String>>>() else { return all() };
        if names.is_empty() {
            return Vec::new();
        }
        let changed = names.iter().map(|name| Probe::of(name)).collect();
        match self.macro_table().holders(changed, FEW) {
            Some(users) if names.len() <= FEW => {
                let words = names.iter().map(String::as_str).chain(users);
                let needles: Vec<Needle> = words.map(|word| Tag::Symbol.of(word)).collect();
                self.spelling(Language::Cpp, &Vec::from_iter(&needles)).concat()
            }
            _ => all(),
        }
    }
}
