//! Statements: imports, assignments and branches.

use super::scopes::ScopeKind;
use super::standard::is_standard_module;
use super::{Reader, span};
use crate::model::python::{Node, NodeId};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, ExceptHandler, Expr, Stmt};

fn leaves(body: &[Stmt]) -> bool {
    matches!(
        body.last(),
        Some(Stmt::Return(_) | Stmt::Raise(_) | Stmt::Continue(_) | Stmt::Break(_))
    )
}

impl<'a> Visitor<'a> for Reader<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Import(import) => import.names.iter().for_each(|alias| self.import(alias)),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => self.class(class),
            Stmt::Assign(assign) => {
                let value = self.bound_value(&assign.value);
                assign
                    .targets
                    .iter()
                    .for_each(|target| self.assign_expression(target, &assign.value, value));
            }
            Stmt::AnnAssign(assign) => self.annotated(assign),
            Stmt::AugAssign(assign) => {
                self.value(&assign.value);
                self.value(&assign.target);
                if assign.target.as_name_expr().is_some_and(|name| name.id == "__all__") {
                    self.extend_all(&assign.value);
                }
            }
            Stmt::Return(ast::StmtReturn { value: Some(value), .. }) => {
                let value = self.value(value);
                if let ScopeKind::Function(Some(callable)) = self.scopes.kind() {
                    self.returns(callable, value);
                }
            }
            Stmt::Global(global) => {
                global.names.iter().for_each(|name| self.scopes.declare_global(name))
            }
            Stmt::If(choice) => self.choice(choice),
            Stmt::Try(attempt) => self.attempt(attempt),
            Stmt::With(with) => {
                let expects_error = with.items.iter().any(|item| {
                    ["raises", "Raises", "suppress"]
                        .iter()
                        .any(|word| span(item).of(self.text).contains(word))
                });
                for item in &with.items {
                    self.value(&item.context_expr);
                    item.optional_vars
                        .iter()
                        .for_each(|target| self.assign(target, NodeId::UNKNOWN));
                }
                self.guarded(expects_error, &with.body);
            }
            Stmt::Delete(_) => {}
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.value(expression);
    }

    fn visit_pattern(&mut self, pattern: &'a ast::Pattern) {
        if let ast::Pattern::MatchAs(ast::PatternMatchAs { name: Some(name), .. }) = pattern {
            self.scopes.bind(name, NodeId::UNKNOWN, false);
        }
        visitor::walk_pattern(self, pattern);
    }
}

impl<'a> Reader<'a> {
    pub(super) fn block(&mut self, body: &'a [Stmt]) {
        self.visit_body(body);
    }

    fn guarded(&mut self, guards: bool, body: &'a [Stmt]) {
        let outer = self.is_guarded;
        self.is_guarded |= guards;
        self.block(body);
        self.is_guarded = outer;
    }

    pub(super) fn module(&mut self, level: u32, path: &'a str) -> NodeId {
        if level == 0 && is_standard_module(path) {
            return NodeId::PLAIN;
        }
        let path = self.name(path);
        self.node(Node::Import { level: level.min(255) as u8, path })
    }

    /// `import a.b` is read as the attribute `b` of `a`, so that a submodule of an extension is a use.
    fn import(&mut self, alias: &'a ast::Alias) {
        let (top, rest) = alias.name.split_once('.').unwrap_or((&alias.name, ""));
        match &alias.asname {
            Some(name) => {
                let module = self.module(0, &alias.name);
                self.scopes.bind(name, module, true);
            }
            None => {
                let module = self.module(0, top);
                self.scopes.bind(top, module, true);
            }
        }
        if let Some(last) = rest.rsplit('.').next().filter(|last| !last.is_empty()) {
            let (outer, end) = (
                self.module(0, &alias.name[..alias.name.len() - last.len() - 1]),
                span(&alias.name).end,
            );
            let node = self.attribute(outer, last);
            self.note(
                node,
                crate::source::Span { start: end.saturating_sub(last.len() as u32), end },
                false,
            );
        }
    }

    fn import_from(&mut self, import: &'a ast::StmtImportFrom) {
        let module = self.module(import.level, import.module.as_deref().unwrap_or(""));
        for alias in &import.names {
            if alias.name.as_str() == "*" {
                self.facts
                    .python
                    .stars
                    .extend(Some(module).filter(|module| *module != NodeId::PLAIN));
                continue;
            }
            let node = self.attribute(module, &alias.name);
            self.note(node, span(&alias.name), false);
            self.scopes.bind(alias.asname.as_ref().unwrap_or(&alias.name), node, true);
        }
    }

    /// The value of an expression that is about to get a name; only then is a string's text kept.
    fn bound_value(&mut self, expression: &'a Expr) -> NodeId {
        match expression.as_string_literal_expr().map(|literal| literal.value.to_str()) {
            Some(text) if text.len() < 200 => {
                let text = self.name(text);
                self.node(Node::Text(text))
            }
            _ => self.value(expression),
        }
    }

