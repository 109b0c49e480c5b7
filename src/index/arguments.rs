//! Where the arguments of a macro's call end, found without lexing them.

use crate::syntax::cpp::lex;
use std::ops::Range;

/// The lists in parentheses after a name, as in `(a, ")")(b)`.
#[derive(Default)]
pub struct ArgumentLists {
    pub end: usize,
    /// The bytes that were looked at.
    pub passed: usize,
    /// The literals and comments in them that have a parenthesis or a line break.
    unread: Vec<Range<usize>>,
}

impl ArgumentLists {
    pub fn is_unread(&self, offset: usize) -> bool {
        let number = self.unread.partition_point(|range| range.end <= offset);
        self.unread.get(number).is_some_and(|range| range.contains(&offset))
    }

    /// Literals and comments are left to the lexer.
    pub fn after(text: &str, start: usize) -> ArgumentLists {
        let bytes = text.as_bytes();
        let mut at = start;
        let mut end = start;
        let mut depth = 0;
        let mut unread = Vec::new();
        loop {
            let is_stop = |byte: &u8| match depth {
                0 => !matches!(byte, b' ' | b'\t'..=b'\r' | b'\\'),
                _ => matches!(byte, b'(' | b')' | b'"' | b'\'' | b'/'),
            };
            let Some(distance) = bytes[at..].iter().position(is_stop) else { break };
            at += distance;
            let next = match bytes[at..] {
                [b'/', b'/' | b'*', ..] => token_at(text, at).map_or(text.len(), |t| t.start),
                [b'(', ..] => {
                    depth += 1;
                    at + 1
                }
                _ if depth == 0 => break,
                [b')', ..] => {
                    depth -= 1;
                    end = at + 1;
                    end
                }
                // The quote in `1'000` starts no literal.
                [quote @ (b'"' | b'\''), ..]
                    if quote == b'"' || !bytes[at - 1].is_ascii_digit() =>
                {
                    let is_raw = quote == b'"' && bytes[at - 1] == b'R';
                    token_at(text, at - usize::from(is_raw)).map_or(text.len(), |token| token.end)
                }
                _ => at + 1,
            };
            if next > at + 1 && memchr::memchr2(b'(', b'\n', &bytes[at..next]).is_some() {
                unread.push(at..next);
            }
            at = next;
        }
        ArgumentLists { end: if depth > 0 { text.len() } else { end }, passed: at - start, unread }
    }
}

/// The first token at or after an offset.
fn token_at(text: &str, offset: usize) -> Option<Range<usize>> {
    let (token, _) = lex(&text[offset..]).next()?;
    Some(offset + token.span.start as usize..offset + token.span.end as usize)
}
