//! From the value of a name in Python to its sites.

use super::common::is_common_attribute;
use super::guesses::{Occasion, Rivals};
use super::linker::Linker;
use super::paths::candidates;
use crate::evaluate::{Alternative, Candidate, Lead, Library, Value};
use crate::model::python::Use;
use crate::model::{FileId, Key, Kind, Presence, Role, Site, Table};

/// The leads of each alternative that is a native name.
pub(super) fn named_leads(value: &Value) -> impl Iterator<Item = &[Lead]> {
    value.alternatives().iter().filter_map(|alternative| match alternative {
        Alternative::Native { leads, is_named: true } => Some(&**leads),
        _ => None,
    })
}

/// The keys that rules or exports give to a value under their own name.
pub(super) fn ruled(value: &Value) -> impl Iterator<Item = &Candidate> {
    named_leads(value).flatten().filter_map(|lead| match lead {
        Lead::Key(candidate) => Some(candidate),
        _ => None,
    })
}

/// Joins what `find` makes of each native alternative. Another name for a key counts only if the
/// key can be called: after `n = box.size`, `n` is a number.
fn each_native(value: &Value, find: impl Fn(&[Lead]) -> Vec<Candidate>) -> Vec<Candidate> {
    let mut found: Vec<Candidate> = Vec::new();
    for alternative in value.alternatives() {
        let Alternative::Native { leads, is_named } = alternative else { continue };
        for candidate in find(leads) {
            let is_data = matches!(candidate.key.kind, Kind::Field | Kind::Constant | Kind::Module);
            if (*is_named || !is_data) && !found.iter().any(|known| known.key == candidate.key) {
                found.push(candidate);
            }
        }
    }
    found
}

/// Whether some way to a value ends in the unknown.
fn is_lost(value: &Value) -> bool {
    value.alternatives().contains(&Alternative::Unknown)
        || value.leads().any(|lead| matches!(lead, Lead::Guess(_)))
}

/// Whether a guess can find a key.
pub(super) fn can_be_guessed(key: &Key) -> bool {
    match key.table() {
        Table::Registry(_) => matches!(key.kind, Kind::Method | Kind::Field),
        table => table != Table::Cython,
    }
}

/// The keys that a value is, and how that was found.
pub(super) struct Chosen {
    pub keys: Vec<Candidate>,
    route: &'static str,
}

