//! Statements whose bodies may not run: branches, loops, `try` and `with`.

use super::bound_names::{bound_by, bound_in};
use super::reader::{Reader, span};
use super::scopes::Branch;
use crate::model::python::{Node, NodeId};
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, ExceptHandler, Stmt};

/// Whether a body never reaches its end.
fn leaves(body: &[Stmt]) -> bool {
    matches!(
        body.last(),
        Some(Stmt::Return(_) | Stmt::Raise(_) | Stmt::Continue(_) | Stmt::Break(_))
    )
}

impl<'a> Reader<'a> {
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
    pub fn optional(&mut self, body: &'a [Stmt]) {
        let mut branches = vec![Branch::empty(NodeId::UNKNOWN)];
        self.branch(self.scopes.mark(), NodeId::UNKNOWN, body, &mut branches);
        self.scopes.merge(&branches, &mut self.graph);
    }

    pub fn choice(&mut self, choice: &'a ast::StmtIf) {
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

    pub fn cases(&mut self, choice: &'a ast::StmtMatch) {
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

    pub fn attempt(&mut self, attempt: &'a ast::StmtTry) {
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

    pub fn for_loop(&mut self, repeat: &'a ast::StmtFor) {
        let iterable = self.value(&repeat.iter);
        let names = [bound_by(&repeat.target), bound_in(&repeat.body)].concat();
        let looped = self.scopes.begin_loop(names, &mut self.graph);
        let element = self.element(iterable);
        self.assign(&repeat.target, element);
        self.block(&repeat.body);
        self.scopes.end_loop(looped, &mut self.graph);
        self.optional(&repeat.orelse);
    }

    pub fn with(&mut self, with: &'a ast::StmtWith) {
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
}
