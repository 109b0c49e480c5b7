//! What a call's arguments are made from, as far as their own file shows.
//!
//! A **seed** is a string, or a definition whose name may be used as one. Only a call with a seed
//! can make a key, and the key is reported at one of its seeds.

use crate::model::python::{Module, Node, NodeId};
use crate::model::{CallId, CallableId, Facts};
use crate::source::{Span, spelling};
use rustc_hash::FxHashSet;

/// Nodes that are looked at for one argument. It is enough for the largest literal that is kept.
const REACH: usize = 2048;

#[derive(Clone, Copy)]
pub struct Seed<'a> {
    pub span: Span,
    /// The head of the string, or the definition's name.
    pub head: &'a str,
    pub is_definition: bool,
}

/// Whether to look into the arguments of a call that an argument is, as in `f(qualified("a"))`.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Own,
    ThroughCall,
}

/// Gives `visit` the node itself, and all that it is put together from.
pub fn each_source(module: &Module, node: NodeId, depth: Depth, mut visit: impl FnMut(Node)) {
    // Most arguments are one node or a chain such as `self.oven.name`, and need no list.
    let mut node = node;
    while let Node::Attribute(base, _) = module.node(node) {
        visit(module.node(node));
        node = base;
    }
    let mut pending = Vec::new();
    let mut seen = FxHashSet::default();
    let mut next = Some((node, depth));
    while let Some((node, depth)) = next.or_else(|| pending.pop()) {
        next = None;
        visit(module.node(node));
        let mut add = |inner: NodeId, depth: Depth| {
            if seen.len() < REACH && seen.insert(inner) {
                pending.push((inner, depth));
            }
        };
        match module.node(node) {
            // `table.items()`
            Node::Call(call) if module.calls.arguments(call).is_empty() => {
                add(module.calls[call].callee, depth)
            }
            Node::Call(call) if depth == Depth::ThroughCall => {
                for argument in module.calls.arguments(call) {
                    add(argument.value, Depth::Own);
                }
            }
            _ => module.each_ingredient(node, |inner| add(inner, depth)),
        }
    }
}

/// The call that made this call's callee, if this one only hands it a definition:
/// `register("a")(f)`, or `@register("a")`.
pub fn decorator_maker(module: &Module, call: CallId) -> Option<CallId> {
    let Node::Call(maker) = module.node(module.calls[call].callee) else { return None };
    let [only] = module.calls.arguments(call) else { return None };
    let is_definition = matches!(
        module.node(module.unnarrowed(only.value)),
        Node::Defined(_) | Node::Decorated { .. } | Node::Parameter(..)
    );
    is_definition.then_some(maker)
}

/// The seeds of one argument of `call`.
pub fn of_argument<'a>(
    facts: &'a Facts,
    call: CallId,
    argument: NodeId,
    mut visit: impl FnMut(Seed<'a>),
) {
    let module = &facts.python;
    // What a rule is given is worth a longer look.
    let is_ruled = matches!(module.node(module.calls[call].callee), Node::Spelled { .. });
    let depth = if is_ruled { Depth::ThroughCall } else { Depth::Own };
    each_source(module, argument, depth, |node| match node {
        Node::Text(text) if module.text(text).is_spelled => {
            let text = module.text(text);
            visit(Seed {
                span: text.span,
                head: spelling::head(&facts.names[text.value]),
                is_definition: false,
            });
        }
        Node::Defined(id) if module.handed_on.binary_search(&id).is_ok() => {
            visit(Seed {
                span: facts.callable(id).span,
                head: facts.callable(id).name(),
                is_definition: true,
            });
        }
        _ => {}
    });
}

/// Whether an argument is one string or one definition, so that a name may be reported on it.
pub fn is_name(module: &Module, argument: NodeId) -> bool {
    match module.node(argument) {
        Node::Text(_) | Node::Concat(_) | Node::Defined(_) | Node::Decorated { .. } => true,
        // A variable that only ever holds one string.
        _ => {
            let mut texts = 0;
            let mut is_variable = true;
            each_source(module, argument, Depth::Own, |node| match node {
                Node::Text(_) => texts += 1,
                Node::Cell(_) | Node::Either(_) | Node::When { .. } => {}
                Node::Renamed(_) | Node::Nothing => {}
                _ => is_variable = false,
            });
            is_variable && texts == 1
        }
    }
}

pub fn of_call<'a>(facts: &'a Facts, call: CallId, mut visit: impl FnMut(Seed<'a>)) {
    for call in [call].into_iter().chain(decorator_maker(&facts.python, call)) {
        for argument in facts.python.calls.arguments(call) {
            of_argument(facts, call, argument.value, &mut visit);
        }
    }
}

/// Whether a call has a seed that `is_wanted`.
pub fn has(facts: &Facts, call: CallId, is_wanted: impl Fn(Seed) -> bool) -> bool {
    let mut is_found = false;
    of_call(facts, call, |seed| is_found |= is_wanted(seed));
    is_found
}

/// Whether a call has a seed at `offset`, or in the name that stands there.
pub fn has_at(facts: &Facts, call: CallId, offset: u32) -> bool {
    let module = &facts.python;
    let calls = [call].into_iter().chain(decorator_maker(module, call));
    let mut arguments = calls.flat_map(|call| module.calls.arguments(call));
    let is_in_name =
        arguments.any(|given| given.span.contains(offset) && is_name(module, given.value));
    // The quotes count too.
    has(facts, call, |seed| {
        is_in_name || (seed.span.start <= offset + 1 && offset <= seed.span.end)
    })
}

/// Whether a value is made from one of these parameters of a function. In `self.name = name`, and
/// then `define(self.name)`, it is by way of an attribute.
pub fn depends_on(
    module: &Module,
    node: NodeId,
    function: CallableId,
    parameters: &[usize],
) -> bool {
    let is_carrier = |node: Node| match node {
        Node::Parameter(owner, n) => owner == function && parameters.contains(&usize::from(n)),
        _ => false,
    };
    let mut is_found = false;
    each_source(module, node, Depth::ThroughCall, |node| {
        is_found |= is_carrier(node);
        if let Node::Attribute(base, name) = node
            && module.node(base) == Node::Parameter(function, 0)
            && let Some(class) = module.class_of(function).and_then(|class| module.class(class))
        {
            for (_, stored) in class.stores.iter().filter(|(other, _)| *other == name) {
                each_source(module, *stored, Depth::Own, |node| is_found |= is_carrier(node));
            }
        }
    });
    is_found
}
