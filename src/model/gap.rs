//! The places where a file may add names that its facts do not show.

use super::{Handle, Kind, Table};
use crate::source::Span;
use bincode::{Decode, Encode};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct NameGap {
    pub names: OpenName,
    pub span: Span,
    pub cause: GapCause,
}

/// The names that may be added.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum OpenName {
    /// In a registry, a key of this kind that starts so, as with `register("codegen." + name)`.
    Registered { prefix: String, kind: Kind },
    /// A name that starts so, in a module, a class or a namespace of operators.
    Member { owner: Handle, table: Table, prefix: String },
    /// An operator whose schema starts with a template's hole: `"{{ name }}(Tensor x) -> Tensor"`.
    Generated(Handle),
}

impl OpenName {
    /// Any name in an owner.
    pub fn any_in(owner: Handle, table: Table) -> OpenName {
        OpenName::Member { owner, table, prefix: String::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum GapCause {
    /// `m.def(name.c_str(), f)`
    ComputedName,
    /// `m.def_all(table)`
    UnknownMethod,
    /// `binder.run(m)`
    HandedOn,
    /// `m.attr("a") = 1`, where the type of `m` does not say what it is. That counts only for the
    /// modules and classes that are seen to be passed as `m`.
    UntypedUse,
    /// `BIND_ALL(m);`, which was not expanded.
    Macro,
    /// `bind(blur);`, beside a handle. That counts only if the name may be a macro's, whose body has
    /// the handle.
    Statement(String),
    /// `#include "bindings.inc"`, inside a function that has a handle.
    Include,
    /// `%module kiln`, whose generator adds names of its own library.
    Generated,
}

impl GapCause {
    /// What happens at the gap's place.
    pub fn describe(&self) -> &'static str {
        match self {
            GapCause::ComputedName => "a name is computed here",
            GapCause::UnknownMethod | GapCause::UntypedUse => "this call may add names",
            GapCause::HandedOn => "the code that gets it here may add names",
            GapCause::Macro | GapCause::Statement(_) => "this macro may add names",
            GapCause::Generated => "the generator of this module may add names",
            GapCause::Include => "a file that this function includes may add names",
        }
    }
}
