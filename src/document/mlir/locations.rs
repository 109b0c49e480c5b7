//! From `loc(…)` to places in source files.

use super::Document;
use crate::source::limits;
use crate::syntax::mlir::{Lexeme, Meaning, NONE, Tokens};
use rustc_hash::FxHashSet;

#[derive(Clone, PartialEq)]
pub struct SourceLocation {
    pub path: String,
    pub line: u32,
    pub column: u32,
}

/// Places that are taken from one location.
const MOST: usize = 64;

impl Document<'_> {
    /// The places in an operation's location, in text order: a callee comes before its caller.
    pub fn locations(&self, operation: u32) -> Vec<SourceLocation> {
        let mut found = Vec::new();
        if let Some(start) = self
            .operation(operation)
            .map(|operation| operation.location)
            .filter(|start| *start != NONE)
        {
            self.collect(start, 0, &mut FxHashSet::default(), &mut found);
        }
        found
    }

    /// Reads the `loc(…)` at `start`, or after the `=` there.
    fn collect(
        &self,
        start: u32,
        depth: usize,
        seen: &mut FxHashSet<u32>,
        found: &mut Vec<SourceLocation>,
    ) {
        let mut tokens = Tokens::new(self.text, start);
        if depth > limits::LINK_DEPTH
            || !seen.insert(start)
            || !(0..2).any(|_| tokens.take().text == "loc")
            || tokens.take().text != "("
        {
            return;
        }
        let mut angles = 0;
        for token in tokens.group() {
            match (token.kind, token.text) {
                _ if found.len() >= MOST => return,
                (_, "<") => angles += 1,
                (_, ">") => angles -= 1,
                _ if angles > 0 => {}
                (Lexeme::Text, _) => {
                    let mut ahead = Tokens::new(self.text, token.span.end);
                    let mut number = || {
                        (ahead.take().text == ":").then(|| ahead.take().text.parse().ok()).flatten()
                    };
                    let place = number().map(|line| SourceLocation {
                        path: unescape(token.inner().of(self.text)),
                        line,
                        column: number().unwrap_or(1),
                    });
                    found.extend(place.filter(|place| !found.contains(place)));
                }
                (Lexeme::Alias, _) => {
                    let mention = self
                        .ir
                        .mentions
                        .binary_search_by_key(&token.span, |mention| mention.span)
                        .ok();
                    let alias = mention.and_then(|number| {
                        self.ir.entities.get(self.ir.mentions[number].entity as usize)
                    });
                    if let Some(alias) =
                        alias.filter(|alias| matches!(alias.meaning, Meaning::Alias { .. }))
                    {
                        self.collect(alias.span.end, depth + 1, seen, found);
                    }
                }
                _ => {}
            }
        }
    }
}

/// MLIR prints each byte outside ASCII as `\` and two hexadecimal digits.
fn unescape(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    while let Some((&byte, after)) = rest.split_first() {
        let hex = after
            .get(..2)
            .and_then(|digits| u8::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok());
        let (byte, taken) = match (byte, hex, after.first()) {
            (b'\\', Some(escaped), _) => (escaped, 2),
            (b'\\', None, Some(&escaped)) => (escaped, 1),
            _ => (byte, 0),
        };
        bytes.push(byte);
        rest = &after[taken..];
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
