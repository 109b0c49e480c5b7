//! Block scope: lambdas, and which declaration a local name means.

use super::{Head, Outline, is_keyword};
use crate::source::is_macro_like;
use crate::syntax::Code;
use rustc_hash::{FxHashMap, FxHashSet};

/// Tokens between a lambda's parameters and its body, such as `mutable -> std::vector<int>`.
const LAMBDA_HEAD: usize = 64;

/// `[captures](parameters) -> Result { body }`, by its tokens.
#[derive(Clone, Copy)]
pub struct Lambda {
    pub start: usize,
    /// The parameters' opening parenthesis.
    pub open: Option<usize>,
    /// The body's opening brace.
    pub body: usize,
}

impl Lambda {
    /// The lambda whose `[` is at `at`, unless that is a subscript or an attribute.
    pub fn at(code: &Code, at: usize) -> Option<Lambda> {
        let before = code.before(at, 1);
        let is_subscript = matches!(before, "]" | "[" | ">")
            || (before != "return" && code.word(at.wrapping_sub(1)).is_some());
        if !code.is(at, "[") || is_subscript || code.is(at + 1, "[") {
            return None;
        }
        let mut next = code.after_angles(code.next(at));
        let open = code.is(next, "(").then_some(next);
        for _ in 0..LAMBDA_HEAD {
            match code.text(next) {
                "{" => return Some(Lambda { start: at, open, body: next }),
                "" | ";" | "," | ")" | "]" | "}" | "=" | "." => return None,
                _ if code.word(next).is_some() => next = code.after_angles(next + 1),
                _ => next = code.next(next),
            }
        }
        None
    }
}

struct LocalDeclaration {
    token: usize,
    /// One past the last token that sees it.
    end: usize,
    /// The earlier declaration of the same name that it hides, by its position in the same list.
    hides: Option<usize>,
}

/// A file's local variables and parameters.
#[derive(Default)]
pub struct Locals<'a> {
    /// In the order of the text.
    by_name: FxHashMap<&'a str, Vec<LocalDeclaration>>,
    /// In the order of the text.
    pub lambdas: Vec<Lambda>,
}

/// Whether a word starts a statement that declares nothing.
#[rustfmt::skip]
fn is_statement(word: &str) -> bool {
    matches!(word,
        "return" | "else" | "do" | "case" | "goto" | "throw" | "new" | "delete" | "using"
        | "namespace" | "typedef" | "template" | "co_return" | "co_await" | "co_yield" | "not"
        | "if" | "for" | "while" | "switch" | "sizeof" | "public" | "private" | "protected")
}

/// The first name that the statement at `start` declares: `b` in `const A<int>& b = c;`.
fn first_declared(code: &Code, start: usize) -> Option<usize> {
    let mut at = start;
    let mut has_type = false;
    loop {
        let text = code.text(at);
        if matches!(text, "*" | "&" | "&&") && has_type {
            at += 1;
            continue;
        }
        if is_statement(text) {
            return None;
        }
        let last = code.path_end(at)?;
        let ends_name = matches!(code.text(at + 1), "=" | ";" | "," | "(" | "{" | "[" | ":");
        if has_type && last == at && ends_name && !is_keyword(text) {
            return Some(at);
        }
        at = if text == "decltype" { code.next(at + 1) } else { code.after_angles(last + 1) };
        // In `PRAGMA_UNROLL f(x);` the first word is no type.
        let is_bare_macro = is_macro_like(text) && code.is(at + 1, "(") && text.contains('_');
        has_type |= !is_bare_macro && !matches!(text, "const" | "static" | "struct" | "class");
    }
}

