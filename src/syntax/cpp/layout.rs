//! The fields of classes and structures.

use super::{Head, Outline, Scope, ScopeKind, Unit, is_access};
use crate::source::{Span, is_macro_like};
use crate::syntax::Code;
use std::ops::Range;

pub struct DeclaredField {
    pub name: String,
    /// With a `*` if it is a pointer. An array has none.
    pub stated_type: Option<String>,
}

pub struct StructLayout {
    pub name: Span,
    /// Nothing, if a part is no plain field: a bit field, a union, a base or an `#if` branch.
    pub fields: Option<Vec<DeclaredField>>,
}

/// The fields of `int a, *b;` or `void (*f)(int);`. Nothing, if it is neither fields nor a method.
fn fields_in(code: &Code, declaration: Range<usize>) -> Option<Vec<DeclaredField>> {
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
    let mut fields = Vec::new();
    let mut base = String::new();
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
            // `Status*(STDCALL* run)(int)` has two words before its name.
            base = code.render(range.start..name).replace('*', "").replace('(', " ");
        }
        let stars = if code.has(range.start..name, "*") { "*" } else { "" };
        let stated_type = (!code.is(end, "[")).then(|| [&base, stars].concat());
        fields.push(DeclaredField { name: code.word(name)?.to_owned(), stated_type });
    }
    Some(fields)
}

fn fields(unit: &Unit, outline: &Outline, open: usize) -> Option<Vec<DeclaredField>> {
    let code = &unit.code;
    let extent = unit.extent(open..unit.code.next(open));
    if unit.labels.iter().any(|label| extent.contains(label.span.end)) {
        return None;
    }
    let mut all = Vec::new();
    let mut start = open + 1;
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

/// The fields of a class, as far as they are plainly declared.
pub fn plain_fields(code: &Code, outline: &Outline, class: &Scope) -> Vec<DeclaredField> {
    let open = code.partner(class.tokens.end - 1);
    let mut all = Vec::new();
    let mut start = open + 1;
    for at in code.level(code.inside(open)) {
        match code.text(at) {
            ":" if is_access(code.before(at, 1)) => {}
            // `Glaze glaze{};` ends at its brace, as a method or an inner class does.
            ";" | "{" => {
                let is_type = matches!(code.text(start), "class" | "struct" | "enum" | "template");
                if start < at && !is_type && outline.head_at(at).is_none() {
                    all.extend(fields_in(code, start..at).unwrap_or_default());
                }
            }
            _ => continue,
        }
        start = code.next(at);
    }
    all
}

/// The structures that are called `name`, as in `struct name {…};` or `typedef struct {…} name;`.
pub fn records(unit: &Unit, name: &str) -> Vec<StructLayout> {
    let code = &unit.code;
    let outline = Outline::new(&unit.code);
    let mut all = Vec::new();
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
        all.push(StructLayout { name: unit.span(at), fields });
    }
    all
}
