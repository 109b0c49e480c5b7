//! Strings that name something native, though no rule says so.
//!
//! In this order: a string that reaches `getattr`, a word that a stand-in's decorator is given, a
//! string that equals a whole key, one that equals a C++ string constant, and the end of a name whose
//! start differs between platforms.

use super::{Effort, Occasion, Resolver};
use crate::model::python::TextLiteral;
use crate::model::{
    Certainty, Constant, Fact, FileId, Key, Kind, Owner, Presence, Role, Site, Table, Tag,
};
use crate::sema::exports::Wanted;
use crate::sema::python::words_given;
use crate::sema::{Stage, torch};
use crate::source::{Span, spelling};
use rustc_hash::FxHashSet;

/// Whether a string has the form of a key in a namespace: `ir.Span` or `aten::add.out`.
fn is_qualified(text: &str) -> bool {
    spelling::is_name(text) && (text.contains('.') || text.contains("::"))
}

/// Whether a string would hardly equal a constant by chance, as `"float32"` or `"local"` may.
fn is_telling(text: &str) -> bool {
    is_qualified(text) || (spelling::is_name(text) && spelling::is_distinctive(text))
}

/// Whether a string can be on a key by what it is, wherever it stands.
pub fn may_equal_key(text: &TextLiteral, value: &str) -> bool {
    text.is_spelled && is_telling(value)
}

fn guessed_sites(file: FileId, span: Span, keys: Vec<Key>, overload: Option<String>) -> Vec<Site> {
    let site = |key| Site {
        certainty: Certainty::Guessed,
        presence: Presence::Possible,
        overload: overload.clone(),
        ..Site::new(key, Role::Reference, file, span)
    };
    keys.into_iter().map(site).collect()
}

