//! What a bound lambda returns, where it states no type: `[](Shelf& s) { return s.books[0]; }`.

use super::arguments::callable;
use super::reader::Reader;
use crate::model::{Access, Returned, Start};
use crate::syntax::cpp::{Lambda, is_keyword};
use std::ops::Range;

/// Variables of the type `auto`, and calls that give their argument back, that are looked through.
const DEPTH: usize = 4;

/// What the lambda or the template's instance in an argument returns. Nothing, if one of its results is
/// not understood.
pub fn of_lambda(reader: &Reader, argument: Range<usize>) -> Vec<Returned> {
    let code = reader.code;
    let Some(first) = callable(code, argument) else { return Vec::new() };
    let Some(lambda) = Lambda::at(code, first) else {
        let types = code.split(first + 2..code.after_angles(first + 1) - 1);
        let arguments: Vec<String> = types.into_iter().map(|it| code.render(it)).collect();
        if arguments.is_empty() {
            return Vec::new();
        }
        return vec![Start::Instantiated { function: reader.qualified(first), arguments }.into()];
    };
    // A macro may have a `return`.
    let may_return = |at: usize| {
        code.is(at, "return") && !code.is(at + 1, ";") || code.text(at).contains("RETURN")
    };
    if !code.inside(lambda.body).any(may_return) {
        return vec![stated("void")];
    }
    let mut all = Vec::new();
    let mut at = lambda.body + 1;
    while at < code.partner(lambda.body) {
        if let Some(inner) = Lambda::at(code, at) {
            at = code.next(inner.body);
            continue;
        }
        if code.is(at, "return") && !matches!(code.text(at + 1), ";" | "nullptr" | "{") {
            match expression(reader, until_semicolon(reader, at + 1), DEPTH) {
                Some(returned) => all.push(returned),
                None => return Vec::new(),
            }
        }
        at += 1;
    }
    all
}

/// The value that starts at a token and fills its statement, as after `m.attr("heat") =`.
pub fn of_value(reader: &Reader, start: usize) -> Option<Returned> {
    expression(reader, until_semicolon(reader, start), DEPTH)
}

fn stated(text: &str) -> Returned {
    Start::Typed { text: text.to_owned(), scope: String::new() }.into()
}

/// The type of `"text"`, `1.5` or `true`.
fn literal(reader: &Reader, at: usize) -> Option<Returned> {
    let text = reader.code.text(at);
    match text {
        "true" | "false" => Some(stated("bool")),
        _ if text.starts_with('"') => Some(stated("std::string")),
        _ if text.parse::<u64>().is_ok() => Some(stated("long")),
        _ if text.contains('.') && text.parse::<f64>().is_ok() => Some(stated("double")),
        _ => None,
    }
}

fn until_semicolon(reader: &Reader, start: usize) -> Range<usize> {
    let code = reader.code;
    let end = code.level(start..code.end()).find(|at| matches!(code.text(*at), ";" | "}" | ")"));
    start..end.unwrap_or(code.end())
}

fn expression(reader: &Reader, mut tokens: Range<usize>, depth: usize) -> Option<Returned> {
    let code = reader.code;
    // `is_there ? &shelf.first() : nullptr`
    if let Some(question) = code.level(tokens.clone()).find(|at| code.is(*at, "?")) {
        let colon = code.level(question..tokens.end).find(|at| code.is(*at, ":"))?;
        tokens = if code.is(question + 1, "nullptr") {
            colon + 1..tokens.end
        } else {
            question + 1..colon
        };
    }
    while matches!(code.text(tokens.start), "*" | "&" | "new") {
        tokens.start += 1;
    }
    let (mut returned, mut at) = first_operand(reader, tokens.start, depth.checked_sub(1)?)?;
    while at < tokens.end {
        if code.is(at, "[") {
            returned.steps.push(Access::Item);
            at = code.next(at);
            continue;
        }
        let name = code.word(at + 1).filter(|_| matches!(code.text(at), "." | "->"))?.to_owned();
        at = code.after_angles(at + 2);
        if code.is(at, "(") {
            returned.steps.push(Access::Method(name));
            at = code.next(at);
        } else {
            returned.steps.push(Access::Field(name));
        }
    }
    Some(returned)
}

/// What an expression starts with, and the token after that.
fn first_operand(reader: &Reader, start: usize, depth: usize) -> Option<(Returned, usize)> {
    let code = reader.code;
    if code.is(start, "(") {
        return Some((expression(reader, code.inside(start), depth)?, code.next(start)));
    }
    if let Some(literal) = literal(reader, start) {
        return Some((literal, start + 1));
    }
    if let Some(declaration) = code.word(start).and_then(|_| reader.local(start)) {
        return Some((variable(reader, declaration, depth)?, start + 1));
    }
    let last = code.path_end(start)?;
    let open = code.after_angles(last + 1);
    if !matches!(code.text(open), "(" | "{") {
        return None;
    }
    let arguments = code.arguments(open);
    let has_types = open > last + 1;
    let returned = match code.text(last) {
        // `std::make_shared<Book>(title)`, `static_cast<Book&>(item)`
        name if has_types && (name.ends_with("cast") || makes_pointer(name)) => {
            typed(reader, last + 2..open - 1)
        }
        // `std::move(book)`, `py::cast(book)`
        "move" | "cast" => expression(reader, arguments.first()?.clone(), depth)?,
        // `py::make_iterator(s.books.begin(), s.books.end())` gives the items of `s.books`.
        "make_iterator" => {
            let begin = arguments.iter().find(|it| code.before(it.end, 3) == "begin")?;
            let mut items = expression(reader, begin.start..begin.end.checked_sub(4)?, depth)?;
            items.steps.push(Access::Iterator);
            items
        }
        name if is_keyword(name) => return None,
        // `std::vector<Book>(n)`
        _ if has_types && code.is(start, "std") => typed(reader, start..open),
        _ => Start::Call(reader.qualified(last)).into(),
    };
    Some((returned, code.next(open)))
}

fn makes_pointer(name: &str) -> bool {
    matches!(name, "make_shared" | "make_unique" | "make_intrusive" | "make_optional")
}

fn typed(reader: &Reader, tokens: Range<usize>) -> Returned {
    let scope = reader.outline.path_at(reader.code, tokens.start);
    Start::Typed { text: reader.code.render(tokens), scope }.into()
}

/// The value of the variable or parameter that is declared at `name`.
fn variable(reader: &Reader, name: usize, depth: usize) -> Option<Returned> {
    let code = reader.code;
    let is_in_type = |at: &usize| !matches!(code.text(*at), "*" | "&" | "&&" | "const");
    let last = code.before_angles((0..name).rev().find(is_in_type)?);
    if code.word(last)? != "auto" {
        return Some(typed(reader, code.path_start(last)..name));
    }
    // `auto book = shelf.first();`
    if !code.is(name + 1, "=") {
        return None;
    }
    expression(reader, until_semicolon(reader, name + 2), depth)
}
