//! The text of one operation outside its regions: which values it uses, which it binds, and whether
//! it defines a symbol.

use super::guess::{self, Expectation};
use super::ir::{NONE, NameTarget};
use super::lexer::{Behind, Lexeme, Token, Tokens};
use super::names::{Isolation, NameResolver};
use super::symbols::{Defines, SymbolScope};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// A mention that becomes an argument of the next region, if one follows: the `%i` of
/// `scf.for %i = %a to %b step %c {`.
#[derive(Clone, Copy)]
struct Binder {
    mention: u32,
    /// As in `(%a: i32)`.
    is_typed: bool,
}

/// The entities that an operation's text binds for a region.
#[derive(Default)]
pub struct RegionArguments {
    pub of_operation: Vec<u32>,
    /// Those of the regions before, which this one may share.
    pub earlier: Vec<u32>,
}

pub struct OperationHead<'a> {
    pub operation: u32,
    pub name: &'a str,
    pub indent: u32,
    /// How many `<` are open.
    pub angles: u32,
    pub is_function: bool,
    /// Its name is in quotes, so its syntax is fixed and binds nothing.
    is_generic: bool,
    /// The entities of its results.
    results: Range<u32>,
    binders: Vec<Binder>,
    /// The entities that it has bound for its regions so far.
    bound: Vec<u32>,
    /// Other mentions that nothing visible defines.
    undefined: Vec<u32>,
    /// Where its types start, at the first `:` or `->` outside all brackets.
    types_start: u32,
    /// Where the first such `->` is.
    arrow: u32,
    /// The offset of the parenthesis in `(%i, %j) = …`.
    binding_list: Option<u32>,
    /// The mention of the symbol after the name, which the operation may define.
    symbol: Option<u32>,
    /// Only keywords and attributes have followed the name so far, as in `func.func private`.
    is_at_start: bool,
    has_operands: bool,
    has_region: bool,
}

