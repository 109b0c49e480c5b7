//! Following a path through native calls: `shelf.books()[].title`.
//!
//! A class's call gives an instance of it. A function's gives what its stub states, or else what
//! its C++ or Rust return type does.

use super::bindings::Target;
use super::linker::Linker;
use crate::evaluate::{Alternative, Candidate, Lead, Path, Value};
use crate::model::python::{NodeId, Use, find_sorted};
use crate::model::{CallableId, Facts, FileId, Key, Kind, Qualified, Signature, Table, Tag};
use crate::source::{Language, is_word_byte};
use crate::workspace::paths;

/// What a path has come to.
enum Reached {
    /// A function, class or field itself.
    Named(Candidate),
    Instance(Candidate),
    /// A collection of a class's instances.
    List(Candidate),
}

impl Reached {
    fn named(self) -> Option<Candidate> {
        if let Reached::Named(candidate) = self { Some(candidate) } else { None }
    }
}

/// A return type, reduced to the one class in it.
struct Returned<'t> {
    class: &'t str,
    is_list: bool,
}

impl Returned<'_> {
    /// `Book` for `const Book&`, `std::shared_ptr<Book>` and `PyResult<Bound<'py, Book>>`; a list
    /// of it for `std::vector<Book>`. Nothing for a type that holds several things.
    fn of(signature: &Signature) -> Option<Returned<'_>> {
        let text = signature.returns.of(&signature.text);
        let is_in_name = |c: char| c == ':' || !c.is_ascii() || is_word_byte(c as u8);
        let names = || text.split(|c| !is_in_name(c)).filter(|name| !name.is_empty());
        let has = |words: &[&str]| names().any(|name| words.contains(&Qualified::name_in(name)));
        let compounds = ["pair", "tuple", "variant", "map", "unordered_map", "HashMap", "BTreeMap"];
        if text.contains('(') || has(&compounds) {
            return None;
        }
        let class =
            names().rfind(|name| *name != "const" && !name.starts_with(char::is_numeric))?;
        Some(Returned { class, is_list: has(&["vector", "list", "array", "deque", "set", "Vec"]) })
    }
}

/// The type that a stub's entry states: a function's result, or a field's value.
fn stated_type(facts: &Facts, entry: &Use, name: &str) -> Option<NodeId> {
    let (module, callables) = (&facts.python, facts.callables.iter().zip((0..).map(CallableId)));
    let around = callables.filter(|(callable, _)| callable.extent.covers(entry.span));
    let (_, innermost) = around.min_by_key(|(callable, _)| callable.extent.width())?;
    match module.function(innermost) {
        Some(function) => Some(function.returns),
        None => find_sorted(&module.class(innermost)?.fields, &facts.names, name).next(),
    }
}

