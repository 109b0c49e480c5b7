//! Meson and Bazel, which both list a module's sources in the call that makes it.
//!
//! ```text
//! sources = files('pot.cc')
//! py.extension_module('_kiln', sources, install: true)
//! pybind_extension(name = "_kiln", srcs = glob(["*.cc"]))
//! ```

use crate::model::{BuildTarget, Facts, SourcePattern, makes_module};
use crate::source::{Span, is_word_byte, limits};
use crate::syntax::{Code, Token, TokenKind};
use logos::Logos;
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Logos, Clone, Copy)]
#[logos(skip r"[ \t\r\n]+")]
enum Lexeme {
    #[token("#", |lexer| lexer.bump(lexer.remainder().find('\n').unwrap_or(lexer.remainder().len())))]
    Comment,
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    #[regex(r#""[^"\n]*"|'[^'\n]*'"#)]
    Text,
    #[regex(r"\+=|==|[-+/=:,.()\[\]{}]")]
    Punctuation,
}

fn lex(text: &str) -> Result<Code<'_>, String> {
    let mut tokens = Vec::new();
    for (lexeme, range) in Lexeme::lexer(text).spanned() {
        let kind = match lexeme {
            Ok(Lexeme::Word) => TokenKind::Word,
            Ok(Lexeme::Text) => TokenKind::Text,
            Ok(Lexeme::Punctuation) => TokenKind::Punctuation,
            Ok(Lexeme::Comment) | Err(()) => continue,
        };
        tokens.push(Token::new(
            kind,
            &text[range.clone()],
            Span::new(range.start, range.end),
            true,
        ));
    }
    Code::new(tokens)
}

struct Reader<'a> {
    code: Code<'a>,
    /// The strings that went into each variable.
    variables: FxHashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Reader<'a> {
    /// The strings among some tokens, and in the variables among them.
    fn strings(&self, range: Range<usize>) -> Vec<&'a str> {
        let mut strings = Vec::new();
        for token in self.code.slice(range) {
            match token.kind {
                TokenKind::Text => strings.push(&token.text[1..token.text.len() - 1]),
                _ => strings.extend(self.variables.get(token.text).into_iter().flatten()),
            }
            strings.truncate(limits::LIST_ITEMS);
        }
        strings
    }

    /// Where the expression ends that starts at a token: at the next operand that no operator joins to it.
    fn end_of(&self, start: usize) -> usize {
        let code = &self.code;
        let starts_statement = |at: &usize| {
            code.word(*at).is_some() && !matches!(code.before(*at, 1), "+" | "." | "/")
        };
        code.level(start..code.end()).skip(1).find(starts_statement).unwrap_or(code.end())
    }

    fn target(&self, open: usize) -> Option<BuildTarget> {
        let code = &self.code;
        let arguments = code.arguments(open);
        let stated = arguments.iter().find(|it| code.is(it.start, "name"));
        let name = stated.map(|it| it.start + 2..it.end).or(arguments.first().cloned())?;
        let [name] = self.strings(name)[..] else { return None };
        let sources = self.strings(code.inside(open)).into_iter();
        // In Bazel, `:pot.cc` is a file of the same directory.
        let sources: Vec<_> =
            sources.filter_map(|it| SourcePattern::new(it.trim_start_matches(':'))).collect();
        let name = name.trim_end_matches(".so");
        (!sources.is_empty() && name.bytes().all(is_word_byte))
            .then(|| BuildTarget::new(name.to_owned(), sources))
    }
}

pub fn read(text: &str) -> Result<Facts, String> {
    let mut reader = Reader { code: lex(text)?, variables: FxHashMap::default() };
    let mut targets = Vec::new();
    for at in Vec::from_iter(reader.code.level(0..reader.code.end())) {
        let Some(word) = reader.code.word(at) else { continue };
        match reader.code.text(at + 1) {
            "=" => {
                let strings = reader.strings(at + 2..reader.end_of(at + 2));
                reader.variables.insert(word, strings);
            }
            "+=" => {
                let strings = reader.strings(at..reader.end_of(at + 2));
                reader.variables.insert(word, strings);
            }
            // A library here is only a part of a module.
            "(" if makes_module(word) && !word.ends_with("library") => {
                targets.extend(reader.target(at + 1))
            }
            _ => {}
        }
    }
    Ok(Facts { targets, ..Facts::default() })
}
