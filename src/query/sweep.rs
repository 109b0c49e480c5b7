//! Asking the linker about many files at once.

use crate::catalog::Catalog;
use crate::index::{Index, map_all};
use crate::link::{Evaluated, Linker};
use crate::model::{FileId, Role, Site, Table};

/// The files that share a linker. Each linker evaluates anew the modules that all files import, but
/// one that lives long keeps much that it never needs again.
pub const FILES_PER_SHARE: usize = 32;

/// Runs `visit` for each of `files`, in parallel, with a linker for each share of them.
pub fn for_each_file<T: Send>(
    index: &Index,
    files: &[FileId],
    known: Option<&Evaluated>,
    visit: impl Fn(&Linker, FileId) -> Vec<T> + Sync,
) -> Vec<T> {
    index.read_all(files);
    let run = |files: &&[FileId]| {
        let linker = Linker::knowing(index, known);
        files.iter().flat_map(|&file| visit(&linker, file)).collect::<Vec<T>>()
    };
    let shares: Vec<&[FileId]> = files.chunks(FILES_PER_SHARE).collect();
    map_all(&shares, run).into_iter().flatten().collect()
}

/// Whether a site defines something that crosses a border, as a `cdef` function does not.
pub fn is_listed(site: &Site) -> bool {
    site.key.table() != Table::Cython && site.role == Role::Definition
}

pub fn all_definitions(index: &Index) -> Vec<Site> {
    let native = index.native_files();
    let sites = for_each_file(index, &native, None, |linker, file| linker.definitions_in(file));
    with_evaluated(index, sites, &Evaluated::of(index))
}

/// All definitions, given the `sites` of the native files and what Python defines.
pub fn with_evaluated(index: &Index, mut sites: Vec<Site>, evaluated: &Evaluated) -> Vec<Site> {
    sites.extend(Linker::new(index).evaluated_definitions(evaluated));
    sites.retain(is_listed);
    sites.sort_by_key(|site| index.tree().order(site.file));
    sites
}
