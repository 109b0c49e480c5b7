//! Which keys anything in the workspace is known to use.

use super::sweep::for_each_file;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{FileId, Key, Operand, Qualified, Site, Table};
use crate::sema::Evaluated;
use crate::sema::resolve::may_equal_key;
use crate::source::Language;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Usage<'i> {
    keys: FxHashMap<String, Vec<Key>>,
    /// The strings in Python that may equal a key.
    strings: FxHashSet<&'i str>,
    /// What native code calls or launches.
    names: FxHashSet<&'i str>,
}

impl<'i> Usage<'i> {
    pub fn of(index: &'i Index) -> Usage<'i> {
        let files = index.files();
        let mut keys = FxHashMap::<String, Vec<Key>>::default();
        let evaluated = Evaluated::of(index);
        for key in for_each_file(index, &files, Some(&evaluated), |sema, file| {
            sema.resolver.used_keys(file)
        }) {
            let known = keys.entry(key.name.clone()).or_default();
            if !known.contains(&key) {
                known.push(key);
            }
        }
        let mut usage = Usage { keys, strings: FxHashSet::default(), names: FxHashSet::default() };
        files.into_iter().for_each(|file| usage.add_names(index, file));
        usage
    }

    fn add_names(&mut self, index: &'i Index, file: FileId) {
        let facts = index.facts(file);
        for text in &facts.python.texts {
            let value = &facts.names[text.value];
            if text.is_whole && may_equal_key(text, value) {
                self.strings.insert(value);
            }
        }
        for call in facts.calls.all() {
            if let Operand::Name { written, .. } = call.callee {
                self.names.insert(Qualified::name_in(&facts.names[written]));
            }
        }
    }

    /// Whether the key of a definition is used.
    pub fn has(&self, index: &Index, site: &Site) -> bool {
        let key = &site.key;
        let is_named = match key.table() {
            // Its uses in C++ and in IR are no facts, so nothing says that it has none.
            Table::Mlir => true,
            // No other language is concerned with a kernel in Python, and Metal's go by computed names.
            Table::Device if key.dialect != "gpu" => true,
            Table::Library | Table::Device => self.names.contains(key.name.as_str()),
            // What Python registers has a string that equals it, which is no use.
            _ => {
                index.language(site.file) != Language::Python
                    && self.strings.contains(key.name.as_str())
            }
        };
        is_named || self.keys.get(&key.name).is_some_and(|all| all.iter().any(|it| it.same(key)))
    }
}
