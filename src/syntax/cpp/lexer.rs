//! Text to tokens.

use crate::source::Span;
use crate::syntax::{Token, TokenKind};
use logos::{Lexer, Logos};
use memchr::{memchr, memchr3, memmem};

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(skip r"([ \t\r\x0B\x0C]|\\[ \t]*\r?\n)+")]
enum Lexeme {
    #[token("\n")]
    Newline,
    #[token("//", line_comment)]
    #[token("/*", block_comment)]
    Comment,
    #[regex(r"[A-Za-z_$\x{80}-\x{10FFFF}][A-Za-z0-9_$\x{80}-\x{10FFFF}]*")]
    Word,
    #[regex(r"\.?[0-9]([0-9A-Za-z_.]|'[0-9A-Za-z]|[eEpP][+-])*")]
    Number,
    #[regex(r#"(u8|u|U|L)?""#, |lexer| quoted(lexer, b'"'))]
    #[regex(r#"(u8|u|U|L)?R""#, raw_string)]
    Text,
    #[token("'", |lexer| quoted(lexer, b'\''))]
    Character,
    #[regex(r"::|->|##|\.\.\.|<<<|<<|&&|\|\||\+\+|--|[-+*/%&|^=!<>]=")]
    #[regex(r"[-+*/%&|^=!<>~?:;,.#()\[\]{}@\\`]")]
    Punctuation,
}

fn line_comment(lexer: &mut Lexer<Lexeme>) {
    lexer.bump(logical_line(lexer.remainder().as_bytes()));
}

/// The length of the first line, with the lines that backslashes splice to it.
pub(super) fn logical_line(text: &[u8]) -> usize {
    // Blanks between the backslash and the line's end do not stop the splice.
    let is_spliced = |at: usize| {
        text[..at].iter().rev().find(|byte| !matches!(byte, b' ' | b'\t' | b'\r')) == Some(&b'\\')
    };
    memchr::memchr_iter(b'\n', text).find(|&at| !is_spliced(at)).unwrap_or(text.len())
}

fn block_comment(lexer: &mut Lexer<Lexeme>) {
    let rest = lexer.remainder().as_bytes();
    let end = memchr::memchr_iter(b'/', rest).find(|&at| at > 0 && rest[at - 1] == b'*');
    lexer.bump(end.map_or(rest.len(), |end| end + 1));
}

/// A literal that is not closed ends with its line.
fn quoted(lexer: &mut Lexer<Lexeme>, quote: u8) {
    let rest = lexer.remainder().as_bytes();
    let mut at = 0;
    let end = loop {
        let Some(found) = rest.get(at..).and_then(|tail| memchr3(quote, b'\\', b'\n', tail)) else {
            break rest.len();
        };
        at += found;
        match rest[at] {
            b'\\' => at += if rest[at + 1..].starts_with(b"\r\n") { 3 } else { 2 },
            b'\n' => break at,
            _ => break at + 1,
        }
    };
    lexer.bump(end);
}

fn raw_string(lexer: &mut Lexer<Lexeme>) {
    let rest = lexer.remainder().as_bytes();
    let Some(open) = memchr(b'(', &rest[..rest.len().min(17)]) else { return quoted(lexer, b'"') };
    let closer = [b")", &rest[..open], b"\""].concat();
    lexer.bump(memmem::find(rest, &closer).map_or(rest.len(), |end| end + closer.len()));
}

/// The tokens of `text`, each with whether it is the first on its logical line.
pub fn lex(text: &str) -> impl Iterator<Item = (Token<'_>, bool)> {
    lex_from(text, 0)
}

/// The same from an offset on, which counts as the start of a line.
pub(super) fn lex_from(text: &str, start: usize) -> impl Iterator<Item = (Token<'_>, bool)> {
    let mut lexer = Lexeme::lexer(text);
    lexer.bump(start);
    let mut first = true;
    let mut previous_end = start;
    std::iter::from_fn(move || {
        loop {
            let kind = match lexer.next()? {
                Ok(Lexeme::Word) => TokenKind::Word,
                Ok(Lexeme::Number) => TokenKind::Number,
                Ok(Lexeme::Text) => TokenKind::Text,
                Ok(Lexeme::Character) => TokenKind::Character,
                Ok(Lexeme::Punctuation) => TokenKind::Punctuation,
                Ok(Lexeme::Newline) => {
                    first = true;
                    continue;
                }
                Ok(Lexeme::Comment) | Err(()) => continue,
            };
            let range = lexer.span();
            let spaced = range.start != std::mem::replace(&mut previous_end, range.end);
            let token = Token::new(kind, lexer.slice(), Span::new(range.start, range.end), spaced);
            return Some((token, std::mem::take(&mut first)));
        }
    })
}

pub fn is_access(word: &str) -> bool {
    matches!(word, "public" | "protected" | "private")
}

/// Whether `word` is reserved, and so names no function, class or variable.
#[rustfmt::skip]
pub fn is_keyword(word: &str) -> bool {
    matches!(word,
        "alignas" | "alignof" | "and" | "asm" | "auto" | "bool" | "break" | "case" | "catch"
        | "char" | "class" | "const" | "const_cast" | "constexpr" | "continue" | "decltype"
        | "default" | "delete" | "do" | "double" | "dynamic_cast" | "else" | "enum" | "explicit"
        | "extern" | "false" | "float" | "for" | "friend" | "goto" | "if" | "inline" | "int"
        | "long" | "mutable" | "namespace" | "new" | "noexcept" | "not" | "nullptr" | "or"
        | "private" | "protected" | "public" | "reinterpret_cast" | "requires" | "return" | "short"
        | "signed" | "sizeof" | "static" | "static_assert" | "static_cast" | "struct" | "switch"
        | "template" | "this" | "throw" | "true" | "try" | "typedef" | "typeid" | "typename"
        | "union" | "unsigned" | "using" | "virtual" | "void" | "volatile" | "while"
        | "__attribute__" | "__declspec" | "_Pragma")
}
