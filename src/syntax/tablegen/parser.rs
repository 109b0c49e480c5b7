//! The parser's place in the tokens, and what it has gathered on the way.

use super::lexer::{Lexeme, Token};
use crate::model::tablegen::{Mention, Name, Namespace};
use crate::model::{Interner, NameId};
use crate::source::limits;

pub struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    pub names: Interner,
    pub includes: Vec<Name>,
    pub mentions: Vec<Mention>,
    /// The parameters, fields and variables of the open statements. They hide global names.
    pub locals: Vec<NameId>,
    depth: usize,
    pub is_broken: bool,
    pub is_too_deep: bool,
}

impl<'a> Parser<'a> {
    pub fn new(tokens: Vec<Token<'a>>) -> Parser<'a> {
        Parser {
            tokens,
            at: 0,
            names: Interner::default(),
            includes: Vec::new(),
            mentions: Vec::new(),
            locals: Vec::new(),
            depth: 0,
            is_broken: false,
            is_too_deep: false,
        }
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    pub fn last(&self) -> Token<'a> {
        self.tokens[self.at.saturating_sub(1)]
    }

    pub fn take(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Lexeme::End);
        token
    }

    /// Takes the next token if it is `text`.
    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.peek().text == text;
        self.at += usize::from(is_there);
        is_there
    }

    pub fn expect(&mut self, text: &str) {
        self.is_broken |= !self.eat(text);
    }

    /// Passes over a token that fits nowhere.
    pub fn skip(&mut self) {
        self.is_broken = true;
        self.take();
    }

    /// Whether the next token cannot be inside a class or a record, so that a broken one ends here.
    pub fn is_at_statement(&self) -> bool {
        let next = self.peek();
        next.kind == Lexeme::End
            || matches!(
                next.text,
                "def" | "defm" | "class" | "multiclass" | "defset" | "foreach" | "include"
            )
    }

    pub fn is_at_name(&self) -> bool {
        self.peek().kind == Lexeme::Word && !self.is_at_statement() && self.peek().text != "let"
    }

    pub fn name(&mut self) -> Option<Name> {
        if !self.is_at_name() {
            self.is_broken = true;
            return None;
        }
        let token = self.take();
        Some(Name { id: self.names.intern(token.text), span: token.span })
    }

    pub fn mention(&mut self, name: Name, namespace: Namespace) {
        /// No written statement has as many, and the bound keeps reading linear.
        const MOST_LOCALS: usize = 512;
        let is_local = || self.locals.iter().rev().take(MOST_LOCALS).any(|it| *it == name.id);
        if namespace != Namespace::Values || !is_local() {
            self.mentions.push(Mention { name, namespace });
        }
    }

    /// Reads something that may hold more of its kind. The local names that it adds end with it.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.depth;
        let locals = self.locals.len();
        self.descend();
        let result = read(self);
        self.depth = depth;
        self.locals.truncate(locals);
        result
    }

    /// Counts one more level of the tree. Past the limit, the text ends here.
    pub fn descend(&mut self) {
        self.depth += 1;
        if self.depth > limits::NESTING {
            self.is_too_deep = true;
            self.at = self.tokens.len() - 1;
        }
    }

    /// Reads `a, b, c` and the bracket that closes it. A last comma is allowed.
    pub fn list<T>(&mut self, closer: &str, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        while self.peek().text != closer {
            items.push(item(self));
            if !self.eat(",") {
                break;
            }
        }
        self.expect(closer);
        items
    }
}
