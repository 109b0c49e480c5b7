//! All definitions of a workspace, by their names and their owners.
//!
//! A search finds one name. To list what an owner has, every native file has to be read.

use crate::model::{Key, Site, Table};
use rustc_hash::FxHashMap;

pub struct ExportTable {
    pub all: Vec<Site>,
    by_last_name: FxHashMap<String, Vec<usize>>,
    by_owner: FxHashMap<String, Vec<usize>>,
}

impl ExportTable {
    pub fn new(all: Vec<Site>) -> ExportTable {
        let mut by_last_name = FxHashMap::default();
        let mut by_owner = FxHashMap::default();
        let add = |table: &mut FxHashMap<String, Vec<usize>>, name: &str, number: usize| {
            table.entry(name.to_owned()).or_default().push(number);
        };
        for (number, site) in all.iter().enumerate() {
            add(&mut by_last_name, Key::last_name(&site.key.name), number);
            add(&mut by_owner, Key::owner_name(&site.key.name), number);
        }
        ExportTable { all, by_last_name, by_owner }
    }

    pub fn named(&self, last_name: &str) -> impl Iterator<Item = &Site> {
        self.by_last_name.get(last_name).into_iter().flatten().map(|number| &self.all[*number])
    }

    /// The definitions directly in a module, a class or a namespace.
    pub fn members(&self, owner: &str, table: Table) -> impl Iterator<Item = &Site> {
        let all = self.by_owner.get(owner).into_iter().flatten().map(|number| &self.all[*number]);
        all.filter(move |site| site.key.table() == table)
    }
}
