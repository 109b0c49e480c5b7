//! Tokens, with as much look-ahead as a clone gives.

use crate::source::{Span, limits};
use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r]+")]
pub enum Lexeme {
    #[token("\n")]
    Newline,
    #[token("//", line_comment)]
    #[token("{-#", metadata)]
    Comment,
    /// A name that starts with a digit has only digits, so `%0to` is `%0` and `to`.
    #[regex(r"%([0-9]+|[A-Za-z_$.\-][A-Za-z0-9_$.\-]*)( *#[0-9]+)?")]
    Value,
    #[regex(r"\^([0-9]+|[A-Za-z_$.\-][A-Za-z0-9_$.\-]*)")]
    Label,
    #[regex(r#"@([A-Za-z0-9_$.\-]+|"([^"\\\n]|\\[^\n])*")"#)]
    Symbol,
    #[regex(r"[#!]([0-9]+|[A-Za-z_][A-Za-z0-9_$.]*(-[A-Za-z0-9_$.]+)*)")]
    Alias,
    /// The `<…>` of `!pix.image<…>` or `#pix<…>`, in which only the brackets have to balance.
    Body,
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

/// The line break is left for a token of its own.
fn line_comment(lexer: &mut Lexer<Lexeme>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find('\n').unwrap_or(rest.len()));
}

/// A file's `{-# … #-}` section holds resources and no names, so it counts as a comment.
fn metadata(lexer: &mut Lexer<Lexeme>) {
    const END: &str = "#-}";
    let rest = lexer.remainder();
    lexer.bump(rest.find(END).map_or(rest.len(), |at| at + END.len()));
}

fn string(lexer: &mut Lexer<Lexeme>) {
    lexer.bump(string_length(lexer.remainder().as_bytes()));
}

/// The length of a string after its opening quote. One that is not closed ends with its line.
fn string_length(rest: &[u8]) -> usize {
    let mut at = 0;
    while let Some(tail) = rest.get(at..)
        && let Some(found) = memchr::memchr3(b'"', b'\\', b'\n', tail)
    {
        at += found;
        match rest[at..] {
            [b'"', ..] => return at + 1,
            [b'\\', b'\n', ..] => return at + 1,
            [b'\\', ..] => at += 2,
            _ => return at,
        }
    }
    rest.len()
}

/// The length of the body that starts `text`, unless its brackets do not balance.
fn body_length(text: &[u8]) -> Option<usize> {
    let mut closers = [0; limits::NESTING];
    let mut at = 0;
    let mut depth = 0;
    loop {
        let byte = *text.get(at)?;
        at += 1;
        match byte {
            b'<' | b'(' | b'[' | b'{' => {
                *closers.get_mut(depth)? = match byte {
                    b'<' => b'>',
                    b'(' => b')',
                    b'[' => b']',
                    _ => b'}',
                };
                depth += 1;
            }
            b'>' | b')' | b']' | b'}' => {
                depth = depth.checked_sub(1).filter(|inner| closers[*inner] == byte)?;
                if depth == 0 {
                    return Some(at);
                }
            }
            b'-' if text.get(at) == Some(&b'>') => at += 1,
            b'"' => at += string_length(&text[at..]),
            _ => {}
        }
    }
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

    /// Whether a string has its closing quote. After an odd number of backslashes, a quote is text.
    pub fn is_terminated(&self) -> bool {
        let Some(inner) = self.text.get(1..).and_then(|rest| rest.strip_suffix('"')) else {
            return false;
        };
        let backslashes = inner.bytes().rev().take_while(|&byte| byte == b'\\').count();
        backslashes % 2 == 0
    }
}

/// The last two tokens that were read.
pub struct Behind<'a> {
    pub last: Token<'a>,
    pub second_last: Token<'a>,
}

impl<'a> Behind<'a> {
    pub const NOTHING: Behind<'static> = Behind::only(Token::NOTHING);

    pub const fn only(last: Token<'a>) -> Behind<'a> {
        Behind { last, second_last: Token::NOTHING }
    }

    pub fn push(&mut self, token: Token<'a>) {
        self.second_last = self.last;
        self.last = token;
    }

    /// As in `%a,`.
    pub fn is_value_and_comma(&self) -> bool {
        self.last.text == "," && self.second_last.kind == Lexeme::Value
    }
}

#[derive(Clone)]
pub struct Tokens<'a> {
    lexer: Lexer<'a, Lexeme>,
    /// Where the line starts, until its first token is taken.
    line_start: Option<usize>,
    /// Without it, no token is the first on its line.
    has_layout: bool,
    bodies: Bodies,
}

#[derive(Clone, Copy, PartialEq)]
enum Bodies {
    /// Each is one token.
    Whole,
    /// The same, and one may start here.
    Next,
    /// They are tokens like any other text.
    Flat,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, from: u32) -> Tokens<'a> {
        let mut lexer = Lexeme::lexer(text);
        let from = text.floor_char_boundary(from as usize);
        lexer.bump(from);
        let starts_line = from == 0 || text[..from].ends_with('\n');
        let line_start = starts_line.then_some(from);
        Tokens { lexer, line_start, has_layout: true, bodies: Bodies::Whole }
    }

    /// The tokens of a text as if it were one line.
    pub fn without_layout(text: &'a str) -> Tokens<'a> {
        Tokens { line_start: None, has_layout: false, ..Tokens::new(text, 0) }
    }

    /// The tokens of one stretch of a text, also those within bodies.
    pub fn flat(text: &'a str, stretch: Span) -> Tokens<'a> {
        let until_end = &text[..text.floor_char_boundary(stretch.end as usize)];
        Tokens { bodies: Bodies::Flat, ..Tokens::new(until_end, stretch.start) }
    }

    fn take_body(&mut self) -> Option<Token<'a>> {
        self.bodies = Bodies::Whole;
        let start = self.lexer.span().end;
        let rest = self.lexer.remainder();
        let length = body_length(rest.as_bytes())?;
        self.lexer.bump(length);
        let span = Span::new(start, start + length);
        Some(Token { kind: Lexeme::Body, text: &rest[..length], span, indent: None })
    }

    /// The next token or comment.
    pub fn take_any(&mut self) -> Token<'a> {
        if self.bodies == Bodies::Next
            && let Some(body) = self.take_body()
        {
            return body;
        }
        loop {
            let kind = match self.lexer.next() {
                Some(Ok(kind)) => kind,
                // Custom syntax may use any character.
                Some(Err(())) => Lexeme::Punctuation,
                None => Lexeme::End,
            };
            let range = self.lexer.span();
            if kind == Lexeme::Newline {
                self.line_start = self.has_layout.then_some(range.end);
                continue;
            }
            if kind == Lexeme::Alias
                && self.bodies == Bodies::Whole
                && self.lexer.remainder().starts_with('<')
            {
                self.bodies = Bodies::Next;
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
            match token.text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
            (depth > 0 && token.kind != Lexeme::End).then_some(token)
        })
    }
}
