//! From the value of a name in Python to its sites.

use super::linker::Linker;
use crate::evaluate::{Alternative, Candidate, Lead, Path, Value};
use crate::model::python::Use;
use crate::model::{Container, FileId, Key, Kind, Linkage, Presence, Role, Site, Table, Tag};
use crate::source::{Language, limits};
use crate::workspace::paths;

/// Whether Python's own containers, strings or files have a member of this name.
#[rustfmt::skip]
fn is_builtin_member(name: &str) -> bool {
    name.starts_with("__") || matches!(name,
        "add" | "append" | "args" | "capitalize" | "center" | "clear" | "close" | "conjugate"
        | "copy" | "count" | "decode" | "difference" | "discard" | "encode" | "endswith" | "extend"
        | "find" | "flush" | "format" | "get" | "group" | "hex" | "imag" | "index" | "insert"
        | "intersection" | "isdigit" | "issubset" | "items" | "join" | "keys" | "lower" | "lstrip"
        | "name" | "partition" | "pop" | "read" | "readline" | "real" | "remove" | "replace"
        | "reverse" | "rsplit" | "rstrip" | "seek" | "setdefault" | "sort" | "split" | "splitlines"
        | "start" | "startswith" | "strip" | "title" | "union" | "update" | "upper" | "value"
        | "values" | "write")
}

fn attribute(name: &str) -> Key {
    Key::new(name, Kind::Function, Table::Extension, "")
}

/// The leads of each alternative that is a native name.
pub(super) fn named_leads(value: &Value) -> impl Iterator<Item = &[Lead]> {
    value.alternatives().iter().filter_map(|alternative| match alternative {
        Alternative::Native { leads, is_named: true } => Some(&**leads),
        _ => None,
    })
}

/// The keys that rules or exports give to a value.
pub(super) fn ruled(value: &Value) -> impl Iterator<Item = &Candidate> {
    named_leads(value).flatten().filter_map(|lead| match lead {
        Lead::Key(candidate) => Some(candidate),
        _ => None,
    })
}

