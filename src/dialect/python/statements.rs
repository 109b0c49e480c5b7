//! Statements: assignments, and the branches and loops between them.

use super::bound_names::{bound_by, bound_in, captured, shared_in};
use super::cython::Compiled;
use super::graph::ModuleBuilder;
use super::reader::{Flow, Reader, UnreadFunction, span};
use super::scopes::{Branch, ScopeId, ScopeKind, Scopes};
use crate::model::python::{Body, Node, NodeId, Use};
use crate::model::{Facts, Presence, Rules};
use crate::source::Language;
use crate::syntax::cython::{Lowered, lower};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, ExceptHandler, Expr, Operator, Stmt};
use rustc_hash::FxHashSet;

pub fn read(path: &str, text: &str, rules: &Rules) -> Result<Facts, String> {
    read_with(path, text, rules, None)
}

pub fn read_cython(path: &str, text: &str, rules: &Rules) -> Result<Facts, String> {
    let lowered = lower(text)?;
    let mut facts = read_with(path, &lowered.python.text, rules, Some(&lowered))?;
    facts.move_spans(|span| lowered.python.origin(span));
    // A search knows only the `def` and `class` that Python has.
    facts.python.handed_on.clear();
    (facts.python.includes, facts.python.headers) = (lowered.includes, lowered.headers);
    Ok(facts)
}

fn read_with(
    path: &str,
    text: &str,
    rules: &Rules,
    lowered: Option<&Lowered>,
) -> Result<Facts, String> {
    let body = &crate::syntax::python::parse(text)?.into_syntax().body;
    let mut reader = Reader {
        path,
        text,
        rules,
        facts: Facts::default(),
        graph: ModuleBuilder::new(text.len()),
        scopes: Scopes::new(shared_in(body)),
        flow: Flow::START,
        pending: Vec::new(),
        returned: Vec::new(),
        yielded: Vec::new(),
        narrowings: Default::default(),
        with_context: Default::default(),
        probes: 0,
        probed: FxHashSet::default(),
        has_all_of_ctypes: false,
        compiled: lowered.map(Compiled::new),
    };
    if Language::is_stub(path) {
        reader.flow.described = Some(reader.graph.node(Node::Described));
    }
    reader.block(body);
    reader.read_pending();
    reader.scopes.current = ScopeId::MODULE;
    reader.graph.module.globals = reader.bindings();
    Ok(reader.finish())
}

