//! The signature that Python sees, from the annotations of a binding.

use crate::model::Signature;
use crate::syntax::python::{Stated, stated_signature};
use crate::syntax::{Code, TokenKind};
use std::ops::Range;

/// A C++ default as Python shows it, where the two differ.
fn default(code: &Code, value: Range<usize>) -> String {
    let last =
        code.path_end(value.start).filter(|last| last + 1 == value.end || code.is(last + 2, ")"));
    match last.map(|last| code.text(last)) {
        Some("true") => "True".to_owned(),
        Some("false") => "False".to_owned(),
        Some("none" | "nullptr" | "nullopt") => "None".to_owned(),
        _ => code.render(value),
    }
}

/// `py::arg("n") = 1`, `"n"_a.noconvert()`, `py::arg_v("n", 1)`, `py::kw_only()` or `py::pos_only()`
fn annotation(code: &Code, range: Range<usize>, number: usize) -> Option<Stated> {
    let equals = code.level(range.clone()).find(|at| code.is(*at, "="));
    let mut value = equals.map(|equals| default(code, equals + 1..range.end));
    let name = if code.is_kind(range.start, TokenKind::Text) && code.is(range.start + 1, "_a") {
        code.tokens[range.start].value()
    } else {
        let last = code.path_end(range.start)?;
        let given = code.arguments(last + 1);
        match code.text(last) {
            "kw_only" => "*".to_owned(),
            "pos_only" => "/".to_owned(),
            "arg" | "arg_v" => {
                value = value.or(given.get(1).map(|own| default(code, own.clone())));
                given
                    .first()
                    .and_then(|name| code.string(name.clone()))
                    .unwrap_or(format!("arg{number}"))
            }
            _ => return None,
        }
    };
    Some(Stated { name, stated_type: None, default: value })
}

/// The signature in the arguments of `.def(name, function, …)`, if they state one.
pub fn signature(code: &Code, name: &str, arguments: &[Range<usize>]) -> Option<Signature> {
    let mut called = arguments.iter().filter_map(|range| code.path_end(range.start));
    if let Some(last) = called.find(|&last| code.is(last, "sig")) {
        return Some(stated_signature(&code.string(code.inside(last + 1))?));
    }
    let mut parameters = Vec::new();
    for range in arguments.iter().skip(1) {
        // PyTorch's classes take them as a list: `{torch::arg("n") = 1}`.
        let ranges = if code.is(range.start, "{") {
            code.arguments(range.start)
        } else {
            vec![range.clone()]
        };
        for range in ranges {
            parameters.extend(annotation(code, range, parameters.len()));
        }
    }
    (!parameters.is_empty()).then(|| Stated::signature(name, &parameters))
}
