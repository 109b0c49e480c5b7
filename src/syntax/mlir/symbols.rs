//! Symbol tables: which `@name` a mention means.
//!
//! A symbol belongs to the table of the operation that holds its own. It may be used before its
//! definition, so mentions are resolved only when their part of the file ends.

use super::guess;
use super::ir::{Ir, Mention, NONE, NameTarget};
use crate::source::Span;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// How sure it is that an operation defines the symbol after its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Defines {
    Certain,
    /// It may as well be a use, so it yields to an earlier definition.
    Doubtful,
}

/// Where a mention is looked up.
#[derive(Clone, Copy)]
pub enum SymbolScope {
    /// In the tables around it.
    Outwards,
    /// In the symbol before it, as for the `@b` of `@a::@b`.
    Nested,
}

struct Unresolved {
    mention: u32,
    lookup: SymbolScope,
}

#[derive(Default)]
pub struct Symbols<'a> {
    text: &'a str,
    /// Entities, by the operation that is their table and by their name.
    defined: FxHashMap<(u32, Cow<'a, [u8]>), u32>,
    unresolved: Vec<Unresolved>,
}

impl<'a> Symbols<'a> {
    pub fn new(text: &'a str) -> Symbols<'a> {
        Symbols { text, ..Symbols::default() }
    }

    /// `main`, for any of `@main`, `@"main"`, `@"\6dain"` and `main`.
    fn name(&self, span: Span) -> Cow<'a, [u8]> {
        let written = span.of(self.text).trim_start_matches('@').trim_matches('"');
        let mut pieces = written.split('\\');
        let mut name = Cow::Borrowed(pieces.next().unwrap_or_default().as_bytes());
        for piece in pieces {
            match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
                Some(byte) => name.to_mut().extend([byte].iter().chain(&piece.as_bytes()[2..])),
                None => name.to_mut().extend(b"\\".iter().chain(piece.as_bytes())),
            }
        }
        name
    }

    /// Defines the symbol at `span`, and gives its entity unless it yields to another.
    pub fn define(
        &mut self,
        ir: &mut Ir,
        span: Span,
        operation: u32,
        certainty: Defines,
    ) -> Option<u32> {
        let key = (ir.parent(operation), self.name(span));
        if certainty == Defines::Doubtful && self.defined.contains_key(&key) {
            return None;
        }
        let entity = ir.add_entity(span, NameTarget::Symbol { operation });
        self.defined.insert(key, entity);
        Some(entity)
    }

    pub fn mention(&mut self, mention: u32, lookup: SymbolScope) {
        self.unresolved.push(Unresolved { mention, lookup });
    }

    /// Resolves the mentions of a part of the file, once all its regions are closed, and forgets
    /// its symbols.
    pub fn end_part(&mut self, ir: &mut Ir) {
        let mut previous = None;
        for Unresolved { mention, lookup } in std::mem::take(&mut self.unresolved) {
            let Mention { span, operation, entity } = ir.mentions[mention as usize];
            let is_definition = entity != NONE;
            let found = match lookup {
                _ if is_definition => Some(entity),
                SymbolScope::Outwards => self.find_outwards(ir, operation, span),
                SymbolScope::Nested => previous.and_then(|outer| self.find_nested(ir, outer, span)),
            };
            ir.mentions[mention as usize].entity = found.unwrap_or(NONE);
            previous = found;
        }
        self.defined = FxHashMap::default();
    }

    fn find_in(&self, table: u32, span: Span) -> Option<u32> {
        self.defined.get(&(table, self.name(span))).copied()
    }

    fn find_nested(&self, ir: &Ir, outer: u32, span: Span) -> Option<u32> {
        let NameTarget::Symbol { operation } = ir.entities[outer as usize].meaning else {
            return None;
        };
        self.find_in(operation, span)
    }

    /// Which operations are tables is not known, so each around `user` is tried, up to the nearest
    /// module. Last comes `user` itself, which may name a symbol in its own region.
    fn find_outwards(&self, ir: &Ir, user: u32, span: Span) -> Option<u32> {
        let mut table = ir.parent(user);
        loop {
            if let Some(entity) = self.find_in(table, span) {
                return Some(entity);
            }
            match ir.operations.get(table as usize) {
                Some(outer) if !guess::is_module(outer.name.of(self.text)) => {
                    table = ir.parent(table);
                }
                _ => return self.find_in(user, span),
            }
        }
    }
}
