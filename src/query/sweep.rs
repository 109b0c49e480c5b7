//! Asking the semantic layer about many files at once.

use crate::catalog::Catalog;
use crate::index::{Index, map_in_turn};
use crate::model::{FileId, Role, Site, Table};
use crate::sema::{Evaluated, Sema};

/// Up to so many files are few enough to search for what each of them needs.
pub const FEW_FILES: usize = 32;

/// Runs `visit` for each of `files`, as [`map_with_sema`] does.
pub fn map_files<T: Send>(
    index: &Index,
    files: &[FileId],
    known: Option<&Evaluated>,
    visit: impl Fn(&Sema, FileId) -> T + Sync,
) -> Vec<T> {
    index.read_all(files);
    if files.len() > FEW_FILES {
        return map_with_sema(index, files, known, |sema, file| visit(sema, *file));
    }
    // A search takes all threads itself, which it cannot do from one of them.
    let mut sema = Sema::knowing(index, known);
    let visit_next = |file: &FileId| {
        sema.trim();
        visit(&sema, *file)
    };
    files.iter().map(visit_next).collect()
}

/// Runs `visit` for each of some items, on all threads. Each thread has one [`Sema`], so that it finds out
/// about native code only once.
pub fn map_with_sema<T: Sync, U: Send>(
    index: &Index,
    items: &[T],
    known: Option<&Evaluated>,
    visit: impl Fn(&Sema, &T) -> U + Sync,
) -> Vec<U> {
    let visit_next = |sema: &mut Sema, item: &T| {
        sema.trim();
        visit(sema, item)
    };
    map_in_turn(items, || Sema::knowing(index, known), visit_next)
}

/// As [`map_files`], with the results end to end.
pub fn for_each_file<T: Send>(
    index: &Index,
    files: &[FileId],
    known: Option<&Evaluated>,
    visit: impl Fn(&Sema, FileId) -> Vec<T> + Sync,
) -> Vec<T> {
    map_files(index, files, known, visit).into_iter().flatten().collect()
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
