//! Names that lead to no key: those that a native module or class surely lacks, and those whose route is lost.

use super::common::is_common_attribute;
use super::{Effort, Gap, Occasion, Resolver};
use crate::model::python::{Node, NodeId, Use, find_sorted};
use crate::model::{FileId, Key, Kind, Role, Site, Table, Tag};
use crate::sema::python::{Alternative, Ground, NativePath, NativeRef, Value};
use crate::sema::{Candidate, Stage};
use crate::source::Language;
use crate::source::spelling::is_misspelling;
use bincode::{Decode, Encode};
use std::cell::LazyCell;
use std::collections::BTreeSet;

/// Gives the names of the [declared](crate::sema::Exports::declared_modules) modules, which take a search.
pub type DeclaredModules<'m, 's> = &'m dyn Fn() -> &'s BTreeSet<String>;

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
    /// A class that may have more members than its facts show.
    Open(Key),
    /// A Cython module, with its dotted name. All of its names are known.
    Cython(String),
}

impl Asked {
    pub fn name(&self) -> &str {
        match self {
            Asked::Module { name, .. } | Asked::Cython(name) => name,
            Asked::Keys(keys) => &keys[0].name,
            Asked::Open(class) => &class.name,
        }
    }
}

#[derive(Encode, Decode)]
pub struct Absent {
    pub site: Site,
    /// All that the receiver may be.
    pub owners: Vec<Asked>,
}

/// A name in Python that may be one of some exports, though nothing shows it.
pub struct LostRoute {
    pub name: String,
    pub exports: Vec<Site>,
    /// Where the route ends, as in "the parameter `module` of `run`".
    pub end: String,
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

impl Resolver<'_> {
    /// A use whose receiver is surely native, and which has no key.
    pub fn absent(&self, file: FileId, used: &Use, modules: DeclaredModules) -> Option<Absent> {
        self.sift(file, used.node, || self.find_absent(file, used, modules))
    }

    fn find_absent(&self, file: FileId, used: &Use, modules: DeclaredModules) -> Option<Absent> {
        let facts = self.catalog.facts(file);
        let Node::Attribute(base, name) = facts.python.node(used.node) else { return None };
        let name = &facts.names[name];
        if used.is_bare || !used.presence.names_key() || is_given_to_all(name) {
            return None;
        }

        // Nothing enforces an annotation, so a parameter may as well hold the class that has the name.
        if matches!(facts.python.node(base), Node::Parameter(..)) && self.exports.is_attribute(name)
        {
            return None;
        }
        let is_unresolved = LazyCell::new(|| self.is_unresolved(file, used));
        // The names of all modules take longer to search for than this one name.
        let is_declared = |module: &str| {
            (!self.catalog.has_to_search() || *is_unresolved) && modules().contains(module)
        };
        let mut owners = Vec::new();
        for receiver in self.receiver(file, base)?.alternatives() {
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
                Alternative::Native { refs, .. } => {
                    let mut paths =
                        refs.iter().filter_map(NativeRef::as_path).filter(|it| !it.is_on_object);
                    owners.extend(paths.find_map(|path| self.asked_at(path, name, &is_declared))?);
                }
                Alternative::Object(class) => {
                    let mut classes = self.exports.first_defined(Some(file), class);
                    classes.retain(|class| class.key.kind == Kind::Type);
                    owners.extend(self.judged_owners(&classes, name).filter(|it| !it.is_empty())?);
                }
                _ => return None,
            }
        }
        // maturin puts a module into a package of the same name, so `kiln.kiln` exists.
        let owner = owners.first().map(Asked::name).filter(|owner| *owner != name)?;
        let key = format!("{owner}.{name}");
        if !*is_unresolved {
            return None;
        }

