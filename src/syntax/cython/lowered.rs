//! What a Cython file becomes.

use crate::syntax::Rewritten;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Lowered {
    pub python: Rewritten,
    /// The names of `cdef` and its kin, by their offsets in the new text.
    pub declared: FxHashMap<u32, CythonName>,
    /// The files of `include "…"`.
    pub includes: Vec<String>,
    /// The files of `cdef extern from "…"`.
    pub headers: Vec<String>,
}

/// Who can use a name.
#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    Python,
    Cython,
}

#[derive(Clone, Copy, PartialEq)]
pub enum NameKind {
    /// Or a field.
    Variable,
    Function,
    /// A function with no body.
    Prototype,
    /// A `cdef class`.
    Extension,
    /// A struct, a C++ class, or another name for a type.
    Type,
    /// A type whose members are names of the scope around it too.
    Enumeration,
    Enumerator,
}

#[derive(Clone)]
pub struct CythonName {
    pub reach: Visibility,
    pub sort: NameKind,
    pub external: Option<External>,
}

/// What C or C++ knows a name in a `cdef extern` block as.
#[derive(Clone)]
pub struct External {
    /// With its namespaces and classes.
    pub name: String,
    /// Nothing after `from *`.
    pub header: Option<String>,
}
