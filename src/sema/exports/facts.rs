//! From a key to the facts that have it.

use super::Exports;
use super::evaluated::Evaluated;
use crate::model::{
    Constant, Fact, FileId, Key, Kind, Needle, Owner, Role, Rule, Site, Table, Tag,
};
use crate::sema::Evaluator;
use crate::source::{Language, spelling};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

/// Files that are read for one word. Those that call anything which defines a key are rarely more.
const MOST_MAKERS: usize = 128;

/// Facts, sites or keys of one name that are compared with each other. More get a table, or are all taken.
const MOST_COMPARED: usize = 256;

/// A fact, and the file whose reading gave it.
pub type FileFact = (FileId, Arc<Fact>);

/// On which sides of the border a key is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sides {
    Native,
    Both,
}

/// Facts that give modules or classes an attribute of one name.
pub(super) struct Attributes {
    facts: Vec<FileFact>,
    /// They are many, or have many sites, as one in a helper that binds a thousand classes does.
    needs_table: Cell<bool>,
    /// Their sites, by the whole names of their keys.
    sites: OnceCell<FxHashMap<String, Vec<Site>>>,
}

/// Whether a fact could resolve to the key `name`, judged without any other file.
fn may_have_key(fact: &Fact, name: &str) -> bool {
    match &fact.owner {
        Owner::Prefix(prefix) => name.strip_prefix(prefix.as_str()) == Some(&fact.name),
        Owner::Handle(handle) => {
            let mut parts = name.rsplit(['.', ':']).filter(|part| !part.is_empty());
            parts.next() == Some(&fact.name)
                && handle.path.iter().rev().all(|outer| parts.next() == Some(outer))
        }
        Owner::Constant { .. } | Owner::Class(_) => true,
        Owner::MemberOf(_) => name.ends_with(&fact.name),
    }
}

/// What is known of a key that is looked for.
#[derive(Clone, Copy)]
pub struct Wanted<'k> {
    pub name: &'k str,
    /// Without one, the key may be of any kind and in any table.
    pub like: Option<&'k Key>,
    pub sides: Sides,
    /// Only its definitions are of interest.
    pub is_definition: bool,
}

impl<'k> From<&'k Key> for Wanted<'k> {
    fn from(key: &'k Key) -> Wanted<'k> {
        Wanted { like: Some(key), ..Wanted::named(&key.name) }
    }
}

