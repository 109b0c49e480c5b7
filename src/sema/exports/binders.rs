//! From code, or an operator, back to the registrations that name it.

use super::bindings::Target;
use super::{Exports, FileFact};
use crate::model::{Binding, Callable, Fact, FileId, Form, Key, Needle, Role, Site, Tag};
use crate::sema::Located;
use crate::sema::cpp::needle_beside_class;
use crate::source::{is_word_byte, limits};
use rustc_hash::{FxHashMap, FxHashSet};

/// Whether a binding can name a function. It never names a constructor or `operator+`.
fn may_be_named(function: &Callable, class: Option<&str>) -> bool {
    let is_constructor = class == Some(function.name());
    function.form == Form::Function && !is_constructor && function.name().bytes().all(is_word_byte)
}

/// Whether a binding may be of the class that a needle wants beside its name.
fn has_class(binding: &Binding, needle: &Needle) -> bool {
    match (binding.function(), &needle.beside) {
        (Some(name), Some(class)) => name.parts().any(|part| part == class),
        (None, Some(_)) => false,
        (_, None) => true,
    }
}

impl Exports<'_> {
    /// The registrations in other files that may bind a function of some C++ files, or that have
    /// their names from one of these as a list.
    pub fn binders_of(&self, files: &[FileId]) -> Vec<Site> {
        let tree = self.catalog.tree();
        let mut needles = Vec::new();
        let mut by_name = FxHashMap::<&str, Vec<_>>::default();
        for &file in files {
            for callable in &self.catalog.facts(file).callables {
                let needle = Needle { tag: Tag::Bound, ..needle_beside_class(callable) };
                if may_be_named(callable, needle.beside.as_deref()) {
                    let code = Located { file, callable };
                    by_name.entry(callable.name()).or_default().push((code, needle.clone()));
                    needles.push(needle);
                }
            }
            needles.push(Tag::List.of(&tree.file(file).name));
        }

        let checked: FxHashSet<FileId> = files.iter().copied().collect();
        let is_listed = |fact: &Fact| {
            let list = fact.place.included.as_ref().and_then(|path| tree.find(path));
            list.is_some_and(|list| checked.contains(&list))
        };
        let mut found: Vec<FileFact> = Vec::new();
        for binder in self.catalog.mentioning(&needles) {
            if checked.contains(&binder) {
                continue;
            }
            let may_bind = |binding: &Binding| {
                let mut named =
                    binding.name().and_then(|name| by_name.get(name)).into_iter().flatten();
                // A body is reached through a prototype, wherever that stands.
                named.any(|(code, needle)| {
                    has_class(binding, needle)
                        && (code.has_body() || self.cpp.sees(binder, code.file))
                })
            };
            for fact in &self.catalog.facts(binder).facts {
                let registers = matches!(fact.role(), Role::Definition | Role::Implementation);
                if registers && (is_listed(fact) || fact.bindings().iter().any(may_bind)) {
                    found.push((binder, fact.clone()));
                }
            }
        }
        let sites = self.sites_of_all(&found);
        let keys = sites.iter().map(|site| &site.key);
        self.expect_definitions(keys.filter(|key| key.is_operator()));
        sites.into_iter().flat_map(|site| self.resolve_site_keys(site)).collect()
    }

    /// The registrations that bind a function, a lambda or a class.
    pub fn registrations_of(&self, code: Located) -> Vec<Site> {
        self.registrations_within(code, limits::ALIASES)
    }

    /// Those that bind it through at most so many other keys.
    pub fn registrations_within(&self, code: Located, aliases: usize) -> Vec<Site> {
        let Located { file, callable } = code;
        let is_meant = |target: Target| match target {
            Target::Named(found) => found == code,
            Target::At { file: holder, span, .. } => (holder, span) == (file, callable.span),
        };
        let is_here = |binding: &Binding| matches!(binding, Binding::At { span, .. } if *span == callable.span);
        let in_file = self
            .catalog
            .facts(file)
            .facts
            .iter()
            .filter(|fact| fact.bindings().iter().any(is_here));
        let mut facts: Vec<FileFact> = in_file.map(|fact| (file, fact.clone())).collect();
        facts.extend(
            self.instances_of(file).into_iter().filter(|(_, it)| it.bindings().iter().any(is_here)),
        );
        let implying =
            self.entries_implying(callable.name()).into_iter().filter_map(|it| it.origin);
        facts.extend(implying.map(|origin| (origin.reader, origin.fact)));

        let mut sites: Vec<Site> = Vec::new();
        let mut names = vec![callable.name().to_owned()];
        names.retain(|name| !name.is_empty());
        for _ in 0..=aliases {
            for name in names.drain(..) {
                let mut needle = Tag::Symbol.of(&name);
                // Most files have an `operator()`, and its binding names its class.
                if !name.bytes().all(is_word_byte) {
                    needle.beside = needle_beside_class(callable).beside;
                }
                for (reader, all) in self.catalog.search(needle) {
                    let binds = |binding: &Binding| binding.name() == Some(&name);
                    let binding = all.facts.iter().filter(|fact| fact.bindings().iter().any(binds));
                    facts.extend(binding.map(|fact| (reader, fact.clone())));
                    if all.helpers.facts.iter().any(|it| it.fact.bindings().iter().any(binds)) {
                        facts.extend(self.instances_of(reader));
                    }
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
        sites.into_iter().flat_map(|site| self.resolve_site_keys(site)).collect()
    }
}
