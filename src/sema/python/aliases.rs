//! Whether a name in Python is a native name itself, or one that Python code gave to it.
//!
//! After `from ._C import area`, each `area` is the native name, in this module and in those that
//! import it from here. After `area = _C.area` each is the module's own, though it is spelled alike.

use super::Evaluator;
use super::modules::PyModule;
use super::value::{Alternative, Expression};
use super::{classes, members};
use crate::model::FileId;
use crate::model::python::{Alias, Node, NodeId, Use};
use crate::source::limits;

pub struct Aliases<'e, 'a> {
    pub ev: &'e Evaluator<'a>,
    /// The files whose imports are to be taken for assignments.
    pub pinned: &'e [FileId],
}

impl Aliases<'_, '_> {
    /// Whether the attribute that a node names is bound by an assignment somewhere on its way.
    fn is_assigned(&self, at: Expression, depth: usize) -> bool {
        let ev = self.ev;
        let facts = ev.facts(at.file);
        let (owners, name) = match facts.python.node(at.node) {
            _ if depth > limits::LINK_DEPTH => return false,
            Node::Attribute(base, name) => (ev.value(at.with(base)), &facts.names[name]),
            Node::Global(name) => {
                (Alternative::Module(ev.modules.of(at.file)).into(), &facts.names[name])
            }
            Node::Compiled { .. } | Node::None | Node::Nothing => return false,
            // `try: from a import f`, and else from `b`.
            Node::Either(_) | Node::Cell(_) | Node::When { .. } => {
                let mut is_found = false;
                facts.python.each_ingredient(at.node, |inner| {
                    is_found |= self.is_assigned(at.with(inner), depth + 1);
                });
                return is_found;
            }
            // What is not native has no part in the question.
            _ => return ev.value(at).native_refs().next().is_some(),
        };

        owners.alternatives().iter().any(|owner| match owner {
            Alternative::Module(module) => self.is_assigned_in(module, name, depth),
            Alternative::Class(class) | Alternative::Instance(class, _) => {
                let is_compiled = |it: &Expression| {
                    matches!(ev.module(it.file).node(it.node), Node::Compiled { .. })
                };
                let bindings = classes::bindings(ev, *class, name);
                !bindings.is_empty() && !bindings.iter().any(is_compiled)
            }
            Alternative::Fields(_) => true,
            _ => false,
        })
    }

    pub fn is_alias(&self, file: FileId, used: &Use) -> bool {
        let facts = self.ev.facts(file);
        // `api.area` has the node of the variable `area`, and so has the import before `as area`.
        let hides_it = |alias: &Alias| {
            let is_in_scope = match alias.function {
                Some(function) => facts.callable(function).extent.covers(used.span),
                None => true,
            };
            alias.node == used.node && is_in_scope
        };
        (used.is_bare && facts.python.aliases.iter().any(hides_it))
            || self.is_assigned(Expression::new(file, used.node), 0)
    }

    /// As [`Aliases::is_assigned`], for what a module has under a name.
    pub fn is_assigned_in(&self, module: &PyModule, name: &str, depth: usize) -> bool {
        let ev = self.ev;
        let Some(bound) = members::binder(ev, module, name) else { return false };
        let facts = ev.facts(bound.file);
        let has_name =
            |node: NodeId| facts.python.last_name(node).map(|it| &facts.names[it] == name);
        let is_it = |alias: &Alias| alias.function.is_none() && has_name(alias.node) == Some(true);
        self.pinned.contains(&bound.file) || facts.python.aliases.iter().any(is_it)
        // `from api import surface as area`
        || has_name(bound.node) == Some(false)
        || self.is_assigned(bound, depth + 1)
    }
}
