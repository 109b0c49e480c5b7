//! Functions and classes, and the stubs that only describe them.

use super::calls::Decorated;
use super::scopes::ScopeKind;
use super::{Body, Reader, span};
use crate::model::python::{Callable, Class, Node, NodeId};
use crate::model::{Function, Linkage, Qualified};
use crate::source::Span;
use ruff_python_ast::statement_visitor::{self, StatementVisitor};
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr, Stmt};

/// Attributes of `self` that are followed in one class. They are searched in a list.
const MOST_MEMBERS: usize = 1024;

/// Collects the names that a function's body binds, which are local from its first line on.
struct Locals<'a>(Vec<&'a str>);

impl<'a> Locals<'a> {
    fn target(&mut self, target: &'a Expr) {
        match target {
            Expr::Name(name) => self.0.push(&name.id),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                elts.iter().for_each(|item| self.target(item))
            }
            _ => {}
        }
    }
}

impl<'a> StatementVisitor<'a> for Locals<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(ast::StmtFunctionDef { name, .. })
            | Stmt::ClassDef(ast::StmtClassDef { name, .. }) => {
                return self.0.push(name);
            }
            Stmt::Assign(assign) => assign.targets.iter().for_each(|target| self.target(target)),
            Stmt::AnnAssign(ast::StmtAnnAssign { target, .. })
            | Stmt::For(ast::StmtFor { target, .. }) => self.target(target),
            _ => {}
        }
        statement_visitor::walk_stmt(self, statement);
    }
}

fn has_decorator(function: &ast::StmtFunctionDef, text: &str, endings: &[&str]) -> bool {
    function
        .decorator_list
        .iter()
        .any(|decorator| endings.iter().any(|ending| span(decorator).of(text).ends_with(ending)))
}

impl<'a> Reader<'a> {
    /// Notes a name that is described here and defined elsewhere, and gives its node.
    pub(super) fn declare(&mut self, name: &'a str, span: Span) -> NodeId {
        let node = match (self.described, self.scopes.kind()) {
            (Some(described), _) => self.attribute(described, name),
            (None, ScopeKind::Class(class)) => {
                let instance = self.instance(class);
                self.attribute(instance, name)
            }
            _ => {
                let name = self.name(name);
                self.node(Node::Global(name))
            }
        };
        self.note(node, span, true);
        if self.described.is_some() {
            self.scopes.bind(name, node, false);
        }
        node
    }

    fn instance(&mut self, class: u32) -> NodeId {
        let class = self.node(Node::Class(class));
        self.node(Node::Instance(class))
    }

    pub(super) fn function(&mut self, function: &'a ast::StmtFunctionDef) {
        let (name, head) = (span(&function.name), span(&*function.parameters));
        let decorated = Decorated {
            name: &function.name,
            span: name,
            head: name.join(head),
            body: &function.body,
            class: None,
        };
        function
            .decorator_list
            .iter()
            .for_each(|decorator| self.decorator(&decorator.expression, &decorated));
        let mut parameters = self.parameters(&function.parameters);
        let returns =
            function.returns.as_ref().map_or(NodeId::UNKNOWN, |stated| self.annotation(stated));
        let is_empty = matches!(&function.body[..], [Stmt::Expr(only)] if only.value.is_ellipsis_literal_expr());
        if self.described.is_some() || (self.is_type_checking && is_empty) {
            self.declare(&function.name, name);
            return;
        }
        let mut linkage = Linkage::External;
        if let ScopeKind::Class(class) = self.scopes.kind() {
            linkage = Linkage::Member;
            let receiver = match () {
                _ if has_decorator(function, self.text, &["staticmethod"]) => None,
                _ if has_decorator(function, self.text, &["classmethod"]) => {
                    Some(self.node(Node::Class(class)))
                }
                _ => Some(self.instance(class)),
            };
            parameters
                .first_mut()
                .zip(receiver)
                .into_iter()
                .for_each(|(first, receiver)| first.1 = receiver);
        }
        let path = Qualified::new(function.name.as_str(), "");
        self.facts.functions.push(Function {
            path,
            span: name,
            extent: span(function),
            head_end: head.end,
            has_body: true,
            linkage,
            ..Function::default()
        });
        let callable = self.facts.python.callables.len() as u32;
        let returns = if returns == NodeId::UNKNOWN { NodeId::NONE } else { returns };
        self.facts.python.callables.push(Callable {
            returns,
            is_property: has_decorator(function, self.text, &["property"]),
            wrapper: None,
        });
        if !has_decorator(function, self.text, &[".setter", ".deleter"]) {
            let node = self.node(Node::Function(callable));
            self.scopes.bind(&function.name, node, false);
        }
        self.bodies.push_back(Body { function, callable, outer: self.scopes.current, parameters });
    }

