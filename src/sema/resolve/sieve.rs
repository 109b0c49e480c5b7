//! Which names of a file are worth a check.
//!
//! A check asks about every name in every file, and nearly all of them are Python's own. For
//! `_C.Oven().heat` or `self.lib.mix` it is quick to find that out. For `split(rows, 3)[0].heat` it means
//! following a function's body with those arguments, and all that it calls.
//!
//! So for such a *far* receiver the check starts from the other end, the exports. The name is followed
//! if native code has it, since the call may not fit. It is followed if no Python class has it either,
//! since it may be missing.

use super::Resolver;
use super::common::is_common_attribute;
use crate::model::python::{Module, Node, NodeId};
use crate::model::{CallId, Facts, FileId};
use crate::sema::python::{Stage, callee_name};
use std::rc::Rc;

/// Whether a call has a result of its own each time, which a function's body computes. What a module
/// calls as it is imported, what has no arguments, and what a class or a rule makes is found once.
fn is_far_call(facts: &Facts, call: CallId) -> bool {
    let module = &facts.python;
    let callee = module.calls[call].callee;
    let is_class = |name: &str| name.trim_start_matches('_').starts_with(char::is_uppercase);
    module.calls[call].caller.is_some()
        && !module.calls.arguments(call).is_empty()
        && !matches!(module.node(callee), Node::Spelled { .. } | Node::Standard(_))
        && !callee_name(facts, callee).is_some_and(is_class)
}

/// For each node, whether its value is made from that of a far call.
fn far_nodes(facts: &Facts) -> Rc<[bool]> {
    let module: &Module = &facts.python;
    let mut is_far = vec![false; module.nodes.len()];
    // A node comes after its ingredients, but for a variable that a loop rebinds.
    for _ in 0..2 {
        for (number, node) in module.nodes.iter().enumerate() {
            let has = |inner: NodeId| is_far[inner.0 as usize];
            let mut is_it = match *node {
                Node::Call(call) => is_far_call(facts, call) || has(module.calls[call].callee),
                Node::Entered(manager) => has(manager),
                _ => false,
            };
            module.each_ingredient(NodeId(number as u32), |inner| is_it |= has(inner));
            is_far[number] = is_it;
        }
    }
    is_far.into()
}

impl Resolver<'_> {
    /// What `examine` finds for a node, if that node is worth it.
    pub(super) fn sift<T>(
        &self,
        file: FileId,
        node: NodeId,
        examine: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        let found = self.may_pass_sieve(file, node).then(examine)??;
        self.passes_sieve(file, node, |name| self.is_of_interest(name)).then_some(found)
    }

    /// What can be said before a node is evaluated. Without a complete index each name costs a search,
    /// and then the evaluation is the cheaper test.
    pub(super) fn may_pass_sieve(&self, file: FileId, node: NodeId) -> bool {
        self.passes_sieve(file, node, |name| {
            self.catalog.has_to_search() || self.is_of_interest(name)
        })
    }

    fn passes_sieve(
        &self,
        file: FileId,
        node: NodeId,
        is_of_interest: impl FnOnce(&str) -> bool,
    ) -> bool {
        let facts = self.catalog.facts(file);
        if !self.far_nodes.get(&file, || far_nodes(facts))[node.0 as usize] {
            return true;
        }
        let Node::Attribute(_, name) = facts.python.node(node) else { return false };
        !is_common_attribute(&facts.names[name]) && is_of_interest(&facts.names[name])
    }

    fn is_of_interest(&self, name: &str) -> bool {
        self.exports.is_offered(name) || !self.python(Stage::Source).has_member_named(name, None)
    }
}
