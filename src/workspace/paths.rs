//! Paths as strings.

use super::platform;
use crate::model::{Failure, FailureCode};
use std::path::{Component, Path, PathBuf};

/// What an entry of a directory is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum EntryKind {
    File,
    Directory,
}

pub fn join(directory: &str, name: &str) -> String {
    let separator = if directory.ends_with('/') { "" } else { "/" };
    [directory, separator, name].concat()
}

/// The top of a disk, as in `/` or `C:/`, keeps its slash and is its own parent.
pub fn parent(path: &str) -> &str {
    match path.rsplit_once('/') {
        Some((directory, _)) if directory.contains('/') => directory,
        Some((directory, _)) => &path[..=directory.len()],
        None => path,
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `directory` and every directory above it.
pub fn ancestors(directory: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(directory), |&path| {
        let above = parent(path);
        if above == path { None } else { Some(above) }
    })
}

/// `path` relative to `directory`, if it is that directory or lies in it.
pub fn below<'a>(directory: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(directory.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// How many leading components two paths share.
pub fn closeness(a: &str, b: &str) -> usize {
    a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count()
}

pub fn home() -> Option<String> {
    let home = etcetera::home_dir().ok()?;
    platform::path_text(&platform::canonical(&home).unwrap_or(home))
}

/// The real path of what a user wrote, relative to the working directory. It need not exist.
pub fn resolve(written: &str) -> Result<String, Failure> {
    resolve_in(".", written)
}

pub fn resolve_in(base: &str, written: &str) -> Result<String, Failure> {
    let path = match (written.strip_prefix("~/"), etcetera::home_dir()) {
        (Some(rest), Ok(home)) => home.join(rest),
        _ => Path::new(base).join(written),
    };
    let fail = |cause: String| {
        Failure::new(FailureCode::NoSuchFile, format!("cannot use the path {written}: {cause}"))
    };
    let absolute = std::path::absolute(path).map_err(|error| fail(error.to_string()))?;
    platform::path_text(&real(&absolute)).ok_or_else(|| fail("it is not UTF-8".to_owned()))
}

/// Resolves the part of `path` that exists, and tidies the rest.
fn real(path: &Path) -> PathBuf {
    let existing =
        path.ancestors().find_map(|start| Some((start, platform::canonical(start).ok()?)));
    let Some((start, mut real)) = existing else { return path.to_owned() };
    for component in path.strip_prefix(start).unwrap_or(path).components() {
        match component {
            Component::ParentDir => {
                real.pop();
            }
            Component::Normal(name) => real.push(name),
            _ => {}
        }
    }
    real
}

/// `relative` under `directory`, with `.` and `..` removed and no look at the disk.
pub fn join_tidy(directory: &str, relative: &str) -> String {
    relative.split('/').fold(directory.to_owned(), |path, part| match part {
        "" | "." => path,
        ".." => parent(&path).to_owned(),
        _ => join(&path, part),
    })
}

/// As `/src/include/tvm/ir` ends with `tvm/ir`, and not with `m/ir`.
pub fn ends_with(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|rest| rest.ends_with('/'))
}
