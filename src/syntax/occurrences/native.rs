//! The parts of words in C++, Rust and TableGen, by their tokens as the file writes them.

use super::{Occurrences, Part};
use crate::source::{Span, is_macro_like};
use crate::syntax::tablegen::{self, Lexeme};
use crate::syntax::{Token, TokenKind, cpp, rust};

pub fn label_cpp(text: &str, all: &mut Occurrences) {
    let mut tokens = Vec::new();
    let mut line = Vec::new();
    for (token, starts_line) in cpp::lex(text) {
        if starts_line {
            line.clear();
        }
        if line.len() < 2 {
            line.push(token.text);
        }
        if line != ["#", "include"] {
            tokens.push(token);
        }
    }
    let is_macro = |before: &[Token]| before.last().is_some_and(|it| is_macro_like(it.text));
    label(text, &tokens, is_macro, all);
}

pub fn label_rust(text: &str, all: &mut Occurrences) {
    // `wrap_pyfunction!(glaze, m)` and its kin take the name that an item has in Rust.
    let is_macro = |before: &[Token]| matches!(before, [.., name, bang] if bang.text == "!" && !name.text.starts_with("wrap_py"));
    if let Ok(code) = rust::read(text) {
        label(text, &code.tokens, is_macro, all);
    }
}

pub fn label_tablegen(text: &str, all: &mut Occurrences) {
    all.label(Span::new(0, text.len()), Part::Prose);
    let tokens = tablegen::tokens(text);
    for (at, token) in tokens.iter().enumerate() {
        // `let description = [{ … }];`
        let is_prose = at >= 2 && matches!(tokens[at - 2].text, "description" | "summary");
        match token.kind {
            Lexeme::Text | Lexeme::Code if is_prose => {}
            Lexeme::Text | Lexeme::Code | Lexeme::Invalid => all.label(token.span, Part::Text),
            _ => all.label(token.span, Part::Identifier),
        }
    }
}

/// `is_macro` tells from the tokens before a bracket whether that opens a macro's arguments.
fn label(text: &str, tokens: &[Token], is_macro: impl Fn(&[Token]) -> bool, all: &mut Occurrences) {
    all.label(Span::new(0, text.len()), Part::Prose);
    // For each open bracket, whether it is a macro's.
    let mut brackets = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let before = at.checked_sub(1).map_or("", |at| tokens[at].text);
        let after = tokens.get(at + 1).map_or("", |next| next.text);
        let is_whole_argument = matches!(before, "(" | ",") && matches!(after, ")" | ",");
        match (token.kind, token.text) {
            (TokenKind::Punctuation, "(" | "[" | "{") => brackets.push(is_macro(&tokens[..at])),
            (TokenKind::Punctuation, ")" | "]" | "}") => _ = brackets.pop(),
            (TokenKind::Punctuation, _) => {}
            (TokenKind::Word, _) if matches!(before, "." | "->") => {
                all.label(token.span, Part::Attribute);
            }
            (TokenKind::Word, _) if is_whole_argument && brackets.last() == Some(&true) => {
                all.label(token.span, Part::MacroArgument);
            }
            (TokenKind::Word, _) => all.label(token.span, Part::Identifier),
            _ => all.label(token.span, Part::Text),
        }
    }
}
