//! A function's summary: for each parameter, the calls through which it reaches a rule.
//!
//! It is computed once, for no call in particular, and spares each caller the rest of the body.

use super::Evaluator;
use super::budget::{Question, Taken};
use super::calls::initialiser;
use super::frames::receivers;
use super::matching::{numbered_arguments, rules_of};
use super::seeds;
use super::value::{Alternative, Closure, Expression, Given, PyDef};
use crate::model::python::{Node, NodeId};
use crate::model::{CallId, Effect, Rule};
use crate::source::Language;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// One parameter of a function, by its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Carrier {
    pub function: PyDef,
    pub parameter: usize,
}

/// What a route ends in. Whoever looks for one of these follows the routes to the later ones too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum End {
    /// `getattr` or one of its kin. Most routes are of this sort.
    Attribute,
    /// A rule that defines nothing.
    Key,
    Definition,
}

/// A call that is given a parameter of the function around it.
pub struct Hop {
    pub call: CallId,
    /// What the callee is, if it is a sink.
    pub end: Option<End>,
    /// Where the parameter goes, if the callee is a Python function.
    pub next: Vec<Carrier>,
}

/// The calls that take one parameter of a function towards a rule.
#[derive(Clone, Default)]
pub struct Routes {
    pub calls: Rc<[(CallId, End)]>,
    /// The latest that any of them ends in.
    pub end: Option<End>,
}

/// The Python function that calling a value runs.
pub fn entry(ev: &Evaluator, callee: &Alternative) -> Option<Closure> {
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
pub fn is_sink(ev: &Evaluator, callee: &Alternative) -> bool {
    matches!(callee, Alternative::Standard(name) if matches!(&**name, "getattr" | "hasattr" | "setattr"))
        || rules_of(ev, callee).iter().any(|rule| rule.site_role().is_some())
}

/// The parameters of `closure` that get those of `arguments` whose numbers are `carrying`.
pub fn parameters_given(
    ev: &Evaluator,
    closure: &Closure,
    arguments: &[(usize, Given)],
    carrying: &[usize],
) -> Vec<usize> {
    let passed = arguments.iter().map(|(_, given)| given);
    let given: Vec<Given> = closure.bound.iter().chain(passed).cloned().collect();
    let receivers = receivers(&ev.callable(closure.function).signature, &given);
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
            closure.bound.len()..ev.callable(closure.function).signature.parameters().len(),
        );
    }
    parameters.sort_unstable();
    parameters.dedup();
    parameters
}

/// The numbers of a call's arguments that are made from these parameters of `function`.
pub fn arguments_made_from(
    ev: &Evaluator,
    function: PyDef,
    parameters: &[usize],
    call: CallId,
) -> Vec<usize> {
    let module = ev.module(function.file);
    let arguments = module.calls.arguments(call).iter().enumerate();
    let carrying = arguments
        .filter(|(_, argument)| seeds::depends_on(module, argument.value, function.id, parameters));
    carrying.map(|(number, _)| number).collect()
}

/// Adds to a hop where a call takes some of its arguments.
fn follow(ev: &Evaluator, at: Expression, call: CallId, carrying: &[usize], hop: &mut Hop) {
    let facts = ev.facts(at.file);
    let callee = facts.python.calls[call].callee;
    let end_of =
        |rule: &Rule| if rule.role == Effect::Definition { End::Definition } else { End::Key };
    // In `def keep(library): library.define(…)`, only a call of `keep` shows what `library` is.
    if let Node::Attribute(receiver, name) = facts.python.node(callee)
        && let Node::Parameter(function, number) = facts.python.node(receiver)
        && (number > 0 || facts.python.class_of(function).is_none())
    {
        let methods =
            ev.rules.named(Language::Python, &facts.names[name]).filter(|rule| rule.on.is_some());
        hop.end = hop.end.max(methods.map(end_of).max());
    }
    for callee in ev.value(at.with(callee)).alternatives() {
        if is_sink(ev, callee) {
            let end = rules_of(ev, callee).into_iter().map(end_of).max().unwrap_or(End::Attribute);
            hop.end = hop.end.max(Some(end));
        } else if let Some(closure) = entry(ev, callee) {
            for parameter in
                parameters_given(ev, &closure, &numbered_arguments(ev, at, call), carrying)
            {
                hop.next.push(Carrier { function: closure.function, parameter });
            }
        }
    }
}

