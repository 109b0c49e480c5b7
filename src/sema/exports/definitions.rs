//! The definitions of a key, in whichever table it is.

use super::{Exports, Sides, Wanted};
use crate::model::{Certainty, Container, Home, Key, Kind, Owner, Role, Site, Table, Tag};
use crate::sema::{Located, torch};
use crate::source::{Family, Language, is_word_byte};
use std::rc::Rc;

impl Exports<'_> {
    /// The definitions of a key; for a C function or device code, its declarations too.
    ///
    /// The dispatcher takes each schema once. Where native code defines an operator, Python can
    /// only stand in for it or add an overload, so it is left out and need not be searched. The
    /// same goes for a kernel in a Python string that has the name of one in a source file.
    pub fn definitions(&self, key: &Key) -> Rc<[Site]> {
        if matches!(key.table(), Table::Dispatcher | Table::Device) {
            self.first_definitions(key)
        } else {
            self.every_definition(key)
        }
    }

    /// Announces the searches for the definitions of some keys.
    pub fn expect_definitions<'k>(&self, keys: impl IntoIterator<Item = &'k Key>) {
        if !self.catalog.has_to_search() {
            return;
        }
        // A Cython module's facts are found without a search.
        let is_searched = |key: &&Key| key.table().holds_facts() && key.table() != Table::Cython;
        let mut keys: Vec<&Key> = keys.into_iter().filter(is_searched).collect();
        keys.sort_unstable();
        keys.dedup();
        self.expect_in_native(&keys);
        // A registry may have a key twice. Any other is looked for in Python only if it is not native.
        keys.retain(|key| {
            key.table().is_registry() || self.definitions_on(Sides::Native, key).is_empty()
        });
        self.expect_in_python(&keys);
    }

    /// The native definitions or, if there are none, Python's.
    pub fn first_definitions(&self, key: &Key) -> Rc<[Site]> {
        let native = self.definitions_on(Sides::Native, key);
        if native.is_empty() && (key.table().holds_facts() || key.table() == Table::Device) {
            self.every_definition(key)
        } else {
            native
        }
    }

    pub fn is_defined(&self, key: &Key) -> bool {
        !self.first_definitions(key).is_empty()
    }

    /// As [`Exports::definitions`], with none left out.
    pub fn every_definition(&self, key: &Key) -> Rc<[Site]> {
        self.definitions_on(Sides::Both, key)
    }

    pub fn definitions_on(&self, sides: Sides, key: &Key) -> Rc<[Site]> {
        // One search serves all keys that differ only in what the table does not tell apart.
        let table = key.table();
        let is_top_module = key.kind == Kind::Module && !key.name.contains('.');
        let kind = if table.has_modules() && !is_top_module { Kind::Function } else { key.kind };
        let module = key.container.module.filter(|main| self.catalog.language(*main).is_cython());
        let general = Key::new(&key.name, kind, Container { table, module }, "");
        let all = self.memos.definitions.get(&(general.clone(), sides), || {
            let sites = match table {
                Table::Library => self.c_symbol(&key.name),
                Table::Constant => self.constants_holding(&key.name),
                Table::Device => {
                    let mut sites = self.device_code(&key.name, sides);
                    sites.retain(|site| site.key.kind == key.kind);
                    sites
                }
                Table::Jvm => self.jvm_sites(&general),
                Table::Extension if is_top_module => self.modules_named(&general),
                Table::Mlir => self.mlir_definitions(&general, sides),
                _ => self.fact_sites(&general, sides, |role| role == Role::Definition),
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
            // Python does not show which source a module was compiled from, unless it has it itself.
            let is_guess = |found: &Located| {
                self.catalog.language(site.file).is_in(Family::Python)
                    && found.file != site.file
                    && !found.callable.is_python_device_code()
            };
            let targets = self.device_targets(site).into_iter();
            return targets
                .map(|found| {
                    self.site_of_code(found).at_most(Certainty::guessed_if(is_guess(&found)))
                })
                .collect();
        }
        if site.key.table() == Table::Library && site.is_guess() && !self.is_defined(&site.key) {
            return self.global_function(&site.key.name);
        }
        if site.key.table() == Table::Jvm {
            return self.jvm_partners(site);
        }
        if site.role == Role::Definition && self.catalog.language(site.file) == Language::Python {
            return self.every_definition(&site.key).to_vec();
        }
        let overload = if site.role == Role::Definition { None } else { site.overload.as_ref() };
        let chosen = self.overloads(&site.key, overload);
        if chosen.is_empty() { self.definitions(&site.key).to_vec() } else { chosen }
    }

    /// The definitions that would have a key such as `*::silu`, if no build file named their module.
    fn named_by_builds(&self, open: &str) -> Vec<Site> {
        let is_meant = |site: &&Site| match &site.home {
            Home::Built(target) => {
                site.key.name.strip_prefix(Key::last_name(target)) == open.strip_prefix(Key::OPEN)
            }
            Home::Stated | Home::Open(_) => false,
        };
        self.exports_named(Key::last_name(open)).iter().filter(is_meant).cloned().collect()
    }

    /// Every key that is spelled `name`: those that are defined or, failing that, looked up.
    pub fn keys_spelled(&self, name: &str) -> Vec<Key> {
        let is_native_operator = torch::parse_operator(name).is_some()
            && !self.definitions_on(Sides::Native, &torch::operator_key(name)).is_empty();
        let sides = if is_native_operator { Sides::Native } else { Sides::Both };
        let wanted = Wanted { sides, ..Wanted::named(name) };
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
            all.partition(|site| site.definition().is_some());
        if name.starts_with(Key::OPEN) {
            sites.extend(self.named_by_builds(name));
        }
        if is_word {
            sites.extend(self.c_function(name));
            sites.extend(self.device_code(name, sides));
        }
        if sites.is_empty() && !is_word {
            sites = self.in_java(Key::last_name(name));
            sites.retain(|site| site.key.name == name);
        }
        if sites.is_empty() {
            sites = self.records_spelled(name);
        }
        if sites.is_empty() {
            sites.extend(looked_up.into_iter().filter(|site| !site.is_guess()));
        }
        if sites.is_empty() {
            sites = self.constants_holding(name);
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
