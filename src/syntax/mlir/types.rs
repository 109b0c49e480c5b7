//! Types as the text states them. They are read only when someone asks.

use super::lexer::{Lexeme, Tokens};
use super::{NONE, Operation};
use crate::source::Span;

/// One type, and the token that ends it.
fn read_type<'a>(tokens: &mut Tokens<'a>, in_list: bool) -> (Option<Span>, &'a str) {
    let (mut span, mut depth) = (None::<Span>, 0);
    loop {
        let token = tokens.take();
        let is_apart = span.is_some_and(|span| span.end != token.span.start);
        let ends = matches!(token.text, "," | ")" | "loc" | "{" | "}") || (is_apart && !in_list);
        if token.kind == Lexeme::End || (depth == 0 && ends) {
            return (span, token.text);
        }
        depth += i32::from(matches!(token.text, "(" | "[" | "{" | "<"))
            - i32::from(matches!(token.text, ")" | "]" | "}" | ">"));
        span = Some(span.map_or(token.span, |span| span.join(token.span)));
    }
}

/// The type in `%name: type`, given the name.
pub fn argument_type(text: &str, name: Span) -> Option<&str> {
    let mut tokens = Tokens::new(text, name.end);
    (tokens.take().text == ":")
        .then(|| read_type(&mut tokens, true).0)
        .flatten()
        .map(|span| span.of(text))
}

/// The result types of an operation in generic form. Custom syntax may mean anything by a type.
pub fn result_types<'a>(text: &'a str, operation: &Operation) -> Vec<&'a str> {
    let mut types = Vec::new();
    if operation.result_types == NONE {
        return types;
    }
    let mut tokens = Tokens::new(text, operation.result_types);
    let in_list = tokens.peek().text == "(" && tokens.take().text == "(";
    loop {
        let (span, end) = read_type(&mut tokens, in_list);
        types.extend(span.map(|span| span.of(text)));
        if end != "," || !in_list {
            return types;
        }
    }
}
