//! What a call passes to a function: to its callee, or to a function that it hands to a helper.
//!
//! ```python
//! def timed(function, *arguments): return function(*arguments)
//! timed(kiln.fire, 900)       # passes one argument to `kiln.fire`
//! ```

use super::Evaluator;
use super::callers::name_of;
use super::calls::frame;
use super::matching::arguments;
use super::summaries::entry;
use super::value::{Alternative, Closure, Expression, Lazy};
use crate::model::python::{Node, NodeId};
use crate::model::{Argument, CallForm, CallId, Facts, FileId, Passed, Passing, Placement};
use crate::source::Span;

pub struct Invocation {
    pub callee: NodeId,
    /// The callee's last name, or else all of it.
    pub span: Span,
    pub passed: Passed,
    /// The call itself, unless a helper makes it.
    pub call: Option<CallId>,
}

/// A list may be changed between its literal and the call, so what is spread counts as unknown.
fn count_arguments(facts: &Facts, arguments: &[Argument<NodeId>]) -> Passed {
    let mut passed = Passed::default();
    for argument in arguments {
        match argument.position {
            Placement::Next => passed.positions += 1,
            Placement::Keyword(name) => passed.keywords.push(facts.names[name].to_owned()),
            Placement::Spread => passed.has_more_positions = true,
            Placement::SpreadKeywords => passed.has_more_keywords = true,
        }
    }
    passed
}

/// What a helper passes to the function that the call `origin` gives it as `function`, if it calls
/// that in just one place.
fn passed_by(
    ev: &Evaluator,
    helper: &Closure,
    origin: CallId,
    function: Expression,
) -> Option<Passed> {
    let definition = helper.function;
    let facts = ev.facts(definition.file);
    let parameters = ev.callable(definition).signature.parameters();
    let frame = ev.frames.get(frame(ev, helper, &arguments(ev, function, origin)));
    let given = |node: NodeId| match facts.python.node(node) {
        Node::Parameter(id, number) if id == definition.id => {
            let number = usize::from(number);
            Some((parameters.get(number)?.passing, frame.arguments.get(number)?.as_ref()?))
        }
        _ => None,
    };

    let calls_it = |call: &CallId| {
        given(facts.python.calls[*call].callee).is_some_and(|(_, it)| *it == Lazy::Later(function))
    };
    let mut calls =
        facts.python.function(definition.id)?.calls.clone().map(CallId).filter(calls_it);
    let call = calls.next().filter(|call| !facts.python.context(*call).is_guarded)?;
    if calls.next().is_some() {
        return None;
    }

    // The helper's own `*arguments` are a tuple, which nothing can change.
    let mut others = Vec::new();
    let mut collected = 0;
    for argument in facts.python.calls.arguments(call) {
        match (argument.position, given(argument.value)) {
            (Placement::Spread, Some((Passing::OtherPositions, Lazy::Ready(tuple))))
                if let [Alternative::Sequence(items)] = tuple.alternatives() =>
            {
                collected += items.len();
            }
            _ => others.push(*argument),
        }
    }
    let mut passed = count_arguments(facts, &others);
    passed.positions += collected;
    Some(passed)
}

/// The invocations of a call whose functions are wanted.
pub fn of_call(
    ev: &Evaluator,
    file: FileId,
    call: CallId,
    is_wanted: impl Fn(NodeId) -> bool,
) -> Vec<Invocation> {
    let facts = ev.facts(file);
    let written = facts.python.calls[call];
    let given = facts.python.calls.arguments(call);
    let mut all = Vec::new();
    if written.form != CallForm::Plain {
        return all;
    }
    if is_wanted(written.callee) {
        let passed = count_arguments(facts, given);
        all.push(Invocation {
            callee: written.callee,
            span: written.span,
            passed,
            call: Some(call),
        });
    }

    let is_applier = name_of(facts, written.callee)
        .is_some_and(|name| ev.rules.conventions.appliers.iter().any(|known| known == name));
    let is_spread = |it: &Argument<NodeId>| it.position == Placement::Spread;
    for (number, argument) in given.iter().enumerate() {
        let Node::Attribute(_, name) = facts.python.node(argument.value) else { continue };
        if !is_wanted(argument.value) {
            continue;
        }
        let start = argument.span.end.saturating_sub(facts.names[name].len() as u32);
        let span = Span { start: start.max(argument.span.start), end: argument.span.end };
        let mut add =
            |passed| all.push(Invocation { callee: argument.value, span, passed, call: None });

        if is_applier && number == 0 {
            add(count_arguments(facts, &given[1..]));
        } else if !is_applier && !given.iter().any(is_spread) {
            let function = Expression::new(file, argument.value);
            for callee in ev.value(function.with(written.callee)).alternatives() {
                if let Some(passed) =
                    entry(ev, callee).and_then(|it| passed_by(ev, &it, call, function))
                {
                    add(passed);
                }
            }
        }
    }
    all
}
