//! A Python file, reduced to where its values come from.
//!
//! Each distinct expression that may lead to native code is one [`Node`]. Scopes are already
//! resolved; what remains for the linker is whatever depends on another file.

use super::{Kind, Presence};
use crate::source::Span;
use bincode::{Decode, Encode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct NameId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct NodeId(pub u32);

impl NodeId {
    pub const UNKNOWN: NodeId = NodeId(0);
    pub const PLAIN: NodeId = NodeId(1);
    pub const NONE: NodeId = NodeId(2);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Node {
    Unknown,
    /// Plainly nothing native: a literal, or something from the standard library.
    Plain,
    None,
    /// A string literal that a name is bound to.
    Text(NameId),
    /// The module `path`, after `level` leading dots.
    Import {
        level: u8,
        path: NameId,
    },
    /// The module that a stub describes.
    Described,
    /// A name of this module, looked up when the module has run.
    Global(NameId),
    Attribute(NodeId, NameId),
    Call(NodeId),
    /// An instance of a class, as `self` or by annotation.
    Instance(NodeId),
    /// What `super()` gives in this class.
    Super(u32),
    /// A value that an assignment gave another name.
    Renamed(NodeId),
    Class(u32),
    Function(u32),
    /// A ctypes or cffi library.
    Library,
    /// A `torch.library.Library` of this namespace.
    Operators(NameId),
}

/// A name in the text whose value is `node`.
#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct Use {
    pub node: NodeId,
    pub span: Span,
    pub presence: Presence,
    /// An entry of a stub.
    pub declares: bool,
}

#[derive(Debug, Default, Encode, Decode)]
pub struct Class {
    pub bases: Vec<NodeId>,
    pub members: Vec<(NameId, NodeId)>,
    /// Names that are only annotated, each with a value of its type.
    pub fields: Vec<(NameId, NodeId)>,
    /// The numbers of the facts that may register the class.
    pub registrations: Vec<u32>,
}

#[derive(Debug, Encode, Decode)]
pub struct Callable {
    pub returns: NodeId,
    /// Reading the attribute calls the function.
    pub is_property: bool,
    pub wrapper: Option<Wrapper>,
}

/// A decorator that registers what it decorates under a prefix.
#[derive(Clone, Debug, Default, Encode, Decode)]
pub struct Wrapper {
    /// What it puts before a class's own name.
    pub before_class: Option<String>,
    /// What it puts before a key that it is given.
    pub before_key: Option<String>,
}

/// `_init_api`: every key under `prefix` becomes an attribute of a module.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Export {
    pub prefix: String,
    /// The dotted name of the module that is filled, if not the calling one.
    pub module: Option<String>,
    pub kind: Kind,
    pub dialect: String,
}

#[derive(Debug, Default, Encode, Decode)]
pub struct Module {
    /// All names, end to end; one allocation instead of hundreds.
    pub name_text: String,
    pub name_ends: Vec<u32>,
    pub nodes: Vec<Node>,
    pub uses: Vec<Use>,
    /// Sorted by name.
    pub globals: Vec<(NameId, NodeId)>,
    /// The modules of `from … import *`, in order.
    pub stars: Vec<NodeId>,
    /// `__all__`, where it is a plain list.
    pub all: Option<Vec<NameId>>,
    pub classes: Vec<Class>,
    pub callables: Vec<Callable>,
    pub exports: Vec<Export>,
    /// Attributes that the file assigns to imported objects.
    pub assigned: Vec<NodeId>,
    /// Names given to the file's own decorators, where it also calls `setattr` with a computed name.
    pub maybe_assigned: Vec<String>,
}

impl Module {
    pub fn name(&self, id: NameId) -> &str {
        let start = id.0.checked_sub(1).map_or(0, |previous| self.name_ends[previous as usize]);
        &self.name_text[start as usize..self.name_ends[id.0 as usize] as usize]
    }

    pub fn node(&self, id: NodeId) -> Node {
        self.nodes[id.0 as usize]
    }

    /// The name that a node ends in. For an import under an alias it is the original one.
    pub fn last_name(&self, id: NodeId) -> Option<&str> {
        match self.node(id) {
            Node::Attribute(_, name) | Node::Global(name) => Some(self.name(name)),
            _ => None,
        }
    }

    pub fn global(&self, name: &str) -> Option<NodeId> {
        self.globals
            .binary_search_by(|(id, _)| self.name(*id).cmp(name))
            .ok()
            .map(|at| self.globals[at].1)
    }

    pub fn find(&self, members: &[(NameId, NodeId)], name: &str) -> Option<NodeId> {
        members.iter().find(|(id, _)| self.name(*id) == name).map(|(_, node)| *node)
    }

    /// Whether `from module import *` takes `name`.
    pub fn offers(&self, name: &str) -> bool {
        match &self.all {
            Some(all) => all.iter().any(|id| self.name(*id) == name),
            None => !name.starts_with('_'),
        }
    }
}
