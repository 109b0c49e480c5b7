//! What a file says of a type's name: which other type it stands for, or which fields it has.

use super::{Head, Outline, ScopeKind, Unit};
use crate::source::{Span, is_macro_like};
use crate::syntax::Code;
use std::ops::Range;

/// Tokens in a declaration of a type's name, outside its braces.
const LONGEST_DECLARATION: usize = 64;

pub struct Field {
    pub name: String,
    /// With a `*` if it is a pointer. An array has none.
    pub stated_type: Option<String>,
}

pub struct Record {
    pub name: Span,
    /// Nothing, if a part is no plain field: a bit field, a union, a base or an `#if` branch.
    pub fields: Option<Vec<Field>>,
}

/// The types that `name` stands for, one for each declaration. An enumeration is an `int`.
pub fn aliases(unit: &Unit, name: &str) -> Vec<String> {
    let (code, mut all) = (&unit.code, Vec::new());
    for at in (0..code.end()).filter(|at| matches!(code.text(*at), "typedef" | "using" | "enum")) {
        let mut rest = code.level(at..code.end()).take(LONGEST_DECLARATION);
        let Some(end) = rest.find(|end| code.is(*end, ";")) else { continue };
        let is_plain_enum = |start: usize| {
            code.is(start, "enum") && !code.level(start..end).any(|own| code.is(own, ":"))
        };
        match code.text(at) {
            "enum" if code.is(at + 1, name) && code.is(at + 2, "{") => all.push("int".to_owned()),
            "using" if code.is(at + 1, name) && code.is(at + 2, "=") => {
                all.push(code.render(at + 3..end))
            }
            "typedef"
                if let Some(own) =
                    Head::parameter_name(code, at + 1..end).filter(|own| code.is(*own, name)) =>
            {
                let is_pointer = code.before(own, 1) == "*";
                all.push(match code.level(at + 1..own).any(|inner| code.is(inner, "{")) {
                    _ if is_pointer => "void*".to_owned(),
                    _ if is_plain_enum(at + 1) => "int".to_owned(),
                    false if own + 1 == end => code.render(at + 1..own),
                    _ => "struct".to_owned(),
                });
            }
            _ => {}
        }
    }
    all
}

/// The fields of `int a, *b;` or `void (*f)(int);`. Nothing, if it is neither fields nor a method.
fn fields_in(code: &Code, declaration: Range<usize>) -> Option<Vec<Field>> {
    let is_odd = |at: usize| matches!(code.text(at), ":" | "union" | "virtual");
    let first = code.text(declaration.start);
    if code.level(declaration.clone()).any(is_odd)
        || (is_macro_like(first) && code.is(declaration.start + 1, "("))
    {
        return None;
    }
    if matches!(first, "static" | "typedef" | "using" | "friend") {
        return Some(Vec::new());
    }
    let (mut fields, mut base) = (Vec::new(), String::new());
    for range in code.split(declaration) {
        let end = code
            .level(range.clone())
            .find(|at| matches!(code.text(*at), "=" | "["))
            .unwrap_or(range.end);
        let name = match fields.is_empty() {
            true => Head::parameter_name(code, range.clone())?,
            false => end.checked_sub(1)?,
        };
        if fields.is_empty() {
            base = code.render(range.start..name).replace(['*', '('], "");
        }
        let stars = if code.has(range.start..name, "*") { "*" } else { "" };
        let stated_type = (!code.is(end, "[")).then(|| [&base, stars].concat());
        fields.push(Field { name: code.word(name)?.to_owned(), stated_type });
    }
    Some(fields)
}

fn fields(unit: &Unit, outline: &Outline, open: usize) -> Option<Vec<Field>> {
    let (code, extent) = (&unit.code, unit.extent(open..unit.code.next(open)));
    if unit.labels.iter().any(|label| extent.contains(label.span.end)) {
        return None;
    }
    let (mut all, mut start) = (Vec::new(), open + 1);
    for at in code.level(code.inside(open)) {
        if let Some(method) = outline.head_at(at) {
            if code.is(at, "virtual") {
                return None;
            }
            start = method.end;
        } else if code.is(at, "{") {
            return None;
        } else if code.is(at, ";") {
            if start < at {
                all.extend(fields_in(code, start..at)?);
            }
            start = at + 1;
        }
    }
    Some(all)
}

/// The structures that are called `name`, as in `struct name {…};` or `typedef struct {…} name;`.
pub fn records(unit: &Unit, name: &str) -> Vec<Record> {
    let (code, outline, mut all) = (&unit.code, Outline::new(&unit.code), Vec::new());
    for scope in outline.scopes.iter().filter(|scope| scope.kind == ScopeKind::Class) {
        let alias = code
            .has(scope.tokens.start..scope.tokens.start + 1, "typedef")
            .then_some(scope.tokens.end);
        let Some(at) = scope.name.into_iter().chain(alias).find(|at| code.is(*at, name)) else {
            continue;
        };
        let open = code.partner(scope.tokens.end - 1);
        let is_plain = scope.bases.is_empty() && code.has(scope.tokens.start..open, "struct");
        let fields = if is_plain { fields(unit, &outline, open) } else { None };
        all.push(Record { name: unit.span(at), fields });
    }
    all
}
