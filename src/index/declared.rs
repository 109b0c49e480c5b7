//! All names that C++ files may declare, in one table.
//!
//! A trace asks for hundreds of functions, each known only once its caller is read. One pass that
//! keeps every name costs less than a few that each look for some.

use super::sketch::{Probe, each_word};
use crate::model::FileId;
use crate::source::declarations::may_declare;

/// Sorted.
pub struct Declared(Vec<(Probe, FileId)>);

impl Declared {
    pub fn new(mut names: Vec<(Probe, FileId)>) -> Declared {
        names.sort_unstable();
        Declared(names)
    }

    pub fn files(&self, word: &str) -> Vec<FileId> {
        let probe = Probe::of(word);
        let from = &self.0[self.0.partition_point(|(other, _)| *other < probe)..];
        from.iter().take_while(|(other, _)| *other == probe).map(|(_, file)| *file).collect()
    }
}

pub fn names_in(file: FileId, text: &str) -> Vec<(Probe, FileId)> {
    let (bytes, mut names) = (text.as_bytes(), Vec::new());
    each_word(bytes, |start, end| {
        if may_declare(bytes, start, end) {
            names.push((Probe::at(bytes, start, end), file));
        }
    });
    names.sort_unstable();
    names.dedup();
    names
}
