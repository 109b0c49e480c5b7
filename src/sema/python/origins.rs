//! Where an unknown object comes from.
//!
//! A module that is compiled at run time has no name to follow, but the code that makes it lists
//! its sources. So this walks back from a receiver, through variables, attributes, parameters and
//! the functions that return it, and collects the source files that are named on the way.

use super::targets::pattern_of;
use super::value::{Alternative, Expression, PyDef};
use super::{Evaluator, callers, classes, members};
use crate::model::python::{Node, NodeId};
use crate::model::{CallId, Facts, FileId, SourcePattern};
use crate::source::{Language, Span};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::rc::Rc;

/// Nodes that one walk may visit.
const MOST_NODES: usize = 2000;

#[derive(Default)]
pub struct Origins {
    pub sources: Vec<SourcePattern>,
    /// The nearest thing on the way whose value is not known, in words.
    pub lost_at: Option<String>,
}

struct OriginWalk<'e, 'a> {
    ev: &'e Evaluator<'a>,
    /// What the object is, or is returned by.
    pending: VecDeque<Expression>,
    /// What those calls are given. Most of that is beside the point, so it waits.
    arguments: Vec<Expression>,
    seen: FxHashSet<Expression>,
    found: Origins,
}

pub fn of(ev: &Evaluator, receiver: Expression) -> Origins {
    let pending = VecDeque::from([receiver]);
    let seen = FxHashSet::default();
    let mut walk =
        OriginWalk { ev, pending, arguments: Vec::new(), seen, found: Origins::default() };
    while walk.seen.len() < MOST_NODES {
        if walk.pending.is_empty() && walk.found.sources.is_empty() {
            walk.pending.extend(walk.arguments.drain(..));
        }
        let Some(at) = walk.pending.pop_front() else { break };
        let at = Expression::new(at.file, at.node);
        if walk.seen.insert(at) {
            walk.visit(at);
        }
    }
    walk.found.sources.sort();
    walk.found.sources.dedup();
    walk.found
}

/// The expressions that Python code gives to an attribute.
fn bindings(ev: &Evaluator, owner: &Alternative, name: &str) -> Vec<Expression> {
    match owner {
        Alternative::Module(module) => members::binding(ev, module, name),
        Alternative::Class(class) | Alternative::Instance(class, _) => {
            classes::bindings(ev, *class, name)
        }
        _ => Vec::new(),
    }
}

impl OriginWalk<'_, '_> {
    fn visit(&mut self, at: Expression) {
        let ev = self.ev;
        let file = at.file;
        let facts = ev.facts(file);
        let module = &facts.python;
        match module.node(at.node) {
            Node::Text(_) => self.note_sources(at),
            Node::Call(call) => self.call(at, call),
            Node::Defined(id) => self.function(PyDef { file, id }),
            Node::Global(name) => {
                let this_module = ev.modules.of(file);
                self.pending.extend(members::binding(ev, &this_module, &facts.names[name]));
            }
            Node::Attribute(base, name) => self.attribute(at.with(base), &facts.names[name]),
            Node::Parameter(id, 0) if module.class_of(id).is_some() => {}
            Node::Parameter(id, number) => self.parameter(PyDef { file, id }, number.into()),
            Node::Entered(inner) => self.pending.push_back(at.with(inner)),
            node => {
                if matches!(node, Node::Concat(_)) {
                    self.note_sources(at);
                }
                module.each_ingredient(at.node, |inner| self.pending.push_back(at.with(inner)));
            }
        }
    }

    fn note_sources(&mut self, string: Expression) {
        let patterns = self.ev.value(string).texts().filter_map(pattern_of).collect::<Vec<_>>();
        self.found.sources.extend(patterns);
    }

    fn call(&mut self, at: Expression, call: CallId) {
        let facts = self.ev.facts(at.file);
        let callee = facts.python.calls[call].callee;
        if let Some(name) = callers::name_of(facts, callee) {
            self.found.lost_at.get_or_insert_with(|| format!("what `{name}` returns"));
        }
        self.pending.push_back(at.with(callee));
        let arguments = facts.python.calls.arguments(call).iter();
        self.arguments.extend(arguments.map(|argument| at.with(argument.value)));
    }

    fn parameter(&mut self, function: PyDef, number: usize) {
        let callable = self.ev.callable(function);
        if let Some(parameter) = callable.signature.parameters().get(number) {
            let name = parameter.name.of(&callable.signature.text);
            let owner = callable.name();
            self.found
                .lost_at
                .get_or_insert_with(|| format!("the parameter `{name}` of `{owner}`"));
        }
        let given = callers::arguments_in_file(
            self.ev,
            callers::ParameterOf { function, parameter: number, class: None },
        );
        self.pending.extend(given.iter().filter_map(|given| given.expression()));
    }

    fn attribute(&mut self, base: Expression, name: &str) {
        let mut is_module = false;
        for owner in self.ev.value(base).alternatives() {
            is_module |= matches!(owner, Alternative::Module(_));
            self.pending.extend(bindings(self.ev, owner, name));
        }
        // In `recipe().load()`, the sources are the recipe's.
        if !is_module {
            self.pending.push_back(base);
        }
    }

    /// A function may copy its sources, or keep its result in a cache, in ways that are not
    /// followed. So all the files that it names count, and all its calls if its result is unknown.
    fn function(&mut self, PyDef { file, id }: PyDef) {
        let facts = self.ev.facts(file);
        let Some(function) = facts.python.function(id) else { return };
        self.pending.push_back(Expression::new(file, function.returns));
        self.note_sources_in(file, facts.callable(id).extent);
        let calls = function.calls.clone().map(|call| facts.python.calls[CallId(call)].callee);
        if function.returns == NodeId::UNKNOWN {
            self.arguments.extend(calls.map(|callee| Expression::new(file, callee)));
        }
    }

    fn note_sources_in(&mut self, file: FileId, extent: Span) {
        let all = self.ev.tables.source_names.get(&file, || source_names(self.ev.facts(file)));
        for (_, node) in all.iter().filter(|(span, _)| extent.covers(*span)) {
            self.note_sources(Expression::new(file, *node));
        }
    }
}

/// The strings of a file that end in the name of a native source file, each with the place of that end.
fn source_names(facts: &Facts) -> Rc<[(Span, NodeId)]> {
    let module = &facts.python;
    let mut ends = FxHashSet::default();
    let mut found = Vec::new();
    // A string that ends a longer one is no path by itself. The longer one is the later node.
    for node in (0..module.nodes.len() as u32).rev().map(NodeId) {
        let last = match module.node(node) {
            Node::Concat(list) => module.list(list).last().copied().unwrap_or(node),
            _ => node,
        };
        if let Node::Text(text) = module.node(last)
            && Language::is_compiled(&facts.names[module.text(text).value])
            && ends.insert(last)
        {
            found.push((module.text(text).span, node));
        }
    }
    found.into()
}
