//! Each place where a text has one word, with the part that the word plays there.
//!
//! The places come from a plain search, so none is lost. A reader only labels them, and what it does
//! not label is [`Part::Unread`].

mod native;
mod python;

use crate::source::{Language, Span, find_word};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Occurrence {
    pub span: Span,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// It is in text that no reader has understood.
    Unread,
    /// It is in a comment, in a docstring with no example to run, or in the path of an `#include`.
    Prose,
    /// It is in a string.
    Text,
    /// The `b` of `a.b`, or of `a->b`.
    Attribute,
    /// A name in C++, Rust or TableGen.
    Identifier,
    /// All of an argument of a macro, which may make a string of it: the `a` of `EXPORT(a, &f)`.
    MacroArgument,
    /// The `a` of `f(a=1)`, or of `case C(a=1)`.
    Keyword,
    /// The `a` or `b` of `import a.b`, or of `from a.b import c`.
    ModulePath,
    /// The `a` of `from m import a as b`.
    Renamed,
    /// A variable of Python is read, or is bound in the scope.
    Variable(Access, Scope),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Read,
    /// `from m import a`
    Imported,
    /// By an assignment, a `def`, a parameter, or in any other way.
    Bound,
    /// `global a`, or `nonlocal a`
    Shared,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scope {
    pub kind: ScopeKind,
    pub extent: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScopeKind {
    Module,
    /// With the place of the class's name.
    Class(Span),
    /// Or a lambda, or a comprehension.
    Function,
}

/// The occurrences of one word, in the order of the text.
struct Occurrences(Vec<Occurrence>);

impl Occurrences {
    /// Gives a part to the occurrences inside a span.
    fn label(&mut self, span: Span, part: Part) {
        let first = self.0.partition_point(|it| it.span.start < span.start);
        for occurrence in self.0[first..].iter_mut().take_while(|it| it.span.end <= span.end) {
            occurrence.part = part;
        }
    }
}

pub fn occurrences(language: Option<Language>, text: &str, word: &str) -> Vec<Occurrence> {
    let unread = |at| Occurrence { span: Span::new(at, at + word.len()), part: Part::Unread };
    let mut all = Occurrences(find_word(text.as_bytes(), word).map(unread).collect());
    match language {
        _ if all.0.is_empty() => {}
        Some(Language::Python) => python::label(text, word, &mut all),
        Some(Language::Cython) => python::label_cython(text, word, &mut all),
        Some(Language::Cpp) => native::label_cpp(text, &mut all),
        Some(Language::Rust) => native::label_rust(text, &mut all),
        Some(Language::TableGen) => native::label_tablegen(text, &mut all),
        _ => {}
    }
    all.0
}
