//! What the calls in a function's own file give to its parameters.

use super::calls::frame;
use super::matching::arguments;
use super::state::Evaluate;
use super::summaries::entry;
use super::value::{Definition, Expression, Lazy};
use crate::model::python::{Node, NodeId};
use crate::model::{CallId, Facts};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Calls that are looked at for one function.
const MOST_CALLERS: usize = 16;

/// The last name of a callee.
pub fn name_of(facts: &Facts, callee: NodeId) -> Option<&str> {
    match facts.python.node(callee) {
        Node::Attribute(_, name) | Node::Global(name) => Some(&facts.names[name]),
        Node::Defined(id) => Some(facts.callable(id).name()),
        Node::Decorated { original, .. } => name_of(facts, original),
        _ => None,
    }
}

fn calls_by_name(facts: &Facts) -> FxHashMap<&str, Vec<CallId>> {
    let mut calls = FxHashMap::<&str, Vec<CallId>>::default();
    for call in facts.python.calls.ids() {
        if let Some(name) = name_of(facts, facts.python.calls[call].callee) {
            calls.entry(name).or_default().push(call);
        }
    }
    calls
}

/// The arguments that a parameter gets.
pub fn given<'a>(ev: &impl Evaluate<'a>, function: Definition, parameter: usize) -> Vec<Lazy> {
    let (state, file) = (ev.state(), function.file);
    let facts = state.facts(file);
    let mut names = vec![facts.callable(function.id).name()];
    if names[0] == "__init__" {
        names.extend(facts.python.class_of(function.id).map(|class| facts.callable(class).name()));
    }
    let calls = state.calls.get(&file, || Rc::new(calls_by_name(facts)));
    let at = Expression::new(file, NodeId::UNKNOWN);
    let mut given = Vec::new();
    // Every class has an `__init__`, so the calls of the class itself go first.
    for &call in names.iter().rev().filter_map(|name| calls.get(name)).flatten().take(MOST_CALLERS)
    {
        let callee = ev.value(at.with(facts.python.calls[call].callee));
        let mut entered = callee.alternatives().iter().filter_map(|callee| entry(ev, callee));
        if let Some(closure) = entered.find(|closure| closure.function == function) {
            let frame = state.frames.get(frame(ev, &closure, &arguments(ev, at, call)));
            given.extend(frame.arguments.get(parameter).cloned().flatten());
        }
    }
    given
}
