//! Types as the text states them. They are read only when someone asks.

use super::ir::{NONE, Operation};
use super::lexer::{Lexeme, Tokens};
use crate::source::Span;

/// Where a type stands, which decides what ends it.
#[derive(Clone, Copy, PartialEq)]
enum TypeContext {
    /// Only punctuation ends it.
    InList,
    /// White space ends it too, since the next operation may follow.
    Alone,
}

/// One type, and the token that ends it.
fn read_type<'a>(tokens: &mut Tokens<'a>, setting: TypeContext) -> (Option<Span>, &'a str) {
    let mut span: Option<Span> = None;
    let mut depth = 0;
    loop {
        let token = tokens.take();
        let is_apart = span.is_some_and(|span| span.end != token.span.start);
        let ends = matches!(token.text, "," | ")" | "loc" | "{" | "}")
            || (is_apart && setting == TypeContext::Alone);
        if token.kind == Lexeme::End || (depth == 0 && ends) {
            return (span, token.text);
        }
        match token.text {
            "(" | "[" | "{" | "<" => depth += 1,
            ")" | "]" | "}" | ">" => depth -= 1,
            _ => {}
        }
        span = Some(span.map_or(token.span, |span| span.join(token.span)));
    }
}

/// The type in `%name: type`, given the name.
pub fn argument_type(text: &str, name: Span) -> Option<&str> {
    let mut tokens = Tokens::new(text, name.end);
    if tokens.take().text != ":" {
        return None;
    }
    let (span, _) = read_type(&mut tokens, TypeContext::InList);
    Some(span?.of(text))
}

/// The result types of an operation in generic form: `-> i32` or `-> (i32, f32)`. Custom syntax may
/// mean anything by a type.
pub fn result_types<'a>(text: &'a str, operation: &Operation) -> Vec<&'a str> {
    let mut types = Vec::new();
    if operation.result_types == NONE {
        return types;
    }
    let mut tokens = Tokens::new(text, operation.result_types);
    let mut setting = TypeContext::Alone;
    if tokens.peek().text == "(" {
        tokens.take();
        setting = TypeContext::InList;
    }
    loop {
        let (span, end) = read_type(&mut tokens, setting);
        types.extend(span.map(|span| span.of(text)));
        if end != "," || setting == TypeContext::Alone {
            return types;
        }
    }
}
