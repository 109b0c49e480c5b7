//! The places in a Python file that mean a key: in a call that a rule knows, under its own name, in a string, or under the name that an
//! import or a stand-in gives it. A variable that merely holds it is not followed.

use super::Resolver;
use super::search::{KeyNumber, MentionSearch, Mentions, OtherName};
use crate::model::python::{TextLiteral, Use};
use crate::model::{Facts, FileId, Key, Kind, Role, Site, Table, Tag};
use crate::sema::Stage;
use crate::sema::python::{NativeRef, Value, words_given};
use crate::source::{Language, Span};
use rustc_hash::{FxHashMap, FxHashSet};

fn add_once<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if !items.contains(&item) {
        items.push(item);
    }
}

/// Where the strings start that a site is spelled in.
fn starts(site: &Site) -> impl Iterator<Item = u32> {
    let pieces = site.fact().into_iter().flat_map(|fact| &fact.place.pieces);
    // A piece may have its quotes.
    pieces.flat_map(|piece| [piece.start, piece.start + 1]).chain([site.span.start])
}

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
    /// What one file has of the things that a search's round looks for.
    pub fn mentions_in(&self, file: FileId, search: &MentionSearch) -> Mentions {
        self.catalog.read_all(&[file]);
        let mut found = Mentions::default();
        self.add_strings(file, search, &mut found);
        self.add_uses(file, search, &mut found);

        // A string that a rule has explained needs no guess.
        let mut ruled = self.ruled_in(file, search);
        let explained: FxHashSet<(KeyNumber, u32)> =
            ruled.iter().flat_map(|(key, site)| starts(site).map(|start| (*key, start))).collect();
        found.sites.retain(|(key, site)| !explained.contains(&(*key, site.span.start)));
        ruled.retain(|(key, site)| {
            let is_definition = site.fact().is_some_and(|fact| fact.role() == Role::Definition);
            !is_definition && (search.keys[*key].is_defined || !site.is_guess())
        });
        ruled.append(&mut found.sites);
        Mentions { sites: ruled, ..found }
    }

    /// [`Resolver::mentions_in`] for all files of a round, one after another.
    pub fn mentions_in_turn(&self, search: &MentionSearch) -> Vec<Mentions> {
        self.catalog.read_all(search.files());
        // A common name is in a thousand files, whose values would take more room than their facts.
        let mut successor: Option<Resolver> = None;
        let mut all = Vec::new();
        for &file in search.files() {
            if let Some(lighter) = successor.as_ref().unwrap_or(self).lighter() {
                successor = Some(lighter);
            }
            all.push(successor.as_ref().unwrap_or(self).mentions_in(file, search));
        }
        all
    }

    /// The sites that rules give to the keys in a file's calls, as in `get_global_func("shape.Area")`.
    fn ruled_in(&self, file: FileId, search: &MentionSearch) -> Vec<(KeyNumber, Site)> {
        let mut found = Vec::new();
        for (key, word) in search.round.makers.get(&file).into_iter().flatten() {
            let facts = self.python(Stage::Source).facts_making(file, word);
            let sites = self.exports.sites_among(facts, search.key(*key));
            found.extend(sites.into_iter().map(|site| (*key, site)));
        }
        found
    }

    /// Adds the strings that mean a key, as in `getattr(api, "Area")`, and the stand-ins that are given one.
    fn add_strings(&self, file: FileId, search: &MentionSearch, found: &mut Mentions) {
        let facts = self.catalog.facts(file);
        let mut meant = FxHashMap::<Span, Vec<KeyNumber>>::default();
        let mut tables = Vec::new();
        for text in facts.python.texts.iter().filter(|text| text.is_spelled) {
            for key in search.round.keys_for_string(&facts.names[text.value]) {
                add_once(meant.entry(text.span).or_default(), key);
                add_once(&mut tables, search.key(key).table());
            }
        }
        if meant.is_empty() {
            return;
        }
        for table in tables {
            let keys_at = |span: Span| {
                let keys = meant.get(&span).into_iter().flatten().copied();
                keys.filter(|key| search.key(*key).table() == table)
            };
            let is_wanted = |span: Span, _: &str| keys_at(span).next().is_some();
            for site in self.string_sites(file, Some(table), is_wanted) {
                let keys = keys_at(site.span).filter(|key| site.key.same(search.key(*key)));
                found.sites.extend(keys.map(|key| (key, site.clone())));
            }
        }
        for stand_in in facts.python.uses.iter().filter(|used| used.declares) {
            for (word, _) in words_given(facts, stand_in.node) {
                for &key in search.round.attributes.get(word).into_iter().flatten() {
                    let name = facts.names[stand_in.name].to_owned();
                    found.other_names.push(OtherName { key, name, file });
                }
            }
        }
    }

    /// Adds the names that mean a key, as in `api.Area`, and those that they are imported under.
    fn add_uses(&self, file: FileId, search: &MentionSearch, found: &mut Mentions) {
        let facts = self.catalog.facts(file);
        let mut followed = FxHashSet::default();
        for used in &facts.python.uses {
            let Some(keys) = search.round.names.get(&facts.names[used.name]) else { continue };
            // A generated `TYPE_CHECKING` block leads to its keys, but would clutter their list.
            if self.is_generated_entry(file, used) {
                continue;
            }
            for &key in keys {
                let sites = self.sites_with(file, used, search.key(key));
                if !sites.is_empty() && followed.insert((key, used.node)) {
                    let names = self.imported_as(file, used).into_iter().map(str::to_owned);
                    found.other_names.extend(names.map(|name| OtherName { key, name, file }));
                }
                found.sites.extend(sites.into_iter().map(|site| (key, site)));
            }
        }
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

    /// The names that a module has for what a use imports: `area` for `from m import Area as area`.
    fn imported_as(&self, file: FileId, used: &Use) -> Vec<&'a str> {
        let facts = self.catalog.facts(file);
        let bound = facts.python.globals.iter().filter(|(_, node)| *node == used.node);
        bound.map(|(name, _)| &facts.names[*name]).collect()
    }
}
