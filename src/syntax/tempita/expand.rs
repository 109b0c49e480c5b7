//! A template's parts, and the text that they make.

use super::interpret::Interpreter;
use crate::source::{Span, limits};
use crate::syntax::{Rewritten, python};
use ruff_python_ast::{Expr, Stmt};

enum TemplatePart {
    Text(Span),
    /// `{{name}}`
    Hole(Span, Option<Expr>),
    /// `{{py: names = ["a"]}}`
    Code(Vec<Stmt>),
    /// `{{for target in items}}`, as the Python loop of the same head.
    Loop(Vec<Stmt>, Vec<TemplatePart>),
    /// `{{if a}}`, each `{{elif b}}`, and `{{else}}`.
    Choice(Vec<Arm>),
}

struct Arm {
    test: Option<Expr>,
    body: Vec<TemplatePart>,
}

fn statements(code: &str) -> Result<Vec<Stmt>, String> {
    Ok(python::parse(code)?.into_syntax().body.into_iter().collect())
}

fn expression(code: &str) -> Result<Option<Expr>, String> {
    let first = statements(&format!("({code})"))?.into_iter().next();
    Ok(first.and_then(Stmt::expr_stmt).map(|statement| *statement.value))
}

/// The parts that are being read, and the loops and choices that are open around them.
#[derive(Default)]
struct Parser {
    parts: Vec<TemplatePart>,
    open: Vec<Vec<TemplatePart>>,
}

impl Parser {
    fn begin(&mut self, part: TemplatePart) -> Result<(), String> {
        if self.open.len() == limits::NESTING {
            return Err(limits::too_deep());
        }
        self.parts.push(part);
        self.open.push(std::mem::take(&mut self.parts));
        Ok(())
    }

    /// Gives what was read to the innermost loop or branch.
    fn end(&mut self) {
        let Some(outer) = self.open.pop() else { return };
        let inner = std::mem::replace(&mut self.parts, outer);
        match self.parts.last_mut() {
            Some(TemplatePart::Loop(_, body)) => *body = inner,
            Some(TemplatePart::Choice(branches)) => {
                if let Some(last) = branches.last_mut() {
                    last.body = inner;
                }
            }
            _ => {}
        }
    }

    /// Reads what stands between `{{` and `}}`.
    fn directive(&mut self, inside: &str, span: Span) -> Result<(), String> {
        let inside = inside.trim();
        let (word, rest) =
            inside.split_at(inside.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(inside.len()));
        let is_word = rest.is_empty() || rest.starts_with([' ', '\t', '\n', '\r', ':', '(']);
        let head = rest.trim_end_matches(':');
        match if is_word { word } else { "" } {
            "py" | "default" => self
                .parts
                .push(TemplatePart::Code(statements(rest.trim_start_matches(':').trim_start())?)),
            "for" => {
                let head = head.replace(['\n', '\r'], " ");
                self.begin(TemplatePart::Loop(
                    statements(&format!("for{head}: pass"))?,
                    Vec::new(),
                ))?;
            }
            "if" => self.begin(TemplatePart::Choice(vec![Arm {
                test: expression(head)?,
                body: Vec::new(),
            }]))?,
            "elif" | "else" => {
                self.end();
                if let Some(TemplatePart::Choice(branches)) = self.parts.last_mut() {
                    let test = if word == "elif" { expression(head)? } else { None };
                    branches.push(Arm { test, body: Vec::new() });
                    self.open.push(std::mem::take(&mut self.parts));
                }
            }
            "endfor" | "endif" => self.end(),
            _ if inside.starts_with('#') => {}
            _ => self.parts.push(TemplatePart::Hole(span, expression(inside)?)),
        }
        Ok(())
    }
}

fn parse(text: &str) -> Result<Vec<TemplatePart>, String> {
    let mut parser = Parser::default();
    let mut done = 0;
    while let Some(open) = text[done..].find("{{").map(|at| done + at)
        && let Some(close) = text[open..].find("}}").map(|at| open + at)
    {
        parser.parts.push(TemplatePart::Text(Span::new(done, open)));
        done = close + 2;
        parser.directive(&text[open + 2..close], Span::new(open, done))?;
    }
    parser.parts.push(TemplatePart::Text(Span::new(done, text.len())));
    while !parser.open.is_empty() {
        parser.end();
    }
    Ok(parser.parts)
}

struct Filler<'a> {
    text: &'a str,
    interpreter: Interpreter<'a>,
    made: Rewritten,
}

impl<'a> Filler<'a> {
    fn fill(&mut self, parts: &'a [TemplatePart]) -> Result<(), String> {
        for part in parts {
            if !self.interpreter.spend(1) || self.made.text.len() > limits::FILE_BYTES {
                return Err("is a template that exceeds the limit on its expansion".to_owned());
            }
            match part {
                TemplatePart::Text(span) => self.made.copy(self.text, *span),
                TemplatePart::Hole(span, value) => {
                    let shown =
                        value.as_ref().and_then(|value| self.interpreter.value(value).shown());
                    self.made.replace(*span, shown.as_deref().unwrap_or(UNKNOWN));
                }
                TemplatePart::Code(code) => self.interpreter.run(code),
                TemplatePart::Loop(head, body) => {
                    let Some(Stmt::For(head)) = head.first() else { continue };
                    for item in self.interpreter.value(&head.iter).items() {
                        self.interpreter.bind(&head.target, item);
                        self.fill(body)?;
                    }
                }
                TemplatePart::Choice(branches) => {
                    if let Some(taken) =
                        branches.iter().find(|it| self.interpreter.may_hold(it.test.as_ref()))
                    {
                        self.fill(&taken.body)?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// What stands for a value that is not known. It can be a part of any name.
pub const UNKNOWN: &str = "__unknown__";

pub fn expand(text: &str) -> Result<Rewritten, String> {
    let parts = parse(text)?;
    let mut filler =
        Filler { text, interpreter: Interpreter::default(), made: Rewritten::default() };
    filler.fill(&parts)?;
    Ok(filler.made)
}
