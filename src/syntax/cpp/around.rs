//! What surrounds a cursor, as far as its own file shows.

use super::{Locals, Outline, unexpanded};
use crate::source::{Span, is_macro_like};
use crate::syntax::{Code, Token, TokenKind};
use bumpalo::Bump;

/// The token under a cursor. White space counts as punctuation.
pub struct CursorToken<'a> {
    pub token: Token<'a>,
    /// The nearest first.
    pub before: [&'a str; 2],
    pub next: &'a str,
    /// It is a macro's name, or stands in a macro's call. A name in capitals is taken for one.
    pub is_in_macro: bool,
    pub is_in_function: bool,
    /// It is a variable or a parameter of the function around it.
    pub is_variable: bool,
}

impl<'a> CursorToken<'a> {
    /// Nothing in a comment, in dead code, or in a directive other than `#define`. The error names
    /// a limit that the file exceeds.
    pub fn at(
        text: &'a str,
        arena: &'a Bump,
        offset: u32,
    ) -> Result<Option<CursorToken<'a>>, String> {
        let unit = unexpanded(text, arena)?;
        let is_macro = |name: &str| {
            is_macro_like(name) || unit.defines.iter().any(|define| define.name.text == name)
        };
        Ok(match unit.defines.iter().find(|define| define.span.contains(offset)) {
            Some(define) => {
                CursorToken::in_code(text, &Code::new(define.body.clone())?, offset, is_macro)
            }
            None => CursorToken::in_code(text, &unit.code, offset, is_macro),
        })
    }

    fn in_code(
        text: &str,
        code: &Code<'a>,
        offset: u32,
        is_macro: impl Fn(&str) -> bool,
    ) -> Option<CursorToken<'a>> {
        let at = code.tokens.iter().position(|token| token.span.end > offset)?;
        let is_on_token = code.tokens[at].span.contains(offset);
        let token = if is_on_token {
            code.tokens[at]
        } else {
            let start = code.tokens.get(at.wrapping_sub(1))?.span.end;
            let gap = Span { start, end: code.tokens[at].span.start };
            gap.of(text)
                .trim()
                .is_empty()
                .then(|| Token::new(TokenKind::Punctuation, " ", gap, false))?
        };
        let holds_cursor = |open: &usize| code.is(*open, "(") && code.partner(*open) >= at;
        let callees = (1..=at).filter(holds_cursor).filter_map(|open| code.word(open - 1));
        let outline = Outline::new(code);
        Some(CursorToken {
            token,
            before: [code.before(at, 1), code.before(at, 2)],
            next: code.text(at + usize::from(is_on_token)),
            is_in_macro: callees.chain(token.is_word().then_some(token.text)).any(is_macro),
            is_in_function: outline.head_at(at).is_some_and(|head| head.body.is_some()),
            is_variable: token.is_word()
                && Locals::new(code, &outline).declaration(code, at).is_some(),
        })
    }
}