        let role = if used.declares { Role::Declaration } else { Role::Reference };
        let key = Key::new(key, Kind::Function, Table::Extension, "");
        Some(Absent {
            site: Site { presence: used.presence, ..Site::new(key, role, file, used.span) },
            owners,
        })
    }

    /// Whether a use has no key, and nothing may have hidden one.
    fn is_unresolved(&self, file: FileId, used: &Use) -> bool {
        let at = Occasion::of_use(file, self.catalog.facts(file), used);
        let resolution = self.resolve(at, used.node, Effort::Proof);
        let is_ruled =
            |it: &NativeRef| it.as_key().is_some_and(|it| it.key.table() != Table::Cython);
        resolution.targets.is_empty()
            && !resolution.gaps.iter().any(|gap| matches!(gap, Gap::Unproved | Gap::Limit))
            && !resolution.unfound().any(is_ruled)
    }

    /// The value of a receiver, unless it may be something that is not native.
    fn receiver(&self, file: FileId, node: NodeId) -> Option<Value> {
        let is_ours = |path: &NativePath| {
            !path.is_foreign(self.catalog.rules()) && self.exports.is_attribute(path.name())
        };
        let value = self.python(Stage::Source).evaluate(file, node);
        let mut needs_types = false;
        for alternative in value.alternatives() {
            match alternative {
                Alternative::None | Alternative::Module(_) | Alternative::Native { .. } => {}
                Alternative::Outside(path) if is_ours(path) => needs_types = true,
                // It is only taken for an instance, if what was called is spelled like a class.
                Alternative::Object(class) if class[0].as_path().is_some_and(is_ours) => {
                    needs_types = true
                }
                _ => return None,
            }
        }
        Some(if needs_types { self.python(Stage::Types).evaluate(file, node) } else { value })
    }

    fn asked_at(
        &self,
        path: &NativePath,
        member: &str,
        is_declared: &dyn Fn(&str) -> bool,
    ) -> Option<Vec<Asked>> {
        let name = path.name();
        if path.is_foreign(self.catalog.rules())
            || (!self.exports.is_offered(name) && !is_declared(name))
        {
            return None;
        }
        let found = self.exports.as_spelled(None, &NativeRef::Path(path.clone()));
        if found.is_empty() {
            let imported = path.native_part().contains('.').then(|| path.dotted.to_string());
            let is_module = self.has_members(name) || is_declared(name);
            return is_module.then(|| vec![Asked::Module { name: name.to_owned(), imported }]);
        }
        self.judged_owners(&found, member)
    }

    /// Some submodules, or classes with their bases. Nothing, if one is not certain, or has a gap and
    /// no member that is spelled almost as `member` is.
    fn judged_owners(&self, owners: &[Candidate], member: &str) -> Option<Vec<Asked>> {
        let judged = |owner: &Candidate| {
            let is_sure = !owner.is_guess() && matches!(owner.key.kind, Kind::Type | Kind::Module);
            let lineage = is_sure.then(|| self.exports.lineage(&owner.key))?;
            if lineage.gaps.is_empty() {
                return Some(Asked::Keys(lineage.classes));
            }
            // All members take every native file to find, so the class's own files are asked first.
            let has_alike = || {
                let definitions = self.exports.definitions(&owner.key);
                let mut facts =
                    definitions.iter().flat_map(|site| &self.catalog.facts(site.file).facts);
                facts.any(|fact| is_misspelling(member, &fact.name))
            };
            // Most names are not missing, which is the quicker test unless it takes a search.
            let is_missing = LazyCell::new(|| self.exports.member(owner, member).is_none());
            if !self.catalog.has_to_search() && !*is_missing {
                return None;
            }
            (has_alike() && *is_missing).then(|| Asked::Open(owner.key.clone()))
        };
        owners.iter().map(judged).collect()
    }

    /// The route of the name under a cursor that has no site.
    pub fn lost_route(&self, file: FileId, offset: u32) -> Option<LostRoute> {
        let facts = self.catalog.facts(file);
        let used = facts.python.uses.iter().find(|used| used.span.contains(offset))?;
        let at = Occasion::of_use(file, facts, used);
        let resolution = self.resolve(at, used.node, Effort::Best);
        let guess =
            resolution.unfound().filter_map(NativeRef::as_guess).find(|it| it.name == at.name)?;
        let (route, owner) =
            match (&guess.ground, resolution.unfound().find_map(NativeRef::as_path)) {
                (Ground::Outside(path), _) => {
                    (Some(&**path), Some(format!("what `{}` gives", path.dotted)))
                }
                (_, path) => {
                    (path, path.map(|path| format!("`{}`", Key::owner_name(&path.dotted))))
                }
            };
        let is_foreign = route.is_some_and(|path| path.is_foreign(self.catalog.rules()));
        if is_foreign
            || is_common_attribute(at.name)
            || self.exports.exports_named(at.name).is_empty()
        {
            return None;
        }
        let end = match (owner, guess.receiver) {
            (Some(owner), _) => format!("{owner}, which is not known to have it"),
            (None, Some(receiver)) => {
                let known = self.origins(receiver).lost_at.clone();
                known.unwrap_or_else(|| "an object of unknown origin".to_owned())
            }
            (None, None) => "a name that nothing binds".to_owned(),
        };
        Some(LostRoute {
            name: at.name.to_owned(),
            exports: self.exports.exports_named(at.name).to_vec(),
            end,
        })
    }

    /// Whether a name is the whole key of a module or a class in an extension. The members of `kiln.Pot`
    /// are none of a `Pot`.
    fn has_members(&self, name: &str) -> bool {
        let mut facts = self.exports.facts_tagged(Tag::Fact, &[name]);
        facts.retain(|(_, fact)| {
            fact.table == Table::Extension && matches!(fact.kind, Kind::Module | Kind::Type)
        });
        self.exports.sites_of_all(&facts).iter().any(|site| site.key.name == name)
    }

    /// Whether `main` is a Cython module whose names are all known, and has none that code in
    /// `from` can reach under this one.
    fn lacks_in_cython(&self, from: FileId, main: FileId, name: &str) -> bool {
        let tree = self.catalog.tree();
        if !tree.file(main).name.ends_with(".pyx") || self.catalog.language(from).is_cython() {
            return false;
        }
        let parts = self.python(Stage::Source).parts(main);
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
