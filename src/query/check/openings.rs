//! Where the workspace may define more than its text shows. Each part is looked for only once some
//! key is missing that it could explain.

use super::known::owner_of;
use crate::catalog::Memo;
use crate::index::Index;
use crate::link::{Evaluated, Linker, OpenKeys, RunTimeKeys};
use crate::model::{Key, Table};
use crate::query::sweep::for_each_file;
use std::cell::OnceCell;

pub struct Openings<'o> {
    pub linker: Linker<'o>,
    registered: RunTimeKeys,
    by_setattr: OnceCell<Vec<OpenKeys>>,
    stored: Memo<String, bool>,
    foreign: Memo<String, bool>,
}

/// What the registrations whose names are computed leave open.
pub fn run_time_keys(index: &Index, evaluated: &Evaluated) -> RunTimeKeys {
    let mut all = Linker::new(index).evaluated_run_time_keys(evaluated);
    let native = index.read_native_files();
    for keys in for_each_file(index, &native, None, |linker, file| vec![linker.run_time_keys(file)])
    {
        all.open.extend(keys.open);
        all.shared.extend(keys.shared);
    }
    for OpenKeys { owner, prefix, .. } in &all.open {
        tracing::debug!(owner, prefix, "open");
    }
    all
}

impl<'o> Openings<'o> {
    pub fn new(linker: Linker<'o>, registered: RunTimeKeys) -> Openings<'o> {
        let (stored, foreign) = (Memo::default(), Memo::default());
        Openings { linker, registered, by_setattr: OnceCell::new(), stored, foreign }
    }

    /// Whether a registration whose name is computed could make a key.
    pub fn may_register(&self, key: &Key) -> bool {
        let (owner, name) = (owner_of(&key.name), Key::last_name(&key.name));
        let may_make = |open: &OpenKeys| match open.table {
            None => open.kind == Some(key.kind) && key.name.starts_with(&open.prefix),
            Some(table) => {
                table == key.table()
                    && open.owner.as_deref().is_none_or(|own| own == owner)
                    && name.starts_with(&open.prefix)
            }
        };
        let by_setattr = || self.by_setattr.get_or_init(|| self.linker.opened_by_setattr());
        self.registered.open.iter().any(may_make)
            || (key.table() == Table::Extension && by_setattr().iter().any(may_make))
    }

    /// Whether a namespace has operators from elsewhere too: from a template, or from another
    /// package's extension. One called `_C` may add them to `_C` and to `_C_cache`.
    pub fn is_shared(&self, namespace: &str) -> bool {
        let ends = namespace.match_indices('_').map(|(at, _)| at).chain([namespace.len()]);
        let is_foreign = |name: &str| {
            name.starts_with('_')
                && self.foreign.get(name, || self.linker.is_foreign_extension(name))
        };
        let mut modules = ends.map(|end| &namespace[..end]);
        modules.any(|name| self.registered.shared.iter().any(|own| own == name) || is_foreign(name))
    }

    /// Whether Python code gives any object an attribute of this name.
    pub fn stores(&self, name: &str) -> bool {
        self.stored.get(name, || self.linker.is_stored(name))
    }
}
