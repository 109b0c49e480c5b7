//! Strings as values: pieces that know where they were written, and holes.

use crate::model::FileId;
use crate::source::Span;
use std::ops::Range;
use std::rc::Rc;

/// Pieces of one string. A longer chain builds source code or a message.
const MOST_PIECES: usize = 32;

/// Where a piece is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextSource {
    pub file: FileId,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TextPiece {
    /// `written` is nothing for text that no search could find, such as a module's `__name__`.
    Known {
        text: Rc<str>,
        written: Option<TextSource>,
    },
    Hole,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Text(Rc<[TextPiece]>);

impl Text {
    pub fn known(text: &str, written: Option<TextSource>) -> Text {
        Text([TextPiece::Known { text: text.into(), written }].into())
    }

    pub fn hole() -> Text {
        Text([TextPiece::Hole].into())
    }

    pub fn followed_by(&self, other: &Text) -> Text {
        let mut pieces: Vec<TextPiece> = self.0.iter().chain(other.0.iter()).cloned().collect();
        pieces.dedup_by(|a, b| *a == TextPiece::Hole && *b == TextPiece::Hole);
        if pieces.len() > MOST_PIECES {
            pieces.truncate(MOST_PIECES - 1);
            pieces.push(TextPiece::Hole);
        }
        Text(pieces.into())
    }

    /// The text without an underscore that it starts with.
    pub fn without_underscore(&self) -> Text {
        match &self.0[..] {
            [TextPiece::Known { text, written }] => {
                Text::known(text.strip_prefix('_').unwrap_or(text), *written)
            }
            _ => Text::hole(),
        }
    }

    pub fn pieces(&self) -> &[TextPiece] {
        &self.0
    }

    pub fn is_hole(&self) -> bool {
        self.0.iter().all(|piece| *piece == TextPiece::Hole)
    }

    /// The text up to the first hole.
    pub fn start(&self) -> String {
        self.placed().map(|(_, text, _)| text).collect()
    }

    /// The whole text, if it has no hole.
    pub fn whole(&self) -> Option<String> {
        (!self.0.contains(&TextPiece::Hole)).then(|| self.start())
    }

    /// The text after a hole that it starts with.
    pub fn after_first_hole(&self) -> Option<Text> {
        Some(Text(self.0.strip_prefix(&[TextPiece::Hole])?.into()))
    }

    /// Each piece before the first hole, with its bytes in the text.
    pub fn placed(&self) -> impl Iterator<Item = (Range<usize>, &str, Option<TextSource>)> {
        self.0.iter().scan(0, |end, piece| {
            let TextPiece::Known { text, written } = piece else { return None };
            let start = std::mem::replace(end, *end + text.len());
            Some((start..*end, &**text, *written))
        })
    }
}