/// The calls in a function, and in the functions in it, that are given one of its parameters.
fn hops(ev: &Evaluator, carrier: Carrier) -> Rc<[Hop]> {
    let Carrier { function, parameter } = carrier;
    let module = ev.module(function.file);
    let at = Expression::new(function.file, NodeId::UNKNOWN);
    let find = || {
        let mut hops = Vec::new();
        for call in module.function(function.id).map_or(0..0, |body| body.calls.clone()).map(CallId)
        {
            let carrying = arguments_made_from(ev, function, &[parameter], call);
            if carrying.is_empty() {
                continue;
            }
            let mut hop = Hop { call, end: None, next: Vec::new() };
            if let Some(maker) = seeds::decorator_maker(module, call) {
                follow(ev, at, maker, &[], &mut hop);
            }
            follow(ev, at, call, &carrying, &mut hop);
            hops.push(hop);
        }
        hops.into()
    };
    let once = || ev.once(Question::Hops(carrier), find).unwrap_or_default();
    ev.step(|memos| &memos.hops, carrier, once).unwrap_or_default()
}

/// The routes of `start`, and of each parameter that it leads to and that had none yet.
///
/// They are solved together because functions call each other in circles. One at a time, each
/// would be partial while another is open, and so be computed anew for every way round.
fn solve(ev: &Evaluator, start: Carrier) -> Vec<(Carrier, Routes)> {
    let mut ends = FxHashMap::default();
    let mut unsolved = Vec::new();
    let mut waiting = vec![start];
    while let Some(carrier) = waiting.pop() {
        if ends.contains_key(&carrier) {
            continue;
        }
        let known =
            ev.memos.summaries.known(&carrier).filter(|it| it.proviso.is_none()).map(|it| it.value);
        ends.insert(carrier, known.as_ref().and_then(|it| it.end));
        if known.is_none() {
            let hops = hops(ev, carrier);
            waiting.extend(hops.iter().rev().flat_map(|hop| &hop.next));
            unsolved.push((carrier, hops));
        }
    }

    let end_of = |hop: &Hop, ends: &FxHashMap<Carrier, Option<End>>| {
        hop.next.iter().filter_map(|next| ends[next]).chain(hop.end).max()
    };
    let mut has_changed = true;
    while has_changed {
        has_changed = false;
        for (carrier, hops) in unsolved.iter().rev() {
            let end = hops.iter().filter_map(|hop| end_of(hop, &ends)).max();
            has_changed |= ends.insert(*carrier, end) != Some(end);
        }
    }

    let mut all = Vec::new();
    for (carrier, hops) in unsolved {
        let calls = hops.iter().filter_map(|hop| Some((hop.call, end_of(hop, &ends)?)));
        all.push((carrier, Routes { calls: calls.collect(), end: ends[&carrier] }));
    }
    all
}

/// The calls in a function, and in the functions in it, that take a parameter towards a rule.
pub fn routes(ev: &Evaluator, function: PyDef, parameter: usize) -> Routes {
    let start = Carrier { function, parameter };
    let find = || {
        let mut solved = solve(ev, start).into_iter();
        let first = solved.next().map(|(_, routes)| routes);
        if ev.is_whole() {
            solved.for_each(|(carrier, routes)| {
                ev.memos.summaries.remember(
                    carrier,
                    Taken { value: routes, shortfall: Default::default(), proviso: None },
                )
            });
        }
        first.unwrap_or_default()
    };
    ev.step(|memos| &memos.summaries, start, find).unwrap_or_default()
}
