//! What a missing key may have meant.

use super::fault::Fault;
use crate::document::{Finding, Severity};
use crate::model::{Key, Presence, Site};
use crate::query::suggest::nearest;
use crate::sema::exports::ExportTable;
use rustc_hash::FxHashMap;

/// Missing keys that get suggestions. Each is compared with every definition.
const MOST_SUGGESTED: usize = 500;

/// Words the findings for missing keys.
pub struct Suggester<'d> {
    definitions: &'d ExportTable,
    known: FxHashMap<Key, Vec<String>>,
}

impl Suggester<'_> {
    pub fn new(definitions: &ExportTable) -> Suggester<'_> {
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
    /// Its other side is the key that is spelled most alike, or else `neighbour` if that is its owner.
    pub fn fault(
        &mut self,
        site: Site,
        code: &'static str,
        mut message: String,
        neighbour: &Site,
    ) -> Fault {
        let suggestions = self.suggestions(&site.key);
        let mut other = Some(neighbour).filter(|it| it.key.name == Key::owner_name(&site.key.name));
        if let Some(first) = suggestions.first() {
            message.push_str(&format!("; did you mean {}?", suggestions.join(" or ")));
            let mut namesakes = self.definitions.named(Key::last_name(first));
            other = namesakes.find(|it| it.key.name == *first).or(other);
        }
        let is_sure = site.presence == Presence::Required;
        let severity = if is_sure { Severity::Error } else { Severity::Warning };
        let finding = Finding { suggestions, ..Finding::new(severity, code, message) };
        let fault = Fault::new(site, finding);
        match other {
            Some(other) => fault.noting(other, format!("{} is defined here", other.key.name)),
            None => fault,
        }
    }
}
