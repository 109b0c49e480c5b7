//! A name, taken apart into all that C++ macros could put it together from.
//!
//! Macros join and quote tokens, but never cut one. So each word of a name that a file gives is a
//! row of whole words: from the file, from a list that it includes, or from a header's macro that
//! one of these names.

use super::bloom::Probe;
use super::macros::MacroTable;
use crate::source::{spelling, words};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// A longer word is not taken apart, and rules out no file.
const LONGEST_WORD: usize = 256;

pub struct Piece {
    /// The forms in which a file may have it. Only a word's last piece has several.
    pub probes: Vec<Probe>,
    /// The words that name a macro which has it.
    pub holders: Option<Arc<FxHashSet<Probe>>>,
}

impl Piece {
    pub fn new(probes: Vec<Probe>, macros: &MacroTable) -> Piece {
        let holders = macros.holder_probes(&probes);
        Piece { probes, holders }
    }
}

/// For each start in a word, the pieces by their length.
type Stretches = Vec<Vec<Piece>>;

/// Every stretch of every word of a name.
pub struct Pieces {
    words: Vec<Stretches>,
}

impl Pieces {
    pub fn new(name: &str, macros: &MacroTable) -> Pieces {
        let head = spelling::head(name);
        let is_sentence = spelling::goes_on_as_sentence(&name.trim_ascii_start()[head.len()..]);
        let stretches = |word: &[u8]| -> Stretches {
            let piece = |start, end| {
                let probe = Probe::of_bytes(&word[start..end]);
                let mut probes = vec![probe];
                if end == word.len() {
                    probes.push(probe.closed());
                    probes.extend(is_sentence.then(|| probe.in_sentence()));
                    probes.extend((start == 0 && head.contains('.')).then(|| probe.between_dots()));
                }
                Piece::new(probes, macros)
            };
            let from = |start| (start + 1..=word.len()).map(|end| piece(start, end)).collect();
            (0..word.len()).map(from).collect()
        };
        let all = words(head).filter(|word| word.len() <= LONGEST_WORD);
        Pieces { words: all.map(|word| stretches(word.as_bytes())).collect() }
    }

    /// Whether the name can be made of the pieces that `has` accepts.
    pub fn is_covered(&self, has: impl Fn(&Piece) -> bool) -> bool {
        let is_made = |word: &Stretches| {
            spelling::is_covered(word.len(), |start, end| has(&word[start][end - start - 1]))
        };
        self.words.iter().rev().all(is_made)
    }
}
