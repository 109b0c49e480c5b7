//! Noting what a computation reads of an index.
//!
//! Every way to a file's facts or text, and every look-up of a term, passes by here. The notes are
//! taken for the thread, and `pass` hands the taker on to the threads that help it.

use super::threads::locked;
use crate::model::{FileId, Term};
use bincode::{Decode, Encode};
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex};
use xxhash_rust::xxh3::xxh3_64;

/// What is read of a file, as a set of bits.
pub const FACTS: u8 = 1;
pub const TEXT: u8 = 2;

/// Something that is made from all files of a sort, and then kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Aggregate {
    /// The macros and the `#include` lines of all headers.
    Directives,
    Records,
}

#[derive(Clone, Default, Encode, Decode)]
pub struct Reads {
    pub files: Vec<(FileId, u8)>,
    /// Each with the hash of the files that it gave.
    pub terms: Vec<(Term, u32)>,
    pub shared: Vec<Aggregate>,
    /// What it warned of.
    pub warnings: Vec<(Option<FileId>, String)>,
}

#[derive(Default)]
struct Notes {
    terms: FxHashSet<(Term, u32)>,
    shared: FxHashSet<Aggregate>,
    warnings: FxHashSet<(Option<FileId>, String)>,
}

pub struct Recorder {
    files: Vec<AtomicU8>,
    notes: Mutex<Notes>,
}

thread_local! {
    static TAKER: RefCell<Option<Arc<Recorder>>> = const { RefCell::new(None) };
}

pub fn taker() -> Option<Arc<Recorder>> {
    TAKER.with_borrow(Clone::clone)
}

/// Has `taker` note what `work` reads on this thread.
pub fn noting<T>(taker: Option<Arc<Recorder>>, work: impl FnOnce() -> T) -> T {
    /// Puts the outer one back, also if the work is interrupted.
    struct Restorer(Option<Arc<Recorder>>);
    impl Drop for Restorer {
        fn drop(&mut self) {
            TAKER.set(self.0.take());
        }
    }
    let _outer = Restorer(TAKER.replace(taker));
    work()
}

/// The result of `work`, and what it read of an index of so many files.
pub fn of<T>(files: usize, work: impl FnOnce() -> T) -> (T, Reads) {
    let files = std::iter::repeat_with(AtomicU8::default).take(files).collect();
    let taker = Arc::new(Recorder { files, notes: Mutex::default() });
    let result = noting(Some(taker.clone()), work);
    let parts = taker.files.iter().map(|parts| parts.load(Ordering::Relaxed));
    let files = (0..).map(FileId).zip(parts).filter(|(_, parts)| *parts != 0).collect();
    let Notes { terms, shared, warnings } = std::mem::take(&mut *locked(&taker.notes));
    let terms = Vec::from_iter(terms);
    let shared = Vec::from_iter(shared);
    (result, Reads { files, terms, shared, warnings: Vec::from_iter(warnings) })
}

#[inline]
fn with_taker(note: impl FnOnce(&Recorder)) {
    TAKER.with_borrow(|taker| taker.as_deref().map(note));
}

#[inline]
pub fn note_file(file: FileId, parts: u8) {
    with_taker(|taker| {
        let noted = &taker.files[file.0 as usize];
        if noted.load(Ordering::Relaxed) & parts != parts {
            noted.fetch_or(parts, Ordering::Relaxed);
        }
    });
}

/// A hash of some files, in whichever order.
pub fn hash_of(files: &[FileId]) -> u32 {
    let of_one = |file: &FileId| xxh3_64(&file.0.to_le_bytes()) as u32;
    files.iter().map(of_one).fold(0, u32::wrapping_add)
}

pub fn note_term(term: Term, hash: impl FnOnce() -> u32) {
    with_taker(|taker| _ = locked(&taker.notes).terms.insert((term, hash())));
}

pub fn note_shared(shared: Aggregate) {
    with_taker(|taker| _ = locked(&taker.notes).shared.insert(shared));
}

pub fn note_warning(file: Option<FileId>, warning: &str) {
    with_taker(|taker| _ = locked(&taker.notes).warnings.insert((file, warning.to_owned())));
}