impl Linker<'_> {
    /// The keys of a path that has a call or an item before its last name.
    pub(super) fn through_results(&self, file: FileId, path: &Path) -> Vec<Candidate> {
        if let Some(method) = self.tensor_method(path) {
            return vec![method];
        }
        let is_foreign = self.catalog.rules().is_foreign(path.own());
        if is_foreign || !path.ends_in_name() || self.exports(Key::last_name(path.own())).is_empty()
        {
            return Vec::new();
        }
        let (head, steps) = path.dotted.split_at(path.dotted.find(['(', '[']).unwrap_or(0));
        // `Shelf().size` needs no key for the class, which a table of methods may not have.
        if let Some(rest) = steps.strip_prefix(Path::CALL) {
            let direct = Path { dotted: [head, rest].concat(), ..path.clone() };
            let found = self.exact(file, &Lead::Path(direct));
            if !found.is_empty() {
                return found;
            }
        }
        self.reached(file, path).into_iter().filter_map(Reached::named).collect()
    }

    fn reached(&self, file: FileId, path: &Path) -> Vec<Reached> {
        let (head, steps) = path.dotted.split_at(path.dotted.find(['(', '[']).unwrap_or(0));
        let start = self.plain(file, &Path { dotted: head.to_owned(), ..path.clone() });
        let mut reached: Vec<Reached> = start.into_iter().map(Reached::Named).collect();
        for step in steps.replace('(', ".(").replace('[', ".[").split('.').skip(1) {
            reached = reached.into_iter().flat_map(|from| self.step(from, step)).collect();
        }
        reached
    }

    /// The classes of the object that a path ends in. Nothing, if it may be anything else.
    pub(super) fn classes_at(&self, file: FileId, path: &Path) -> Option<Vec<Candidate>> {
        let class =
            |reached| if let Reached::Instance(class) = reached { Some(class) } else { None };
        self.reached(file, path).into_iter().map(class).collect()
    }

    fn step(&self, from: Reached, step: &str) -> Vec<Reached> {
        match (from, step) {
            (Reached::Named(field), _) if field.key.kind == Kind::Field => self
                .result_of(&field)
                .into_iter()
                .flat_map(|value| self.step(value, step))
                .collect(),
            (Reached::Named(class), Path::CALL) if class.key.kind == Kind::Type => {
                vec![Reached::Instance(class)]
            }
            (Reached::Named(function), Path::CALL) => self.result_of(&function),
            (Reached::List(class), Path::ITEM) => vec![Reached::Instance(class)],
            (Reached::List(_), _) | (_, Path::CALL | Path::ITEM) => Vec::new(),
            (Reached::Named(owner) | Reached::Instance(owner), name) => {
                Vec::from_iter(self.member(&owner, name).map(Reached::Named))
            }
        }
    }

    /// The member of what a native function returns, if its type is known.
    pub(super) fn member_of_result(&self, function: Candidate, name: &str) -> Vec<Candidate> {
        let results = self.step(Reached::Named(function), Path::CALL).into_iter();
        results.flat_map(|result| self.step(result, name)).filter_map(Reached::named).collect()
    }

    /// What a function returns, or a field holds.
    fn result_of(&self, function: &Candidate) -> Vec<Reached> {
        let mut found = self.stated_in_stubs(&function.key);
        if found.is_empty() {
            found = self.stated_natively(&function.key);
        }
        // What follows from a guess is a guess.
        for reached in &mut found {
            if let Reached::Instance(class) | Reached::List(class) = reached {
                class.presence = function.presence;
            }
        }
        found
    }

    fn stated_in_stubs(&self, key: &Key) -> Vec<Reached> {
        let (tree, name) = (self.catalog.tree(), Key::last_name(&key.name));
        let is_stub = |file: &FileId| Language::is_stub(&tree.file(*file).name);
        let all = self.stubs.get_or_init(|| tree.live().filter(is_stub).collect());
        if all.is_empty() {
            return Vec::new();
        }
        let mut stubs = self.catalog.may_mention(&Tag::Use.of(name));
        stubs.retain(|file| all.binary_search(file).is_ok());
        stubs.sort_by_key(|stub| tree.order(*stub));
        let mut found = Vec::new();
        for stub in stubs {
            let facts = self.catalog.facts(stub);
            let has_name = |used: &&Use| used.declares && &facts.names[used.name] == name;
            for entry in facts.python.uses.iter().filter(has_name) {
                let keys = self.keys_before(stub, &self.evaluator.evaluate(stub, entry.node), "");
                if keys.iter().any(|own| own.key.same(key))
                    && let Some(stated) = stated_type(facts, entry, name)
                {
                    found.extend(self.instances(stub, &self.evaluator.evaluate(stub, stated)));
                }
            }
        }
        found
    }

    /// The keys of the paths in a value that are names and then `ending`.
    fn keys_before(&self, file: FileId, value: &Value, ending: &str) -> Vec<Candidate> {
        let mut found = Vec::new();
        for lead in value.leads() {
            if let Lead::Path(path) = lead
                && let Some(dotted) = path.dotted.strip_suffix(ending)
            {
                let named = Path { dotted: dotted.to_owned(), ..path.clone() };
                if named.is_plain() {
                    found.extend(self.plain(file, &named));
                }
            }
        }
        found
    }

    fn instances(&self, stub: FileId, stated: &Value) -> Vec<Reached> {
        let classes = |value: &Value| self.keys_before(stub, value, Path::CALL).into_iter();
        let items = stated.map(|own| match own {
            Alternative::Bag(_) => self.evaluator.element(own),
            _ => Value::default(),
        });
        classes(stated).map(Reached::Instance).chain(classes(&items).map(Reached::List)).collect()
    }

    /// Whether a key is defined below the same `src` directory as a file.
    fn is_in_crate_of(&self, file: FileId, key: &Key) -> bool {
        let top = |file: FileId| {
            let directory = &self.catalog.tree().directory_of(file).path;
            paths::ancestors(directory).find(|path| paths::file_name(path) == "src")
        };
        self.definitions(key).iter().any(|site| top(site.file) == top(file))
    }

    fn stated_natively(&self, key: &Key) -> Vec<Reached> {
        let mut found = Vec::new();
        for site in self.definitions(key).iter() {
            for target in self.targets(site) {
                let (file, signature, scope) = match &target {
                    Target::At { file, signature, .. } => (*file, signature, ""),
                    Target::Named(named) => {
                        (named.file, &named.callable.signature, named.callable.path.scope.as_str())
                    }
                };
                let Some(Returned { class, is_list }) = Returned::of(signature) else { continue };
                let mut classes = match (class, key.name.rsplit_once('.')) {
                    ("Self", Some((owner, _))) => {
                        vec![Key { name: owner.to_owned(), kind: Kind::Type, ..key.clone() }]
                    }
                    _ => {
                        let is_extension = |table| table == Table::Extension;
                        self.class_keys(file, &Qualified::new(class, scope), is_extension)
                    }
                };
                // Another crate's class may only share the name with a type that this one imports.
                if self.language(file) == Language::Rust {
                    classes.retain(|class| self.is_in_crate_of(file, class));
                }
                let reach = if is_list { Reached::List } else { Reached::Instance };
                found.extend(
                    classes.into_iter().map(|key| reach(Candidate::new(key, site.presence))),
                );
            }
        }
        found
    }
}