impl Linker<'_> {
    /// The keys that a lead may be, the likeliest first.
    pub(super) fn possible(&self, lead: &Lead) -> Vec<Candidate> {
        let path = match lead {
            Lead::Path(path) => path,
            Lead::Key(candidate) => return vec![candidate.clone()],
            Lead::Guess { .. } => return Vec::new(),
        };
        let presence = if path.is_guess { Presence::Guessed } else { Presence::Possible };
        let own = path.own();
        let mut candidates = vec![Candidate::new(attribute(own), presence)];
        let foreign = &self.catalog.rules().conventions.foreign_packages;
        if let Some((first, inner)) = own.split_once('.')
            && !foreign.iter().any(|package| package == first)
        {
            // The packages around an extension may be made by the build.
            let ends = own.match_indices('.').map(|(dot, _)| &own[dot + 1..]);
            let dotted = ends.filter(|end| end.contains('.'));
            candidates.extend(dotted.map(|end| Candidate::new(attribute(end), presence)));
            let presence = if path.package.is_some() { presence } else { Presence::Guessed };
            candidates.push(Candidate::new(attribute(&format!("{}.{inner}", Key::OPEN)), presence));
        }
        candidates
    }

    /// The candidate as its definitions spell it: once for each module that may be meant, and not
    /// at all if nothing defines it. Of two modules with one name, the one near `home` is meant.
    fn confirmed(&self, candidate: &Candidate, home: &str) -> Vec<Candidate> {
        let fits = |site: &&Site| {
            let group = || site.definition()?.group.as_ref();
            candidate.group.is_none() || candidate.group.as_ref() == group()
        };
        let definitions = match &candidate.overload {
            Some(overload) => self.overloads(&candidate.key, Some(overload)).into(),
            None => self.first_definitions(&candidate.key),
        };
        let mut keys: Vec<&Key> = definitions.iter().filter(fits).map(|site| &site.key).collect();
        let Some(&first) = keys.first() else { return Vec::new() };
        let spelled = |key: &Key, container: Container| Candidate {
            key: Key { container, ..key.clone() },
            ..candidate.clone()
        };
        // Where the build names the modules, their places say nothing of which one is meant.
        keys.retain(|key| key.container.module.is_some() && !key.name.starts_with(Key::OPEN));
        if keys.is_empty() {
            return vec![spelled(first, first.table().into())];
        }
        let closeness = |key: &Key| {
            let module = self.catalog.tree().directory_of(key.container.module?);
            Some(paths::closeness(home, &module.path))
        };
        let best = keys.iter().map(|key| closeness(key)).max();
        keys.retain(|key| Some(closeness(key)) == best);
        keys.dedup_by_key(|key| key.container);
        keys.into_iter().map(|key| spelled(key, key.container)).collect()
    }

    /// The first key among the leads that something defines.
    fn defined(&self, file: FileId, leads: &[Lead]) -> Vec<Candidate> {
        let tree = self.catalog.tree();
        let home = |lead: &Lead| match lead {
            Lead::Path(Path { package: Some(package), .. }) => &tree.directory(*package).path,
            _ => &tree.directory_of(file).path,
        };
        for lead in leads {
            for candidate in self.possible(lead) {
                let found = self.confirmed(&candidate, home(lead));
                if !found.is_empty() {
                    return found;
                }
            }
        }
        for lead in leads {
            if let Lead::Path(path) = lead
                && let Some(key) = self.inherited(path.own())
            {
                let presence = if path.is_guess { Presence::Guessed } else { Presence::Possible };
                return self.confirmed(&Candidate::new(key, presence), home(lead));
            }
        }
        Vec::new()
    }

    /// The member of a native base class that `module.Class.name` means.
    fn inherited(&self, dotted: &str) -> Option<Key> {
        let (class, name) = dotted.rsplit_once('.').filter(|(class, _)| class.contains('.'))?;
        if !self.native_facts(&[name]).iter().any(|(_, fact)| fact.table == Table::Extension) {
            return None;
        }
        let mut classes = vec![attribute(class)];
        for number in 0..limits::LINK_DEPTH {
            for site in self.definitions(classes.get(number)?).iter() {
                let bases =
                    site.definition().into_iter().flat_map(|own| own.classes.iter().skip(1));
                let is_extension = |table| table == Table::Extension;
                for base in bases.flat_map(|base| self.class_keys(site.file, base, is_extension)) {
                    let member = Key { name: format!("{}.{name}", base.name), ..base.clone() };
                    if self.is_defined(&member) {
                        return Some(member);
                    }
                    classes.push(base);
                }
            }
        }
        None
    }

    /// The one native member of this name, unless Python has a method that is called the same.
    fn only_member(&self, name: &str) -> Option<Key> {
        if is_builtin_member(name) {
            return None;
        }
        let mut facts = self.native_facts(&[name]);
        facts.retain(|(_, fact)| {
            fact.table == Table::Extension
                && matches!(fact.kind, Kind::Function | Kind::Method | Kind::Field)
        });
        let sites = self.sites_of_all(&facts).into_iter();
        let mut keys = sites.map(|site| site.key).filter(|key| key.kind != Kind::Function);
        let key = keys.next()?;
        if keys.any(|other| other.name != key.name) {
            return None;
        }
        let mut callables = self.search(Tag::Method.of(name)).flat_map(|(_, f)| &f.callables);
        if callables
            .any(|own| own.linkage == Linkage::Member && own.has_body() && own.name() == name)
        {
            return None;
        }
        Some(Key { container: key.table().into(), ..key })
    }

    fn guessed(&self, file: FileId, lead: &Lead) -> Option<Candidate> {
        let Lead::Guess { name, callee } = lead else { return None };
        let key = self.guesses.get(name, || self.only_member(name))?;
        // What a function returns is native only if the function is.
        if let Some(callee) = callee
            && self.defined(file, &[Lead::Path(Path::below("", callee, None))]).is_empty()
        {
            return None;
        }
        Some(Candidate::new(key, Presence::Guessed))
    }

    /// The keys that a value is, and how that was found. Each alternative may give one.
    fn chosen(&self, file: FileId, value: &Value) -> (Vec<Candidate>, &'static str) {
        let mut found: Vec<Candidate> = Vec::new();
        for candidate in named_leads(value).flat_map(|leads| self.defined(file, leads)) {
            if !found.iter().any(|known| known.key == candidate.key) {
                found.push(candidate);
            }
        }
        if !found.is_empty() {
            return (found, "defined");
        }
        // What is known to be Python's on one way is no ground for a guess, or for a complaint.
        let is_open = |alternative: &Alternative| {
            matches!(
                alternative,
                Alternative::Native { .. } | Alternative::Unknown | Alternative::None
            )
        };
        let may_guess = value.alternatives().iter().all(is_open);
        if may_guess
            && let Some(guess) = named_leads(value).flatten().find_map(|l| self.guessed(file, l))
        {
            return (vec![guess], "by name");
        }
        let required = ruled(value).find(|candidate| candidate.presence == Presence::Required);
        let has_fallback = value.definitions().next().is_some();
        (if has_fallback { Vec::new() } else { Vec::from_iter(required.cloned()) }, "missing")
    }

    pub(super) fn use_sites(&self, file: FileId, used: &Use) -> Vec<Site> {
        let value = self.evaluator.evaluate(file, used.node);
        let (chosen, route) = self.chosen(file, &value);
        let role = if used.declares { Role::Declaration } else { Role::Reference };
        let site = |chosen: Candidate| {
            let path = || self.catalog.tree().path(file);
            let (key, offset) = (&chosen.key.name, used.span.start);
            tracing::debug!(key, route, file = path(), offset, "use");
            tracing::trace!(?value);
            let is_required = chosen.presence == Presence::Required;
            let presence = if is_required { used.presence } else { chosen.presence };
            let by_name = presence == Presence::Guessed;
            let site = Site::new(chosen.key, role, file, used.span);
            Site { by_name, presence, overload: chosen.overload, ..site }
        };
        chosen.into_iter().map(site).collect()
    }

    /// The uses in a file that spell `name` and mean `key`.
    pub(super) fn uses_of(&self, file: FileId, name: &str, key: &Key) -> Vec<Site> {
        let facts = self.catalog.facts(file);
        let Some(name) = facts.names.find(name) else { return Vec::new() };
        let is_stub = Language::is_stub(&self.catalog.tree().file(file).name);
        let mut sites = Vec::new();
        for used in &facts.python.uses {
            // A generated `TYPE_CHECKING` block leads to its keys, but would clutter their list.
            if facts.python.last_name(used.node) != Some(name) || (used.declares && !is_stub) {
                continue;
            }
            let value = self.evaluator.evaluate(file, used.node);
            if key.table() == Table::Extension || ruled(&value).any(|other| other.key.same(key)) {
                sites.extend(self.use_sites(file, used).into_iter().filter(|s| s.key.same(key)));
            }
        }
        sites
    }

    /// The uses in a file that need a key to exist. Those that are only possible cannot be broken.
    pub fn required_uses(&self, file: FileId) -> Vec<Site> {
        let mut sites = Vec::new();
        for used in self.catalog.facts(file).python.uses.iter().filter(|used| !used.declares) {
            let value = self.evaluator.evaluate(file, used.node);
            if ruled(&value).any(|candidate| candidate.presence == Presence::Required) {
                sites.extend(self.use_sites(file, used));
            }
        }
        sites
    }
}
