//! Opening many files, on all threads.

use super::reads;
use super::store::Index;
use crate::model::FileId;
use crate::source::decode_slice;
use crate::workspace::platform::OpenDirectory;
use crate::workspace::{Directory, Unreadable};
use rayon::prelude::*;
use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A buffer that has grown past this is given back.
const KEPT_BYTES: usize = 4 << 20;

thread_local! {
    /// One buffer for each thread, so that a pass allocates nothing for a file.
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Maps `items` on all threads, unless this is one of them: a worker that waited for others could
/// be handed a job that waits for the worker's own result.
pub(super) fn map_owned<T: Send, U: Send>(
    items: Vec<T>,
    map: impl Fn(T) -> U + Sync + Send,
) -> Vec<U> {
    if items.len() < 2 || rayon::current_thread_index().is_some() {
        return items.into_iter().map(map).collect();
    }
    // Small pieces, since one file or directory may take far longer than the others.
    let most = (items.len() / 256).max(4);
    let taker = reads::taker();
    items
        .into_par_iter()
        .with_max_len(most)
        .map(|item| reads::noting(taker.clone(), || map(item)))
        .collect()
}

/// As `map_owned`, for items that are kept.
pub fn map_all<T: Sync, U: Send>(items: &[T], map: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    map_owned(Vec::from_iter(items), map)
}

/// Visits `items` on all threads, each of which takes the next one.
pub fn each_in_order<T: Sync>(items: &[T], visit: impl Fn(&T) + Sync) {
    if items.len() < 2 {
        return items.iter().for_each(visit);
    }
    let next = AtomicUsize::new(0);
    on_each_thread(|| {
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            visit(item);
        }
    });
}

/// Runs `work` once on each thread, unless this is one of them.
pub fn on_each_thread<U: Send>(work: impl Fn() -> U + Sync) -> Vec<U> {
    if rayon::current_thread_index().is_some() {
        return vec![work()];
    }
    let taker = reads::taker();
    rayon::broadcast(|_| reads::noting(taker.clone(), &work))
}

impl Index {
    /// Gives `visit` the text of each wanted file, and collects what it returns. `purpose` is for
    /// the log.
    pub fn each_text<T: Send>(
        &self,
        purpose: &str,
        is_wanted: impl Fn(FileId) -> bool + Sync,
        visit: impl Fn(FileId, &str) -> Option<T> + Sync,
    ) -> Vec<T> {
        let in_directory = |directory: &Directory| {
            let is_visited = |file: &FileId| self.tree.file(*file).is_live() && is_wanted(*file);
            let mut files = directory.files.iter().copied().filter(is_visited).peekable();
            let open = files.peek().and_then(|_| OpenDirectory::new(&directory.path).ok());
            let found = files.filter_map(|file| self.with_text(file, open.as_ref(), &visit));
            found.collect::<Vec<T>>()
        };
        let found: Vec<T> =
            map_all(&self.tree.directories, in_directory).into_iter().flatten().collect();
        self.passes.fetch_add(1, Ordering::Relaxed);
        tracing::debug!(purpose, kept = found.len(), "pass");
        found
    }

    /// As [`Index::each_text`], for a few files.
    pub(super) fn each_text_of<T: Send>(
        &self,
        files: &[FileId],
        visit: impl Fn(FileId, &str) -> Option<T> + Sync,
    ) -> Vec<T> {
        let visit_one = |file: &FileId| visit(*file, &self.text(*file).text);
        map_all(files, visit_one).into_iter().flatten().collect()
    }

    fn with_text<T>(
        &self,
        file: FileId,
        directory: Option<&OpenDirectory>,
        visit: impl FnOnce(FileId, &str) -> Option<T>,
    ) -> Option<T> {
        self.give_way();
        reads::note_file(file, reads::TEXT);
        if let Some(source) = self.buffers.get(&file) {
            return visit(file, &source.text);
        }
        let entry = self.tree.file(file);
        let opened = directory?.open(&entry.name).map_err(Unreadable::Io);
        BUFFER.with_borrow_mut(|buffer| {
            let limit = entry.language.size_limit();
            let found = match opened.and_then(|open| Unreadable::read_into(open, limit, buffer)) {
                Ok(bytes) => visit(file, &decode_slice(bytes)),
                Err(error) if error.is_missing() => None,
                Err(error) => {
                    self.skip(file, &error.reason());
                    None
                }
            };
            if buffer.len() > KEPT_BYTES {
                *buffer = Vec::new();
            }
            found
        })
    }
}
