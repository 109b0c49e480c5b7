//! Finding the root from a directory inside it.

use super::config::CONFIG_FILE;
use super::paths;
use super::read::read_source;
use crate::source::limits;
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

/// The root around `directory`, and whether it is too wide to search below its own files.
pub fn find_root(directory: &str) -> (String, bool) {
    let home = paths::home();
    if let Some(configured) = paths::ancestors(directory).find(|path| holds(path, CONFIG_FILE)) {
        return (configured.to_owned(), false);
    }
    let candidates: Vec<&str> = paths::ancestors(directory)
        .take_while(|path| !is_too_wide(path, home.as_deref()))
        .collect();
    match repository(&candidates).or_else(|| unpacked_project(&candidates)) {
        Some(root) => (root.to_owned(), false),
        None => (directory.to_owned(), is_too_wide(directory, home.as_deref())),
    }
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
