//! What all parts of the linker share.

use super::evaluated::Evaluated;
use crate::catalog::{Catalog, Memo};
use crate::evaluate::{Evaluator, Expression, Origins, Parameters};
use crate::model::{BuildTarget, Fact, Facts, FileId, Home, Key, Needle, Qualified};
use crate::model::{CallId, Callable, CallableId, Site, Slot};
use crate::source::{Language, Span};
use crate::workspace::paths;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

/// Callables by each class and namespace in their paths.
type ByQualifier<'a> = FxHashMap<&'a str, Vec<&'a Callable>>;

/// Answers for one state of a catalog, on one thread.
pub struct Linker<'a> {
    pub(super) catalog: &'a dyn Catalog,
    pub(super) evaluator: Evaluator<'a>,
    /// For a second attempt, which also looks at the calls of a function.
    pub(super) with_callers: Evaluator<'a>,
    /// All that Python defines, if that has been found beforehand.
    pub(super) known: Option<&'a Evaluated>,
    pub(super) own_known: OnceCell<Evaluated>,
    pub(super) offered: Memo<String, bool>,
    pub(super) stubs: OnceCell<Vec<FileId>>,
    pub(super) definitions: Memo<(Key, Sides), Rc<[Site]>>,
    pub(super) holders: Memo<(FileId, Qualified, Slot), Rc<[Holder]>>,
    /// The facts of Python code, by the last word of their keys.
    pub(super) evaluated: Memo<String, Rc<[Found]>>,
    pub(super) in_file: Memo<FileId, Rc<[Arc<Fact>]>>,
    pub(super) exports: Memo<String, Rc<[Site]>>,
    pub(super) namesakes: Memo<String, Namesakes>,
    pub(super) origins: Memo<Expression, Rc<Origins>>,
    /// What each build file builds, and the names of the targets that each source file is in.
    pub(super) targets: Memo<FileId, Rc<[BuildTarget]>>,
    pub(super) target_names: Memo<FileId, Rc<[String]>>,

    /// The names of the functions that implement an operator with others.
    pub(super) composites: OnceCell<FxHashSet<&'a str>>,
    /// The files that list operators.
    pub(super) tables: OnceCell<Vec<FileId>>,
    pub(super) callable_names: Positions<'a>,
    pub(super) fact_names: Positions<'a>,
    /// Facts by the native class that they stand for.
    pub(super) class_names: Positions<'a>,
    pub(super) link_names: Positions<'a>,
    pub(super) constant_names: Positions<'a>,
    pub(super) constant_values: Positions<'a>,
    /// A file's callables of a name, by each class and namespace in their paths.
    pub(super) by_qualifier: Memo<(FileId, String), Rc<ByQualifier<'a>>>,
    /// The facts of a name in all extensions, or in one Cython module.
    pub(super) attributes: Memo<(Option<FileId>, String), Rc<Attributes>>,
    /// The callables of a name in a file and the headers that it includes.
    pub(super) visible: Memo<(FileId, &'a str), Callables<'a>>,
    pub(super) answering: Memo<Needle, Callables<'a>>,
    /// Each of a file's callables' own calls and lambdas.
    pub(super) contents: Memo<FileId, Rc<[Contents]>>,
    included: Memo<FileId, Rc<FxHashSet<FileId>>>,
}

/// On which sides of the border a key is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sides {
    Native,
    Both,
}

/// Callables, each with its file.
type Callables<'a> = Rc<[(FileId, &'a Callable)]>;

/// A fact, and the file whose reading gave it.
pub(super) type Found = (FileId, Arc<Fact>);

/// Facts that give modules or classes an attribute of one name.
pub(super) struct Attributes {
    pub facts: Vec<Found>,
    /// Their sites, by the whole names of their keys.
    pub sites: OnceCell<FxHashMap<String, Vec<Site>>>,
}

/// The module, class or library that a handle stands for.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Holder {
    pub dotted: String,
    pub is_class: bool,
    /// The file that declares the module, if the way there is known.
    pub module: Option<FileId>,
    pub home: Home,
}

/// The members of one name that the workspace's Python classes have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Namesakes {
    None,
    /// One method, with its extent.
    Method(FileId, Span),
    Others,
}

