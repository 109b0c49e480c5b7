//! The ways in which a function may add to a module or a class without a call that is read.

use super::pybind;
use super::reader::Reader;
use super::values::{Flavor, HandleValue};
use crate::model::GapCause;
use crate::syntax::Code;
use crate::syntax::cpp::{Head, Unit, is_keyword, scan_includes};
use rustc_hash::FxHashSet;

/// The token before the bracket whose argument starts at `at`, as the `run` of `binder.run(a, m)`.
pub fn callee_around(code: &Code, at: usize) -> Option<usize> {
    if !matches!(code.before(at, 1), "(" | "{" | ",") {
        return None;
    }
    let mut before = at - 1;
    while !matches!(code.text(before), "(" | "{") || code.partner(before) < at {
        if matches!(code.text(before), ";" | "[") && code.partner(before) >= before {
            return None;
        }
        before = code.partner(before).min(before).checked_sub(1)?;
    }
    let callee = code.before_angles(before.checked_sub(1)?);
    code.word(callee).filter(|word| !is_keyword(word)).map(|_| callee)
}

/// The statements of a block that only call a name, as `bind(blur);` and `BIND_ALL` do. Those in a
/// lambda that is an argument are left out, since they run when Python calls.
fn bare_calls(code: &Code, open: usize, found: &mut Vec<usize>) {
    for at in code.level(code.inside(open)) {
        let starts_statement = matches!(code.before(at, 1), ";" | "{" | "}" | ")" | "else");
        if code.is(at, "{") {
            bare_calls(code, at, found);
        } else if starts_statement
            && code.word(at).is_some_and(|word| !is_keyword(word))
            && matches!(code.text(at + 1), "(" | ";")
        {
            found.push(at);
        }
    }
}

/// Notes what may add to the `handles` that a function takes, without naming them.
pub fn note_unseen(reader: &mut Reader, head: &Head, handles: &[HandleValue]) {
    let code = reader.code;
    let Some(body) = head.body else { return };
    let mut calls = Vec::new();
    bare_calls(code, body, &mut calls);
    // A list that is read in place has left its tokens here.
    let has_list = code.slice(body..head.end).iter().any(|token| token.source != 0);
    let text = reader.unit.extent(body..head.end).of(reader.text);
    let includes = !has_list && scan_includes(text).next().is_some();
    for value in handles.iter().filter(|it| !matches!(it.flavor, Flavor::Unsure | Flavor::Object)) {
        for &call in &calls {
            reader.note_gap(value, call, GapCause::Statement(code.text(call).to_owned()));
        }
        if includes {
            reader.note_gap(value, head.name, GapCause::Include);
        }
    }
}

/// The variables to which a macro that was never expanded would add, as `models` in
/// `#define VISIT(T) models.value(T::name, T::id);`.
pub fn named_in_uncalled_macros<'a>(unit: &Unit<'a>) -> FxHashSet<&'a str> {
    let mut variables = FxHashSet::default();
    for define in unit.uncalled_defines() {
        for tokens in define.body.windows(3) {
            if tokens[1].text == "." && pybind::is_trigger(tokens[2].text) {
                variables.insert(tokens[0].text);
            }
        }
    }
    variables
}
