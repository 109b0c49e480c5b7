//! Facts to sites.
//!
//! A [`Linker`] resolves owners across files. It sees files only through a [`Catalog`], and takes
//! from a catalog nothing but facts, so its answers do not depend on how the catalog finds them.

mod bindings;
mod definitions;
mod functions;
mod operations;
mod owners;
mod python;
mod references;
mod subject;

pub use bindings::Target;
pub use functions::Located;
pub use operations::Declared;

use crate::model::{Facts, FileId, Needle, Rules, Site};
use crate::workspace::{Tree, paths};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

pub trait Catalog: Sync {
    fn tree(&self) -> &Tree;
    fn rules(&self) -> &Rules;
    fn facts(&self, file: FileId) -> &Facts;
    /// At least the files whose facts answer one of the needles, in the order of their paths.
    fn mentioning(&self, needles: &[Needle]) -> Vec<FileId>;
    /// Announces needles, so that one search can serve them all.
    fn expect(&self, needles: &[Needle]);
    /// The files that a C++ file includes, directly or not.
    fn included(&self, file: FileId) -> Vec<FileId>;
}

/// Answers for one state of a catalog, on one thread.
pub struct Linker<'a> {
    catalog: &'a dyn Catalog,
    definitions: Memo<crate::model::Key, Rc<[Site]>>,
    handles: owners::Handles,
    python: python::Memory,
    included: Memo<FileId, Rc<[FileId]>>,
    operations: std::cell::OnceCell<Vec<Declared>>,
    function_names: Names<'a>,
    fact_names: Names<'a>,
}

/// The positions of a file's items, by name.
type Names<'a> = Memo<FileId, Rc<FxHashMap<&'a str, Vec<usize>>>>;

impl<'a> Names<'a> {
    /// The items of a file that have a name. A long list is indexed, so that asking for each of its names stays linear.
    fn find<T>(
        &self,
        file: FileId,
        items: &'a [T],
        name_of: impl Fn(&'a T) -> &'a str,
        name: &str,
    ) -> Vec<&'a T> {
        if items.len() < 256 {
            return items.iter().filter(|item| name_of(item) == name).collect();
        }
        let index = || {
            let mut positions = FxHashMap::<&str, Vec<usize>>::default();
            items.iter().enumerate().for_each(|(position, item)| {
                positions.entry(name_of(item)).or_default().push(position)
            });
            Rc::new(positions)
        };
        self.get(&file, index)
            .get(name)
            .into_iter()
            .flatten()
            .map(|&position| &items[position])
            .collect()
    }
}

struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RefCell::default())
    }
}

impl<K: Hash + Eq + Clone, V: Clone> Memo<K, V> {
    fn get(&self, key: &K, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(key) {
            return known.clone();
        }
        let value = compute();
        self.0.borrow_mut().insert(key.clone(), value.clone());
        value
    }
}

impl<'a> Linker<'a> {
    pub fn new(catalog: &'a dyn Catalog) -> Linker<'a> {
        let (definitions, handles, python, included, operations, function_names, fact_names) =
            Default::default();
        Linker {
            catalog,
            definitions,
            handles,
            python,
            included,
            operations,
            function_names,
            fact_names,
        }
    }

    /// The facts of each file that may answer `needle`.
    fn search(&self, needle: Needle) -> impl Iterator<Item = (FileId, &'a Facts)> + use<'a> {
        let catalog = self.catalog;
        catalog.mentioning(&[needle]).into_iter().map(move |file| (file, catalog.facts(file)))
    }

    /// Those of `items` whose files share the longest path with `from`. It decides between equal
    /// names in separate programs.
    fn nearest<T>(&self, from: FileId, mut items: Vec<T>, file: impl Fn(&T) -> FileId) -> Vec<T> {
        let tree = self.catalog.tree();
        let closeness = |item: &T| match file(item) {
            same if same == from => usize::MAX,
            beside if tree.file(beside).directory == tree.file(from).directory => usize::MAX - 1,
            other => {
                paths::closeness(&tree.directory_of(from).path, &tree.directory_of(other).path)
            }
        };
        let best = items.iter().map(closeness).max();
        items.retain(|item| Some(closeness(item)) == best);
        items
    }

    /// Whether `from` is `other` or includes it.
    fn sees(&self, from: FileId, other: FileId) -> bool {
        from == other
            || self.included.get(&from, || self.catalog.included(from).into()).contains(&other)
    }
}
