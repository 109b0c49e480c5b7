//! A text that is made from another, and the way back from its spans.

use crate::source::Span;

/// A stretch of the new text, which lasts until the next one starts.
struct Stretch {
    start: u32,
    /// What it was copied from, or stands for.
    origin: Span,
    is_copy: bool,
}

#[derive(Default)]
pub struct Rewritten {
    pub text: String,
    pieces: Vec<Stretch>,
}

impl Rewritten {
    pub fn end(&self) -> u32 {
        self.text.len() as u32
    }

    pub fn copy(&mut self, source: &str, span: Span) {
        let goes_on = |last: &&mut Stretch| last.is_copy && last.origin.end == span.start;
        if let Some(last) = self.pieces.last_mut().filter(goes_on) {
            last.origin.end = span.end;
        } else if span.width() > 0 {
            self.pieces.push(Stretch { start: self.end(), origin: span, is_copy: true });
        }
        self.text.push_str(span.of(source));
    }

    /// Adds text that stands for a stretch of the source.
    pub fn replace(&mut self, origin: Span, text: &str) {
        if !text.is_empty() {
            self.pieces.push(Stretch { start: self.end(), origin, is_copy: false });
            self.text.push_str(text);
        }
    }

    /// Adds text that the source does not have.
    pub fn insert(&mut self, text: &str) {
        let after = self.pieces.last().map_or(0, |last| last.origin.end);
        self.replace(Span { start: after, end: after }, text);
    }

    /// Where the source has the byte at `offset`.
    fn origin_of_byte(&self, offset: u32) -> Span {
        let earlier = &self.pieces[..self.pieces.partition_point(|piece| piece.start <= offset)];
        match earlier.last() {
            Some(piece) if piece.is_copy => {
                let start = piece.origin.start + (offset - piece.start);
                Span { start, end: start + 1 }
            }
            Some(piece) => piece.origin,
            None => Span::default(),
        }
    }

    /// The stretch of the source that a span of the new text came from. An empty span stays empty.
    pub fn origin(&self, span: Span) -> Span {
        if span.width() == 0 {
            return Span::default();
        }
        self.origin_of_byte(span.start).join(self.origin_of_byte(span.end - 1))
    }
}
