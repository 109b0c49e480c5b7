//! Finding out which files, directories and buffers have changed.

use super::entry::{Entry, SeenFile, Version};
use super::reading::{text_hash, vouching};
use super::store::{Index, Purpose};
use super::threads::locked;
use crate::model::{FileId, name_hash};
use crate::source::{Language, Source};
use crate::workspace::platform::{self, OpenDirectory, Stamp};
use crate::workspace::{Directory, Purview, outer_ignore_files, paths, walk};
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

impl SeenFile {
    fn of(stamp: Option<Stamp>, now: i64) -> SeenFile {
        stamp.map_or(SeenFile::Absent, |stamp| {
            stamp.if_settled(now).map_or(SeenFile::Unsettled, SeenFile::Settled)
        })
    }
}

impl Index {
    fn outer_ignore_files(&self, now: i64) -> Vec<(String, SeenFile)> {
        let files =
            self.project.workspace.roots.iter().flat_map(|root| outer_ignore_files(&root.path));
        files
            .map(|path| (SeenFile::of(platform::stamp(path.as_ref()), now), path))
            .map(|(seen, path)| (path, seen))
            .collect()
    }

    /// Lists the files, and gives those that appeared or went.
    pub(super) fn walk(&mut self) -> Vec<FileId> {
        let _span = tracing::info_span!("walk").entered();
        let now = platform::now();
        let stamps = self.purpose == Purpose::Keep;
        self.outer_ignores = if stamps { self.outer_ignore_files(now) } else { Vec::new() };
        let purview = if stamps { Purview::StampedSources } else { Purview::Sources };
        let listing = walk(&self.project.workspace, purview);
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
            .map(|(path, stamp)| (path, SeenFile::of(stamp, now)))
            .collect();
        self.walk_warnings = listing.warnings;
        self.was_hindered = listing.was_hindered;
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
        let is_same = |(path, seen): &(String, SeenFile)| {
            *seen != SeenFile::Unsettled
                && *seen == SeenFile::of(platform::stamp(path.as_ref()), now)
        };
        let same_rules = self.outer_ignores == self.outer_ignore_files(now)
            && self.outer_ignores.iter().chain(&self.ignore_files).all(is_same);
        let mut changed = Vec::new();
        if moved.contains(&true) || !same_rules || self.was_hindered {
            changed = self.walk();
            self.is_unsaved = true;
        }
        let reread = |file: FileId| {
            let stamp = platform::stamp(self.tree.path(file).as_ref())
                .and_then(|stamp| stamp.if_settled(now));
            let text = self.read_disk(file);
            (file, vouching(stamp, &text), text_hash(&text))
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

    /// Compares a complete index with the disk, and tells whether anything has changed.
    /// [`Index::catch_up`] reads that.
    pub fn refresh(&mut self) -> bool {
        let changed = self.find_changes();
        let has_changed = !changed.is_empty();
        locked(&self.sources).clear();
        self.shed();
        self.behind.extend(changed);
        has_changed
    }

    /// Makes the files of a request part of the index: each with its unsaved text, or with the text
    /// that the request read. The files of the request before return to what the disk has.
    /// [`Index::catch_up`] must follow.
    pub fn overlay(&mut self, files: &[Overlay]) {
        let mut buffers = FxHashMap::default();
        let mut named = FxHashSet::default();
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
        self.behind.extend(changed);
    }
}
