//! The sites in one file, and the ones under a cursor.

use super::{Linker, Located};
use crate::model::{Fact, FileId, Key, Kind, Linkage, Presence, Processor, Role, Site, Space};
use crate::source::{Language, Span};
use std::sync::Arc;

/// The facts that a cursor means: those whose name it is on, else those of the macro call around it.
fn under<'f>(
    facts: impl Iterator<Item = (FileId, &'f Arc<Fact>)> + Clone,
    offset: u32,
) -> Vec<(FileId, &'f Arc<Fact>)> {
    let on_name: Vec<_> = facts.clone().filter(|(_, fact)| fact.is_at(offset)).collect();
    if on_name.is_empty() {
        facts.filter(|(_, fact)| fact.extent.contains(offset)).collect()
    } else {
        on_name
    }
}

impl Linker<'_> {
    /// Whether a site stands: one that is only possible needs a definition.
    fn stands(&self, site: &Site) -> bool {
        matches!(site.presence, Presence::Required | Presence::Tolerated)
            || !self.definitions(&site.key).is_empty()
    }

    /// The sites of a file's own facts, in the roles that `wanted` accepts.
    pub fn fact_sites_in(&self, file: FileId, wanted: impl Fn(Role) -> bool) -> Vec<Site> {
        let facts: Vec<_> =
            self.catalog.facts(file).facts.iter().filter(|fact| wanted(fact.role)).collect();
        self.catalog.expect(
            &facts.iter().filter_map(|fact| super::owners::needle_for(fact)).collect::<Vec<_>>(),
        );
        facts.into_iter().flat_map(|fact| self.sites(file, fact)).collect()
    }

    /// The definitions that reading a file gives.
    pub fn definitions_in(&self, file: FileId) -> Vec<Site> {
        let mut sites = self.fact_sites_in(file, |role| role == Role::Definition);
        match self.catalog.tree().file(file).language {
            Language::Cpp => {
                let bodies = || {
                    self.catalog.facts(file).functions.iter().filter(|function| function.has_body)
                };
                let global = bodies().filter(|function| {
                    function.linkage == Linkage::External
                        && function.path.scope.is_empty()
                        && function.path.qualifier().is_none()
                });
                let needle = |function: &crate::model::Function| crate::model::Needle::Function {
                    name: function.path.name().to_owned(),
                    class: None,
                };
                self.catalog.expect(&global.map(needle).collect::<Vec<_>>());
                sites.extend(
                    bodies().filter_map(|function| self.function_site(Located { file, function })),
                );
            }
            Language::TableGen => sites.extend(
                self.operations()
                    .iter()
                    .filter(|declared| declared.file == file)
                    .map(super::Declared::site),
            ),
            _ => {}
        }
        sites
    }

    /// The sites under a cursor. `word` is the identifier there, and `text` spells it.
    pub fn at(&self, file: FileId, offset: u32, word: Span, text: &str) -> Vec<Site> {
        let facts = self.catalog.facts(file);
        let sites_of = |found: Vec<(FileId, &Arc<Fact>)>| {
            self.catalog.expect(
                &found
                    .iter()
                    .filter_map(|(_, fact)| super::owners::needle_for(fact))
                    .collect::<Vec<_>>(),
            );
            found
                .into_iter()
                .flat_map(|(file, fact)| self.sites(file, fact))
                .filter(|site| self.stands(site))
                .collect::<Vec<_>>()
        };
        let mut sites = sites_of(under(
            facts.facts.iter().filter(|fact| fact.included.is_none()).map(|fact| (file, fact)),
            offset,
        ));
        if !sites.is_empty() {
            return sites;
        }
        match self.catalog.tree().file(file).language {
            Language::Python => sites.extend(
                facts
                    .python
                    .uses
                    .iter()
                    .filter(|used| used.span.contains(offset))
                    .find_map(|used| self.use_site(file, used)),
            ),
            Language::TableGen
                if facts.records.iter().any(|record| record.span.contains(offset)) =>
            {
                sites = self.definitions_in(file);
                sites.retain(|site| site.span.contains(offset));
            }
            Language::Cpp => sites.extend(self.native_at(file, word, text)),
            _ => {}
        }
        sites
    }

    /// The sites in an X-macro list that calls `callee`. Their facts belong to the files that include it.
    pub fn list_entries(&self, file: FileId, callee: &str) -> Vec<Site> {
        let path = Some(self.catalog.tree().path(file));
        let includers = self.search(crate::model::Needle::List(callee.to_owned()));
        let facts =
            includers.flat_map(|(other, facts)| facts.facts.iter().map(move |fact| (other, fact)));
        facts
            .filter(|(_, fact)| fact.included == path)
            .flat_map(|(other, fact)| self.sites(other, fact))
            .collect()
    }

    /// The keys that the name under a cursor would have, defined or not, and that name's span.
    pub fn probe(&self, file: FileId, offset: u32) -> Option<(Vec<Key>, Span)> {
        let facts = self.catalog.facts(file);
        match facts
            .facts
            .iter()
            .find(|fact| fact.role == Role::Reference && fact.span.contains(offset))
        {
            Some(fact) => {
                Some((self.sites(file, fact).into_iter().map(|site| site.key).collect(), fact.span))
            }
            None => facts
                .python
                .uses
                .iter()
                .find(|used| used.span.contains(offset))
                .map(|used| (self.possible_keys(file, used), used.span)),
        }
    }

    /// The keys that a file may use.
    pub fn used_keys(&self, file: FileId) -> Vec<String> {
        let uses = self
            .catalog
            .facts(file)
            .python
            .uses
            .iter()
            .filter(|used| !used.declares)
            .filter_map(|used| self.use_site(file, used));
        uses.chain(self.fact_sites_in(file, |role| role == Role::Reference))
            .map(|site| site.key.text)
            .collect()
    }

    fn native_at(&self, file: FileId, word: Span, name: &str) -> Option<Site> {
        let facts = self.catalog.facts(file);
        if let Some(function) = facts.functions.iter().find(|function| function.span == word) {
            return self.function_site(Located { file, function });
        }
        let site = |kind, space, dialect| {
            Site::new(Key::new(name, kind, space, dialect), Role::Reference, file, word)
        };
        if facts.launches.iter().any(|launch| launch.span == word) {
            return Some(site(Kind::Kernel, Space::Gpu, "gpu"))
                .filter(|launch| !self.device_targets(launch).is_empty());
        }
        facts.calls.iter().find(|(_, start)| *start == word.start)?;
        let runs_on_device =
            facts.functions.iter().any(|function| function.processor != Processor::Host);
        let device = Some(site(Kind::DeviceFunction, Space::Gpu, "gpu"))
            .filter(|call| runs_on_device && !self.device_targets(call).is_empty());
        device.or_else(|| {
            Some(site(Kind::Function, Space::Library, "c"))
                .filter(|call| !self.has_own(file, name) && !self.definitions(&call.key).is_empty())
        })
    }
}