impl Resolver<'_> {
    /// The registered keys that a string equals, and the overload that it names.
    fn keys_equal_to(&self, text: &str) -> (Vec<Key>, Option<String>) {
        if let Some((key, overload)) = torch::parse_operator(text) {
            let key = if self.exports.is_defined(&key) {
                Some(key)
            } else {
                self.exports.open_operator(&key)
            };
            let spelled =
                key.and_then(|key| Some(self.exports.first_definitions(&key).first()?.key.clone()));
            return (Vec::from_iter(spelled), overload);
        }
        let mut facts =
            self.exports.facts_for(Wanted { is_definition: true, ..Wanted::named(text) });
        facts.retain(|(_, fact)| {
            let is_by_class = matches!(fact.owner, Owner::Class(_));
            fact.role() == Role::Definition && fact.table.is_registry() && !is_by_class
        });
        let mut keys: Vec<Key> = Vec::new();
        for site in self.exports.sites_of_all(&facts) {
            if site.key.name == text && !keys.iter().any(|known| known.same(&site.key)) {
                keys.push(site.key);
            }
        }
        (keys, None)
    }

    /// The sites of a string that equals a key, or else a constant.
    fn equal_sites(&self, file: FileId, span: Span, text: &str) -> Vec<Site> {
        let (mut keys, overload) = if is_qualified(text) {
            self.keys_equal_to(text)
        } else {
            (self.functions_where(text, |fact| fact.name == text), None)
        };
        if keys.is_empty() {
            keys.extend(
                self.exports.constants_holding(text).into_iter().take(1).map(|site| site.key),
            );
        }
        guessed_sites(file, span, keys, overload)
    }

    /// The functions that native code registers, among the facts that are found by a word.
    fn functions_where(&self, word: &str, is_meant: impl Fn(&Fact) -> bool) -> Vec<Key> {
        let mut keys: Vec<Key> = Vec::new();
        for (file, facts) in self.catalog.search(Tag::Fact.of(word)) {
            let is_function = |fact: &Fact| {
                fact.kind == Kind::Function
                    && fact.table.is_registry()
                    && fact.role() == Role::Definition
            };
            for fact in facts.facts.iter().filter(|fact| is_function(fact) && is_meant(fact)) {
                keys.extend(self.exports.sites_of(file, fact).into_iter().map(|site| site.key));
            }
        }
        keys.sort();
        keys.dedup();
        keys
    }

    /// The sites of those strings that name attributes or stand-ins.
    pub fn attribute_sites(
        &self,
        file: FileId,
        wanted: Option<Table>,
        is_wanted: impl Fn(Span) -> bool,
    ) -> Vec<Site> {
        let facts = self.catalog.facts(file);
        let mut sites = Vec::new();
        for used in facts.python.uses.iter().filter(|used| used.declares) {
            for (word, span) in words_given(facts, used.node) {
                if is_wanted(span) {
                    let mut found = self.use_sites(file, used, wanted);
                    found.retain(|site| Key::last_name(&site.key.name) == word);
                    let moved = |site| Site { role: Role::Reference, span, ..site };
                    sites.extend(found.into_iter().map(moved));
                }
            }
        }
        let taken: Vec<Span> = sites.iter().map(|site| site.span).collect();
        let is_open = |span: Span| is_wanted(span) && !taken.contains(&span);
        for named in self.python(Stage::Source).attributes_at(file, is_open) {
            let Some(span) = named.span else { continue };
            let at = Occasion { wanted, ..Occasion::at(file, span, &named.name) };
            let resolution = self.resolve_value(at, &named.value, Effort::Best);
            // Which of a list's names go with which object is not followed.
            for site in self.sites_for(at, &resolution, Role::Reference, Presence::Possible) {
                sites.push(site.at_most(Certainty::guessed_if(named.is_one_of_many)));
            }
        }
        sites.retain(|site| self.exports.is_defined(&site.key));
        sites
    }

    /// The sites of those of a Python file's strings that `is_wanted`.
    pub fn string_sites(
        &self,
        file: FileId,
        wanted: Option<Table>,
        is_wanted: impl Fn(Span, &str) -> bool,
    ) -> Vec<Site> {
        let facts = self.catalog.facts(file);
        let texts = facts.python.texts.iter().map(|text| (text, &facts.names[text.value]));
        let texts: Vec<(&TextLiteral, &str)> =
            texts.filter(|(text, value)| text.is_spelled && is_wanted(text.span, value)).collect();
        if texts.is_empty() {
            return Vec::new();
        }
        let spans: FxHashSet<Span> = texts.iter().map(|(text, _)| text.span).collect();
        let mut sites = self.attribute_sites(file, wanted, |span| spans.contains(&span));
        for (text, value) in texts {
            if !may_equal_key(text, value) || sites.iter().any(|site| site.span == text.span) {
                continue;
            }
            if text.is_whole {
                sites.extend(self.equal_sites(file, text.span, value));
            } else {
                let ends_so = |fact: &Fact| {
                    fact.definition().is_some_and(|it| it.sign.as_deref() == Some(value))
                };
                sites.extend(guessed_sites(
                    file,
                    text.span,
                    self.functions_where(value, ends_so),
                    None,
                ));
            }
        }
        sites
    }

    /// The site of a C++ constant, if Python has its string. Any other is for a C++ tool to explain.
    pub fn constant_sites(&self, file: FileId, constant: &Constant) -> Vec<Site> {
        let value = constant.value.as_str();
        let Some(word) = spelling::last_word(value).filter(|_| is_telling(value)) else {
            return Vec::new();
        };
        let mut sites = self.equal_sites(file, constant.span, value);
        for site in &mut sites {
            if site.key.table() == Table::Constant {
                *site = Site::new(site.key.clone(), Role::Definition, file, constant.span);
            }
        }
        let is_in_python = self.catalog.search(Tag::Text.of(word)).any(|(_, facts)| {
            facts.python.texts.iter().any(|text| text.is_whole && &facts.names[text.value] == value)
        });
        if is_in_python { sites } else { Vec::new() }
    }
}