/// What stands directly in a callable.
#[derive(Clone, Default)]
pub(super) struct Contents {
    pub calls: Vec<CallId>,
    pub lambdas: Vec<CallableId>,
}

/// The positions of each file's items, by name.
#[derive(Default)]
pub(super) struct Positions<'a>(Memo<FileId, Rc<FxHashMap<&'a str, Vec<usize>>>>);

impl<'a> Positions<'a> {
    /// The items of a file that have a name. A long list is indexed, so that asking for each of its
    /// names stays linear.
    pub fn find<T>(
        &self,
        file: FileId,
        items: &'a [T],
        name_of: impl Fn(&'a T) -> &'a str,
        name: &str,
    ) -> Vec<&'a T> {
        const LONG: usize = 256;
        if items.len() < LONG {
            return items.iter().filter(|item| name_of(item) == name).collect();
        }
        let by_name = self.0.get(&file, || {
            let mut by_name = FxHashMap::<&str, Vec<usize>>::default();
            for (position, item) in items.iter().enumerate() {
                by_name.entry(name_of(item)).or_default().push(position);
            }
            Rc::new(by_name)
        });
        by_name.get(name).into_iter().flatten().map(|&position| &items[position]).collect()
    }
}

impl<'a> Linker<'a> {
    pub fn new(catalog: &'a dyn Catalog) -> Linker<'a> {
        Linker {
            catalog,
            evaluator: Evaluator::new(catalog, Parameters::Stated),
            with_callers: Evaluator::new(catalog, Parameters::Given),
            known: None,
            own_known: OnceCell::new(),
            offered: Memo::default(),
            stubs: OnceCell::new(),
            definitions: Memo::default(),
            holders: Memo::default(),
            evaluated: Memo::default(),
            in_file: Memo::default(),
            exports: Memo::default(),
            namesakes: Memo::default(),
            origins: Memo::default(),
            targets: Memo::default(),
            target_names: Memo::default(),

            composites: OnceCell::new(),
            tables: OnceCell::new(),
            callable_names: Positions::default(),
            fact_names: Positions::default(),
            class_names: Positions::default(),
            link_names: Positions::default(),
            constant_names: Positions::default(),
            constant_values: Positions::default(),
            by_qualifier: Memo::default(),
            attributes: Memo::default(),
            visible: Memo::default(),
            answering: Memo::default(),
            contents: Memo::default(),
            included: Memo::default(),
        }
    }

    /// A linker that need not search Python for definitions, if they are `known`.
    pub fn knowing(catalog: &'a dyn Catalog, known: Option<&'a Evaluated>) -> Linker<'a> {
        Linker { known, ..Linker::new(catalog) }
    }

    /// The facts of each file that answers `needle`.
    pub(super) fn search(
        &self,
        needle: Needle,
    ) -> impl Iterator<Item = (FileId, &'a Facts)> + use<'a> {
        let catalog = self.catalog;
        catalog.mentioning(&[needle]).into_iter().map(move |file| (file, catalog.facts(file)))
    }

    /// What a node of a Python file may be.
    pub fn evaluator(&self) -> &Evaluator<'a> {
        &self.evaluator
    }

    pub(super) fn language(&self, file: FileId) -> Language {
        self.catalog.tree().file(file).language
    }

    pub(super) fn is_header(&self, file: FileId) -> bool {
        Language::is_header(&self.catalog.tree().file(file).name)
    }

    /// Those of `items` whose files share the longest path with `from`. It decides between equal
    /// names in separate programs.
    pub fn nearest<T>(
        &self,
        from: FileId,
        mut items: Vec<T>,
        file: impl Fn(&T) -> FileId,
    ) -> Vec<T> {
        let tree = self.catalog.tree();
        let closeness = |item: &T| {
            let other = file(item);
            let (own, theirs) = (tree.directory_of(from), tree.directory_of(other));
            (other == from, own.path == theirs.path, paths::closeness(&own.path, &theirs.path))
        };
        let best = items.iter().map(closeness).max();
        items.retain(|item| Some(closeness(item)) == best);
        items
    }

    /// Whether `from` is `other` or includes it.
    pub fn sees(&self, from: FileId, other: FileId) -> bool {
        let all = || Rc::new(self.catalog.included(from).into_iter().collect());
        from == other || self.included.get(&from, all).contains(&other)
    }
}
