//! What one pass keeps of each C++ file, and which files that rules out for a name.
//!
//! Macros join and quote tokens, but never cut one. So each word of a name that a file gives is a
//! row of whole words: from the file, from a list that it includes, or from a header's macro that
//! one of these names.

use super::macros::{MacroTable, Scanned};
use super::sketch::{Probe, Sketch};
use crate::dialect::cpp::implying_words;
use crate::model::FileId;
use crate::source::{spelling, words};
use crate::syntax::cpp;
use crate::workspace::Tree;
use std::cell::OnceCell;

/// A piece that more macros than this can supply is taken to be in every file.
const MOST_HOLDERS: usize = 256;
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
    pub fn new(file: FileId, text: &str) -> Seen {
        let (mut defines, mut includes) = (Vec::new(), Vec::new());
        for directive in cpp::scan_from_first_define(text) {
            match directive {
                cpp::Scanned::Define(line) => defines.push(Scanned::new(&line)),
                cpp::Scanned::Include(written) => includes.push(written.to_owned()),
            }
        }
        Seen { file, sketch: Sketch::of(text), defines, includes }
    }
}

#[derive(Default)]
struct Surveyed {
    sketch: Sketch,
    /// The included files that may call one of its macros.
    lists: Vec<FileId>,
}

pub struct Survey {
    by_file: Vec<Surveyed>,
    pub files: Vec<FileId>,
}

impl Survey {
    /// Takes the sketches out of `seen`.
    pub fn new(tree: &Tree, seen: &mut [Seen]) -> Survey {
        let mut by_file = Vec::new();
        by_file.resize_with(tree.files.len(), Surveyed::default);
        for one in seen.iter_mut() {
            by_file[one.file.0 as usize].sketch = std::mem::take(&mut one.sketch);
        }
        for one in seen.iter().filter(|one| !one.includes.is_empty()) {
            let own: Vec<Probe> =
                one.defines.iter().map(|define| Probe::of(&define.name)).collect();
            let is_list = |other: &FileId| {
                own.iter().any(|name| by_file[other.0 as usize].sketch.may_hold(*name))
            };
            let included = one.includes.iter().filter_map(|path| tree.find_include(one.file, path));
            by_file[one.file.0 as usize].lists = included.filter(is_list).collect();
        }
        Survey { by_file, files: seen.iter().map(|one| one.file).collect() }
    }

    pub fn lists(&self, file: FileId) -> &[FileId] {
        &self.by_file[file.0 as usize].lists
    }

    /// Whether the file itself may have a word.
    #[inline]
    pub fn may_spell(&self, file: FileId, word: Probe) -> bool {
        self.by_file[file.0 as usize].sketch.may_hold(word)
    }

    #[inline]
    fn may_read(&self, file: FileId, word: Probe) -> bool {
        self.may_spell(file, word)
            || self.lists(file).iter().any(|list| self.may_spell(*list, word))
    }

    /// Whether a file, with its lists and the macros that it names, may have the pieces of a name.
    pub fn may_make(&self, file: FileId, name: &Pieces, macros: &MacroTable) -> bool {
        name.is_covered(|piece| {
            if self.may_read(file, piece.probe) {
                return true;
            }
            let holders = piece.holders.get_or_init(|| {
                let names = macros.holders(vec![piece.probe], MOST_HOLDERS)?;
                Some(names.into_iter().map(Probe::of).collect())
            });
            holders.as_ref().is_none_or(|names| names.iter().any(|name| self.may_read(file, *name)))
        })
    }
}

pub struct Piece {
    pub probe: Probe,
    /// The words that name a macro which has it; nothing if they are too many.
    holders: OnceCell<Option<Vec<Probe>>>,
}

impl Piece {
    fn new(text: &[u8]) -> Piece {
        Piece { probe: Probe::of_bytes(text), holders: OnceCell::new() }
    }
}

/// Every stretch of every word of a name.
pub struct Pieces {
    /// For each word and each start in it, the pieces by their length.
    words: Vec<Vec<Vec<Piece>>>,
    /// Words that stand for the whole name.
    implying: Vec<Piece>,
}

impl Pieces {
    pub fn new(name: &str) -> Pieces {
        let stretches = |word: &[u8]| {
            let from =
                |start| (start + 1..=word.len()).map(move |end| Piece::new(&word[start..end]));
            (0..word.len()).map(|start| from(start).collect()).collect()
        };
        let all = words(spelling::head(name)).filter(|word| word.len() <= LONGEST_WORD);
        Pieces {
            words: all.map(|word| stretches(word.as_bytes())).collect(),
            implying: implying_words(name).map(|word| Piece::new(word.as_bytes())).collect(),
        }
    }

    /// Whether the name can be made of the pieces that `has` accepts.
    pub fn is_covered(&self, has: impl Fn(&Piece) -> bool) -> bool {
        let is_made = |word: &Vec<Vec<Piece>>| {
            spelling::is_covered(word.len(), |start, end| has(&word[start][end - start - 1]))
        };
        self.words.iter().rev().all(is_made) || self.implying.iter().any(&has)
    }
}
