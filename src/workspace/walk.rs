//! Listing the source files under the roots, in parallel.

use super::ignores::{IGNORE_FILES, Ignores, exclude_file};
use super::platform::{self, Stamp};
use super::{Root, Workspace, paths};
use crate::source::{Language, limits};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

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
            walk.visit(scope, root, root.path.clone(), Ignores::above(&root.path), false);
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
    listing
}

/// What a directory holds, before ignore rules apply.
#[derive(Default)]
struct Entries {
    files: Vec<(String, Language)>,
    directories: Vec<String>,
    ignore_files: [bool; IGNORE_FILES.len()],
    is_repository: bool,
}

impl<'a> Walk<'a> {
    fn record(&self, change: impl FnOnce(&mut Listing)) {
        change(&mut self.listing.lock().expect("no walker panics"));
    }

    fn stamp(&self, path: &str) -> Option<Stamp> {
        self.stamps.then(|| platform::stamp(Path::new(path))).flatten()
    }

    fn watch(&self, file: String) {
        let stamp = self.stamp(&file);
        self.record(|listing| listing.ignore_files.push((file, stamp)));
    }

    fn entries(&self, path: &str) -> std::io::Result<Entries> {
        let (mut entries, mut count) = (Entries::default(), 0);
        for entry in std::fs::read_dir(path)? {
            count += 1;
            let entry = entry?;
            let Ok(file_type) = entry.file_type() else { continue };
            let name = match entry.file_name().into_string() {
                Ok(name) => name,
                Err(name) => {
                    let name = name.to_string_lossy();
                    if file_type.is_dir() || Language::of(&name).is_some() {
                        let warning =
                            format!("{} has a name that is not UTF-8", paths::join(path, &name));
                        self.record(|listing| listing.warnings.push(warning));
                    }
                    continue;
                }
            };
            if name == ".git" {
                entries.is_repository = true;
            } else if file_type.is_dir() {
                entries.directories.push(name);
            } else if let Some(rank) = IGNORE_FILES.iter().position(|file| *file == name) {
                entries.ignore_files[rank] = true;
            } else if let Some(language) = Language::of(&name).filter(|_| file_type.is_file()) {
                entries.files.push((name, language));
            }
        }
        self.entries.fetch_add(count, Ordering::Relaxed);
        Ok(entries)
    }

    fn visit<'s>(
        &'s self,
        scope: &rayon::Scope<'s>,
        root: &'a Root,
        path: String,
        mut ignores: Ignores,
        mut in_submodule: bool,
    ) {
        if self.entries.load(Ordering::Relaxed) > limits::WALK_ENTRIES {
            return;
        }
        let stamp = self.stamp(&path);
        let mut entries = self.entries(&path).unwrap_or_else(|error| {
            if error.kind() != std::io::ErrorKind::NotFound {
                self.record(|listing| {
                    listing.warnings.push(format!("{path} cannot be read: {error}"))
                });
            }
            Entries::default()
        });
        if entries.is_repository && path != root.path {
            in_submodule = true;
            self.watch(exclude_file(&path));
            ignores = ignores.in_repository(&path);
        }
        for (rank, name) in
            IGNORE_FILES.iter().enumerate().filter(|(rank, _)| entries.ignore_files[*rank])
        {
            let file = paths::join(&path, name);
            self.watch(file.clone());
            ignores = ignores.with(rank, &path, &file);
        }
        let config = &root.config;
        let is_wanted = |path: &str, is_directory: bool| {
            !config
                .exclude
                .as_ref()
                .is_some_and(|exclude| exclude.matched(path, is_directory).is_ignore())
                && !ignores.hides(path, is_directory)
        };
        for name in entries.directories.iter().filter(|_| !root.shallow) {
            let inner = paths::join(&path, name);
            if is_wanted(&inner, true)
                && !self.workspace.roots.iter().any(|other| other.path == inner)
            {
                let ignores = ignores.clone();
                scope.spawn(move |scope| self.visit(scope, root, inner, ignores, in_submodule));
            }
        }
        entries.files.retain(|(name, _)| {
            let file = paths::join(&path, name);
            is_wanted(&file, false)
                && config
                    .include
                    .as_ref()
                    .is_none_or(|only| only.matched_path_or_any_parents(&file, false).is_ignore())
        });
        entries.files.sort_unstable();
        self.record(|listing| {
            listing.directories.push(Listed { path, stamp, in_submodule, files: entries.files })
        });
    }
}
