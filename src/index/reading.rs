//! A file's facts: from memory, from the snapshot, or from its text.

use super::entry::Version;
use super::headers::FileHeaders;
use super::reads;
use super::store::{Index, Purpose};
use super::turns::map_in_turn;
use crate::dialect::{self, Reading, cpp};
use crate::model::{Facts, FileId, Needle, Term, name_hash};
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
        let (stamp, text) = self.open(file);
        let facts = match &text {
            Ok(text) => {
                let headers = self.headers(file);
                let path = self.tree.path(file);
                let facts =
                    dialect::read(&path, self.language(file), text, self.project.rules(), &headers);
                self.with_reach(file, text, facts, &headers)
            }
            Err(error) if error.is_missing() => Facts::default(),
            Err(error) => Facts::refused(error.reason()),
        };
        self.note_read(file, stamp, &text, &facts);
        facts
    }

    /// Reads a C++ file if it has one of the `wanted` terms, which are all of keys.
    fn read_for_keys(&self, file: FileId, wanted: &[Term]) {
        let (stamp, text) = self.open(file);
        let Ok(readable) = &text else {
            self.facts_of(file);
            return;
        };
        let headers = self.headers(file);
        let path = &self.tree.path(file);
        let input =
            cpp::Input { path, text: readable, rules: self.project.rules(), headers: &headers };
        match dialect::read_for_keys(input, wanted) {
            Reading::Whole(facts) => {
                let facts = self.with_reach(file, readable, *facts, &headers);
                self.note_read(file, stamp, &text, &facts);
                self.entry(file).facts.get_or_init(|| Box::new(facts));
            }
            Reading::Keys(terms) => {
                tracing::debug!(path, bytes = readable.len(), "ruled out");
                self.entry(file).key_terms.get_or_init(|| terms);
            }
        }
    }

    /// A file's text, and its stamp from before that was read.
    fn open(&self, file: FileId) -> (Option<Stamp>, Result<String, Unreadable>) {
        if let Some(buffer) = self.buffers.get(&file) {
            return (None, Ok(buffer.text.clone()));
        }
        let now = platform::now();
        let stamp =
            platform::stamp(self.tree.path(file).as_ref()).and_then(|it| it.if_settled(now));
        (stamp, self.read_disk(file))
    }

    /// Adds to a file's facts how it rests on other files, and they on it.
    fn with_reach(
        &self,
        file: FileId,
        text: &str,
        mut facts: Facts,
        headers: &FileHeaders,
    ) -> Facts {
        facts.is_volatile |= headers.followed_includes();
        if self.purpose == Purpose::Keep && self.is_header(file) {
            facts.directives = cpp::fingerprints(text);
        }
        facts
    }

    fn note_read(
        &self,
        file: FileId,
        stamp: Option<Stamp>,
        text: &Result<String, Unreadable>,
        facts: &Facts,
    ) {
        tracing::debug!(
            path = self.tree.path(file),
            bytes = text.as_ref().map_or(0, String::len),
            "read"
        );
        self.entry(file).version.get_or_init(|| Version {
            stamp: vouching(stamp, text),
            hash: text_hash(text),
            is_volatile: facts.is_volatile,
            is_refused: facts.refusal.is_some(),
        });
    }

    /// Takes facts that were read elsewhere, for a file that depends on no other.
    pub fn supply(&self, file: FileId, facts: Facts) {
        if !self.is_complete() {
            self.entry(file).facts.get_or_init(|| Box::new(facts));
        }
    }

    /// Reads files in parallel, and notes those that are refused.
    pub(super) fn read_files(&self, files: &[FileId]) {
        self.read_each(files, |file| _ = self.facts_of(file));
        for &file in files {
            if let Some(reason) = &self.facts_of(file).refusal {
                self.skip(file, reason);
            }
        }
    }

    /// Reads what a search has found, and gives the files that answer one of its needles.
    pub(super) fn read_answering(
        &self,
        mut files: Vec<FileId>,
        needles: &[&Needle],
    ) -> Vec<FileId> {
        let wanted: Vec<Term> = needles.iter().map(|needle| needle.term()).collect();
        if needles.iter().all(|needle| needle.tag.is_of_keys()) {
            let is_ruled_out = |file: &FileId| {
                let terms = self.entry(*file).key_terms.get();
                terms.is_some_and(|terms| !Term::is_any_among(&wanted, terms))
            };
            files.retain(|file| !is_ruled_out(file));
            self.read_each(&files, |file| match self.language(file) {
                Language::Cpp => self.read_for_keys(file, &wanted),
                _ => _ = self.facts_of(file),
            });
            files.retain(|file| !is_ruled_out(file));
        }
        self.read_files(&files);
        files.retain(|file| {
            let terms = self.entry(*file).terms.get_or_init(|| self.terms_of(*file).1);
            Term::is_any_among(&wanted, terms)
        });
        files
    }

    pub(super) fn is_read(&self, file: FileId) -> bool {
        self.entry(file).get().is_some_and(|known| known.facts.get().is_some())
    }

    /// Calls `read` for each of some files that is not read yet, on all threads.
    fn read_each(&self, files: &[FileId], read: impl Fn(FileId) + Sync) {
        let mut unread: Vec<FileId> =
            files.iter().copied().filter(|file| !self.is_read(*file)).collect();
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
        map_in_turn(&unread, || (), |(), &file| read(file));
    }
}