impl<'k> Wanted<'k> {
    /// Any fact with a key of this name.
    pub fn named(name: &'k str) -> Wanted<'k> {
        Wanted { name, like: None, sides: Sides::Both, is_definition: false }
    }

    /// Whether a rule can give the key.
    fn may_follow(self, rule: &Rule) -> bool {
        self.like.is_none_or(|key| !key.table().has_modules() && key.kind == rule.kind)
    }

    /// Whether the key may be a name under an owner that no rule states.
    fn may_be_member(self) -> bool {
        self.like.is_none_or(|key| {
            !key.table().is_registry() || matches!(key.kind, Kind::Field | Kind::Method)
        })
    }
}

impl Exports<'_> {
    /// The names that a native fact with the key may have.
    fn native_names<'k>(&self, wanted: Wanted<'k>) -> Vec<&'k str> {
        let rules = self.catalog.rules().calls.iter();
        let fitting =
            rules.filter(|rule| rule.language != Language::Python && wanted.may_follow(rule));
        let mut names: Vec<&str> =
            fitting.filter_map(|rule| wanted.name.strip_prefix(&rule.prefix)).collect();
        if wanted.may_be_member() {
            names.push(Key::last_name(wanted.name));
        }
        names.retain(|name| !name.is_empty());
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The word by which Python's facts with the key are found, if it can have any.
    fn evaluated_word<'k>(&self, wanted: Wanted<'k>) -> Option<&'k str> {
        let mut rules = self.catalog.rules().calls.iter();
        let may_be_python =
            rules.any(|rule| rule.language == Language::Python && wanted.may_follow(rule));
        if may_be_python && wanted.sides == Sides::Both {
            spelling::last_word(wanted.name)
        } else {
            None
        }
    }

    /// What [`Exports::facts_for`] searches for first.
    pub fn needles_for(&self, wanted: Wanted) -> Vec<Needle> {
        let native = self.native_names(wanted).into_iter().map(|name| Tag::Fact.of(name));
        native.chain(self.evaluated_word(wanted).into_iter().flat_map(Evaluator::needles)).collect()
    }

    /// At least the facts that have the key.
    pub fn facts_for(&self, wanted: Wanted) -> Vec<FileFact> {
        if self.catalog.has_to_search()
            && !(wanted.is_definition && self.found_here.get().is_some())
        {
            self.catalog.expect(&self.needles_for(wanted));
        }
        let mut found = self.native_facts(&self.native_names(wanted));
        if let Some(word) = self.evaluated_word(wanted) {
            match wanted.is_definition.then(|| self.table_for(word)).flatten() {
                Some(table) => {
                    found.extend(table.definitions.get(word).into_iter().flatten().cloned())
                }
                None => found.extend(self.evaluated_facts(word).iter().cloned()),
            }
        }
        found.retain(|(_, fact)| may_have_key(fact, wanted.name));
        found
    }

    /// All that Python defines, if that is at hand, or is found sooner than a word's makers are read.
    fn table_for(&self, word: &str) -> Option<&Evaluated> {
        self.catalog.note_row(Evaluated::row(word));
        let is_at_hand = self.known.is_some() || self.found_here.get().is_some();
        (is_at_hand || self.python.makers_of(word).len() > MOST_MAKERS)
            .then(|| self.all_evaluated())
    }

    /// All that Python defines.
    pub fn all_evaluated(&self) -> &Evaluated {
        self.known.unwrap_or_else(|| self.found_here.get_or_init(|| Evaluated::of(self.catalog)))
    }

    /// At least the facts of Python code whose keys end in a word.
    pub fn evaluated_facts(&self, word: &str) -> Rc<[FileFact]> {
        self.memos.evaluated.get(word, || self.python.facts_ending_in(word).into())
    }

    /// Announces the searches for the native facts of some keys, so that each step is one for all.
    pub fn expect_in_native(&self, keys: &[&Key]) {
        let mut by_name = FxHashMap::<&str, Vec<&Key>>::default();
        for &key in keys {
            for name in self.native_names(key.into()) {
                by_name.entry(name).or_default().push(key);
            }
        }
        self.expect_facts(&by_name.keys().copied().collect(), |fact| {
            let keys = &by_name[fact.name.as_str()];
            keys.len() > MOST_COMPARED || keys.iter().any(|key| may_have_key(fact, &key.name))
        });
    }

    /// Announces the searches for the definitions of some keys in Python, so that one serves all.
    pub fn expect_in_python(&self, keys: &[&Key]) {
        let words = keys.iter().filter_map(|&key| self.evaluated_word(key.into()));
        self.catalog.expect(&words.flat_map(Evaluator::needles).collect::<Vec<_>>());
    }

    /// Announces what [`Exports::native_facts`] searches for, and then the owners of the facts that
    /// are wanted.
    pub fn expect_facts(&self, names: &FxHashSet<&str>, is_wanted: impl Fn(&Fact) -> bool) {
        let needles: Vec<Needle> = names.iter().map(|name| Tag::Fact.of(name)).collect();
        let mut found = Vec::new();
        let mut aliases = Vec::new();
        for file in self.catalog.mentioning(&needles) {
            let facts = self.catalog.facts(file);
            let is_named = |fact: &Fact| fact.tag() == Tag::Fact && names.contains(&*fact.name);
            let wanted = facts.facts.iter().filter(|fact| is_named(fact) && is_wanted(fact));
            found.extend(wanted.map(|fact| (file, fact.clone())));
            let constants = facts.constants.iter().filter(|it| names.contains(&*it.value));
            aliases.extend(constants.map(|it| Tag::Alias.of(it.path.name())));
        }
        self.expect_owners(&found, aliases);
    }

    /// Whether any native fact has a name.
    pub fn is_offered(&self, name: &str) -> bool {
        self.memos.offered.get(name, || {
            self.catalog.search(Tag::Fact.of(name)).next().is_some()
                || !self.instances_named(name, &[]).is_empty()
        })
    }

    /// Whether any extension module or class has an attribute of a name.
    pub fn is_attribute(&self, name: &str) -> bool {
        self.exports_named(name).iter().any(|site| site.key.table() == Table::Extension)
    }

    /// Whether a module or class that is not known gets a member like `key`, and so may be its owner.
    pub fn has_stray(&self, key: &Key) -> bool {
        let name = Key::last_name(&key.name);
        let strays = self.memos.strays.get(name, || {
            let exports = self.exports_named(name);
            let keys = exports.iter().map(|site| &site.key);
            keys.filter(|it| it.name.starts_with(Key::OPEN)).cloned().collect()
        });
        strays.iter().any(|stray| stray.table() == key.table() && stray.name != key.name)
    }

    /// All that native code offers to Python as an attribute of this name, of whichever module,
    /// class or namespace. C functions are not among them.
    pub fn exports_named(&self, name: &str) -> Rc<[Site]> {
        self.memos.named.get(name, || {
            let mut facts = self.native_facts(&[name]);
            facts.retain(|(_, fact)| {
                let is_member = matches!(fact.kind, Kind::Method | Kind::Field);
                fact.role() == Role::Definition
                    && fact.table != Table::Cython
                    && (is_member || !fact.table.is_registry())
            });
            self.sites_of_all(&facts).into()
        })
    }

    /// The sites of the constants that hold a string.
    pub fn constants_holding(&self, value: &str) -> Vec<Site> {
        let key = || Key::new(value, Kind::Constant, Table::Constant, "string");
        let constants = self.constants_with(value).into_iter();
        constants.map(|(file, it)| Site::new(key(), Role::Definition, file, it.span)).collect()
    }

    fn constants_with(&self, value: &str) -> Vec<(FileId, &Constant)> {
        let mut found = Vec::new();
        for (file, facts) in self.catalog.search(Tag::Fact.of(value)) {
            let equal = self.constant_values.find(file, &facts.constants, |it| &it.value, value);
            found.extend(equal.into_iter().map(|constant| (file, constant)));
        }
        found
    }

    /// The native facts that have one of these names, themselves or through a string constant.
    pub fn native_facts(&self, names: &[&str]) -> Vec<FileFact> {
        let mut found = self.facts_tagged(Tag::Fact, names);
        let mut constants = Vec::new();
        for name in names {
            constants.extend(self.constants_with(name).iter().map(|(_, it)| it.path.name()));
        }
        constants.sort_unstable();
        constants.dedup();
        let aliases = self.facts_tagged(Tag::Alias, &constants).into_iter();
        found.extend(aliases.filter(|(_, fact)| matches!(fact.owner, Owner::Constant { .. })));
        found.extend(names.iter().flat_map(|name| self.instances_named(name, &constants)));
        Exports::drop_superseded(&mut found);
        found
    }

    /// The native facts that answer the needles of one tag.
    pub fn facts_tagged(&self, tag: Tag, names: &[&str]) -> Vec<FileFact> {
        let needles: Vec<Needle> = names.iter().map(|name| tag.of(name)).collect();
        let mut found = Vec::new();
        for file in self.catalog.mentioning(&needles) {
            let facts = &self.catalog.facts(file).facts;
            for name in names {
                let named = self.fact_names.find(file, facts, |fact| &fact.name, name).into_iter();
                found.extend(named.filter(|fact| fact.tag() == tag).map(|f| (file, f.clone())));
            }
        }
        found
    }

    /// The facts of a name in one Cython module, whose files are known without a search.
    fn compiled_facts(&self, name: &str, main: FileId) -> Vec<FileFact> {
        let mut found = Vec::new();
        for &file in self.python.parts(main).iter() {
            let facts = &self.catalog.facts(file).facts;
            let named = self.fact_names.find(file, facts, |fact| &fact.name, name);
            found.extend(named.into_iter().map(|fact| (file, fact.clone())));
        }
        found
    }

    /// The sites that facts give to an attribute of a module or a class.
    fn member_sites(&self, key: &Key) -> Vec<Site> {
        let name = Key::last_name(&key.name);
        let main = key.container.module.filter(|main| self.catalog.language(*main).is_cython());
        let all = self.memos.attributes.get(&(main, name.to_owned()), || {
            let mut facts = match main {
                Some(main) => self.compiled_facts(name, main),
                None if name.is_empty() => Vec::new(),
                None => self.native_facts(&[name]),
            };
            facts.retain(|(_, fact)| fact.table.has_modules());
            let needs_table = Cell::new(facts.len() > MOST_COMPARED);
            Rc::new(Attributes { facts, needs_table, sites: OnceCell::new() })
        });
        // Finding an owner may take a search, so that of a few facts is found only if it may fit.
        let mut sites = if !all.needs_table.get() {
            let fitting = all.facts.iter().filter(|(_, fact)| may_have_key(fact, &key.name));
            let sites = self.sites_of_all(&Vec::from_iter(fitting.cloned()));
            all.needs_table.set(sites.len() > MOST_COMPARED);
            sites
        } else {
            let by_name = all.sites.get_or_init(|| {
                let mut by_name = FxHashMap::<String, Vec<Site>>::default();
                for site in self.sites_of_all(&all.facts) {
                    by_name.entry(site.key.name.clone()).or_default().push(site);
                }
                by_name
            });
            by_name.get(&key.name).cloned().unwrap_or_default()
        };
        sites.retain(|site| site.key.same(key));
        sites
    }

    /// The sites that facts give to a key, in the roles that `is_wanted`.
    pub fn fact_sites(
        &self,
        key: &Key,
        sides: Sides,
        is_wanted: impl Fn(Role) -> bool,
    ) -> Vec<Site> {
        if key.table().has_modules() {
            let mut sites = self.member_sites(key);
            sites.retain(|site| site.fact().is_some_and(|fact| is_wanted(fact.role())));
            return sites;
        }
        // Python only looks some kinds up, and then need not be searched for their definitions.
        let gives_one = |rule: &Rule| {
            rule.language == Language::Python
                && rule.kind == key.kind
                && rule.site_role().is_some_and(&is_wanted)
        };
        let has_python =
            self.catalog.rules().calls.iter().any(gives_one) || is_wanted(Role::Reference);
        let sides = if has_python { sides } else { Sides::Native };
        let is_definition = !is_wanted(Role::Reference) && !is_wanted(Role::Implementation);
        let mut facts = self.facts_for(Wanted { sides, is_definition, ..key.into() });
        facts.retain(|(_, fact)| is_wanted(fact.role()));
        self.spelling_among(facts, key)
    }

    /// The sites that some facts, which [may have](may_have_key) a key that is in no module, give to it.
    fn spelling_among(&self, mut facts: Vec<FileFact>, key: &Key) -> Vec<Site> {
        facts.retain(|(_, fact)| !fact.table.has_modules() && fact.kind == key.kind);
        let mut sites = self.sites_of_all(&facts);
        sites.retain(|site| site.key.same(key));
        sites
    }

    /// The words that a call in Python has to make, for its fact to mean a key.
    pub fn words_in_python<'k>(&self, key: &'k Key) -> Vec<&'k str> {
        let mut words = Vec::new();
        if key.table().is_registry() || key.is_operator() {
            words.extend(self.evaluated_word(key.into()));
        }
        if self.may_be_resolved_to(key) {
            words.push(Key::last_name(&key.name));
        }
        words.dedup();
        words
    }

    /// The sites that some facts of Python code give to a key, as it is spelled or otherwise.
    pub fn sites_among(&self, facts: Vec<FileFact>, key: &Key) -> Vec<Site> {
        let fitting = facts.iter().filter(|(_, fact)| may_have_key(fact, &key.name));
        let mut sites = self.spelling_among(fitting.cloned().collect(), key);
        if self.may_be_resolved_to(key) {
            sites.extend(self.resolving_among(facts, key));
        }
        sites
    }
}
