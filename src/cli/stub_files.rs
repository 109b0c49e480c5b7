//! Printing stubs, or bringing the files in a directory up to date with them.

use super::look::Look;
use super::status::{Status, complain};
use crate::model::{Failure, FailureCode};
use crate::query::{StubFile, seal_of};
use crate::source::decode_slice;
use crate::workspace::paths;
use crate::workspace::platform::{canonical, open_regular};
use std::collections::BTreeSet;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

/// Where the files go.
pub enum Destination<'d> {
    Directory(&'d str),
    /// Beside the Python sources, where each module would be once it is built.
    InPlace,
}

/// What stands at a stub's path.
enum Present {
    Nothing,
    /// A stub that ffinav wrote, with its checksum.
    Ours(String),
    Other,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Write,
    Remove,
}

struct Change<'c> {
    step: Step,
    path: PathBuf,
    text: &'c str,
}

fn present(path: &Path) -> io::Result<Present> {
    match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Present::Nothing),
        Ok(metadata) if !metadata.is_file() => return Ok(Present::Other),
        other => other?,
    };
    let mut bytes = Vec::new();
    open_regular(path)?.read_to_end(&mut bytes)?;
    Ok(seal_of(&decode_slice(&bytes)).map_or(Present::Other, |seal| Present::Ours(seal.to_owned())))
}

/// Whether a path stays below a directory, through whatever links are on the way.
fn stays_below(directory: &Path, path: &Path) -> io::Result<bool> {
    let mut on_the_way = path.ancestors().skip(1).take_while(|it| it.starts_with(directory));
    match on_the_way.find(|it| it.symlink_metadata().is_ok()) {
        Some(existing) => Ok(canonical(existing)?.starts_with(canonical(directory)?)),
        None => Ok(true),
    }
}

/// The module's stub in its other form: `_C/__init__.pyi` for `_C.pyi`, and the reverse.
fn rival_of(path: &Path) -> PathBuf {
    match path.parent() {
        Some(package) if path.ends_with("__init__.pyi") => package.with_extension("pyi"),
        _ => path.with_extension("").join("__init__.pyi"),
    }
}

/// The stubs that ffinav once wrote at or below a path.
fn ours_below(top: &Path) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(top).standard_filters(false).build().flatten();
    let stubs = walk
        .map(|entry| entry.into_path())
        .filter(|path| path.extension().is_some_and(|it| it == "pyi"));
    stubs.filter(|path| matches!(present(path), Ok(Present::Ours(_)))).collect()
}

fn apply(change: &Change) -> io::Result<()> {
    if change.step == Step::Remove {
        return std::fs::remove_file(&change.path);
    }
    let directory = change.path.parent().unwrap_or(&change.path);
    std::fs::create_dir_all(directory)?;
    // A temporary file is private, unless it is made as any other is.
    let mut file =
        tempfile::Builder::new().make_in(directory, |path| std::fs::File::create_new(path))?;
    file.write_all(change.text.as_bytes())?;
    file.persist(&change.path)?;
    Ok(())
}

fn shown(path: &Path) -> String {
    Look::plain().path(&path.to_string_lossy()).to_string()
}

fn failure(path: &Path, cause: impl std::fmt::Display) -> Failure {
    Failure::new(FailureCode::CannotWrite, format!("{} is not written: {cause}", shown(path)))
}

/// What has to change. `is_whole` says that the files are those of all modules, so that others are out of date.
fn plan<'c>(
    files: &'c [StubFile],
    destination: &Destination,
    is_whole: bool,
) -> Result<Vec<Change<'c>>, Failure> {
    let mut changes = Vec::new();
    let mut kept = BTreeSet::new();
    let mut searched = BTreeSet::new();
    let mut described_by_others: Vec<PathBuf> = Vec::new();
    let mut files = Vec::from_iter(files);
    // A package comes before its submodules.
    files.sort_by_key(|file| file.path.trim_end_matches("/__init__.pyi").trim_end_matches(".pyi"));
    for file in files {
        let directory = match destination {
            Destination::Directory(written) => PathBuf::from(paths::resolve(written)?),
            Destination::InPlace => PathBuf::from(&file.home),
        };
        let path = directory.join(&file.path);
        let module = if path.ends_with("__init__.pyi") { rival_of(&path) } else { path.clone() }
            .with_extension("");
        if described_by_others.iter().any(|it| module.starts_with(it)) {
            continue;
        }
        let in_trouble = |error: io::Error| failure(&path, error);
        if !stays_below(&directory, &path).map_err(in_trouble)? {
            return Err(failure(
                &path,
                format!("a link on its way leads out of {}", shown(&directory)),
            ));
        }
        let rival = rival_of(&path);
        let found = present(&path).map_err(in_trouble)?;
        let is_rival_other = matches!(present(&rival), Ok(Present::Other));
        if is_rival_other || matches!(found, Present::Other) {
            let other = if is_rival_other { &rival } else { &path };
            let Destination::InPlace = destination else {
                return Err(failure(other, "a person has written or changed it"));
            };
            complain(&format!(
                "ffinav: left {} as it is: a person has written or changed it",
                shown(other)
            ));
            described_by_others.push(module);
            continue;
        }
        let outermost =
            directory.join(file.path.split('/').next().unwrap_or_default()).with_extension("");
        let top = if is_whole { outermost } else { module };
        searched.extend([top.with_extension("pyi"), top]);
        if !matches!(&found, Present::Ours(seal) if Some(seal.as_str()) == seal_of(&file.text)) {
            changes.push(Change { step: Step::Write, path: path.clone(), text: &file.text });
        }
        kept.insert(path);
    }
    let is_real = |top: &&PathBuf| !top.is_symlink();
    let ours: BTreeSet<PathBuf> =
        searched.iter().filter(is_real).flat_map(|top| ours_below(top)).collect();
    let stale = ours.into_iter().filter(|it| {
        !kept.contains(it) && !described_by_others.iter().any(|other| it.starts_with(other))
    });
    changes.extend(stale.map(|path| Change { step: Step::Remove, path, text: "" }));
    Ok(changes)
}

/// Writes the files that differ or, if it is `only_checking`, names them.
pub fn update(
    files: &[StubFile],
    destination: &Destination,
    is_whole: bool,
    only_checking: bool,
) -> Result<Status, Failure> {
    let changes = plan(files, destination, is_whole)?;
    for change in &changes {
        if !only_checking {
            apply(change).map_err(|error| failure(&change.path, error))?;
        }
        let what = match (change.step, only_checking) {
            (Step::Write, false) => "wrote",
            (Step::Remove, false) => "removed",
            (Step::Write, true) => "out of date:",
            (Step::Remove, true) => "of no module:",
        };
        complain(&format!("ffinav: {what} {}", shown(&change.path)));
    }
    if changes.is_empty() {
        complain(if files.is_empty() {
            "ffinav: no native module found"
        } else {
            "ffinav: the stubs are up to date"
        });
    }
    Ok(if files.is_empty() || (only_checking && !changes.is_empty()) {
        Status::Nothing
    } else {
        Status::Success
    })
}

/// Prints each file under its name.
pub fn print(files: &[StubFile], output: &mut impl Write) -> io::Result<()> {
    for (number, file) in files.iter().enumerate() {
        if files.len() > 1 {
            writeln!(output, "{}# ==> {} <==", if number == 0 { "" } else { "\n" }, file.path)?;
        }
        output.write_all(file.text.as_bytes())?;
    }
    Ok(())
}
