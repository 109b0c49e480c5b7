//! Listing the source files under the roots, in parallel.

use super::config::Config;
use super::ignores::{IGNORE_FILES, IgnoreFile, Ignores, outer_files};
use super::paths::{self, EntryKind};
use super::platform::{self, Stamp};
use super::read::Unreadable;
use super::root::RootExtent;
use super::roots::{Root, Workspace};
use crate::source::{Language, limits};
use std::fs::FileType;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};

/// One directory's source files.
pub struct Listed {
    pub path: String,
    /// Taken before the directory was read, and only on request.
    pub stamp: Option<Stamp>,
    pub in_submodule: bool,
    pub files: Vec<(String, Language)>,
}

#[derive(Default)]
pub struct Listing {
    /// Sorted by path.
    pub directories: Vec<Listed>,
    /// The ignore files inside the roots, each with a stamp from before it was read.
    pub ignore_files: Vec<(String, Option<Stamp>)>,
    pub warnings: Vec<String>,
    /// The system refused a directory or an ignore file.
    pub was_hindered: bool,
}

struct Walk<'a> {
    workspace: &'a Workspace,
    stamps: bool,
    entries: AtomicUsize,
    listing: Mutex<Listing>,
}

/// Symbolic links are not followed, and only regular files are listed.
pub fn walk(workspace: &Workspace, stamps: bool) -> Listing {
    let walk = Walk { workspace, stamps, entries: AtomicUsize::new(0), listing: Mutex::default() };
    rayon::scope(|scope| {
        for root in &workspace.roots {
            let mut ignores = Ignores::default();
            for file in outer_files(&root.path) {
                walk.add_rules(&file, &mut ignores);
            }
            walk.visit(scope, root.path.clone(), Inherited { root, ignores, in_submodule: false });
        }
    });
    let mut listing = walk.listing.into_inner().expect("no walker panics");
    if walk.entries.into_inner() > limits::WALK_ENTRIES {
        let limit = limits::WALK_ENTRIES;
        listing
            .warnings
            .push(format!("the walk stopped at the limit of {limit} entries; set a narrower root"));
    }
    listing.directories.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    listing.ignore_files.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    listing.warnings.sort_unstable();
    listing.warnings.dedup();
    listing
}

/// What a directory holds, before ignore rules apply.
#[derive(Default)]
struct Entries {
    files: Vec<(String, Language)>,
    directories: Vec<String>,
    ignore_files: Vec<IgnoreFile>,
    is_repository: bool,
}

impl Entries {
    fn add(&mut self, directory: &str, name: String, file_type: FileType) {
        if name == ".git" {
            self.is_repository = true;
        } else if file_type.is_dir() {
            self.directories.push(name);
        } else if let Some((_, rank)) = IGNORE_FILES.iter().find(|(known, _)| *known == name) {
            self.ignore_files.push(IgnoreFile::in_directory(directory, &name, *rank));
        } else if file_type.is_file()
            && let Some(language) = Language::of(&name)
        {
            self.files.push((name, language));
        }
    }

    /// Keeps what a root takes from its own directory.
    fn keep_within(&mut self, reach: &RootExtent) {
        self.files.retain(|(name, _)| reach.takes(name, EntryKind::File));
        self.directories.retain(|name| reach.takes(name, EntryKind::Directory));
    }

    /// The paths of the files and directories, without those whose names hide them.
    fn visible(&self, directory: &str) -> Vec<(String, EntryKind)> {
        let files = self.files.iter().map(|(name, _)| (name, EntryKind::File));
        let directories = self.directories.iter().map(|name| (name, EntryKind::Directory));
        let visible = files.chain(directories).filter(|(name, _)| !name.starts_with('.'));
        visible.map(|(name, kind)| (paths::join(directory, name), kind)).collect()
    }
}

/// What a directory hands on to those in it.
#[derive(Clone)]
struct Inherited<'a> {
    root: &'a Root,
    ignores: Ignores,
    in_submodule: bool,
}

impl Inherited<'_> {
    fn wants(&self, path: &str, kind: EntryKind) -> bool {
        let config = &self.root.config;
        if is_excluded(config, path, kind) || self.ignores.hides(path, kind) {
            return false;
        }
        // Any directory may hold a file that is included.
        kind == EntryKind::Directory || is_included(config, path)
    }
}

fn is_excluded(config: &Config, path: &str, kind: EntryKind) -> bool {
    let Some(exclude) = &config.exclude else { return false };
    exclude.matched(path, kind == EntryKind::Directory).is_ignore()
}

