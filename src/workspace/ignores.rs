//! Ignore files, with ripgrep's order of precedence.
//!
//! The patterns are matched by the `ignore` crate. Its walker is not used, because it waits for
//! ever on a FIFO named `.gitignore` and does not tell which files decided the walk.

use super::{paths, platform, read_source, root};
use crate::source::limits;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::path::Path;
use std::sync::Arc;

/// The ignore files that any directory may hold, the strongest first.
pub(super) const IGNORE_FILES: [&str; 3] = [".rgignore", ".ignore", ".gitignore"];
const GITIGNORE: usize = 2;
const GIT_EXCLUDE: usize = 3;
const GIT_GLOBAL: usize = 4;

/// The ignore files in force in one directory, each with its rank; outer ones come first.
#[derive(Clone, Default)]
pub(super) struct Ignores(Arc<Vec<(usize, Arc<Gitignore>)>>);

impl Ignores {
    /// The rules that reach `root` from outside it.
    pub fn above(root: &str) -> Ignores {
        outer_files(root)
            .iter()
            .fold(Ignores::default(), |ignores, (rank, base, file)| ignores.with(*rank, base, file))
    }

    /// These rules and those of `file`, whose patterns are relative to `base`.
    pub fn with(self, rank: usize, base: &str, file: &str) -> Ignores {
        let Ok(text) = read_source(file, limits::CONFIG_BYTES) else { return self };
        let mut builder = GitignoreBuilder::new(base);
        for line in text.lines() {
            // Git passes over a pattern that it cannot parse.
            let _ = builder.add_line(None, line);
        }
        let Some(patterns) = builder.build().ok().filter(|patterns| !patterns.is_empty()) else {
            return self;
        };
        let mut files = Vec::clone(&self.0);
        files
            .insert(files.partition_point(|(other, _)| *other >= rank), (rank, Arc::new(patterns)));
        Ignores(Arc::new(files))
    }

    /// The rules inside a nested repository, where the outer one's do not apply.
    pub fn in_repository(&self, directory: &str) -> Ignores {
        let kept = self.0.iter().filter(|(rank, _)| !matches!(*rank, GITIGNORE | GIT_EXCLUDE));
        Ignores(Arc::new(kept.cloned().collect())).with(
            GIT_EXCLUDE,
            directory,
            &exclude_file(directory),
        )
    }

    pub fn hides(&self, path: &str, is_directory: bool) -> bool {
        let mut verdicts =
            self.0.iter().rev().map(|(_, patterns)| patterns.matched(path, is_directory));
        match verdicts.find(|verdict| !verdict.is_none()) {
            Some(verdict) => verdict.is_ignore(),
            None => paths::file_name(path).starts_with('.'),
        }
    }
}

/// A repository's `info/exclude`, also where `.git` is a file that points elsewhere.
pub(super) fn exclude_file(repository: &str) -> String {
    let follow = |base: &str, file: &str, prefix: &str| {
        let text = read_source(&paths::join(base, file), limits::CONFIG_BYTES).ok()?;
        paths::resolve_in(base, text.strip_prefix(prefix)?.trim()).ok()
    };
    let git =
        follow(repository, ".git", "gitdir:").unwrap_or_else(|| paths::join(repository, ".git"));
    paths::join(&follow(&git, "commondir", "").unwrap_or(git), "info/exclude")
}

/// Rank, base and path of each ignore file above `root` that would apply, whether or not it exists.
fn outer_files(root: &str) -> Vec<(usize, String, String)> {
    let home = paths::home();
    let repository = paths::ancestors(root)
        .take_while(|path| *path == root || !root::is_too_wide(path, home.as_deref()))
        .find(|path| Path::new(path).join(".git").exists());
    let mut files = Vec::new();
    for directory in paths::ancestors(root).skip(1) {
        let in_repository =
            repository.is_some_and(|repository| paths::below(repository, directory).is_some());
        let ranks = 0..GITIGNORE + usize::from(in_repository);
        files.extend(
            ranks.map(|rank| {
                (rank, directory.to_owned(), paths::join(directory, IGNORE_FILES[rank]))
            }),
        );
    }
    files.reverse();
    if let Some(repository) = repository {
        let global = ignore::gitignore::gitconfig_excludes_path()
            .and_then(|path| platform::path_text(&path));
        files.extend(global.map(|path| (GIT_GLOBAL, repository.to_owned(), path)));
        files.push((GIT_EXCLUDE, repository.to_owned(), exclude_file(repository)));
    }
    files
}

/// The files outside `root` that decide what is ignored in it.
pub fn outer_ignore_files(root: &str) -> Vec<String> {
    outer_files(root).into_iter().map(|(_, _, file)| file).collect()
}
