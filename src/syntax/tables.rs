//! Shortening tables of numbers while they are lexed.
//!
//! A generated file may hold millions, as in `{0x7f, 0x45, …}` or `{{1, -2}, {3, 4}, …}`. No name
//! depends on them, and each token takes many times its text.

use super::token::{Token, TokenKind};

/// Tokens of data in a row that are kept in any case.
const KEPT_TOKENS: usize = 4096;

/// A longer item is kept.
const LONGEST_ITEM: usize = 64;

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
