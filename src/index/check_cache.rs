//! Results that a snapshot keeps from one run to the next, or a server from one edit to the next, each with what it was computed from.
//!
//! A result stands for as long as the tree has the same files, no file that it read has changed,
//! and no file has gained a term that it looked up.

use super::codec;
use super::pack::Stored;
use super::reads::{self, Aggregate, FACTS, Reads, TEXT};
use super::store::Index;
use super::threads::locked;
use super::turns::map_all;
use crate::model::{FileId, Term};
use crate::source::Family;
use bincode::{Decode, Encode};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

/// What a result is of: a name, and a number for one of several.
type Label = (String, usize);

#[derive(Clone, Copy, Default, PartialEq, Encode, Decode)]
struct Hashes {
    facts: u64,
    text: u64,
    /// Of a header.
    directives: u64,
}

#[derive(Encode, Decode)]
struct CachedResult {
    /// The hash of what it was computed from beside the index.
    input: u64,
    reads: Reads,
    output: Vec<u8>,
}

#[derive(Default, Encode, Decode)]
pub struct Kept {
    /// Results name files by their numbers, so this covers those too.
    tree: u64,
    files: Vec<Hashes>,
    /// See [`CheckCache::note_table`].
    table: Vec<(Term, u64)>,
    entries: Vec<(Label, Arc<CachedResult>)>,
}

pub struct CheckCache<'i> {
    index: &'i Index,
    /// Without it, nothing is kept or noted.
    kept: Option<Arc<Mutex<Kept>>>,
    has_changed: AtomicBool,
}

impl Index {
    fn tree_hash(&self) -> u64 {
        let files = self.tree.live().map(|id| (id, self.tree.order(id), self.language(id) as u8));
        let directories = self.tree.directories.iter().filter(|it| it.walked);
        let directories: Vec<_> = directories.map(|it| (&it.path, it.in_submodule)).collect();
        FxBuildHasher.hash_one((files.collect::<Vec<_>>(), directories))
    }

    /// `before` spares decoding the facts of a header that has not changed.
    fn hashes(&self, file: FileId, before: Hashes) -> Hashes {
        let entry = self.entry(file);
        let Some(version) = entry.version.get() else { return Hashes::default() };
        let facts = match &entry.stored {
            Some(Stored::Packed(blob)) => Some(blob.checksum),
            Some(Stored::Held(bytes)) => codec::checksum(bytes),
            None => {
                *entry.checksum.get_or_init(|| codec::checksum(&codec::encode(self.facts_of(file))))
            }
        };
        let mut hashes = Hashes { facts: facts.unwrap_or_default(), text: version.hash, ..before };
        if hashes != before && self.is_header(file) {
            hashes.directives = FxBuildHasher.hash_one(&self.facts_of(file).directives);
        }
        hashes
    }
}

