//! What an argument says: a name, or the code that is bound to one.

use crate::source::limits;
use crate::syntax::Code;
use crate::syntax::cpp::{Head, is_keyword};
use std::ops::Range;

/// A call in a chain, by its tokens.
#[derive(Clone, Copy)]
pub struct Method {
    pub name: usize,
    pub open: usize,
}

/// Each call in `.a(…).b<T>(…)`, which starts at `at`.
pub fn chain<'c>(code: &'c Code, mut at: usize) -> impl Iterator<Item = Method> + 'c {
    std::iter::from_fn(move || {
        let name = at + 1 + usize::from(code.is(at + 1, "template"));
        let open = code.after_angles(name + 1);
        let is_call =
            matches!(code.text(at), "." | "->") && code.word(name).is_some() && code.is(open, "(");
        at = code.next(open);
        is_call.then_some(Method { name, open })
    })
}

/// `range` without the parentheses and `wrappers` around it: `"a"` in `(std::string("a"))`.
pub fn bare(code: &Code, mut range: Range<usize>, wrappers: &[String]) -> Range<usize> {
    loop {
        let is_wrapper = |last: &usize| wrappers.iter().any(|name| code.is(*last, name));
        let wrapper = code.path_end(range.start).filter(is_wrapper);
        let open = wrapper.map_or(range.start, |last| last + 1);
        if !code.is(open, "(") || code.next(open) != range.end {
            return range;
        }
        match code.arguments(open).into_iter().next() {
            Some(inner) => range = inner,
            None => return range,
        }
    }
}

/// The function that an expression stands for.
pub struct FunctionOperand {
    /// Its last word, or the `[` of its lambda.
    pub at: usize,
    /// The last words of the calls around it, such as the `overload_cast` of
    /// `overload_cast<int>(&f)`.
    pub wrappers: Vec<usize>,
    /// The parameters that a cast chooses an overload by.
    pub chosen: Option<Vec<Range<usize>>>,
}

/// The parameters of a type such as `int (Oven::*)(int, int) const`.
fn parameters_of_type(code: &Code, written: Range<usize>) -> Option<Vec<Range<usize>>> {
    let is_list =
        |at: &usize| code.is(*at, "(") && code.before(*at, 1) == ")" && code.before(*at, 2) == "*";
    code.level(written).find(is_list).map(|open| Head::parameters(code, open))
}

/// Looks through casts, `&` and wrappers for a function.
pub fn function(code: &Code, mut range: Range<usize>) -> Option<FunctionOperand> {
    let mut wrappers = Vec::new();
    let mut chosen = None;
    for _ in 0..limits::NESTING {
        let at = range.start;
        range = match code.text(at) {
            _ if range.is_empty() => return None,
            "[" => return Some(FunctionOperand { at, wrappers, chosen }),
            "&" | "+" | "*" => at + 1..range.end,
            "(" if code.next(at) == range.end => code.inside(at),
            // A cast, as in `(void*)f`.
            "(" => {
                chosen = parameters_of_type(code, code.inside(at));
                code.next(at)..range.end
            }
            _ => {
                let last = code.path_end(at)?;
                let open = code.after_angles(last + 1);
                // `adapt<&f>`
                if open >= range.end && code.is(last + 1, "<") && code.is(last + 2, "&") {
                    wrappers.push(last);
                    range = last + 2..open - 1;
                    continue;
                }
                if open >= range.end || !code.is(open, "(") {
                    let is_name = !is_keyword(code.text(last)) && !code.is(last, "NULL");
                    return is_name.then_some(FunctionOperand { at: last, wrappers, chosen });
                }
                wrappers.push(last);
                let types = last + 2..open - 1;
                chosen = match code.text(last) {
                    "overload_cast" => Some(code.split(types)),
                    _ => parameters_of_type(code, types).or(chosen),
                };
                match code.arguments(open).into_iter().next() {
                    Some(first) => first,
                    // As in `makeFromBoxedFunction<&f>()`.
                    None if code.is(last + 2, "&") => last + 2..open - 1,
                    None => return None,
                }
            }
        };
    }
    None
}

/// The last word of the function that an expression stands for, or the `[` of its lambda.
pub fn callable(code: &Code, range: Range<usize>) -> Option<usize> {
    Some(function(code, range)?.at)
}
