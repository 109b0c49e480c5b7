//! The extension modules that Python imports, as keys of their own.

use super::{Exports, Sides};
use crate::model::{Container, Handle, Key, Kind, Role, Site, Table, Tag};

impl Exports<'_> {
    /// The entry points of the modules with a key's name.
    pub(super) fn modules_named(&self, key: &Key) -> Vec<Site> {
        let site = |file, span, dialect: &str| {
            let container = Container { table: Table::Extension, module: Some(file) };
            Site::new(
                Key::new(&key.name, Kind::Module, container, dialect),
                Role::Definition,
                file,
                span,
            )
        };
        let initialiser = Tag::Callable.of(&format!("PyInit_{}", key.name));
        self.catalog.expect(&[Tag::Entry.of(""), Tag::Fact.of(&key.name), initialiser.clone()]);
        // In Rust a module is an item like any other, and has a fact.
        let mut sites = self.fact_sites(key, Sides::Native, |role| role == Role::Definition);
        for (file, facts) in self.catalog.search(Tag::Entry.of("")) {
            for module in &facts.modules {
                let holders = self.holders_of(file, &Handle::of(module.root.clone()));
                if holders.iter().any(|holder| holder.dotted == key.name) {
                    sites.push(site(file, module.span, &module.dialect));
                }
            }
        }
        let functions =
            self.cpp.callables_answering(initialiser).into_iter().filter(|it| it.has_body());
        sites.extend(functions.map(|it| site(it.file, it.callable.span, "cpython")));
        sites
    }
}
