//! Passing over lines that cannot matter to one name.
//!
//! Nearly every line of a compiler's dump is one whole operation. Telling that from its bytes is
//! many times cheaper than reading its tokens, and leaves nothing to store.
//!
//! A line is passed over only if it starts an operation, its brackets balance, and the next line
//! starts an operation too. So it is whole, and leaves the parser where it was. It also has no
//! block or symbol, and does not hold the name where that could matter, so it says nothing of the
//! name. The property `skimming_mlir_changes_no_answer` compares this with a full reading.

use super::ir::split_value;
use super::lexer::{Lexeme, Token, Tokens};
use crate::source::{Span, contains_word};

/// The name that a reading is for.
pub struct Focus<'a> {
    text: &'a str,
    cursor: usize,
    /// The value or alias under the cursor. Lines with blocks and symbols are always read.
    name: Option<&'a str>,
    needs_uses: bool,
}

/// A line whose brackets balance, and which has no block, symbol or comment.
struct PlainLine<'a> {
    /// With its line break.
    bytes: &'a [u8],
    has_braces: bool,
}

/// The bytes that [`plain_line`] has to look at.
const SPECIAL: [bool; 256] = {
    let bytes = b"\n()[]{}\"^@/\\";
    let mut table = [false; 256];
    let mut at = 0;
    while at < bytes.len() {
        table[bytes[at] as usize] = true;
        at += 1;
    }
    table
};

/// The first line of `text`, if it is plain.
fn plain_line(text: &[u8]) -> Option<PlainLine<'_>> {
    let mut depth = 0u32;
    let mut in_string = false;
    let mut has_braces = false;
    for (at, &byte) in text.iter().enumerate().filter(|(_, byte)| SPECIAL[usize::from(**byte)]) {
        match byte {
            b'\n' if depth == 0 && !in_string => {
                return Some(PlainLine { bytes: &text[..=at], has_braces });
            }
            b'\n' | b'\\' => return None,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'(' | b'[' | b'{' => {
                depth += 1;
                has_braces |= byte == b'{';
            }
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            _ => return None,
        }
    }
    None
}

/// Where the name of the operation that starts `text` is, if one unmistakably does, as in
/// `%a = arith.addi …`, `memref.store …` or `"test.op"(…)`.
fn operation_name(text: &[u8]) -> Option<usize> {
    let mut start = text.iter().position(|byte| !matches!(byte, b' ' | b'\t'))?;
    if text[start] == b'%' {
        start += text[start..].iter().position(|byte| matches!(byte, b'=' | b'\n' | b'('))?;
        if !text[start..].starts_with(b"= ") {
            return None;
        }
        start += 2;
    }
    let rest = text[start..].strip_prefix(b"\"").unwrap_or(&text[start..]);
    let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.');
    let (name, after) = rest.split_at(rest.iter().position(|byte| !is_name_byte(byte))?);
    let has_dialect = name.first()?.is_ascii_alphabetic() && name.contains(&b'.');
    // An attribute may have a dialect too: `a.b = 1`, `a.b,`, `a.b<…>` or `"a.b" = 1`.
    let is_attribute = matches!(after, [b' ', b'=', ..] | [b',' | b'<', ..] | [b'"', b' ', ..]);
    (has_dialect && !is_attribute).then_some(start)
}

fn has_word(bytes: &[u8], word: &str) -> bool {
    // On a short line, this scan says no sooner than a search could be set up. The last byte goes
    // first, since names such as `%1041` and `%1042` differ at their ends.
    let is_word = |part: &[u8]| part.last() == word.as_bytes().last() && part == word.as_bytes();
    // A name of digits ends before a letter: `%0to` has `%0`.
    let is_whole = || match word.as_bytes() {
        [_, b'0'..=b'9', ..] => memchr::memmem::find_iter(bytes, word)
            .any(|at| !bytes.get(at + word.len()).is_some_and(u8::is_ascii_digit)),
        _ => contains_word(bytes, word),
    };
    bytes.windows(word.len()).any(is_word) && is_whole()
}

/// The token under a cursor, or the next one.
fn token_at(text: &str, cursor: u32) -> Option<Token<'_>> {
    let before = text.as_bytes().get(..cursor as usize)?;
    let line = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
    let mut tokens = Tokens::flat(text, Span::new(line, text.len()));
    std::iter::repeat_with(|| tokens.take_any())
        .find(|token| token.span.end > cursor || token.kind == Lexeme::End)
}

impl<'a> Focus<'a> {
    /// Nothing, if the question needs the whole file: an operation's uses and operands have names
    /// that the cursor does not tell.
    pub fn new(
        text: &'a str,
        cursor: u32,
        needs_uses: bool,
        needs_operands: bool,
    ) -> Option<Focus<'a>> {
        let token = token_at(text, cursor)?;
        let name = match token.kind {
            Lexeme::Word | Lexeme::Text if needs_uses || needs_operands => return None,
            // The `//` may be in the body of an attribute, which the line alone does not show.
            Lexeme::Comment if token.indent.is_none() => return None,
            Lexeme::Value | Lexeme::Alias => Some(split_value(token.text).0),
            _ => None,
        };
        Some(Focus { text, cursor: cursor as usize, name, needs_uses })
    }

    /// The start of the first line from `start` on that has to be read.
    pub(super) fn skip(&self, mut start: usize) -> usize {
        let text = self.text.as_bytes();
        let Some(mut name_at) = operation_name(&text[start..]) else { return start };
        while let Some(line) = plain_line(&text[start..]) {
            let end = start + line.bytes.len();
            let Some(next_name_at) = operation_name(&text[end..]) else { break };
            if (start..end).contains(&self.cursor) || self.matters(&line, name_at) {
                break;
            }
            start = end;
            name_at = next_name_at;
        }
        start
    }

    /// `name_at` is where the name of the line's operation starts.
    fn matters(&self, line: &PlainLine, name_at: usize) -> bool {
        if line.has_braces && has_word(line.bytes, "sym_name") {
            return true;
        }
        let Some(name) = self.name else { return false };
        if self.needs_uses || line.has_braces {
            return has_word(line.bytes, name);
        }
        // Without a region, a line can only define what stands before the operation's name.
        has_word(&line.bytes[..name_at], name)
    }
}
