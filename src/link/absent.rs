//! Names that Python asks of an extension module or a native class, and that no fact gives it.

use super::linker::Linker;
use crate::evaluate::{Alternative, Candidate, Lead, Path};
use crate::model::python::{Node, NodeId, Use, find_sorted};
use crate::model::{FileId, Handle, Key, Kind, Presence, Role, Site, Table, Tag};
use crate::source::{Language, limits};
use bincode::{Decode, Encode};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// What a name is asked of.
#[derive(Clone, Encode, Decode)]
pub enum Asked {
    /// A module that an entry point declares. It has no key, and may not exist.
    Module {
        name: String,
        /// The whole path, if it starts in a package that is not known to be the workspace's.
        imported: Option<String>,
    },
    /// A submodule or a class, and then the bases of that class.
    Keys(Vec<Key>),
    /// A Cython module, with its dotted name. All of its names are known.
    Cython(String),
}

impl Asked {
    pub fn name(&self) -> &str {
        match self {
            Asked::Module { name, .. } | Asked::Cython(name) => name,
            Asked::Keys(keys) => &keys[0].name,
        }
    }
}

#[derive(Encode, Decode)]
pub struct Absent {
    pub site: Site,
    /// All that the receiver may be.
    pub owners: Vec<Asked>,
}

/// Whether a base is one of Python's exceptions, as PyO3 names them: `PyValueError`.
fn is_exception(base: &str) -> bool {
    base.starts_with("Py") && (base.ends_with("Error") || base.ends_with("Exception"))
}

/// Whether every object, class, enumerator or exception has an attribute without a binding for it.
fn is_given_to_all(name: &str) -> bool {
    name.starts_with("__")
        || name.ends_with('_') && name.starts_with('_')
        || matches!(name, "name" | "value" | "mro")
        || matches!(
            name,
            "args" | "add_note" | "with_traceback" | "errno" | "strerror" | "filename" | "msg"
        )
}

