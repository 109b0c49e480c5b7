//! Ranges of text.

use bincode::de::Decoder;
use bincode::enc::Encoder;
use bincode::error::{DecodeError, EncodeError};
use bincode::{Decode, Encode};

/// A range of bytes in decoded text. The end is exclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Offsets fit in 32 bits because a limit bounds the size of a file.
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn contains(self, offset: u32) -> bool {
        self.start <= offset && offset < self.end
    }

    /// Whether all of `other` lies in this span.
    pub fn covers(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// Whether the two have a byte in common, or one ends where the other starts.
    pub fn touches(self, other: Span) -> bool {
        self.start <= other.end && other.start <= self.end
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

/// Stored as its start and its width. Spans are much of all facts, and most widths fit in a byte.
impl Encode for Span {
    #[inline]
    fn encode<E: Encoder>(&self, encoder: &mut E) -> Result<(), EncodeError> {
        (self.start, self.end.wrapping_sub(self.start)).encode(encoder)
    }
}

impl<Context> Decode<Context> for Span {
    #[inline]
    fn decode<D: Decoder<Context = Context>>(decoder: &mut D) -> Result<Span, DecodeError> {
        let (start, width) = <(u32, u32)>::decode(decoder)?;
        Ok(Span { start, end: start.wrapping_add(width) })
    }
}

bincode::impl_borrow_decode!(Span);
