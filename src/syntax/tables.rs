//! Shortening tables of numbers.
//!
//! A generated file may hold millions, as in `{0x7f, 0x45, …}` or `{{1, -2}, {3, 4}, …}`. No name
//! depends on them, and each token takes many times its text.

use super::token::{Token, TokenKind};
use crate::source::is_word_byte;
use std::borrow::Cow;

/// Tokens of data in a row that are kept in any case.
const KEPT_TOKENS: usize = 4096;

/// A longer item is kept.
const LONGEST_ITEM: usize = 64;

/// A smaller Python file is left as it is, and so is a shorter list.
const LARGE_BYTES: usize = 1 << 18;
const LIST_BYTES: usize = 32;

#[derive(Default)]
pub struct Shortener {
    /// How many of the last tokens were data.
    run: usize,
}

fn is_data(token: &Token) -> bool {
    match token.kind {
        TokenKind::Number | TokenKind::Character => true,
        TokenKind::Punctuation => token.text != ";",
        TokenKind::Word | TokenKind::Text | TokenKind::Marker => false,
    }
}

/// The comma before the item that `tokens` end with, unless it is the first of its list.
fn comma_before_item(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().rev().take(LONGEST_ITEM) {
        match token.text {
            _ if !is_data(token) => return None,
            "," if depth == 0 => return Some(at),
            ")" | "]" | "}" => depth += 1,
            "(" | "[" | "{" if depth == 0 => return None,
            "(" | "[" | "{" => depth -= 1,
            _ => {}
        }
    }
    None
}

impl Shortener {
    /// Adds a token. Far into a table, a comma takes the place of the item before it.
    #[inline]
    pub fn push<'a>(&mut self, tokens: &mut Vec<Token<'a>>, token: Token<'a>) {
        self.run = if is_data(&token) { self.run + 1 } else { 0 };
        if self.run > KEPT_TOKENS
            && token.text == ","
            && let Some(comma) = comma_before_item(tokens)
        {
            tokens.truncate(comma);
        }
        tokens.push(token);
    }
}

/// How far a text that starts with `[` is numbers, commas and brackets, and whether the list ends
/// there.
fn numbers_in_list(text: &[u8]) -> (usize, bool) {
    let mut depth = 0;
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'[' | b'(' => depth += 1,
            b']' | b')' if depth == 1 => return (at, byte == b']'),
            b']' | b')' => depth -= 1,
            b'0'..=b'9' | b',' | b'.' | b'-' | b'+' => {}
            _ if byte.is_ascii_whitespace() => {}
            // The rest of `0x7f` or `1e-3`. A name would have ended the list at its first letter.
            _ if is_word_byte(byte) && is_word_byte(text[at - 1]) => {}
            _ => return (at, false),
        }
    }
    (text.len(), false)
}

/// Python with `[0,0   ]` in the place of each long list of numbers. Offsets and lines stay.
pub fn without_lists(text: &str) -> Cow<'_, str> {
    if text.len() < LARGE_BYTES {
        return text.into();
    }
    let mut bytes = Cow::Borrowed(text.as_bytes());
    let mut from = 0;
    while let Some(open) = memchr::memchr(b'[', &bytes[from..]).map(|found| from + found) {
        let (length, is_closed) = numbers_in_list(&bytes[open..]);
        from = open + length;
        if is_closed && length >= LIST_BYTES {
            let mut kept = b"0,0".iter();
            let list = &mut bytes.to_mut()[open + 1..from];
            for byte in list.iter_mut().filter(|it| !it.is_ascii_whitespace()) {
                *byte = kept.next().copied().unwrap_or(b' ');
            }
        }
    }
    match bytes {
        Cow::Borrowed(_) => text.into(),
        Cow::Owned(bytes) => String::from_utf8(bytes).map_or(text.into(), Cow::Owned),
    }
}
