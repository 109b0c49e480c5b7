//! What custom syntax leaves open, decided by looking ahead. No dialect is known, only MLIR's habits.

use super::lexer::{Lexeme, Token, Tokens};
use crate::source::Span;

/// How far a list is followed, so that looking ahead stays linear on broken text.
const LOOK_AHEAD: usize = 4096;

/// The name of the operation in `%a, %b:2 = name`, given `%a`. Each result's span and count go to `results`.
pub fn results<'a>(
    first: Token<'a>,
    ahead: &mut Tokens<'a>,
    results: &mut Vec<(Span, u32)>,
) -> Option<Token<'a>> {
    results.clear();
    let mut value = first;
    while value.kind == Lexeme::Value {
        let (mut next, mut count) = (ahead.take(), 1);
        if next.text == ":" {
            count = ahead.take().text.parse().ok()?;
            next = ahead.take();
        }
        results.push((value.span, count));
        match next.text {
            "," => value = ahead.take(),
            "=" => {
                return Some(ahead.take())
                    .filter(|name| matches!(name.kind, Lexeme::Word | Lexeme::Text));
            }
            _ => break,
        }
    }
    None
}

/// Whether a token can be nothing but an operation's name.
pub fn is_plain_name(name: Token, ahead: &Tokens) -> bool {
    match name.kind {
        Lexeme::Word => name.text.contains('.') && !matches!(ahead.peek_byte(), b'=' | b','),
        Lexeme::Text => name.text.contains('.') && ahead.peek_byte() == b'(',
        _ => false,
    }
}

/// Whether an operation cannot end with this token.
pub fn wants_more(previous: Token) -> bool {
    matches!(previous.text, "," | ":" | "->" | "=" | "to" | "into" | "::" | "with")
}

/// Whether a word without a dialect, first on its line, starts an operation and does not continue one.
pub fn starts_operation(word: Token, ahead: &Tokens, indent: u32) -> bool {
    let is_clause = matches!(
        word.text,
        "attributes"
            | "else"
            | "do"
            | "to"
            | "step"
            | "into"
            | "from"
            | "case"
            | "default"
            | "cond"
            | "init"
            | "loc"
    );
    match word.text {
        "return" | "call" | "call_indirect" | "module" | "func" | "yield" => true,
        _ => {
            !is_clause
                && word.indent <= Some(indent)
                && !matches!(ahead.peek_byte(), b'(' | b'<' | b'=' | b'[' | b'{')
        }
    }
}

/// Whether the label just taken starts a block, and is no successor.
pub fn starts_block(mut ahead: Tokens) -> bool {
    if ahead.peek_byte() == b'(' {
        ahead.take();
        ahead.group().take(LOOK_AHEAD * 16).take_while(|token| token.kind != Lexeme::Label).count();
    }
    ahead.peek_byte() == b':'
}

/// Whether the brace just taken opens a region, and no dictionary or list.
pub fn opens_region(
    mut ahead: Tokens,
    previous: Token,
    is_function: bool,
    has_binders: bool,
) -> bool {
    let first = ahead.take();
    match first.kind {
        _ if matches!(previous.text, "attributes" | "<") => false,
        Lexeme::Label => true,
        Lexeme::Value => results(first, &mut ahead, &mut Vec::new()).is_some(),
        Lexeme::Text => ahead.peek_byte() == b'(',
        Lexeme::Word => match ahead.take().text {
            "=" | "," => false,
            "}" => {
                is_function
                    || first.indent.is_some()
                    || (has_binders && first.text.contains('.') && ahead.peek_byte() != b'{')
                    || ["return", "yield", "terminator"]
                        .iter()
                        .any(|end| first.text.to_lowercase().ends_with(end))
            }
            _ => true,
        },
        _ => first.text == "}" && (is_function || has_binders),
    }
}

/// Whether the parenthesis just taken holds the values that a loop binds: `(%i, %j) = …` or `(%i) in …`.
pub fn binds_list(mut ahead: Tokens) -> bool {
    ahead.peek_byte() == b'%'
        && ahead.group().take(LOOK_AHEAD).count() < LOOK_AHEAD
        && match ahead.take().text {
            ":" => ahead.take().kind == Lexeme::Word && ahead.take().text == "=",
            next => matches!(next, "=" | "in"),
        }
}

/// Whether `(%name: type` follows, and a body after that, as after a function's name.
pub fn has_parameters(mut ahead: Tokens) -> bool {
    let starts_list =
        ahead.take().text == "(" && ahead.take().kind == Lexeme::Value && ahead.take().text == ":";
    starts_list
        && ahead.group().take(LOOK_AHEAD).count() < LOOK_AHEAD
        && matches!(ahead.take().text, "->" | "{" | "attributes")
}

fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

pub fn is_function(name: &str) -> bool {
    matches!(last_part(name), "func" | "function" | "named_sequence" | "subgraph")
}

pub fn is_module(name: &str) -> bool {
    last_part(name) == "module"
}

/// Whether the symbol after this operation's name is one that it uses.
pub fn uses_symbol(name: &str) -> bool {
    let name = last_part(name).to_lowercase();
    [
        "call",
        "launch",
        "invoke",
        "store",
        "include",
        "entrypoint",
        "executionmode",
        "declare_func",
        "get_",
        "address",
    ]
    .iter()
    .any(|verb| name.contains(verb))
}

/// Whether the operation belongs to a dialect whose binding forms are all known, and whose regions
/// see the values around them.
pub fn is_well_known(name: &str) -> bool {
    ["scf.", "affine.", "linalg."].iter().any(|dialect| name.starts_with(dialect))
}
