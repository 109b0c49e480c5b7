//! Python, by Ruff's parser, which recovers from errors.

use crate::source::limits;
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{ModModule, PySourceType};
use ruff_python_parser::{Mode, Parsed, lexer, parse_unchecked_source};

/// Parses `text`, or names the limit that it exceeds. The tree is as deep as a logical line is long,
/// so this, and whatever visits or drops the tree, needs a large stack.
pub fn parse(text: &str) -> Result<Parsed<ModModule>, String> {
    if may_exceed_limits(text) {
        check_limits(text)?;
    }
    Ok(parse_unchecked_source(text, PySourceType::Python))
}

/// Lexing twice would add a third to every parse, so a count of bytes clears ordinary files first.
/// Closing brackets in strings can fool it, but only in a file too small to overflow the stack.
fn may_exceed_limits(text: &str) -> bool {
    let mut depth = 0usize;
    // Counting by chunks lets the compiler use vector instructions.
    let may_be_too_deep = |chunk: &[u8]| {
        let count = |[a, b, c]: [u8; 3]| {
            chunk
                .iter()
                .fold(0u8, |sum, &byte| sum + u8::from((byte == a) | (byte == b) | (byte == c)))
        };
        let deepest = depth + usize::from(count(*b"([{"));
        depth = deepest.saturating_sub(usize::from(count(*b")]}")));
        deepest > limits::NESTING
    };
    text.len() > limits::PYTHON_LINE_TOKENS || text.as_bytes().chunks(128).any(may_be_too_deep)
}

fn check_limits(text: &str) -> Result<(), String> {
    let (mut lexer, mut depth, mut length) = (lexer::lex(text, Mode::Module), 0usize, 0);
    loop {
        match lexer.next_token() {
            TokenKind::EndOfFile => return Ok(()),
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace | TokenKind::Indent => depth += 1,
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace | TokenKind::Dedent => {
                depth = depth.saturating_sub(1)
            }
            TokenKind::Newline | TokenKind::Def | TokenKind::Class => length = 0,
            _ => {}
        }
        length += 1;
        if depth > limits::NESTING {
            return Err(limits::too_deep());
        } else if length > limits::PYTHON_LINE_TOKENS {
            return Err(format!(
                "has a statement beyond the limit of {} tokens",
                limits::PYTHON_LINE_TOKENS
            ));
        }
    }
}
