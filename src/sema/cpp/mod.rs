//! What a name means in C++.
//!
//! [`Cpp::resolve`] takes a [`Reference`], a name with its place and its call, and gives its
//! [`resolve::Meaning`]. Bindings, launches, Cython's `extern` blocks and the calls of a trace all ask it.
//! `callables` finds the candidates, `classes` has bases and members, and `bodies` goes from a
//! declaration to its definitions. Nothing here knows of keys or of Python.

mod bodies;
mod callables;
mod classes;
mod heads;
mod resolve;
mod usings;

pub use bodies::{is_same_function, needle_beside_class};
pub use classes::{is_getter, owner_of};
pub use heads::KnownHead;
pub use resolve::{Arity, Reach, Reference, needle_for};

use super::keep_best;
use crate::catalog::{Catalog, Memo, Positions};
use crate::model::{Callable, FileId, Needle};
use crate::source::Language;
use crate::workspace::paths;
use callables::{ByQualifier, Contents};
use rustc_hash::FxHashSet;
use std::rc::Rc;
use usings::UsingTable;

/// A callable, and its file.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub file: FileId,
    pub callable: &'a Callable,
}

impl Located<'_> {
    pub fn has_body(&self) -> bool {
        self.callable.has_body()
    }
}

impl PartialEq for Located<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.callable, other.callable)
    }
}

impl Eq for Located<'_> {}

impl std::hash::Hash for Located<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.callable, state);
    }
}

pub struct Cpp<'a> {
    catalog: &'a dyn Catalog,
    callable_names: Positions<'a>,
    alias_names: Positions<'a>,
    usings: Memo<FileId, Rc<UsingTable<'a>>>,
    by_qualifier: Memo<(FileId, String), Rc<ByQualifier<'a>>>,
    /// The headers of a file that may declare a name.
    declaring: Memo<(FileId, Needle), Rc<[FileId]>>,
    answering: Memo<Needle, Rc<[Located<'a>]>>,
    contents: Memo<FileId, Rc<[Contents]>>,
    included: Memo<FileId, Rc<FxHashSet<FileId>>>,
}

impl<'a> Cpp<'a> {
    pub fn new(catalog: &'a dyn Catalog) -> Cpp<'a> {
        Cpp {
            catalog,
            callable_names: Positions::default(),
            alias_names: Positions::default(),
            usings: Memo::default(),
            by_qualifier: Memo::default(),
            declaring: Memo::default(),
            answering: Memo::default(),
            contents: Memo::default(),
            included: Memo::default(),
        }
    }

    pub fn is_header(&self, file: FileId) -> bool {
        Language::is_header(self.catalog.file_name(file))
    }

    /// Whether `from` is `other` or includes it.
    pub fn sees(&self, from: FileId, other: FileId) -> bool {
        let all = || Rc::new(self.catalog.included(from).into_iter().collect());
        from == other || self.included.get(&from, all).contains(&other)
    }

    /// Those of `items` whose directories share the longest path with that of `from`. Backends lie
    /// side by side, and other programs further off.
    pub fn closest<T>(
        &self,
        from: FileId,
        mut items: Vec<T>,
        file: impl Fn(&T) -> FileId,
    ) -> Vec<T> {
        let path = |file| &self.catalog.tree().directory_of(file).path;
        keep_best(&mut items, |item| paths::closeness(path(from), path(file(item))));
        items
    }

    /// As [`Cpp::closest`], where only one is meant: the file itself, or else its directory, wins.
    pub fn nearest<T>(&self, from: FileId, items: Vec<T>, file: impl Fn(&T) -> FileId) -> Vec<T> {
        let directory = |file| self.catalog.tree().file(file).directory;
        let mut items = self.closest(from, items, &file);
        keep_best(&mut items, |item| {
            (file(item) == from, directory(file(item)) == directory(from))
        });
        items
    }
}
