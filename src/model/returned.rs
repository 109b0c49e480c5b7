//! What a bound function returns, where its head does not say.

use super::{Handle, Qualified};
use bincode::{Decode, Encode};

/// The expression after a `return`: `shelf.books.front()` is a start and two steps.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Returned {
    pub start: Start,
    pub steps: Vec<Access>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Start {
    /// A variable or a cast, by its type as it is written in a scope.
    Typed { text: String, scope: String },
    /// The call of a function or a constructor.
    Call(Qualified),
    /// What a function template returns, as for `&child<Shelf, Book>`.
    Instantiated { function: Qualified, arguments: Vec<String> },
    /// An instance of the class that the function is bound in, as of `py::self + py::self`.
    Owner,
    /// An instance of a type that is described to CPython.
    Instance(Handle),
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Access {
    /// `.name` or `->name`
    Field(String),
    /// `.name(…)` or `->name(…)`
    Method(String),
    /// `[…]`
    Item,
    /// `py::make_iterator(….begin(), ….end())`
    Iterator,
}

impl From<Start> for Returned {
    fn from(start: Start) -> Returned {
        Returned { start, steps: Vec::new() }
    }
}
