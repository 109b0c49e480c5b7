//! Python packages that an installer has put into an environment.

use super::paths;
use super::read::read_source;
use crate::source::limits;
use std::collections::BTreeSet;

/// What Python and Debian call the directory of installed packages.
pub(super) const PACKAGE_DIRECTORIES: [&str; 2] = ["site-packages", "dist-packages"];

/// The directory of installed packages that `path` is or lies in.
pub(super) fn package_directory(path: &str) -> Option<&str> {
    paths::ancestors(path).find(|above| PACKAGE_DIRECTORIES.contains(&paths::file_name(above)))
}

pub fn is_installed(path: &str) -> bool {
    package_directory(path).is_some()
}

/// The files and directories at the top of `directory` that were installed together with
/// `relative`. For `shapes/circle.py` they may be `shapes` and `shapes_codegen`.
pub(super) fn installed_with(directory: &str, relative: &str) -> BTreeSet<String> {
    let top = top_of(relative);
    let mut entries = BTreeSet::from([top.to_owned()]);
    // A system's package manager writes no record, and then the package stands alone.
    let mut records = records(directory, top);
    if let Some(record) = records.find(|record| lists(record, relative)) {
        entries.extend(listed_paths(&record).map(|path| top_of(path).to_owned()));
    }
    // Scripts are listed as `../../../bin/tool`.
    entries.retain(|entry| {
        !matches!(entry.as_str(), "" | ".." | "__pycache__") && !entry.ends_with(".dist-info")
    });
    entries
}

fn top_of(relative: &str) -> &str {
    relative.split_once('/').map_or(relative, |(top, _)| top)
}

/// The text of each `NAME-VERSION.dist-info/RECORD`. An environment has hundreds, so they are read
/// on demand, and those whose name resembles `package` come first.
fn records(directory: &str, package: &str) -> impl Iterator<Item = String> {
    let entries = std::fs::read_dir(directory).into_iter().flatten().flatten();
    let mut names: Vec<String> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| name.ends_with(".dist-info"));
    let package = package.to_lowercase();
    names.sort_by_cached_key(|name| (!name.to_lowercase().contains(&package), name.clone()));
    names.into_iter().filter_map(move |name| {
        read_source(&paths::join(directory, &format!("{name}/RECORD")), limits::FILE_BYTES).ok()
    })
}

/// As `shapes/circle.py` in the line `shapes/circle.py,sha256=…,512`. A path with a comma is quoted.
fn listed_paths(record: &str) -> impl Iterator<Item = &str> {
    record.lines().filter_map(|line| match line.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => line.split(',').next(),
    })
}

/// Whether a record has the file `relative`, or a file in that directory.
fn lists(record: &str, relative: &str) -> bool {
    listed_paths(record).any(|path| paths::below(relative, path).is_some())
}
