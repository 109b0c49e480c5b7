//! Text and positions in it.
//!
//! [`decode()`] turns a file's bytes into a [`Source`]. Everything inside ffinav points into that
//! text with a [`Span`] of byte offsets; a span becomes a [`Position`] in some [`ColumnUnit`] once,
//! at the edge. [`limits`] bounds what any reader takes on.

pub mod declarations;
mod decode;
mod language;
pub mod limits;
mod lines;
mod span;
pub mod spelling;
pub mod statements;
mod words;

pub use decode::{
    decode, decode_slice, is_binary, is_utf16, keep_columns, splice, with_line_feeds,
};
pub use language::{Family, Language, Naming};
pub use lines::{ColumnUnit, Position, Source};
pub use span::Span;
pub use words::{
    contains_word, counted, find_word, is_macro_like, is_obeyed, is_word_at, is_word_byte,
    printable, word_around, words,
};
