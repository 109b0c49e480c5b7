//! Text and positions in it.
//!
//! [`decode`] turns a file's bytes into a [`Source`]. Everything inside ffinav points into that text
//! with a [`Span`] of byte offsets; a span becomes a [`Position`] in some [`ColumnUnit`] once, at
//! the edge. [`limits`] bounds what any reader takes on.

mod decode;
mod language;
pub mod limits;
mod lines;
mod words;

pub use decode::{decode, is_binary, is_utf16, keep_columns};
pub use language::{Language, Languages};
pub use lines::{ColumnUnit, Position, Source};
pub use words::{contains_word, is_macro_like, is_word_byte, printable, word_around};

use bincode::{Decode, Encode};

/// A range of bytes in decoded text. The end is exclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Offsets fit in 32 bits because [`limits`] bounds the size of a file.
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn contains(self, offset: u32) -> bool {
        self.start <= offset && offset < self.end
    }

    /// The smallest span that covers both.
    pub fn join(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn width(self) -> u32 {
        self.end.saturating_sub(self.start)
    }

    /// The covered text, or nothing if the file has shrunk since the span was taken.
    pub fn of(self, text: &str) -> &str {
        text.get(self.start as usize..self.end as usize).unwrap_or("")
    }
}
