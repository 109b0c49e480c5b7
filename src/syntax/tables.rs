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

/// Bytes that are looked at together.
const BLOCK: usize = 64;

/// Fewer numbers in a row may be the arguments of a macro that makes names of them.
const TABLE_BYTES: usize = 4096;

/// A file is nearly all tables if the rest is no more than its size divided by this.
const LEFT_PART: usize = 16;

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
    /// Whether the last token is a comma so far into a table that the numbers after it would be dropped.
    #[inline]
    pub fn drops_after(&self, token: &Token) -> bool {
        self.run > KEPT_TOKENS && token.text == ","
    }

    /// Adds a token. Far into a table, a comma takes the place of the item before it.
    #[inline]
    pub fn push<'a>(&mut self, tokens: &mut Vec<Token<'a>>, token: Token<'a>) {
        self.run = if is_data(&token) { self.run + 1 } else { 0 };
        if self.drops_after(&token)
            && let Some(comma) = comma_before_item(tokens)
        {
            tokens.truncate(comma);
        }
        tokens.push(token);
    }
}

/// Whether the bytes of a block after its first are parts of numbers, or commas and blanks between them.
/// It has no branches, so the compiler takes many bytes at a time.
#[inline]
fn has_only_numbers(block: &[u8; BLOCK + 1]) -> bool {
    let is_digit = |byte: u8| byte.wrapping_sub(b'0') < 10;
    let is_letter = |byte: u8| (byte | 0x20).wrapping_sub(b'a') < 26;
    let mut has_other = false;
    for at in 0..BLOCK {
        let (previous, byte) = (block[at], block[at + 1]);
        // A name would have ended the numbers at its first letter.
        let goes_on = is_letter(byte) & (is_digit(previous) | is_letter(previous));
        let is_between = (byte <= b' ') | (byte.wrapping_sub(b',') < 3);
        has_other |= !(is_digit(byte) | goes_on | is_between);
    }
    !has_other
}

/// The offset of the last comma that only numbers and commas part from the one at `comma`, or of one
/// shortly before that.
pub fn comma_after_numbers(text: &[u8], comma: usize) -> usize {
    let mut end = comma;
    while text[end..].first_chunk().is_some_and(has_only_numbers) {
        end += BLOCK;
    }
    memchr::memrchr(b',', &text[comma..=end]).map_or(comma, |found| comma + found)
}

/// The little that is left of a large text without its tables of numbers, for a search of its words.
/// Nothing, unless it is nearly all such tables.
pub fn without_tables(text: &str) -> Option<String> {
    if text.len() < TABLE_BYTES * LEFT_PART {
        return None;
    }
    let most = text.len() / LEFT_PART;
    let bytes = text.as_bytes();
    let mut left = String::new();
    let mut from = 0;
    while let Some(comma) = memchr::memchr(b',', &bytes[from..]).map(|found| from + found) {
        let last = comma_after_numbers(bytes, comma);
        if last - comma < TABLE_BYTES {
            left.push_str(&text[from..=last]);
        } else {
            left.push_str(&text[from..=comma]);
            // The numbers may start in a comment or a directive, which ends with its line.
            let has_lines = memchr::memchr(b'\n', &bytes[comma..last]).is_some();
            left.push_str(if has_lines { "0\n0," } else { "0," });
        }
        if left.len() > most {
            return None;
        }
        from = last + 1;
    }
    left.push_str(&text[from..]);
    (left.len() <= most).then_some(left)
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
