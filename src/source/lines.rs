//! The line index: offsets to lines and columns, and back.

use super::Span;
use serde::Deserialize;
use std::sync::OnceLock;
use unicode_segmentation::UnicodeSegmentation;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ColumnUnit {
    #[default]
    Byte,
    Char,
    Utf16,
    Grapheme,
}

impl ColumnUnit {
    fn count(self, text: &str) -> usize {
        match self {
            ColumnUnit::Byte => text.len(),
            _ if text.is_ascii() => text.len(),
            ColumnUnit::Char => text.chars().count(),
            ColumnUnit::Utf16 => text.encode_utf16().count(),
            ColumnUnit::Grapheme => text.graphemes(true).count(),
        }
    }

    /// The offset of the character that holds unit number `units` of `line`, or the line's length.
    fn skip(self, line: &str, units: usize) -> usize {
        match self {
            ColumnUnit::Byte => Some(line.floor_char_boundary(units)),
            ColumnUnit::Char => line.char_indices().nth(units).map(|(at, _)| at),
            ColumnUnit::Utf16 => line
                .char_indices()
                .flat_map(|(at, c)| std::iter::repeat_n(at, c.len_utf16()))
                .nth(units),
            ColumnUnit::Grapheme => line.grapheme_indices(true).nth(units).map(|(at, _)| at),
        }
        .unwrap_or(line.len())
    }
}

/// A line and a column, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// A file's decoded text. The line index is built on first use.
#[derive(Debug, Default)]
pub struct Source {
    pub text: String,
    starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(text: String) -> Source {
        Source { text, starts: OnceLock::new() }
    }

    fn starts(&self) -> &[u32] {
        self.starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        })
    }

    /// The number of lines. The empty one after a final newline counts: a cursor can stand there.
    pub fn line_count(&self) -> u32 {
        self.starts().len() as u32
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        self.starts().partition_point(|&start| start <= offset) as u32
    }

    /// A line without its line break.
    pub fn line_span(&self, line: u32) -> Option<Span> {
        let start = *self.starts().get((line as usize).checked_sub(1)?)? as usize;
        let end =
            self.starts().get(line as usize).map_or(self.text.len(), |&next| next as usize - 1);
        Some(Span::new(start, start + self.text[start..end].trim_end_matches('\r').len()))
    }

    pub fn position(&self, offset: u32, unit: ColumnUnit) -> Position {
        let offset = self.text.floor_char_boundary(offset as usize);
        let line = self.line_of(offset as u32);
        let start = self.starts()[line as usize - 1] as usize;
        Position { line, column: unit.count(&self.text[start..offset]) as u32 + 1 }
    }

    /// A column past the line's end is clamped; a line past the file's end has no offset.
    pub fn offset(&self, position: Position, unit: ColumnUnit) -> Option<u32> {
        let line = self.line_span(position.line)?;
        Some(
            line.start
                + unit.skip(line.of(&self.text), position.column.saturating_sub(1) as usize) as u32,
        )
    }
}
