//! TableGen's classes and records, as far as their strings go.

use super::cpp;
use super::token::{Code, Token, TokenKind};
use crate::model::tablegen::{Record, Value};
use crate::source::{Span, limits};
use std::ops::Range;

/// A `[{ … }]` of this length is a description or C++ code, and no name or summary.
const LONG_BLOCK_BYTES: usize = 400;

pub fn read(text: &str) -> Result<Vec<Record>, String> {
    let code = Code::new(tokens(text))?;
    let mut records = Vec::new();
    let mut at = 0;
    while at < code.end() {
        match code.text(at) {
            "class" | "def" if code.word(at + 1).is_some() => records.push(record(&code, &mut at)),
            // The `def`s in a multiclass are only patterns for records.
            "multiclass" => {
                let body = code.level(at..code.end()).find(|&open| code.is(open, "{"));
                at = body.map_or(code.end(), |open| code.next(open));
            }
            _ => at += 1,
        }
    }
    Ok(records)
}

/// TableGen's tokens are C's, except for `[{ code }]`, which may hold anything. Such a block
/// becomes one token, and the C lexer starts anew after it.
fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(block) = lex_until_block(text, start, &mut tokens) {
        let end = text[block..].find("}]").map_or(text.len(), |close| block + close + 2);
        let span = Span::new(block, end);
        let is_spaced = true;
        tokens.push(Token::new(TokenKind::Character, &text[block..end], span, is_spaced));
        start = end;
    }
    tokens
}

/// Adds the tokens from `start` up to the next `[{`, and gives its offset if there is one.
fn lex_until_block<'a>(text: &'a str, start: usize, tokens: &mut Vec<Token<'a>>) -> Option<usize> {
    for (token, _) in cpp::lex(&text[start..]) {
        let at = start + token.span.start as usize;
        if text[at..].starts_with("[{") {
            return Some(at);
        }
        tokens.push(Token { span: Span::new(at, at + token.text.len()), ..token });
    }
    None
}

/// Reads `class Name<int n = 1> : Parent<"a">, Other { let field = "b"; }`, or the same with `def`,
/// and moves `at` past it.
fn record(code: &Code, at: &mut usize) -> Record {
    let is_class = code.is(*at, "class");
    let name = code.tokens[*at + 1];
    *at += 2;
    let parameters =
        angle_list(code, at).into_iter().filter_map(|range| named_value(code, range)).collect();

    let mut parents = Vec::new();
    while matches!(code.text(*at), ":" | ",")
        && let Some(parent) = code.word(*at + 1)
    {
        *at += 2;
        parents.push((parent.to_owned(), values(code, angle_list(code, at), 0)));
    }

    let mut fields = Vec::new();
    if code.is(*at, "{") {
        for statement in split(code, code.inside(*at), ";") {
            if let Some((field, value)) = named_value(code, statement)
                && value != Value::Other
            {
                fields.push((field, value));
            }
        }
        *at = code.next(*at);
    }
    Record { name: name.text.to_owned(), span: name.span, is_class, parameters, parents, fields }
}

/// The items of the `<a, b>` at `at`, if there is one. Moves `at` past it.
fn angle_list(code: &Code, at: &mut usize) -> Vec<Range<usize>> {
    let open = *at;
    let Some(close) = closing_angle(code, open) else { return Vec::new() };
    *at = close + 1;
    split(code, open + 1..close, ",")
}

/// The token that ends the `<…>` at `open`. TableGen has no comparison operators, so the brackets
/// pair, unless the text is half-typed. Then the list ends with its statement.
fn closing_angle(code: &Code, open: usize) -> Option<usize> {
    if !code.is(open, "<") {
        return None;
    }
    let mut depth = 0;
    for at in code.level(open..code.end()) {
        match code.text(at) {
            "<" => depth += 1,
            ">" if depth == 1 => return Some(at),
            ">" => depth -= 1,
            ";" | "def" | "class" => return Some(at),
            _ => {}
        }
    }
    None
}

/// `range`, split at each `separator` that is outside brackets and angles.
fn split(code: &Code, range: Range<usize>, separator: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = range.start;
    let mut depth = 0;
    for at in code.level(range.clone()) {
        match code.text(at) {
            "<" => depth += 1,
            ">" => depth -= 1,
            text if text == separator && depth == 0 => {
                parts.push(start..at);
                start = at + 1;
            }
            _ => {}
        }
    }
    if start < range.end {
        parts.push(start..range.end);
    }
    parts
}

/// Reads `type name = value` or `type name`.
fn named_value(code: &Code, range: Range<usize>) -> Option<(String, Value)> {
    let equals = code.level(range.clone()).find(|&at| code.is(at, "=")).unwrap_or(range.end);
    let name = code.word(equals.checked_sub(1)?)?;
    Some((name.to_owned(), value(code, equals + 1..range.end, 0)))
}

fn values(code: &Code, ranges: Vec<Range<usize>>, depth: usize) -> Vec<Value> {
    ranges.into_iter().map(|range| value(code, range, depth)).collect()
}

/// `depth` counts the values that this one is a part of.
fn value(code: &Code, range: Range<usize>, depth: usize) -> Value {
    if depth > limits::LINK_DEPTH || range.is_empty() {
        return Value::Other;
    }
    let first = range.start;
    // `prefix # ".add"`
    let parts = split(code, range.clone(), "#");
    if parts.len() > 1 {
        return Value::Concat(values(code, parts, depth + 1));
    }
    // `"add"`, or several strings in a row
    if code.is_kind(first, TokenKind::Text) {
        return code.string(range).map_or(Value::Other, Value::Text);
    }
    // `mnemonic`
    if range.len() == 1
        && let Some(name) = code.word(first)
    {
        return Value::Name(name.to_owned());
    }
    // `[{ Adds two numbers. }]`
    let text = code.text(first);
    if range.len() == 1 && text.starts_with("[{") && text.len() < LONG_BLOCK_BYTES {
        return Value::Text(text.trim_start_matches("[{").trim_end_matches("}]").trim().to_owned());
    }
    // `!strconcat(prefix, ".add")`
    if text == "!" && code.is(first + 2, "(") {
        let arguments = values(code, split(code, code.inside(first + 2), ","), depth + 1);
        return match code.text(first + 1) {
            "strconcat" => Value::Concat(arguments),
            operator => Value::Operator(operator.to_owned(), arguments),
        };
    }
    // `dialect.name`
    if code.before(range.end, 2) == "." {
        let record = value(code, first..range.end - 2, depth + 1);
        return Value::Field(Box::new(record), code.before(range.end, 1).to_owned());
    }
    Value::Other
}
