//! Passing over lines that cannot matter to one name.
//!
//! Nearly every line of a compiler's dump is one whole operation. Telling that from its bytes is
//! many times cheaper than reading its tokens, and leaves nothing to store.

use super::lexer::{Lexeme, Tokens};
use super::split_value;
use crate::source::contains_word;

/// The name that a reading is for.
pub struct Focus<'a> {
    text: &'a str,
    cursor: usize,
    /// The value or alias under the cursor. Lines with blocks and symbols are always read.
    name: Option<&'a str>,
    needs_uses: bool,
}

/// Where the name of the operation that starts a line is, if one unmistakably does.
fn operation_name(line: &[u8]) -> Option<usize> {
    let indent = line.iter().position(|byte| !matches!(byte, b' ' | b'\t'))?;
    let start = match line[indent] {
        b'%' => {
            indent + line[indent..].iter().position(|byte| matches!(byte, b'=' | b'\n' | b'('))? + 2
        }
        _ => indent,
    };
    let name = line.get(start..).filter(|_| start == indent || line[..start].ends_with(b"= "))?;
    let name = name.strip_prefix(b"\"").unwrap_or(name);
    let length = name
        .iter()
        .position(|byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'_' | b'.'))?;
    let is_key = matches!(name[length..], [b' ', b'=', ..] | [b',' | b'<', ..] | [b'"', b' ', ..]);
    (name.first()?.is_ascii_alphabetic() && name[..length].contains(&b'.') && !is_key)
        .then_some(start)
}

/// The length of the first line and whether it has braces, if its brackets balance and it has no
/// block, symbol or comment.
fn plain_line(text: &[u8]) -> Option<(usize, bool)> {
    const SPECIAL: [bool; 256] = {
        let (mut table, bytes, mut at) = ([false; 256], b"\n()[]{}\"^@/\\", 0);
        while at < bytes.len() {
            table[bytes[at] as usize] = true;
            at += 1;
        }
        table
    };
    let (mut depth, mut in_string, mut has_braces) = (0u32, false, false);
    for (at, &byte) in text.iter().enumerate().filter(|(_, byte)| SPECIAL[usize::from(**byte)]) {
        match byte {
            b'\n' => return (depth == 0 && !in_string).then_some((at + 1, has_braces)),
            b'\\' => return None,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'(' | b'[' | b'{' => (depth, has_braces) = (depth + 1, has_braces || byte == b'{'),
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            _ => return None,
        }
    }
    None
}

impl<'a> Focus<'a> {
    /// Nothing, if the question needs the whole file: all that is known about an operation does.
    pub fn new(
        text: &'a str,
        cursor: u32,
        needs_uses: bool,
        needs_operands: bool,
    ) -> Option<Focus<'a>> {
        let line = memchr::memrchr(b'\n', text.as_bytes().get(..cursor as usize)?)
            .map_or(0, |end| end + 1);
        let mut tokens = Tokens::new(text, line as u32);
        let token = std::iter::repeat_with(|| tokens.take_any())
            .find(|token| token.span.end > cursor || token.kind == Lexeme::End)?;
        let name =
            matches!(token.kind, Lexeme::Value | Lexeme::Alias).then(|| split_value(token.text).0);
        let is_operation = matches!(token.kind, Lexeme::Word | Lexeme::Text);
        (!(is_operation && (needs_uses || needs_operands))).then_some(Focus {
            text,
            cursor: cursor as usize,
            name,
            needs_uses,
        })
    }

    /// The start of the first line from `start` on that has to be read.
    pub(super) fn skip(&self, mut start: usize) -> usize {
        let text = self.text.as_bytes();
        let mut name_at = operation_name(&text[start..]);
        while let Some((name, (length, has_braces))) =
            name_at.and_then(|name| Some((name, plain_line(&text[start..])?)))
        {
            let line = &text[start..start + length];
            // Without a region, a line can only define what stands before the operation's name.
            let relevant =
                if self.needs_uses || has_braces { line } else { &line[..name.min(length)] };
            let has = |word: &str| {
                relevant
                    .windows(word.len())
                    .any(|part| part.last() == word.as_bytes().last() && part == word.as_bytes())
                    && contains_word(relevant, word)
            };
            name_at = operation_name(&text[start + length..]);
            if name_at.is_none()
                || (start..start + length).contains(&self.cursor)
                || self.name.is_some_and(has)
                || (has_braces && has("sym_name"))
            {
                break;
            }
            start += length;
        }
        start
    }
}
