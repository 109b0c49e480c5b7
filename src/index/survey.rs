//! What one pass keeps of each C++ file, and which files that rules out for a name.
//!
//! Macros join and quote tokens, but never cut one. So each word of a name that a file gives is a
//! row of whole words: from the file, from a list that it includes, or from a header's macro that
//! one of these names.

use super::macros::{Directives, MacroTable, Scanned};
use super::sketch::{Probe, Sketch};
use super::sources::each_source;
use crate::model::FileId;
use crate::source::{spelling, words};
use crate::syntax::cpp::Paste;

/// A piece that more macros than this can supply is taken to be in every file.
pub const MOST_HOLDERS: usize = 256;
/// A longer word is not taken apart, and rules out no file.
const LONGEST_WORD: usize = 256;

/// One file, as the pass saw it.
pub struct Seen {
    pub file: FileId,
    pub sketch: Sketch,
    pub defines: Vec<Scanned>,
    /// The files that it includes after a `#define`, as it writes them.
    pub includes: Vec<String>,
}

impl Seen {
    /// `callees` are the calls, beside macros, whose arguments are names.
    pub fn new(file: FileId, text: &str, callees: &[&str]) -> Seen {
        let Directives { defines, includes } = Directives::of(text);
        let mut words = Vec::with_capacity(text.len() / 32);
        each_source(text, &defines, callees, |word| words.push(word));
        Seen { file, sketch: Sketch::new(&words), defines, includes }
    }
}

/// What is kept of one file.
pub struct Surveyed {
    pub file: FileId,
    pub sketch: Sketch,
    /// The included files that call one of its macros, each with a sketch of all its words.
    pub lists: Vec<(FileId, Sketch)>,
    /// The names of functions that its own macros may put together.
    pub pastes: Vec<Paste>,
}

impl Surveyed {
    #[inline]
    pub fn may_read(&self, word: Probe) -> bool {
        self.sketch.may_hold(word) || self.lists.iter().any(|(_, list)| list.may_hold(word))
    }

    /// Whether the file, with its lists and the macros that it names, may have a name's pieces.
    pub fn may_make(&self, name: &Pieces) -> bool {
        let has_any = |words: &Vec<Probe>| words.iter().any(|word| self.may_read(*word));
        name.rarest.as_ref().is_none_or(has_any)
            && name.is_covered(|piece| piece.signs.as_ref().is_none_or(has_any))
    }
}

pub struct Piece {
    pub probe: Probe,
    /// The piece itself, and the words that name a macro which has it. Nothing if those are too
    /// many.
    signs: Option<Vec<Probe>>,
}

impl Piece {
    fn new(text: &[u8], macros: &MacroTable) -> Piece {
        let probe = Probe::of_bytes(text);
        let holders = macros.holders(vec![probe], MOST_HOLDERS);
        let signs = holders
            .map(|names| [probe].into_iter().chain(names.into_iter().map(Probe::of)).collect());
        Piece { probe, signs }
    }
}

/// For each start in a word, the pieces by their length.
type Stretches = Vec<Vec<Piece>>;

/// Every stretch of every word of a name.
pub struct Pieces {
    words: Vec<Stretches>,
    /// A file must have one of these. Asking for them first spares most files all other probes.
    rarest: Option<Vec<Probe>>,
}

/// The signs of all pieces that hold the byte `at` of a word.
fn signs_over(word: &Stretches, at: usize) -> Option<Vec<Probe>> {
    let mut signs = Vec::new();
    for (start, pieces) in word[..=at].iter().enumerate() {
        for piece in &pieces[at - start..] {
            signs.extend(piece.signs.as_ref()?);
        }
    }
    Some(signs)
}

impl Pieces {
    pub fn new(name: &str, macros: &MacroTable) -> Pieces {
        let stretches = |word: &[u8]| -> Stretches {
            let piece = |start, end| Piece::new(&word[start..end], macros);
            let from = |start| (start + 1..=word.len()).map(|end| piece(start, end)).collect();
            (0..word.len()).map(from).collect()
        };
        let all = words(spelling::head(name)).filter(|word| word.len() <= LONGEST_WORD);
        let words: Vec<Stretches> = all.map(|word| stretches(word.as_bytes())).collect();
        let bytes = words.iter().flat_map(|word| (0..word.len()).map(move |at| (word, at)));
        let rarest = bytes.filter_map(|(word, at)| signs_over(word, at)).min_by_key(Vec::len);
        Pieces { words, rarest }
    }

    /// Whether the name can be made of the pieces that `has` accepts.
    pub fn is_covered(&self, has: impl Fn(&Piece) -> bool) -> bool {
        let is_made = |word: &Stretches| {
            spelling::is_covered(word.len(), |start, end| has(&word[start][end - start - 1]))
        };
        self.words.iter().rev().all(is_made)
    }
}
