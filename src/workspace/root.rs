//! Finding the root from a file or directory inside it.

use super::config::CONFIG_FILE;
use super::paths::EntryKind;
use super::read::read_source;
use super::{installed, paths};
use crate::source::limits;
use std::collections::BTreeSet;
use std::path::Path;

const BUILD_FILES: [&str; 4] = ["CMakeLists.txt", "Cargo.toml", "pyproject.toml", "setup.py"];

fn holds(directory: &str, name: &str) -> bool {
    Path::new(directory).join(name).exists()
}

/// Whether `directory` is the home directory, one above it, or the top of the disk.
pub(super) fn is_too_wide(directory: &str, home: Option<&str>) -> bool {
    paths::parent(directory) == directory
        || home.is_some_and(|home| paths::below(directory, home).is_some())
}

/// How much of a root is searched.
#[derive(Clone, Debug, PartialEq)]
pub enum RootExtent {
    Everything,
    /// Only the directory's own files. A stray file must not make us walk the home directory.
    OwnFiles,
    /// The root holds installed packages, and these files and directories in it are one
    /// distribution.
    Distribution(BTreeSet<String>),
}

impl RootExtent {
    /// Whether the entry of this name at the top of the root is searched.
    pub(super) fn takes(&self, name: &str, kind: EntryKind) -> bool {
        match self {
            RootExtent::Everything => true,
            RootExtent::OwnFiles => kind == EntryKind::File,
            RootExtent::Distribution(entries) => entries.contains(name),
        }
    }

    /// Tells two reaches apart. It goes into a snapshot's file name, so a change of the text would
    /// lose the snapshots that users have.
    pub(super) fn identity(&self) -> String {
        match self {
            RootExtent::Everything => "false".to_owned(),
            RootExtent::OwnFiles => "true".to_owned(),
            RootExtent::Distribution(entries) => format!("{entries:?}"),
        }
    }
}

#[derive(PartialEq)]
pub struct FoundRoot {
    pub path: String,
    pub reach: RootExtent,
}

impl FoundRoot {
    fn whole(path: &str) -> FoundRoot {
        FoundRoot { path: path.to_owned(), reach: RootExtent::Everything }
    }
}

/// The root around a file or a directory.
pub fn find_root(start: &str) -> FoundRoot {
    if let Some(installed) = installed_root(start) {
        return installed;
    }
    let directory = if Path::new(start).is_dir() { start } else { paths::parent(start) };
    if let Some(configured) = configured_root(directory) {
        return FoundRoot::whole(configured);
    }

    let home = paths::home();
    let candidates: Vec<&str> = paths::ancestors(directory)
        .take_while(|path| !is_too_wide(path, home.as_deref()))
        .collect();
    let root = repository(&candidates)
        .or_else(|| unpacked_project(&candidates))
        .or_else(|| working_directory(&candidates))
        .or(candidates.first().copied());
    match root {
        Some(root) => FoundRoot::whole(root),
        None => FoundRoot { path: directory.to_owned(), reach: RootExtent::OwnFiles },
    }
}

/// The root of a path in an installed package. An environment often lies inside a project, but is
/// no part of it, so only settings inside the package count.
pub(super) fn installed_root(start: &str) -> Option<FoundRoot> {
    let directory = installed::package_directory(start)?;
    let relative = paths::below(directory, start)?;
    if relative.is_empty() {
        return Some(FoundRoot::whole(directory));
    }
    if let Some(configured) = configured_root(start)
        && configured.len() > directory.len()
    {
        return Some(FoundRoot::whole(configured));
    }
    let entries = installed::installed_with(directory, relative);
    Some(FoundRoot { path: directory.to_owned(), reach: RootExtent::Distribution(entries) })
}

fn configured_root(start: &str) -> Option<&str> {
    paths::ancestors(start).find(|path| holds(path, CONFIG_FILE))
}

fn working_directory<'a>(candidates: &[&'a str]) -> Option<&'a str> {
    let here = paths::resolve(".").ok()?;
    candidates.iter().copied().find(|path| *path == here)
}

/// The innermost repository or, if that is a submodule, its superproject. Inner candidates come
/// first.
fn repository<'a>(candidates: &[&'a str]) -> Option<&'a str> {
    let repositories = candidates.iter().copied().filter(|path| holds(path, ".git"));
    repositories.reduce(|inner, outer| if is_submodule(inner, outer) { outer } else { inner })
}

/// The outermost directory with a build file, as in a source archive, which has no `.git`.
fn unpacked_project<'a>(candidates: &[&'a str]) -> Option<&'a str> {
    candidates.iter().copied().rfind(|path| BUILD_FILES.iter().any(|name| holds(path, name)))
}

/// Whether the repository `inner` is a submodule of `outer`.
fn is_submodule(inner: &str, outer: &str) -> bool {
    is_listed(inner, outer) || points_among_modules(inner, outer)
}

fn read_or_empty(directory: &str, name: &str) -> String {
    read_source(&paths::join(directory, name), limits::CONFIG_BYTES).unwrap_or_default()
}

/// As in `path = 3rdparty/dlpack`, in the `.gitmodules` of `outer`.
fn is_listed(inner: &str, outer: &str) -> bool {
    let Some(relative) = paths::below(outer, inner) else { return false };
    let modules = read_or_empty(outer, ".gitmodules");
    let mut settings = modules.lines().filter_map(|line| line.split_once('='));
    settings.any(|(key, value)| key.trim() == "path" && value.trim().trim_matches('"') == relative)
}

/// As in `gitdir: ../../.git/modules/dlpack`, in the `.git` file of `inner`. A linked worktree has
/// such a file too, but it points elsewhere.
fn points_among_modules(inner: &str, outer: &str) -> bool {
    let link = read_or_empty(inner, ".git");
    let Some(written) = link.strip_prefix("gitdir:") else { return false };
    let Ok(target) = paths::resolve_in(inner, written.trim()) else { return false };
    paths::below(&paths::join(outer, ".git/modules"), &target).is_some()
}