impl Linker<'_> {
    /// The names of the modules that entry points in C++ declare.
    pub fn declared_modules(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        let files = self.catalog.mentioning(&[Tag::Entry.of("")]);
        let builders = files.iter().map(|file| self.builder_needle(*file));
        self.catalog.expect(&builders.chain(self.evaluator.usual_needles()).collect::<Vec<_>>());
        for file in files {
            let facts = self.catalog.facts(file);
            for root in FxHashSet::from_iter(facts.entry_points()) {
                let holders = self.holders(file, &Handle::of(root.clone()));
                names.extend(holders.into_iter().map(|holder| holder.dotted));
            }
        }
        names
    }

    /// A use whose receiver is surely native, and which has no key. `modules` are the
    /// [declared](Linker::declared_modules) ones.
    pub fn absent(&self, file: FileId, used: &Use, modules: &BTreeSet<String>) -> Option<Absent> {
        let facts = self.catalog.facts(file);
        let Node::Attribute(base, name) = facts.python.node(used.node) else { return None };
        let name = &facts.names[name];
        if used.is_bare || !used.presence.is_certain() || is_given_to_all(name) {
            return None;
        }

        let mut owners = Vec::new();
        for receiver in self.evaluator.evaluate(file, base).alternatives() {
            match receiver {
                Alternative::None => {}
                Alternative::Module(module) if self.lacks_in_cython(file, module.file?, name) => {
                    // A module that is in no package is taken for any of its name, which is a guess.
                    let is_top = matches!(facts.python.node(base), Node::Import { path, .. } if facts.names[path] == *module.dotted);
                    if !module.dotted.contains('.') && !is_top {
                        return None;
                    }
                    owners.push(Asked::Cython(module.dotted.to_string()));
                }
                Alternative::Native { leads, .. } => {
                    let asked = |lead: &Lead| match lead {
                        Lead::Path(path) => self.asked_at(file, path, modules),
                        _ => None,
                    };
                    owners.extend(leads.iter().find_map(asked)?);
                }
                _ => return None,
            }
        }
        let key = format!("{}.{name}", owners.first()?.name());
        let is_ruled = || {
            self.evaluator
                .evaluate(file, used.node)
                .leads()
                .any(|lead| matches!(lead, Lead::Key(own) if own.key.table() != Table::Cython))
        };
        if is_ruled() || !self.followed(file, &self.evaluator.evaluate(file, used.node)).is_empty()
        {
            return None;
        }

        let role = if used.declares { Role::Declaration } else { Role::Reference };
        let key = Key::new(key, Kind::Function, Table::Extension, "");
        Some(Absent {
            site: Site { presence: used.presence, ..Site::new(key, role, file, used.span) },
            owners,
        })
    }

    fn asked_at(
        &self,
        file: FileId,
        path: &Path,
        modules: &BTreeSet<String>,
    ) -> Option<Vec<Asked>> {
        if path.is_guess || self.catalog.rules().is_foreign(path.own()) {
            return None;
        }
        // What the path first calls or, if it calls nothing, ends in.
        let name = Key::last_name(path.own().split(['(', '[']).next()?);
        if !modules.contains(name) && !self.is_offered(name) {
            return None;
        }
        let found = if path.is_plain() {
            self.exact(file, &Lead::Path(path.clone()))
        } else {
            self.classes_at(file, path)?
        };
        if found.is_empty() {
            let imported = path.own().contains('.').then(|| path.dotted.clone());
            let is_module = path.is_plain() && (modules.contains(name) || self.has_members(name));
            return is_module.then(|| vec![Asked::Module { name: name.to_owned(), imported }]);
        }
        found.iter().map(|owner| self.with_bases(owner).map(Asked::Keys)).collect()
    }

    /// Whether an extension has a module or a class of this name, and not just a function.
    fn has_members(&self, name: &str) -> bool {
        self.tagged(Tag::Fact, &[name]).iter().any(|(_, fact)| {
            fact.table == Table::Extension && matches!(fact.kind, Kind::Module | Kind::Type)
        })
    }

    /// A submodule, or a class and its bases. Nothing, if one of them has members that are not known.
    fn with_bases(&self, owner: &Candidate) -> Option<Vec<Key>> {
        if owner.presence == Presence::Guessed
            || !matches!(owner.key.kind, Kind::Type | Kind::Module)
        {
            return None;
        }
        let mut all = vec![owner.key.clone()];
        for number in 0..limits::LINK_DEPTH {
            let Some(class) = all.get(number).cloned() else { return Some(all) };
            for site in self.definitions(&class).iter() {
                let definition = site.definition().filter(|own| !own.is_open)?;
                if site.key.kind == Kind::Type && definition.classes.is_empty() {
                    return None;
                }
                for base in definition.classes.iter().skip(1) {
                    let keys = self.class_keys(site.file, base, |table| table == Table::Extension);
                    // A class of the workspace with no key is a trampoline, and no base in Python.
                    let is_local = || !self.callables(Tag::Callable.of(base.name())).is_empty();
                    if keys.is_empty() && !is_exception(base.name()) && !is_local() {
                        return None;
                    }
                    all.extend(keys);
                }
            }
        }
        None
    }

    /// Whether `main` is a Cython module whose names are all known, and has none that code in
    /// `from` can reach under this one.
    fn lacks_in_cython(&self, from: FileId, main: FileId, name: &str) -> bool {
        let tree = self.catalog.tree();
        if !tree.file(main).name.ends_with(".pyx") || self.language(from).is_cython() {
            return false;
        }
        let parts = self.evaluator.parts(main);
        let includes = parts.iter().map(|part| self.catalog.facts(*part).python.includes.len());
        let included =
            parts.iter().filter(|part| !Language::is_cython_header(&tree.file(**part).name));
        if includes.sum::<usize>() >= included.count() {
            return false;
        }
        parts.iter().all(|part| {
            let facts = self.catalog.facts(*part);
            let module = &facts.python;
            let is_shown = |node: NodeId| match module.node(node) {
                Node::Compiled { fact, .. } => facts.facts[fact as usize].table == Table::Extension,
                _ => true,
            };
            let has = |name| find_sorted(&module.globals, &facts.names, name).any(is_shown);
            let is_plain = tree.file(*part).language == Language::Cython && facts.refusal.is_none();
            is_plain
                && module.stars.is_empty()
                && !module.is_open
                && !has("__getattr__")
                && !has(name)
        })
    }
}
