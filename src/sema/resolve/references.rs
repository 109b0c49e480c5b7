//! Every site of a key.

use super::Resolver;
use super::search::{MentionSearch, Mentions};
use crate::model::{Certainty, Effect, Key, Kind, Needle, Owner, Role, Site, Table, Tag};
use crate::sema::Stage;
use crate::sema::exports::{Sides, Wanted};

impl Resolver<'_> {
    /// All sites of a key but those uses of MLIR's which only a document can place.
    /// `from` narrows device code, whose names repeat, to what that site means.
    pub fn references(&self, key: &Key, from: Option<&Site>) -> Vec<Site> {
        self.references_with(key, from, |search| self.mentions_in_turn(search))
    }

    /// The same, where `visit` goes through the files of each round of the search in Python.
    pub fn references_with(
        &self,
        key: &Key,
        from: Option<&Site>,
        visit: impl Fn(&MentionSearch) -> Vec<Mentions>,
    ) -> Vec<Site> {
        let _span = tracing::info_span!("references", key = key.name).entered();
        let mut needles = self.needles_for_mentions(&self.names_in_python(key));
        if key.table().holds_facts() && !key.table().has_modules() {
            needles.extend(self.exports.needles_for(key.into()));
        }
        needles.extend(self.exports.generated_callers(key).iter().map(|it| Tag::Symbol.of(it)));
        self.catalog.expect(&needles);

        let mut sites = self.exports.every_definition(key).to_vec();
        if key.table() == Table::Device {
            return self.device_references(key, sites, from);
        }
        sites.extend(self.native_uses(key, &sites));
        let mut search = MentionSearch::new(self.catalog, vec![self.spellings_of(key)]);
        while !search.files().is_empty() {
            let mut other_names = Vec::new();
            for found in visit(&search) {
                sites.extend(found.sites.into_iter().map(|(_, site)| site));
                other_names.extend(found.other_names);
            }
            search.go_on(self.catalog, &other_names);
        }
        sites
    }

    /// The sites of a key in native code, beside its definitions.
    fn native_uses(&self, key: &Key, definitions: &[Site]) -> Vec<Site> {
        let mut uses = Vec::new();
        if key.table() == Table::Library {
            uses = self.exports.c_callers(key);
        } else if key.table().holds_facts() {
            uses = self.exports.fact_sites(key, Sides::Native, |role| role != Role::Definition);
            uses.extend(self.class_references(key, definitions));
            if definitions.is_empty() {
                uses.retain(|site| !site.is_guess());
            }
            uses.extend(self.exports.generated_uses(key));
        }
        uses.extend(self.exports.sites_resolving_to(key, Sides::Native));
        uses
    }

    /// What the search for some names in Python asks first, and what its evaluation may come to need.
    fn needles_for_mentions(&self, names: &[String]) -> Vec<Needle> {
        let spelled = names.iter().flat_map(|name| [Tag::Use.of(name), Tag::Text.of(name)]);
        spelled.chain(self.python(Stage::Source).usual_needles()).collect()
    }

    /// Announces what [`Resolver::references`] will ask for a key of this name, so that the search
    /// for the key serves that too.
    pub fn expect_references(&self, name: &str) {
        let mut needles = self.exports.needles_for(Wanted::named(name));
        needles.extend(self.needles_for_mentions(&[Key::last_name(name).to_owned()]));
        self.catalog.expect(&needles);
    }

    /// The attributes under which Python code may reach a key.
    pub fn attribute_names<'k>(&self, key: &'k Key) -> Vec<&'k str> {
        let rules = self.catalog.rules();
        let modules = || rules.modules.iter().filter(|rule| rule.kind == key.kind);
        let is_attribute = match key.table() {
            Table::Registry(_) | Table::Dispatcher => {
                matches!(key.kind, Kind::Function | Kind::Field | Kind::Method)
                    || modules().next().is_some()
                    || rules.calls.iter().any(|r| r.role == Effect::Export && r.kind == key.kind)
            }
            Table::Extension | Table::Cython | Table::Library => true,
            Table::Constant | Table::Device | Table::Mlir | Table::Jvm => false,
        };
        if !is_attribute {
            return Vec::new();
        }
        let mut names = vec![Key::last_name(&key.name)];
        names.extend(modules().filter_map(|rule| key.name.strip_prefix(&rule.prefix)));
        names.retain(|name| !name.is_empty() && !name.contains(['.', ':']));
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The places that name a type by its C++ class.
    fn class_references(&self, key: &Key, definitions: &[Site]) -> Vec<Site> {
        if !key.table().is_registry() {
            return Vec::new();
        }
        let classes = definitions.iter().filter_map(|site| Some(site.fact()?.class()?.name()));
        let mut facts = self.exports.facts_tagged(Tag::Alias, &classes.collect::<Vec<_>>());
        facts.retain(|(_, fact)| matches!(fact.owner, Owner::Class(_)));
        let mut sites = self.exports.sites_of_all(&facts);
        sites.retain(|site| site.key.name == key.name);
        sites
    }

    fn device_references(&self, key: &Key, mut sites: Vec<Site>, from: Option<&Site>) -> Vec<Site> {
        let places = |site: &Site| {
            let targets = self.exports.device_targets(site).into_iter();
            targets.map(|found| (found.file, found.callable.span)).collect::<Vec<_>>()
        };
        let meant = match from {
            Some(site) => places(site),
            None => sites.iter().map(|site| (site.file, site.span)).collect(),
        };
        let definitions = match from {
            Some(site) => self.exports.device_targets(site),
            None => sites.iter().flat_map(|site| self.exports.device_targets(site)).collect(),
        };
        sites.extend(self.exports.c_callers(key));
        if key.kind == Kind::Kernel {
            sites.extend(from.iter().flat_map(|site| self.exports.definitions_from(site)));
            for site in self.exports.fact_sites(key, Sides::Both, |role| role == Role::Reference) {
                let is_elsewhere = !meant.iter().any(|(file, _)| *file == site.file);
                sites.push(site.at_most(Certainty::guessed_if(is_elsewhere)));
            }
        }
        sites.retain(|site| places(site).iter().any(|place| meant.contains(place)));
        for code in definitions {
            let used_at = |file, span| Site::new(key.clone(), Role::Reference, file, span);
            if code.callable.is_python_device_code() {
                sites.extend(
                    self.exports
                        .uses_of_device_code(code)
                        .into_iter()
                        .map(|(file, it)| used_at(file, it.span)),
                );
            }
            for (file, span) in self.exports.constants_naming(code) {
                sites.push(used_at(file, span).at_most(Certainty::Guessed));
            }
            for (asker, span) in self.exports.askers_of(code) {
                sites.push(used_at(asker.file, span).at_most(Certainty::Guessed));
            }
        }
        sites
    }
}