fn is_included(config: &Config, file: &str) -> bool {
    let Some(include) = &config.include else { return true };
    // The patterns are matched as an ignore file's are, so "ignore" means that one fits.
    include.matched_path_or_any_parents(file, false).is_ignore()
}

impl<'a> Walk<'a> {
    fn listing(&self) -> MutexGuard<'_, Listing> {
        self.listing.lock().expect("no walker panics")
    }

    fn warn(&self, warning: String) {
        self.listing().warnings.push(warning);
    }

    fn stamp(&self, path: &str) -> Option<Stamp> {
        if self.stamps { platform::stamp(Path::new(path)) } else { None }
    }

    /// Warns of what cannot be read, unless it is not there.
    fn pass_over(&self, path: &str, error: &Unreadable) {
        if !error.is_missing() {
            self.warn(format!("{path} {}", error.reason()));
            self.listing().was_hindered |= matches!(error, Unreadable::Io(_));
        }
    }

    fn add_rules(&self, file: &IgnoreFile, ignores: &mut Ignores) {
        if let Err(error) = ignores.add(file) {
            self.pass_over(&file.path, &error);
        }
    }

    /// Reads an ignore file, and records that the walk depends on it.
    fn obey(&self, file: IgnoreFile, ignores: &mut Ignores) {
        let stamp = self.stamp(&file.path);
        self.add_rules(&file, ignores);
        self.listing().ignore_files.push((file.path, stamp));
    }

    fn is_root(&self, path: &str) -> bool {
        self.workspace.roots.iter().any(|root| root.path == path)
    }

    fn read_entries(&self, path: &str) -> io::Result<Entries> {
        let mut entries = Entries::default();
        let mut count = 0;
        for entry in std::fs::read_dir(path)? {
            count += 1;
            let entry = entry?;
            let Ok(file_type) = entry.file_type() else { continue };
            match entry.file_name().into_string() {
                Ok(name) => entries.add(path, name, file_type),
                Err(name) => {
                    let name = name.to_string_lossy();
                    if file_type.is_dir() || Language::of(&name).is_some() {
                        let path = paths::join(path, &name);
                        self.warn(format!("{path} has a name that is not UTF-8"));
                    }
                }
            }
        }
        self.entries.fetch_add(count, Ordering::Relaxed);
        Ok(entries)
    }

    fn enter_root(&self, entries: &mut Entries, inherited: &mut Inherited) {
        entries.keep_within(&inherited.root.reach);
        let visible = entries.visible(&inherited.root.path);
        // The outer rules are judged first, so that the root keeps its own if those give way.
        inherited.ignores.give_way_to_root(&visible);
        for file in entries.ignore_files.drain(..) {
            self.obey(file, &mut inherited.ignores);
        }
        inherited.ignores.give_way_to_root(&visible);
    }

    fn enter_directory(&self, path: &str, entries: &mut Entries, inherited: &mut Inherited) {
        if entries.is_repository {
            inherited.in_submodule = true;
            inherited.ignores.leave_repository();
            self.obey(IgnoreFile::exclude_of(path), &mut inherited.ignores);
        }
        for file in entries.ignore_files.drain(..) {
            self.obey(file, &mut inherited.ignores);
        }
    }

    fn visit<'s>(&'s self, scope: &rayon::Scope<'s>, path: String, mut inherited: Inherited<'a>) {
        if self.entries.load(Ordering::Relaxed) > limits::WALK_ENTRIES {
            return;
        }
        let stamp = self.stamp(&path);
        let mut entries = self.read_entries(&path).unwrap_or_else(|error| {
            self.pass_over(&path, &Unreadable::Io(error));
            Entries::default()
        });

        if path == inherited.root.path {
            self.enter_root(&mut entries, &mut inherited);
        } else {
            self.enter_directory(&path, &mut entries, &mut inherited);
        }

        for name in &entries.directories {
            let inner = paths::join(&path, name);
            // A root inside another is walked once, with its own settings.
            if inherited.wants(&inner, EntryKind::Directory) && !self.is_root(&inner) {
                let inherited = inherited.clone();
                scope.spawn(move |scope| self.visit(scope, inner, inherited));
            }
        }

        let mut files = entries.files;
        files.retain(|(name, _)| inherited.wants(&paths::join(&path, name), EntryKind::File));
        files.sort_unstable();
        let in_submodule = inherited.in_submodule;
        self.listing().directories.push(Listed { path, stamp, in_submodule, files });
    }
}
