//! Asking the linker about many files at once.

use crate::catalog::Catalog;
use crate::index::{Index, map_all};
use crate::model::{FileId, Role, Site, Table};
use crate::sema::{Evaluated, Sema};

/// The files that share a linker. Each linker evaluates anew the modules that all files import, but
/// one that lives long keeps much that it never needs again.
pub const FILES_PER_SHARE: usize = 32;

/// A share ends early once it has so many calls in Python, as a few large tests have.
const CALLS_PER_SHARE: usize = 8000;

/// Reads some files, and parts them into those that share a linker.
pub fn shares<'f>(index: &Index, files: &'f [FileId]) -> Vec<&'f [FileId]> {
    index.read_all(files);
    let (mut count, mut calls) = (0, 0);
    let is_last = |file: &FileId| {
        count += 1;
        calls += index.facts(*file).python.calls.all().len();
        let is_full = count == FILES_PER_SHARE || calls >= CALLS_PER_SHARE;
        if is_full {
            (count, calls) = (0, 0);
        }
        is_full
    };
    files.split_inclusive(is_last).collect()
}

/// Runs `visit` for each of `files`, in parallel, with a linker for each share of them.
pub fn for_each_file<T: Send>(
    index: &Index,
    files: &[FileId],
    known: Option<&Evaluated>,
    visit: impl Fn(&Sema, FileId) -> Vec<T> + Sync,
) -> Vec<T> {
    let run = |files: &&[FileId]| {
        let sema = Sema::knowing(index, known);
        files.iter().flat_map(|&file| visit(&sema, file)).collect::<Vec<T>>()
    };
    map_all(&shares(index, files), run).into_iter().flatten().collect()
}

/// Whether a site defines something that crosses a border, as a `cdef` function does not.
pub fn is_listed(site: &Site) -> bool {
    site.key.table() != Table::Cython && site.role == Role::Definition
}

pub fn all_definitions(index: &Index) -> Vec<Site> {
    let native = index.native_files();
    let sites =
        for_each_file(index, &native, None, |sema, file| sema.resolver.definitions_in(file));
    with_evaluated(index, sites, &Evaluated::of(index))
}

/// All definitions, given the `sites` of the native files and what Python defines.
pub fn with_evaluated(index: &Index, mut sites: Vec<Site>, evaluated: &Evaluated) -> Vec<Site> {
    sites.extend(Sema::new(index).resolver.evaluated_definitions(evaluated));
    sites.retain(is_listed);
    sites.sort_by_key(|site| index.tree().order(site.file));
    sites
}
