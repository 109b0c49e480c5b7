//! What stands on the left of an assignment: a name, an attribute, an item, or several of those.

use super::expressions::Inner;
use super::reader::{Reader, span};
use super::scopes::ScopeKind;
use crate::model::CallableId;
use crate::model::python::{Node, NodeId};
use ruff_python_ast::visitor;
use ruff_python_ast::{self as ast, Expr};

impl<'a> Reader<'a> {
    pub fn assign(&mut self, target: &'a Expr, value: NodeId) {
        self.widen(target);
        match target {
            Expr::Name(name) => {
                if matches!(self.scopes.kind(), ScopeKind::Class(_))
                    && self.flow.described.is_none()
                {
                    self.note_attribute(span(name));
                }
                self.note_alias(value, span(name));
                let value = self.renamed(value, &name.id);
                let value = self.assigned(span(name), value);
                self.scopes.bind(&name.id, value);
            }
            Expr::Attribute(attribute) => {
                let owner = self.store(attribute, value);
                self.note_setting(target, owner, None, value);
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                // After `*rest`, positions count from the end.
                let mut is_counted = value != NodeId::UNKNOWN && !self.graph.is_plain(value);
                for (item, number) in elts.iter().zip(0..) {
                    is_counted &= !item.is_starred_expr();
                    let part = is_counted.then(|| self.graph.node(Node::Item(value, number)));
                    self.assign(item, part.unwrap_or(NodeId::UNKNOWN));
                }
            }
            Expr::Starred(starred) => self.assign(&starred.value, NodeId::PLAIN),
            Expr::Subscript(item) => {
                let holder = self.value(&item.value);
                self.value(&item.slice);
                self.add_to_field(holder, value);
            }
            other => visitor::walk_expr(&mut Inner(self), other),
        }
    }

    /// Reads `self.name = value` or `module.name = value`, and gives the node before the dot.
    pub fn store(&mut self, target: &'a ast::ExprAttribute, value: NodeId) -> NodeId {
        let base = self.value(&target.value);
        let node = self.attribute(base, &target.attr);
        self.note_member(node, span(&target.attr), &target.value);
        if let Some(class) = self.class_of_receiver(base) {
            self.note_attribute(span(&target.attr));
            let value = self.renamed(value, &target.attr);
            let store =
                (self.graph.name(&target.attr), self.stored(class, span(&target.attr), value));
            self.class_mut(class).into_iter().for_each(|class| class.stores.push(store));
        } else if !self.graph.is_plain(node) {
            self.graph.module.assigned.push(node);
            if !value.is_fixed() {
                self.graph.module.stores.push((node, value));
            }
        }
        base
    }

    /// The class whose method has this node as its `self` or `cls`.
    pub fn class_of_receiver(&self, node: NodeId) -> Option<CallableId> {
        let Node::Parameter(method, 0) = self.graph.get(self.graph.module.unnarrowed(node)) else {
            return None;
        };
        self.graph.module.class_of(method)
    }
}
