//! What the index knows of one file.

use super::pack::Stored;
use super::vocabulary::Vocabulary;
use crate::model::{Facts, FileId, Term};
use crate::workspace::platform::Stamp;
use bincode::{Decode, Encode};
use rustc_hash::FxHashMap;
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

/// It takes room only once it is looked at, because a search of a large tree looks at few.
#[derive(Default)]
pub struct Entry(OnceLock<Box<FileState>>);

#[derive(Default)]
pub struct FileState {
    pub facts: OnceLock<Box<Facts>>,
    /// In a partial index, those of the needles that the facts answer.
    pub terms: OnceLock<Vec<Term>>,
    /// Those of the needles for keys, if a C++ file was read only so far.
    pub key_terms: OnceLock<Vec<Term>>,
    /// What the facts were read from.
    pub version: OnceLock<Version>,
    /// Where the snapshot has the facts.
    pub stored: Option<Stored>,
    /// That of the encoded facts, if they are not stored.
    pub checksum: OnceLock<Option<u64>>,
    pub includes: OnceLock<Box<[FileId]>>,
    pub lexed: OnceLock<Box<Lexed>>,
    pub vocabulary: OnceLock<Vocabulary>,
    /// What is left of a file that is nearly all tables of numbers. It spares later searches the opening.
    pub without_tables: OnceLock<Box<str>>,
}

/// The offset and text of each of a file's live `#define`s, by name.
pub type Lexed = FxHashMap<String, Vec<(u32, String)>>;

impl Entry {
    /// What is known, without making room for it.
    pub fn get(&self) -> Option<&FileState> {
        self.0.get().map(|known| &**known)
    }
}

impl From<FileState> for Entry {
    fn from(known: FileState) -> Entry {
        Entry(Box::new(known).into())
    }
}

impl Deref for Entry {
    type Target = FileState;

    fn deref(&self) -> &FileState {
        self.0.get_or_init(Box::default)
    }
}

impl DerefMut for Entry {
    fn deref_mut(&mut self) -> &mut FileState {
        self.0.get_or_init(Box::default);
        self.0.get_mut().expect("it was just filled")
    }
}

#[derive(Clone, Copy, Encode, Decode)]
pub struct Version {
    pub stamp: Option<Stamp>,
    pub hash: u64,
    pub is_volatile: bool,
    pub is_refused: bool,
}

/// The state of a file that may be absent.
#[derive(Clone, Copy, PartialEq, Encode, Decode)]
pub enum SeenFile {
    Absent,
    Settled(Stamp),
    Unsettled,
}
