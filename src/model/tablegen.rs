//! A TableGen file as it is written. Types are left out, since no value depends on them.

use super::{NameId, Names};
use crate::source::Span;
use bincode::{Decode, Encode};

#[derive(Debug, Default, Encode, Decode)]
pub struct Module {
    /// The identifiers and strings that all else refers to.
    pub names: Names,
    pub statements: Vec<Statement>,
    /// The paths in `include "…"`.
    pub includes: Vec<Name>,
    /// The names that are looked up outside their own statement, in the order of the text.
    pub mentions: Vec<Mention>,
    /// Some of the text was not understood, so records may be missing.
    pub is_broken: bool,
}

#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct Name {
    pub id: NameId,
    pub span: Span,
}

/// A class, a multiclass and a record may share a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Namespace {
    Classes,
    Multiclasses,
    /// Records, and the variables of `defvar` and `defset`.
    Values,
}

#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct Mention {
    pub name: Name,
    pub namespace: Namespace,
}

#[derive(Debug, Encode, Decode)]
pub enum Statement {
    Class(Class),
    Multiclass(Multiclass),
    Def(Def),
    /// Its parents are multiclasses, and then classes that each of their records gets too.
    Defm(Def),
    /// `defvar name = value;`
    Variable(Name, Expr),
    /// `defset list<T> name = { … }`
    Set(Name, Vec<Statement>),
    /// `let a = 1, b = 2 in { … }`
    Let(Vec<Field>, Vec<Statement>),
    Foreach {
        variable: NameId,
        values: Expr,
        body: Vec<Statement>,
    },
    If {
        condition: Expr,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
}

#[derive(Debug, Encode, Decode)]
pub struct Class {
    pub name: Name,
    /// Each with its default.
    pub parameters: Vec<Field>,
    pub body: Body,
}

#[derive(Debug, Encode, Decode)]
pub struct Multiclass {
    pub name: Name,
    pub parameters: Vec<Field>,
    pub parents: Vec<Instance>,
    pub statements: Vec<Statement>,
}

#[derive(Debug, Encode, Decode)]
pub struct Def {
    /// Nothing, for an anonymous record.
    pub name: Option<Expr>,
    /// Of the name, or else of the keyword.
    pub span: Span,
    pub body: Body,
}

/// What follows the name of a class or a record.
#[derive(Debug, Default, Encode, Decode)]
pub struct Body {
    pub parents: Vec<Instance>,
    /// Those that it declares and those that it sets with `let`.
    pub fields: Vec<Field>,
    /// Its own `defvar`s.
    pub variables: Vec<Field>,
}

#[derive(Debug, Encode, Decode)]
pub struct Field {
    pub name: NameId,
    pub value: Expr,
}

/// `Class<1, name = 2>`
#[derive(Debug, Encode, Decode)]
pub struct Instance {
    pub class: Name,
    pub arguments: Vec<Argument>,
}

/// An argument of a class, as `name = value`, or of a dag, as `value:$name`.
#[derive(Debug, Encode, Decode)]
pub struct Argument {
    pub name: Option<NameId>,
    /// Where a class is given its value, or where a dag has that name, without its `$`.
    pub span: Span,
    pub value: Expr,
}

#[derive(Debug, Encode, Decode)]
pub enum Expr {
    /// `?`, or no value at all.
    Unset,
    /// What is broken, or of no use for a name, as a slice of bits is.
    Unknown,
    Integer(i64),
    /// A string or a `[{ block }]`.
    Text(NameId),
    Name(NameId),
    List(Vec<Expr>),
    /// `0...7` or `{0-3, 5}`, as the first and the last number of each piece.
    Ranges(Vec<(i64, i64)>),
    /// `(operator a:$x, b:$y)`, with the operator first.
    Dag(Vec<Argument>),
    Instance(Box<Instance>),
    /// `record.field`
    Field(Box<Expr>, NameId),
    /// `list[index]`
    Item(Box<Expr>, Box<Expr>),
    /// `a # b # c`
    Paste(Vec<Expr>),
    Operator(Box<Operator>),
}

/// `!name<class>(a, b)`. The arguments of `!cond` are its conditions and values in turn.
#[derive(Debug, Encode, Decode)]
pub struct Operator {
    pub name: NameId,
    pub class: Option<NameId>,
    pub arguments: Vec<Expr>,
}

impl Expr {
    /// Whether a name stands anywhere in the name of a record, as `NAME` does in `x # NAME`.
    pub fn has_name(&self, is_wanted: &impl Fn(NameId) -> bool) -> bool {
        match self {
            Expr::Name(name) => is_wanted(*name),
            Expr::Paste(parts) => parts.iter().any(|part| part.has_name(is_wanted)),
            Expr::Operator(operator) => {
                operator.arguments.iter().any(|part| part.has_name(is_wanted))
            }
            _ => false,
        }
    }
}
