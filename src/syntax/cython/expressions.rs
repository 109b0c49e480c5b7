//! Copying tokens, without what only Cython has in an expression.

use crate::source::Span;
use crate::syntax::{Code, Rewritten, TokenKind};
use std::ops::Range;

/// The function that a cast becomes: `__cast__(Box, x)` for `<Box>x`.
pub const CAST: &str = "__cast__";
/// Tokens of a cast's type, with each bracket as one.
const LONGEST_CAST: usize = 32;

/// One line, and the text that it is added to.
pub struct Writer<'w, 'a> {
    pub source: &'a str,
    pub code: &'w Code<'a>,
    pub made: &'w mut Rewritten,
}

#[rustfmt::skip]
fn is_operator(word: &str) -> bool {
    matches!(word,
        "and" | "or" | "not" | "in" | "is" | "if" | "elif" | "else" | "while" | "return" | "yield"
        | "assert" | "raise" | "from" | "await" | "del" | "with")
}

impl Writer<'_, '_> {
    pub fn insert(&mut self, text: &str) {
        self.made.insert(text);
    }

    pub fn span(&self, tokens: Range<usize>) -> Span {
        match self.code.slice(tokens) {
            all @ [first, ..] => first.span.join(all[all.len() - 1].span),
            [] => Span::default(),
        }
    }

    pub fn copy(&mut self, tokens: Range<usize>) {
        self.made.copy(self.source, self.span(tokens));
    }

    pub fn replace(&mut self, token: usize, text: &str) {
        self.made.replace(self.span(token..token + 1), text);
    }

    /// Whether an operand ends before `at`, so that a `<` or an `&` there stands between two.
    fn follows_operand(&self, at: usize) -> bool {
        let Some(before) = self.code.tokens.get(at.wrapping_sub(1)) else { return false };
        match before.kind {
            TokenKind::Word => !is_operator(before.text),
            TokenKind::Punctuation => matches!(before.text, ")" | "]" | "}"),
            _ => true,
        }
    }

    /// The `>` of the cast that starts at `at`.
    fn end_of_cast(&self, at: usize) -> Option<usize> {
        if !self.code.is(at, "<") || self.follows_operand(at) {
            return None;
        }
        self.code.level(at..self.code.end()).take(LONGEST_CAST).find(|end| self.code.is(*end, ">"))
    }

    /// The token after the operand that starts at `at`, as in `-items[0].size()`.
    fn after_operand(&self, mut at: usize) -> usize {
        let code = self.code;
        // A cast that follows another is cut short with it, which keeps this linear.
        for _ in 0..LONGEST_CAST {
            match self.end_of_cast(at) {
                Some(end) => at = end + 1,
                None if matches!(code.text(at), "-" | "+" | "~" | "&" | "new") => at += 1,
                None => break,
            }
        }
        at = code.next(at);
        loop {
            match code.text(at) {
                "." => at += 2,
                "(" | "[" => at = code.next(at),
                _ => return at,
            }
        }
    }

    /// Writes a type as an annotation: `a.Box` for `const a.Box*`, and `int` for `unsigned int`.
    /// Tells whether the tokens have one.
    pub fn annotation(&mut self, tokens: Range<usize>, before: &str) -> bool {
        let code = self.code;
        let is_name = |at: &usize| {
            code.word(*at).is_some_and(|word| !matches!(word, "const" | "volatile" | "restrict"))
        };
        let Some(last) = code.level(tokens.clone()).filter(is_name).last() else { return false };
        let mut start = last;
        while start >= tokens.start + 2
            && code.before(start, 1) == "."
            && code.word(start - 2).is_some()
        {
            start -= 2;
        }
        self.insert(before);
        self.copy(start..last + 1);
        // `double[:, ::1]` and `vector[Box]` are Python too, and `ndarray[double, ndim=2]` is not.
        let inside = code.inside(last + 1);
        let is_python = |at: usize| match code.tokens[at].kind {
            TokenKind::Punctuation => matches!(code.text(at), ":" | "," | "."),
            _ => !self.follows_operand(at),
        };
        if last + 1 < tokens.end
            && code.is(last + 1, "[")
            && !inside.is_empty()
            && inside.clone().all(is_python)
        {
            self.copy(last + 1..inside.end);
            self.insert("]");
        }
        true
    }

    /// Copies the tokens of an expression or of a plain statement.
    pub fn expression(&mut self, tokens: Range<usize>) {
        let code = self.code;
        // The operands of the casts that are open end at these tokens.
        let mut ends: Vec<usize> = Vec::new();
        let mut at = tokens.start;
        while at < tokens.end {
            if at > tokens.start {
                let gap =
                    Span { start: code.tokens[at - 1].span.end, end: code.tokens[at].span.start };
                self.made.copy(self.source, gap);
            }
            match self.end_of_cast(at) {
                Some(end) => {
                    self.replace(at, CAST);
                    if !self.annotation(at + 1..end, "(") {
                        self.insert("(object");
                    }
                    self.insert(", ");
                    ends.push(self.after_operand(end + 1));
                    at = end + 1;
                }
                None => at = self.token(at),
            }
            while ends.pop_if(|end| *end <= at || at >= tokens.end).is_some() {
                self.insert(")");
            }
        }
    }

    /// Writes the token at `at`, and gives the next one to write.
    fn token(&mut self, at: usize) -> usize {
        let code = self.code;
        let token = self.code.tokens[at];
        let is_prefix = || !self.follows_operand(at);
        match (token.kind, token.text) {
            (TokenKind::Punctuation, "&") if is_prefix() => {}
            (TokenKind::Word, "new")
                if is_prefix() && code.word(at + 1).is_some_and(|next| !is_operator(next)) => {}
            (TokenKind::Word, "cimport") => self.replace(at, "import"),
            // `sizeof(unsigned int*)`
            (TokenKind::Word, "sizeof")
                if code.is(at + 1, "(") && code.is(code.partner(at + 1), ")") =>
            {
                self.copy(at..at + 2);
                self.annotation(code.inside(at + 1), "");
                self.insert(")");
                return code.next(at + 1);
            }
            // `c'a'` and `1UL`
            (TokenKind::Text, text) if text.starts_with(['c', 'C']) => self.replace(at, "0"),
            (TokenKind::Number, text) if text.ends_with(['u', 'U', 'l', 'L']) => {
                self.replace(at, "0")
            }
            _ => self.copy(at..at + 1),
        }
        at + 1
    }
}
