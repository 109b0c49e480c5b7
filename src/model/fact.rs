//! A name that a file defines, uses or implements, before any other file is consulted.

use super::{
    Appearance, Calling, Certainty, FileId, Handle, Kind, Qualified, Returned, Role, Rule,
    Signature, Table, Tag,
};
use crate::source::Span;
use bincode::{Decode, Encode};

/// The key is the name under its resolved owner.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Fact {
    pub name: String,
    pub owner: Owner,
    pub kind: Kind,
    pub table: Table,
    pub dialect: String,
    /// In the dispatcher, the `out` of `add.out`; empty for the default overload.
    pub overload: Option<String>,
    pub place: Place,
    pub detail: Detail,
}

/// What a fact does with its key.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
#[expect(clippy::large_enum_variant, reason = "most facts are definitions")]
pub enum Detail {
    Definition(Definition),
    Use(KeyUse),
    Implementation(Implementation),
}

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Definition {
    pub bindings: Vec<Binding>,
    /// What the registration itself states, such as an operator's schema.
    pub signature: Option<Signature>,
    pub calling: Calling,
    /// What the bound code returns, where its head leaves that open. For a class, the container that it is.
    pub returned: Vec<Returned>,
    pub doc: Option<String>,
    pub appearance: Option<Box<Appearance>>,
    /// The class that a type's definition stands for, then its bases.
    pub classes: Vec<Qualified>,
    /// The template arguments of those, as far as they are known: `float` for `Grid<float>`.
    pub instantiations: Vec<String>,
    /// The Python modules and classes that show a native operator; the top module's name is empty.
    pub groups: Vec<String>,
    /// For an operator in a table, how many parameters its kernels have beyond those of its schema. Without a
    /// number, they are not held to that.
    pub extra_parameters: Option<usize>,
    /// What a chain of calls adds to an operator, each under its name: `.set_attr("FInferType", f)`.
    pub parts: Vec<(String, Binding)>,
    /// It is one of the strings that a function returns, and a key only if something adds those to a module.
    pub is_returned_name: bool,
    /// A further word by which the fact is searched for, since Python may not have its whole name:
    /// the `blur` of `PLATFORM "blur"`, or the rule's call where Python spells the name otherwise.
    pub sign: Option<String>,
    /// Only adds attributes to a key that is described elsewhere.
    pub is_secondary: bool,
    /// A class that has members which no fact shows, as an exception has.
    pub is_open: bool,
    /// A class that takes a value, whatever other constructors it has.
    pub is_enumeration: bool,
    /// Only announces what is defined elsewhere, as a `.pxd` file does.
    pub is_declaration: bool,
    /// May replace an earlier definition, so a second one is no collision.
    pub overrides: bool,
}

impl Definition {
    pub fn appearance(&self) -> &Appearance {
        self.appearance.as_deref().unwrap_or(Appearance::PLAIN)
    }

    /// The same, with a change to its appearance.
    pub fn appearing(mut self, change: impl FnOnce(&mut Appearance)) -> Definition {
        let mut appearance = self.appearance().clone();
        change(&mut appearance);
        self.appearance = appearance.kept();
        self
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct KeyUse {
    pub presence: Presence,
    pub certainty: Certainty,
    /// What it adds to an operator that is no kernel, such as `fake`.
    pub backend: Option<String>,
    /// The function that it adds.
    pub added: Option<Box<Binding>>,
}

impl KeyUse {
    pub fn new(presence: Presence) -> KeyUse {
        KeyUse { presence, certainty: Certainty::Certain, backend: None, added: None }
    }

    pub fn of_rule(rule: &Rule) -> KeyUse {
        KeyUse { certainty: rule.certainty(), ..KeyUse::new(rule.presence()) }
    }

    /// A use that may mean something else, even if a key has its name.
    pub fn guessed() -> KeyUse {
        KeyUse { certainty: Certainty::Guessed, ..KeyUse::new(Presence::Possible) }
    }
}

/// A kernel of an operator that is defined elsewhere.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Implementation {
    pub bindings: Vec<Binding>,
    pub calling: Calling,
    /// The dispatch key, such as `CUDA`.
    pub backend: Option<String>,
}

impl Detail {
    /// The detail of a role, with nothing known but the code that is bound.
    pub fn of(role: Role, bindings: Vec<Binding>) -> Detail {
        match role {
            Role::Definition => {
                Detail::Definition(Definition { bindings, ..Definition::default() })
            }
            Role::Implementation => {
                Detail::Implementation(Implementation { bindings, ..Implementation::default() })
            }
            Role::Reference | Role::Declaration => Detail::Use(KeyUse::new(Presence::Required)),
        }
    }
}

impl Fact {
    pub fn role(&self) -> Role {
        match self.detail {
            Detail::Definition(_) => Role::Definition,
            Detail::Use(_) => Role::Reference,
            Detail::Implementation(_) => Role::Implementation,
        }
    }

    /// The tag under which its name is looked for.
    pub fn tag(&self) -> Tag {
        match self.owner {
            Owner::Constant { .. } | Owner::Class(_) => Tag::Alias,
            _ => Tag::Fact,
        }
    }

    pub fn definition(&self) -> Option<&Definition> {
        if let Detail::Definition(definition) = &self.detail { Some(definition) } else { None }
    }

    pub fn presence(&self) -> Presence {
        if let Detail::Use(used) = &self.detail { used.presence } else { Presence::Required }
    }

