//! Handles: the modules and classes that native code adds names to, and how they are passed on.

use super::{FileId, Home, Kind, Qualified};
use bincode::{Decode, Encode};

/// A module, class or operator library that native code adds names to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Handle {
    pub root: HandleRoot,
    pub path: Vec<String>,
    /// The path ends in a class, so its functions are methods.
    pub is_class: bool,
}

impl Handle {
    pub fn of(root: HandleRoot) -> Handle {
        Handle { root, path: Vec::new(), is_class: false }
    }

    /// The handle for a dotted name. Keys start at the extension module, which by custom is the
    /// first private part of the name, or else the last: `pkg._C.nn` gives `_C.nn`.
    pub fn dotted(dotted: &str, root: impl FnOnce(String) -> HandleRoot) -> Handle {
        let parts: Vec<&str> = dotted.split('.').collect();
        let start = parts.iter().position(|part| part.starts_with('_')).unwrap_or(parts.len() - 1);
        let path = parts[start + 1..].iter().map(|part| (*part).to_owned()).collect();
        Handle { root: root(parts[start].to_owned()), path, is_class: false }
    }

    /// The kind of a member: a class's function is a method.
    pub fn kind_of(&self, kind: Kind) -> Kind {
        if self.is_class && kind == Kind::Function { Kind::Method } else { kind }
    }

    pub fn child(&self, name: &str) -> Handle {
        let mut child = Handle { is_class: false, ..self.clone() };
        child.path.push(name.to_owned());
        child
    }

    pub fn class(&self, name: &str) -> Handle {
        Handle { is_class: true, ..self.child(name) }
    }
}

/// Where a handle comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum HandleRoot {
    /// The module of this name that the file itself declares, as in `PYBIND11_MODULE(name, m)`.
    Declared(String),
    /// A module or namespace of this name, wherever it is declared.
    Named(String),
    /// The Cython module that the file is, or is a part of.
    Compiled,
    /// Whatever a [`Link`] gives to this slot of a symbol.
    Symbol { symbol: Qualified, slot: Slot },
    /// A module or namespace whose name is a macro that the build defines, and then this suffix.
    Built { name_macro: String, suffix: String },
    /// What a macro hands to the block after it. The `shapes` of `SECTION(shapes, m) {` is kept,
    /// since it may be the module's name.
    Block(String),
    /// The class or submodule that the file's [computed fact](super::helpers::ComputedFact) of this number makes.
    Computed(u32),
    /// What one call of a helper was found to give it.
    Resolved { dotted: String, is_class: bool, module: Option<FileId>, home: Home },
    /// Nothing shows where it comes from.
    Unknown,
}

/// How a symbol receives a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Slot {
    Parameter(u8),
    /// A parameter of the lambda at an offset, which the symbol holds. Only its own file can call it.
    OfLambda {
        lambda: u32,
        number: u8,
    },
    /// It is a method table, a variable of one file.
    Table,
    /// It is a function that returns a method table.
    Result,
    /// It is a Rust item that is added to a module.
    Item,
    /// It is a Rust item that is a module itself, and may be added to another.
    Module,
    /// It is a Rust type, and the handle is its Python class.
    Type,
}

/// Gives a handle to a slot of a symbol: `init_ops(m)` gives `m` to parameter 0 of `init_ops`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Link {
    pub symbol: Qualified,
    /// Where the symbol is named.
    pub offset: u32,
    pub slot: Slot,
    pub handle: Handle,
}
