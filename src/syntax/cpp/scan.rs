//! Finding directives without lexing the code between them.
//!
//! A directive that is found is read by the real lexer. One in a comment or under `#if 0` is found
//! too: a scan may give too much, but never too little.

use super::lexer::{lex, logical_line};
use crate::syntax::Token;

/// How far past a directive's line a comment or raw string in it is followed.
const OVERHANG: usize = 4096;

pub enum Scanned<'a> {
    /// The tokens after `#define`, of a macro that has a body.
    Define(Vec<Token<'a>>),
    /// The path between the quotes or angle brackets.
    Include(&'a str),
}

/// The tokens of the logical line that starts at `start`. Their spans count from there.
pub fn line_at(text: &str, start: usize) -> Vec<Token<'_>> {
    let end = start + logical_line(&text.as_bytes()[start..]);
    let mut tokens = lex(&text[start..text.floor_char_boundary(end + OVERHANG)]);
    let first = tokens.next();
    let mut line = Vec::with_capacity((end - start) / 4);
    line.extend(first.into_iter().chain(tokens.take_while(|(_, first)| !first)).map(|(t, _)| t));
    line
}

/// Whether only blanks, or the end of a comment, come before `at` on its line.
fn starts_line(bytes: &[u8], at: usize) -> bool {
    let before = bytes[..at].iter().rev().find(|byte| !matches!(byte, b' ' | b'\t' | b'\x0c'));
    matches!(before, None | Some(b'\n' | b'\r' | b'/'))
}

/// Which `#include` lines are of interest.
#[derive(Clone, Copy, PartialEq)]
enum WantedIncludes {
    All,
    AfterDefine,
}

/// The `#define`s and `#include`s of a file, from the offset `from` on.
fn directives(
    text: &str,
    from: usize,
    mut includes: WantedIncludes,
) -> impl Iterator<Item = Scanned<'_>> {
    let bytes = text.as_bytes();
    let mut covered = from;
    memchr::memchr_iter(b'#', &bytes[from..]).filter_map(move |found| {
        let at = from + found;
        let is_other =
            matches!(bytes[at + 1..], [b'e' | b'p' | b'u' | b'#', ..] | [b'i', b'f', ..]);
        let is_early =
            includes == WantedIncludes::AfterDefine && bytes[at + 1..].starts_with(b"include");
        if at < covered || is_other || is_early || !starts_line(bytes, at) {
            return None;
        }
        covered = at + logical_line(&bytes[at..]);
        let mut line = line_at(text, at);
        match (line.get(1)?.text, &line[2..]) {
            ("define", [name, _, ..]) if name.is_word() => {
                includes = WantedIncludes::All;
                line.drain(..2);
                Some(Scanned::Define(line))
            }
            ("include" | "import", rest) if includes == WantedIncludes::All => {
                let path = rest.first()?.span.join(rest.last()?.span).of(&text[at..]);
                Some(Scanned::Include(path.trim_matches(['"', '<', '>'])))
            }
            _ => None,
        }
    })
}

/// The paths of a file's `#include` lines.
pub fn scan_includes(text: &str) -> impl Iterator<Item = &str> {
    directives(text, 0, WantedIncludes::All).filter_map(|directive| match directive {
        Scanned::Include(path) => Some(path),
        Scanned::Define(_) => None,
    })
}

/// The `#define`s of a file, and the `#include` lines that follow one. Most files include much and
/// define nothing, and are passed over at the speed of one `memmem`.
pub fn scan_from_first_define(text: &str) -> impl Iterator<Item = Scanned<'_>> {
    let bytes = text.as_bytes();
    let first = crate::source::find_word(bytes, "define").next();
    let from = first.and_then(|word| memchr::memrchr(b'#', &bytes[..word])).or(first);
    directives(text, from.unwrap_or(text.len()), WantedIncludes::AfterDefine)
}

/// Tokens as one line that lexes to the same tokens.
pub fn render(tokens: &[Token]) -> String {
    let mut line = String::with_capacity(tokens.iter().map(|token| token.text.len() + 1).sum());
    for token in tokens {
        if token.spaced && !line.is_empty() {
            line.push(' ');
        }
        line.push_str(token.text);
    }
    line
}
