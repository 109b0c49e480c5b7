//! The definitions of a key, in whichever table it is.

use super::callees::Located;
use super::linker::Linker;
use super::registered::Wanted;
use crate::model::{Key, Kind, Owner, Role, Site, Table, Tag};
use crate::source::is_word_byte;
use std::rc::Rc;

impl Linker<'_> {
    /// The definitions of a key; for a C function or device code, its declarations too.
    pub fn definitions(&self, key: &Key) -> Rc<[Site]> {
        // One search serves all keys that differ only in what the table does not tell apart.
        let table = key.table();
        let kind = if table == Table::Extension { Kind::Function } else { key.kind };
        let general = Key::new(&key.name, kind, table, "");
        let all = self.definitions.get(&general, || {
            let sites = match table {
                Table::Library => self.c_function(&key.name),
                Table::Device => self.device_code(&key.name),
                Table::Mlir => self.operation_records(&key.name),
                _ => self.fact_sites(&general, |role| role == Role::Definition),
            };
            tracing::debug!(key = key.name, ?table, %kind, found = sites.len(), "definitions");
            sites.into()
        });
        if key.container.module.is_none() {
            return all;
        }
        all.iter().filter(|site| site.key.same(key)).cloned().collect()
    }

    /// The definitions that one site leads to, which its place or overload may narrow.
    pub fn definitions_from(&self, site: &Site) -> Vec<Site> {
        if site.key.table() == Table::Device {
            return self.device_targets(site).iter().map(Located::site).collect();
        }
        let mut all = self.definitions(&site.key).to_vec();
        let is_narrowed = site.role != Role::Definition && site.overload.is_some();
        if is_narrowed && all.iter().any(|other| other.overload == site.overload) {
            all.retain(|other| other.overload == site.overload);
        }
        all
    }

    /// Every key that is spelled `name`: those that are defined or, failing that, looked up.
    pub fn keys_spelled(&self, name: &str) -> Vec<Key> {
        let wanted = Wanted { name, like: None };
        let is_word = name.bytes().all(is_word_byte);
        let mut needles = self.needles_for(wanted);
        if is_word {
            needles.push(Tag::Callable.of(name));
        }
        self.catalog.expect(&needles);

        let mut facts = self.facts_for(wanted);
        facts.retain(|(_, fact)| !matches!(fact.owner, Owner::Class(_)));
        let all = self.sites_of_all(&facts).into_iter().filter(|site| site.key.name == name);
        let (mut sites, looked_up): (Vec<Site>, Vec<Site>) =
            all.partition(|site| site.role == Role::Definition);
        if is_word {
            sites.extend(self.c_function(name));
            sites.extend(self.device_code(name));
        }
        if sites.is_empty() && name.contains('.') {
            sites = self.operation_records(name);
        }
        if sites.is_empty() {
            sites.extend(looked_up.into_iter().filter(|site| !site.by_name));
        }
        let mut keys: Vec<Key> = Vec::new();
        for site in sites {
            // A name alone means the attribute of every module that is so called.
            let key = Key { container: site.key.table().into(), ..site.key };
            if !keys.iter().any(|known| known.same(&key)) {
                keys.push(key);
            }
        }
        keys.sort();
        keys
    }
}
