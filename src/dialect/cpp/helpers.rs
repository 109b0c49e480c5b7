//! The calls that hand names to binding code.

use super::names::{Names, parameter_at};
use super::reader::Reader;
use crate::model::helpers::{Helper, HelperCall, Visit};
use crate::syntax::TokenKind;
use crate::syntax::cpp::Lambda;

/// The lambda that a local variable holds: `auto bind = [&](const char* name) {…};`.
pub fn lambda_in(reader: &Reader, variable: usize) -> Option<u32> {
    let lambda = Lambda::at(reader.code, reader.initialiser(variable)?.start)?;
    Some(reader.unit.offset(lambda.start))
}

/// Records the names and types that the call of the name at `last` passes. `handles` has the numbers of
/// the arguments that are modules or classes.
pub fn note_call(reader: &mut Reader, callee: Helper, last: usize, open: usize, handles: &[u8]) {
    let code = reader.code;
    let mut evaluation = Names::new(reader);
    let mut names = Vec::new();
    for (number, argument) in
        (0..=u8::MAX).zip(code.arguments(open)).filter(|(it, _)| !handles.contains(it))
    {
        let patterns = evaluation.of(argument).into_iter().flatten();
        names.extend(patterns.map(|pattern| (number, pattern)));
    }
    let written = if open > last + 1 { code.split(last + 2..open - 1) } else { Vec::new() };
    let spelled_types = written.iter().map(|it| evaluation.spelled_type(it.clone())).collect();
    let types: Vec<_> = written.into_iter().map(|it| evaluation.type_argument(it)).collect();
    let caller = evaluation.helper;
    if !names.is_empty() || !types.is_empty() {
        let offset = reader.unit.offset(last);
        reader.facts.helpers.calls.push(HelperCall {
            callee,
            offset,
            names,
            types,
            spelled_types,
            caller,
        });
    }
}

/// Records the lambdas that define names and are handed to a function: `each_field([&](auto name, …) {…})`.
pub fn note_visits(reader: &mut Reader) {
    let code = reader.code;
    for lambda in reader.locals().lambdas.clone() {
        let offset = reader.unit.offset(lambda.start);
        let mut facts = reader.facts.helpers.facts.iter();
        if facts.any(|it| it.helper == Some(Helper::Lambda(offset)))
            && let Some(callee) = super::escapes::callee_around(code, lambda.start)
            && let Some(number) = code
                .arguments(code.after_angles(callee + 1))
                .iter()
                .position(|it| it.start == lambda.start)
        {
            let function = reader.qualified(callee);
            reader.facts.helpers.visits.push(Visit {
                lambda: offset,
                function,
                number: number as u8,
            });
        }
    }
}

/// Records each `visit("heat", &Oven::heat)`, where `visit` is a parameter. `may_bind` says that the file
/// uses a binding library; in any other, only a string that a macro makes can be searched for.
pub fn read_visitor_calls(reader: &mut Reader, may_bind: bool) {
    let code = reader.code;
    for at in
        (0..code.end()).filter(|at| code.is(at + 4, "&") && code.is_kind(at + 2, TokenKind::Text))
    {
        if code.is(at + 1, "(")
            && (may_bind || !reader.unit.is_spelled(at + 2))
            && let Some(declaration) = reader.local(at)
            && let Some((Helper::Function(function), number)) = parameter_at(reader, declaration)
        {
            note_call(reader, Helper::Visitor { function, number }, at, at + 1, &[]);
        }
    }
}
