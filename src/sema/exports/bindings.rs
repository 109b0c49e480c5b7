//! From a registration to the code that it binds.

use super::Exports;
use crate::dialect::jni;
use crate::model::{
    Binding, Callable, FileId, Key, Kind, Linkage, Origin, Role, Signature, Site, Table,
};
use crate::sema::Located;
use crate::sema::cpp::{Reach, Reference, needle_for};
use crate::source::Span;
use crate::source::limits::{self, Limit};

/// Code that a key is bound to.
#[derive(Clone)]
pub enum Target<'a> {
    /// A body or a declaration that a name led to.
    Named(Located<'a>),
    /// Code that the registration holds or points at.
    At { file: FileId, span: Span, signature: Signature },
}

/// A target, with the dispatch keys that it serves.
pub struct BoundCode<'a> {
    pub target: Target<'a>,
    pub backend: Option<String>,
}

/// The name in a binding, as C++ looks it up at the registration.
pub(super) fn reference_of<'r>(site: &Site, binding: &'r Binding) -> Option<Reference<'r>> {
    let origin = site.origin.as_ref()?;
    let admits =
        if site.key.kind == Kind::Type { Callable::is_class } else { Callable::is_function };
    // An entry of an included list has no place in the file that reads it.
    let place = &origin.fact.place;
    let offset = if place.included.is_some() { u32::MAX - 1 } else { place.span.start };
    let reach = if let Binding::Listed { .. } = binding { Reach::Scope } else { Reach::Nearby };
    Some(Reference::new(origin.reader, offset, binding.function()?, admits).reaching(reach))
}

impl<'a> Exports<'a> {
    /// Announces the functions that these registrations bind.
    pub fn expect_targets(&self, sites: &[Site]) {
        if !self.catalog.has_to_search() {
            return;
        }
        let mut needles = Vec::new();
        for binding in sites.iter().filter_map(Site::fact).flat_map(|fact| fact.bindings()) {
            if let Some(name) = binding.function() {
                needles.push(needle_for(name));
            }
        }
        self.catalog.expect(&needles);
    }

    /// What a registration binds; nothing if that cannot be found.
    pub fn targets(&self, site: &Site) -> Vec<Target<'a>> {
        self.bound_code(site).into_iter().map(|bound| bound.target).collect()
    }

    /// Those of them that have a name, and so are no lambdas.
    pub fn named_targets(&self, site: &Site) -> Vec<Located<'a>> {
        let named = |target| if let Target::Named(code) = target { Some(code) } else { None };
        self.targets(site).into_iter().filter_map(named).collect()
    }

    /// As [`Exports::targets`], with the backend of each.
    pub fn bound_code(&self, site: &Site) -> Vec<BoundCode<'a>> {
        self.bound_within(site, &mut Vec::new())
    }

    /// The bodies and prototypes of the function or class that a binding names.
    pub fn code_named_by(&self, site: &Site, binding: &Binding) -> Vec<Located<'a>> {
        let Some(reference) = reference_of(site, binding) else { return Vec::new() };
        let mut found = self.cpp.resolve(reference).all();
        // Two modules may each have a body for one prototype.
        let bodies = Vec::from_iter(found.iter().filter(|it| it.has_body()).map(|it| it.file));
        if bodies.iter().any(|file| *file != bodies[0]) {
            let own = self.targets_with(site.file);
            let shares = |file: FileId| {
                self.targets_with(file).iter().any(|it| own.iter().any(|own| own.name == it.name))
            };
            if bodies.iter().any(|file| shares(*file)) {
                found.retain(|code| {
                    !code.has_body() || shares(code.file) || self.targets_with(code.file).is_empty()
                });
            }
        }
        // A kernel of an operator may be a class.
        if site.role == Role::Implementation && site.key.table().is_registry() {
            found.retain(|code| code.callable.linkage != Linkage::Member);
            found.extend(
                self.cpp.resolve(Reference { admits: Callable::is_class, ..reference }).all(),
            );
        }
        found
    }

    /// `way` has the places of the aliases and delegates that led here.
    fn bound_within(&self, site: &Site, way: &mut Vec<(FileId, Span)>) -> Vec<BoundCode<'a>> {
        let Some(Origin { reader, fact }) = &site.origin else {
            // A function that is a key binds itself.
            let name = match site.key.table() {
                Table::Jvm => &jni::mangled(&site.key.name, site.overload.as_deref()),
                _ => &site.key.name,
            };
            let mut functions = self.cpp.callables_in(site.file, name);
            functions.retain(|found| found.callable.span == site.span);
            return functions
                .into_iter()
                .map(|it| BoundCode { target: Target::Named(it), backend: None })
                .collect();
        };
        let mut all = Vec::new();
        for binding in fact.bindings() {
            let backend = match binding {
                Binding::Listed { backend, .. } => Some(backend.as_str()),
                _ => fact.backend(),
            };
            let bound = |target| BoundCode { target, backend: backend.map(str::to_owned) };
            all.extend(self.code_named_by(site, binding).into_iter().map(Target::Named).map(bound));
            let (name, overload) = match binding {
                Binding::Named(..) | Binding::Listed { .. } => continue,
                Binding::External { name, header } => {
                    let found = self.external_code(*reader, name, header.as_ref());
                    all.extend(found.into_iter().map(Target::Named).map(bound));
                    continue;
                }
                Binding::At { file, span, signature } => {
                    let file = file.unwrap_or(site.file);
                    let signature = signature.clone();
                    all.push(bound(Target::At { file, span: *span, signature }));
                    continue;
                }
                Binding::Sibling(name) => {
                    let owner = site.key.name.strip_suffix(&fact.name).unwrap_or_default();
                    ([owner, name].concat(), None)
                }
                Binding::Operator { key, overload } => (key.clone(), Some(overload)),
            };
            if way.contains(&(site.file, site.span)) {
                continue;
            }
            if way.len() == limits::ALIASES {
                self.catalog.note_limit(site.file, &Limit::Aliases.reason(&fact.name));
                continue;
            }
            way.push((site.file, site.span));
            let others = self.definitions(&Key { name, ..site.key.clone() });
            for other in others.iter().filter(|other| other.overload.as_ref() == overload) {
                all.extend(self.bound_within(other, way));
            }
            way.pop();
        }
        all
    }
}
