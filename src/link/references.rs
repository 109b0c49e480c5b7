//! Every site of a key.

use super::Linker;
use crate::model::{Key, Kind, Needle, Owner, Presence, Role, Site, Space};

impl Linker<'_> {
    /// All sites of a key but the uses of an MLIR operation, which only a document can place.
    /// `from` narrows device code, whose names repeat, to what that site means.
    pub fn references(&self, key: &Key, from: Option<&Site>) -> Vec<Site> {
        let attributes = self.attribute_names(key);
        let facts = self
            .names(&key.text, Some(key))
            .into_iter()
            .map(Needle::Fact)
            .filter(|_| matches!(key.space, Space::Registry | Space::Extension));
        self.catalog
            .expect(&attributes.iter().cloned().map(Needle::Use).chain(facts).collect::<Vec<_>>());
        let mut sites = self.definitions(key).to_vec();
        match key.space {
            Space::Gpu => return self.device_references(key, sites, from),
            Space::Mlir => return sites,
            Space::Library => sites.extend(self.callers(key)),
            Space::Registry | Space::Extension => {
                let is_defined = !sites.is_empty();
                let uses = self
                    .fact_sites(key, |role| role != Role::Definition)
                    .into_iter()
                    .chain(self.class_references(key, &sites));
                sites.extend(
                    uses.filter(|site| is_defined || site.presence != Presence::Guessed)
                        .collect::<Vec<_>>(),
                );
            }
        }
        for name in &attributes {
            for (file, _) in self.search(Needle::Use(name.clone())) {
                sites.extend(self.uses_of(file, name, key));
            }
        }
        sites
    }

    /// The attributes under which Python code may reach a key.
    fn attribute_names(&self, key: &Key) -> Vec<String> {
        let rules = &self.catalog.rules().set;
        let is_attribute = match key.space {
            Space::Registry => {
                matches!(key.kind, Kind::Function | Kind::Field | Kind::Method)
                    || rules.module.iter().any(|rule| rule.kind == key.kind)
                    || rules.rule.iter().any(|rule| {
                        rule.role == crate::model::Effect::Export && rule.kind == key.kind
                    })
            }
            space => matches!(space, Space::Extension | Space::Library),
        };
        let stripped = rules
            .module
            .iter()
            .filter(|rule| rule.kind == key.kind)
            .filter_map(|rule| key.text.strip_prefix(&rule.prefix));
        let mut names: Vec<&str> = stripped
            .chain([Key::last_name(&key.text)])
            .filter(|name| is_attribute && !name.contains(['.', ':']) && !name.is_empty())
            .collect();
        names.sort_unstable();
        names.dedup();
        names.into_iter().map(str::to_owned).collect()
    }

    /// The places that name a type by its C++ class.
    fn class_references(&self, key: &Key, definitions: &[Site]) -> Vec<Site> {
        let classes = definitions
            .iter()
            .filter(|_| key.space == Space::Registry)
            .filter_map(|site| site.fact()?.classes.first());
        let mut facts =
            self.facts_named(&classes.map(|class| class.name().to_owned()).collect::<Vec<_>>());
        facts.retain(|(_, fact)| matches!(fact.owner, Owner::Class(_)));
        self.sites_with(&key.text, facts)
    }

    fn device_references(&self, key: &Key, mut sites: Vec<Site>, from: Option<&Site>) -> Vec<Site> {
        let places = |site: &Site| {
            self.device_targets(site)
                .iter()
                .map(|found| (found.file, found.function.span))
                .collect::<Vec<_>>()
        };
        let meant =
            from.map_or_else(|| sites.iter().map(|site| (site.file, site.span)).collect(), places);
        sites.extend(self.callers(key));
        sites.retain(|site| places(site).iter().any(|place| meant.contains(place)));
        sites
    }
}
