//! Calls and decorators: the rules, and the few builtins that name an attribute in a string.

use super::scopes::ScopeKind;
use super::standard::passes_through;
use super::{Reader, span};
use crate::model::python::{Node, NodeId};
use crate::model::{Binding, Effect, Fact, Kind, Owner, Presence, Role, Rule};
use crate::source::{Language, Span};
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr, Stmt};

mod library;
mod registry;

/// The function or class under a decorator.
pub struct Decorated<'a> {
    pub name: &'a str,
    pub span: Span,
    /// The name with its parameters or bases.
    pub head: Span,
    pub body: &'a [Stmt],
    pub class: Option<u32>,
}

/// A string argument, and where it stands.
pub struct Literal {
    pub text: String,
    /// Inside the quotes.
    pub span: Span,
    pub whole: Span,
}

impl Literal {
    fn fact(self, role: Role, kind: Kind, dialect: &str) -> Fact {
        Fact { pieces: vec![self.whole], ..Fact::new(self.text, role, kind, dialect, self.span) }
    }
}

fn written_name(callee: &Expr) -> &str {
    match callee {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        _ => "",
    }
}

impl<'a> Reader<'a> {
    /// A string literal, or a module's constant that holds one. A function's variable is no constant.
    fn literal(&self, expression: &Expr) -> Option<Literal> {
        let whole = span(expression);
        match expression {
            Expr::StringLiteral(literal) => {
                let inner = literal
                    .value
                    .iter()
                    .map(|part| span(&part.content_range()))
                    .reduce(Span::join)?;
                Some(Literal { text: literal.value.to_str().to_owned(), span: inner, whole })
            }
            Expr::BinOp(sum) if sum.op == ast::Operator::Add => {
                let right = self.literal(&sum.right)?;
                let left = self.literal(&sum.left)?;
                Some(Literal {
                    text: left.text + &right.text,
                    span: left.span.join(right.span),
                    whole,
                })
                .filter(|joined| joined.text.len() < 1 << 14)
            }
            Expr::Name(name) => match self
                .get(self.scopes.look_up(&name.id).filter(|(_, is_global)| *is_global)?.0.node)
            {
                Node::Text(text) => Some(Literal {
                    text: self.facts.python.name(text).to_owned(),
                    span: whole,
                    whole,
                }),
                _ => None,
            },
            _ => None,
        }
    }

    /// The dotted path by which a value was imported, as far as it is known.
    fn dotted(&self, mut node: NodeId) -> String {
        let (module, mut parts) = (&self.facts.python, Vec::new());
        while parts.len() < 8 {
            match module.node(node) {
                Node::Attribute(base, name) => (node, _) = (base, parts.push(module.name(name))),
                Node::Renamed(value) => node = value,
                Node::Import { path: name, .. } | Node::Global(name) => {
                    (node, _) = (NodeId::UNKNOWN, parts.push(module.name(name)))
                }
                _ => break,
            }
        }
        parts.reverse();
        parts.join(".")
    }

