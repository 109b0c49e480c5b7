//! Expressions to nodes.

use super::scopes::ScopeKind;
use super::standard::is_builtin;
use super::{Reader, span};
use crate::model::Effect;
use crate::model::python::{Node, NodeId};
use crate::source::Language;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, ExprContext};

impl<'a> Reader<'a> {
    /// Reads an expression, noting the uses in it.
    pub(super) fn value(&mut self, expression: &'a Expr) -> NodeId {
        match expression {
            Expr::Name(name) if name.ctx == ExprContext::Store => {
                self.scopes.bind(&name.id, NodeId::UNKNOWN, false);
                NodeId::UNKNOWN
            }
            Expr::Name(name) => {
                let (node, is_alias) = self.look_up(&name.id);
                if is_alias {
                    self.note(node, span(name), false);
                }
                node
            }
            Expr::Attribute(attribute) => {
                let base = self.value(&attribute.value);
                let node = self.attribute(base, &attribute.attr);
                self.note(node, span(&attribute.attr), false);
                node
            }
            Expr::Call(call) => self.call(call, None),
            Expr::NoneLiteral(_) => NodeId::NONE,
            Expr::StringLiteral(_)
            | Expr::NumberLiteral(_)
            | Expr::BooleanLiteral(_)
            | Expr::BytesLiteral(_) => NodeId::PLAIN,
            Expr::Named(named) => {
                let value = self.value(&named.value);
                self.assign(&named.target, value);
                value
            }
            Expr::If(choice) => {
                let (probes, outer) = (self.probes, self.is_guarded);
                self.value(&choice.test);
                self.is_guarded |= self.probes > probes;
                let (first, second) = (self.value(&choice.body), self.value(&choice.orelse));
                self.is_guarded = outer;
                if first == second || second == NodeId::NONE { first } else { NodeId::UNKNOWN }
            }
            Expr::Subscript(subscript) => {
                self.subscript(subscript, false);
                NodeId::UNKNOWN
            }
            Expr::Lambda(lambda) => {
                let parameters =
                    lambda.parameters.as_ref().map(|parameters| self.parameters(parameters));
                self.in_own_scope(|reader| {
                    parameters
                        .into_iter()
                        .flatten()
                        .for_each(|(name, node)| reader.scopes.bind(name, node, false));
                    reader.value(&lambda.body);
                })
            }
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.comprehension(generators, [None, Some(elt)])
            }
            Expr::DictComp(dictionary) => self.comprehension(
                &dictionary.generators,
                [dictionary.key.as_deref(), Some(&dictionary.value)],
            ),
            other => {
                visitor::walk_expr(self, other);
                let is_literal = matches!(
                    other,
                    Expr::List(_)
                        | Expr::Tuple(_)
                        | Expr::Dict(_)
                        | Expr::Set(_)
                        | Expr::FString(_)
                );
                if is_literal { NodeId::PLAIN } else { NodeId::UNKNOWN }
            }
        }
    }

    /// What a name means here, and whether the name stands for that everywhere, as an import does.
    pub(super) fn look_up(&mut self, name: &'a str) -> (NodeId, bool) {
        match self.scopes.look_up(name) {
            // Another function may give the placeholder its value.
            Some((bound, is_global)) if !(is_global && bound.node == NodeId::NONE) => {
                (bound.node, bound.is_alias)
            }
            None if is_builtin(name) => (NodeId::PLAIN, false),
            _ => {
                let name = self.name(name);
                (self.node(Node::Global(name)), true)
            }
        }
    }

    fn in_own_scope(&mut self, read: impl FnOnce(&mut Self)) -> NodeId {
        let outer = self.scopes.current;
        self.scopes.enter(ScopeKind::Function(None), outer);
        read(self);
        self.scopes.current = outer;
        NodeId::PLAIN
    }

    fn comprehension(
        &mut self,
        generators: &'a [ast::Comprehension],
        items: [Option<&'a Expr>; 2],
    ) -> NodeId {
        // The first iterable belongs to the scope outside.
        if let Some(first) = generators.first() {
            self.value(&first.iter);
        }
        self.in_own_scope(|reader| {
            for (number, generator) in generators.iter().enumerate() {
                if number > 0 {
                    reader.value(&generator.iter);
                }
                reader.assign(&generator.target, NodeId::UNKNOWN);
                generator.ifs.iter().for_each(|test| reader.visit_expr(test));
            }
            items.into_iter().flatten().for_each(|item| reader.visit_expr(item));
        })
    }

    /// A value of the type that an annotation names.
    pub(super) fn annotation(&mut self, annotation: &'a Expr) -> NodeId {
        let written = span(annotation).of(self.text).trim_matches(['"', '\'']);
        let last_name = written.rsplit('.').next().unwrap_or(written);
        let class = match annotation {
            Expr::Subscript(generic)
                if span(&*generic.value).of(self.text).ends_with("Optional") =>
            {
                return self.annotation(&generic.slice);
            }
            Expr::BinOp(union) if union.right.is_none_literal_expr() => {
                return self.annotation(&union.left);
            }
            Expr::Subscript(generic) => {
                self.value(&generic.slice);
                let is_open = ["Union", "Type", "type", "Annotated", "Final", "ClassVar"]
                    .iter()
                    .any(|name| span(&*generic.value).of(self.text).ends_with(name));
                Some(self.value(&generic.value)).filter(|_| !is_open).unwrap_or(NodeId::UNKNOWN)
            }
            Expr::StringLiteral(_)
                if written
                    .bytes()
                    .all(|byte| byte == b'.' || crate::source::is_word_byte(byte)) =>
            {
                let mut parts = written.split('.');
                let first = self.look_up(parts.next().unwrap_or("")).0;
                parts.fold(first, |base, name| self.attribute(base, name))
            }
            Expr::StringLiteral(_) => NodeId::UNKNOWN,
            other => self.value(other),
        };
        match self.get(class) {
            _ if self
                .rules
                .named(Language::Python, last_name)
                .any(|rule| rule.role == Effect::Library) =>
            {
                self.node(Node::Library)
            }
            _ if matches!(last_name, "Any" | "object" | "Self") => NodeId::UNKNOWN,
            Node::Plain => NodeId::PLAIN,
            Node::Unknown | Node::None | Node::Call(_) => NodeId::UNKNOWN,
            _ => self.node(Node::Instance(class)),
        }
    }
}
