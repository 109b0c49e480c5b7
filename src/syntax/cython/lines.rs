//! Tokens, in logical lines.

use crate::source::Span;
use crate::syntax::{Token, TokenKind};
use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy)]
#[logos(skip r"[ \t\f]+|\\(\r\n|\r|\n)")]
enum Lexeme {
    #[regex(r"\r\n|\r|\n")]
    Break,
    #[token("#", |lexer| lexer.bump(line_length(lexer.remainder())))]
    Comment,
    #[regex(r"[A-Za-z_\x{80}-\x{10FFFF}][A-Za-z0-9_\x{80}-\x{10FFFF}]*")]
    Word,
    #[regex(r"[0-9][0-9A-Za-z_.]*")]
    Number,
    #[regex(r#"[bBcCfFrRuU]{0,2}["']"#, string)]
    Text,
    #[regex(r"\.\.\.|->|\*\*|<<|[-+*/%&|^=!<>:]=|[-+*/%&|^=!<>~?:;,.()\[\]{}@]")]
    Punctuation,
}

fn line_length(text: &str) -> usize {
    memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())
}

/// Reads on from a string's first quote. One that is not closed ends with its line.
fn string(lexer: &mut Lexer<Lexeme>) {
    let rest = lexer.remainder().as_bytes();
    let quote = if lexer.slice().ends_with('"') { b'"' } else { b'\'' };
    let is_long = rest.starts_with(&[quote; 2]);
    let closer = &[quote; 3][..if is_long { 3 } else { 1 }];
    let mut at = closer.len() - 1;
    while let Some(&byte) = rest.get(at) {
        if rest[at..].starts_with(closer) {
            return lexer.bump(at + closer.len());
        }
        if !is_long && matches!(byte, b'\n' | b'\r') {
            return lexer.bump(at);
        }
        at += match rest[at..] {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
    lexer.bump(rest.len());
}

/// The tokens of one statement, or of the head of a block.
pub struct Line<'a> {
    pub tokens: Vec<Token<'a>>,
    /// The column of its first token, in bytes.
    pub indent: usize,
    /// The brackets that half-typed code has left open, the outermost first.
    pub unclosed: Vec<&'a str>,
}

/// Whether a word can only start a statement, and so ends one whose brackets are still open.
fn starts_statement(word: &str) -> bool {
    matches!(
        word,
        "def" | "cdef" | "cpdef" | "ctypedef" | "class" | "return" | "cimport" | "import"
    )
}

/// Gives `visit` each line that has tokens.
pub fn each_line<'a>(
    text: &'a str,
    mut visit: impl FnMut(Line<'a>) -> Result<(), String>,
) -> Result<(), String> {
    let new_line = || Line { tokens: Vec::with_capacity(16), indent: 0, unclosed: Vec::new() };
    let mut line = new_line();
    let mut line_start = 0;
    let mut is_first = true;
    for (lexeme, range) in Lexeme::lexer(text).spanned() {
        let kind = match lexeme {
            Ok(Lexeme::Word) => TokenKind::Word,
            Ok(Lexeme::Number) => TokenKind::Number,
            Ok(Lexeme::Text) => TokenKind::Text,
            Ok(Lexeme::Punctuation) => TokenKind::Punctuation,
            Ok(Lexeme::Break) => {
                (line_start, is_first) = (range.end, true);
                continue;
            }
            Ok(Lexeme::Comment) | Err(()) => continue,
        };
        let word = &text[range.clone()];
        if is_first
            && !line.tokens.is_empty()
            && (line.unclosed.is_empty() || starts_statement(word))
        {
            visit(std::mem::replace(&mut line, new_line()))?;
        }
        if line.tokens.is_empty() {
            line.indent = range.start - line_start;
        }
        is_first = false;
        match word {
            "(" | "[" | "{" => line.unclosed.push(word),
            ")" | "]" | "}" => _ = line.unclosed.pop(),
            _ => {}
        }
        line.tokens.push(Token::new(kind, word, Span::new(range.start, range.end), false));
    }
    if line.tokens.is_empty() { Ok(()) } else { visit(line) }
}
