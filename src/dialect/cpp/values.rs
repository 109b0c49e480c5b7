//! What an expression that is a handle stands for.

use super::reader::Reader;
use crate::model::{
    Definition, Detail, Fact, Handle, Key, Kind, Link, Owner, Qualified, Root, Slot, Table,
};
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
pub struct Value {
    pub handle: Handle,
    pub flavor: Flavor,
    /// The C++ class that a class's handle binds.
    pub class: Option<Qualified>,
}

impl Value {
    pub fn new(root: Root, flavor: Flavor) -> Value {
        Value { handle: Handle::of(root), flavor, class: None }
    }

    pub fn module(handle: Handle) -> Value {
        Value { handle, flavor: Flavor::Module, class: None }
    }
}

/// What a binding library's forms need of the pass that follows handles.
pub trait Follow<'a> {
    fn reader(&mut self) -> &mut Reader<'a>;
    /// The handle that an argument gives. Reading it adds its facts.
    fn argument(&mut self, range: Range<usize>) -> Option<Value>;

    /// As `argument`, where the argument must be some module.
    fn owner(&mut self, range: Range<usize>) -> Handle {
        self.argument(range).map_or(Handle::of(Root::Unknown), |value| value.handle)
    }
}

impl Reader<'_> {
    /// The fact for an attribute whose name is the string in `name`.
    pub(super) fn attribute(
        &self,
        owner: &Handle,
        name: Range<usize>,
        kind: Kind,
        dialect: &str,
        definition: Definition,
    ) -> Option<Fact> {
        let name = self.bare(name);
        // No attribute access can spell a name with a dot or a colon.
        let text = self.code.string(name.clone()).filter(|text| Key::last_name(text) == text)?;
        let fact = self.fact(text, kind, dialect, name, Detail::Definition(definition));
        Some(Fact { owner: Owner::Handle(owner.clone()), table: Table::Extension, ..fact })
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
        self.facts.links.push(Link { symbol, slot, handle });
    }
}
