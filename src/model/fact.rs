//! What one file says, before any other file is consulted.

use super::{Constant, Function, Kind, Launch, Link, Qualified, Role, Space, python, tablegen};
use crate::source::Span;
use bincode::{Decode, Encode};
use std::sync::Arc;

/// Everything that the linker may ask of a file.
#[derive(Debug, Default, Encode, Decode)]
pub struct Facts {
    pub facts: Vec<Arc<Fact>>,
    /// Functions with or without a body, in C++, Rust or Python.
    pub functions: Vec<Function>,
    /// Calls of free functions in C++: the [`name_hash`](super::name_hash) and the offset of the name.
    pub calls: Vec<(u64, u32)>,
    pub launches: Vec<Launch>,
    pub links: Vec<Link>,
    pub constants: Vec<Constant>,
    /// Starts of keys that are completed at run time, as in `register("codegen." + name)`.
    pub open_prefixes: Vec<String>,
    pub python: python::Module,
    pub records: Vec<tablegen::Record>,
    /// The distinct names of the operations in an `.mlir` file.
    pub operations: Vec<String>,
    /// A header's macros, each with the hash of its definition.
    pub defines: Vec<(String, u64)>,
    /// The reading depends on other files in a way that the file's own words do not show: it
    /// followed an `#include` line, or pasted a macro's name together.
    pub is_volatile: bool,
    /// Why the file, or a part of it, was not read.
    pub refusal: Option<String>,
}

impl Facts {
    pub fn refused(reason: String) -> Facts {
        Facts { refusal: Some(reason), ..Facts::default() }
    }
}

/// A name in a role. The key is the name under its resolved owner.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Fact {
    pub name: String,
    pub owner: Owner,
    pub role: Role,
    pub kind: Kind,
    pub space: Space,
    pub dialect: String,
    /// Where the site is reported.
    pub span: Span,
    /// Further places where a cursor means this fact: a macro argument, a decorated class's name.
    pub pieces: Vec<Span>,
    /// A macro call around the name. A cursor in it means this fact unless it is on another's piece.
    pub extent: Span,
    /// The included file that the spans point into, if not the file that was read.
    pub included: Option<String>,
    pub expansion: Vec<Expansion>,
    pub bindings: Vec<Binding>,
    pub presence: Presence,
    pub overload: Option<String>,
    /// The Python module that shows a native operator; empty for `torch` itself.
    pub group: Option<String>,
    /// An operator's schema, or a Rust function's head.
    pub signature: Option<String>,
    pub doc: Option<String>,
    /// The class that a type's definition stands for, then its bases.
    pub classes: Vec<Qualified>,
    /// Only adds attributes to a key that is described elsewhere.
    pub secondary: bool,
    /// May replace an earlier definition, so a second one is no collision.
    pub overrides: bool,
    /// The innermost `#if` branch around it, numbered within the file; 0 outside all.
    pub branch: u32,
}

impl Fact {
    /// A fact whose name is its whole key.
    pub fn new(name: impl Into<String>, role: Role, kind: Kind, dialect: &str, span: Span) -> Fact {
        Fact {
            name: name.into(),
            owner: Owner::Prefix(String::new()),
            role,
            kind,
            space: Space::Registry,
            dialect: dialect.to_owned(),
            span,
            pieces: Vec::new(),
            extent: span,
            included: None,
            expansion: Vec::new(),
            bindings: Vec::new(),
            presence: Presence::Required,
            overload: None,
            group: None,
            signature: None,
            doc: None,
            classes: Vec::new(),
            secondary: false,
            overrides: false,
            branch: 0,
        }
    }

    /// Whether `offset` is on the name or on one of its pieces.
    pub fn is_at(&self, offset: u32) -> bool {
        self.span.contains(offset) || self.pieces.iter().any(|piece| piece.contains(offset))
    }
}

/// How sure a use is that its key exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Presence {
    /// The program fails without the key.
    Required,
    /// The program goes on without it.
    Tolerated,
    /// The text is a key only if something defines one of that name.
    Possible,
    /// As `Possible`, and even then it may mean something else.
    Guessed,
}

/// What comes before a fact's name in its key.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Owner {
    Prefix(String),
    /// The name is that of a string constant, whose value follows this prefix.
    Constant {
        path: Qualified,
        prefix: String,
    },
    /// The name is that of a C++ class, whose type key is the key.
    Class(Qualified),
    /// The name is a reflected member of this C++ class.
    MemberOf(Qualified),
    /// The name is an attribute of an extension module or class, or an operator of a library.
    Handle(Handle),
    /// The name is given to this Python decorator, which may put a prefix before it.
    Decorator {
        callee: python::NodeId,
        is_class_name: bool,
    },
}

/// A module, class or operator library that native code adds names to.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Handle {
    pub root: Root,
    pub path: Vec<String>,
    /// The path ends in a class, so its functions are methods.
    pub is_class: bool,
}

impl Handle {
    pub fn of(root: Root) -> Handle {
        Handle { root, path: Vec::new(), is_class: false }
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
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Root {
    /// A module or namespace of this name.
    Named(String),
    /// Whatever a [`Link`] gives to this slot of a symbol.
    Symbol { symbol: Qualified, slot: Slot },
    /// Only the build knows.
    Unknown,
}

/// How a symbol receives a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Slot {
    Parameter(u8),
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

/// One macro on the way from a call to the text of a key.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Expansion {
    pub name: String,
    /// The file that defines the macro, if not the one that was read.
    pub header: Option<String>,
    /// Which `#define` of that name in the file. An offset would go stale with any edit above it.
    pub ordinal: u32,
}

/// The code that a registration binds.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Binding {
    /// Code at the registration: a lambda, a decorated function, a Rust item.
    Here { span: Span, signature: Option<String> },
    /// A function, member or class that is defined elsewhere.
    Named(Qualified),
    /// Whatever another attribute of the same owner binds.
    Sibling(String),
    /// Whatever this overload of another operator binds.
    Operator { key: String, overload: String },
}
