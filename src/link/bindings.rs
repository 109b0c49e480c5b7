//! From a registration to the code that it binds.

use super::callees::{Located, Sort, needle_for};
use super::linker::{Found, Linker, Sides};
use crate::model::{Binding, FileId, Key, Kind, Origin, Role, Signature, Site, Table, Tag};
use crate::source::Span;

/// Keys through which one binding is followed, as from an alias to a delegate to its kernel.
const HOPS: usize = 2;

/// Code that a key is bound to.
#[derive(Clone)]
pub enum Target<'a> {
    /// A body or a declaration that a name led to.
    Named(Located<'a>),
    /// Code that the registration holds or points at.
    At { file: FileId, span: Span, signature: Signature },
}

/// A target, with the dispatch keys that it serves.
pub struct Bound<'a> {
    pub target: Target<'a>,
    pub backend: Option<String>,
}

impl<'a> Linker<'a> {
    /// The places that give an operator, or one of its overloads, a kernel.
    pub fn kernel_registrations(&self, key: &Key, overload: Option<&String>) -> Vec<Site> {
        if key.table() != Table::Dispatcher {
            return Vec::new();
        }
        let mut kernels = self.fact_sites(key, Sides::Both, |role| role == Role::Implementation);
        kernels.retain(|kernel| overload.is_none() || overload == kernel.overload.as_ref());
        kernels
    }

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

    /// Announces the functions that these registrations bind.
    pub fn expect_targets(&self, sites: &[Site]) {
        let mut needles = Vec::new();
        for binding in sites.iter().filter_map(Site::fact).flat_map(|fact| fact.bindings()) {
            if let Some((name, _)) = binding.function() {
                needles.push(needle_for(name));
            }
        }
        self.catalog.expect(&needles);
    }

    /// What a registration binds; nothing if that cannot be found.
    pub fn targets(&self, site: &Site) -> Vec<Target<'a>> {
        self.bound(site).into_iter().map(|bound| bound.target).collect()
    }

    /// As [`Linker::targets`], with the backend of each.
    pub fn bound(&self, site: &Site) -> Vec<Bound<'a>> {
        self.bound_within(site, HOPS)
    }

    fn bound_within(&self, site: &Site, hops: usize) -> Vec<Bound<'a>> {
        let Some(Origin { reader, fact }) = &site.origin else {
            // A function that is a key binds itself.
            let mut own = self.callables_in(site.file, &site.key.name);
            own.retain(|found| found.callable.span == site.span);
            return own
                .into_iter()
                .map(|own| Bound { target: Target::Named(own), backend: None })
                .collect();
        };
        let mut all = Vec::new();
        for binding in fact.bindings() {
            let backend = match binding {
                Binding::Listed { backend, .. } => Some(backend.as_str()),
                _ => fact.backend(),
            };
            let bound = |target| Bound { target, backend: backend.map(str::to_owned) };
            if let Some((name, lookup)) = binding.function() {
                let sort = if site.key.kind == Kind::Type { Sort::Class } else { Sort::Function };
                let found = self.resolve_callee(*reader, name, sort, lookup);
                all.extend(found.into_iter().map(Target::Named).map(bound));
            }
            let (name, overload) = match binding {
                Binding::Named(..) | Binding::Listed { .. } => continue,
                Binding::At { file, span, signature } => {
                    let (file, signature) = (file.unwrap_or(site.file), signature.clone());
                    all.push(bound(Target::At { file, span: *span, signature }));
                    continue;
                }
                Binding::Sibling(name) => {
                    let owner = site.key.name.strip_suffix(&fact.name).unwrap_or_default();
                    ([owner, name].concat(), None)
                }
                Binding::Operator { key, overload } => (key.clone(), Some(overload)),
            };
            if hops > 0 {
                let others = self.definitions(&Key { name, ..site.key.clone() });
                for other in others.iter().filter(|other| other.overload.as_ref() == overload) {
                    all.extend(self.bound_within(other, hops - 1));
                }
            }
        }
        all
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
