//! Callees and subscripts that a rule matches as they are written.

use super::reader::{Reader, span, written_name};
use super::scopes::BoundValue;
use crate::model::python::{Node, NodeId};
use crate::model::{Detail, Effect, Fact, KeyUse, Owner, Place, Rule};
use crate::source::Language;
use ruff_python_ast::{Expr, ExprSubscript};
use std::sync::Arc;

/// Names of a dotted path that are compared with a rule.
const PATH_PARTS: usize = 8;

/// How a subscript is used.
#[derive(Clone, Copy, PartialEq)]
pub enum SubscriptUse {
    Called,
    Other,
}

impl Reader<'_> {
    /// The dotted path by which a value was imported, as far as this file shows it.
    pub fn dotted(&self, mut node: NodeId) -> String {
        let mut parts = Vec::new();
        while parts.len() < PATH_PARTS {
            match self.graph.get(node) {
                Node::Attribute(base, name) => {
                    parts.push(self.graph.text_of(name));
                    node = base;
                }
                Node::Renamed(value) => node = value,
                Node::Import { path: name, .. } | Node::Global(name) | Node::Standard(name) => {
                    parts.push(self.graph.text_of(name));
                    break;
                }
                _ => break,
            }
        }
        parts.reverse();
        parts.join(".")
    }

    /// A callee as a rule spells it, by the path that it is imported under or else as it is
    /// written. That spares the evaluator the library's own source, which need not be in the
    /// workspace.
    pub fn spelled(&mut self, callee: &Expr, value: NodeId) -> Option<NodeId> {
        let value =
            if let Node::Renamed(original) = self.graph.get(value) { original } else { value };
        let original = self.graph.module.last_name(value).map(|name| self.graph.text_of(name));
        let name = original.unwrap_or(written_name(callee));
        self.rules.named(Language::Python, name).next()?;
        // A variable that merely has a rule's name is whatever it was given.
        let is_named = matches!(self.graph.get(value), Node::Defined(_) | Node::Decorated { .. })
            || original.is_some();
        let is_standard = self.graph.is_plain(value);
        if callee.is_name_expr() && !is_named && !is_standard {
            return None;
        }
        let mut paths = vec![name.to_owned(), self.dotted(value)];
        let written = self.written(callee);
        let is_spelled_so = match self.receiver_of(callee) {
            Some(variable) if !variable.is_alias => false,
            // `library = Library(…)` is not `torch.library`, but a project's rule may mean its own
            // object by the global's name.
            Some(global) if matches!(self.graph.get(global.node), Node::Call(_)) => {
                self.rules.for_callee(written).any(Rule::is_own)
            }
            _ => true,
        };
        if is_spelled_so {
            paths.push(written.to_owned());
        }
        let fits = |path: &&String| {
            self.rules.for_callee(path).any(|rule| !is_standard || rule.role == Effect::Library)
        };
        // The longest spelling is matched by the most rules.
        let path = paths.iter().filter(fits).max_by_key(|path| path.len())?;
        let path = self.graph.name(path);
        Some(self.graph.node(Node::Spelled { path, value }))
    }

    /// A value of a class, whose last name is `name`.
    pub fn instance_of(&mut self, mut class: NodeId, name: &str) -> NodeId {
        // `lib: ctypes.CDLL`
        if self.rules.named(Language::Python, name).any(|rule| rule.role == Effect::Library) {
            let name = self.graph.name(name);
            class = self.graph.node(Node::Spelled { path: name, value: class });
        }
        match self.graph.get(class) {
            _ if matches!(name, "Any" | "object" | "ModuleType") => NodeId::UNKNOWN,
            _ if self.graph.is_plain(class) => NodeId::PLAIN,
            Node::Unknown | Node::None | Node::Nothing | Node::Call(_) => NodeId::UNKNOWN,
            _ => self.graph.node(Node::Instance(class)),
        }
    }

    /// What the `a` of a callee `a.f` is bound to.
    fn receiver_of(&mut self, callee: &Expr) -> Option<BoundValue> {
        let receiver = callee.as_attribute_expr()?.value.as_name_expr()?;
        Some(self.look_up(&receiver.id))
    }

    /// `module["name"]` may ask a module for a function, but looks like a dictionary's look-up.
    pub fn guess_subscript(
        &mut self,
        subscript: &ExprSubscript,
        base: NodeId,
        usage: SubscriptUse,
    ) {
        let Expr::StringLiteral(literal) = &*subscript.slice else { return };
        let Some(name) = literal.as_single_part_string() else { return };
        let receiver = written_name(&subscript.value).to_lowercase();
        let is_builtin = match self.graph.get(base) {
            Node::Parameter(function, number) => {
                let stated = self.graph.get(self.stated(function, number));
                matches!(stated, Node::Plain | Node::Dict(_) | Node::Sequence(_) | Node::Bag(_))
            }
            other => {
                self.graph.is_plain(base)
                    || matches!(other, Node::Dict(_) | Node::Sequence(_) | Node::Bag(_))
            }
        };
        for rule in &self.rules.subscripts {
            let is_named_so =
                rule.receivers.iter().any(|ending| receiver.ends_with(ending.as_str()));
            // A module's functions are often copied into a dictionary, so even one may count.
            let signs = [usage == SubscriptUse::Called, is_named_so, !is_builtin];
            if signs.into_iter().filter(|sign| *sign).count() < 2 || name.value.is_empty() {
                continue;
            }
            let dialect = self.rules.dialect_in(&rule.dialect, self.path.rsplit('/').skip(1));
            let place = Place::at(span(&name.content_range()));
            self.facts.facts.push(Arc::new(Fact {
                name: name.value.to_string(),
                owner: Owner::Prefix(String::new()),
                kind: rule.kind,
                table: self.rules.registry(dialect, rule.kind),
                dialect: dialect.to_owned(),
                overload: None,
                place: Place { pieces: vec![span(literal)], ..place },
                detail: Detail::Use(KeyUse::guessed()),
            }));
        }
    }
}
