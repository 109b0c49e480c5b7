//! The sites in one file, and the ones under a cursor.

use super::callees::Located;
use super::evaluated::Evaluated;
use super::functions::variable_site;
use super::linker::{Found, Linker};
use super::uses::{named_leads, ruled};
use crate::evaluate::Outcome;
use crate::model::{Callable, Fact, FileId, Key, Linkage, Needle, Processor, Role, Site, Tag};
use crate::records::Declared;
use crate::source::spelling::KERNEL_MARK;
use crate::source::{Family, Language, Span};
use std::rc::Rc;
use std::sync::Arc;

/// The facts that a cursor means: those whose name it is on, else those of the call around it.
fn under(mut facts: Vec<Found>, offset: u32) -> Vec<Found> {
    let is_on_name = |(_, fact): &Found| fact.place.piece_at(offset).is_some();
    if facts.iter().any(is_on_name) {
        facts.retain(is_on_name);
    } else {
        facts.retain(|(_, fact)| fact.place.extent.contains(offset));
    }
    facts
}

impl Linker<'_> {
    /// The facts that reading a file gives, and those that evaluating it adds.
    fn facts_with(&self, file: FileId, evaluated: Vec<Arc<Fact>>) -> Vec<Found> {
        let read = self.catalog.facts(file).facts.iter().cloned();
        read.chain(evaluated).map(|fact| (file, fact)).collect()
    }

    /// The facts of a file's calls.
    fn evaluated_in(&self, file: FileId) -> Rc<[Arc<Fact>]> {
        self.in_file.get(&file, || Outcome::facts(self.evaluator.outcomes_in(file)).into())
    }

    /// Announces what checking a file will ask about its keys, so that one search serves all.
    pub fn expect_keys_of(&self, file: FileId) {
        if !self.catalog.has_to_search() {
            return;
        }
        let facts = self.facts_with(file, self.evaluated_in(file).to_vec());
        let mut keys: Vec<Key> = self.sites_of_all(&facts).into_iter().map(|own| own.key).collect();
        for used in &self.catalog.facts(file).python.uses {
            let value = self.evaluator.evaluate(file, used.node);
            keys.extend(ruled(&value).filter(|own| own.group.is_none()).map(|own| own.key.clone()));
        }
        self.expect_definitions(&keys);
    }

    /// The sites of a file's own facts in one role.
    pub fn fact_sites_in(&self, file: FileId, role: Role) -> Vec<Site> {
        let mut facts = self.facts_with(file, self.evaluated_in(file).to_vec());
        facts.retain(|(_, fact)| fact.role() == role);
        self.sites_of_all(&facts).into_iter().flat_map(|site| self.settled(site)).collect()
    }

    /// Whether a file may have C functions or kernels.
    fn has_functions_as_keys(&self, file: FileId) -> bool {
        let is_key =
            |own: &Callable| own.linkage == Linkage::C || own.processor == Processor::Kernel;
        let facts = self.catalog.facts(file);
        self.language(file) == Language::Cpp
            || facts.callables.iter().any(is_key)
            || !facts.variables.is_empty()
    }

    /// The definitions that reading a file gives.
    pub fn definitions_in(&self, file: FileId) -> Vec<Site> {
        let mut sites = self.fact_sites_in(file, Role::Definition);
        if self.has_functions_as_keys(file) {
            let callables = self.catalog.facts(file).callables.iter();
            let bodies: Vec<Located> = callables
                .filter(|callable| callable.has_body())
                .map(|callable| Located { file, callable })
                .collect();
            let global = bodies
                .iter()
                .filter(|found| found.may_be_c() && self.language(file) == Language::Cpp);
            let needles: Vec<Needle> =
                global.map(|f| Tag::Callable.of(f.callable.name())).collect();
            self.catalog.expect(&needles);
            sites.extend(bodies.into_iter().filter_map(|found| self.function_site(found)));
        }
        if self.language(file).is_in(Family::Records) {
            sites.extend(self.catalog.declarations().in_file(file).map(Declared::site));
        }
        sites
    }

    /// The definitions that evaluating the workspace's Python gives.
    pub fn evaluated_definitions(&self, evaluated: &Evaluated) -> Vec<Site> {
        let mut facts: Vec<Found> = evaluated.definitions.values().flatten().cloned().collect();
        facts.sort_by_key(|(file, fact)| (*file, fact.place.span));
        let kernels = self.kernels_in_strings(KERNEL_MARK).into_iter().map(|kernel| kernel.site());
        self.sites_of_all(&facts).into_iter().chain(kernels).collect()
    }

    /// The sites under a cursor.
    pub fn at(&self, file: FileId, offset: u32) -> Vec<Site> {
        let mut facts = self.facts_with(file, self.evaluator.facts_at(file, offset));
        facts.retain(|(_, fact)| fact.place.included.is_none());
        let sites = self.sites_of_all(&under(facts, offset)).into_iter();
        let mut sites: Vec<Site> = sites.flat_map(|site| self.settled(site)).collect();
        // A site that is only possible needs a definition.
        sites.retain(|site| site.presence.is_certain() || self.is_defined(&site.key));
        if !sites.is_empty() {
            return sites;
        }

        let facts = self.catalog.facts(file);
        for used in facts.python.uses.iter().filter(|used| used.span.contains(offset)) {
            sites.extend(self.use_sites(file, used, None));
        }
        if sites.is_empty() {
            // The quotes count too.
            let is_here = |span: Span, _: &str| span.start <= offset + 1 && offset <= span.end;
            sites = self.string_sites(file, None, is_here);
        }
        for constant in facts.constants.iter().filter(|own| own.extent.contains(offset)) {
            sites.extend(self.constant_sites(file, constant));
        }
        if self.has_functions_as_keys(file) {
            let declared = facts.callables.iter().filter(|callable| callable.span.contains(offset));
            sites.extend(
                declared.filter_map(|callable| self.function_site(Located { file, callable })),
            );
            let mut calls = facts.calls.all().iter().filter(|call| call.span.contains(offset));
            if sites.is_empty() {
                sites.extend(calls.find_map(|call| self.call_site(file, call)));
            }
            let variables =
                facts.variables.iter().filter(|own| own.span.contains(offset) && sites.is_empty());
            sites.extend(
                variables.map(|variable| variable_site(file, variable)).collect::<Vec<_>>(),
            );
        }
        sites
    }

    /// The sites in a file that others include as a list of names. Their facts are the includers'.
    pub fn list_entries(&self, file: FileId) -> Vec<Site> {
        let tree = self.catalog.tree();
        let path = Some(tree.path(file));
        let mut entries = Vec::new();
        for (includer, facts) in self.search(Tag::List.of(&tree.file(file).name)) {
            let listed = facts.facts.iter().filter(|fact| fact.place.included == path);
            entries.extend(listed.map(|fact| (includer, fact.clone())));
        }
        self.sites_of_all(&entries)
    }

    /// The sites of these names that some macro's body spells, each at the macro's call.
    pub fn spelled_in_defines(&self, names: &[String]) -> Vec<Site> {
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let mut facts = self.tagged(Tag::Fact, &names);
        facts.retain(|(_, fact)| fact.place.in_define.is_some());
        let mut sites = self.sites_of_all(&facts);
        sites.retain(|site| site.presence.is_certain() || self.is_defined(&site.key));
        sites
    }

    /// The keys that the name under a cursor would have, defined or not, and that name's span.
    pub fn probe(&self, file: FileId, offset: u32) -> Option<(Vec<Key>, Span)> {
        let facts = self.facts_with(file, self.evaluator.facts_at(file, offset));
        let is_here =
            |fact: &Fact| fact.role() == Role::Reference && fact.place.span.contains(offset);
        if let Some((_, fact)) = facts.iter().find(|(_, fact)| is_here(fact)) {
            let keys = self.sites(file, fact).into_iter().map(|site| site.key);
            return Some((keys.collect(), fact.place.span));
        }
        let uses = &self.catalog.facts(file).python.uses;
        let used = uses.iter().find(|used| used.span.contains(offset))?;
        let value = self.evaluator.evaluate(file, used.node);
        let candidates = named_leads(&value).flatten().flat_map(|lead| self.possible(lead));
        Some((candidates.map(|candidate| candidate.key).collect(), used.span))
    }

    /// The keys that a file may use, but for those that a string merely equals.
    pub fn used_keys(&self, file: FileId) -> Vec<Key> {
        let module = &self.catalog.facts(file).python;
        let uses = module.uses.iter().filter(|used| !used.declares);
        let mut sites: Vec<Site> = uses.flat_map(|used| self.use_sites(file, used, None)).collect();
        sites.extend(self.fact_sites_in(file, Role::Reference));
        sites.extend(self.attribute_sites(file, None, |_| true));
        sites.into_iter().map(|site| site.key).collect()
    }
}
