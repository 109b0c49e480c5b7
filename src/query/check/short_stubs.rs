//! `incomplete-stub`: the names of a native module or class that its stub lacks.

use super::fault::Fault;
use crate::catalog::Catalog;
use crate::document::{Finding, Severity};
use crate::index::Index;
use crate::model::python::Class;
use crate::model::{Facts, FileId, Key, Role, Site, Table};
use crate::sema::Sema;
use crate::sema::exports::ExportTable;
use crate::source::{Span, counted};
use crate::syntax::python::is_keyword;
use crate::workspace::paths;
use bincode::{Decode, Encode};
use std::collections::{BTreeMap, BTreeSet};

/// Names that one finding spells out.
const SHOWN: usize = 5;

/// A module or a class that a stub describes.
#[derive(Encode, Decode)]
pub struct Described {
    /// At the class's name, or at the module's first entry.
    site: Site,
    /// What the stub may give it.
    names: BTreeSet<String>,
}

/// The class in whose body an entry stands.
fn class_around(facts: &Facts, entry: Span) -> Option<(Span, &Class)> {
    let class = facts.callables_around(entry).find(|it| it.is_class() && it.span != entry)?;
    Some((class.span, facts.python.class(facts.id_of(class))?))
}

/// Whether a stub is that of the whole module with a key, and has all its names itself.
fn is_whole_module(index: &Index, file: FileId, key: &str) -> bool {
    let tree = index.tree();
    let stem = match tree.file(file).name.trim_end_matches(".pyi") {
        "__init__" => paths::file_name(&tree.directory_of(file).path),
        stem => stem,
    };
    stem == Key::last_name(key) && index.facts(file).python.stars.is_empty()
}

pub fn described_in(index: &Index, sema: &Sema, file: FileId) -> Vec<Described> {
    if !index.tree().file(file).name.ends_with(".pyi") {
        return Vec::new();
    }
    let facts = index.facts(file);
    let module = &facts.python;
    let every_name = || {
        module
            .uses
            .iter()
            .map(|it| it.name)
            .chain(module.globals.iter().chain(&module.annotated).map(|(name, _)| *name))
    };
    let mut owners = BTreeMap::<Option<Span>, Described>::new();
    for entry in module.uses.iter().filter(|used| used.declares) {
        let class = class_around(facts, entry.span);
        let place = class.map(|(span, _)| span);
        if owners.contains_key(&place) {
            continue;
        }
        let sites = sema.resolver.proven_sites(file, entry);
        let [Site { key, .. }] = &sites[..] else { continue };
        let owner = Key { name: Key::owner_name(&key.name).to_owned(), ..key.clone() };
        let names: Vec<_> = match class {
            _ if key.table() != Table::Extension => continue,
            // The entry may be of a base's member.
            Some((span, _)) if Key::last_name(&owner.name) != span.of(&index.source(file).text) => {
                continue;
            }
            Some((_, class)) if class.bases.is_empty() => {
                class.members.iter().chain(&class.fields).map(|(name, _)| *name).collect()
            }
            // A stub may put a member into a base of its own.
            Some(_) => every_name().collect(),
            None if is_whole_module(index, file, &owner.name) => every_name().collect(),
            None => continue,
        };
        let site = Site::new(owner, Role::Declaration, file, place.unwrap_or(entry.span));
        let names = names.into_iter().map(|it| facts.names[it].to_owned()).collect();
        owners.insert(place, Described { site, names });
    }
    // An owner with a `__getattr__` says itself that it has more.
    for hook in facts.callables.iter().filter(|it| it.name() == "__getattr__") {
        owners.remove(&class_around(facts, hook.span).map(|(span, _)| span));
    }
    owners.into_values().collect()
}

fn fault(described: Described, definitions: &ExportTable) -> Option<Fault> {
    let Described { site, names } = described;
    // The instances of a template need not have the same members.
    let is_instance = |it: &Site| {
        it.key.name == site.key.name && it.fact().is_some_and(|it| !it.instantiation().is_empty())
    };
    if definitions.named(Key::last_name(&site.key.name)).any(is_instance) {
        return None;
    }
    let mut lacking = BTreeMap::new();
    for member in definitions
        .members(&site.key.name, Table::Extension)
        .filter(|it| it.key.is_beside(&site.key))
    {
        let name = Key::last_name(&member.key.name);
        // What is under an `#if` may not be built.
        let is_always_there = member.fact().is_some_and(|it| it.place.branch == 0);
        if is_always_there && !name.starts_with('_') && !is_keyword(name) && !names.contains(name) {
            lacking.entry(name).or_insert(member);
        }
    }
    let first = *lacking.values().next()?;
    let shown: Vec<String> = lacking.keys().take(SHOWN).map(|name| format!("`{name}`")).collect();
    let rest = if lacking.len() > SHOWN { ", …" } else { "" };
    let message = format!(
        "the stub lacks {} of {}: {}{rest}",
        counted(lacking.len(), "name"),
        site.key.name,
        shown.join(", ")
    );
    let fault = Fault::new(site, Finding::new(Severity::Warning, "incomplete-stub", message));
    Some(fault.noting(first, format!("{} is defined here", first.key.name)))
}

pub fn faults(described: Vec<Described>, definitions: &ExportTable) -> Vec<Fault> {
    described.into_iter().filter_map(|it| fault(it, definitions)).collect()
}