    pub fn certainty(&self) -> Certainty {
        if let Detail::Use(used) = &self.detail { used.certainty } else { Certainty::Certain }
    }

    pub fn bindings(&self) -> &[Binding] {
        match &self.detail {
            Detail::Definition(Definition { bindings, .. })
            | Detail::Implementation(Implementation { bindings, .. }) => bindings,
            Detail::Use(_) => &[],
        }
    }

    /// How many functions it binds or adds.
    pub fn code_count(&self) -> usize {
        self.bindings().len() + usize::from(self.added().is_some())
    }

    /// The function that a use adds to an operator, such as its fake.
    pub fn added(&self) -> Option<&Binding> {
        if let Detail::Use(used) = &self.detail { used.added.as_deref() } else { None }
    }

    pub fn calling(&self) -> &Calling {
        match &self.detail {
            Detail::Definition(Definition { calling, .. })
            | Detail::Implementation(Implementation { calling, .. }) => calling,
            Detail::Use(_) => &Calling::Unknown,
        }
    }

    /// The dispatch key that it gives a kernel for.
    pub fn backend(&self) -> Option<&str> {
        match &self.detail {
            Detail::Implementation(Implementation { backend, .. })
            | Detail::Use(KeyUse { backend, .. }) => backend.as_deref(),
            Detail::Definition(_) => None,
        }
    }

    /// The native class that a type's definition stands for.
    pub fn class(&self) -> Option<&Qualified> {
        self.definition()?.classes.first()
    }

    /// The template arguments of that class, if they are known.
    pub fn instantiation(&self) -> &str {
        self.definition().and_then(|it| it.instantiations.first()).map_or("", String::as_str)
    }
}

/// Where a name stands.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Place {
    /// Where the site is reported.
    pub span: Span,
    pub spelling: Spelling,
    /// Further places where a cursor means this fact: a macro argument, a decorated class's name.
    pub pieces: Vec<Span>,
    /// Where the registration states the name apart from `span`, so that a new name goes there
    /// too: in `nb::sig("def name()")` or `#[pyo3(name = "name")]`.
    pub echo: Option<Span>,
    /// A macro call around the name. A cursor in it means this fact, unless it is on another's.
    pub extent: Span,
    /// The included file that the spans point into, if not the file that was read.
    pub included: Option<String>,
    pub expansion: Vec<Expansion>,
    /// Where a macro's body spells the name whole. `span` is then the macro's call.
    pub in_define: Option<Box<InDefine>>,
    /// The innermost `#if` branch around it, numbered within the file; 0 outside all.
    pub branch: u32,
}

impl Place {
    pub fn at(span: Span) -> Place {
        Place { span, extent: span, ..Place::default() }
    }

    /// The name or the piece that `offset` is on.
    pub fn piece_at(&self, offset: u32) -> Option<Span> {
        [self.span].iter().chain(&self.pieces).copied().find(|piece| piece.contains(offset))
    }
}

/// What the text at a site has to do with the key's name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub enum Spelling {
    /// It is the name, as in `Get("ir.Span")`.
    #[default]
    Literal,
    /// It is another name that stands for it, as in `Get(kSpanKey)`.
    Alias,
    /// A macro or an expression makes the name from it, as in `REGISTER(Span)`.
    Piece,
}

/// How much a use needs its key to exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Presence {
    /// The program fails without the key.
    Required,
    /// The program goes on without it.
    Tolerated,
    /// The text is a key only if something defines one of that name.
    Possible,
}

impl Presence {
    /// Whether the text is a key even if nothing defines it.
    pub fn names_key(self) -> bool {
        matches!(self, Presence::Required | Presence::Tolerated)
    }
}

/// What comes before a fact's name in its key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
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

/// A stretch of a `#define`.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct InDefine {
    pub define: Expansion,
    /// Counted from the macro's name.
    pub span: Span,
}

/// The code that a registration binds.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Binding {
    /// Code whose place is known: a lambda, a Python function, a Rust item. Without a file, it is
    /// beside the registration.
    At { file: Option<FileId>, span: Span, signature: Signature },
    /// A function, member or class that has to be looked up.
    Named(Qualified),
    /// The function that a table of operators names for some dispatch keys, as in `CPU, CUDA: add`.
    /// If the table names none, one is implied.
    Listed { name: Qualified, backend: String, is_implied: bool },
    /// What a header declares under this name, as `cdef extern from "a.h"` says. Without a header,
    /// any of the module's may.
    External { name: Qualified, header: Option<String> },
    /// Whatever another attribute of the same owner binds.
    Sibling(String),
    /// Whatever this overload of another operator binds.
    Operator { key: String, overload: String },
}

impl Binding {
    /// The function that has to be looked up.
    pub fn function(&self) -> Option<&Qualified> {
        match self {
            Binding::Named(name) | Binding::Listed { name, .. } => Some(name),
            _ => None,
        }
    }

    /// The last name of the function or the key that it leads to.
    pub fn name(&self) -> Option<&str> {
        match self {
            Binding::Named(name)
            | Binding::Listed { name, .. }
            | Binding::External { name, .. } => Some(name.name()),
            Binding::Sibling(name) => Some(name),
            Binding::Operator { key, .. } => Some(Qualified::name_in(key)),
            Binding::At { .. } => None,
        }
    }
}
