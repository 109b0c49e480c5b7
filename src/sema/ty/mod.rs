//! Native types.
//!
//! [`lower()`] reads a type as C++, Rust or an operator's schema writes it, and gives a [`Ty`]. Smart
//! pointers, containers and optionals have one form in all three. A class stays a name with its
//! place, since finding out what that name is takes a search: whoever does not know the class asks
//! [`NamedType::alias`].
//!
//! Stubs and Cython state their types in Python's own syntax, so the evaluator reads those.

mod lower;
mod names;
mod returned;

pub use lower::lower;
pub use names::scalar_named;
pub use returned::{of_field, of_function, of_returned, template_parameters};

use super::cpp::Cpp;
use crate::model::{FileId, Qualified, Using, UsingEffect};
use crate::source::Language;

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Unknown,
    /// `py::object` or `PyAny`: whatever Python has.
    Any,
    /// `void`, `()` or `None`.
    Nothing,
    Scalar(Scalar),
    Class(NamedType),
    /// A raw pointer or a reference. A smart pointer is what it points to.
    Pointer(Box<Ty>),
    Optional(Box<Ty>),
    List(Collection, Box<Ty>),
    Tuple(Vec<Ty>),
    Map(Box<Ty>, Box<Ty>),
    Union(Vec<Ty>),
    /// `std::function`, with its parameters and its result.
    Function(Vec<Ty>, Box<Ty>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Collection {
    Sequence,
    Set,
    Iterable,
    Iterator,
}

/// Numbers have their widths in bytes, as on a 64-bit Unix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Truth,
    Integer(u8),
    Real(u8),
    /// A plain `char`, which is neither signed nor unsigned.
    Character,
    Text,
}

/// A type that has a name of its own: a class, an enumeration or an alias.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedType {
    pub name: Qualified,
    /// The template arguments, as `plain_type` writes them.
    pub arguments: String,
    pub place: WrittenAt,
}

/// Where a type is written, which decides its syntax and what its names mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WrittenAt {
    pub file: FileId,
    pub offset: u32,
    pub syntax: Syntax,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Cpp,
    Rust,
    /// `Tensor(a!)?`, `int[2]`, `(Tensor values, Tensor indices)`
    Schema,
}

impl WrittenAt {
    /// A place in native code of some language.
    pub fn in_code(file: FileId, offset: u32, language: Language) -> WrittenAt {
        let syntax = if language == Language::Rust { Syntax::Rust } else { Syntax::Cpp };
        WrittenAt { file, offset, syntax }
    }
}

impl Ty {
    /// One of some types.
    pub fn union(types: impl IntoIterator<Item = Ty>) -> Ty {
        let mut all = Vec::new();
        for ty in types {
            if !all.contains(&ty) {
                all.push(ty);
            }
        }
        if all.len() > 1 { Ty::Union(all) } else { all.pop().unwrap_or(Ty::Unknown) }
    }

    /// The type behind any pointers and optionals.
    pub fn pointee(&self) -> &Ty {
        match self {
            Ty::Pointer(inner) | Ty::Optional(inner) => inner.pointee(),
            other => other,
        }
    }

    pub fn list(item: Ty) -> Ty {
        Ty::List(Collection::Sequence, Box::new(item))
    }

    /// Whether two types are written alike, wherever that is, and apart from pointers, references and namespaces.
    pub fn is_spelled_as(&self, other: &Ty) -> bool {
        let are_alike = |own: &[Ty], others: &[Ty]| {
            own.len() == others.len() && own.iter().zip(others).all(|(a, b)| a.is_spelled_as(b))
        };
        match (self, other) {
            (Ty::Pointer(inner), other) | (other, Ty::Pointer(inner)) => inner.is_spelled_as(other),
            (Ty::Class(a), Ty::Class(b)) => {
                a.name.name() == b.name.name() && a.arguments == b.arguments
            }
            (Ty::Optional(a), Ty::Optional(b)) => a.is_spelled_as(b),
            (Ty::List(sort, a), Ty::List(other, b)) => sort == other && a.is_spelled_as(b),
            (Ty::Map(key, a), Ty::Map(other, b)) => key.is_spelled_as(other) && a.is_spelled_as(b),
            (Ty::Tuple(a), Ty::Tuple(b)) | (Ty::Union(a), Ty::Union(b)) => are_alike(a, b),
            _ => self == other,
        }
    }

    /// The last name of the class that it is or points to.
    pub fn class_name(&self) -> Option<&str> {
        if let Ty::Class(class) = self.pointee() { Some(class.name.name()) } else { None }
    }
}

impl NamedType {
    /// What the name stands for, if it is an alias or an enumeration. Where the branches of an `#if`
    /// disagree, that is a union.
    pub fn alias(&self, cpp: &Cpp) -> Option<Ty> {
        self.alias_or(cpp, &Ty::Scalar(Scalar::Integer(4)))
    }

    /// As [`NamedType::alias`], with what an enumeration is to stand for.
    pub fn alias_or(&self, cpp: &Cpp, enumeration: &Ty) -> Option<Ty> {
        let WrittenAt { file, offset, syntax } = self.place;
        let lowered = |file: FileId, using: &Using| match &using.effect {
            // Just before the alias comes into force, its target has the same names in scope.
            UsingEffect::Alias { target, .. } => {
                let offset = using.span.start.saturating_sub(1);
                lower(target, &using.scope, WrittenAt { file, offset, syntax })
            }
            _ => enumeration.clone(),
        };
        if let Some(local) = cpp.local_alias(file, offset, &self.name) {
            return Some(lowered(file, local));
        }
        if syntax != Syntax::Cpp {
            return None;
        }
        let mut lookup = cpp.lookup(file, offset, &self.name);
        // The look-up would replace the very alias that is wanted.
        if self.name.qualifier().is_none() {
            lookup.name.written.clone_from(&self.name.written);
        }
        let found = cpp.aliases(file, &lookup);
        let types: Vec<Ty> = found.into_iter().map(|(file, using)| lowered(file, using)).collect();
        (!types.is_empty()).then(|| Ty::union(types))
    }
}
