//! Annotations: a value of the type that one names.

use super::reader::{Reader, span};
use crate::model::Presence;
use crate::model::python::{Node, NodeId};
use crate::source::{Span, is_word_byte};
use ruff_python_ast::{Expr, ExprSubscript, Operator};

impl<'a> Reader<'a> {
    pub fn annotation(&mut self, annotation: &'a Expr) -> NodeId {
        let written = self.written(annotation).trim_matches(['"', '\'']);
        if written.rsplit('.').next() == Some("Self") {
            return self.own_type();
        }
        let class = match annotation {
            Expr::NoneLiteral(_) => return NodeId::NONE,
            Expr::BinOp(union) if union.op == Operator::BitOr => {
                let sides = vec![self.annotation(&union.left), self.annotation(&union.right)];
                return self.graph.either(sides);
            }
            Expr::Subscript(generic) => return self.generic(generic),
            Expr::StringLiteral(_) => return self.quoted(written, span(annotation)),
            other => self.value(other),
        };
        self.instance_of(class, written.rsplit('.').next().unwrap_or(written))
    }

    fn annotations(&mut self, all: &'a [Expr]) -> Vec<NodeId> {
        all.iter().map(|annotation| self.annotation(annotation)).collect()
    }

    /// `Self`, in a class or in the stub of one.
    fn own_type(&mut self) -> NodeId {
        match (self.scopes.class(), self.flow.described) {
            (None, _) => NodeId::UNKNOWN,
            (Some(_), Some(described)) => self.graph.node(Node::Instance(described)),
            (Some(class), None) => self.instance(class),
        }
    }

    /// A value of the type `"module.Class | None"` or `"list[module.Class]"`, which stands at `literal`.
    /// Nothing evaluates it, so its names need not exist. Only the first form has a known value.
    fn quoted(&mut self, written: &str, literal: Span) -> NodeId {
        let is_in_path = |it: char| it == '.' || (it.is_ascii() && is_word_byte(it as u8));
        if !written.chars().all(|it| is_in_path(it) || "[], |".contains(it)) {
            return NodeId::UNKNOWN;
        }
        let mut start = literal.start + (literal.width() - written.len() as u32) / 2;
        let mut members = Vec::new();
        for path in written.split(|it| !is_in_path(it)) {
            if path == "None" {
                members.push(NodeId::NONE);
            } else if !path.is_empty() {
                let class = self.quoted_path(path, start);
                members.push(self.instance_of(class, path.rsplit('.').next().unwrap_or(path)));
            }
            start += path.len() as u32 + 1;
        }
        if members.is_empty() || written.contains(['[', ',']) {
            NodeId::UNKNOWN
        } else {
            self.graph.either(members)
        }
    }

    fn quoted_path(&mut self, written: &str, mut start: u32) -> NodeId {
        let mut node = None;
        for name in written.split('.') {
            let (value, is_use) = match node {
                Some(base) => (self.attribute(base, name), true),
                None => {
                    let bound = self.look_up(name);
                    (bound.node, bound.is_alias)
                }
            };
            let end = start + name.len() as u32;
            if is_use && let Some(used) = self.note(value, Span { start, end }) {
                used.is_bare = node.is_none();
                used.presence = Presence::Possible;
            }
            node = Some(value);
            start = end + 1;
        }
        node.unwrap_or(NodeId::UNKNOWN)
    }

    fn generic(&mut self, generic: &'a ExprSubscript) -> NodeId {
        let name = self.written(&*generic.value).rsplit('.').next().unwrap_or("");
        let arguments = match &*generic.slice {
            Expr::Tuple(tuple) => &tuple.elts[..],
            single => std::slice::from_ref(single),
        };
        match name {
            "Optional" | "Union" => {
                let members = self.annotations(arguments);
                self.graph.either(members)
            }
            "list" | "List" | "set" | "Set" | "Sequence" | "Iterable" | "Iterator" => {
                let items = self.annotations(arguments);
                self.collection(Node::Bag, &items)
            }
            // `Generator[Item, Sent, Result]`, `tuple[Item, ...]`
            "Generator" | "tuple" | "Tuple"
                if name == "Generator"
                    || arguments.last().is_some_and(Expr::is_ellipsis_literal_expr) =>
            {
                let items = self.annotations(arguments);
                self.collection(Node::Bag, &items[..items.len().min(1)])
            }
            "tuple" | "Tuple" => {
                let items = self.annotations(arguments);
                self.collection(Node::Sequence, &items)
            }
            "dict" | "Dict" | "Mapping" if arguments.len() == 2 => {
                let items = self.annotations(arguments);
                self.collection(Node::Dict, &items)
            }
            "Annotated" | "Final" | "ClassVar" if let [first, others @ ..] = arguments => {
                others.iter().for_each(|other| _ = self.value(other));
                self.annotation(first)
            }
            "Type" | "type" => {
                let instance = self.annotation(&generic.slice);
                if instance.is_fixed() {
                    NodeId::UNKNOWN
                } else {
                    self.graph.node(Node::ClassOf(instance))
                }
            }
            _ => {
                self.value(&generic.slice);
                let class = self.value(&generic.value);
                self.instance_of(class, name)
            }
        }
    }
}