impl Linker<'_> {
    /// The first key among the leads that something defines.
    fn defined(&self, file: FileId, leads: &[Lead]) -> Vec<Candidate> {
        let exact = leads.iter().map(|lead| self.exact(file, lead));
        let inexact = leads.iter().map(|lead| match lead {
            Lead::Path(path) if !path.is_plain() => self.through_results(file, path),
            _ => self.inexact(file, lead),
        });
        let mut found = exact.chain(inexact).find(|found| !found.is_empty()).unwrap_or_default();
        found.retain(|own| own.key.table() != Table::Cython || self.language(file).is_cython());
        found
    }

    /// The keys that a value's routes end in.
    pub(super) fn followed(&self, file: FileId, value: &Value) -> Vec<Candidate> {
        each_native(value, |leads| self.defined(file, leads))
    }

    /// The keys that a value's guesses find with more support than their name.
    pub(super) fn supported(&self, value: &Value) -> Vec<Candidate> {
        each_native(value, |leads| candidates(&self.guessed_with_support(leads), Presence::Guessed))
    }

    /// Each alternative may give a key. `again` gives the value with more effort.
    pub(super) fn chosen(
        &self,
        at: Occasion,
        value: Value,
        again: impl Fn() -> Option<Value>,
    ) -> Chosen {
        let followed = |value: &Value| self.followed(at.file, value);
        let (mut value, mut keys) = (value.clone(), followed(&value));
        if keys.is_empty()
            && is_lost(&value)
            && let Some(better) = again()
        {
            keys = followed(&better);
            value = better;
        }
        // Such a class is among an operation's uses, but Python's own tools go to its definition.
        if keys.is_empty() && at.wanted == Some(Table::Mlir) {
            keys = self.extended(&value);
        }
        if !keys.is_empty() {
            return Chosen { keys, route: "defined" };
        }

        let is_imported = |lead: &Lead| match lead {
            Lead::Path(path) => path.package.is_none() && path.is_plain(),
            Lead::Key(_) | Lead::Guess(_) => false,
        };
        let is_open = |alternative: &Alternative| match alternative {
            Alternative::Native { leads, .. } => {
                value.alternatives().len() == 1 || !leads.iter().any(is_imported)
            }
            other => matches!(other, Alternative::Unknown | Alternative::None),
        };
        let rivals =
            if value.alternatives().iter().all(is_open) { Rivals::None } else { Rivals::Known };
        let guess =
            |leads: &[Lead]| candidates(&self.guessed(at, leads, rivals), Presence::Guessed);
        let keys = each_native(&value, guess);
        if !keys.is_empty() {
            return Chosen { keys, route: "by name" };
        }

        // What is known to be Python's on one way is no ground for a complaint.
        let required = ruled(&value).find(|candidate| candidate.presence == Presence::Required);
        let has_fallback = value.definitions().next().is_some();
        let keys = if has_fallback { Vec::new() } else { Vec::from_iter(required.cloned()) };
        Chosen { keys, route: "missing" }
    }

    /// The sites that a name makes for the keys that were chosen. `presence` is its own.
    pub(super) fn sites_for(
        &self,
        at: Occasion,
        chosen: Chosen,
        role: Role,
        presence: Presence,
    ) -> Vec<Site> {
        let Chosen { keys, route } = chosen;
        let site = |chosen: Candidate| {
            let path = || self.catalog.tree().path(at.file);
            let (key, offset) = (&chosen.key.name, at.span.start);
            tracing::debug!(key, route, file = path(), offset, "use");
            let is_required = chosen.presence == Presence::Required;
            let presence = if is_required { presence } else { chosen.presence };
            let by_name = presence == Presence::Guessed;
            let site = Site::new(chosen.key, role, at.file, at.span);
            Site { by_name, presence, overload: chosen.overload, ..site }
        };
        keys.into_iter().map(site).collect()
    }

    /// The sites of a use. With `wanted`, those of keys in other tables may be left out.
    pub fn use_sites(&self, file: FileId, used: &Use, wanted: Option<Table>) -> Vec<Site> {
        let facts = self.catalog.facts(file);
        let receiver = used.receiver.map(|name| &facts.names[name]);
        let at = Occasion { file, span: used.span, receiver, wanted };
        let value = self.evaluator.evaluate(file, used.node);
        tracing::trace!(?value);
        // Whoever passes an object for its `size` or `append` passes no module.
        let name = &facts.names[used.name];
        let again =
            || (!is_common_attribute(name)).then(|| self.with_callers.evaluate(file, used.node));
        let role = if used.declares { Role::Declaration } else { Role::Reference };
        self.sites_for(at, self.chosen(at, value, again), role, used.presence)
    }

    /// The uses in a file that need a key to exist, each with the library that it asks. Those that
    /// are only possible cannot be broken.
    pub fn required_uses(&self, file: FileId) -> Vec<(Site, Option<Library>)> {
        let mut sites = Vec::new();
        let facts = self.catalog.facts(file);
        // An annotated variable may be given its value elsewhere. A function's head is an entry.
        let is_function = |used: &Use| facts.callables.iter().any(|own| own.span == used.span);
        for used in facts.python.uses.iter().filter(|used| !used.declares || is_function(used)) {
            let value = self.evaluator.evaluate(file, used.node);
            if let Some(required) = ruled(&value).find(|own| own.presence == Presence::Required) {
                let found = self.use_sites(file, used, None).into_iter();
                sites.extend(found.map(|site| (site, required.library.clone())));
            }
        }
        sites
    }
}
