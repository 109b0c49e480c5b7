//! Uses that spell a key which nothing defines, and mean one that is spelled otherwise.

use super::paths::candidates;
use super::{Exports, FileFact, Sides};
use crate::model::{Certainty, Key, Kind, Role, Site, Table, Tag};
use crate::sema::Evidence;

impl Exports<'_> {
    /// The site with the keys that it means: `*::silu` for `register_fake("_C::silu")`, or the C
    /// function for a project's rule that only refers to names.
    pub fn resolve_site_keys(&self, site: Site) -> Vec<Site> {
        let is_operator = site.key.is_operator();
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
            exports.retain(|it| it.key.name.ends_with(name.as_str()) || !name.contains('.'));
            candidates(&exports, Evidence::Route).into_iter().map(|it| it.key).collect()
        };
        if keys.is_empty() {
            return vec![site];
        }
        let site = site.at_most(Certainty::guessed_if(keys.len() > 1));
        keys.into_iter().map(|key| Site { key, ..site.clone() }).collect()
    }

    /// The functions of a name that any module or library has.
    pub fn free_exports(&self, name: &str) -> Vec<Site> {
        self.expect_named(name);
        let mut found = self.exports_named(name).to_vec();
        found.retain(|it| {
            it.key.is_of_loaded_module() || matches!(it.key.kind, Kind::Function | Kind::Type)
        });
        if found.is_empty() {
            found = self.c_function(name);
        }
        if found.is_empty() {
            found.extend(
                self.exports_named(name).iter().filter(|site| site.key.is_operator()).cloned(),
            );
        }
        found
    }

    /// Announces the search for the exports of a name with that for a C function, so that one pass serves both.
    pub fn expect_named(&self, name: &str) {
        self.catalog.expect(&[Tag::Fact.of(name), Tag::Callable.of(name)]);
    }

    /// Whether a fact that spells another key may mean this one.
    pub(super) fn may_be_resolved_to(&self, key: &Key) -> bool {
        let is_open = key.is_operator() && key.name.starts_with(Key::OPEN);
        let has_own_rules = self.catalog.rules().calls.iter().any(|rule| rule.is_own());
        is_open || (has_own_rules && key.table() != Table::Constant)
    }

    /// The sites of facts that spell another key, and mean this one.
    pub fn sites_resolving_to(&self, key: &Key, sides: Sides) -> Vec<Site> {
        if !self.may_be_resolved_to(key) {
            return Vec::new();
        }
        let name = Key::last_name(&key.name);
        let mut facts: Vec<FileFact> = self.native_facts(&[name, &key.name]);
        if sides == Sides::Both {
            facts.extend(self.evaluated_facts(name).iter().cloned());
        }
        self.resolving_among(facts, key)
    }

    /// The same among some facts.
    pub(super) fn resolving_among(&self, mut facts: Vec<FileFact>, key: &Key) -> Vec<Site> {
        facts.retain(|(_, fact)| {
            fact.role() != Role::Definition
                && Key::last_name(&fact.name) == Key::last_name(&key.name)
        });
        let settled =
            self.sites_of_all(&facts).into_iter().flat_map(|site| self.resolve_site_keys(site));
        settled.filter(|site| site.key.same(key)).collect()
    }
}
