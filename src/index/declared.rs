//! All names that C++ files may declare, in one table.
//!
//! A trace asks for hundreds of functions, each known only once its caller is read. One pass that
//! keeps every name costs less than a few that each look for some.

use super::sketch::{Probe, each_word};
use crate::model::{FileId, Tag};
use crate::source::declarations::may_declare;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    word: Probe,
    is_macro: bool,
    file: FileId,
}

/// Sorted.
pub struct Declared(Vec<Name>);

impl Declared {
    pub fn new(mut names: Vec<Name>) -> Declared {
        names.sort_unstable();
        Declared(names)
    }

    /// The files that may declare a word; nothing for a tag that the table does not keep.
    pub fn files(&self, tag: Tag, word: &str) -> Option<Vec<FileId>> {
        if !matches!(tag, Tag::Callable | Tag::Macro) {
            return None;
        }
        let wanted = (Probe::of(word), tag == Tag::Macro);
        let from = &self.0[self.0.partition_point(|name| (name.word, name.is_macro) < wanted)..];
        let equal = from.iter().take_while(|name| (name.word, name.is_macro) == wanted);
        Some(equal.map(|name| name.file).collect())
    }
}

pub fn names_in(file: FileId, text: &str) -> Vec<Name> {
    let (bytes, mut names) = (text.as_bytes(), Vec::new());
    let mut follows_define = false;
    each_word(bytes, |start, end| {
        let is_macro = std::mem::replace(&mut follows_define, &bytes[start..end] == b"define");
        if is_macro || may_declare(bytes, start, end) {
            names.push(Name { word: Probe::at(bytes, start, end), is_macro, file });
        }
    });
    names.sort_unstable();
    names.dedup();
    names
}
