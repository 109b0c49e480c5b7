//! A file's facts: from memory, from the snapshot, or from its text.

use super::entry::Version;
use super::reads;
use super::store::{Index, Purpose};
use super::turns::map_in_turn;
use crate::dialect;
use crate::model::{Facts, FileId, Term, name_hash};
use crate::source::Language;
use crate::workspace::Unreadable;
use crate::workspace::platform::{self, Stamp};
use std::cmp::Reverse;
use std::sync::atomic::Ordering;

/// Of encoded facts. Decoded, they take three times as much.
const MOST_DECODED_BYTES: usize = 24 << 20;

/// Among more files, one of them is a small part of the work.
const MOST_SORTED: usize = 500;

/// The stamp that can vouch for what was read. None can for an error of the system, whose cause
/// may go while the file stays as it is.
pub(super) fn vouching(stamp: Option<Stamp>, text: &Result<String, Unreadable>) -> Option<Stamp> {
    stamp.filter(|_| !matches!(text, Err(Unreadable::Io(_))))
}

pub(super) fn text_hash(text: &Result<String, Unreadable>) -> u64 {
    match text {
        Ok(text) => name_hash(text),
        Err(error) => name_hash(&error.reason()),
    }
}

impl Index {
    pub(super) fn facts_of(&self, file: FileId) -> &Facts {
        reads::note_file(file, reads::FACTS);
        self.entry(file).facts.get_or_init(|| Box::new(self.load(file)))
    }

    /// A file's facts, which are not kept.
    pub(super) fn load(&self, file: FileId) -> Facts {
        let stored = || {
            let stored = self.entry(file).stored.as_ref()?;
            self.decoded_bytes.fetch_add(stored.bytes(), Ordering::Relaxed);
            self.postings.as_ref()?.pack.facts(stored)
        };
        stored().unwrap_or_else(|| self.read(file))
    }

    /// Drops the facts that can be decoded again, once they are many. Else a server would come to
    /// hold all of them twice.
    pub(super) fn shed(&mut self) {
        if *self.decoded_bytes.get_mut() > MOST_DECODED_BYTES {
            *self.decoded_bytes.get_mut() = 0;
            for entry in self.entries.iter_mut().filter(|entry| entry.stored.is_some()) {
                entry.facts.take();
            }
        }
    }

    pub(super) fn terms_of(&self, file: FileId) -> (FileId, Vec<Term>) {
        (file, self.facts_of(file).terms(self.language(file)))
    }

    fn read(&self, file: FileId) -> Facts {
        let path = self.tree.path(file);
        let now = platform::now();
        let (stamp, text) = match self.buffers.get(&file) {
            Some(buffer) => (None, Ok(buffer.text.clone())),
            None => {
                let stamp = platform::stamp(path.as_ref()).and_then(|stamp| stamp.if_settled(now));
                (stamp, self.read_disk(file))
            }
        };
        let facts = match &text {
            Ok(text) => self.parse(file, &path, text),
            Err(error) if error.is_missing() => Facts::default(),
            Err(error) => Facts::refused(error.reason()),
        };
        tracing::debug!(path, bytes = text.as_ref().map_or(0, String::len), "read");
        self.entry(file).version.get_or_init(|| Version {
            stamp: vouching(stamp, &text),
            hash: text_hash(&text),
            is_volatile: facts.is_volatile,
            is_refused: facts.refusal.is_some(),
        });
        facts
    }

    fn parse(&self, file: FileId, path: &str, text: &str) -> Facts {
        let headers = self.headers(file);
        let mut facts =
            dialect::read(path, self.language(file), text, self.project.rules(), &headers);
        facts.is_volatile |= headers.followed_includes();
        if self.purpose == Purpose::Keep && self.is_header(file) {
            facts.directives = dialect::cpp::fingerprints(text);
        }
        facts
    }

    /// Takes facts that were read elsewhere, for a file that depends on no other.
    pub fn supply(&self, file: FileId, facts: Facts) {
        if !self.is_complete() {
            self.entry(file).facts.get_or_init(|| Box::new(facts));
        }
    }

    /// Reads files in parallel, and notes those that are refused.
    pub(super) fn read_files(&self, files: &[FileId]) {
        let is_unread = |file: &FileId| self.entry(*file).facts.get().is_none();
        let mut unread: Vec<FileId> = files.iter().copied().filter(is_unread).collect();
        let needs_macros = |file: &FileId| {
            self.language(*file) == Language::Cpp && self.entry(*file).stored.is_none()
        };
        // A worker would have to fill the table alone.
        if unread.iter().any(needs_macros) && unread.len() > 1 {
            self.macro_table();
        }
        // The largest go first, so that no thread is left to read one of them alone at the end.
        if (3..MOST_SORTED).contains(&unread.len()) && self.postings.is_none() {
            let size = |file: &FileId| {
                platform::stamp(self.tree.path(*file).as_ref()).map_or(0, |it| it.size)
            };
            unread.sort_by_cached_key(|file| Reverse(size(file)));
        }
        map_in_turn(&unread, || (), |(), &file| _ = self.facts_of(file));
        for &file in files {
            if let Some(reason) = &self.facts_of(file).refusal {
                self.skip(file, reason);
            }
        }
    }
}
