//! From a registration to the code that it binds.

use super::callees::{Located, Sort, needle_for};
use super::linker::{Linker, Sides};
use crate::model::{Binding, FileId, Key, Kind, Linkage, Origin, Role, Signature, Site, Table};
use crate::source::Span;

/// Keys through which one binding is followed, as from an alias to a delegate to its kernel.
pub(super) const HOPS: usize = 2;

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
        let sides = if key.table() == Table::Dispatcher { Sides::Both } else { Sides::Native };
        self.kernels_on(sides, key, overload)
    }

    /// Those of [`Linker::kernel_registrations`] that are in native code.
    pub fn native_kernels(&self, key: &Key, overload: Option<&String>) -> Vec<Site> {
        self.kernels_on(Sides::Native, key, overload)
    }

    fn kernels_on(&self, sides: Sides, key: &Key, overload: Option<&String>) -> Vec<Site> {
        if key.kind != Kind::Operator {
            return Vec::new();
        }
        let mut kernels = self.fact_sites(key, sides, |role| role == Role::Implementation);
        kernels.retain(|kernel| overload.is_none() || overload == kernel.overload.as_ref());
        kernels
    }

    /// Announces the functions that these registrations bind.
    pub fn expect_targets(&self, sites: &[Site]) {
        if !self.catalog.has_to_search() {
            return;
        }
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
                let mut found = self.resolve_callee(*reader, name, sort, lookup);
                // A kernel of an operator may be a class.
                if site.role == Role::Implementation && site.key.table().is_registry() {
                    found.retain(|own| own.callable.linkage != Linkage::Member);
                    found.extend(self.resolve_callee(*reader, name, Sort::Class, lookup));
                }
                all.extend(found.into_iter().map(Target::Named).map(bound));
            }
            let (name, overload) = match binding {
                Binding::Named(..) | Binding::Listed { .. } => continue,
                Binding::External { name, header } => {
                    let found = self.external(*reader, name, header.as_ref());
                    all.extend(found.into_iter().map(Target::Named).map(bound));
                    continue;
                }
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
}
