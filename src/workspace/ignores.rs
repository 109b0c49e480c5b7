//! Ignore files, with ripgrep's order of precedence.
//!
//! The patterns are matched by the `ignore` crate. Its walker is not used, because it waits for
//! ever on a FIFO named `.gitignore` and does not tell which files decided the walk.

use super::paths::EntryKind;
use super::read::{Unreadable, read_source};
use super::{git, installed, paths, platform, root};
use crate::source::limits;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::path::Path;
use std::sync::Arc;

/// The kinds of ignore file, the weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    GitGlobal,
    GitExclude,
    Gitignore,
    Ignore,
    Rgignore,
}

/// Why a path is hidden.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hider {
    /// One of Git's patterns, which says nothing of a file that Git tracks.
    Git,
    /// `.ignore` or `.rgignore`, which are there to hide what Git tracks.
    User,
    Dot,
}

/// The ignore files that any directory may hold.
pub(super) const IGNORE_FILES: [(&str, Rank); 3] =
    [(".rgignore", Rank::Rgignore), (".ignore", Rank::Ignore), (".gitignore", Rank::Gitignore)];

/// An ignore file, which need not exist.
pub(super) struct IgnoreFile {
    pub rank: Rank,
    /// The directory that its patterns are relative to.
    pub base: String,
    pub path: String,
}

impl IgnoreFile {
    pub fn in_directory(directory: &str, name: &str, rank: Rank) -> IgnoreFile {
        IgnoreFile { rank, base: directory.to_owned(), path: paths::join(directory, name) }
    }

    /// A repository's `info/exclude`.
    pub fn exclude_of(repository: &str) -> IgnoreFile {
        let path = git::exclude_file(repository);
        IgnoreFile { rank: Rank::GitExclude, base: repository.to_owned(), path }
    }

    fn patterns(&self, text: &str) -> Option<Gitignore> {
        let mut builder = GitignoreBuilder::new(&self.base);
        for line in text.lines() {
            // Git passes over a pattern that it cannot parse.
            let _ = builder.add_line(None, line);
        }
        builder.build().ok().filter(|patterns| !patterns.is_empty())
    }
}

#[derive(Clone)]
struct RankedPatterns {
    rank: Rank,
    patterns: Arc<Gitignore>,
}

/// The rules in force in one directory. A later layer overrides an earlier one: they are sorted by
/// rank, and within a rank the outer directory comes first.
#[derive(Clone, Default)]
pub(super) struct Ignores {
    layers: Arc<Vec<RankedPatterns>>,
}

impl Ignores {
    pub fn add(&mut self, file: &IgnoreFile) -> Result<(), Unreadable> {
        let text = read_source(&file.path, limits::CONFIG_BYTES)?;
        if let Some(patterns) = file.patterns(&text) {
            let layers = Arc::make_mut(&mut self.layers);
            let position = layers.partition_point(|layer| layer.rank <= file.rank);
            layers
                .insert(position, RankedPatterns { rank: file.rank, patterns: Arc::new(patterns) });
        }
        Ok(())
    }

    /// Drops a repository's rules, which do not apply inside a nested one.
    pub fn leave_repository(&mut self) {
        Arc::make_mut(&mut self.layers)
            .retain(|layer| !matches!(layer.rank, Rank::Gitignore | Rank::GitExclude));
    }

    /// Drops all rules if one file of them hides every one of a root's `entries`, as the `*` in an
    /// environment's `.gitignore` does. Whoever chose that root wants it read.
    pub fn give_way_to_root(&mut self, entries: &[(String, EntryKind)]) {
        let hides_all = |layer: &RankedPatterns| {
            entries.iter().all(|(path, kind)| {
                let is_directory = *kind == EntryKind::Directory;
                layer.patterns.matched_path_or_any_parents(path, is_directory).is_ignore()
            })
        };
        if self.layers.iter().any(hides_all) {
            *self = Ignores::default();
        }
    }

    /// Who hides a path. A name that starts with a dot is hidden too, unless a rule such as
    /// `!.github` shows it.
    pub fn hider(&self, path: &str, kind: EntryKind) -> Option<Hider> {
        for layer in self.layers.iter().rev() {
            let verdict = layer.patterns.matched(path, kind == EntryKind::Directory);
            if !verdict.is_none() {
                let hider = if layer.rank < Rank::Ignore { Hider::Git } else { Hider::User };
                return verdict.is_ignore().then_some(hider);
            }
        }
        paths::file_name(path).starts_with('.').then_some(Hider::Dot)
    }
}

/// The repository whose rules hold in a root.
pub(super) fn repository_of(root: &str) -> Option<&str> {
    let home = paths::home();
    paths::ancestors(root)
        .take_while(|path| *path == root || !root::is_too_wide(path, home.as_deref()))
        .find(|path| Path::new(path).join(".git").exists())
}

/// Each ignore file above `root` that would apply, whether or not it exists; outer ones come first.
pub(super) fn outer_files(root: &str) -> Vec<IgnoreFile> {
    // A project's rules, such as `*.c` or `include/`, say nothing of the packages that it installs.
    if installed::package_directory(root).is_some() {
        return Vec::new();
    }
    let repository = repository_of(root);
    let mut files = Vec::new();
    for directory in paths::ancestors(root).skip(1) {
        let is_in_repository =
            repository.is_some_and(|repository| paths::below(repository, directory).is_some());
        for (name, rank) in IGNORE_FILES {
            if rank != Rank::Gitignore || is_in_repository {
                files.push(IgnoreFile::in_directory(directory, name, rank));
            }
        }
    }
    files.reverse();
    let Some(repository) = repository else { return files };
    let global = ignore::gitignore::gitconfig_excludes_path();
    if let Some(path) = global.and_then(|path| platform::path_text(&path)) {
        files.push(IgnoreFile { rank: Rank::GitGlobal, base: repository.to_owned(), path });
    }
    files.push(IgnoreFile::exclude_of(repository));
    files
}

/// The files outside `root` that decide what is ignored in it.
pub fn outer_ignore_files(root: &str) -> Vec<String> {
    outer_files(root).into_iter().map(|file| file.path).collect()
}
