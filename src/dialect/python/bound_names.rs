//! The names that statements bind, found before the statements are read.

use ruff_python_ast::statement_visitor::{self, StatementVisitor};
use ruff_python_ast::{self as ast, ExceptHandler, Expr, Pattern, Stmt};
use rustc_hash::FxHashSet;

#[derive(Default)]
struct BoundNames<'a>(Vec<&'a str>);

/// The names that a body binds in its own scope. In a function they are local from its first line.
pub fn bound_in(body: &[Stmt]) -> Vec<&str> {
    let mut bound = BoundNames::default();
    bound.visit_body(body);
    bound.0
}

/// The names in `a` or `(a, *b)`.
pub fn bound_by(target: &Expr) -> Vec<&str> {
    let mut bound = BoundNames::default();
    bound.target(target);
    bound.0
}

/// The name that a pattern itself captures: `case x`, `case [*x]` or `case {**x}`.
pub fn captured(pattern: &Pattern) -> Option<&str> {
    match pattern {
        Pattern::MatchAs(ast::PatternMatchAs { name, .. })
        | Pattern::MatchStar(ast::PatternMatchStar { name, .. })
        | Pattern::MatchMapping(ast::PatternMatchMapping { rest: name, .. }) => name.as_deref(),
        _ => None,
    }
}

impl<'a> BoundNames<'a> {
    fn target(&mut self, target: &'a Expr) {
        match target {
            Expr::Name(name) => self.0.push(&name.id),
            Expr::Starred(starred) => self.target(&starred.value),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                elts.iter().for_each(|item| self.target(item));
            }
            _ => {}
        }
    }

    fn import(&mut self, alias: &'a ast::Alias) {
        let name = alias.asname.as_ref().unwrap_or(&alias.name);
        self.0.extend(name.split('.').next());
    }

    fn pattern(&mut self, pattern: &'a Pattern) {
        self.0.extend(captured(pattern));
        match pattern {
            Pattern::MatchSequence(ast::PatternMatchSequence { patterns, .. }) => {
                patterns.iter().for_each(|inner| self.pattern(inner));
            }
            Pattern::MatchOr(choice) => {
                choice.patterns.iter().for_each(|inner| self.pattern(inner))
            }
            Pattern::MatchMapping(map) => map.patterns.iter().for_each(|inner| self.pattern(inner)),
            Pattern::MatchClass(class) => {
                let keywords = class.arguments.keywords.iter().map(|keyword| &keyword.pattern);
                class
                    .arguments
                    .patterns
                    .iter()
                    .chain(keywords)
                    .for_each(|inner| self.pattern(inner));
            }
            Pattern::MatchAs(ast::PatternMatchAs { pattern: Some(inner), .. }) => {
                self.pattern(inner)
            }
            _ => {}
        }
    }
}

impl<'a> StatementVisitor<'a> for BoundNames<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(ast::StmtFunctionDef { name, .. })
            | Stmt::ClassDef(ast::StmtClassDef { name, .. }) => return self.0.push(name),
            Stmt::Assign(assign) => assign.targets.iter().for_each(|target| self.target(target)),
            Stmt::AnnAssign(ast::StmtAnnAssign { target, .. })
            | Stmt::AugAssign(ast::StmtAugAssign { target, .. })
            | Stmt::TypeAlias(ast::StmtTypeAlias { name: target, .. })
            | Stmt::For(ast::StmtFor { target, .. }) => self.target(target),
            Stmt::Import(import) => import.names.iter().for_each(|alias| self.import(alias)),
            Stmt::ImportFrom(import) => import.names.iter().for_each(|alias| self.import(alias)),
            Stmt::With(with) => {
                let targets = with.items.iter().filter_map(|item| item.optional_vars.as_deref());
                targets.for_each(|target| self.target(target));
            }
            Stmt::Try(attempt) => {
                for ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
                    self.0.extend(handler.name.as_deref());
                }
            }
            Stmt::Match(choice) => choice.cases.iter().for_each(|case| self.pattern(&case.pattern)),
            _ => {}
        }
        statement_visitor::walk_stmt(self, statement);
    }
}

#[derive(Default)]
struct OuterNames<'a>(FxHashSet<&'a str>);

impl<'a> StatementVisitor<'a> for OuterNames<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Global(global) => self.0.extend(global.names.iter().map(|name| name.as_str())),
            Stmt::Nonlocal(outer) => self.0.extend(outer.names.iter().map(|name| name.as_str())),
            _ => statement_visitor::walk_stmt(self, statement),
        }
    }
}

/// The names that some function declares `global` or `nonlocal`, and so may rebind at any time.
pub fn shared_in(body: &[Stmt]) -> FxHashSet<&str> {
    let mut shared = OuterNames::default();
    shared.visit_body(body);
    shared.0
}
