//! Every site of a key.

use super::Resolver;
use crate::model::{Certainty, Effect, FileId, Key, Kind, Owner, Role, Site, Table, Tag};
use crate::sema::exports::{Sides, Wanted};
use crate::source::spelling::snake_case;
use rustc_hash::FxHashSet;

/// Where the strings start that a site is spelled in.
fn starts(site: &Site) -> impl Iterator<Item = (FileId, u32)> {
    let pieces = site.fact().into_iter().flat_map(|fact| &fact.place.pieces);
    // A piece may have its quotes.
    let starts = pieces.flat_map(|piece| [piece.start, piece.start + 1]);
    starts.chain([site.span.start]).map(|start| (site.file, start))
}

impl Resolver<'_> {
    /// All sites of a key but those uses of MLIR's which only a document can place.
    /// `from` narrows device code, whose names repeat, to what that site means.
    pub fn references(&self, key: &Key, from: Option<&Site>) -> Vec<Site> {
        let _span = tracing::info_span!("references", key = key.name).entered();
        let mut attributes = self.attribute_names(key);
        let generated = self.exports.python_names_of(key);
        attributes.extend(generated.iter().map(String::as_str));
        let snake = snake_case(&key.name);
        let respellings = [format!("_{snake}"), snake];
        if self.catalog.rules().is_respelled(key) {
            attributes.extend(respellings.iter().map(String::as_str));
        }
        let mut needles = self.needles_for_mentions(&attributes);
        if key.table().holds_facts() && !key.table().has_modules() {
            needles.extend(self.exports.needles_for(key.into()));
        }
        needles.extend(self.exports.generated_callers(key).iter().map(|it| Tag::Symbol.of(it)));
        self.catalog.expect(&needles);

        let mut sites = self.exports.every_definition(key).to_vec();
        match key.table() {
            Table::Device => return self.device_references(key, sites, from),
            Table::Mlir | Table::Jvm => {}
            Table::Constant => return [sites, self.strings_equal_to(key)].concat(),
            Table::Library => sites.extend(self.exports.c_callers(key)),
            Table::Registry(_) | Table::Dispatcher | Table::Extension | Table::Cython => {
                let mut uses =
                    self.exports.fact_sites(key, Sides::Both, |role| role != Role::Definition);
                uses.extend(self.class_references(key, &sites));
                if sites.is_empty() {
                    uses.retain(|site| !site.is_guess());
                }
                sites.extend(uses);
                sites.extend(self.exports.generated_uses(key));
            }
        }
        sites.extend(self.exports.sites_resolving_to(key));
        let mut in_python = self.mentions_of(key, &attributes);
        if key.table().is_registry() || key.is_operator() {
            in_python.extend(self.strings_equal_to(key));
            let endings = sites.iter().filter_map(|site| site.definition()?.sign.as_deref());
            for ending in endings.filter(|sign| key.name.ends_with(sign)).collect::<FxHashSet<_>>()
            {
                in_python.extend(self.strings_ending(key, ending));
            }
        }
        // A string that a rule has explained needs no guess.
        let ruled: FxHashSet<(FileId, u32)> = sites.iter().flat_map(starts).collect();
        in_python.retain(|site| !ruled.contains(&(site.file, site.span.start)));
        sites.extend(in_python);
        sites
    }

    /// Announces what [`Resolver::references`] will ask for a key of this name, so that the search
    /// for the key serves that too.
    pub fn expect_references(&self, name: &str) {
        let mut needles = self.exports.needles_for(Wanted::named(name));
        needles.extend(self.needles_for_mentions(&[Key::last_name(name)]));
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
