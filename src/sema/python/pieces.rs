//! Which words Python code can put together, and which files may do so.
//!
//! A search cannot run the program, so a name that Python makes counts only if its last word is
//! *makeable* from the strings of the file where it is reported. [`is_makeable`] decides that both
//! when a name has been evaluated and when files are chosen for one, so the two cannot disagree.

use super::Evaluator;
use super::seeds;
use crate::catalog::Catalog;
use crate::model::{CallId, Facts, FileId, Needle, Tag};
use crate::source::spelling::{is_covered, is_seam};
use crate::source::words;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A shorter piece, such as `_` or `2d`, is in nearly every file. It is taken on trust.
const SHORTEST: usize = 3;
/// A word with more seams is only looked for whole.
const MOST_SEAMS: usize = 24;

/// The places where a word may be cut, with both of its ends.
fn cuts(word: &str) -> Vec<usize> {
    let is_cut = |at: &usize| word.is_char_boundary(*at) && is_seam(word, *at);
    let cuts: Vec<usize> = (0..=word.len()).filter(is_cut).collect();
    if cuts.len() > MOST_SEAMS { vec![0, word.len()] } else { cuts }
}

/// The start and end of each piece that has to be found in a file.
fn searched(word: &str) -> Vec<(usize, usize)> {
    let cuts = cuts(word);
    let pairs = cuts.iter().flat_map(|&start| cuts.iter().map(move |&end| (start, end)));
    pairs
        .filter(|&(start, end)| end >= start + SHORTEST || (start, end) == (0, word.len()))
        .collect()
}

/// Whether a word is made of a file's `own` pieces, with at most one piece from `anywhere` else
/// before them and one after: `_contrib_` + `max_pool` + `_grad`. Each closure takes a piece's
/// start and end.
pub fn is_makeable(
    word: &str,
    in_file: impl Fn(usize, usize) -> bool,
    anywhere: impl Fn(usize, usize) -> bool,
) -> bool {
    let length = word.len();
    if in_file(0, length) {
        return true;
    }
    if !searched(word).into_iter().any(|(start, end)| in_file(start, end)) {
        return false;
    }
    let cuts = cuts(word);
    // Digits end too many words to say where another file's piece may go on.
    let is_plain = |cut: &usize| match word.as_bytes().get(cut.wrapping_sub(1)..=*cut) {
        Some(around) => around.contains(&b'_') || !around.iter().any(u8::is_ascii_digit),
        None => false,
    };
    let seams = || cuts.iter().copied().filter(is_plain);
    let mut starts = vec![0];
    starts.extend(seams().filter(|&cut| cut >= SHORTEST && anywhere(0, cut)));
    let mut ends = vec![length];
    ends.extend(seams().filter(|&cut| cut + SHORTEST <= length && anywhere(cut, length)));
    let is_core = |first: usize, last: usize| {
        is_covered(last - first, |start, end| {
            let start = first + start;
            let end = first + end;
            // A foreign piece must touch one that was found, or any two words around a `_` would
            // do.
            let touches_foreign = (start == first && first > 0) || (end == last && last < length);
            let is_there =
                if end - start < SHORTEST { !touches_foreign } else { in_file(start, end) };
            cuts.contains(&start) && cuts.contains(&end) && is_there
        })
    };
    starts.iter().any(|&first| ends.iter().any(|&last| first < last && is_core(first, last)))
}

fn calls_by_word(facts: &Facts) -> FxHashMap<&str, Vec<CallId>> {
    let mut table = FxHashMap::<&str, Vec<CallId>>::default();
    for call in facts.python.calls.ids() {
        seeds::of_call(facts, call, |seed| {
            // A function `_blur` may give its name to the key `blur`.
            let trimmed = seed.head.strip_prefix('_').filter(|_| seed.is_definition);
            words(seed.head)
                .chain(trimmed)
                .for_each(|word| table.entry(word).or_default().push(call));
        });
    }
    table
}

/// The calls in a file from whose seeds a word may be makeable, in order.
pub fn making_calls(ev: &Evaluator, file: FileId, word: &str) -> Vec<CallId> {
    let table = ev.tables.seeded.get(&file, || Rc::new(calls_by_word(ev.facts(file))));
    let holders = |start, end| table.get(&word[start..end]).map_or(&[][..], Vec::as_slice);
    let pieces = searched(word).into_iter();
    let mut calls: Vec<CallId> =
        pieces.flat_map(|(start, end)| holders(start, end)).copied().collect();
    calls.sort_unstable();
    calls.dedup();
    calls.retain(|call| {
        is_makeable(word, |start, end| holders(start, end).binary_search(call).is_ok(), |_, _| true)
    });
    calls
}

/// What finds the files that have one piece of a word. The whole word may be the name of a private function.
fn piece_needles(word: &str, start: usize, end: usize) -> Vec<Needle> {
    let mut needles = vec![Tag::Text.of(&word[start..end])];
    if (start, end) == (0, word.len()) {
        needles.push(Tag::Text.of(&format!("_{word}")));
    }
    needles
}

/// What the search for the makers of a word asks for.
pub fn needles(word: &str) -> Vec<Needle> {
    searched(word).into_iter().flat_map(|(start, end)| piece_needles(word, start, end)).collect()
}

/// At least the files in which a word is makeable, in the order of their paths.
pub fn makers(catalog: &dyn Catalog, word: &str) -> Vec<FileId> {
    catalog.expect(&needles(word));
    let holding =
        |(start, end)| ((start, end), catalog.candidates(&piece_needles(word, start, end)));
    let holders: FxHashMap<(usize, usize), Vec<FileId>> =
        searched(word).into_iter().map(holding).collect();
    let holders_of = |start, end| holders.get(&(start, end)).map_or(&[][..], Vec::as_slice);
    let mut files: Vec<FileId> = holders.values().flatten().copied().collect();
    files.sort_unstable();
    files.dedup();
    files.retain(|file| {
        let in_file = |start, end| holders_of(start, end).binary_search(file).is_ok();
        is_makeable(word, in_file, |start, end| !holders_of(start, end).is_empty())
    });
    files.sort_unstable_by_key(|file| catalog.tree().order(*file));
    files
}
