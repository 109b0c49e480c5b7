//! What custom syntax leaves open, decided by looking ahead. No dialect is known, only MLIR's
//! habits.

use super::lexer::{Lexeme, Token, Tokens};
use crate::source::Span;

/// How far a list is followed, so that looking ahead stays linear on broken text.
const LOOK_AHEAD: usize = 4096;

/// The same for a block's arguments, of which compilers write thousands.
const ARGUMENTS_LOOK_AHEAD: usize = LOOK_AHEAD * 16;

/// One name for results: `%a`, or `%b:2` for two.
pub struct ResultGroup {
    pub span: Span,
    pub count: u32,
}

/// The name of the operation in `%a, %b:2 = name`, given `%a`. The results go to `results`.
pub fn results<'a>(
    first: Token<'a>,
    ahead: &mut Tokens<'a>,
    results: &mut Vec<ResultGroup>,
) -> Option<Token<'a>> {
    results.clear();
    let mut value = first;
    while value.kind == Lexeme::Value {
        let mut count = 1;
        let mut next = ahead.take();
        if next.text == ":" {
            count = ahead.take().text.parse().ok()?;
            next = ahead.take();
        }
        results.push(ResultGroup { span: value.span, count });
        match next.text {
            "," => value = ahead.take(),
            "=" => {
                let name = ahead.take();
                return matches!(name.kind, Lexeme::Word | Lexeme::Text).then_some(name);
            }
            _ => break,
        }
    }
    None
}

/// Whether a token can be nothing but an operation's name: `a.b` or `"a.b"(`, and not the attribute
/// in `a.b = 1` or `a.b,`.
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

/// Whether the label just taken goes on as a block's does: `^bb1:` or `^bb1(%a: i32):`.
pub fn starts_block(mut ahead: Tokens) -> bool {
    if ahead.peek_byte() == b'(' {
        ahead.take();
        for token in ahead.group().take(ARGUMENTS_LOOK_AHEAD) {
            // Arguments hold no label, so this list was left open.
            if token.kind == Lexeme::Label {
                break;
            }
        }
    }
    if ahead.peek_byte() != b':' {
        return false;
    }
    // After a successor, the types of the operation may follow: `a.br ^bb1 : i32`.
    ahead.take();
    !starts_type(ahead.take())
}

pub fn starts_type(token: Token) -> bool {
    let has_width = |start: &&str| {
        token.text.strip_prefix(*start).is_some_and(|rest| rest.starts_with(char::is_numeric))
    };
    match token.kind {
        Lexeme::Word => {
            matches!(token.text, "index" | "tensor" | "memref" | "vector" | "complex" | "tuple")
                || (!token.text.contains('.') && ["i", "si", "ui", "f", "bf"].iter().any(has_width))
        }
        _ => token.kind == Lexeme::Alias || token.text == "(",
    }
}

/// Whether an operation is commonly written without its dialect.
pub fn is_common_short_name(name: &str) -> bool {
    matches!(name, "return" | "call" | "call_indirect" | "module")
}

/// Whether a word that was taken for an operation's name may be a keyword of the operation before.
pub fn may_be_keyword(name: &str) -> bool {
    !name.contains(['.', '"']) && !is_common_short_name(name) && !matches!(name, "func" | "yield")
}

/// Whether an operation is in the generic form, or is one of MLIR's own whose syntax has no
/// surprises: its brackets balance, and without a region all its values are operands.
#[rustfmt::skip]
pub fn has_known_syntax(name: &str) -> bool {
    name.starts_with(['"', '#', '!']) || is_common_short_name(name) || is_well_known(name)
        || matches!(name.split('.').next(), Some(
            "arith" | "bufferization" | "builtin" | "cf" | "complex" | "func" | "gpu" | "index" | "llvm"
            | "math" | "memref" | "spirv" | "tensor" | "tosa" | "vector"))
}

/// What an operation's text so far says about a brace that follows.
#[derive(Clone, Copy, PartialEq)]
pub enum Expectation {
    Nothing,
    /// It has named values for a region, as in `scf.for %i = %a to %b step %c`.
    AfterBinders,
    FunctionBody,
}

/// Whether the brace just taken opens a region, and no dictionary or list. `last` stands before it.
pub fn opens_region(mut ahead: Tokens, last: Token, expectation: Expectation) -> bool {
    // As in `attributes {…}`, and in the properties `<{…}>`.
    if matches!(last.text, "attributes" | "<") {
        return false;
    }
    let first = ahead.take();
    match first.kind {
        Lexeme::Label => true,
        // `{ %a = op …`, and not `{%a, %b}`.
        Lexeme::Value => results(first, &mut ahead, &mut Vec::new()).is_some(),
        // `{ "a.op"(…`, and not `{"key" = 1}`.
        Lexeme::Text => ahead.peek_byte() == b'(',
        Lexeme::Word => match ahead.take().text {
            // `{ default: ^bb1 }` lists successors.
            "=" | "," | ":" => false,
            "}" => is_lone_operation(first, &ahead, expectation),
            _ => true,
        },
        // `{}` may be either.
        _ => first.text == "}" && expectation != Expectation::Nothing,
    }
}

/// Whether the word in `{ word }` is an operation, and no attribute without a value. `ahead` is
/// what follows the closing brace.
fn is_lone_operation(word: Token, ahead: &Tokens, expectation: Expectation) -> bool {
    let is_expected = match expectation {
        Expectation::FunctionBody => true,
        // In `%i = … {a.flag} {`, the region is still to come.
        Expectation::AfterBinders => word.text.contains('.') && ahead.peek_byte() != b'{',
        Expectation::Nothing => false,
    };
    let has_own_line = word.indent.is_some();
    is_expected || has_own_line || is_terminator(word.text)
}

fn is_terminator(name: &str) -> bool {
    let name = name.to_lowercase();
    ["return", "yield", "terminator"].iter().any(|end| name.ends_with(end))
}

/// Takes the rest of the open bracket, and tells whether it ended within reach.
fn skip_group(ahead: &mut Tokens) -> bool {
    ahead.group().take(LOOK_AHEAD).count() < LOOK_AHEAD
}

/// Whether the parenthesis just taken holds the values that a loop binds: `(%i, %j) = …`,
/// `(%i, %j) : index = …` or `(%i) in …`.
pub fn binds_list(mut ahead: Tokens) -> bool {
    if ahead.peek_byte() != b'%' || !skip_group(&mut ahead) {
        return false;
    }
    match ahead.take().text {
        "=" | "in" => true,
        ":" => ahead.take().kind == Lexeme::Word && ahead.take().text == "=",
        _ => false,
    }
}

/// Whether `(%name: type` follows, and a body after that, as after a function's name.
pub fn has_parameters(mut ahead: Tokens) -> bool {
    let starts_list =
        ahead.take().text == "(" && ahead.take().kind == Lexeme::Value && ahead.take().text == ":";
    starts_list && skip_group(&mut ahead) && matches!(ahead.take().text, "->" | "{" | "attributes")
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

/// Parts of the names of operations that use the symbol after their name, as `func.call @f` does.
const USING_VERBS: [&str; 10] = [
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
];

/// Whether the symbol after this operation's name is one that it uses.
pub fn uses_symbol(name: &str) -> bool {
    let name = last_part(name).to_lowercase();
    USING_VERBS.iter().any(|verb| name.contains(verb))
}

/// Whether the operation belongs to a dialect whose binding forms are all known, and whose regions
/// see the values around them.
pub fn is_well_known(name: &str) -> bool {
    ["scf.", "affine.", "linalg."].iter().any(|dialect| name.starts_with(dialect))
}
