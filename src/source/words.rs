//! Identifiers and control characters in raw text.

use super::Span;
use std::fmt::Display;

#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    const IS_IN_WORD: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0;
        while byte < 0x80_u8 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    IS_IN_WORD[usize::from(byte)]
}

/// Whether `name` is spelled as macros are by convention: capitals, digits and underscores.
#[inline]
pub fn is_macro_like(name: &str) -> bool {
    name.len() > 1
        && !name.bytes().any(|b| b.is_ascii_lowercase())
        && name.bytes().any(|b| b.is_ascii_uppercase())
}

/// Whether the bytes from `start` to `end` have no identifier character on either side. An escape
/// ends a word, so `"\nrelu"` holds `relu`.
pub fn is_word_at(text: &[u8], start: usize, end: usize) -> bool {
    let starts_word = match text[..start] {
        [] | [.., b'\\', _] => true,
        [.., last] => !is_word_byte(last),
    };
    starts_word && text.get(end).is_none_or(|next| !is_word_byte(*next))
}

/// Each offset at which `word` stands whole.
pub fn find_word<'t>(text: &'t [u8], word: &'t str) -> impl Iterator<Item = usize> + 't {
    memchr::memmem::find_iter(text, word).filter(|&at| is_word_at(text, at, at + word.len()))
}

pub fn contains_word(text: &[u8], word: &str) -> bool {
    find_word(text, word).next().is_some()
}

/// The runs of identifier characters: `a.b(c_1)` has `a`, `b` and `c_1`.
pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| c.is_ascii() && !is_word_byte(c as u8)).filter(|word| !word.is_empty())
}

/// The run of identifier characters that touches `offset`, which may be empty.
pub fn word_around(text: &[u8], offset: usize) -> Span {
    let offset = offset.min(text.len());
    let before = text[..offset].iter().rev().take_while(|&&b| is_word_byte(b)).count();
    let after = text[offset..].iter().take_while(|&&b| is_word_byte(b)).count();
    Span::new(offset - before, offset + after)
}

/// Whether a terminal would obey a character, and not show it.
pub fn is_obeyed(c: char) -> bool {
    (c.is_control() && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line with its control characters written out, so that a terminal or a list shows them and
/// does not obey them.
pub fn printable(line: &str) -> std::borrow::Cow<'_, str> {
    if !line.contains(is_obeyed) {
        return line.into();
    }
    line.chars()
        .map(|c| if is_obeyed(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// As in `1 parameter`, `2 parameters` or `2 launches`.
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    if count == N::from(1) {
        return format!("1 {noun}");
    }
    let ending = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{count} {noun}{ending}")
}