/// Whether a body never reaches its end.
fn leaves(body: &[Stmt]) -> bool {
    matches!(
        body.last(),
        Some(Stmt::Return(_) | Stmt::Raise(_) | Stmt::Continue(_) | Stmt::Break(_))
    )
}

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
    fn block(&mut self, body: &'a [Stmt]) {
        let outer = self.flow;
        self.visit_body(body);
        self.flow = outer;
    }

    /// Reads the bodies of the functions that were defined, each with those that it defines.
    fn read_pending(&mut self) {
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

    /// Reads one way through a statement, and adds it to `branches` unless it leaves.
    fn branch(
        &mut self,
        mark: usize,
        test: NodeId,
        body: &'a [Stmt],
        branches: &mut Vec<Branch<'a>>,
    ) {
        let outer = self.flow;
        self.flow.is_conditional = true;
        self.assume(test);
        self.block(body);
        self.flow = outer;
        let branch = self.scopes.undo(mark, test);
        if !leaves(body) {
            branches.push(branch);
        }
    }

    /// A body that may not run.
    fn optional(&mut self, body: &'a [Stmt]) {
        let mut branches = vec![Branch::empty(NodeId::UNKNOWN)];
        self.branch(self.scopes.mark(), NodeId::UNKNOWN, body, &mut branches);
        self.scopes.merge(&branches, &mut self.graph);
    }

    fn choice(&mut self, choice: &'a ast::StmtIf) {
        let others =
            choice.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
        let outer = self.flow;
        let probes = self.probes;
        let mut branches = Vec::new();
        // That no earlier test held; nothing once an `else` has taken all that is left.
        let mut rest = Some(NodeId::TRUE);
        // What `isinstance` has shown in the latest branch that does not leave.
        let mut narrowing = None;
        for (test, body) in [(Some(&*choice.test), &choice.body[..])].into_iter().chain(others) {
            let mut taken = rest.unwrap_or(NodeId::UNKNOWN);
            rest = None;
            if let Some(test) = test {
                self.value(test);
                let holds = self.test(test);
                let fails = self.graph.not(holds);
                rest = Some(self.graph.both(taken, fails));
                taken = self.graph.both(taken, holds);
            }
            let is_for_checkers = test
                .is_some_and(|test| self.written(test).rsplit('.').next() == Some("TYPE_CHECKING"));
            self.flow.is_type_checking = outer.is_type_checking || is_for_checkers;
            self.flow.is_guarded = outer.is_guarded || self.probes > probes;
            let before = self.flow.narrowing;
            test.inspect(|test| self.narrow(test, true));
            self.branch(self.scopes.mark(), taken, body, &mut branches);
            if !leaves(body) {
                narrowing = self.flow.narrowing;
            }
            self.flow.narrowing = before;
            test.inspect(|test| self.narrow(test, false));
        }
        if let Some(rest) = rest {
            branches.push(Branch::empty(rest));
            narrowing = self.flow.narrowing;
        }
        self.flow = outer;
        self.scopes.merge(&branches, &mut self.graph);
        // After `if test: return`, the test has failed.
        if let [only] = &branches[..] {
            self.assume(only.test);
            self.flow.narrowing = narrowing;
        }
    }

    fn cases(&mut self, choice: &'a ast::StmtMatch) {
        self.value(&choice.subject);
        let mut branches = Vec::new();
        for case in &choice.cases {
            let mark = self.scopes.mark();
            self.visit_pattern(&case.pattern);
            case.guard.iter().for_each(|guard| self.visit_expr(guard));
            self.branch(mark, NodeId::UNKNOWN, &case.body, &mut branches);
        }
        let takes_all =
            |case: &ast::MatchCase| case.guard.is_none() && case.pattern.is_irrefutable();
        if !choice.cases.iter().any(takes_all) {
            branches.push(Branch::empty(NodeId::UNKNOWN));
        }
        self.scopes.merge(&branches, &mut self.graph);
    }

    fn attempt(&mut self, attempt: &'a ast::StmtTry) {
        let outer = self.flow;
        let mark = self.scopes.mark();
        self.flow.is_guarded |= !attempt.handlers.is_empty();
        // Whoever catches a `TypeError` tries one signature, and then another.
        let catches_misfit = |ExceptHandler::ExceptHandler(handler): &ExceptHandler| {
            handler.type_.as_deref().is_some_and(|class| self.written(class).contains("TypeError"))
        };
        if attempt.handlers.iter().any(catches_misfit) {
            self.graph.module.failing.extend(attempt.body.iter().map(span));
        }
        let earlier_stars = self.graph.module.stars.len();
        self.block(&attempt.body);
        // `try: from a import *` may bring what the handlers fall back to.
        if let Some(&source) = self.graph.module.stars[earlier_stars..].last() {
            for ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
                for name in bound_in(&handler.body) {
                    let imported = self.attribute(source, name);
                    self.scopes.bind_import(name, imported);
                }
            }
        }
        self.flow = outer;
        let finished = self.scopes.undo(mark, NodeId::UNKNOWN);
        let mut branches = Vec::new();
        if !leaves(&attempt.body) {
            self.scopes.merge(std::slice::from_ref(&finished), &mut self.graph);
            self.branch(mark, NodeId::UNKNOWN, &attempt.orelse, &mut branches);
        }
        // A handler sees what the body bound, or what was there before.
        let interrupted = [finished, Branch::empty(NodeId::UNKNOWN)];
        for ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
            self.scopes.merge(&interrupted, &mut self.graph);
            let caught =
                handler.type_.as_ref().map_or(NodeId::UNKNOWN, |class| self.annotation(class));
            handler.name.iter().for_each(|name| self.scopes.bind(name, caught));
            self.branch(mark, NodeId::UNKNOWN, &handler.body, &mut branches);
        }
        // Even if every way leaves, `finally` runs.
        let ways = if branches.is_empty() { &interrupted[..] } else { &branches[..] };
        self.scopes.merge(ways, &mut self.graph);
        self.block(&attempt.finalbody);
    }

    fn for_loop(&mut self, repeat: &'a ast::StmtFor) {
        let iterable = self.value(&repeat.iter);
        let names = [bound_by(&repeat.target), bound_in(&repeat.body)].concat();
        let looped = self.scopes.begin_loop(names, &mut self.graph);
        let element = self.element(iterable);
        self.assign(&repeat.target, element);
        self.block(&repeat.body);
        self.scopes.end_loop(looped, &mut self.graph);
        self.optional(&repeat.orelse);
    }

    fn with(&mut self, with: &'a ast::StmtWith) {
        let was_guarded = self.flow.is_guarded;
        let mut expects_error = false;
        for item in &with.items {
            // `with pytest.raises(AttributeError):`
            expects_error |= self.expects_error(self.written(item));
            let manager = self.value(&item.context_expr);
            if let Some(target) = &item.optional_vars {
                let is_known = manager != NodeId::UNKNOWN && !self.graph.is_plain(manager);
                let entered = is_known.then(|| self.graph.node(Node::Entered(manager)));
                self.assign(target, entered.unwrap_or(NodeId::UNKNOWN));
            }
        }
        if expects_error {
            self.graph.module.failing.push(span(with));
        }
        self.flow.is_guarded |= expects_error;
        self.block(&with.body);
        self.flow.is_guarded = was_guarded;
    }

    fn finish(self) -> Facts {
        let Reader { mut facts, mut graph, scopes, probed, .. } = self;
        scopes.finish(&mut graph);
        let mut uses = std::mem::take(&mut graph.module.uses);
        let mut of_choices = Vec::new();
        uses.retain_mut(|used| {
            if probed.contains(&used.node) {
                used.presence = Presence::Tolerated;
            }
            if graph.may_be_native(used.node) || matches!(graph.get(used.node), Node::Parameter(..))
            {
                return true;
            }
            // A name that either of two imports may have bound is a use of each.
            for node in graph.alternatives(used.node) {
                if graph.may_be_native(node) {
                    let name = graph.module.last_name(node).unwrap_or(used.name);
                    of_choices.push(Use { node, name, ..*used });
                }
            }
            false
        });
        uses.append(&mut of_choices);
        uses.sort_by_key(|used| used.span);
        let mut module = graph.module;
        let names = graph.names.finish();
        module.uses = uses;
        module.handed_on.sort_unstable();
        module.handed_on.dedup();
        module.attributes.sort_unstable();
        module.attributes.dedup();
        module.annotated.sort_by_key(|(name, _)| &names[*name]);
        for body in &mut module.bodies {
            if let Body::Class(class) = body {
                class.stores.sort_by_key(|(name, _)| &names[*name]);
                class.fields.sort_by_key(|(name, _)| &names[*name]);
            }
        }
        module.shrink_to_fit();
        facts.callables.shrink_to_fit();
        Facts { python: module, names, ..facts }
    }
}
