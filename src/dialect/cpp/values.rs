//! What an expression that is a handle stands for.

use super::names::Names;
use super::reader::Reader;
use crate::model::helpers::ComputedFact;
use crate::model::{
    Definition, Detail, Fact, GapCause, Handle, HandleRoot, Key, Kind, Link, NameGap, OpenName,
    Owner, Qualified, Slot, Table,
};
use crate::source::Span;
use crate::syntax::TokenKind;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Flavor {
    Module,
    Class,
    /// A class that PyTorch's own `class_` binds.
    ScriptClass,
    /// A library of the dispatcher.
    Operators,
    /// Some Python object, which may be a module.
    Object,
    /// A variable whose type does not say.
    Unsure,
}

#[derive(Clone)]
pub struct HandleValue {
    pub handle: Handle,
    pub flavor: Flavor,
    /// The C++ class that a class's handle binds.
    pub class: Option<Qualified>,
}

impl HandleValue {
    pub fn new(root: HandleRoot, flavor: Flavor) -> HandleValue {
        HandleValue { handle: Handle::of(root), flavor, class: None }
    }

    pub fn module(handle: Handle) -> HandleValue {
        HandleValue { handle, flavor: Flavor::Module, class: None }
    }
}

/// What a binding library's forms need of the pass that follows handles.
pub trait Follow<'a> {
    fn reader(&mut self) -> &mut Reader<'a>;
    /// The handle that an argument gives. Reading it adds its facts.
    fn argument(&mut self, range: Range<usize>) -> Option<HandleValue>;

    /// As `argument`, where the argument must be some module.
    fn owner(&mut self, range: Range<usize>) -> Handle {
        self.argument(range).map_or(Handle::of(HandleRoot::Unknown), |value| value.handle)
    }
}

/// What a call adds to a module or a class.
pub struct Attribute<'t> {
    pub owner: &'t Handle,
    pub name: Range<usize>,
    pub kind: Kind,
    pub dialect: &'t str,
    pub definition: Definition,
    /// Where the call states the name once more.
    pub echo: Option<Span>,
    /// The C++ class that it binds.
    pub bound_class: Option<Range<usize>>,
}

impl<'t> Attribute<'t> {
    pub fn new(
        owner: &'t Handle,
        name: Range<usize>,
        kind: Kind,
        dialect: &'t str,
        definition: Definition,
    ) -> Attribute<'t> {
        Attribute { owner, name, kind, dialect, definition, echo: None, bound_class: None }
    }
}

impl Reader<'_> {
    /// Adds an attribute whose name is the expression `name`, and gives its handle. If that is no plain
    /// string, the owner is also noted as open.
    pub(super) fn add_attribute(&mut self, attribute: Attribute) -> Option<Handle> {
        let Attribute { owner, name, kind, dialect, definition, echo, bound_class } = attribute;
        let name = self.bare(name);
        let text = self.code.string(name.clone());
        let detail = Detail::Definition(definition);
        let mut fact =
            self.fact(text.clone().unwrap_or_default(), kind, dialect, name.clone(), detail);
        fact.owner = Owner::Handle(owner.clone());
        fact.table = Table::Extension;
        fact.place.echo = echo;
        let is_class = kind == Kind::Type;
        if let Some(text) = text {
            // No attribute access can spell a name with a dot or a colon.
            return (Key::last_name(&text) == text).then(|| {
                self.add(fact);
                Handle { is_class, ..owner.child(&text) }
            });
        }

        self.note_computed(owner, Table::Extension, name.start);
        let mut evaluation = Names::new(self);
        let names = evaluation.of(name)?;
        let class = bound_class.map(|tokens| evaluation.type_argument(tokens));
        let computed = ComputedFact { fact, names, helper: evaluation.helper, class };
        let all = &mut self.facts.helpers.facts;
        all.push(computed);
        Some(Handle { is_class, ..Handle::of(HandleRoot::Computed(all.len() as u32 - 1)) })
    }

    /// Notes that an owner gets a name which the expression at `name` computes.
    pub(super) fn note_computed(&mut self, owner: &Handle, table: Table, name: usize) {
        let names = OpenName::Member { owner: owner.clone(), table, prefix: self.start_of(name) };
        self.add_gap(names, name, GapCause::ComputedName);
    }

    /// Notes that the code at a token may add any name to a handle.
    pub(super) fn note_gap(&mut self, value: &HandleValue, at: usize, cause: GapCause) {
        let table =
            if value.flavor == Flavor::Operators { Table::Dispatcher } else { Table::Extension };
        self.add_gap(OpenName::any_in(value.handle.clone(), table), at, cause);
    }

    pub(super) fn add_gap(&mut self, names: OpenName, at: usize, cause: GapCause) {
        let is_here = at < self.code.end() && self.unit.is_in_file(at);
        let span = if is_here { self.unit.span(at) } else { Span::default() };
        self.facts.gaps.push(NameGap { names, span, cause });
    }

    /// How a computed string starts: `Vector` for `("Vector" + size).c_str()`, and for a local
    /// variable that is declared with such a value. In `"blur_{}"`, a placeholder ends the start.
    fn start_of(&self, expression: usize) -> String {
        let code = self.code;
        let first_operand = |from: usize| {
            let is_before_it = |at: &usize| {
                matches!(code.text(*at), "(" | "{" | "=" | "std" | "::" | "string" | "format")
            };
            (from..code.end()).find(|at| !is_before_it(at)).unwrap_or(from)
        };
        let mut first = first_operand(expression);
        if code.word(first).is_some()
            && let Some(declaration) = self.local(first)
        {
            first = first_operand(declaration + 1);
        }
        if !code.is_kind(first, TokenKind::Text) {
            return String::new();
        }
        code.tokens[first].value().split(['{', '%', '$', '@']).next().unwrap_or("").to_owned()
    }

    /// Adds a method that the word at `at` defines without spelling its name.
    pub(super) fn add_implied(
        &mut self,
        owner: &Handle,
        name: &str,
        at: usize,
        dialect: &str,
        definition: Definition,
    ) {
        let fact = self.fact(
            name.to_owned(),
            Kind::Method,
            dialect,
            at..at + 1,
            Detail::Definition(definition),
        );
        self.add(Fact { owner: Owner::Handle(owner.clone()), table: Table::Extension, ..fact });
    }

    /// Notes that the symbol whose name ends at `last` is given a handle.
    pub(super) fn link(&mut self, last: usize, slot: Slot, handle: Handle) {
        let symbol = self.qualified(last);
        self.facts.links.push(Link { symbol, offset: self.unit.offset(last), slot, handle });
    }
}
