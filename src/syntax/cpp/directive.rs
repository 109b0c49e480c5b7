//! Directives. With no build, every `#if` branch counts, except those that `#if 0` and `#if 1`
//! rule out.

use super::lexer::lex_from;
use super::{Paste, Template, render};
use crate::model::Label;
use crate::source::{Span, limits};
use crate::syntax::tables::{Shortener, comma_after_numbers};
use crate::syntax::{Token, TokenKind};
use std::rc::Rc;

/// One `#define`.
#[derive(Debug)]
pub struct Define<'a> {
    pub name: Token<'a>,
    /// The last one is `__VA_ARGS__`, or the name that stands for it, if the macro is variadic.
    pub parameters: Option<Vec<&'a str>>,
    pub variadic: bool,
    pub body: Vec<Token<'a>>,
    /// The names of functions that it may put together.
    pub pastes: Vec<Paste>,
    /// From the name to the end of the body.
    pub span: Span,
    /// The `#if` branches around it, from the outermost.
    pub(super) branches: Vec<u32>,
}

impl<'a> Define<'a> {
    /// Whether it stands for a part of a statement, such as a number, a type or an attribute.
    pub(super) fn is_expression(&self) -> bool {
        !self.variadic && !self.body.iter().any(|token| matches!(token.text, ";" | "{" | "}"))
    }