    fn assign_expression(&mut self, target: &'a Expr, expression: &'a Expr, value: NodeId) {
        match (target, expression) {
            (Expr::Name(name), _) if name.id == "__all__" => {
                self.facts.python.all = Some(Vec::new());
                self.extend_all(expression);
            }
            (Expr::Name(name), Expr::Dict(dictionary)) => {
                drop(self.dictionaries.insert(&name.id, dictionary))
            }
            (Expr::Name(name), Expr::EllipsisLiteral(_)) if self.described.is_some() => {
                self.declare(&name.id, span(name));
                return;
            }
            _ => {}
        }
        self.assign(target, value);
    }

    /// Adds to `__all__`, or gives up on it if the addition is computed.
    pub(super) fn extend_all(&mut self, added: &'a Expr) {
        let items = match added {
            Expr::List(list) => &list.elts[..],
            Expr::Tuple(tuple) => &tuple.elts[..],
            single => std::slice::from_ref(single),
        };
        let names: Option<Vec<_>> = items
            .iter()
            .map(|item| Some(self.name(item.as_string_literal_expr()?.value.to_str())))
            .collect();
        let all = &mut self.facts.python.all;
        match all.as_mut().zip(names) {
            Some((all, names)) => all.extend(names),
            None => *all = None,
        }
    }

    pub(super) fn assign(&mut self, target: &'a Expr, value: NodeId) {
        let renamed = |reader: &mut Self, name: &str| match reader.facts.python.last_name(value) {
            Some(original) if original != name => reader.node(Node::Renamed(value)),
            _ => value,
        };
        match target {
            Expr::Name(name) => {
                let value = renamed(self, &name.id);
                self.scopes.bind(&name.id, value, false);
            }
            Expr::Attribute(attribute) => {
                let base = self.value(&attribute.value);
                let node = self.attribute(base, &attribute.attr);
                match self.get(base) {
                    Node::Instance(class) if let Node::Class(class) = self.get(class) => {
                        let value = renamed(self, &attribute.attr);
                        self.add_member(class, &attribute.attr, value);
                    }
                    Node::Attribute(..) | Node::Import { .. } => {
                        self.facts.python.assigned.push(node)
                    }
                    _ => {}
                }
                self.note(node, span(&attribute.attr), false);
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                elts.iter().for_each(|item| self.assign(item, NodeId::UNKNOWN));
            }
            Expr::Starred(starred) => self.assign(&starred.value, NodeId::PLAIN),
            other => visitor::walk_expr(self, other),
        }
    }

    fn annotated(&mut self, assign: &'a ast::StmtAnnAssign) {
        let stated = self.annotation(&assign.annotation);
        match (&assign.value, &*assign.target) {
            (None, Expr::Name(name)) if !matches!(self.scopes.kind(), ScopeKind::Function(_)) => {
                self.declare(&name.id, span(name));
                if let ScopeKind::Class(class) = self.scopes.kind() {
                    let name = self.name(name.id.as_str());
                    self.facts.python.classes[class as usize].fields.push((name, stated));
                }
            }
            (None, target) => self.assign(target, stated),
            (Some(expression), target) => {
                let value = self.bound_value(expression);
                let is_telling =
                    !matches!(self.get(value), Node::Unknown | Node::None | Node::Call(_))
                        || stated == NodeId::UNKNOWN;
                self.assign_expression(target, expression, if is_telling { value } else { stated });
            }
        }
    }

    fn choice(&mut self, choice: &'a ast::StmtIf) {
        let clauses =
            choice.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
        let (mut branches, probes, outer) = (Vec::new(), self.probes, self.is_type_checking);
        let was_conditional = std::mem::replace(&mut self.is_conditional, true);
        for (test, body) in [(Some(&*choice.test), &choice.body[..])].into_iter().chain(clauses) {
            test.into_iter().for_each(|test| self.visit_expr(test));
            self.is_type_checking = outer
                || test.is_some_and(|test| {
                    span(test).of(self.text).rsplit('.').next() == Some("TYPE_CHECKING")
                });
            let mark = self.scopes.mark();
            self.guarded(self.probes > probes, body);
            let made = self.scopes.undo(mark);
            branches.extend(Some(made).filter(|_| !leaves(body)));
        }
        (self.is_type_checking, self.is_conditional) = (outer, was_conditional);
        if choice.elif_else_clauses.last().is_none_or(|clause| clause.test.is_some()) {
            branches.push(Default::default());
        }
        self.scopes.merge(&branches);
    }

    /// What a handler binds stands in for what failed, and replaces nothing that the body bound.
    fn attempt(&mut self, attempt: &'a ast::StmtTry) {
        self.guarded(!attempt.handlers.is_empty(), &attempt.body);
        for ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
            let mark = self.scopes.mark();
            let caught =
                handler.type_.as_ref().map_or(NodeId::UNKNOWN, |class| self.annotation(class));
            handler.name.iter().for_each(|name| self.scopes.bind(name, caught, false));
            self.block(&handler.body);
            let mut made = self.scopes.undo(mark);
            made.retain(|name, _| {
                self.scopes
                    .look_up(name)
                    .is_none_or(|(bound, _)| matches!(bound.node, NodeId::NONE | NodeId::UNKNOWN))
            });
            self.scopes.merge(&[made]);
        }
        self.block(&attempt.orelse);
        self.block(&attempt.finalbody);
    }
}
