//! TableGen records, reduced to what an operation's name is computed from.

use crate::source::Span;
use bincode::{Decode, Encode};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Value {
    Text(String),
    /// A template parameter, a field or a record.
    Name(String),
    /// `a # b` and `!strconcat(a, b)`.
    Concat(Vec<Value>),
    /// Another bang operator, such as `!subst`, with its arguments.
    Operator(String, Vec<Value>),
    /// A field of a record.
    Field(Box<Value>, String),
    Other,
}

/// A `class` or a `def`.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Record {
    pub name: String,
    pub span: Span,
    pub is_class: bool,
    /// Template parameters and their defaults.
    pub parameters: Vec<(String, Value)>,
    /// Superclasses and their arguments.
    pub parents: Vec<(String, Vec<Value>)>,
    /// Fields whose value may be a string.
    pub fields: Vec<(String, Value)>,
}
