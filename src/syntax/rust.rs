//! Rust, as tokens and items. A full parser would reject a file with one unclosed bracket.

use super::tables::Shortener;
use super::{Code, Rendered, Token, TokenKind};
use crate::model::{Parameter, Signature};
use crate::source::Span;
use logos::{Lexer, Logos};
use std::ops::Range;

#[derive(Logos, Clone, Copy)]
#[logos(skip r"[ \t\r\n]+")]
enum Lexeme {
    #[token("//", |lexer| lexer.bump(lexer.remainder().find('\n').unwrap_or(lexer.remainder().len())))]
    #[token("/*", block_comment)]
    Comment,
    #[regex(r"(r#)?[A-Za-z_\x{80}-\x{10FFFF}][A-Za-z0-9_\x{80}-\x{10FFFF}]*")]
    Word,
    #[regex(r"[0-9][0-9A-Za-z_]*")]
    Number,
    #[regex(r#"[bc]?"([^"\\]|\\[\s\S])*""#)]
    #[regex(r#"[bc]?r#*""#, raw_string)]
    Text,
    #[regex(r"'([^'\\\n]|\\[^\n][^'\n]{0,8})'|'[A-Za-z_][A-Za-z0-9_]*")]
    Character,
    #[regex(r"::|->|=>|==|[-+*/%&|^=!<>~?:;,.#()\[\]{}@$]")]
    Punctuation,
}

fn block_comment(lexer: &mut Lexer<Lexeme>) {
    let rest = lexer.remainder().as_bytes();
    let mut depth = 1;
    let mut at = 0;
    while depth > 0 && at < rest.len() {
        let step =
            i32::from(rest[at..].starts_with(b"/*")) - i32::from(rest[at..].starts_with(b"*/"));
        depth += step;
        at += if step == 0 { 1 } else { 2 };
    }
    lexer.bump(at);
}

fn raw_string(lexer: &mut Lexer<Lexeme>) {
    let closer = format!("\"{}", "#".repeat(lexer.slice().matches('#').count()));
    lexer.bump(
        lexer.remainder().find(&closer).map_or(lexer.remainder().len(), |end| end + closer.len()),
    );
}

pub fn read(text: &str) -> Result<Code<'_>, String> {
    let mut tokens = Vec::new();
    let mut previous_end = 0;
    let mut tables = Shortener::default();
    for (lexeme, range) in Lexeme::lexer(text).spanned() {
        let kind = match lexeme {
            Ok(Lexeme::Word) => TokenKind::Word,
            Ok(Lexeme::Number) => TokenKind::Number,
            Ok(Lexeme::Text) => TokenKind::Text,
            Ok(Lexeme::Character) => TokenKind::Character,
            Ok(Lexeme::Punctuation) => TokenKind::Punctuation,
            Ok(Lexeme::Comment) | Err(()) => continue,
        };
        let spaced = range.start != std::mem::replace(&mut previous_end, range.end);
        let word = &text[range.clone()];
        let word = if kind == TokenKind::Word { word.trim_start_matches("r#") } else { word };
        let span = Span::new(range.end - word.len(), range.end);
        tables.push(&mut tokens, Token::new(kind, word, span, spaced));
    }
    Code::new(tokens)
}

/// An item, a field or a variant, after its attributes.
pub struct Item {
    /// The inside of each `#[…]`.
    pub attributes: Vec<Range<usize>>,
    /// From the visibility to the body or the separator.
    pub head: Range<usize>,
    /// The first token after the visibility and qualifiers: `fn`, `struct`, or a field's name.
    pub keyword: usize,
    /// The body's opening brace.
    pub body: Option<usize>,
}

/// The items of `range`. Fields and variants have `,` as their separator, and others `;`.
pub fn items(code: &Code, range: Range<usize>, separator: &str) -> Vec<Item> {
    let mut items = Vec::new();
    let mut at = range.start;
    while at < range.end {
        let mut attributes = Vec::new();
        while code.is(at, "#") {
            let open = at + 1 + usize::from(code.is(at + 1, "!"));
            attributes.push(code.inside(open));
            at = code.next(open);
        }
        let start = at;
        while matches!(code.text(at), "pub" | "(" | "async" | "unsafe")
            || (code.is(at, "const") && code.is(at + 1, "fn"))
        {
            at = code.next(at);
        }
        let keyword = at;
        let ends = |at: usize| {
            code.is(at, separator)
                || code.is(at, "#")
                || (code.is(at, "{") && !code.is(keyword, "use"))
        };
        while at < range.end && !ends(at) {
            at = if code.word(at).is_some() { code.after_angles(at + 1) } else { code.next(at) };
        }
        items.push(Item {
            attributes,
            head: start..at,
            keyword,
            body: code.is(at, "{").then_some(at),
        });
        at = if code.is(at, "#") { at } else { code.next(at) };
    }
    items
}

/// The signature of an item: `fn f(a: u8, mut b: &str) -> u8`, or the head of a struct or field.
pub fn signature(code: &Code, item: &Item) -> Signature {
    let line = code.rendered(item.head.clone());
    let open = code.after_angles(item.keyword + 2);
    if !code.is(item.keyword, "fn") || !code.is(open, "(") {
        return Signature::without_parameters(line.text);
    }
    let after = code.next(open);
    let returns = if code.is(after, "->") { after + 1..item.head.end } else { 0..0 };
    let parameters = Some(parameters(code, &line, code.inside(open)));
    Signature { parameters, returns: line.span(returns), text: line.text }
}

fn parameters(code: &Code, line: &Rendered, list: Range<usize>) -> Box<[Parameter]> {
    let parameter = |range: Range<usize>| {
        let colon = code.level(range.clone()).find(|&at| code.is(at, ":")).unwrap_or(range.end);
        let name = (range.start..colon).rev().find(|&at| code.word(at).is_some());
        Parameter {
            name: name.map(|name| line.span(name..name + 1)).unwrap_or_default(),
            stated_type: line.span(colon + 1..range.end),
            ..Parameter::default()
        }
    };
    code.split(list).into_iter().map(parameter).collect()
}

/// A closure: `|a, b| a + b` or `move || { … }`.
pub struct ClosureTokens {
    /// From the first bar to the end of the body.
    pub tokens: Range<usize>,
    pub body: Range<usize>,
    pub signature: Signature,
}

/// The closure whose first bar is at `at`. After an operand, a bar is an operator.
pub fn closure_at(code: &Code, at: usize) -> Option<ClosureTokens> {
    /// Tokens that are searched for the closing bar, and for the end of a body without braces.
    const REACH: usize = 256;
    if !code.is(at, "|") || !matches!(code.before(at, 1), "(" | "," | "=" | "move" | "return") {
        return None;
    }
    let close = code.level(at + 1..code.end()).take(REACH).find(|&bar| code.is(bar, "|"))?;
    let ends = |end: &usize| matches!(code.text(*end), "," | ";" | ")" | "]" | "}");
    let end = code.level(close + 1..code.end()).take(REACH).find(ends)?;
    let line = code.rendered(at..close + 1);
    let parameters = Some(parameters(code, &line, at + 1..close));
    let signature = Signature { parameters, text: line.text, ..Signature::default() };
    Some(ClosureTokens { tokens: at..end, body: close + 1..end, signature })
}
