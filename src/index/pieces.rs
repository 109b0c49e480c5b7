//! A name, taken apart into all that C++ macros could put it together from.
//!
//! Macros join and quote tokens, but never cut one. So each word of a name that a file gives is a
//! row of whole words: from the file, from a list that it includes, or from a header's macro that
//! one of these names.

use super::probes::Probe;
use crate::model::FileId;
use crate::source::{spelling, words};

/// A longer word is not taken apart, and rules out no file.
const LONGEST_WORD: usize = 256;

#[derive(Clone, Copy)]
pub struct Pieces<'n> {
    head: &'n str,
    is_sentence: bool,
}

impl<'n> Pieces<'n> {
    pub fn new(name: &'n str) -> Pieces<'n> {
        let head = spelling::head(name);
        Pieces {
            head,
            is_sentence: spelling::goes_on_as_sentence(&name.trim_ascii_start()[head.len()..]),
        }
    }

    /// The last comes first, since it tells the most.
    fn words(self) -> impl Iterator<Item = &'n [u8]> {
        words(self.head).rev().filter(|word| word.len() <= LONGEST_WORD).map(str::as_bytes)
    }

    /// Gives `ask` the forms in which a file may have a stretch of a word. Only its last piece has several.
    fn with_forms<T>(
        self,
        word: &[u8],
        start: usize,
        end: usize,
        ask: impl FnOnce(&[Probe]) -> T,
    ) -> T {
        let probe = Probe::of_bytes(&word[start..end]);
        if end < word.len() {
            return ask(&[probe]);
        }
        let mut forms = vec![probe, probe.closed()];
        forms.extend(self.is_sentence.then(|| probe.in_sentence()));
        forms.extend((start == 0 && self.head.contains('.')).then(|| probe.between_dots()));
        ask(&forms)
    }

    /// Whether the name can be made of the pieces that `has` accepts.
    pub fn is_covered(self, has: impl Fn(Probe) -> bool) -> bool {
        let has_any = |forms: &[Probe]| forms.iter().any(|form| has(*form));
        self.words().all(|word| {
            spelling::is_covered(word.len(), |start, end| {
                self.with_forms(word, start, end, has_any)
            })
        })
    }

    /// The same for many files at once, which are in order. `having` gives those of some that have a piece.
    pub fn covered_in(
        self,
        files: &[FileId],
        having: impl Fn(&[Probe], &[FileId]) -> Vec<FileId>,
    ) -> Vec<FileId> {
        let mut left = files.to_vec();
        for word in self.words() {
            // For each length, the files that can make so much of the word.
            let mut reaching = vec![Vec::new(); word.len() + 1];
            reaching[0] = left;
            for start in 0..word.len() {
                let among = in_order(std::mem::take(&mut reaching[start]));
                if among.is_empty() {
                    continue;
                }
                for (end, files) in reaching.iter_mut().enumerate().skip(start + 1) {
                    files.extend(self.with_forms(word, start, end, |forms| having(forms, &among)));
                }
            }
            left = in_order(reaching.swap_remove(word.len()));
        }
        left
    }
}

fn in_order(mut files: Vec<FileId>) -> Vec<FileId> {
    files.sort();
    files.dedup();
    files
}
