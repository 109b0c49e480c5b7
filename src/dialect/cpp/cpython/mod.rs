//! CPython's own API.
//!
//! `described` finds the structures that a file fills in, `members` reads the tables of methods and
//! slots, and `owners` gives those to their modules and types.

mod described;
mod members;
mod owners;
pub mod returned_names;

pub use described::Described;
pub use owners::{construct, statement};

use super::values::Flavor;

/// `PyModule_AddIntMacro` is none, since it takes a macro's name as it is.
pub fn is_trigger(word: &str) -> bool {
    word.starts_with("PyModule_Add") && !word.ends_with("Macro")
}

/// A macro that holds `METH_O`, or a cast such as `(getter)`, makes an entry of a table.
pub fn is_method_flag(word: &str) -> bool {
    word.starts_with("METH_") || matches!(word, "PyCFunction" | "getter")
}

/// Whether a word shows that its file may use the API.
pub fn is_telling(word: &str) -> bool {
    word.starts_with("Py")
}

/// What a parameter is whose type has this word.
pub fn flavor(word: &str) -> Option<Flavor> {
    (word == "PyObject").then_some(Flavor::Object)
}
