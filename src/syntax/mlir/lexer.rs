//! Tokens, with as much look-ahead as a clone gives.

use crate::source::Span;
use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r]+")]
pub enum Lexeme {
    #[token("\n")]
    Newline,
    #[token("//", |lexer| until(lexer, "\n", 0))]
    #[token("{-#", |lexer| until(lexer, "#-}", 3))]
    Comment,
    #[regex(r"%[A-Za-z0-9_$.\-]+(#[0-9]+)?")]
    Value,
    #[regex(r"\^[A-Za-z0-9_$.\-]+")]
    Label,
    #[regex(r#"@([A-Za-z0-9_$.\-]+|"([^"\\\n]|\\[^\n])*")"#)]
    Symbol,
    #[regex(r"[#!][A-Za-z_][A-Za-z0-9_$.]*(-[A-Za-z0-9_$.]+)*")]
    Alias,
    #[regex(r"[A-Za-z_][A-Za-z0-9_$.]*")]
    Word,
    #[regex(r"[0-9][0-9A-Za-z_.]*")]
    Number,
    #[token("\"", string)]
    Text,
    #[regex(r"->|::|==|[<>]=|[-+*/?=<>:;,.|()\[\]{}]")]
    Punctuation,
    End,
}

fn until(lexer: &mut Lexer<Lexeme>, end: &str, taken: usize) {
    lexer.bump(lexer.remainder().find(end).map_or(lexer.remainder().len(), |at| at + taken));
}

/// A string that is not closed ends with its line.
fn string(lexer: &mut Lexer<Lexeme>) {
    let (rest, mut at) = (lexer.remainder().as_bytes(), 0);
    let end = loop {
        let Some(found) = rest.get(at..).and_then(|tail| memchr::memchr3(b'"', b'\\', b'\n', tail))
        else {
            break rest.len();
        };
        at += found;
        match rest[at] {
            b'\\' => at += if rest.get(at + 1) == Some(&b'\n') { 1 } else { 2 },
            b'"' => break at + 1,
            _ => break at,
        }
    };
    lexer.bump(end);
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Lexeme,
    pub text: &'a str,
    pub span: Span,
    /// How far it is indented, if it is the first on its line.
    pub indent: Option<u32>,
}

impl Token<'_> {
    pub const NOTHING: Token<'static> =
        Token { kind: Lexeme::End, text: "", span: Span { start: 0, end: 0 }, indent: None };

    /// The span without quotes.
    pub fn inner(&self) -> Span {
        let is_quoted = self.kind == Lexeme::Text && self.is_terminated();
        if is_quoted {
            Span { start: self.span.start + 1, end: self.span.end - 1 }
        } else {
            self.span
        }
    }

    pub fn is_terminated(&self) -> bool {
        let inner = self.text.get(1..).and_then(|rest| rest.strip_suffix('"'));
        inner.is_some_and(|inner| {
            inner.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0
        })
    }
}

#[derive(Clone)]
pub struct Tokens<'a> {
    lexer: Lexer<'a, Lexeme>,
    line_start: Option<usize>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, from: u32) -> Tokens<'a> {
        let mut lexer = Lexeme::lexer(text);
        let from = text.floor_char_boundary(from as usize);
        lexer.bump(from);
        Tokens { lexer, line_start: (from == 0 || text[..from].ends_with('\n')).then_some(from) }
    }

    /// The next token or comment.
    pub fn take_any(&mut self) -> Token<'a> {
        loop {
            let kind = self
                .lexer
                .next()
                .map_or(Lexeme::End, |lexeme| lexeme.unwrap_or(Lexeme::Punctuation));
            let range = self.lexer.span();
            if kind == Lexeme::Newline {
                self.line_start = Some(range.end);
                continue;
            }
            let indent =
                self.line_start.take().map(|start| range.start.saturating_sub(start) as u32);
            let text = if kind == Lexeme::End {
                ""
            } else {
                self.lexer.source().get(range.clone()).unwrap_or("?")
            };
            return Token { kind, text, span: Span::new(range.start, range.end), indent };
        }
    }

    pub fn take(&mut self) -> Token<'a> {
        loop {
            let token = self.take_any();
            if token.kind != Lexeme::Comment {
                return token;
            }
        }
    }

    pub fn peek(&self) -> Token<'a> {
        self.clone().take()
    }

    /// The next byte that is no white space. It is cheaper than a token, and mostly enough.
    pub fn peek_byte(&self) -> u8 {
        self.lexer.remainder().bytes().find(|byte| !byte.is_ascii_whitespace()).unwrap_or(0)
    }

    /// The tokens up to the bracket that closes the one just taken, which is taken too.
    pub fn group(&mut self) -> impl Iterator<Item = Token<'a>> {
        let mut depth = 1;
        std::iter::from_fn(move || {
            let token = self.take();
            depth += i32::from(matches!(token.text, "(" | "[" | "{"))
                - i32::from(matches!(token.text, ")" | "]" | "}"));
            (depth > 0 && token.kind != Lexeme::End).then_some(token)
        })
    }
}
