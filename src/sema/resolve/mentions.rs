//! The places in Python that mean a key: under its own name, in a string, or under the name that an
//! import or a stand-in gives it. A variable that merely holds it is not followed.

use super::Resolver;
use crate::model::python::{TextLiteral, Use};
use crate::model::{Facts, FileId, Key, Kind, Needle, Site, Table, Tag};
use crate::sema::python::{NativeRef, Value, words_given};
use crate::sema::{Stage, torch};
use crate::source::{Language, Span, limits, spelling};

fn uses_named<'f>(facts: &'f Facts, name: &str) -> impl Iterator<Item = &'f Use> + use<'f> {
    let name = facts.names.find(name);
    facts.python.uses.iter().filter(move |used| Some(used.name) == name)
}

/// Whether a key is reached by more than rules: by a path, a type or a guess.
fn can_be_guessed(key: &Key) -> bool {
    match key.table() {
        Table::Registry(_) => matches!(key.kind, Kind::Method | Kind::Field),
        table => table != Table::Cython,
    }
}

impl<'a> Resolver<'a> {
    /// What [`Resolver::mentions_of`] searches for first, and what its evaluation may come to need.
    pub(super) fn needles_for_mentions(&self, names: &[&str]) -> Vec<Needle> {
        let spelled = names.iter().flat_map(|name| [Tag::Use.of(name), Tag::Text.of(name)]);
        spelled.chain(self.python(Stage::Source).usual_needles()).collect()
    }

    /// The uses of a key that has these attribute names, and of the names that are given to it.
    pub fn mentions_of(&self, key: &Key, attributes: &[&str]) -> Vec<Site> {
        let mut names = attributes.to_vec();
        let mut sites: Vec<Site> = Vec::new();
        for name in attributes {
            for (file, facts) in self.catalog.search(Tag::Text.of(name)) {
                let strings = self.string_sites(file, Some(key.table()), |_, text| text == *name);
                sites.extend(strings.into_iter().filter(|site| site.key.same(key)));
                for stand_in in facts.python.uses.iter().filter(|used| used.declares) {
                    let words = words_given(facts, stand_in.node);
                    let alias = &facts.names[stand_in.name];
                    if words.iter().any(|(word, _)| word == name) && !names.contains(&alias) {
                        names.push(alias);
                    }
                }
            }
        }
        let mut done = 0;
        // A common name is in a thousand files, whose values would take more room than their facts.
        let mut successor: Option<Resolver> = None;
        while done < names.len() {
            if done > limits::LINK_DEPTH {
                sites.last().inspect(|site| self.catalog.note_limit(site.file, &limits::too_far()));
                break;
            }
            let level = names[done..].to_vec();
            done = names.len();
            self.catalog.expect(&level.iter().map(|name| Tag::Use.of(name)).collect::<Vec<_>>());
            for name in level {
                for (file, _) in self.catalog.search(Tag::Use.of(name)) {
                    if let Some(lighter) = successor.as_ref().unwrap_or(self).lighter() {
                        successor = Some(lighter);
                    }
                    let resolver = successor.as_ref().unwrap_or(self);
                    for (used, found) in resolver.uses_of(file, name, key) {
                        sites.extend(found);
                        let mut others = self.imported_as(file, used);
                        others.retain(|other| !names.contains(other));
                        names.extend(others);
                    }
                }
            }
        }
        sites
    }

    /// The entries of `__all__` under which a module has one of some keys, and no alias of it.
    pub fn listed_in_all(
        &self,
        name: &str,
        keys: &[Key],
        pinned: &[FileId],
    ) -> Vec<(FileId, Span)> {
        let mut found = Vec::new();
        for (file, facts) in self.catalog.search(Tag::Text.of(name)) {
            let module = &facts.python;
            let is_entry = |text: &&TextLiteral| {
                facts.names[text.value] == *name && module.listed.contains(&text.span)
            };
            let entries: Vec<&TextLiteral> = module.texts.iter().filter(is_entry).collect();
            if !entries.is_empty()
                && let Some(value) = self.python(Stage::Source).unaliased_global(file, name, pinned)
                && self.may_be(file, &value, keys)
            {
                found.extend(entries.iter().map(|text| (file, text.span)));
            }
        }
        found
    }

