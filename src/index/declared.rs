//! All names that C++ files may declare, in one table.
//!
//! A trace asks for hundreds of functions, each known only once its caller is read. One pass that
//! keeps every name costs less than a few that each look for some.

use super::probes::{Probe, each_word, word_end};
use crate::model::{FileId, Tag};
use crate::source::declarations::{is_in_declaration, is_promising, typedef_name};
use crate::source::is_word_byte;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct DeclaredName {
    word: Probe,
    is_macro: bool,
    file: FileId,
}

/// Sorted.
pub struct DeclaredNames(Vec<DeclaredName>);

impl DeclaredNames {
    pub fn new(mut names: Vec<DeclaredName>) -> DeclaredNames {
        names.sort_unstable();
        DeclaredNames(names)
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

pub fn names_in(file: FileId, text: &str) -> Vec<DeclaredName> {
    let bytes = text.as_bytes();
    // Each word is written down, and kept only by moving on. That spares a branch.
    let mut words = vec![(0, 0); 1024];
    let mut count = 0;
    each_word(bytes, |start, end| {
        if count == words.len() {
            words.resize(count * 2, (0, 0));
        }
        words[count] = (start as u32, end as u32);
        count += usize::from(is_promising(bytes, start, end));
    });
    let mut names = Vec::new();
    for &(start, end) in &words[..count] {
        let start = start as usize;
        let end = end as usize;
        if &bytes[start..end] == b"define" {
            let gap = bytes[end..].iter().take_while(|byte| !is_word_byte(**byte)).count();
            let word = Probe::of_bytes(&bytes[end + gap..word_end(bytes, end + gap)]);
            names.push(DeclaredName { word, is_macro: true, file });
        } else if &bytes[start..end] == b"typedef" {
            let words = typedef_name(bytes, end).map(|(start, end)| Probe::at(bytes, start, end));
            names.extend(words.map(|word| DeclaredName { word, is_macro: false, file }));
        } else if is_in_declaration(bytes, start, end) {
            names.push(DeclaredName { word: Probe::at(bytes, start, end), is_macro: false, file });
        }
    }
    names.sort_unstable();
    names.dedup();
    names
}