impl<'a> Locals<'a> {
    pub fn new(code: &Code<'a>, outline: &Outline) -> Locals<'a> {
        let mut locals = Locals::default();
        let scope_ends: FxHashSet<usize> =
            outline.scopes.iter().skip(1).map(|scope| scope.tokens.end).collect();
        let mut heads = outline.heads.iter().filter(|head| head.body.is_some()).peekable();
        // Where each open block ends. Namespaces and classes are no blocks.
        let mut blocks: Vec<usize> = Vec::new();
        for at in 0..code.end() {
            while blocks.last().is_some_and(|end| *end <= at) {
                blocks.pop();
            }
            while let Some(head) = heads.next_if(|head| head.open <= at) {
                locals.parameters(code, head);
            }
            match code.text(at) {
                "{" if !scope_ends.contains(&code.next(at)) => {
                    blocks.push(code.next(at));
                    locals.statement(code, at + 1, code.next(at));
                }
                ";" | "}" | ":" => {
                    if let Some(&end) = blocks.last() {
                        // A closing brace is still inside the block that it ends.
                        let outer = blocks.iter().rev().find(|end| **end > at + 1);
                        locals.statement(code, at + 1, outer.copied().unwrap_or(end));
                    }
                }
                // `for (int i = 0; …) { … }`: the variable lasts as long as the statement.
                "(" if matches!(code.before(at, 1), "for" | "if" | "while" | "switch") => {
                    let after = code.next(at);
                    let outer = blocks.last().copied().unwrap_or(after);
                    let end = if code.is(after, "{") { code.next(after) } else { outer };
                    if first_declared(code, at + 1).is_some_and(|name| !code.is(name + 1, "(")) {
                        locals.statement(code, at + 1, end);
                    }
                }
                "[" => locals.lambda(code, at),
                _ => {}
            }
        }
        locals
    }

    fn lambda(&mut self, code: &Code<'a>, at: usize) {
        let Some(lambda) = Lambda::at(code, at) else { return };
        let names = lambda.open.map(|open| Head::parameter_names(code, open));
        for name in names.into_iter().flatten().flatten() {
            self.declare(code, name, code.next(lambda.body));
        }
        self.lambdas.push(lambda);
    }

    fn parameters(&mut self, code: &Code<'a>, head: &Head) {
        let is_macro = is_macro_like(code.text(head.name));
        for range in code.arguments(head.open) {
            // A macro with a block may declare any of its arguments, as in `NB_MODULE(name, m) {`.
            let is_bare = is_macro && range.len() == 1 && code.word(range.start).is_some();
            let name = if is_bare { Some(range.start) } else { Head::parameter_name(code, range) };
            if let Some(name) = name {
                self.declare(code, name, head.end);
            }
        }
    }

    fn statement(&mut self, code: &Code<'a>, start: usize, end: usize) {
        let Some(first) = first_declared(code, start) else { return };
        self.declare(code, first, end);
        // `int a = 1, *b;`
        let mut at = first + 1;
        while at < end && !matches!(code.text(at), ";" | ")" | "}" | ":") {
            if code.is(at, ",") {
                let name = (at + 1..end).find(|&name| !matches!(code.text(name), "*" | "&"));
                if let Some(name) = name.filter(|&name| code.word(name).is_some()) {
                    self.declare(code, name, end);
                }
            }
            at = if code.word(at).is_some() { code.after_angles(at + 1) } else { code.next(at) };
        }
    }

    fn declare(&mut self, code: &Code<'a>, token: usize, end: usize) {
        let declarations = self.by_name.entry(code.text(token)).or_default();
        if declarations.last().is_none_or(|last| last.token < token) {
            let hides = visible(declarations, token);
            declarations.push(LocalDeclaration { token, end, hides });
        }
    }

    /// The token that declares the local variable at `at`, which may be `at` itself.
    pub fn declaration(&self, code: &Code, at: usize) -> Option<usize> {
        let is_qualified = matches!(code.before(at, 1), "." | "->" | "::") || code.is(at + 1, "::");
        if is_qualified {
            return None;
        }
        let declarations = self.by_name.get(code.text(at))?;
        Some(declarations[visible(declarations, at)?].token)
    }
}

/// The position of the declaration that is in force at a token.
fn visible(declarations: &[LocalDeclaration], at: usize) -> Option<usize> {
    let mut position = declarations.partition_point(|other| other.token <= at).checked_sub(1)?;
    while declarations[position].end <= at {
        position = declarations[position].hides?;
    }
    Some(position)
}