    /// The entries for a key in generated `TYPE_CHECKING` blocks, which are not among its uses.
    pub fn generated_entries(&self, key: &Key) -> Vec<Site> {
        let name = Key::last_name(&key.name);
        let mut sites = Vec::new();
        for (file, facts) in self.catalog.search(Tag::Use.of(name)) {
            for used in uses_named(facts, name) {
                if self.is_generated_entry(file, used) {
                    sites.extend(self.sites_with(file, used, key));
                }
            }
        }
        sites
    }

    fn is_generated_entry(&self, file: FileId, used: &Use) -> bool {
        used.declares
            && !Language::is_stub(&self.catalog.tree().file(file).name)
            && self.catalog.facts(file).python.stand_in(used.node).is_none()
    }

    /// The strings that equal a key, with or without an operator's overload.
    pub fn strings_equal_to(&self, key: &Key) -> Vec<Site> {
        let Some(word) = spelling::last_word(&key.name) else { return Vec::new() };
        let is_wanted = |_: Span, text: &str| match key.table() {
            Table::Dispatcher => {
                torch::parse_operator(text).is_some_and(|(it, _)| Key::last_name(&it.name) == word)
            }
            _ => text == key.name,
        };
        let mut sites = Vec::new();
        for (file, _) in self.catalog.search(Tag::Text.of(word)) {
            sites.extend(self.string_sites(file, Some(key.table()), is_wanted));
        }
        sites.retain(|site| site.key.same(key));
        sites
    }

    /// The strings that are the end of a key's name, as in `f"{platform}blur_rows"`.
    pub fn strings_ending(&self, key: &Key, ending: &str) -> Vec<Site> {
        let files =
            self.catalog.search(Tag::Text.of(spelling::last_word(ending).unwrap_or(ending)));
        let all = files.flat_map(|(file, _)| {
            self.string_sites(file, Some(key.table()), |_, text| text == ending)
        });
        all.filter(|site| site.key.same(key)).collect()
    }

    /// The sites of a use that have `key`.
    fn sites_with(&self, file: FileId, used: &Use, key: &Key) -> Vec<Site> {
        // Only a rule leads to a registered function, so no other use of its name needs a search.
        if !can_be_guessed(key) && !self.catalog.rules().is_respelled(key) {
            let is_key =
                |native: &NativeRef| matches!(native, NativeRef::Key(it) if it.key.same(key));
            let has_key = |value: &Value| value.native_refs().any(is_key);
            let inferred = self.python(Stage::Source).infer(file, used.node);
            let is_passed_in = || {
                inferred.improves_at(Stage::Callers)
                    && has_key(&self.python(Stage::Callers).evaluate(file, used.node))
            };
            if !has_key(&inferred.value) && !is_passed_in() {
                return Vec::new();
            }
        }
        let mut sites = self.use_sites(file, used, Some(key.table()));
        sites.retain(|site| site.key.same(key));
        sites
    }

    /// The uses in a file that have a name and mean `key`, each with its sites.
    fn uses_of(&self, file: FileId, name: &str, key: &Key) -> Vec<(&'a Use, Vec<Site>)> {
        let mut found = Vec::new();
        for used in uses_named(self.catalog.facts(file), name) {
            // A generated `TYPE_CHECKING` block leads to its keys, but would clutter their list.
            if !self.is_generated_entry(file, used) {
                found.push((used, self.sites_with(file, used, key)));
            }
        }
        found.retain(|(_, sites)| !sites.is_empty());
        found
    }

    /// The names that a module has for what a use imports: `area` for `from m import Area as area`.
    fn imported_as(&self, file: FileId, used: &Use) -> Vec<&'a str> {
        let facts = self.catalog.facts(file);
        let bound = facts.python.globals.iter().filter(|(_, node)| *node == used.node);
        bound.map(|(name, _)| &facts.names[*name]).collect()
    }
}
