//! Uses that spell a key which nothing defines, and mean one that is spelled otherwise.

use super::linker::{Found, Linker};
use super::paths::candidates;
use crate::model::{Key, Presence, Role, Site, Table};

impl Linker<'_> {
    /// The site with the keys that it means: `*::silu` for `register_fake("_C::silu")`, or the C
    /// function for a project's rule that only refers to names.
    pub(super) fn settled(&self, site: Site) -> Vec<Site> {
        let is_operator = site.key.table() == Table::Dispatcher;
        let reaches_exports = || {
            site.key.table().is_registry()
                && self.catalog.rules().reaches_exports(&site.key.dialect)
        };
        if site.role == Role::Definition
            || !(is_operator || reaches_exports())
            || self.is_defined(&site.key)
        {
            return vec![site];
        }
        let keys: Vec<Key> = if is_operator {
            Vec::from_iter(self.open_operator(&site.key))
        } else {
            let name = &site.key.name;
            let mut exports = self.free_exports(Key::last_name(name));
            exports.retain(|own| own.key.name.ends_with(name.as_str()) || !name.contains('.'));
            candidates(&exports, Presence::Possible).into_iter().map(|own| own.key).collect()
        };
        if keys.is_empty() {
            return vec![site];
        }
        let by_name = site.by_name || keys.len() > 1;
        keys.into_iter().map(|key| Site { key, by_name, ..site.clone() }).collect()
    }

    /// The sites of facts that spell another key, and mean this one.
    pub(super) fn settling_on(&self, key: &Key) -> Vec<Site> {
        let is_open = key.table() == Table::Dispatcher && key.name.starts_with(Key::OPEN);
        let has_own_rules = self.catalog.rules().calls.iter().any(|rule| rule.is_own());
        if !is_open && !has_own_rules {
            return Vec::new();
        }
        let name = Key::last_name(&key.name);
        let mut facts: Vec<Found> = self.native_facts(&[name, &key.name]);
        facts.extend(self.evaluated_facts(name).iter().cloned());
        facts.retain(|(_, fact)| {
            fact.role() != Role::Definition && Key::last_name(&fact.name) == name
        });
        let settled = self.sites_of_all(&facts).into_iter().flat_map(|site| self.settled(site));
        settled.filter(|site| site.key.same(key)).collect()
    }
}
