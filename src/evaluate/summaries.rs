//! A function's summary: for each parameter, the calls through which it reaches a rule.
//!
//! It is computed once, for no call in particular, and spares each caller the rest of the body.

use super::calls::initialiser;
use super::frames::receivers;
use super::matching::{numbered_arguments, rules_of};
use super::seeds;
use super::state::{Evaluate, Question, Routes};
use super::value::{Alternative, Closure, Definition, Expression, Given};
use crate::model::python::NodeId;
use crate::model::{CallId, Effect};

/// The Python function that calling a value runs.
pub fn entry<'a>(ev: &impl Evaluate<'a>, callee: &Alternative) -> Option<Closure> {
    match callee {
        Alternative::Function(closure) => Some(closure.clone()),
        Alternative::Class(class) => initialiser(ev, *class),
        Alternative::Instance(..) => {
            match ev.attribute(&callee.clone().into(), "__call__").alternatives() {
                [Alternative::Function(closure), ..] => Some(closure.clone()),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether a callee does something with a name by itself.
pub fn is_sink<'a>(ev: &impl Evaluate<'a>, callee: &Alternative) -> bool {
    matches!(callee, Alternative::Standard(name) if matches!(&**name, "getattr" | "hasattr" | "setattr"))
        || rules_of(ev.state(), callee).iter().any(|rule| rule.site_role().is_some())
}

/// The parameters of `closure` that get those of `arguments` whose numbers are `carrying`.
pub fn carried<'a>(
    ev: &impl Evaluate<'a>,
    closure: &Closure,
    arguments: &[(usize, Given)],
    carrying: &[usize],
) -> Vec<usize> {
    let own = arguments.iter().map(|(_, given)| given);
    let given: Vec<Given> = closure.bound.iter().chain(own).cloned().collect();
    let receivers = receivers(&ev.state().callable(closure.function).signature, &given);
    let numbered = arguments.iter().zip(&receivers[closure.bound.len()..]);
    let mut parameters: Vec<usize> = numbered
        .filter(|((number, _), _)| carrying.contains(number))
        .filter_map(|(_, to)| *to)
        .collect();
    // `*args` and `**kwargs` are handed on to whichever parameter has room.
    if given.contains(&Given::Unknown)
        && arguments.iter().any(|(n, a)| *a == Given::Unknown && carrying.contains(n))
    {
        parameters.extend(
            closure.bound.len()..ev.state().callable(closure.function).signature.parameters().len(),
        );
    }
    parameters.sort_unstable();
    parameters.dedup();
    parameters
}

/// The numbers of a call's arguments that are made from these parameters of `function`.
pub fn carrying<'a>(
    ev: &impl Evaluate<'a>,
    function: Definition,
    parameters: &[usize],
    call: CallId,
) -> Vec<usize> {
    let module = ev.state().module(function.file);
    let arguments = module.calls.arguments(call).iter().enumerate();
    let carrying = arguments
        .filter(|(_, argument)| seeds::depends_on(module, argument.value, function.id, parameters));
    carrying.map(|(number, _)| number).collect()
}

/// The calls in a function, and in the functions in it, that take a parameter towards a rule.
pub fn routes<'a>(ev: &impl Evaluate<'a>, function: Definition, parameter: usize) -> Routes {
    let state = ev.state();
    let module = state.module(function.file);
    let find = || {
        let (mut calls, mut defines) = (Vec::new(), false);
        for call in module.function(function.id).map_or(0..0, |body| body.calls.clone()).map(CallId)
        {
            let carrying = carrying(ev, function, &[parameter], call);
            if carrying.is_empty() {
                continue;
            }
            let at = Expression::new(function.file, NodeId::UNKNOWN);
            let applied = seeds::applied(module, call).and_then(|maker| end_of(ev, at, maker, &[]));
            if let Some(end) = end_of(ev, at, call, &carrying).max(applied) {
                calls.push(call);
                defines |= end == End::Definition;
            }
        }
        Routes { calls: calls.into(), defines }
    };
    let once = || state.once(Question::Summary(function, parameter), find).unwrap_or_default();
    state.step(&state.summaries, (function, parameter), once).unwrap_or_default()
}

/// What a route ends in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum End {
    Other,
    Definition,
}

/// Where a call takes some of its arguments, if to a sink at all.
fn end_of<'a>(
    ev: &impl Evaluate<'a>,
    at: Expression,
    call: CallId,
    carrying: &[usize],
) -> Option<End> {
    let end = |defines: bool| if defines { End::Definition } else { End::Other };
    let mut ends = Vec::new();
    for callee in ev.value(at.with(ev.state().module(at.file).calls[call].callee)).alternatives() {
        if is_sink(ev, callee) {
            let rules = rules_of(ev.state(), callee);
            ends.push(end(rules.iter().any(|rule| rule.role == Effect::Definition)));
        } else if let Some(closure) = entry(ev, callee) {
            for parameter in carried(ev, &closure, &numbered_arguments(ev, at, call), carrying) {
                let inner = routes(ev, closure.function, parameter);
                if !inner.calls.is_empty() {
                    ends.push(end(inner.defines));
                }
            }
        }
    }
    ends.into_iter().max()
}
