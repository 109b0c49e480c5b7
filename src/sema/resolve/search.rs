//! The search of Python for the places that mean some keys.
//!
//! It goes file by file, however many keys there are, so that each file is evaluated once. The first round looks for all
//! the ways in which a key may be written. Each later one looks for the names that the round before found it imported under.
//! Whoever drives the search gives each file of a round to [`Resolver::mentions_in`], in any order and on any thread.

use super::Resolver;
use crate::catalog::Catalog;
use crate::model::{FileId, Key, Needle, Site, Table, Tag};
use crate::sema::exports::Sides;
use crate::sema::{Stage, torch};
use crate::source::limits;
use crate::source::spelling::{last_word, snake_case};
use rustc_hash::{FxHashMap, FxHashSet};

/// A key's position among those of a search.
pub type KeyNumber = usize;

type KeysByText = FxHashMap<String, Vec<KeyNumber>>;

/// A key, with the ways in which Python may write it.
pub struct Spellings {
    key: Key,
    pub(super) is_defined: bool,
    /// `Area` for `shape.Area`. Later rounds add the names that it is imported under.
    names: FxHashSet<String>,
    /// The strings that may mean it beside those names: `shape.Area` itself, and the `blur_rows` of `f"{platform}blur_rows"`.
    strings: Vec<String>,
    /// The files whose calls may put it together, each with the word that they would make.
    makers: Vec<(FileId, String)>,
}

/// Another name that a file has for a key: `area`, after `from m import Area as area`.
pub struct OtherName {
    pub(super) key: KeyNumber,
    pub(super) name: String,
    pub(super) file: FileId,
}

/// What one file has of the keys of a search.
#[derive(Default)]
pub struct Mentions {
    pub sites: Vec<(KeyNumber, Site)>,
    pub other_names: Vec<OtherName>,
}

/// What one round looks for.
#[derive(Default)]
pub(super) struct Round {
    /// As names in the code.
    pub names: KeysByText,
    /// As the strings that `getattr` or the decorator of a stand-in is given.
    pub attributes: KeysByText,
    strings: KeysByText,
    /// By their last names, which a string may have with any overload.
    operators: KeysByText,
    pub makers: FxHashMap<FileId, Vec<(KeyNumber, String)>>,
}

impl Round {
    /// The keys that a string may mean, some twice.
    pub fn keys_for_string(&self, text: &str) -> impl Iterator<Item = KeyNumber> {
        let operator = torch::parse_operator(text)
            .and_then(|(key, _)| self.operators.get(Key::last_name(&key.name)));
        let lists = [self.attributes.get(text), self.strings.get(text), operator];
        lists.into_iter().flatten().flatten().copied()
    }

    fn needles(&self) -> Vec<Needle> {
        let mut needles = Vec::from_iter(self.names.keys().map(|name| Tag::Use.of(name)));
        needles.extend(self.attributes.keys().map(|name| Tag::Text.of(name)));
        for text in self.strings.keys().chain(self.operators.keys()) {
            needles.push(Tag::Text.of(last_word(text).unwrap_or(text)));
        }
        needles
    }

    /// At least the files that have any of it, in the order of their paths.
    fn files(&self, catalog: &dyn Catalog) -> Vec<FileId> {
        let mut files = catalog.candidates(&self.needles());
        files.extend(self.makers.keys());
        files.sort_unstable_by_key(|file| catalog.tree().order(*file));
        files.dedup();
        files
    }
}

pub struct MentionSearch {
    pub(super) keys: Vec<Spellings>,
    pub(super) round: Round,
    files: Vec<FileId>,
}

fn add(table: &mut KeysByText, text: &str, key: KeyNumber) {
    table.entry(text.to_owned()).or_default().push(key);
}

impl MentionSearch {
    pub fn new(catalog: &dyn Catalog, mut keys: Vec<Spellings>) -> MentionSearch {
        let mut round = Round::default();
        for (number, spellings) in keys.iter_mut().enumerate() {
            for name in &spellings.names {
                add(&mut round.names, name, number);
                add(&mut round.attributes, name, number);
            }
            for text in &spellings.strings {
                add(&mut round.strings, text, number);
            }
            if spellings.key.is_operator()
                && let Some(word) = last_word(&spellings.key.name)
            {
                add(&mut round.operators, word, number);
            }
            for (file, word) in std::mem::take(&mut spellings.makers) {
                round.makers.entry(file).or_default().push((number, word));
            }
        }
        MentionSearch { keys, files: round.files(catalog), round }
    }

    pub fn key(&self, number: KeyNumber) -> &Key {
        &self.keys[number].key
    }

    /// The files of this round. The search is over once it has none.
    pub fn files(&self) -> &[FileId] {
        &self.files
    }

    /// Starts the next round, given the names that this one has found.
    pub fn go_on(&mut self, catalog: &dyn Catalog, found: &[OtherName]) {
        let mut new = Vec::new();
        for other in found {
            let names = &self.keys[other.key].names;
            if names.contains(&other.name) {
                continue;
            }
            if names.len() > limits::LINK_DEPTH {
                catalog.note_limit(other.file, &limits::too_far());
            } else {
                new.push((other.key, &other.name));
            }
        }
        new.sort_unstable();
        new.dedup();
        let mut round = Round::default();
        for (key, name) in &new {
            add(&mut round.names, name, *key);
        }
        // This may be interrupted, so nothing is changed before it.
        self.files = round.files(catalog);
        self.round = round;
        for (key, name) in new {
            self.keys[key].names.insert(name.clone());
        }
    }
}

impl Resolver<'_> {
    /// The attributes under which Python code may reach a key, also as generated code and dialects respell it.
    pub fn names_in_python(&self, key: &Key) -> Vec<String> {
        let mut names = Vec::from_iter(self.attribute_names(key).into_iter().map(str::to_owned));
        names.extend(self.exports.python_names_of(key));
        if self.catalog.rules().is_respelled(key) {
            let snake = snake_case(&key.name);
            names.extend([format!("_{snake}"), snake]);
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    pub fn spellings_of(&self, key: &Key) -> Spellings {
        let mut strings = Vec::new();
        if key.table().is_registry() || key.table() == Table::Constant {
            strings.extend(last_word(&key.name).map(|_| key.name.clone()));
        }
        if key.table().is_registry() || key.is_operator() {
            let definitions = self.exports.definitions_on(Sides::Native, key);
            let signs = definitions.iter().filter_map(|site| site.definition()?.sign.clone());
            strings.extend(signs.filter(|sign| key.name.ends_with(sign)));
        }
        let mut makers = Vec::new();
        for word in self.exports.words_in_python(key) {
            let files = self.python(Stage::Source).makers_of(word);
            makers.extend(files.into_iter().map(|file| (file, word.to_owned())));
        }
        Spellings {
            key: key.clone(),
            is_defined: self.exports.is_defined(key),
            names: self.names_in_python(key).into_iter().collect(),
            strings,
            makers,
        }
    }
}