impl<'a> OperationHead<'a> {
    pub fn new(
        operation: u32,
        name: Token<'a>,
        indent: u32,
        results: Range<u32>,
    ) -> OperationHead<'a> {
        let is_generic = name.kind == Lexeme::Text;
        OperationHead {
            operation,
            name: name.text,
            indent,
            angles: 0,
            // One with a result is a closure, which sees the values around it.
            is_function: !is_generic && results.is_empty() && guess::is_function(name.text),
            is_generic,
            is_at_start: results.is_empty() && !is_generic,
            results,
            binders: Vec::new(),
            bound: Vec::new(),
            undefined: Vec::new(),
            types_start: NONE,
            arrow: NONE,
            binding_list: None,
            symbol: None,
            has_operands: false,
            has_region: false,
        }
    }

    /// Takes the operation's next token. `brackets` are those that are open before it.
    pub fn take(
        &mut self,
        names: &mut NameResolver,
        token: Token,
        behind: &Behind,
        brackets: &[Token],
        ahead: &Tokens,
    ) {
        let is_outermost = brackets.is_empty() && self.angles == 0;
        if is_outermost && token.kind == Lexeme::Punctuation && matches!(token.text, ":" | "->") {
            self.types_start = self.types_start.min(token.span.start);
            if token.text == "->" {
                self.arrow = self.arrow.min(token.span.start);
            }
        }
        match (token.kind, token.text) {
            (Lexeme::Value, _) => self.take_value(names, token, behind, brackets, ahead),
            (Lexeme::Symbol, _) => self.take_symbol(names, token, behind, brackets, ahead),
            (Lexeme::Label, _) => {
                let mention = names.ir.add_mention(token.span, self.operation);
                // A list of cases in braces looks like a region, whose blocks would be its own.
                if !names.resolve(mention) && guess::may_be_keyword(self.name) {
                    names.suspect(mention);
                }
            }
            // The generic form of a symbol's definition: `{sym_name = "main"}`.
            (Lexeme::Text, _)
                if behind.second_last.text.trim_matches('"') == "sym_name"
                    && brackets.len() == 1 =>
            {
                let span = token.inner();
                names.symbols.define(&mut names.ir, span, self.operation, Defines::Certain);
            }
            // The `<` of `tensor<4xf32>` touches what is before it, unlike that of `%a < %b`.
            (_, "<") if behind.last.span.end == token.span.start => self.angles += 1,
            (_, ">") => self.angles = self.angles.saturating_sub(1),
            (_, "(") if !self.is_generic && guess::binds_list(ahead.clone()) => {
                self.binding_list = Some(token.span.start);
            }
            (_, "loc") if is_outermost && ahead.peek_byte() == b'(' => {
                names.ir.operations[self.operation as usize].location = token.span.start;
            }
            (_, "->") if is_outermost && self.is_generic => {
                // A later arrow belongs to a result that is itself a function.
                let operation = &mut names.ir.operations[self.operation as usize];
                if operation.result_types == NONE {
                    operation.result_types = token.span.end;
                }
            }
            _ => {}
        }
        self.is_at_start &= may_precede_own_symbol(token, brackets);
    }

    fn take_symbol(
        &mut self,
        names: &mut NameResolver,
        token: Token,
        behind: &Behind,
        brackets: &[Token],
        ahead: &Tokens,
    ) {
        let mention = names.ir.add_mention(token.span, self.operation);
        let lookup =
            if behind.last.text == "::" { SymbolScope::Nested } else { SymbolScope::Outwards };
        names.symbols.mention(mention, lookup);

        let follows_name = self.is_at_start && brackets.is_empty();
        // Neither `op @a::@b` nor `call @f` defines anything.
        if follows_name && ahead.peek().text != "::" && !guess::uses_symbol(self.name) {
            self.symbol = Some(mention);
            self.is_function |= guess::has_parameters(ahead.clone());
        }
    }

    fn take_value(
        &mut self,
        names: &mut NameResolver,
        token: Token,
        behind: &Behind,
        brackets: &[Token],
        ahead: &Tokens,
    ) {
        let mention = names.ir.add_mention(token.span, self.operation);
        // Only `=`, `:`, `in` and `loc` matter below, and a byte rules them out without lexing.
        let may_matter = !self.is_generic && matches!(ahead.peek_byte(), b'=' | b':' | b'i' | b'l');
        let next = if may_matter { ahead.peek().text } else { "" };
        let parenthesis = brackets.last().filter(|bracket| bracket.text == "(");
        // In `(%a, %b : i32, i32)` the types belong to the list, and not to `%b`.
        let starts_item = matches!(behind.last.text, "(" | ",") && !behind.is_value_and_comma();
        // After a symbol, a parameter may have more before it: `@m(in %a: i1, width = %w: i32)`.
        let is_labelled =
            self.symbol.is_some() && (behind.last.kind == Lexeme::Word || behind.last.text == "=");
        let is_typed = parenthesis.is_some() && next == ":" && (starts_item || is_labelled);

        // As in `%i = %a to %b`, and in `func.func @f(%a: i32)`.
        let surely_binds = next == "=" || (is_typed && self.is_function);
        // The other forms also fit operands, so they bind only a name that is not visible yet.
        let may_bind =
            !self.is_generic && (is_typed || self.has_binding_form(behind, parenthesis, next));
        if surely_binds || (may_bind && names.look_up(token.text).is_none()) {
            self.binders.push(Binder { mention, is_typed });
            return;
        }
        self.has_operands = true;
        let is_resolved = names.resolve(mention);
        if !is_resolved && !self.is_generic && !guess::is_well_known(self.name) {
            self.undefined.push(mention);
        }
    }

    /// As for the `%i` in each of `(%i, %j) = …`, `%i in …`, `%a as %i`, `%a -> %i` and
    /// `scf.for %i loc(…) = …`.
    fn has_binding_form(&self, behind: &Behind, parenthesis: Option<&Token>, next: &str) -> bool {
        let is_listed = parenthesis.is_some_and(|open| Some(open.span.start) == self.binding_list);
        is_listed
            || next == "in"
            || matches!(behind.last.text, "as" | "->")
            || (next == "loc" && guess::is_well_known(self.name))
    }

    /// Turns a binder into the definition of an argument of `block`, and gives the entity.
    fn bind(&self, names: &mut NameResolver, binder: Binder, block: u32, index: u32) -> u32 {
        let Binder { mention, is_typed } = binder;
        let meaning = NameTarget::Argument { operation: self.operation, block, index, is_typed };
        let entity = names.ir.add_entity(names.ir.mentions[mention as usize].span, meaning);
        names.ir.mentions[mention as usize].entity = entity;
        let is_parameter = self.is_function && is_typed && guess::has_known_syntax(self.name);
        if !is_parameter && !guess::is_well_known(self.name) {
            names.guessed.insert(entity);
            // It may also be meant for another of the operation's regions.
            names.suspect(mention);
        }
        entity
    }

    fn bind_all(&mut self, names: &mut NameResolver, block: u32) -> Vec<u32> {
        let is_ordered = self.is_function || guess::is_well_known(self.name);
        let mut entities = Vec::new();
        for (position, binder) in (0..).zip(std::mem::take(&mut self.binders)) {
            let index = if is_ordered { position } else { NONE };
            entities.push(self.bind(names, binder, block, index));
        }
        entities
    }

    /// How likely a region is, after what has been taken so far.
    pub fn expectation(&self) -> Expectation {
        if self.is_function {
            Expectation::FunctionBody
        } else if self.binders.is_empty() {
            Expectation::Nothing
        } else {
            Expectation::AfterBinders
        }
    }

    /// How far the operation's regions see.
    pub fn reach(&self) -> Isolation {
        // Parameters alone do not show it: a handler, `on @event(%a: i32) {`, has them too.
        let is_called_function = self.is_function && guess::is_function(self.name);
        if is_called_function || guess::is_module(self.name) {
            if guess::has_known_syntax(self.name) {
                Isolation::Isolated
            } else {
                Isolation::LikelyIsolated
            }
        } else if guess::is_well_known(self.name) {
            Isolation::Open
        } else {
            Isolation::Unknown
        }
    }

    /// Gives the arguments that the header has for the region that starts with `block`.
    pub fn enter_region(&mut self, names: &mut NameResolver, block: u32) -> RegionArguments {
        self.has_region = true;
        let bound = self.bind_all(names, block);
        let earlier = self.bound.clone();
        if !guess::is_well_known(self.name) {
            self.bound.extend(&bound);
        }
        RegionArguments { of_operation: bound, earlier }
    }

    /// Binds the values that both the header and the region use and nothing defines. This reads
    /// binding forms that nobody has seen before.
    pub fn bind_missing(&mut self, names: &mut NameResolver, block: u32) {
        if self.undefined.is_empty() {
            return;
        }
        let mut missing: FxHashSet<&str> = names.missing().collect();
        for mention in std::mem::take(&mut self.undefined) {
            // It may also be bound and never used.
            names.doubt(mention);
            names.suspect(mention);
            if missing.remove(names.name(mention)) {
                let entity = self.bind(names, Binder { mention, is_typed: false }, block, NONE);
                names.define(entity);
            }
        }
    }

    /// Says which of the values that nothing visible defines may be no operands. `may_go_on` says
    /// that what was taken for the next operation may be a part of this one.
    fn weigh_undefined(&self, names: &mut NameResolver, may_go_on: bool) {
        let is_known = guess::has_known_syntax(self.name);
        let binders = self.binders.iter().map(|it| it.mention);
        for mention in self.undefined.iter().copied().chain(binders) {
            let start = names.ir.mentions[mention as usize].span.start;
            // A result's type may name the operand that it is tied to, as in `-> %a as tensor<4xf32>`,
            // and no parser has to look that name up.
            if self.is_function || (start > self.arrow && !is_known) {
                names.doubt(mention);
            }
            // Only a region can be given a name, so without one these are operands in any dialect.
            let is_operand =
                !self.has_region && self.symbol.is_none() && (is_known || start < self.types_start);
            if !is_operand || may_go_on || guess::may_be_keyword(self.name) {
                names.suspect(mention);
            }
        }
    }

    /// Ends the operation at the offset `end`. `next` is the name of the one that follows, if any.
    pub fn finish(mut self, names: &mut NameResolver, end: u32, next: Option<&str>) {
        if !self.undefined.is_empty() || !self.binders.is_empty() {
            self.weigh_undefined(names, next.is_some_and(guess::may_be_keyword));
        }
        let operation = &mut names.ir.operations[self.operation as usize];
        operation.extent.end = end.max(operation.name.end);
        // No region has taken these binders. A function without a body still has its parameters;
        // anywhere else they were operands after all.
        if self.is_function {
            self.bind_all(names, NONE);
        }
        for binder in &self.binders {
            // `a.declare @f(%a: i32)` cannot be told from a call, and `a.loop (%i) in (%n = %c4)` may
            // leave out a region that is empty.
            let may_lack_region = !binder.is_typed && !guess::has_known_syntax(self.name);
            if (binder.is_typed && self.symbol.is_some()) || may_lack_region {
                names.doubt(binder.mention);
            }
            names.resolve(binder.mention);
        }
        if let Some(mention) = self.symbol
            && let Some(certainty) = self.defines_symbol()
        {
            let span = names.ir.mentions[mention as usize].span;
            let entity = names.symbols.define(&mut names.ir, span, self.operation, certainty);
            names.ir.mentions[mention as usize].entity = entity.unwrap_or(NONE);
        }
        // The results are defined only now, so that the regions may reuse their names.
        for entity in self.results {
            names.define(entity);
        }
    }

    /// Whether the whole operation looks like the definition of the symbol after its name.
    fn defines_symbol(&self) -> Option<Defines> {
        if self.has_region || self.is_function || self.name.ends_with("global") {
            Some(Defines::Certain)
        } else if self.has_operands {
            None
        } else {
            Some(Defines::Doubtful)
        }
    }
}

/// Whether a token may stand between an operation's name and the symbol that it defines, as in
/// `memref.global "private" constant @table`.
fn may_precede_own_symbol(token: Token, brackets: &[Token]) -> bool {
    if brackets.is_empty() {
        matches!(token.kind, Lexeme::Word | Lexeme::Text) || token.text == "{"
    } else {
        token.kind != Lexeme::Symbol
    }
}