    /// Reads the tokens after `#define`.
    pub fn new(line: &[Token<'a>], branches: Vec<u32>) -> Option<Define<'a>> {
        let (name, mut body) = line.split_first().filter(|(name, _)| name.is_word())?;
        let mut parameters = None;
        let mut variadic = false;
        if body.first().is_some_and(|open| open.text == "(" && !open.spaced) {
            let close = body.iter().position(|token| token.text == ")")?;
            let mut names: Vec<&str> = body[..close]
                .iter()
                .filter(|token| token.is_word())
                .map(|token| token.text)
                .collect();
            variadic = body[close - 1].text == "...";
            if variadic && !body[close - 2].is_word() {
                names.push("__VA_ARGS__");
            }
            (parameters, body) = (Some(names), &body[close + 1..]);
        }
        let span = name.span.join(line.last()?.span);
        let pastes = Template::new(line).map(|template| template.pastes()).unwrap_or_default();
        let body = body.to_vec();
        Some(Define { name: *name, parameters, variadic, body, pastes, span, branches })
    }
}

pub(super) enum Directive<'a> {
    Define(Rc<Define<'a>>),
    Undefine(&'a str),
    PushMacro(&'a str),
    PopMacro(&'a str),
    Include(&'a str),
}

/// A file's live tokens. A marker stands where each directive does; its `step` is the directive's
/// number.
#[derive(Default)]
pub(super) struct Lines<'a> {
    pub tokens: Vec<Token<'a>>,
    pub directives: Vec<Directive<'a>>,
    /// The offset from which each branch number holds.
    pub branches: Vec<(u32, u32)>,
    pub labels: Vec<Label>,
    open: Vec<Conditional>,
}

struct Conditional {
    branch: u32,
    /// Where the branch starts, and its condition; none for a header's guard.
    offset: u32,
    condition: Option<String>,
    /// The branch's first token.
    start: usize,
    is_live: bool,
    /// An earlier branch is always taken, or the whole conditional is in dead code.
    is_decided: bool,
    /// An earlier branch left a bracket unmatched.
    is_uneven: bool,
}

impl<'a> Lines<'a> {
    pub fn read(text: &'a str) -> Result<Lines<'a>, String> {
        let mut lines = Lines { tokens: Vec::with_capacity(text.len() / 6), ..Lines::default() };
        let mut tokens = lex_from(text, 0).peekable();
        let mut line = Vec::new();
        let mut tables = Shortener::default();
        while let Some((token, first)) = tokens.next() {
            if first && token.text == "#" {
                line.clear();
                line.extend(
                    std::iter::from_fn(|| tokens.next_if(|(_, first)| !first))
                        .map(|(token, _)| token),
                );
                lines.directive(text, &line);
                tables = Shortener::default();
                if lines.open.len() > limits::NESTING {
                    return Err(limits::too_deep());
                }
            } else if lines.is_live() {
                tables.push(&mut lines.tokens, token);
                if tables.drops_after(&token) {
                    let comma = token.span.start as usize;
                    let last = comma_after_numbers(text.as_bytes(), comma);
                    if last > comma {
                        tokens = lex_from(text, last).peekable();
                    }
                }
            }
        }
        Ok(lines)
    }

    fn is_live(&self) -> bool {
        self.open.last().is_none_or(|conditional| conditional.is_live)
    }

    fn directive(&mut self, text: &'a str, line: &[Token<'a>]) {
        let Some((name, rest)) = line.split_first() else { return };
        let directive = match name.text {
            "if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                return self.branch(name, rest);
            }
            _ if !self.is_live() => None,
            "define" => {
                let branches = self.open.iter().map(|conditional| conditional.branch).collect();
                // `#ifndef BLUR_H`, then `#define BLUR_H`
                if let (Some(guard), Some(name)) = (self.open.last_mut(), rest.first())
                    && guard.condition == Some(format!("!defined({})", name.text))
                {
                    guard.condition = None;
                }
                Define::new(rest, branches).map(|define| Directive::Define(Rc::new(define)))
            }
            "undef" => rest.first().map(|name| Directive::Undefine(name.text)),
            // `#pragma push_macro("NAME")`
            "pragma" => match rest {
                [verb, _, name, ..] if verb.text == "push_macro" => {
                    Some(Directive::PushMacro(name.text.trim_matches('"')))
                }
                [verb, _, name, ..] if verb.text == "pop_macro" => {
                    Some(Directive::PopMacro(name.text.trim_matches('"')))
                }
                _ => None,
            },
            "include" | "import" => rest.first().zip(rest.last()).map(|(first, last)| {
                Directive::Include(
                    first.span.join(last.span).of(text).trim_matches(['"', '<', '>']),
                )
            }),
            _ => None,
        };
        if let Some(directive) = directive {
            let marker = Token::new(TokenKind::Marker, "#", name.span, true);
            self.tokens.push(Token { step: self.directives.len() as u32, ..marker });
            self.directives.push(directive);
        }
    }

    fn branch(&mut self, name: &Token, condition: &[Token]) {
        let stated = render(condition);
        let mut label = match name.text {
            "ifdef" | "elifdef" => Some(format!("defined({stated})")),
            "ifndef" | "elifndef" => Some(format!("!defined({stated})")),
            _ => Some(stated),
        };
        let (is_decided, is_uneven) = if name.text.starts_with("if") {
            (!self.is_live(), false)
        } else {
            let Some(ended) = self.open.pop() else { return };
            if name.text == "else" {
                label = ended.condition.as_deref().map(negated);
            }
            if let Some(text) = ended.condition
                && self.tokens.len() > ended.start
            {
                let span = Span { start: ended.offset, end: name.span.start };
                self.labels.push(Label { span, text });
            }
            // Two branches may each open the same function; the second brace must not count.
            let unmatched = if name.text != "endif" || ended.is_uneven {
                self.unmatched(ended.start)
            } else {
                Vec::new()
            };
            if ended.is_uneven {
                for &at in &unmatched {
                    self.tokens[at] =
                        Token::new(TokenKind::Punctuation, ";", Span::default(), false);
                }
            }
            (ended.is_decided, ended.is_uneven || !unmatched.is_empty())
        };
        if name.text != "endif" {
            let words: Vec<&str> = condition
                .iter()
                .map(|token| token.text)
                .filter(|text| !matches!(*text, "(" | ")"))
                .collect();
            let never = matches!(words[..], ["0" | "false"])
                || (words.starts_with(&["0", "&&"]) && !words.contains(&"||"));
            self.open.push(Conditional {
                branch: self.branches.len() as u32 + 1,
                offset: name.span.start,
                condition: label,
                start: self.tokens.len(),
                is_live: !is_decided && !never,
                is_decided: is_decided || matches!(words[..], ["1" | "true"]),
                is_uneven,
            });
        }
        self.branches
            .push((name.span.start, self.open.last().map_or(0, |conditional| conditional.branch)));
    }

    fn unmatched(&self, start: usize) -> Vec<usize> {
        let mut open = Vec::new();
        let mut stray = Vec::new();
        for (at, token) in self.tokens.iter().enumerate().skip(start) {
            match token.text {
                "{" | "(" => open.push(at),
                "}" | ")" if open.pop().is_none() => stray.push(at),
                _ => {}
            }
        }
        [stray, open].concat()
    }
}

/// The condition of the `#else` that follows a branch.
fn negated(condition: &str) -> String {
    if condition.contains(' ') {
        return format!("!({condition})");
    }
    condition.strip_prefix('!').map_or_else(|| format!("!{condition}"), str::to_owned)
}

/// The live `#define`s of a file, in order.
pub fn definitions(text: &str) -> Vec<Rc<Define<'_>>> {
    let directives = Lines::read(text).map(|lines| lines.directives).unwrap_or_default();
    directives
        .into_iter()
        .filter_map(
            |directive| if let Directive::Define(define) = directive { Some(define) } else { None },
        )
        .collect()
}
