//! All definitions in Python, found without reading all Python.
//!
//! A call defines a key only if it names a **definer**: a rule's call, or something that code has
//! made of one, such as a wrapper, an alias or a decorator factory. So the search starts from the
//! rules' words, and widens by the names of the definers that it meets.

use super::Evaluator;
use super::matching::rules_of;
use super::seeds::{Depth, each_source};
use super::summaries::End;
use super::summaries::{entry, routes};
use super::value::{Alternative, Closure, Expression, PyDef};
use crate::model::python::{Node, NodeId};
use crate::model::{CallId, CallableId, Effect, Facts, FileId, Key, Needle, Rule, Tag};
use crate::source::{Language, limits};
use rustc_hash::{FxHashMap, FxHashSet};

type NameSet<'a> = FxHashSet<&'a str>;

/// At least the calls that define a key, by file.
pub fn defining_calls<'a>(ev: &Evaluator<'a>) -> FxHashMap<FileId, Vec<CallId>> {
    let defines =
        |rule: &&Rule| rule.language == Language::Python && rule.role == Effect::Definition;
    let ruled = ev.rules.calls.iter().filter(defines).flat_map(|rule| rule.call.iter());
    let mut names: NameSet = ruled.map(|call| Key::last_name(call)).collect();
    let mut new_names = Vec::from_iter(names.iter().copied());
    let mut calls = FxHashMap::default();
    for _ in 0..limits::LINK_DEPTH {
        let needles: Vec<Needle> = new_names.drain(..).map(|name| Tag::Use.of(name)).collect();
        for file in ev.catalog.mentioning(&needles) {
            let mut finder =
                DefinerSearch { ev, file, facts: ev.facts(file), known: names.clone() };
            new_names.extend(finder.definers().into_iter().filter(|name| names.insert(name)));
            calls.insert(file, finder.calls().collect());
        }
        if new_names.is_empty() {
            break;
        }
    }
    calls
}

/// Looks for definers in one file.
struct DefinerSearch<'e, 'a> {
    ev: &'e Evaluator<'a>,
    file: FileId,
    facts: &'a Facts,
    /// The names of the definers so far, with those that only this file can reach.
    known: NameSet<'a>,
}

impl<'a> DefinerSearch<'_, 'a> {
    /// The names under which other files can reach this file's definers.
    fn definers(&mut self) -> Vec<&'a str> {
        let mut offered = Vec::new();
        for _ in 0..limits::LINK_DEPTH {
            let count = self.known.len();
            for id in self.suspect_functions() {
                if self.is_definer(&self.function(id)) {
                    let name = self.name_of(id);
                    let is_nested = self.facts.callable(id).outer.is_some();
                    if self.known.insert(name) && !is_nested {
                        offered.push(name);
                    }
                }
            }
            offered.extend(self.aliases().into_iter().filter(|name| self.known.insert(name)));
            if self.known.len() == count {
                break;
            }
        }
        offered
    }

    /// The calls whose callee is made from a known name.
    fn calls(&self) -> impl Iterator<Item = CallId> {
        let calls = &self.facts.python.calls;
        calls.ids().filter(|call| self.mentions(calls[*call].callee))
    }

    /// Whether a value is made from something that has a known name, or from its result.
    fn mentions(&self, node: NodeId) -> bool {
        let facts = self.facts;
        let mut pending = vec![node];
        let mut is_found = false;
        for _ in 0..limits::LINK_DEPTH {
            let Some(node) = pending.pop() else { break };
            each_source(&facts.python, node, Depth::ThroughCall, |node| {
                let name = match node {
                    Node::Attribute(_, name) | Node::Global(name) => &facts.names[name],
                    Node::Spelled { path, .. } => Key::last_name(&facts.names[path]),
                    Node::Defined(id) => facts.callable(id).name(),
                    Node::Call(call) => return pending.push(facts.python.calls[call].callee),
                    _ => return,
                };
                is_found |= self.known.contains(name);
            });
        }
        is_found
    }

    /// The functions that call or return something with a known name, and those around them.
    fn suspect_functions(&self) -> Vec<CallableId> {
        let module = &self.facts.python;
        let returns_known =
            |id: &CallableId| module.function(*id).is_some_and(|f| self.mentions(f.returns));
        let returning = (0..module.bodies.len() as u32).map(CallableId).filter(returns_known);
        let calling = self.calls().filter_map(|call| module.calls[call].caller);
        let around = |id| std::iter::successors(Some(id), |id| self.facts.callable(*id).outer);
        let mut all: Vec<CallableId> = calling.chain(returning).flat_map(around).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    fn function(&self, id: CallableId) -> Alternative {
        let function = PyDef { file: self.file, id };
        Alternative::Function(Closure { function, outer: None, bound: [].into() })
    }

    /// The name by which a function is called: for `__init__` and `__call__`, that of its class.
    fn name_of(&self, id: CallableId) -> &'a str {
        let function = self.facts.callable(id);
        if !function.name().starts_with("__") {
            return function.name();
        }
        let class = self.facts.callables_around(function.extent).find(|it| it.is_class());
        class.unwrap_or(function).name()
    }

    /// The globals and members that are given a definer: `enrol = partial(register,
    /// override=True)`.
    fn aliases(&self) -> Vec<&'a str> {
        let module = &self.facts.python;
        let classes = (0..module.bodies.len() as u32).filter_map(|id| module.class(CallableId(id)));
        let members = classes.flat_map(|class| class.members.iter().chain(&class.stores));
        let mut names = Vec::new();
        for &(name, node) in module.globals.iter().chain(members) {
            let name = &self.facts.names[name];
            // A decorator leaves a definition as it is.
            let is_definition =
                matches!(module.node(node), Node::Defined(_) | Node::Decorated { .. });
            if !is_definition && !self.known.contains(name) && self.mentions(node) {
                let value = self.ev.value(Expression::new(self.file, node));
                if value.alternatives().iter().any(|callee| self.is_definer(callee)) {
                    names.push(name);
                }
            }
        }
        names
    }

    /// Whether calling a value, or calling its result, can define a key.
    fn is_definer(&self, callee: &Alternative) -> bool {
        if self.defines(callee) {
            return true;
        }
        let Alternative::Function(_) = callee else { return false };
        let result = self.ev.call(self.file, &callee.clone().into(), &[]);
        result.alternatives().iter().any(|made| self.defines(made))
    }

    fn defines(&self, callee: &Alternative) -> bool {
        let ev = self.ev;
        if rules_of(ev, callee).iter().any(|rule| rule.role == Effect::Definition) {
            return true;
        }
        let Some(Closure { function, .. }) = entry(self.ev, callee) else { return false };
        let parameters = ev.callable(function).signature.parameters().len();
        (0..parameters)
            .any(|parameter| routes(self.ev, function, parameter).end == Some(End::Definition))
    }
}
