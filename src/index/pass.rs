//! Opening many files, on all threads.

use super::reads;
use super::store::{Index, Purpose};
use super::turns::map_all;
use crate::model::FileId;
use crate::source::{Language, decode_slice};
use crate::syntax::tables;
use crate::workspace::platform::{self, OpenDirectory};
use crate::workspace::{Directory, Unreadable};
use std::cell::RefCell;
use std::sync::atomic::Ordering;

/// A buffer that has grown past this is given back.
const KEPT_BYTES: usize = 4 << 20;

/// Files of one directory that a thread opens in a row. With more, one thread would often be left to end a pass alone.
const FILES_PER_BATCH: usize = 24;

thread_local! {
    /// One buffer for each thread, so that a pass allocates nothing for a file.
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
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
        self.each_file(purpose, is_wanted, |file, directory| {
            self.with_text(file, directory, &visit)
        })
    }

    /// As [`Index::each_text`], for a visitor that looks for words and takes no offsets. It may not be
    /// shown tables of numbers.
    pub(super) fn each_wording<T: Send>(
        &self,
        purpose: &str,
        is_wanted: impl Fn(FileId) -> bool + Sync,
        visit: impl Fn(FileId, &str) -> Option<T> + Sync,
    ) -> Vec<T> {
        self.each_file(purpose, is_wanted, |file, directory| {
            self.with_wording(file, directory, &visit)
        })
    }

    /// As [`Index::each_wording`], for a few files that have been searched before.
    pub(super) fn each_wording_of<T: Send>(
        &self,
        files: &[FileId],
        visit: impl Fn(FileId, &str) -> Option<T> + Sync,
    ) -> Vec<T> {
        let counted = |file, text: &str| {
            self.note_searched_again(file, text);
            visit(file, text)
        };
        map_all(files, |file| self.with_wording(*file, None, counted))
            .into_iter()
            .flatten()
            .collect()
    }

    /// Gives `visit` a file's text. Of one that is nearly all tables of numbers, a search keeps the little
    /// else, and never opens it again.
    pub(super) fn with_wording<T>(
        &self,
        file: FileId,
        directory: Option<&OpenDirectory>,
        visit: impl FnOnce(FileId, &str) -> Option<T>,
    ) -> Option<T> {
        if let Some(left) = self.entry(file).get().and_then(|known| known.without_tables.get()) {
            return visit(file, left);
        }
        let may_keep = self.purpose == Purpose::Search && self.language(file) == Language::Cpp;
        self.with_text(file, directory, |file, text| {
            match may_keep.then(|| tables::without_tables(text)).flatten() {
                Some(left) => {
                    visit(file, self.entry(file).without_tables.get_or_init(|| left.into()))
                }
                None => visit(file, text),
            }
        })
    }

    fn each_file<T: Send>(
        &self,
        purpose: &str,
        is_wanted: impl Fn(FileId) -> bool + Sync,
        visit: impl Fn(FileId, Option<&OpenDirectory>) -> Option<T> + Sync,
    ) -> Vec<T> {
        let mut batches = Vec::new();
        for directory in &self.tree.directories {
            batches.extend(directory.files.chunks(FILES_PER_BATCH).map(|files| (directory, files)));
        }
        let in_batch = |&(directory, files): &(&Directory, &[FileId])| {
            let is_visited = |file: &FileId| self.tree.file(*file).is_live() && is_wanted(*file);
            let mut files = files.iter().copied().filter(is_visited).peekable();
            let open = files.peek().and_then(|_| OpenDirectory::new(&directory.path).ok());
            files.filter_map(|file| visit(file, open.as_ref())).collect::<Vec<T>>()
        };
        let found: Vec<T> = map_all(&batches, in_batch).into_iter().flatten().collect();
        self.passes.fetch_add(1, Ordering::Relaxed);
        tracing::debug!(purpose, kept = found.len(), "pass");
        found
    }

    /// `directory` is that of the file, if it is open already.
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
        let opened = match directory {
            Some(directory) => directory.open(&entry.name),
            None => platform::open_regular(self.tree.path(file).as_ref()),
        };
        let opened = opened.map_err(Unreadable::Io);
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
