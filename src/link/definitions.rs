//! From a key to the facts that have it.

use super::Linker;
use super::owners::needle_for;
use crate::model::{Fact, FileId, Key, Kind, Needle, Owner, Role, Site, Space};
use std::rc::Rc;
use std::sync::Arc;

/// Whether a fact could resolve to `text`, judged without any other file.
fn may_have_key(fact: &Fact, text: &str) -> bool {
    match &fact.owner {
        Owner::Prefix(prefix) => text.strip_prefix(prefix.as_str()) == Some(&fact.name),
        Owner::Handle(handle) => {
            let mut parts = text.rsplit(['.', ':']).filter(|part| !part.is_empty());
            parts.next() == Some(&fact.name)
                && handle.path.iter().rev().all(|name| parts.next() == Some(name))
        }
        Owner::Constant { .. } | Owner::Class(_) => true,
        Owner::MemberOf(_) | Owner::Decorator { .. } => text.ends_with(&fact.name),
    }
}

impl<'a> Linker<'a> {
    /// The names that a fact with this key may have. Without `like`, the key may be of any kind.
    pub(super) fn names(&self, text: &str, like: Option<&Key>) -> Vec<String> {
        let mut names = vec![];
        if like.is_none_or(|key| {
            key.space == Space::Registry && !(key.kind == Kind::Operator && text.contains("::"))
        }) {
            let prefixes = self.catalog.rules().set.rule.iter().map(|rule| rule.prefix.as_str());
            names.extend(prefixes.filter_map(|prefix| text.strip_prefix(prefix)));
        }
        if like.is_none_or(|key| key.space == Space::Registry && matches!(key.kind, Kind::Type)) {
            names.extend(text.match_indices('.').map(|(dot, _)| &text[dot + 1..]));
        }
        if text.contains("::")
            || like.is_some_and(|key| {
                key.space == Space::Extension || matches!(key.kind, Kind::Field | Kind::Method)
            })
        {
            names.push(Key::last_name(text));
        }
        names.sort_unstable();
        names.dedup();
        names
            .into_iter()
            .filter(|name| !name.is_empty() && !name.contains("::") || *name == text)
            .map(str::to_owned)
            .collect()
    }

    /// The facts that have one of these names, themselves or through a string constant.
    pub(super) fn facts_named(&self, names: &[String]) -> Vec<(FileId, &'a Arc<Fact>)> {
        let read = |names: &[String]| {
            let files = self
                .catalog
                .mentioning(&names.iter().cloned().map(Needle::Fact).collect::<Vec<_>>());
            files.into_iter().map(|file| (file, self.catalog.facts(file))).collect::<Vec<_>>()
        };
        let mut found = Vec::new();
        let mut constants = Vec::new();
        for (file, facts) in read(names) {
            let named = names
                .iter()
                .flat_map(|name| self.fact_names.find(file, &facts.facts, |fact| &fact.name, name));
            let named = named.filter(|fact| !matches!(fact.owner, Owner::Constant { .. }));
            found.extend(named.map(|fact| (file, fact)));
            constants.extend(
                facts
                    .constants
                    .iter()
                    .filter(|constant| names.contains(&constant.value))
                    .map(|constant| constant.path.name().to_owned()),
            );
        }
        for (file, facts) in read(&constants) {
            let named = facts.facts.iter().filter(|fact| {
                matches!(fact.owner, Owner::Constant { .. }) && constants.contains(&fact.name)
            });
            found.extend(named.map(|fact| (file, fact)));
        }
        found
    }

    /// The sites of those facts that have the key `text`.
    pub(super) fn sites_with(&self, text: &str, mut facts: Vec<(FileId, &Arc<Fact>)>) -> Vec<Site> {
        facts.retain(|(_, fact)| may_have_key(fact, text));
        self.catalog
            .expect(&facts.iter().filter_map(|(_, fact)| needle_for(fact)).collect::<Vec<_>>());
        facts
            .into_iter()
            .flat_map(|(file, fact)| self.sites(file, fact))
            .filter(|site| site.key.text == text)
            .collect()
    }

    /// The sites that facts give to a key, in the roles that `wanted` accepts.
    pub(super) fn fact_sites(&self, key: &Key, wanted: impl Fn(Role) -> bool) -> Vec<Site> {
        let mut facts = self.facts_named(&self.names(&key.text, Some(key)));
        facts.retain(|(_, fact)| {
            wanted(fact.role)
                && fact.space == key.space
                && (fact.kind == key.kind || key.space != Space::Registry)
        });
        self.sites_with(&key.text, facts).into_iter().filter(|site| site.key.same(key)).collect()
    }

    /// The definitions of a key; for a C function or device code, its declarations too.
    pub fn definitions(&self, key: &Key) -> Rc<[Site]> {
        self.definitions.get(key, || match key.space {
            Space::Registry | Space::Extension => {
                self.fact_sites(key, |role| role == Role::Definition).into()
            }
            Space::Library => self.c_function(&key.text).into(),
            Space::Gpu => {
                self.device_code(&key.text).into_iter().map(|found| found.site()).collect()
            }
            Space::Mlir => self.operation_records(&key.text).into(),
        })
    }

    /// The definitions that one site leads to, which its place or overload may narrow.
    pub fn definitions_from(&self, site: &Site) -> Vec<Site> {
        if site.key.space == Space::Gpu {
            return self.device_targets(site).into_iter().map(|found| found.site()).collect();
        }
        let all = self.definitions(&site.key);
        let is_chosen = |other: &&Site| {
            site.role == Role::Definition
                || site.overload.is_none()
                || site.overload == other.overload
        };
        let chosen: Vec<Site> = all.iter().filter(is_chosen).cloned().collect();
        if chosen.is_empty() { all.to_vec() } else { chosen }
    }

    /// Every key that is spelled `text`: those that are defined or, failing that, looked up.
    pub fn keys_spelled(&self, text: &str) -> Vec<Key> {
        let names = self.names(text, None);
        let is_word = text.bytes().all(crate::source::is_word_byte);
        let function = is_word.then(|| Needle::Function { name: text.to_owned(), class: None });
        self.catalog
            .expect(&names.iter().cloned().map(Needle::Fact).chain(function).collect::<Vec<_>>());
        let mut facts = self.facts_named(&names);
        facts.retain(|(_, fact)| !matches!(fact.owner, Owner::Class(_)));
        let (mut sites, looked_up): (Vec<Site>, Vec<Site>) = self
            .sites_with(text, facts)
            .into_iter()
            .partition(|site| site.role == Role::Definition);
        if is_word {
            sites.extend(self.c_function(text));
            sites.extend(self.device_code(text).iter().map(|found| found.site()));
        }
        if sites.is_empty() && text.contains('.') {
            sites = self.operation_records(text);
        }
        if sites.is_empty() {
            sites = looked_up;
            sites.retain(|site| !site.by_name);
        }
        let mut keys: Vec<Key> = Vec::new();
        for site in sites {
            if !keys.iter().any(|key| key.same(&site.key)) {
                keys.push(site.key);
            }
        }
        keys.sort();
        keys
    }
}
