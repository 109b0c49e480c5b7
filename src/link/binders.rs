//! From code, or an operator, back to the registrations that name it.

use super::bindings::{HOPS, Target};
use super::callees::Located;
use super::linker::{Found, Linker, Sides};
use crate::model::{Binding, Key, Role, Site, Tag};

impl Linker<'_> {
    /// The places that name a backend of an operator, or give it a fake. The definitions that it
    /// delegates to are among them.
    pub fn backend_registrations(&self, key: &Key, overload: Option<&String>) -> Vec<Site> {
        let mut sites = self.fact_sites(key, Sides::Both, |role| role != Role::Definition);
        sites.extend(self.settling_on(key));
        sites.retain(|site| overload.is_none() || overload == site.overload.as_ref());
        for definition in self.overloads(key, overload) {
            for binding in definition.fact().into_iter().flat_map(|fact| fact.bindings()) {
                if let Binding::Operator { key: name, overload } = binding {
                    sites.extend(
                        self.overloads(&Key { name: name.clone(), ..key.clone() }, Some(overload)),
                    );
                }
            }
        }
        sites
    }

    /// The registrations that bind a function, a lambda or a class.
    pub fn registrations_of(&self, code: Located) -> Vec<Site> {
        let Located { file, callable } = code;
        let is_meant = |target: Target| match target {
            Target::Named(found) => found == code,
            Target::At { file: own, span, .. } => (own, span) == (file, callable.span),
        };
        let is_here = |binding: &Binding| matches!(binding, Binding::At { span, .. } if *span == callable.span);
        let own = self
            .catalog
            .facts(file)
            .facts
            .iter()
            .filter(|fact| fact.bindings().iter().any(is_here));
        let mut facts: Vec<Found> = own.map(|fact| (file, fact.clone())).collect();
        // The kernel of `add.out` is `add_out`, unless its entry names another.
        facts.extend(self.tagged(Tag::Fact, &Vec::from_iter(callable.name().strip_suffix("_out"))));

        let mut sites: Vec<Site> = Vec::new();
        let mut names = vec![callable.name().to_owned()];
        names.retain(|name| !name.is_empty());
        for _ in 0..=HOPS {
            for name in names.drain(..) {
                for (reader, all) in self.search(Tag::Symbol.of(&name)) {
                    let binds = |binding: &Binding| binding.name() == Some(&name);
                    let binding = all.facts.iter().filter(|fact| fact.bindings().iter().any(binds));
                    facts.extend(binding.map(|fact| (reader, fact.clone())));
                }
            }
            for site in self.sites_of_all(&std::mem::take(&mut facts)) {
                let is_same = |known: &Site| {
                    (known.file, known.span, &known.key) == (site.file, site.span, &site.key)
                };
                if !sites.iter().any(is_same) && self.targets(&site).into_iter().any(is_meant) {
                    // Another key may stand for this one.
                    if site.role == Role::Definition && !site.key.table().is_registry() {
                        names.push(Key::last_name(&site.key.name).to_owned());
                    }
                    sites.push(site);
                }
            }
            names.sort_unstable();
            names.dedup();
        }
        sites.into_iter().flat_map(|site| self.settled(site)).collect()
    }
}
