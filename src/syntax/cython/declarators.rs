//! The C part of a declaration: a type and then a name.

use super::expressions::Writer;
use crate::syntax::{Code, TokenKind};
use std::ops::Range;

/// `const char* title "c_title"(int n) nogil`, or `int sizes[3] = start`.
pub struct Declarator {
    pub stated_type: Range<usize>,
    pub name: usize,
    /// The name that C has for it, if it is quoted.
    pub quoted: Option<String>,
    /// A function's opening parenthesis.
    pub open: Option<usize>,
    pub value: Option<Range<usize>>,
}

/// `range`, split at the commas that are outside brackets.
pub fn split(code: &Code, range: Range<usize>) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = range.start;
    for comma in code.level(range.clone()).filter(|at| code.is(*at, ",")) {
        parts.push(start..comma);
        start = comma + 1;
    }
    parts.push(start..range.end);
    parts.retain(|part| !part.is_empty());
    parts
}

impl Declarator {
    pub fn read(code: &Code, range: Range<usize>) -> Option<Declarator> {
        let mut name = None;
        let mut quoted = None;
        let mut open = None;
        let mut value = None;
        for at in code.level(range.clone()) {
            match code.text(at) {
                // A pointer to a function: `int (*compare)(int, int)`.
                "(" if matches!(code.text(at + 1), "*" | "**")
                    && matches!(code.text(code.next(at)), "(" | "[") =>
                {
                    name = Some(code.inside(at).find(|inner| code.word(*inner).is_some())?);
                    break;
                }
                "(" if name.is_some() => {
                    open = Some(at);
                    break;
                }
                "=" => {
                    value = Some(at + 1..range.end);
                    break;
                }
                // `Box box not None`
                ":" | "not" | "or" => break,
                "operator" => return None,
                _ if code.is_kind(at, TokenKind::Text) => quoted = Some(code.tokens[at].text),
                _ if code.word(at).is_some() => name = Some(at),
                _ => {}
            }
        }
        let equals = || code.level(range.clone()).find(|at| code.is(*at, "="));
        if open.is_none() && value.is_none() {
            value = equals().map(|equals| equals + 1..range.end);
        }
        let name = name?;
        let quoted = quoted.map(|text| text.trim_matches(['"', '\'']).to_owned());
        Some(Declarator { stated_type: range.start..name, name, quoted, open, value })
    }
}

impl Writer<'_, '_> {
    /// Writes the list that opens at `open`, with its parentheses.
    pub fn parameters(&mut self, open: usize) {
        self.copy(open..open + 1);
        for (number, range) in split(self.code, self.code.inside(open)).into_iter().enumerate() {
            if number > 0 {
                self.insert(", ");
            }
            self.parameter(range);
        }
        self.insert(")");
    }

    fn parameter(&mut self, range: Range<usize>) {
        let code = self.code;
        if matches!(code.text(range.start), "*" | "**" | "/") {
            return self.expression(range);
        }
        if code.is(range.start, "...") {
            return self.replace(range.start, "*arguments");
        }
        let Some(Declarator { stated_type, name, value, .. }) =
            Declarator::read(code, range.clone())
        else {
            return self.insert("_");
        };
        // A prototype need not name its parameters: `(const char*, a.Box)`.
        if code.before(name, 1) == "." || matches!(code.text(name + 1), "*" | "**" | "&") {
            self.insert("_");
            self.annotation(range, ": ");
            return;
        }
        self.copy(name..name + 1);
        if code.is(name + 1, ":") {
            let ends = |at: &usize| {
                code.is(*at, "=")
                    || (matches!(code.text(*at), "not" | "or") && code.is(at + 1, "None"))
            };
            self.expression(
                name + 1..code.level(name + 1..range.end).find(ends).unwrap_or(range.end),
            );
        } else {
            self.annotation(stated_type, ": ");
        }
        let Some(value) = value else { return };
        self.insert(" = ");
        // A prototype only says that there is a default: `int count=*`.
        if matches!(code.text(value.start), "*" | "?") || value.is_empty() {
            self.insert("...");
        } else {
            self.expression(value);
        }
    }
}
