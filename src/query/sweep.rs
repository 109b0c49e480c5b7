//! Asking the semantic layer about many files at once.

use crate::catalog::Catalog;
use crate::index::{Index, on_each_thread};
use crate::model::{FileId, Role, Site, Table};
use crate::sema::{Evaluated, Sema};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Up to so many files are few enough to search for what each of them needs.
pub const FEW_FILES: usize = 32;

/// A thread forgets Python's values once it has been through so many calls. It then evaluates anew the
/// modules that all files import, but its tables stay small enough for the processor's cache.
const CALLS_PER_BATCH: usize = 10_000;

/// Runs `visit` for each of `files`, on all threads. Each thread has one [`Sema`], so that it finds out
/// about native code only once.
pub fn map_files<T: Send>(
    index: &Index,
    files: &[FileId],
    known: Option<&Evaluated>,
    visit: impl Fn(&Sema, FileId) -> T + Sync,
) -> Vec<T> {
    index.read_all(files);
    let next = AtomicUsize::new(0);
    let work = || {
        let mut sema = Sema::knowing(index, known);
        let mut results = Vec::new();
        let mut calls = 0;
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let Some(&file) = files.get(number) else { return results };
            if calls > CALLS_PER_BATCH {
                sema.forget_python();
                calls = 0;
            }
            calls += index.facts(file).python.calls.all().len();
            results.push((number, visit(&sema, file)));
        }
    };
    // A search takes all threads itself, which it cannot do from one of them.
    let mut results = if files.len() <= FEW_FILES {
        work()
    } else {
        on_each_thread(work).into_iter().flatten().collect()
    };
    results.sort_unstable_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Runs `visit` for each of some items, on all threads, each with a [`Sema`] of its own.
pub fn map_with_sema<T: Sync>(index: &Index, items: &[T], visit: impl Fn(&Sema, &T) + Sync) {
    const ITEMS_PER_BATCH: usize = 8;
    let next = AtomicUsize::new(0);
    on_each_thread(|| {
        let mut sema = Sema::new(index);
        let mut done = 0;
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            visit(&sema, item);
            done += 1;
            if done % ITEMS_PER_BATCH == 0 {
                sema.forget_python();
            }
        }
    });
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
