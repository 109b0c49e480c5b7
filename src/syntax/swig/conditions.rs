//! The conditions of `#if`, as SWIG sees them when it writes a Python module.

use crate::source::limits;
use crate::syntax::{Token, TokenKind};

/// Whether SWIG itself defines a macro. Nothing, if the build may.
pub fn is_predefined(name: &str) -> Option<bool> {
    #[rustfmt::skip]
    const OTHER_LANGUAGES: [&str; 14] = [
        "JAVA", "CSHARP", "PERL", "PERL5", "RUBY", "R", "LUA", "GO", "OCTAVE", "TCL", "PHP",
        "JAVASCRIPT", "GUILE", "MATLAB",
    ];
    match name.strip_prefix("SWIG") {
        Some("" | "PYTHON" | "_VERSION") => Some(true),
        Some(language) if OTHER_LANGUAGES.contains(&language) => Some(false),
        _ if name == "__cplusplus" => Some(true),
        // SWIG is no compiler, and has none of their macros.
        _ if name.starts_with('_') => Some(false),
        _ => None,
    }
}

/// Whether a condition holds. Nothing, if that rests on the build.
pub fn holds(tokens: &[Token], is_defined: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
    if tokens.len() > limits::NESTING {
        return None;
    }
    for (operator, decisive) in [("||", true), ("&&", false)] {
        if let Some(at) = outside_brackets(tokens, operator) {
            let sides = [holds(&tokens[..at], is_defined), holds(&tokens[at + 1..], is_defined)];
            if sides.contains(&Some(decisive)) {
                return Some(decisive);
            }
            return sides[0].and(sides[1]);
        }
    }
    let texts: Vec<&str> = tokens.iter().map(|token| token.text).collect();
    match texts[..] {
        ["!", ..] => holds(&tokens[1..], is_defined).map(|holds| !holds),
        ["defined", name] | ["defined", "(", name, ")"] => is_defined(name),
        ["(", .., ")"] => holds(&tokens[1..tokens.len() - 1], is_defined),
        [number] if tokens[0].kind == TokenKind::Number => Some(number != "0"),
        [name] => is_predefined(name),
        _ => None,
    }
}

fn outside_brackets(tokens: &[Token], operator: &str) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        depth == 0 && token.text == operator
    })
}
