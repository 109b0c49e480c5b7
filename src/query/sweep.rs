//! Asking the linker about many files at once.

use crate::catalog::Catalog;
use crate::index::Index;
use crate::link::Linker;
use crate::model::{FileId, Role, Site, Table};
use rayon::prelude::*;

/// More than one share for each thread, so that a slow share does not leave the others idle.
/// Not many, because each evaluates the modules that all files import anew.
const SHARES_PER_THREAD: usize = 2;

/// Runs `visit` for each of `files`, in parallel, with a linker for each share of them.
pub fn for_each_file<T: Send>(
    index: &Index,
    files: &[FileId],
    visit: impl Fn(&Linker, FileId) -> Vec<T> + Sync,
) -> Vec<T> {
    index.read_all(files);
    let share = files.len().div_ceil(rayon::current_num_threads() * SHARES_PER_THREAD).max(1);
    let run = |files: &[FileId]| {
        let linker = Linker::new(index);
        files.iter().flat_map(|&file| visit(&linker, file)).collect::<Vec<T>>()
    };
    files.par_chunks(share).flat_map_iter(run).collect()
}

/// Whether a site defines something that crosses a border, as a `cdef` function does not.
pub fn is_listed(site: &Site) -> bool {
    site.key.table() != Table::Cython && site.role == Role::Definition
}

pub fn all_definitions(index: &Index) -> Vec<Site> {
    let native = index.read_native_files();
    let mut sites = for_each_file(index, &native, |linker, file| linker.definitions_in(file));
    sites.extend(Linker::new(index).evaluated_definitions());
    sites.retain(is_listed);
    sites.sort_by_key(|site| index.tree().order(site.file));
    sites
}
