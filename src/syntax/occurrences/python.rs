//! The parts of words in Python and Cython, by the syntax tree.

use super::{Access, Occurrences, Part, Scope, ScopeKind};
use crate::source::Span;
use crate::syntax::{TokenKind, cython, python};
use ruff_python_ast::token::TokenKind as PythonToken;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, ExceptHandler, Expr, ExprContext, Identifier, Pattern, Stmt};
use ruff_text_size::{Ranged, TextRange};

pub fn label(text: &str, word: &str, all: &mut Occurrences) {
    let Ok(parsed) = python::parse(text) else { return };
    for token in parsed.tokens().iter() {
        let part = match token.kind() {
            // `# type: Pot` is read by type checkers.
            PythonToken::Comment if !text[token.range()].starts_with("# type:") => Part::Prose,
            PythonToken::String | PythonToken::FStringMiddle | PythonToken::TStringMiddle => {
                Part::Text
            }
            _ => continue,
        };
        all.label(span(token.range()), part);
    }
    Labeller::run(&parsed.syntax().body, word, &span, all);
}

pub fn label_cython(text: &str, word: &str, all: &mut Occurrences) {
    let Ok(lowered) = cython::lower(text) else { return };
    let Ok(parsed) = python::parse(&lowered.python.text) else { return };
    all.label(Span::new(0, text.len()), Part::Prose);
    let label_line = |line: cython::Line| {
        for token in line.tokens {
            all.label(
                token.span,
                if token.kind == TokenKind::Text { Part::Text } else { Part::Unread },
            );
        }
        Ok(())
    };
    if cython::each_line(text, label_line).is_ok() {
        Labeller::run(
            &parsed.syntax().body,
            word,
            &|range| lowered.python.origin(span(range)),
            all,
        );
    }
}

fn span(range: TextRange) -> Span {
    Span { start: range.start().into(), end: range.end().into() }
}

struct Labeller<'l> {
    word: &'l str,
    /// Where the file has a range of the text that was parsed.
    origin: &'l dyn Fn(TextRange) -> Span,
    scope: Scope,
    all: &'l mut Occurrences,
}

impl Labeller<'_> {
    fn run(body: &[Stmt], word: &str, origin: &dyn Fn(TextRange) -> Span, all: &mut Occurrences) {
        let scope = Scope { kind: ScopeKind::Module, extent: Span { start: 0, end: u32::MAX } };
        let mut labeller = Labeller { word, origin, scope, all };
        labeller.docstring(body);
        labeller.visit_body(body);
    }

    fn label(&mut self, ranged: &impl Ranged, part: Part) {
        self.all.label((self.origin)(ranged.range()), part);
    }

    fn name(&mut self, name: &Identifier, part: Part) {
        if name.as_str() == self.word {
            self.label(name, part);
        }
    }

    fn variable(&mut self, name: &Identifier, access: Access) {
        self.name(name, Part::Variable(access, self.scope));
    }

    /// doctest runs what follows `>>>`, so such a docstring is more than prose.
    fn docstring(&mut self, body: &[Stmt]) {
        if let Some(Stmt::Expr(first)) = body.first()
            && let Expr::StringLiteral(text) = &*first.value
            && !text.value.to_str().contains(">>>")
        {
            self.label(text, Part::Prose);
        }
    }

    fn within(&mut self, kind: ScopeKind, ranged: &impl Ranged, visit: impl FnOnce(&mut Self)) {
        let inner = Scope { kind, extent: (self.origin)(ranged.range()) };
        let outer = std::mem::replace(&mut self.scope, inner);
        visit(self);
        self.scope = outer;
    }
}

impl<'a> Visitor<'a> for Labeller<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => {
                self.variable(&function.name, Access::Bound);
                self.docstring(&function.body);
                let walk = |inner: &mut Self| visitor::walk_stmt(inner, statement);
                return self.within(ScopeKind::Function, function, walk);
            }
            Stmt::ClassDef(class) => {
                self.variable(&class.name, Access::Bound);
                self.docstring(&class.body);
                let kind = ScopeKind::Class((self.origin)(class.name.range()));
                return self.within(kind, class, |inner| visitor::walk_stmt(inner, statement));
            }
            Stmt::Import(import) => {
                for alias in &import.names {
                    self.label(&alias.name, Part::ModulePath);
                    // `import a.b` binds `a`.
                    match &alias.asname {
                        Some(name) => self.variable(name, Access::Bound),
                        None if alias.name.split('.').next() == Some(self.word) => {
                            self.label(&alias.name, Part::Variable(Access::Bound, self.scope));
                        }
                        None => {}
                    }
                }
            }
            Stmt::ImportFrom(import) => {
                import.module.iter().for_each(|path| self.label(path, Part::ModulePath));
                for alias in &import.names {
                    if let Some(name) = &alias.asname {
                        self.name(&alias.name, Part::Renamed);
                        self.variable(name, Access::Bound);
                    } else {
                        self.variable(&alias.name, Access::Imported);
                    }
                }
            }
            Stmt::Global(ast::StmtGlobal { names, .. })
            | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                names.iter().for_each(|name| self.variable(name, Access::Shared));
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.id == self.word => {
                // `del a` makes `a` a variable of its scope, as an assignment does.
                let access =
                    if name.ctx == ExprContext::Load { Access::Read } else { Access::Bound };
                self.label(name, Part::Variable(access, self.scope));
            }
            Expr::Attribute(attribute) => self.name(&attribute.attr, Part::Attribute),
            Expr::Lambda(_)
            | Expr::ListComp(_)
            | Expr::SetComp(_)
            | Expr::DictComp(_)
            | Expr::Generator(_) => {
                let walk = |inner: &mut Self| visitor::walk_expr(inner, expression);
                return self.within(ScopeKind::Function, expression, walk);
            }
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }

    fn visit_parameter(&mut self, parameter: &'a ast::Parameter) {
        self.variable(&parameter.name, Access::Bound);
        visitor::walk_parameter(self, parameter);
    }

    fn visit_keyword(&mut self, keyword: &'a ast::Keyword) {
        keyword.arg.iter().for_each(|name| self.name(name, Part::Keyword));
        visitor::walk_keyword(self, keyword);
    }

    fn visit_pattern_keyword(&mut self, keyword: &'a ast::PatternKeyword) {
        self.name(&keyword.attr, Part::Keyword);
        visitor::walk_pattern_keyword(self, keyword);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        if let Pattern::MatchAs(ast::PatternMatchAs { name: Some(name), .. })
        | Pattern::MatchStar(ast::PatternMatchStar { name: Some(name), .. })
        | Pattern::MatchMapping(ast::PatternMatchMapping { rest: Some(name), .. }) = pattern
        {
            self.variable(name, Access::Bound);
        }
        visitor::walk_pattern(self, pattern);
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        clause.name.iter().for_each(|name| self.variable(name, Access::Bound));
        visitor::walk_except_handler(self, handler);
    }
}
