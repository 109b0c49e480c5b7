//! What the whole workspace defines, and where it may define more than its text shows.

use super::fault::Fault;
use crate::catalog::Catalog;
use crate::document::{Finding, Severity};
use crate::index::Index;
use crate::link::{Linker, OpenKeys, RunTimeKeys};
use crate::model::{FileId, Key, Presence, Site, Table};
use crate::query::suggest::nearest;
use crate::query::sweep::{all_definitions, for_each_file};
use rustc_hash::FxHashMap;

/// Missing keys that get suggestions. Each is compared with every definition.
const MOST_SUGGESTED: usize = 500;

/// The module, class or namespace in a key's name: `kiln.Oven` in `kiln.Oven.heat`.
pub fn owner_of(name: &str) -> &str {
    name[..name.len() - Key::last_name(name).len()].trim_end_matches(['.', ':'])
}

pub struct Definitions {
    pub all: Vec<Site>,
    by_last_name: FxHashMap<String, Vec<usize>>,
    by_owner: FxHashMap<String, Vec<usize>>,
}

impl Definitions {
    pub fn of(index: &Index) -> Definitions {
        let all = all_definitions(index);
        let (mut by_last_name, mut by_owner) = (FxHashMap::default(), FxHashMap::default());
        let add = |table: &mut FxHashMap<String, Vec<usize>>, name: &str, number: usize| {
            table.entry(name.to_owned()).or_default().push(number);
        };
        for (number, site) in all.iter().enumerate() {
            add(&mut by_last_name, Key::last_name(&site.key.name), number);
            add(&mut by_owner, owner_of(&site.key.name), number);
        }
        Definitions { all, by_last_name, by_owner }
    }

    pub fn named(&self, last_name: &str) -> impl Iterator<Item = &Site> {
        self.by_last_name.get(last_name).into_iter().flatten().map(|number| &self.all[*number])
    }

    pub fn members(&self, owner: &str, table: Table) -> impl Iterator<Item = &Site> {
        let all = self.by_owner.get(owner).into_iter().flatten().map(|number| &self.all[*number]);
        all.filter(move |site| site.key.table() == table)
    }

    /// Whether something has this name, or is in a module that has it.
    pub fn has_word(&self, name: &str) -> bool {
        self.by_last_name.contains_key(name) || self.by_owner.contains_key(name)
    }

    /// Whether a module or class that is not known gets a member like `key`, and so may be its owner.
    pub fn has_stray(&self, key: &Key) -> bool {
        let is_stray = |site: &Site| {
            site.key.table() == key.table()
                && site.key.name.starts_with(Key::OPEN)
                && site.key.name != key.name
        };
        self.named(Key::last_name(&key.name)).any(is_stray)
    }
}

/// The keys that may come to be at run time. Finding them takes a pass over all files, so it waits
/// until some key is missing.
pub struct Openings(Vec<RunTimeKeys>);

impl Openings {
    pub fn of(index: &Index) -> Openings {
        let in_file = |linker: &Linker, file: FileId| {
            let keys = linker.run_time_keys(file);
            for OpenKeys { owner, prefix, .. } in &keys.open {
                tracing::debug!(file = index.tree().path(file), owner, prefix, "open");
            }
            vec![keys]
        };
        Openings(for_each_file(index, &index.files(), in_file))
    }

    /// Whether a registration whose name is computed could make a key.
    pub fn may_register(&self, key: &Key) -> bool {
        let (owner, name) = (owner_of(&key.name), Key::last_name(&key.name));
        let may_make = |open: &OpenKeys| match open.table {
            None => open.kind == Some(key.kind) && key.name.starts_with(&open.prefix),
            Some(table) => {
                table == key.table()
                    && open.owner.as_deref().is_none_or(|own| own == owner)
                    && name.starts_with(&open.prefix)
            }
        };
        self.0.iter().flat_map(|keys| &keys.open).any(may_make)
    }

    /// Whether a namespace has operators from elsewhere too. An extension `_C` may add them to `_C`
    /// and to `_C_cache`.
    pub fn is_shared(&self, namespace: &str) -> bool {
        let is_named_so = |module: &String| {
            namespace
                .strip_prefix(module.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
        };
        self.0.iter().flat_map(|keys| &keys.shared).any(is_named_so)
    }

    /// Whether Python code puts a key into its module.
    pub fn assigns(&self, key: &Key) -> bool {
        let is_last_name = |name: &String| {
            key.name.strip_suffix(name.as_str()).is_some_and(|prefix| prefix.ends_with(['.', '_']))
        };
        self.0.iter().any(|keys| {
            keys.assigned.contains(&key.name) || keys.attributes.iter().any(is_last_name)
        })
    }

    /// Whether Python code gives any object an attribute of this name.
    pub fn stores(&self, name: &str) -> bool {
        self.0.iter().any(|keys| keys.stored.iter().any(|own| own == name))
    }
}

/// Words the findings for missing keys.
pub struct Suggester<'d> {
    definitions: &'d Definitions,
    known: FxHashMap<Key, Vec<String>>,
}

impl Suggester<'_> {
    pub fn new(definitions: &Definitions) -> Suggester<'_> {
        Suggester { definitions, known: FxHashMap::default() }
    }

    /// The defined keys of the same sort that are spelled most like a missing one.
    pub fn suggestions(&mut self, missing: &Key) -> Vec<String> {
        if !self.known.contains_key(missing) && self.known.len() < MOST_SUGGESTED {
            let keys = self.definitions.all.iter().map(|site| &site.key);
            let is_alike = |key: &&Key| {
                key.table() == missing.table()
                    && (key.kind == missing.kind || key.table().has_modules())
            };
            let names = keys.filter(is_alike).map(|key| key.name.as_str());
            self.known.insert(missing.clone(), nearest(&missing.name, names));
        }
        self.known.get(missing).cloned().unwrap_or_default()
    }

    /// The fault for a site whose key is missing. Where the code tolerates that, it is a warning.
    /// Its other side is the key that is spelled most alike, or else `neighbour`.
    pub fn fault(
        &mut self,
        site: Site,
        code: &'static str,
        mut message: String,
        neighbour: &Site,
    ) -> Fault {
        let (suggestions, mut other) = (self.suggestions(&site.key), neighbour);
        if let Some(first) = suggestions.first() {
            message.push_str(&format!("; did you mean {}?", suggestions.join(" or ")));
            let mut namesakes = self.definitions.named(Key::last_name(first));
            other = namesakes.find(|own| own.key.name == *first).unwrap_or(neighbour);
        }
        let is_sure = site.presence == Presence::Required;
        let severity = if is_sure { Severity::Error } else { Severity::Warning };
        let finding = Finding { suggestions, ..Finding::new(severity, code, message) };
        Fault::new(site, finding).noting(other, format!("{} is defined here", other.key.name))
    }
}
