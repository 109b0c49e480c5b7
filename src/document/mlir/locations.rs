//! From `loc(…)` to places in source files.

use super::file::File;
use crate::source::{Span, limits};
use crate::syntax::mlir::{Lexeme, NONE, NameTarget, Tokens};
use rustc_hash::FxHashSet;

#[derive(Clone, PartialEq)]
pub struct SourceLocation {
    pub path: String,
    pub line: u32,
    pub column: u32,
}

/// Places that are taken from one location.
const MOST: usize = 64;

/// The places in an operation's location, in text order.
pub fn of_operation(file: &File, operation: u32) -> Vec<SourceLocation> {
    let mut collector = LocationCollector { file, seen: FxHashSet::default(), found: Vec::new() };
    if let Some(operation) = file.operation(operation)
        && operation.location != NONE
    {
        collector.collect(operation.location, 0);
    }
    collector.found
}

struct LocationCollector<'f> {
    file: &'f File<'f>,
    /// Where the locations that have been read start. Aliases may name each other in a circle.
    seen: FxHashSet<u32>,
    found: Vec<SourceLocation>,
}

impl LocationCollector<'_> {
    /// Reads the `loc(…)` at `start`, or after the `=` there. `depth` counts the aliases that led
    /// to it.
    fn collect(&mut self, start: u32, depth: usize) {
        if depth > limits::LINK_DEPTH || !self.seen.insert(start) {
            return;
        }
        let mut tokens = Tokens::new(self.file.text, start);
        let is_location = tokens.take().text == "loc" || tokens.take().text == "loc";
        if !is_location || tokens.take().text != "(" {
            return;
        }
        // What stands in angles is metadata, as in `fused<"pass">[…]`.
        let mut angles = 0;
        for token in tokens.group() {
            if self.found.len() >= MOST {
                return;
            }
            match (token.kind, token.text) {
                (_, "<") => angles += 1,
                (_, ">") => angles -= 1,
                _ if angles > 0 => {}
                (Lexeme::Text, _) => {
                    if let Some(place) = place(self.file.text, token.inner(), token.span.end)
                        && !self.found.contains(&place)
                    {
                        self.found.push(place);
                    }
                }
                (Lexeme::Alias, _) => {
                    if let Some(definition) = alias_definition(self.file, token.span) {
                        self.collect(definition.end, depth + 1);
                    }
                }
                _ => {}
            }
        }
    }
}

/// Reads `"model.py":3:5` or `"model.py":3`, given the string's contents and its end. A string
/// without a line is a name, and no path.
fn place(text: &str, path: Span, end: u32) -> Option<SourceLocation> {
    let mut ahead = Tokens::new(text, end);
    let mut number = || {
        if ahead.take().text != ":" {
            return None;
        }
        ahead.take().text.parse().ok()
    };
    let line = number()?;
    let column = number().unwrap_or(1);
    Some(SourceLocation { path: unescape(path.of(text)), line, column })
}

/// The name in the definition of the alias that is mentioned at `span`.
fn alias_definition(file: &File, span: Span) -> Option<Span> {
    let mentions = &file.ir.mentions;
    let number = mentions.binary_search_by_key(&span, |mention| mention.span).ok()?;
    let entity = file.entity(mentions[number].entity)?;
    matches!(entity.meaning, NameTarget::Alias { .. }).then_some(entity.span)
}

/// MLIR prints each byte outside ASCII as `\` and two hexadecimal digits.
fn unescape(text: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = text.as_bytes();
    loop {
        let (byte, after) = match rest {
            [b'\\', high, low, after @ ..] if let Some(byte) = hex([*high, *low]) => (byte, after),
            [b'\\', byte, after @ ..] | [byte, after @ ..] => (*byte, after),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = after;
    }
}

fn hex(digits: [u8; 2]) -> Option<u8> {
    u8::from_str_radix(std::str::from_utf8(&digits).ok()?, 16).ok()
}
