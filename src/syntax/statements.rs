//! The tokens of each simple statement, in any language that can raise an error.

use super::{Token, cpp, cython, rust};
use crate::source::{Family, Language};

/// The tokens of a language with braces, each with whether it starts a line of C++.
pub(super) fn braced_tokens(language: Language, text: &str) -> Vec<(Token<'_>, bool)> {
    if language != Language::Rust {
        return cpp::lex(text).collect();
    }
    rust::read(text)
        .map(|code| code.tokens.iter().map(|token| (*token, false)).collect())
        .unwrap_or_default()
}

/// Gives `visit` each line of Python. Cython's lexer reads that too, and refuses nothing.
pub(super) fn each_python_line<'a>(text: &'a str, mut visit: impl FnMut(cython::Line<'a>)) {
    let _ = cython::each_line(text, |line| {
        visit(line);
        Ok(())
    });
}

pub fn each_statement<'a>(language: Language, text: &'a str, mut visit: impl FnMut(&[Token<'a>])) {
    if language.is_in(Family::Python) {
        return each_python_line(text, |line| visit(&line.tokens));
    }
    let mut statement: Vec<Token> = Vec::new();
    let mut parentheses = 0_usize;
    for (token, starts_line) in braced_tokens(language, text) {
        let is_end = match token.text {
            ";" => true,
            // `CHECK(ok, "sizes ", Sizes{a, b})` is one statement, and a lambda's body has its own.
            "{" => {
                parentheses == 0 || statement.last().is_some_and(|it| matches!(it.text, ")" | "]"))
            }
            "}" => parentheses == 0,
            _ => {
                starts_line
                    && (token.text == "#" || statement.first().is_some_and(|it| it.text == "#"))
            }
        };
        if is_end && !statement.is_empty() {
            visit(&statement);
            statement.clear();
            parentheses = 0;
        }
        match token.text {
            ";" | "{" | "}" => continue,
            "(" => parentheses += 1,
            ")" => parentheses = parentheses.saturating_sub(1),
            _ => {}
        }
        statement.push(token);
    }
    if !statement.is_empty() {
        visit(&statement);
    }
}
