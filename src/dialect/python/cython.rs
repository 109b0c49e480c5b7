//! What the reader keeps for a Cython file, and the names that Cython itself provides.

use super::scopes::ScopeId;
use crate::model::python::NodeId;
use crate::model::{CallableId, Handle};
use crate::syntax::cython::{Lowered, Visibility};
use rustc_hash::FxHashMap;

pub struct Compiled<'a> {
    pub lowered: &'a Lowered,
    /// The owner of each class's members, and who can reach the class.
    pub classes: FxHashMap<CallableId, (Handle, Visibility)>,
    /// The variables that `cdef` has declared.
    pub variables: FxHashMap<(ScopeId, &'a str), TypedVariable>,
}

#[derive(Clone, Copy)]
pub struct TypedVariable {
    /// A value of its type.
    pub stated: NodeId,
    /// Outside functions, the number of its fact.
    pub fact: Option<u32>,
}

impl Compiled<'_> {
    pub fn new(lowered: &Lowered) -> Compiled<'_> {
        Compiled { lowered, classes: FxHashMap::default(), variables: FxHashMap::default() }
    }
}

/// The types and constants that Cython itself provides.
#[rustfmt::skip]
pub fn is_builtin(name: &str) -> bool {
    matches!(name,
        "void" | "char" | "short" | "double" | "signed" | "unsigned" | "bint" | "size_t" | "ssize_t"
        | "ptrdiff_t" | "Py_ssize_t" | "Py_UCS4" | "Py_hash_t" | "Py_buffer" | "NULL" | "sizeof"
        | "gil" | "nogil")
}

/// The packages that come with Cython.
pub fn is_standard_module(dotted: &str) -> bool {
    matches!(
        dotted.split('.').next(),
        Some("cython" | "libc" | "libcpp" | "cpython" | "posix" | "openmp")
    )
}
