//! Statements, and the names that they bind.

use super::bound_names::{bound_in, captured};
use super::reader::{Flow, Reader, UnreadFunction, span};
use super::scopes::ScopeKind;
use crate::model::python::{Node, NodeId};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Operator, Stmt};

fn is_all(expression: &Expr) -> bool {
    expression.as_name_expr().is_some_and(|name| name.id == "__all__")
}

impl<'a> Visitor<'a> for Reader<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Import(import) => import.names.iter().for_each(|alias| self.import(alias)),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => {
                let open = self.open_class(class);
                self.block(&class.body);
                self.close_class(open, &class.name);
            }
            Stmt::Expr(statement) => self.expression_statement(&statement.value),
            Stmt::Assign(assign) => {
                let value = self.value(&assign.value);
                for target in &assign.targets {
                    self.assignment(target, &assign.value, value);
                }
            }
            Stmt::AnnAssign(assign) => self.annotated(assign),
            Stmt::AugAssign(assign) => self.augmented(assign),
            Stmt::TypeAlias(alias) => {
                let value = self.value(&alias.value);
                self.assign(&alias.name, value);
            }
            Stmt::Return(ast::StmtReturn { value: Some(value), .. }) => {
                let value = self.value(value);
                self.returned.push(self.graph.when(self.flow.condition, value));
            }
            Stmt::Assert(assertion) => {
                visitor::walk_stmt(self, statement);
                self.narrow(&assertion.test, true);
            }
            Stmt::Global(global) => global.names.iter().for_each(|n| self.scopes.declare_global(n)),
            Stmt::Nonlocal(outer) => {
                outer.names.iter().for_each(|n| self.scopes.declare_nonlocal(n))
            }
            Stmt::If(choice) => self.choice(choice),
            Stmt::Match(choice) => self.cases(choice),
            Stmt::Try(attempt) => self.attempt(attempt),
            Stmt::For(repeat) => self.for_loop(repeat),
            Stmt::While(repeat) => {
                let looped = self.scopes.begin_loop(bound_in(&repeat.body), &mut self.graph);
                self.value(&repeat.test);
                self.block(&repeat.body);
                self.scopes.end_loop(looped, &mut self.graph);
                self.optional(&repeat.orelse);
            }
            Stmt::With(with) => self.with(with),
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.value(expression);
    }

    fn visit_pattern(&mut self, pattern: &'a ast::Pattern) {
        if let Some(name) = captured(pattern) {
            self.scopes.bind(name, NodeId::UNKNOWN);
        }
        visitor::walk_pattern(self, pattern);
    }
}

impl<'a> Reader<'a> {
    /// What a statement assumes about those after it ends with their block.
    pub fn block(&mut self, body: &'a [Stmt]) {
        let outer = self.flow;
        self.visit_body(body);
        self.flow = outer;
    }

    /// Reads the bodies of the functions that were defined, each with those that it defines.
    pub fn read_pending(&mut self) {
        for UnreadFunction { definition, callable, outer } in std::mem::take(&mut self.pending) {
            self.scopes.enter(ScopeKind::Function(callable), outer);
            self.flow = Flow::START;
            for name in bound_in(&definition.body) {
                self.scopes.reserve(name);
            }
            self.bind_parameters(callable, Some(&definition.parameters));
            let first_call = self.call_count();
            self.returned.clear();
            self.yielded.clear();
            self.block(&definition.body);
            self.scopes.leave();
            let mut returned = std::mem::take(&mut self.returned);
            let yielded = std::mem::take(&mut self.yielded);
            if !yielded.is_empty() {
                returned = vec![self.collection(Node::Bag, &yielded)];
            }
            self.read_pending();
            let calls = first_call..self.call_count();
            let stated = self.graph.module.function(callable).map(|function| function.returns);
            // What an abstract method returns is up to the class that fills it in.
            if self.graph.module.function(callable).is_some_and(|function| function.is_empty) {
                returned.push(NodeId::UNKNOWN);
            }
            // A stated type explains what the body leaves unknown.
            if let Some(stated) = stated.filter(|stated| *stated != NodeId::NOTHING) {
                returned.retain(|node| *node != NodeId::UNKNOWN);
                returned.push(stated);
            }
            let returns = self.graph.either(returned);
            if let Some(function) = self.function_mut(callable) {
                function.returns = returns;
                function.calls = calls;
                function.is_generator = !yielded.is_empty();
            }
        }
    }

