//! The places in Python that mean a key: under its own name, in a string, or under another name.

use super::linker::Linker;
use super::uses::can_be_guessed;
use crate::evaluate::{Lead, mentions};
use crate::model::python::{NodeId, Use};
use crate::model::{CallableId, FileId, Key, Needle, Presence, Site, Table, Tag};
use crate::source::{Language, Span, spelling};

/// Other names that are followed for one key.
const MOST_ALIASES: usize = 32;

/// A name under which Python code may reach a key.
#[derive(Clone, PartialEq)]
struct Name {
    text: String,
    /// For an attribute such as `self.op`, the class and its file. Only that file and those that
    /// name the class are searched, since any class may have an `op`.
    class: Option<(FileId, String)>,
}

impl Name {
    fn needles(&self) -> Vec<Needle> {
        match &self.class {
            Some((_, class)) => vec![Tag::Use.of(&self.text), Tag::Use.of(class)],
            None => vec![Tag::Use.of(&self.text), Tag::Text.of(&self.text)],
        }
    }
}

/// What [`Linker::mentions_of`] searches for first.
pub(super) fn needles_for(names: &[&str]) -> Vec<Needle> {
    names.iter().flat_map(|name| [Tag::Use.of(name), Tag::Text.of(name)]).collect()
}

impl Linker<'_> {
    /// The uses of a key that has these attribute names, and of the names that are given to it.
    pub(super) fn mentions_of(&self, key: &Key, attributes: &[&str]) -> Vec<Site> {
        let own = |text: &&str| Name { text: (*text).to_owned(), class: None };
        let mut names: Vec<Name> = attributes.iter().map(own).collect();
        let (mut sites, mut done) = (Vec::new(), 0);
        while done < names.len().min(MOST_ALIASES) {
            let level = names[done..].to_vec();
            done = names.len();
            self.catalog.expect(&level.iter().flat_map(Name::needles).collect::<Vec<_>>());
            for name in &level {
                for file in self.files_with(name) {
                    let found = self.uses_of(file, &name.text, key);
                    let is_own = attributes.contains(&name.text.as_str());
                    let strings = self.string_sites(file, Some(key.table()), |_, text| is_own && text == name.text);
                    let count = sites.len();
                    sites.extend(found.into_iter().chain(strings).filter(|s| s.key.same(key)));
                    if sites.len() > count {
                        let mut aliases = self.aliases(file, &name.text, key);
                        aliases.retain(|alias| !names.contains(alias));
                        names.extend(aliases);
                    }
                }
            }
        }
        sites
    }

    /// The strings that equal a key, with or without an operator's overload.
    pub(super) fn strings_equal_to(&self, key: &Key) -> Vec<Site> {
        let Some(word) = spelling::last_word(&key.name) else { return Vec::new() };
        let is_wanted = |_: Span, text: &str| match key.table() {
            Table::Dispatcher => {
                let operator = text.split('.').next().unwrap_or(text);
                operator == key.name || (key.name.starts_with(Key::OPEN) && operator.ends_with(&format!("::{word}")))
            }
            _ => text == key.name,
        };
        let mut sites = Vec::new();
        for (file, _) in self.search(Tag::Text.of(word)) {
            sites.extend(self.string_sites(file, Some(key.table()), is_wanted));
        }
        sites.retain(|site| site.key.same(key));
        sites
    }

    fn files_with(&self, name: &Name) -> Vec<FileId> {
        let Some((own, class)) = &name.class else { return self.catalog.mentioning(&name.needles()) };
        let mut files = self.catalog.may_mention(&Tag::Use.of(&name.text));
        let with_class = self.catalog.may_mention(&Tag::Use.of(class));
        files.retain(|file| file != own && with_class.binary_search(file).is_ok());
        self.catalog.read_all(&files);
        files.retain(|file| {
            let facts = self.catalog.facts(*file);
            let mut names = facts.python.uses.iter().filter_map(|u| facts.python.last_name(u.node));
            names.any(|own| &facts.names[own] == class)
        });
        files.push(*own);
        files.sort_unstable_by_key(|file| self.catalog.tree().order(*file));
        files
    }

    /// At least the sites of a use that have `key`.
    fn sites_with(&self, file: FileId, used: &Use, key: &Key) -> Vec<Site> {
        // Only a rule leads to a registered function, so no other use of its name needs a search.
        if !can_be_guessed(key) {
            let is_key = |lead: &Lead| matches!(lead, Lead::Key(own) if own.key.same(key));
            let values = [&self.evaluator, &self.with_callers].into_iter();
            if !values.map(|own| own.evaluate(file, used.node)).any(|v| v.leads().any(is_key)) {
                return Vec::new();
            }
        }
        self.use_sites(file, used, Some(key.table()))
    }

    /// The sites of the uses in a file that spell `name`, or hold something that does.
    fn uses_of(&self, file: FileId, name: &str, key: &Key) -> Vec<Site> {
        let facts = self.catalog.facts(file);
        let is_stub = Language::is_stub(&self.catalog.tree().file(file).name);
        let (module, id) = (&facts.python, facts.names.find(name));
        let mut sites = Vec::new();
        for used in &module.uses {
            let is_wanted = match module.last_name(used.node) {
                // A generated `TYPE_CHECKING` block leads to its keys, but would clutter their list.
                Some(own) => Some(own) == id && (is_stub || !used.declares),
                None => mentions(facts, used.node, name),
            };
            if is_wanted {
                sites.extend(self.sites_with(file, used, key));
            }
        }
        sites
    }

    /// The other names that a file gives to a key which it has under `name`.
    fn aliases(&self, file: FileId, name: &str, key: &Key) -> Vec<Name> {
        let facts = self.catalog.facts(file);
        let is_alias = |text: &str, node: NodeId| {
            let (span, presence) = (Span::default(), Presence::Possible);
            let used = Use { node, span, presence, declares: false, receiver: None };
            text != name
                && mentions(facts, node, name)
                && self.sites_with(file, &used, key).iter().any(|site| site.key.same(key))
        };
        let mut bindings: Vec<_> = facts.python.globals.iter().map(|bound| (bound, None)).collect();
        for id in (0..facts.callables.len() as u32).map(CallableId) {
            let members = facts.python.class(id).map(|class| class.members.iter().chain(&class.stores));
            bindings.extend(members.into_iter().flatten().map(|bound| (bound, Some(id))));
        }
        let mut found = Vec::new();
        for (&(text, node), class) in bindings {
            if is_alias(&facts.names[text], node) {
                let class = class.map(|id| (file, facts.callable(id).name().to_owned()));
                found.push(Name { text: facts.names[text].to_owned(), class });
            }
        }
        found.dedup();
        found
    }
}
