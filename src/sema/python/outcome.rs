//! What a call does, beside giving a value.

use super::value::Value;
use crate::model::{Fact, Kind, NameGap};
use crate::source::Span;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Outcome {
    /// It defines, implements or looks up a key.
    Fact(Arc<Fact>),
    /// It defines a key whose end is known only at run time.
    Open(NameGap),
    /// It names an attribute by a string, through `getattr` or its kin.
    Attribute(NamedAttribute),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NamedAttribute {
    pub name: String,
    /// Where the calling file has that string, if it has it whole.
    pub span: Option<Span>,
    /// The attribute.
    pub value: Value,
    /// The string is one of several that the call may be given, as in a loop over a list.
    pub is_one_of_many: bool,
    /// The call gives it a value.
    pub is_assigned: bool,
}

impl Outcome {
    pub fn facts(outcomes: Vec<Outcome>) -> Vec<Arc<Fact>> {
        let fact = |outcome| if let Outcome::Fact(fact) = outcome { Some(fact) } else { None };
        outcomes.into_iter().filter_map(fact).collect()
    }
}

/// Every key under `prefix` becomes an attribute of a module.
#[derive(Clone, Debug)]
pub struct Fill {
    pub prefix: String,
    /// The dotted name of the module that is filled, if not the calling one.
    pub module: Option<String>,
    pub kind: Kind,
    pub dialect: String,
}