    fn expression_statement(&mut self, expression: &'a Expr) {
        // A docstring is no value.
        if expression.is_string_literal_expr() {
            return;
        }
        // `names.extend(["a"])`
        if let Expr::Call(call) = expression
            && let Expr::Attribute(method) = &*call.func
            && let Expr::Name(list) = &*method.value
            && let ("append" | "extend", [added]) = (method.attr.as_str(), &call.arguments.args[..])
        {
            if is_all(&method.value) {
                self.extend_all(added);
            }
            if self.is_own_list(&list.id) {
                let mut items = self.value(added);
                if method.attr.as_str() == "append" {
                    items = self.collection(Node::Bag, &[items]);
                }
                return self.grow(&list.id, items);
            }
        }
        let value = self.value(expression);
        if let Expr::Call(call) = expression {
            self.note_reexporting_call(call);
            if call.func.is_attribute_expr() {
                self.narrow(expression, true);
            }
        }
        if let Node::Call(call) = self.graph.get(value)
            && expression.is_call_expr()
        {
            self.graph.module.contexts[call.0 as usize].is_discarded = true;
        }
    }

    /// Whether a variable of the current scope holds a list that the file made.
    fn is_own_list(&mut self, name: &str) -> bool {
        let node = self.look_up(name).node;
        let is_list = |node: NodeId| node == NodeId::PLAIN || self.graph.is_literal(node);
        self.scopes.is_local(name) && self.graph.alternatives(node).into_iter().all(is_list)
    }

    /// `name += added`, for a string or a list. Anything else keeps its type.
    fn grow(&mut self, name: &'a str, added: NodeId) {
        let before = self.look_up(name).node;
        let is_literal = |node: NodeId| {
            self.graph.alternatives(node).into_iter().any(|node| self.graph.is_literal(node))
        };
        if is_literal(before) || is_literal(added) {
            let sum = self.graph.list(Node::Concat, &[before, added]);
            self.scopes.bind(name, sum);
        }
    }

    fn assignment(&mut self, target: &'a Expr, expression: &'a Expr, value: NodeId) {
        if is_all(target) {
            self.graph.module.all = Some(Vec::new());
            self.extend_all(expression);
        }
        self.note_reexport(target, expression, value);
        match target {
            // `NAME = ...` in a stub.
            Expr::Name(name)
                if expression.is_ellipsis_literal_expr() && self.flow.described.is_some() =>
            {
                self.declare(&name.id, span(name));
            }
            Expr::Attribute(attribute) => {
                let owner = self.store(attribute, value);
                self.widen(target);
                self.note_setting(target, owner, Some(expression), value);
            }
            _ => self.assign(target, value),
        }
    }

    fn augmented(&mut self, assign: &'a ast::StmtAugAssign) {
        let added = self.value(&assign.value);
        if is_all(&assign.target) {
            self.extend_all(&assign.value);
        }
        let Expr::Name(name) = &*assign.target else {
            self.value(&assign.target);
            return;
        };
        if assign.op == Operator::Add {
            self.grow(&name.id, added);
        }
    }

    fn annotated(&mut self, assign: &'a ast::StmtAnnAssign) {
        let stated = self.annotation(&assign.annotation);
        let is_in_function = matches!(self.scopes.kind(), ScopeKind::Function(_));
        let name = span(&*assign.target);
        let head = span(&*assign.annotation);
        let is_declared = self.declare_variable(name, name.join(head), stated);
        match (&assign.value, &*assign.target) {
            (None, _) if is_declared => {}
            (None, Expr::Name(name)) if !is_in_function => {
                self.declare(&name.id, span(name));
                if let ScopeKind::Class(class) = self.scopes.kind() {
                    if self.flow.described.is_none() && !self.flow.is_type_checking {
                        self.note_attribute(span(name));
                    }
                    let field = (self.graph.name(&name.id), stated);
                    self.class_mut(class).into_iter().for_each(|class| class.fields.push(field));
                } else {
                    let name = self.graph.name(&name.id);
                    self.graph.module.annotated.push((name, stated));
                }
            }
            (None, target) => self.assign(target, stated),
            (Some(expression), target) => {
                let value = match self.value(expression) {
                    value if stated == NodeId::UNKNOWN => value,
                    NodeId::UNKNOWN | NodeId::NONE => stated,
                    value if matches!(self.graph.get(value), Node::Call(_)) => {
                        self.graph.either(vec![value, stated])
                    }
                    value => value,
                };
                self.assignment(target, expression, value);
            }
        }
    }
}
