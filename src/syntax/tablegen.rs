//! TableGen's classes and records, as far as their strings go.

use super::{Code, TokenKind, cpp};
use crate::model::tablegen::{Record, Value};
use crate::source::{Span, limits};
use crate::syntax::Token;
use std::ops::Range;

/// TableGen's tokens are C's, except for `[{ code }]`, which may hold anything.
fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    'parts: loop {
        for (token, _) in cpp::lex(&text[start..]) {
            let at = start + token.span.start as usize;
            if text[at..].starts_with("[{") {
                start = text[at..].find("}]").map_or(text.len(), |end| at + end + 2);
                tokens.push(Token::new(
                    TokenKind::Character,
                    &text[at..start],
                    Span::new(at, start),
                    true,
                ));
                continue 'parts;
            }
            tokens.push(Token { span: Span::new(at, at + token.text.len()), ..token });
        }
        return tokens;
    }
}

pub fn read(text: &str) -> Result<Vec<Record>, String> {
    let code = Code::new(tokens(text))?;
    let (mut records, mut at) = (Vec::new(), 0);
    while at < code.end() {
        at = match code.text(at) {
            "class" | "def" if code.word(at + 1).is_some() => {
                let (record, end) = record(&code, at);
                records.push(record);
                end
            }
            "multiclass" => code
                .level(at..code.end())
                .find(|&open| code.is(open, "{"))
                .map_or(code.end(), |open| code.next(open)),
            _ => at + 1,
        };
    }
    Ok(records)
}

/// The end of the `<…>` at `at`. TableGen has no comparison operators, so the brackets always pair.
fn after_angles(code: &Code, at: usize) -> usize {
    let mut depth = 0;
    let last = code.level(at..code.end()).take_while(|_| code.is(at, "<")).find(|&inner| {
        depth += i32::from(code.is(inner, "<")) - i32::from(code.is(inner, ">"));
        depth == 0 || code.is(inner, ";") || matches!(code.text(inner), "def" | "class")
    });
    last.map_or(at, |last| last + 1)
}

fn split(code: &Code, range: Range<usize>, separator: &str) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut depth) = (Vec::new(), range.start, 0);
    for at in code.level(range.clone()) {
        depth += i32::from(code.is(at, "<")) - i32::from(code.is(at, ">"));
        if depth == 0 && code.is(at, separator) {
            parts.push(std::mem::replace(&mut start, at + 1)..at);
        }
    }
    parts.extend(Some(start..range.end).filter(|last| !last.is_empty()));
    parts
}

fn record(code: &Code, keyword: usize) -> (Record, usize) {
    let name = code.tokens[keyword + 1];
    let mut at = after_angles(code, keyword + 2);
    let parameters = split(code, keyword + 3..at - 1, ",")
        .into_iter()
        .filter_map(|range| named_value(code, range))
        .collect();
    let mut parents = Vec::new();
    while matches!(code.text(at), ":" | ",") && code.word(at + 1).is_some() {
        let end = after_angles(code, at + 2);
        let arguments = split(code, at + 3..end - 1, ",")
            .into_iter()
            .map(|range| value(code, range, 0))
            .collect();
        parents.push((code.text(at + 1).to_owned(), arguments));
        at = end;
    }
    let statements = if code.is(at, "{") { split(code, code.inside(at), ";") } else { Vec::new() };
    let fields = statements
        .into_iter()
        .filter_map(|range| named_value(code, range))
        .filter(|(_, value)| *value != Value::Other)
        .collect();
    let record = Record {
        name: name.text.to_owned(),
        span: name.span,
        is_class: code.is(keyword, "class"),
        parameters,
        parents,
        fields,
    };
    (record, if code.is(at, "{") { code.next(at) } else { at })
}

/// Reads `type name = value` or `type name`.
fn named_value(code: &Code, range: Range<usize>) -> Option<(String, Value)> {
    let equals = code.level(range.clone()).find(|&at| code.is(at, "=")).unwrap_or(range.end);
    Some((code.word(equals.checked_sub(1)?)?.to_owned(), value(code, equals + 1..range.end, 0)))
}

fn value(code: &Code, range: Range<usize>, depth: usize) -> Value {
    let values = |ranges: Vec<Range<usize>>| {
        ranges.into_iter().map(|range| value(code, range, depth + 1)).collect()
    };
    let (first, parts) = (range.start, split(code, range.clone(), "#"));
    match range.len() {
        _ if depth > limits::LINK_DEPTH || range.is_empty() => Value::Other,
        _ if parts.len() > 1 => Value::Concat(values(parts)),
        _ if code.is_kind(first, TokenKind::Text) => {
            code.string(range).map_or(Value::Other, Value::Text)
        }
        1 if code.word(first).is_some() => Value::Name(code.text(first).to_owned()),
        1 if code.text(first).starts_with("[{") && code.text(first).len() < 400 => Value::Text(
            code.text(first).trim_start_matches("[{").trim_end_matches("}]").trim().to_owned(),
        ),
        _ if code.is(first, "!") && code.is(first + 2, "(") => {
            match (code.text(first + 1), values(split(code, code.inside(first + 2), ","))) {
                ("strconcat", arguments) => Value::Concat(arguments),
                (operator, arguments) => Value::Operator(operator.to_owned(), arguments),
            }
        }
        _ if code.before(range.end, 2) == "." => Value::Field(
            Box::new(value(code, first..range.end - 2, depth + 1)),
            code.before(range.end, 1).to_owned(),
        ),
        _ => Value::Other,
    }
}