impl<'i> CheckCache<'i> {
    /// One that keeps nothing.
    pub fn none(index: &'i Index) -> CheckCache<'i> {
        CheckCache { index, kept: None, has_changed: AtomicBool::new(false) }
    }

    /// What still stands of the cache that was saved as `bytes`.
    pub(super) fn open(index: &'i Index, bytes: &[u8]) -> CheckCache<'i> {
        CheckCache::updated(index, Arc::new(Mutex::new(codec::decode(bytes).unwrap_or_default())))
    }

    /// What still stands of the results that a complete index holds in memory.
    pub fn in_memory(index: &'i Index) -> CheckCache<'i> {
        CheckCache::updated(index, index.checked.clone())
    }

    fn updated(index: &'i Index, shared: Arc<Mutex<Kept>>) -> CheckCache<'i> {
        let tree = index.tree_hash();
        let mut kept = std::mem::take(&mut *locked(&shared));
        if kept.tree != tree {
            kept = Kept::default();
        }
        let ids: Vec<FileId> = (0..index.tree.files.len() as u32).map(FileId).collect();
        let earlier = |file: &FileId| kept.files.get(file.0 as usize).copied().unwrap_or_default();
        let files = map_all(&ids, |file| index.hashes(*file, earlier(file)));
        let before = std::mem::replace(&mut kept.files, files);
        kept.tree = tree;
        let has_changed = before != kept.files;
        if has_changed && !kept.entries.is_empty() {
            let changes = Changes::between(index, &before, &kept.files);
            kept.entries.retain(|(_, entry)| !changes.touch(index, &entry.reads));
        }
        *locked(&shared) = kept;
        CheckCache { index, kept: Some(shared), has_changed: has_changed.into() }
    }

    /// What there is to save, if anything.
    pub(super) fn into_bytes(self) -> Option<Vec<u8>> {
        let kept = self.kept.filter(|_| self.has_changed.into_inner())?;
        // What a damaged index has to search for is not noted.
        let is_sound = self.index.buffers.is_empty() && !self.index.is_damaged();
        is_sound.then(|| codec::encode(&*locked(&kept)))
    }

    pub fn keeps(&self) -> bool {
        self.kept.is_some()
    }

    /// A hash of a value, as an `input` of [`CheckCache::recall`].
    pub fn hash(&self, value: &impl Encode) -> u64 {
        self.kept.as_ref().and_then(|_| codec::checksum(&codec::encode(value))).unwrap_or_default()
    }

    /// The result of `compute`, which reads only the index and what `input` is the hash of.
    pub fn recall<T: Encode + Decode<()>>(
        &self,
        (name, number): (&str, usize),
        input: u64,
        compute: impl FnOnce() -> T,
    ) -> T {
        let Some(kept) = &self.kept else { return compute() };
        let subject = (name.to_owned(), number);
        let position = |kept: &Kept| kept.entries.binary_search_by(|(it, _)| it.cmp(&subject));
        let known = {
            let kept = locked(kept);
            position(&kept).ok().map(|at| kept.entries[at].1.clone())
        };
        if let Some(entry) = known.filter(|entry| entry.input == input)
            && let Some(result) = codec::decode(&entry.output)
        {
            self.repeat(&entry.reads);
            return result;
        }

        tracing::debug!(name, number, "compute");
        let (result, reads) = reads::of(self.index.tree.files.len(), compute);
        self.repeat(&reads);
        let entry = Arc::new(CachedResult { input, reads, output: codec::encode(&result) });
        let mut kept = locked(kept);
        match position(&kept) {
            Ok(at) => kept.entries[at].1 = entry,
            Err(at) => kept.entries.insert(at, (subject, entry)),
        }
        self.has_changed.store(true, Ordering::Relaxed);
        result
    }

    /// Gives the warnings again, and makes the reads those of a computation around this one too.
    fn repeat(&self, reads: &Reads) {
        for (file, warning) in &reads.warnings {
            self.index.warn(*file, warning.clone());
        }
        if reads::taker().is_some() {
            reads.files.iter().for_each(|(file, parts)| reads::note_file(*file, *parts));
            reads.terms.iter().for_each(|(term, hash)| reads::note_term(*term, || *hash));
            reads.shared.iter().copied().for_each(reads::note_shared);
        }
    }

    /// Takes the hash of each row of a table whose readers note that row's term, and drops the
    /// results of those who read a row that has changed since. So one row does not cost all results.
    pub fn note_table(&self, rows: impl Iterator<Item = (Term, u64)>) {
        let Some(kept) = &self.kept else { return };
        let mut kept = locked(kept);
        let rows = FxHashSet::from_iter(rows);
        let before = FxHashSet::from_iter(std::mem::take(&mut kept.table));
        let changed: FxHashSet<Term> =
            before.symmetric_difference(&rows).map(|row| row.0).collect();
        kept.table = Vec::from_iter(rows);
        if !changed.is_empty() {
            kept.entries.retain(|(_, it)| !it.reads.terms.iter().any(|t| changed.contains(&t.0)));
            self.has_changed.store(true, Ordering::Relaxed);
        }
    }
}

/// What has happened to the files since a cache was saved.
#[derive(Default)]
struct Changes {
    /// The parts that have changed, by file.
    files: FxHashMap<FileId, u8>,
    /// Those that the changed files have now. Whoever got a file for a term that it has lost has
    /// read that file.
    terms: FxHashSet<Term>,
    shared: Vec<Aggregate>,
}

impl Changes {
    fn between(index: &Index, before: &[Hashes], now: &[Hashes]) -> Changes {
        let mut changes = Changes::default();
        for file in index.tree.live() {
            let number = file.0 as usize;
            let before = before.get(number).copied().unwrap_or_default();
            let now = now[number];
            if before.text != now.text {
                changes.files.insert(file, TEXT);
            }
            if before.directives != now.directives {
                changes.shared.push(Aggregate::Directives);
            }
            if before.facts != now.facts {
                *changes.files.entry(file).or_default() |= FACTS;
                changes.terms.extend(index.terms_of(file).1);
                let has_records = index.language(file).is_in(Family::Records);
                changes.shared.extend(has_records.then_some(Aggregate::Records));
            }
        }
        changes
    }

    fn touch(&self, index: &Index, reads: &Reads) -> bool {
        let has_changed =
            |(file, parts): &(FileId, u8)| self.files.get(file).is_some_and(|it| it & parts != 0);
        let gives_others = |(term, hash): &(Term, u32)| {
            let files = || index.postings.as_ref()?.find(*term);
            self.terms.contains(term) && files().is_none_or(|it| reads::hash_of(&it) != *hash)
        };
        reads.files.iter().any(has_changed)
            || reads.terms.iter().any(gives_others)
            || reads.shared.iter().any(|shared| self.shared.contains(shared))
    }
}
