//! Listing the source files under the roots, in parallel.

use super::config::Config;
use super::git::{self, Tracked};
use super::ignores::{Hider, IGNORE_FILES, IgnoreFile, Ignores, outer_files, repository_of};
use super::installed;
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
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

/// What a walk lists.
#[derive(Clone, Copy, PartialEq)]
pub enum Purview {
    Sources,
    /// The same, with the stamps that show later whether the list still holds.
    StampedSources,
    /// Every file that Git tracks or would track, in any language and whatever the settings say.
    /// Installed packages are left out, unless they are the first root.
    AllFiles,
}

/// One directory's source files.
pub struct Listed {
    pub path: String,
    /// Taken before the directory was read, and only on request.
    pub stamp: Option<Stamp>,
    pub in_submodule: bool,
    pub files: Vec<(String, Language)>,
    /// For [`Purview::AllFiles`], the files in no language that is read.
    pub others: Vec<String>,
}

#[derive(Default)]
pub struct Listing {
    /// Sorted by path.
    pub directories: Vec<Listed>,
    /// The ignore files inside the roots and Git's lists of tracked files, each with a stamp from before it was read.
    pub ignore_files: Vec<(String, Option<Stamp>)>,
    pub warnings: Vec<String>,
    /// The system refused a directory or an ignore file.
    pub was_hindered: bool,
}

struct Walk<'a> {
    workspace: &'a Workspace,
    purview: Purview,
    entries: AtomicUsize,
    listing: Mutex<Listing>,
}

/// Symbolic links are not followed, and only regular files are listed.
pub fn walk(workspace: &Workspace, purview: Purview) -> Listing {
    let walk = Walk { workspace, purview, entries: AtomicUsize::new(0), listing: Mutex::default() };
    rayon::scope(|scope| {
        for (number, root) in workspace.roots.iter().enumerate() {
            let is_installed = installed::package_directory(&root.path).is_some();
            if is_installed && number > 0 && purview == Purview::AllFiles {
                continue;
            }
            let mut ignores = Ignores::default();
            for file in outer_files(&root.path) {
                walk.add_rules(&file, &mut ignores);
            }
            let repository =
                repository_of(&root.path).filter(|_| !is_installed).map(Repository::at);
            let inherited =
                Inherited { root, ignores, repository, is_ignored: false, in_submodule: false };
            walk.visit(scope, root.path.clone(), inherited);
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
    others: Vec<String>,
    directories: Vec<String>,
    ignore_files: Vec<IgnoreFile>,
    is_repository: bool,
}

impl Entries {
    fn add(&mut self, directory: &str, name: String, file_type: FileType, purview: Purview) {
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
        } else if file_type.is_file() && purview == Purview::AllFiles {
            self.others.push(name);
        }
    }

    /// Keeps what a root takes from its own directory.
    fn keep_within(&mut self, reach: &RootExtent) {
        self.files.retain(|(name, _)| reach.takes(name, EntryKind::File));
        self.others.retain(|name| reach.takes(name, EntryKind::File));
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

/// A repository's list of files, which is read only if the walk meets something hidden.
struct Repository {
    top: String,
    tracked: OnceLock<Option<Tracked>>,
}

impl Repository {
    fn at(top: &str) -> Arc<Repository> {
        Arc::new(Repository { top: top.to_owned(), tracked: OnceLock::new() })
    }
}

/// What a directory hands on to those in it.
#[derive(Clone)]
struct Inherited<'a> {
    root: &'a Root,
    ignores: Ignores,
    repository: Option<Arc<Repository>>,
    /// It is hidden, and is entered only for the files that Git tracks.
    is_ignored: bool,
    in_submodule: bool,
}

/// Whether the walk takes a file or enters a directory.
#[derive(PartialEq)]
enum Admission {
    Refused,
    Shown,
    Tracked,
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
        if self.purview == Purview::StampedSources {
            platform::stamp(Path::new(path))
        } else {
            None
        }
    }

    fn admit(&self, inherited: &Inherited, path: &str, kind: EntryKind) -> Admission {
        let config = &inherited.root.config;
        let wants_all = self.purview == Purview::AllFiles;
        // Any directory may hold a file that is included.
        let is_configured = !is_excluded(config, path, kind)
            && (kind == EntryKind::Directory || is_included(config, path));
        if !is_configured && !wants_all {
            return Admission::Refused;
        }
        let is_shown = match inherited.ignores.hider(path, kind) {
            Some(Hider::User) if !wants_all => return Admission::Refused,
            None | Some(Hider::User) => true,
            // An untracked directory such as `.venv` is no part of the project.
            Some(Hider::Dot) => wants_all && kind == EntryKind::File,
            Some(Hider::Git) => false,
        };
        if is_shown && !inherited.is_ignored {
            Admission::Shown
        } else if inherited.repository.as_ref().is_some_and(|it| self.is_tracked(it, path, kind)) {
            Admission::Tracked
        } else {
            Admission::Refused
        }
    }

    /// Whether Git tracks a file, or a wanted file below a directory.
    fn is_tracked(&self, repository: &Repository, path: &str, kind: EntryKind) -> bool {
        let read = || {
            let index_file = git::index_file(&repository.top);
            let stamp = self.stamp(&index_file);
            let tracked = Tracked::read(&index_file).unwrap_or_else(|reason| {
                self.warn(format!("{index_file} {reason}"));
                None
            });
            self.listing().ignore_files.push((index_file, stamp));
            tracked
        };
        let Some(tracked) = repository.tracked.get_or_init(read) else { return false };
        let Some(relative) = paths::below(&repository.top, path) else { return false };
        let is_wanted =
            |file: &str| self.purview == Purview::AllFiles || Language::of(file).is_some();
        match kind {
            EntryKind::File => tracked.has(relative),
            EntryKind::Directory => tracked.has_below(relative, is_wanted),
        }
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
                Ok(name) => entries.add(path, name, file_type, self.purview),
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
            inherited.repository = Some(Repository::at(path));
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
            let admission = self.admit(&inherited, &inner, EntryKind::Directory);
            if admission != Admission::Refused && !self.is_root(&inner) {
                let is_ignored = admission == Admission::Tracked;
                let inherited = Inherited { is_ignored, ..inherited.clone() };
                scope.spawn(move |scope| self.visit(scope, inner, inherited));
            }
        }

        let is_taken = |name: &String| {
            self.admit(&inherited, &paths::join(&path, name), EntryKind::File) != Admission::Refused
        };
        let Entries { mut files, mut others, .. } = entries;
        files.retain(|(name, _)| is_taken(name));
        others.retain(is_taken);
        files.sort_unstable();
        let in_submodule = inherited.in_submodule;
        self.listing().directories.push(Listed { path, stamp, in_submodule, files, others });
    }
}
