//! Values, records and scopes. All live in one arena, and are copied freely.

use super::library::{SourceId, Spot};
use crate::model::tablegen::{Def, Expr, Field, Instance};
use std::cell::Cell;

#[derive(Clone, Copy)]
pub enum RecordValue<'a> {
    /// It rests on something that the workspace lacks, or that is not evaluated.
    Unknown,
    Unset,
    Integer(i64),
    Text(&'a str),
    List(&'a [RecordValue<'a>]),
    /// The operator, and then the arguments.
    Dag(&'a [DagArgument<'a>]),
    Record(&'a Record<'a>),
}

/// `value:$name`
#[derive(Clone, Copy)]
pub struct DagArgument<'a> {
    pub name: Option<&'a str>,
    /// Where that name is written.
    pub spot: Option<Spot>,
    pub value: RecordValue<'a>,
}

impl<'a> RecordValue<'a> {
    pub fn integer(self) -> Option<i64> {
        if let RecordValue::Integer(number) = self { Some(number) } else { None }
    }

    pub fn text(self) -> Option<&'a str> {
        if let RecordValue::Text(text) = self { Some(text) } else { None }
    }

    pub fn list(self) -> Option<&'a [RecordValue<'a>]> {
        if let RecordValue::List(items) = self { Some(items) } else { None }
    }

    pub fn dag(self) -> Option<&'a [DagArgument<'a>]> {
        if let RecordValue::Dag(items) = self { Some(items) } else { None }
    }

    pub fn record(self) -> Option<&'a Record<'a>> {
        if let RecordValue::Record(record) = self { Some(record) } else { None }
    }
}

pub struct Record<'a> {
    /// Empty, if it has none.
    pub name: &'a str,
    pub origin: RecordOrigin<'a>,
    /// Where it is reported. The prelude's records, and instances, are nowhere.
    pub spot: Option<Spot>,
    /// Filled in when a field is first asked for.
    pub layers: Cell<Option<&'a [Layer<'a>]>>,
}

#[derive(Clone, Copy)]
pub enum RecordOrigin<'a> {
    Def(&'a Def, Scope<'a>),
    /// `Variadic<I32>`, as a value.
    Instance(&'a Instance, Scope<'a>),
    /// The workspace has only its name.
    Outside,
}

/// One of the things that a record is built from. A later layer's fields replace an earlier one's.
#[derive(Clone, Copy)]
pub enum Layer<'a> {
    /// The body of a class or, without one, of the record itself or of a `let`.
    Fields { class: Option<&'a str>, fields: &'a [Field], scope: Scope<'a> },
    /// A class that the workspace lacks.
    Missing(&'a Instance, Scope<'a>),
}

/// What an expression or a statement sees.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub source: SourceId,
    /// The innermost first.
    pub bindings: Option<&'a BoundVariable<'a>>,
    /// The record whose fields are visible.
    pub this: Option<&'a Record<'a>>,
    pub lets: Option<&'a Let<'a>>,
    /// The `defm` for which a multiclass is being expanded.
    pub defm: Option<&'a Defm<'a>>,
}

impl<'a> Scope<'a> {
    pub fn of_file(source: SourceId) -> Scope<'a> {
        Scope { source, bindings: None, this: None, lets: None, defm: None }
    }

    pub fn binding(&self, name: &str) -> Option<&'a BoundVariable<'a>> {
        std::iter::successors(self.bindings, |it| it.outer).find(|it| it.name == name)
    }
}

/// A parameter or a variable.
pub struct BoundVariable<'a> {
    pub name: &'a str,
    pub value: Cell<Lazy<'a>>,
    pub outer: Option<&'a BoundVariable<'a>>,
}

#[derive(Clone, Copy)]
pub enum Lazy<'a> {
    Known(RecordValue<'a>),
    Pending(&'a Expr, Scope<'a>),
}

/// A `let … in`. Those around it are in its scope.
pub struct Let<'a> {
    pub fields: &'a [Field],
    pub scope: Scope<'a>,
}

pub struct Defm<'a> {
    pub def: &'a Def,
    /// Those of its parents that are no multiclasses.
    pub classes: &'a [Instance],
    pub scope: Scope<'a>,
}
