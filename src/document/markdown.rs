//! Putting a user's text into Markdown, so that it stays text.

use crate::source::printable;

/// Bytes of one quoted piece; a hover is no place for a megabyte of constants.
const PIECE_BYTES: usize = 4000;

fn clipped(text: &str) -> String {
    let end = text.floor_char_boundary(PIECE_BYTES);
    let lines: Vec<_> = text[..end].lines().map(printable).collect();
    lines.join("\n") + if end < text.len() { " …" } else { "" }
}

fn backticks(text: &str, least: usize) -> String {
    "`".repeat(
        text.split(|c| c != '`')
            .map(str::len)
            .max()
            .map_or(least, |longest| least.max(longest + 1)),
    )
}

pub fn code(text: &str) -> String {
    let text = clipped(text).split_whitespace().collect::<Vec<_>>().join(" ");
    let (ticks, space) = (backticks(&text, 1), if text.contains('`') { " " } else { "" });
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

/// A doc comment. It is Doxygen or reStructuredText as often as Markdown, so it is shown as written.
pub fn comment(text: &str) -> String {
    let indent = text
        .lines()
        .skip(1)
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_start_matches(' ').len())
        .min();
    let lines = text
        .lines()
        .map(|line| line.strip_prefix(&" ".repeat(indent.unwrap_or(0))).unwrap_or(line));
    fence("text", lines.collect::<Vec<_>>().join("\n").trim())
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}
