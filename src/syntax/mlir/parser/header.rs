//! The text of one operation outside its regions: which values it uses, which it binds, and whether
//! it defines a symbol.

use crate::source::Span;
use crate::syntax::mlir::lexer::{Lexeme, Token, Tokens};
use crate::syntax::mlir::names::{Names, Reach};
use crate::syntax::mlir::{Meaning, NONE, guess};
use rustc_hash::FxHashSet;
use std::ops::Range;

pub struct Header<'a> {
    pub operation: u32,
    pub name: &'a str,
    pub indent: u32,
    pub angles: u32,
    pub is_function: bool,
    is_generic: bool,
    results: Range<u32>,
    /// Mentions that become the next region's arguments if one follows, and whether each has its own type.
    binders: Vec<(u32, bool)>,
    /// Other mentions that nothing visible defines.
    undefined: Vec<u32>,
    /// The offset of the parenthesis in `(%i, %j) = …`.
    binding_list: u32,
    /// The symbol after the name, which the operation may define.
    symbol: Option<u32>,
    /// Only keywords have followed the name so far.
    is_at_start: bool,
    has_operands: bool,
    has_region: bool,
}

impl<'a> Header<'a> {
    pub fn new(operation: u32, name: Token<'a>, indent: u32, results: Range<u32>) -> Header<'a> {
        let is_generic = name.kind == Lexeme::Text;
        Header {
            operation,
            name: name.text,
            indent,
            angles: 0,
            is_function: !is_generic && guess::is_function(name.text),
            is_generic,
            is_at_start: results.is_empty() && !is_generic,
            results,
            binders: Vec::new(),
            undefined: Vec::new(),
            binding_list: NONE,
            symbol: None,
            has_operands: false,
            has_region: false,
        }
    }

    pub fn has_binders(&self) -> bool {
        !self.binders.is_empty()
    }

    pub fn take(
        &mut self,
        names: &mut Names,
        token: Token,
        previous: [Token; 2],
        brackets: &[Token],
        ahead: &Tokens,
    ) {
        let is_outermost = brackets.is_empty() && self.angles == 0;
        let operation = &mut names.ir.operations[self.operation as usize];
        match (token.kind, token.text) {
            (Lexeme::Value, _) => self.value(names, token, previous, brackets.last(), ahead),
            (Lexeme::Label, _) => {
                let mention = names.note(token.span, self.operation);
                names.resolve(mention);
            }
            (Lexeme::Symbol, _) => {
                let mention = names.note(token.span, self.operation);
                names.mention_symbol(mention, previous[0].text == "::");
                if self.is_at_start
                    && brackets.is_empty()
                    && ahead.peek().text != "::"
                    && !guess::uses_symbol(self.name)
                {
                    self.symbol = Some(mention);
                    self.is_function |= guess::has_parameters(ahead.clone());
                }
            }
            (Lexeme::Text, _) if previous[1].text == "sym_name" && brackets.len() == 1 => {
                names.define_symbol(token.inner(), self.operation, true);
            }
            (_, "<") if previous[0].span.end == token.span.start => self.angles += 1,
            (_, ">") => self.angles = self.angles.saturating_sub(1),
            (_, "(") if !self.is_generic && guess::binds_list(ahead.clone()) => {
                self.binding_list = token.span.start
            }
            (_, "loc") if is_outermost && ahead.peek_byte() == b'(' => {
                operation.location = token.span.start
            }
            (_, "->") if is_outermost && self.is_generic && operation.result_types == NONE => {
                operation.result_types = token.span.end
            }
            _ => {}
        }
        self.is_at_start &= matches!(token.kind, Lexeme::Word | Lexeme::Text)
            && brackets.is_empty()
            || token.text == "{"
            || (!brackets.is_empty() && token.kind != Lexeme::Symbol);
    }

    fn value(
        &mut self,
        names: &mut Names,
        token: Token,
        previous: [Token; 2],
        bracket: Option<&Token>,
        ahead: &Tokens,
    ) {
        let mention = names.note(token.span, self.operation);
        let next = if self.is_generic || !matches!(ahead.peek_byte(), b'=' | b':' | b'i' | b'l') {
            ""
        } else {
            ahead.peek().text
        };
        let in_parentheses = bracket.filter(|bracket| bracket.text == "(");
        let starts_item = previous[0].text == "("
            || (previous[0].text == "," && previous[1].kind != Lexeme::Value);
        let is_typed = in_parentheses.is_some() && next == ":" && starts_item;
        let is_listed = in_parentheses.is_some_and(|open| open.span.start == self.binding_list);
        let is_new = || names.look_up(token.text).is_none();
        let binds = next == "="
            || (is_typed && self.is_function)
            || (!self.is_generic
                && (is_listed
                    || is_typed
                    || next == "in"
                    || (next == "loc" && guess::is_well_known(self.name))
                    || matches!(previous[0].text, "as" | "->"))
                && is_new());
        if binds {
            self.binders.push((mention, is_typed));
        } else {
            self.has_operands = true;
            if !names.resolve(mention) && !self.is_generic && !guess::is_well_known(self.name) {
                self.undefined.push(mention);
            }
        }
    }

    fn argument(
        &self,
        names: &mut Names,
        mention: u32,
        block: u32,
        index: u32,
        is_typed: bool,
    ) -> u32 {
        let span = names.ir.mentions[mention as usize].span;
        let entity = names
            .add(span, Meaning::Argument { operation: self.operation, block, index, is_typed });
        names.ir.mentions[mention as usize].entity = entity;
        entity
    }

    fn arguments(&mut self, names: &mut Names, block: u32) -> Vec<u32> {
        let binders = std::mem::take(&mut self.binders);
        let is_ordered = self.is_function || guess::is_well_known(self.name);
        let argument = |(&(mention, is_typed), index)| {
            self.argument(names, mention, block, if is_ordered { index } else { NONE }, is_typed)
        };
        binders.iter().zip(0..).map(argument).collect()
    }

    /// How far the region that starts with `block` sees, and the arguments that the header gives it.
    pub fn enter_region(&mut self, names: &mut Names, block: u32) -> (Reach, Vec<u32>) {
        self.has_region = true;
        let reach = match self.name {
            name if self.is_function || guess::is_module(name) => Reach::Isolated,
            name if guess::is_well_known(name) => Reach::Open,
            _ => Reach::Unknown,
        };
        (reach, self.arguments(names, block))
    }

    /// Binds the values that both the header and the region use and nothing defines. This reads
    /// binding forms that nobody has seen before.
    pub fn bind_missing(&mut self, names: &mut Names, block: u32) {
        if self.undefined.is_empty() {
            return;
        }
        let mut missing: FxHashSet<&str> = names.missing().collect();
        for mention in std::mem::take(&mut self.undefined) {
            // It may also be bound and never used.
            names.doubt(mention);
            if missing.remove(names.name(mention)) {
                let entity = self.argument(names, mention, block, NONE, false);
                names.define(entity);
            }
        }
    }

    /// An operation's results are defined only now, so that its regions may reuse their names.
    pub fn finish(mut self, names: &mut Names, end: u32) {
        let operation = &mut names.ir.operations[self.operation as usize];
        operation.extent = Span { start: operation.extent.start, end: end.max(operation.name.end) };
        if self.is_function {
            self.arguments(names, NONE);
        }
        for (mention, _) in self.binders {
            names.resolve(mention);
        }
        let certain = self.has_region || self.is_function || self.name.ends_with("global");
        if let Some(mention) = self.symbol.filter(|_| certain || !self.has_operands) {
            let span = names.ir.mentions[mention as usize].span;
            names.ir.mentions[mention as usize].entity =
                names.define_symbol(span, self.operation, certain).unwrap_or(NONE);
        }
        self.results.for_each(|entity| names.define(entity));
    }
}
