//! Finding the root from a directory inside it.

use super::{CONFIG_FILE, paths, read_source};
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
    let narrow =
        || paths::ancestors(directory).take_while(|path| !is_too_wide(path, home.as_deref()));
    let configured = || paths::ancestors(directory).find(|path| holds(path, CONFIG_FILE));
    let repository = || {
        narrow()
            .filter(|path| holds(path, ".git"))
            .reduce(|inner, outer| if is_submodule(inner, outer) { outer } else { inner })
    };
    let unpacked =
        || narrow().filter(|path| BUILD_FILES.iter().any(|name| holds(path, name))).last();
    match configured().or_else(repository).or_else(unpacked) {
        Some(root) => (root.to_owned(), false),
        None => (directory.to_owned(), is_too_wide(directory, home.as_deref())),
    }
}

/// Whether the repository `inner` is a submodule of `outer`: `.gitmodules` lists it, or its `.git`
/// file points among the superproject's modules, where a linked worktree's points elsewhere.
fn is_submodule(inner: &str, outer: &str) -> bool {
    let read = |directory, name| {
        read_source(&paths::join(directory, name), limits::CONFIG_BYTES).unwrap_or_default()
    };
    let relative = paths::below(outer, inner);
    let lists_it = |line: &str| {
        line.split_once('=').is_some_and(|(key, path)| {
            key.trim() == "path" && Some(path.trim().trim_matches('"')) == relative
        })
    };
    let points_into_outer = |target: &str| {
        let target = paths::resolve_in(inner, target.trim()).unwrap_or_default();
        paths::below(&paths::join(outer, ".git/modules"), &target).is_some()
    };
    read(outer, ".gitmodules").lines().any(lists_it)
        || read(inner, ".git").strip_prefix("gitdir:").is_some_and(points_into_outer)
}
