//! What an argument says: a name, or the code that is bound to one.

use super::Reader;
use crate::model::Binding;
use crate::source::limits;
use crate::syntax::Code;
use crate::syntax::cpp::is_keyword;
use std::ops::Range;

/// `range` without the parentheses around it, and without the calls that only convert a string.
pub fn bare(code: &Code, mut range: Range<usize>) -> Range<usize> {
    loop {
        let converts = |last: &usize| {
            matches!(code.text(*last), "string" | "String" | "string_view" | "schema")
                || code.text(*last).starts_with("TORCH_SELECTIVE_")
        };
        let open = code.path_end(range.start).filter(converts).map_or(range.start, |last| last + 1);
        match code.is(open, "(").then(|| code.arguments(open).into_iter().next()).flatten() {
            Some(inner) if code.next(open) == range.end => range = inner,
            _ => return range,
        }
    }
}

/// The last word of the function that an expression stands for, or the `[` of its lambda. Casts,
/// `&` and wrappers such as `TORCH_FN(f)` are looked through.
pub fn callable(code: &Code, mut range: Range<usize>) -> Option<usize> {
    for _ in 0..limits::NESTING {
        let at = range.start;
        range = match code.text(at) {
            _ if range.is_empty() => return None,
            "[" => return Some(at),
            "&" | "+" | "*" => at + 1..range.end,
            "(" if code.next(at) == range.end => code.inside(at),
            "(" => code.next(at)..range.end,
            _ => {
                let last = code.path_end(at)?;
                let open = code.after_angles(last + 1);
                if open >= range.end || !code.is(open, "(") {
                    return Some(last).filter(|_| {
                        !is_keyword(code.text(last)) && !matches!(code.text(last), "NULL")
                    });
                }
                let arguments = code.arguments(open);
                match code.text(last) {
                    "dispatch" => arguments.last()?.clone(),
                    "HIP_KERNEL_NAME" | "TORCH_FN" => code.inside(open),
                    // As in `makeFromBoxedFunction<&f>()`.
                    _ if arguments.is_empty() && code.is(last + 2, "&") => last + 2..open - 1,
                    _ => arguments.first()?.clone(),
                }
            }
        };
    }
    None
}

impl Reader<'_> {
    pub(super) fn binding(&self, range: Range<usize>) -> Option<Binding> {
        let code = self.code;
        let at = callable(code, range)?;
        if code.word(at).is_some() {
            return Some(Binding::Named(self.qualified(at)));
        }
        let parameters = code.next(at);
        let body = code
            .level(parameters..code.end())
            .take(64)
            .find(|&open| code.is(open, "{"))
            .unwrap_or(code.next(parameters));
        let span = if code.tokens[at].source == 0 { self.unit.span(at) } else { return None };
        Some(Binding::Here { span, signature: Some(code.render(parameters..body)) })
    }
}
