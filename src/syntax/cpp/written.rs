//! Macros that write functions, or put the names of functions together.
//!
//! What any other macro calls can be read from its `#define`. These have to be expanded.

use super::is_keyword;
use crate::source::is_macro_like;
use crate::syntax::{Token, TokenKind};
use std::ops::Range;

/// A name that a macro puts together, by the parts that the macro itself supplies: `c_` and `_f32`
/// for `c_##name##_f32`.
#[derive(Clone, Debug)]
pub struct Paste(Box<[Box<str>]>);

impl Paste {
    pub fn may_make(&self, name: &str) -> bool {
        self.0.iter().all(|part| name.contains(&**part))
    }
}

/// The tokens after `#define`, of a macro that has parameters.
pub struct Template<'t, 'a> {
    parameters: &'t [Token<'a>],
    body: &'t [Token<'a>],
}

/// A name in a macro's body that depends on an argument.
struct PastedName {
    tokens: Range<usize>,
    /// It is more than one argument as it is.
    is_joined: bool,
    is_in_block: bool,
}

impl<'t, 'a> Template<'t, 'a> {
    pub fn new(line: &'t [Token<'a>]) -> Option<Self> {
        if line.get(1).is_none_or(|open| open.text != "(" || open.spaced) {
            return None;
        }
        let close = line.iter().position(|token| token.text == ")")?;
        Some(Template { parameters: &line[2..close], body: &line[close + 1..] })
    }

    fn text(&self, at: usize) -> &'a str {
        self.body.get(at).map_or("", |token| token.text)
    }

    fn is_parameter(&self, token: &Token) -> bool {
        token.is_word() && self.parameters.iter().any(|it| it.text == token.text)
    }

    /// The token after the parentheses that open at `open`.
    fn after_list(&self, open: usize) -> usize {
        let mut depth = 0;
        let closes = |token: &Token| {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            depth == 0
        };
        self.body[open..].iter().position(closes).map_or(self.body.len(), |n| open + n + 1)
    }

    /// Each `name`, `name##_kernel` and, before a list, `JOIN(name, _kernel)`.
    fn names(&self) -> Vec<PastedName> {
        let mut names = Vec::new();
        let mut at = 0;
        let mut depth = 0;
        while let Some(token) = self.body.get(at) {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            let mut end = at + 1;
            while token.is_word() && self.text(end) == "##" && end + 1 < self.body.len() {
                end += 2;
            }
            let next = end;
            let may_name = depth == 0 && is_macro_like(token.text) && !self.is_parameter(token);
            if may_name && self.text(end) == "(" && self.text(self.after_list(end)) == "(" {
                end = self.after_list(end);
            }
            if self.body[at..end].iter().any(|token| self.is_parameter(token)) {
                names.push(PastedName {
                    tokens: at..end,
                    is_joined: end > at + 1,
                    is_in_block: depth > 0,
                });
            }
            at = next;
        }
        names
    }

    fn own_parts(&self, name: &PastedName) -> impl Iterator<Item = &'a str> {
        let is_call = self.text(name.tokens.start + 1) == "(";
        let is_part = move |token: &&Token| {
            matches!(token.kind, TokenKind::Word | TokenKind::Number)
                && !self.is_parameter(token)
                && !(is_call && is_macro_like(token.text))
        };
        self.body[name.tokens.clone()].iter().filter(is_part).map(|token| token.text)
    }

    fn is_applied(&self, name: &PastedName) -> bool {
        matches!(self.text(name.tokens.end), "(" | "<" | "<<<")
    }

    /// Whether a joined name may be a function's. `CALL_##kind(x)` is a macro's.
    fn is_joined_function(&self, name: &PastedName) -> bool {
        let has_lower_case = self.own_parts(name).any(|part| part.contains(char::is_lowercase));
        let has_capitals = self.own_parts(name).any(is_macro_like);
        name.is_joined && (has_lower_case || (self.is_applied(name) && !has_capitals))
    }

    fn follows_type(&self, name: &PastedName) -> bool {
        let Some(before) = self.body.get(name.tokens.start.wrapping_sub(1)) else { return false };
        matches!(before.text, "*" | "&" | ">")
            || (before.is_word() && !matches!(before.text, "return" | "else" | "new" | "throw"))
    }

    /// Whether a name is in the head of a function.
    fn is_head(&self, name: &PastedName) -> bool {
        if self.text(name.tokens.end) != "(" {
            return false;
        }
        let is_named_by_macro = self.text(name.tokens.start + 1) == "(";
        let is_qualified = self.text(name.tokens.start.wrapping_sub(1)) == "::";
        match self.text(self.after_list(name.tokens.end)) {
            // `void name(int n) {`
            "{" | "const" | "noexcept" => {
                self.follows_type(name) || is_qualified || is_named_by_macro
            }
            // `Registrar name(#name);` makes a variable.
            _ if self.text(name.tokens.end + 1).starts_with(['#', '"']) => false,
            // `__global__ void name(int n)`, where the macro's caller adds the rest. With a joined
            // name and no qualifier it opens a section, such as a test.
            "" | ";" if !name.is_in_block && self.follows_type(name) => {
                let before = &self.body[..name.tokens.start];
                let qualifies = |token: &Token| token.is_word() && !is_keyword(token.text);
                !name.is_joined
                    || before.first().is_some_and(|t| t.text == "extern" || qualifies(t))
            }
            _ => false,
        }
    }

    /// Whether a name is that of a table which the macro fills, as in `Kernel row_##n[] = {…}`, or is all
    /// that the macro stands for, as an entry of another table may be.
    fn is_table(&self, name: &PastedName) -> bool {
        let after = [0, 1, 2].map(|number| self.text(name.tokens.end + number));
        after == ["[", "]", "="] || name.tokens == (0..self.body.len())
    }

    /// Whether the macro defines a function, or joins the name of one that it uses.
    pub fn writes_code(&self) -> bool {
        self.names().iter().any(|name| {
            let is_called = self.is_applied(name) && !self.follows_type(name);
            // `LAUNCH(name##_kernel)`
            let is_kernel = || self.own_parts(name).any(|p| p.to_lowercase().contains("kernel"));
            let is_pasted = self.text(name.tokens.start + 1) == "##";
            let has_block = self.text(name.tokens.end) == "("
                && self.text(self.after_list(name.tokens.end)) == "{";
            self.is_head(name)
                || (is_pasted
                    && self.is_joined_function(name)
                    && ((is_called && !has_block) || is_kernel() || self.is_table(name)))
        })
    }

    /// The names that it joins, and that may be those of functions.
    pub fn pastes(&self) -> Vec<Paste> {
        // Every `#define` of a tree is asked, and few join anything.
        let may_join =
            |at: usize| self.text(at) == "##" || (self.text(at), self.text(at + 1)) == (")", "(");
        if !(0..self.body.len()).any(may_join) {
            return Vec::new();
        }
        let mut names = self.names();
        names.retain(|name| self.is_joined_function(name));
        names.iter().map(|name| Paste(self.own_parts(name).map(Box::from).collect())).collect()
    }
}