    pub(super) fn parameters(&mut self, parameters: &'a ast::Parameters) -> Vec<(&'a str, NodeId)> {
        let read = |parameter: ast::AnyParameterRef<'a>| {
            parameter.default().into_iter().for_each(|default| self.visit_expr(default));
            let stated =
                parameter.annotation().map_or(NodeId::UNKNOWN, |stated| self.annotation(stated));
            (
                parameter.name().as_str(),
                if parameter.is_variadic() { NodeId::PLAIN } else { stated },
            )
        };
        parameters.iter().map(read).collect()
    }

    pub(super) fn body(&mut self, body: Body<'a>) {
        self.scopes.enter(ScopeKind::Function(Some(body.callable)), body.outer);
        let mut locals = Locals(Vec::new());
        locals.visit_body(&body.function.body);
        locals.0.into_iter().for_each(|name| self.scopes.bind(name, NodeId::NONE, false));
        body.parameters.into_iter().for_each(|(name, node)| self.scopes.bind(name, node, false));
        self.block(&body.function.body);
    }

    /// The first value that says something stands for all that a function returns, unless another contradicts it.
    pub(super) fn returns(&mut self, callable: u32, value: NodeId) {
        let known = self.facts.python.callables[callable as usize].returns;
        let is_firm = matches!(
            self.get(known),
            Node::Instance(_)
                | Node::Library
                | Node::Plain
                | Node::Import { .. }
                | Node::Attribute(..)
        );
        if value != NodeId::NONE && value != known && !is_firm {
            self.facts.python.callables[callable as usize].returns =
                if known == NodeId::NONE || self.get(value) == Node::Library {
                    value
                } else {
                    NodeId::UNKNOWN
                };
        }
    }

    pub(super) fn class(&mut self, class: &'a ast::StmtClassDef) {
        let (number, name) = (self.facts.python.classes.len() as u32, span(&class.name));
        let bases = class
            .bases()
            .iter()
            .map(|base| self.value(base.as_subscript_expr().map_or(base, |generic| &generic.value)))
            .collect();
        class.keywords().iter().for_each(|keyword| self.visit_expr(&keyword.value));
        self.facts.python.classes.push(Class { bases, ..Class::default() });
        let head = name.join(class.arguments.as_deref().map_or(name, span));
        let decorated = Decorated {
            name: &class.name,
            span: name,
            head,
            body: &class.body,
            class: Some(number),
        };
        class
            .decorator_list
            .iter()
            .for_each(|decorator| self.decorator(&decorator.expression, &decorated));
        let (outer, described) = (self.scopes.current, self.described);
        self.described = described.map(|_| self.declare(&class.name, name));
        self.scopes.enter(ScopeKind::Class(number), outer);
        let inner = self.scopes.current;
        self.block(&class.body);
        self.facts.python.classes[number as usize].members = self.bindings_of(inner);
        (self.scopes.current, self.described) = (outer, described);
        if described.is_none() {
            let node = self.node(Node::Class(number));
            self.scopes.bind(&class.name, node, false);
        }
    }

    /// `self.name = value`.
    pub(super) fn add_member(&mut self, class: u32, name: &'a str, value: NodeId) {
        let name = self.name(name);
        let members = &mut self.facts.python.classes[class as usize].members;
        let has_room = members.len() < MOST_MEMBERS;
        match members.iter_mut().take(MOST_MEMBERS).find(|(member, _)| *member == name) {
            Some((_, known)) if *known == NodeId::NONE => *known = value,
            Some((_, known)) if *known != value && value != NodeId::NONE => {
                *known = NodeId::UNKNOWN
            }
            None if has_room => members.push((name, value)),
            _ => {}
        }
    }
}