    /// The rule for a callee, by the name that it is imported under or else by the name that is written.
    fn rule(&self, callee: &Expr, node: NodeId) -> Option<&'a Rule> {
        let node = if let Node::Renamed(value) = self.get(node) { value } else { node };
        let name = self.facts.python.last_name(node).unwrap_or(written_name(callee));
        let is_foreign = |rule: &Rule| rule.role != Effect::Library && node == NodeId::PLAIN;
        let is_variable = callee.is_name_expr() && matches!(node, NodeId::UNKNOWN | NodeId::NONE);
        let mut named = self
            .rules
            .named(Language::Python, name)
            .filter(|rule| !is_foreign(rule) && !is_variable);
        named.find(|rule| {
            rule.matches(name)
                || rule.matches(&self.dotted(node))
                || (!self.is_local(callee) && rule.matches(span(callee).of(self.text)))
        })
    }

    /// Whether a method's receiver is a variable, so that its name says nothing.
    fn is_local(&self, callee: &Expr) -> bool {
        let receiver =
            callee.as_attribute_expr().and_then(|attribute| attribute.value.as_name_expr());
        receiver
            .and_then(|name| self.scopes.look_up(&name.id))
            .is_some_and(|(bound, _)| !bound.is_alias)
    }

    pub(super) fn call(
        &mut self,
        call: &'a ast::ExprCall,
        decorated: Option<&Decorated<'a>>,
    ) -> NodeId {
        let callee = match &*call.func {
            Expr::Subscript(subscript) => {
                self.subscript(subscript, true);
                NodeId::UNKNOWN
            }
            other => self.value(other),
        };
        let (name, arguments) = (written_name(&call.func), &call.arguments.args[..]);
        if let Some(node) =
            self.is_plain(callee).then(|| self.builtin_call(name, arguments)).flatten()
        {
            return node;
        }
        self.visit_arguments(&call.arguments);
        if let Expr::Attribute(method) = &*call.func
            && method.value.as_name_expr().is_some_and(|list| list.id == "__all__")
            && matches!(name, "append" | "extend")
        {
            arguments.iter().for_each(|added| self.extend_all(added));
        }
        match self.rule(&call.func, callee) {
            Some(rule) if rule.role == Effect::Library => return self.node(Node::Library),
            Some(rule) if rule.role == Effect::Export => self.export(rule, &call.arguments),
            Some(rule) => self.apply(rule, &call.arguments, decorated),
            None if let Some(library) = self.library_call(call, callee, decorated) => {
                return library;
            }
            None => decorated
                .into_iter()
                .for_each(|class| self.wrapped(&call.func, callee, class, Some(arguments))),
        }
        match callee {
            NodeId::PLAIN if !passes_through(name) => NodeId::PLAIN,
            NodeId::PLAIN | NodeId::UNKNOWN | NodeId::NONE => NodeId::UNKNOWN,
            _ => self.node(Node::Call(callee)),
        }
    }

    fn builtin_call(&mut self, name: &str, arguments: &'a [Expr]) -> Option<NodeId> {
        match (name, arguments) {
            ("setattr", [_, name, _]) if !name.is_string_literal_expr() => {
                self.assigns_computed_names = true;
                None
            }
            ("super", _) => {
                let class = self.scopes.around().find_map(|kind| {
                    if let ScopeKind::Class(class) = kind { Some(class) } else { None }
                })?;
                Some(self.node(Node::Super(class)))
            }
            ("import_module" | "__import__", [Expr::StringLiteral(path), ..]) => {
                let (path, bare) =
                    (path.value.to_str(), path.value.to_str().trim_start_matches('.'));
                Some(self.module((path.len() - bare.len()) as u32, bare))
            }
            (
                "getattr" | "hasattr" | "setattr",
                [base, attribute @ Expr::StringLiteral(text), rest @ ..],
            ) => {
                let base = self.value(base);
                let node = self.attribute(base, text.value.to_str());
                self.note(node, self.literal(attribute)?.span, false);
                rest.iter().for_each(|other| self.visit_expr(other));
                match name {
                    "setattr" => self.facts.python.assigned.push(node),
                    "getattr" if rest.is_empty() => {}
                    _ => (self.probes, _) = (self.probes + 1, self.probed.insert(node)),
                }
                Some(if name == "getattr" { node } else { NodeId::PLAIN })
            }
            _ => None,
        }
    }

    pub(super) fn decorator(&mut self, decorator: &'a Expr, decorated: &Decorated<'a>) {
        if let Expr::Call(call) = decorator {
            self.call(call, Some(decorated));
            return;
        }
        let callee = self.value(decorator);
        match self.rule(decorator, callee).filter(|rule| rule.role == Effect::Definition) {
            Some(rule) => self.register(rule, decorated.literal(), Some(decorated), false),
            None => self.wrapped(decorator, callee, decorated, None),
        }
    }

    /// A class under a decorator that no rule knows, which the linker may find to be a wrapper of one.
    fn wrapped(
        &mut self,
        written: &Expr,
        callee: NodeId,
        class: &Decorated<'a>,
        arguments: Option<&[Expr]>,
    ) {
        let key = arguments.and_then(|arguments| self.literal(arguments.first()?));
        let is_own = matches!(self.get(callee), Node::Function(_));
        self.facts
            .python
            .maybe_assigned
            .extend(key.iter().filter(|_| is_own).map(|key| key.text.clone()));
        let is_python = matches!(
            self.get(callee),
            Node::Attribute(..) | Node::Global(_) | Node::Function(_) | Node::Renamed(_)
        );
        if class.class.is_some()
            && is_python
            && crate::dialect::may_register(span(written).of(self.text))
            && (key.is_some() || arguments.is_none_or(<[Expr]>::is_empty))
        {
            let owner = Owner::Decorator { callee, is_class_name: key.is_none() };
            let fact = key.unwrap_or_else(|| class.literal()).fact(
                Role::Definition,
                Kind::Type,
                self.dialect("tvm"),
            );
            self.add(Fact { owner, ..fact }, Some(class));
        }
    }

    /// `module["name"]` asks a TVM module for a function, but looks just like a dictionary's look-up.
    pub(super) fn subscript(&mut self, subscript: &'a ast::ExprSubscript, is_called: bool) {
        let base = self.value(&subscript.value);
        self.value(&subscript.slice);
        let Some(literal) = subscript
            .slice
            .is_string_literal_expr()
            .then(|| self.literal(&subscript.slice))
            .flatten()
        else {
            return;
        };
        let receiver = written_name(&subscript.value).to_lowercase();
        let is_module_like =
            ["mod", "module", "lib", "ffi"].iter().any(|ending| receiver.ends_with(ending));
        // A module's functions are often copied into a dictionary, so even one of those may count.
        if (is_called && is_module_like) || (base != NodeId::PLAIN && (is_called || is_module_like))
        {
            self.add(
                Fact {
                    presence: Presence::Guessed,
                    ..literal.fact(Role::Reference, Kind::Method, self.dialect("tvm"))
                },
                None,
            );
        }
    }

    /// Adds a fact, which binds what it decorates.
    fn add(&mut self, mut fact: Fact, decorated: Option<&Decorated>) {
        if !crate::dialect::is_key(&fact.name) {
            return;
        }
        if let Some(decorated) = decorated.filter(|_| fact.role != Role::Reference) {
            let keyword = if decorated.class.is_some() { "class" } else { "def" };
            let words: Vec<&str> = [keyword]
                .into_iter()
                .chain(decorated.head.of(self.text).split_whitespace())
                .collect();
            fact.bindings =
                vec![Binding::Here { span: decorated.span, signature: Some(words.join(" ")) }];
            fact.pieces.push(decorated.span);
            let first = decorated
                .body
                .first()
                .and_then(Stmt::as_expr_stmt)
                .and_then(|first| first.value.as_string_literal_expr());
            fact.doc = first.map(|doc| doc.value.to_str().to_owned());
            if let Some(class) = decorated.class {
                self.facts.python.classes[class as usize]
                    .registrations
                    .push(self.facts.facts.len() as u32);
            }
        }
        self.facts.facts.push(fact.into());
    }
}

impl Decorated<'_> {
    fn literal(&self) -> Literal {
        Literal { text: self.name.to_owned(), span: self.span, whole: self.span }
    }
}
