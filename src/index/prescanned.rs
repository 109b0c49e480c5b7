//! What the prescan keeps of one C++ file.

use super::bloom::{BloomFilter, Probe};
use super::pieces::Piece;
use crate::model::FileId;
use crate::syntax::cpp::Paste;
use rustc_hash::FxHashSet;

pub struct Prescanned {
    pub file: FileId,
    pub filter: BloomFilter,
    /// The words by which it and its lists may name a macro.
    pub capitals: Vec<Probe>,
    /// The included files that call one of its macros, each with a filter of all its words.
    pub lists: Vec<(FileId, BloomFilter)>,
    /// The names of functions that its own macros may put together.
    pub pastes: Vec<Paste>,
    /// It may be binding code that joins strings.
    pub joins_names: bool,
}

impl Prescanned {
    /// Whether the file, with its lists and the macros that it names, may have a piece.
    #[inline]
    pub fn may_have(&self, piece: &Piece) -> bool {
        piece.probes.iter().any(|word| self.filter.may_hold(*word)) || self.may_borrow(piece)
    }

    /// Whether its lists or the macros that it names may have a piece.
    #[inline]
    pub fn may_borrow(&self, piece: &Piece) -> bool {
        let is_listed = |word: &Probe| self.lists.iter().any(|(_, list)| list.may_hold(*word));
        piece.probes.iter().any(is_listed)
            || piece.holders.as_ref().is_some_and(|it| self.names_any(it))
    }

    #[inline]
    pub fn names_any(&self, macros: &FxHashSet<Probe>) -> bool {
        !macros.is_empty() && self.capitals.iter().any(|word| macros.contains(word))
    }
}
