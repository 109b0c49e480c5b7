//! A Git repository: where it is, and which files it tracks. Git itself is never run, since a
//! repository's settings can make it run anything.

use super::read::read_source;
use super::{paths, platform};
use crate::source::limits;
use gix_hash::Kind as HashKind;
use gix_index::decode::Options;
use std::path::Path;

/// The path that a small file such as `.git` or `commondir` holds after `prefix`.
fn pointer(directory: &str, file: &str, prefix: &str) -> Option<String> {
    let text = read_source(&paths::join(directory, file), limits::CONFIG_BYTES).ok()?;
    paths::resolve_in(directory, text.strip_prefix(prefix)?.trim()).ok()
}

/// In a submodule or a linked worktree, `.git` is a file such as `gitdir: ../.git/worktrees/a`.
fn git_directory(repository: &str) -> String {
    pointer(repository, ".git", "gitdir:").unwrap_or_else(|| paths::join(repository, ".git"))
}

/// A repository's `info/exclude`. A linked worktree shares that of the main one.
pub(super) fn exclude_file(repository: &str) -> String {
    let directory = git_directory(repository);
    let common = pointer(&directory, "commondir", "").unwrap_or(directory);
    paths::join(&common, "info/exclude")
}

/// The file in which a repository lists what it tracks.
pub(super) fn index_file(repository: &str) -> String {
    paths::join(&git_directory(repository), "index")
}

/// The top of the work tree that Git would find from a directory.
pub fn work_tree(directory: &str) -> Option<&str> {
    paths::ancestors(directory).find(|it| Path::new(&git_directory(it)).join("HEAD").is_file())
}

/// The files that a repository tracks, by their paths from its top.
pub(super) struct Tracked(gix_index::File);

impl Tracked {
    /// Nothing, if no file has been added yet. An error completes a sentence about the index file.
    pub fn read(index_file: &str) -> Result<Option<Tracked>, String> {
        // The library would wait for ever on a FIFO.
        if platform::open_regular(Path::new(index_file)).is_err() {
            return Ok(None);
        }
        let options = Options {
            thread_limit: Some(1),
            alloc_limit_bytes: Some(limits::REQUEST_BYTES),
            ..Options::default()
        };
        let skips_checksum = true;
        // Only the repository's settings say which hash it uses, and the wrong one fails at once.
        let read = |hash| gix_index::File::at(index_file, hash, skips_checksum, options);
        match read(HashKind::Sha1).or_else(|_| read(HashKind::Sha256)) {
            Ok(file) => Ok(Some(Tracked(file))),
            Err(_) => Err("is damaged, so ignored files are not known to be tracked".to_owned()),
        }
    }

    pub fn has(&self, file: &str) -> bool {
        self.0.entry_index_by_path(file.into()).is_ok()
    }

    /// Whether a directory is a submodule, or has a file below it whose path is wanted.
    pub fn has_below(&self, directory: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
        let below = self.0.prefixed_entries(format!("{directory}/").as_str().into());
        let mut paths = below.unwrap_or(&[]).iter().map(|entry| entry.path(&self.0));
        self.has(directory) || paths.any(|path| str::from_utf8(path).is_ok_and(&is_wanted))
    }
}
