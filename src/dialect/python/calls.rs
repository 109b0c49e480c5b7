//! The node for a call. What the standard library does is settled here, as far as that can be.

use super::conditions::is_underscore;
use super::ctypes;
use super::reader::{Reader, written_name};
use super::standard::{Behaviour, behaviour, gives_item};
use crate::model::python::{Node, NodeId};
use crate::model::{Argument, CallForm, Placement};
use crate::source::Span;
use ruff_python_ast as ast;

impl Reader<'_> {
    /// `name` is the span of the callee's last name.
    pub fn result(
        &mut self,
        call: &ast::ExprCall,
        callee: NodeId,
        name: Span,
        arguments: Vec<Argument<NodeId>>,
    ) -> NodeId {
        self.note_patched(call, &arguments);
        let method = if call.func.is_attribute_expr() { written_name(&call.func) } else { "" };
        let behaviour = match self.graph.get(callee) {
            // `directory.glob("*.cu")`
            _ if matches!(method, "glob" | "rglob")
                && !matches!(self.graph.get(callee), Node::Standard(_)) =>
            {
                return self.globbed(callee, method, &arguments);
            }
            Node::Attribute(name, _)
                if matches!(method, "lstrip" | "removeprefix")
                    && self.is_own_name(name)
                    && call.arguments.args.first().is_some_and(is_underscore) =>
            {
                return self.graph.node(Node::Trimmed(name));
            }
            _ if self.rules.conventions.option_parsers.iter().any(|it| it == method) => {
                Behaviour::Plain
            }
            Node::Standard(dotted) if self.graph.text_of(dotted) == "super" => {
                let class = self.scopes.class();
                return class.map_or(NodeId::UNKNOWN, |class| self.graph.node(Node::Super(class)));
            }
            Node::Standard(dotted)
                if let Some(made) = ctypes::made_by(self.graph.text_of(dotted)) =>
            {
                let made = made.to_owned();
                let made = self.graph.name(&made);
                return self.graph.node(Node::Standard(made));
            }
            Node::Standard(dotted) => behaviour(self.graph.text_of(dotted)),
            _ if self.graph.is_plain(callee) && gives_item(method) => Behaviour::Opaque,
            _ if self.graph.is_plain(callee) => Behaviour::Plain,
            _ => return self.push_call(callee, name, CallForm::Plain, arguments),
        };
        match behaviour {
            Behaviour::Plain => NodeId::PLAIN,
            Behaviour::Opaque => NodeId::UNKNOWN,
            Behaviour::Forwards(number) => arguments.get(number).map_or(NodeId::PLAIN, |a| a.value),
            Behaviour::Converts => match arguments.first() {
                Some(given) if self.is_kept_by_conversion(given.value) => given.value,
                _ => NodeId::PLAIN,
            },
            Behaviour::Collects => match arguments.first() {
                Some(given) if self.is_kept_by_conversion(given.value) => given.value,
                Some(given) => {
                    let item = self.element(given.value);
                    self.collection(Node::Bag, &[item])
                }
                None => NodeId::PLAIN,
            },
            Behaviour::Advances => {
                arguments.first().map_or(NodeId::UNKNOWN, |it| self.element(it.value))
            }
            Behaviour::Zips { is_counted } => self.zipped(&arguments, is_counted),
            Behaviour::JoinsPath => {
                let parts: Vec<NodeId> = arguments.iter().map(|given| given.value).collect();
                self.path(&parts).unwrap_or(NodeId::PLAIN)
            }
            Behaviour::Globs => {
                let pattern = arguments.first().map_or(NodeId::PLAIN, |given| given.value);
                self.collection(Node::Bag, &[pattern])
            }
            Behaviour::Walks => {
                let top = arguments.first().map_or(NodeId::PLAIN, |given| given.value);
                let [below, any] = ["**", "*.*"].map(|text| self.constant(text));
                let directory = self.path(&[top, below]).unwrap_or(NodeId::PLAIN);
                let files = self.collection(Node::Bag, &[any]);
                let turn = self.collection(Node::Sequence, &[directory, NodeId::PLAIN, files]);
                self.collection(Node::Bag, &[turn])
            }
            Behaviour::Lists => {
                let any = self.constant("*.*");
                self.collection(Node::Bag, &[any])
            }
            Behaviour::Evaluated => match self.named_attribute(call, &arguments) {
                Some(node) => node,
                None => self.push_call(callee, name, CallForm::Plain, arguments),
            },
        }
    }

    fn zipped(&mut self, arguments: &[Argument<NodeId>], is_counted: bool) -> NodeId {
        let lists = arguments.iter().take_while(|given| given.position == Placement::Next);
        let mut items: Vec<NodeId> = lists.map(|given| self.element(given.value)).collect();
        if is_counted {
            items.truncate(1);
            items.insert(0, NodeId::PLAIN);
        }
        let tuple = self.collection(Node::Sequence, &items);
        self.collection(Node::Bag, &[tuple])
    }

    /// Whether `str`, `list` and their kin leave a value as it is, as far as strings go. An item of a
    /// literal counts, as in `[str(path) for path in ["a.cu"]]`.
    fn is_kept_by_conversion(&self, node: NodeId) -> bool {
        let is_literal = |node: NodeId| match self.graph.get(node) {
            Node::Dict(_) => true,
            Node::Element(items) => self.graph.is_literal(items),
            _ => self.graph.is_literal(node),
        };
        self.graph.alternatives(node).into_iter().any(is_literal)
    }

    /// The files that the method `glob` or `rglob` of a path gives.
    fn globbed(&mut self, callee: NodeId, method: &str, arguments: &[Argument<NodeId>]) -> NodeId {
        let (Node::Attribute(directory, _), [pattern]) = (self.graph.get(callee), arguments) else {
            return NodeId::UNKNOWN;
        };
        let mut parts = vec![directory, pattern.value];
        if method == "rglob" {
            parts.insert(1, self.constant("**"));
        }
        let path = self.path(&parts).unwrap_or(NodeId::UNKNOWN);
        self.collection(Node::Bag, &[path])
    }

    /// `getattr(base, "name")` and its kin are attributes like any other.
    fn named_attribute(
        &mut self,
        call: &ast::ExprCall,
        arguments: &[Argument<NodeId>],
    ) -> Option<NodeId> {
        let builtin = written_name(&call.func);
        if !matches!(builtin, "getattr" | "hasattr" | "setattr") {
            return None;
        }
        let node = self.attribute_in_string(call, arguments)?;
        match builtin {
            "setattr" => self.graph.module.assigned.push(node),
            "getattr" if arguments.len() == 2 => {}
            _ => {
                // `hasattr(self, "handle")` says nothing of what a library has.
                let is_own =
                    call.arguments.args.first().is_some_and(|it| written_name(it) == "self");
                self.probes += usize::from(!is_own);
                self.probed.insert(node);
            }
        }
        Some(if builtin == "getattr" { node } else { NodeId::PLAIN })
    }
}
