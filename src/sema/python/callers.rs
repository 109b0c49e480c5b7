//! The calls of a function, and what they give to its parameters.

use super::calls::frame;
use super::matching::arguments;
use super::summaries::entry;
use super::value::{Alternative, Closure, Expression, Given, Lazy, PyDef};
use super::{Evaluator, Stage};
use crate::model::python::{Node, NodeId, Receiver};
use crate::model::{CallId, Facts, FileId, Form, Tag};
use crate::source::limits::{self, Limit};
use crate::workspace::paths;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::rc::Rc;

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

/// The calls in a file whose callees have a last name.
pub fn calls_named(ev: &Evaluator, file: FileId, name: &str) -> Vec<CallId> {
    let calls = ev.tables.calls.get(&file, || Rc::new(calls_by_name(ev.facts(file))));
    calls.get(name).cloned().unwrap_or_default()
}

/// The names by which a function is called, the most telling first: its class's for an `__init__`,
/// and `apply` for a `forward` that a library runs.
fn names_of<'a>(ev: &Evaluator<'a>, function: PyDef) -> Vec<&'a str> {
    let facts = ev.facts(function.file);
    let name = facts.callable(function.id).name();
    let mut names = Vec::new();
    if matches!(name, "__init__" | "__new__") {
        names.extend(facts.python.class_of(function.id).map(|class| facts.callable(class).name()));
    }
    if takes_context(ev, function) {
        let entries = ev.rules.conventions.entered.iter();
        names.extend(entries.filter(|(_, it)| *it == name).map(|(entry, _)| entry.as_str()));
        names.sort_unstable();
    }
    names.push(name);
    names
}

fn takes_context(ev: &Evaluator, function: PyDef) -> bool {
    ev.module(function.file)
        .function(function.id)
        .is_some_and(|it| it.receiver == Receiver::Context)
}

/// The function as a call runs it, if it does.
fn run_by(ev: &Evaluator, function: PyDef, file: FileId, call: CallId) -> Option<Closure> {
    // Whose parameters the callee itself comes from is beside the point.
    let ev = ev.at(Stage::Types);
    let facts = ev.facts(file);
    let callee = facts.python.calls[call].callee;
    // `Blur.apply(x)` runs `Blur.forward(context, x)`.
    if let Node::Attribute(class, name) = facts.python.node(callee)
        && takes_context(ev, function)
        && let Some(entered) = ev.rules.conventions.entered.get(&facts.names[name])
    {
        let method = ev.attribute(&ev.evaluate(file, class), entered);
        let bound = [Given::Position(Lazy::Ready(Alternative::Unknown.into()))].into();
        return method.definitions().any(|it| it == function).then_some(Closure {
            function,
            outer: None,
            bound,
        });
    }
    let callee = ev.evaluate(file, callee);
    let mut entered = callee.alternatives().iter().filter_map(|callee| entry(ev, callee));
    entered.find(|closure| closure.function == function)
}

/// A parameter whose arguments are wanted.
#[derive(Clone, Copy)]
pub struct ParameterOf {
    pub function: PyDef,
    pub parameter: usize,
    /// For a method, the class of the instance, if that is known.
    pub class: Option<PyDef>,
}

/// Whether the object that a method is bound to may be an instance of a class.
fn may_be_on(ev: &Evaluator, method: &Closure, class: PyDef) -> bool {
    let Some(Given::Position(object)) = method.bound.first() else { return true };
    ev.force(object).alternatives().iter().any(|object| match object {
        Alternative::Instance(other, _) => ev.derives(class, *other) || ev.derives(*other, class),
        _ => true,
    })
}

fn argument(ev: &Evaluator, taker: ParameterOf, file: FileId, call: CallId) -> Option<Lazy> {
    let closure = run_by(ev, taker.function, file, call)?;
    if taker.class.is_some_and(|class| !may_be_on(ev, &closure, class)) {
        return None;
    }
    let given = arguments(ev.at(Stage::Types), Expression::new(file, NodeId::UNKNOWN), call);
    ev.frames.get(frame(ev, &closure, &given)).arguments.get(taker.parameter)?.clone()
}

/// The arguments that a parameter gets in its function's own file.
pub fn arguments_in_file(ev: &Evaluator, taker: ParameterOf) -> Vec<Lazy> {
    let function = taker.function;
    let calls: Vec<CallId> = names_of(ev, function)
        .into_iter()
        .flat_map(|it| calls_named(ev, function.file, it))
        .collect();
    if calls.len() > limits::CALLERS_IN_FILE {
        ev.meet(Limit::Callers);
    }
    let argument = |call| argument(ev, taker, function.file, call);
    calls.into_iter().take(limits::CALLERS_IN_FILE).filter_map(argument).collect()
}

/// Whether another file can call a function by a name. pytest calls a test, and Python a special method.
pub fn may_be_called_elsewhere(ev: &Evaluator, function: PyDef) -> bool {
    let callable = ev.callable(function);
    let name = callable.name();
    let is_special = name.starts_with("__") && name != "__init__";
    callable.form == Form::Function
        && callable.outer.is_none()
        && !is_special
        && !name.starts_with("test_")
}

/// The arguments that a parameter gets in other files.
pub fn arguments_elsewhere(ev: &Evaluator, taker: ParameterOf) -> Vec<Lazy> {
    let function = taker.function;
    let tree = ev.catalog.tree();
    let name = names_of(ev, function)[0];
    let mut files = ev.catalog.candidates(&[Tag::Call.of(name)]);
    files.retain(|file| *file != function.file);
    let home = &tree.directory_of(function.file).path;
    files.sort_by_cached_key(|it| {
        (Reverse(paths::closeness(home, &tree.directory_of(*it).path)), tree.order(*it))
    });

    // Every catalog has the files with such a call among its candidates, so the limits cut all alike.
    let calls_in = |(file, facts): (FileId, &Facts)| {
        let mut calls = calls_named(ev, file, name);
        calls.retain(|call| facts.python.context(*call).is_spelled);
        (!calls.is_empty()).then_some((file, calls))
    };
    let mut all = Vec::new();
    for (number, (file, calls)) in ev.catalog.read_lazily(files).filter_map(calls_in).enumerate() {
        if number == limits::CALLER_FILES || all.len() >= limits::CALLERS_ELSEWHERE {
            ev.meet(Limit::Callers);
            break;
        }
        if calls.len() > limits::CALLERS_ELSEWHERE {
            ev.meet(Limit::Callers);
        }
        let calls = calls.into_iter().take(limits::CALLERS_ELSEWHERE);
        all.extend(calls.filter_map(|call| argument(ev, taker, file, call)));
    }
    all
}
