//! Putting a user's text into Markdown, so that it stays text.

use crate::source::printable;

/// Bytes of one quoted piece; a hover is no place for a megabyte of constants.
const PIECE_BYTES: usize = 4000;

fn clipped(text: &str) -> String {
    let end = text.floor_char_boundary(PIECE_BYTES);
    let lines: Vec<_> = text[..end].lines().map(printable).collect();
    lines.join("\n") + if end < text.len() { " …" } else { "" }
}

/// A run of at least `least` backticks that is longer than any in `text`, which so cannot end it.
fn backticks(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// Code within a line.
pub fn code(text: &str) -> String {
    let text = clipped(text).split_whitespace().collect::<Vec<_>>().join(" ");
    let ticks = backticks(&text, 1);
    // A backtick at either end of the text must not touch the ones around it.
    let space = if text.contains('`') { " " } else { "" };
    format!("{ticks}{space}{text}{space}{ticks}")
}

/// Pieces of code, with commas between them.
pub fn codes<T: AsRef<str>>(pieces: impl IntoIterator<Item = T>) -> String {
    pieces.into_iter().map(|piece| code(piece.as_ref())).collect::<Vec<_>>().join(", ")
}

pub fn fence(language: &str, text: &str) -> String {
    let text = clipped(text);
    let ticks = backticks(&text, 3);
    format!("{ticks}{language}\n{text}\n{ticks}")
}

/// A doc comment. It is Doxygen or reStructuredText as often as Markdown, so it is shown as
/// written.
pub fn comment(text: &str) -> String {
    fence("text", &unindented(text))
}

/// A text without the indent that its lines share.
pub fn unindented(text: &str) -> String {
    // The first line of a docstring follows the quotes, and has no indent to go by.
    let later_lines = text.lines().skip(1).filter(|line| !line.trim().is_empty());
    let width = later_lines.map(|line| line.len() - line.trim_start_matches(' ').len()).min();
    let indent = " ".repeat(width.unwrap_or(0));
    let lines: Vec<&str> =
        text.lines().map(|line| line.strip_prefix(&indent).unwrap_or(line)).collect();
    lines.join("\n").trim().to_owned()
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}
