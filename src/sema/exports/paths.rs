//! From a name as Python spells it to a key that is defined.
//!
//! A dotted path such as `pkg._C.nn.relu` is first taken as it stands. Failing that, it may lead through
//! a derived class, a generated module, or a module whose name only the build knows.

use super::Exports;
use crate::model::python::Node;
use crate::model::{Container, FileId, Home, Key, Kind, Presence, Site, Table};
use crate::sema::python::{Candidate, NativePath, NativeRef, public_path};
use crate::sema::{Evidence, keep_best};
use crate::source::spelling;
use crate::workspace::paths;

/// One candidate for each key that some definitions have.
pub fn candidates<'s>(
    sites: impl IntoIterator<Item = &'s Site>,
    evidence: Evidence,
) -> Vec<Candidate> {
    let mut all: Vec<Candidate> = Vec::new();
    for site in sites {
        if !all.iter().any(|known| known.key == site.key) {
            all.push(Candidate::new(site.key.clone(), evidence));
        }
    }
    all
}

/// Whether `name` has `part` between seams, as `fill_glaze` has `glaze`.
fn has_part(name: &str, part: &str) -> bool {
    let is_whole =
        |at: usize| spelling::is_seam(name, at) && spelling::is_seam(name, at + part.len());
    !part.is_empty() && name.match_indices(part).any(|(at, _)| is_whole(at))
}

/// How well the place of a registration fits the name of a module.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    None,
    /// Its file or its function has that name as a part of its own.
    Part,
    /// Its block has that name.
    Same,
}

impl Exports<'_> {
    /// The keys of the first among some references that is defined. `from` is the file that asks, if
    /// one does; it decides between modules of one name.
    pub fn first_defined(&self, from: Option<FileId>, refs: &[NativeRef]) -> Vec<Candidate> {
        let as_spelled = refs.iter().map(|native| self.as_spelled(from, native));
        let derived = refs.iter().map(|native| self.derive_keys(from, native));
        let mut found = as_spelled.chain(derived).find(|it| !it.is_empty()).unwrap_or_default();
        let is_in_cython = |file| {
            let facts = self.catalog.facts(file);
            // Python that Cython compiles reaches such names by `from cython.cimports… import`.
            let is_cimport = |node: &Node| matches!(node, Node::Import { path, .. } if facts.names[*path].starts_with("cython.cimports"));
            self.catalog.language(file).is_cython() || facts.python.nodes.iter().any(is_cimport)
        };
        found
            .retain(|target| target.key.table() != Table::Cython || from.is_some_and(is_in_cython));
        found
    }

    /// The keys that a reference spells out, defined or not, the likeliest first.
    pub fn spelled_keys(&self, native: &NativeRef) -> Vec<Candidate> {
        let path = match native {
            NativeRef::Path(path) => path,
            NativeRef::Key(candidate) => return vec![Candidate::clone(candidate)],
            NativeRef::Member { class, name } => {
                let key = Key { name: format!("{}.{name}", class.key.name), ..class.key.clone() };
                return vec![Candidate::new(key, class.evidence)];
            }
            NativeRef::Guess(_) => return Vec::new(),
        };
        let part = path.native_part();
        let mut names = vec![part];
        if !path.is_foreign(self.catalog.rules()) {
            // The packages around an extension may be made by the build.
            let ends = part.match_indices('.').map(|(dot, _)| &part[dot + 1..]);
            names.extend(ends.filter(|end| end.contains('.')));
            // An extension may have the name of its package, or import that and fill it.
            if let Some(package) = path.python_part().strip_suffix('.') {
                names.push(&path.dotted[package.len() - Key::last_name(package).len()..]);
            }
        }
        // A type may state the name that its package gives it: `kiln.Pot` for `kiln._core.Pot`.
        let public = part.split_once('.').filter(|_| path.is_on_object && path.package.is_some());
        let public = public.map(|(_, inner)| [path.python_part(), inner].concat());
        names.extend(public.as_deref());
        let key = |name| Key::new(name, Kind::Function, Table::Extension, "");
        names.into_iter().map(|name| Candidate::new(key(name), Evidence::Route)).collect()
    }

    /// The first of those that is defined.
    pub fn as_spelled(&self, from: Option<FileId>, native: &NativeRef) -> Vec<Candidate> {
        let find = |from| {
            let spelled = self.spelled_keys(native).into_iter();
            let mut found =
                spelled.map(|candidate| self.confirm(from, native.as_path(), &candidate));
            found.find(|found| !found.is_empty()).unwrap_or_default()
        };
        match native {
            NativeRef::Path(path) => self.memos.spelled.get(path, || find(path.importer)),
            NativeRef::Member { class, name } => Vec::from_iter(self.member(class, name)),
            _ => find(from),
        }
    }

    /// The extension modules that the last name of an imported path may be.
    pub fn imported_modules(&self, from: FileId, path: &NativePath) -> Vec<Candidate> {
        let key = Key::new(path.name(), Kind::Module, Table::Extension, "");
        self.confirm(Some(from), Some(path), &Candidate::new(key, Evidence::Route))
    }

    /// The candidate as its definitions spell it: once for each module that may be meant, and not
    /// at all if nothing defines it.
    fn confirm(
        &self,
        from: Option<FileId>,
        path: Option<&NativePath>,
        candidate: &Candidate,
    ) -> Vec<Candidate> {
        let key = &candidate.key;
        let definitions = match (&candidate.overload, &candidate.group) {
            (Some(overload), _) => self.overloads(key, Some(overload)).into(),
            (None, Some(group)) => {
                let listed = self.operators_in(group, Key::last_name(&key.name));
                listed.into_iter().filter(|site| site.key.same(key)).collect()
            }
            (None, None) => self.first_definitions(key),
        };
        let mut keys: Vec<&Key> = definitions.iter().map(|site| &site.key).collect();
        let Some(&first) = keys.first() else { return Vec::new() };
        let spelled = |key: &Key, container: Container| Candidate {
            key: Key { container, ..key.clone() },
            ..candidate.clone()
        };
        keys.retain(|key| key.container.module.is_some());
        if keys.is_empty() {
            return vec![spelled(first, first.table().into())];
        }
        keys.sort_by_key(|key| key.container.module.map(|file| self.catalog.tree().order(file)));
        keys.dedup_by_key(|key| key.container);
        keep_best(&mut keys, |key| Some(self.module_merit(from, path, key.container.module?)));
        keys.into_iter().map(|key| spelled(key, key.container)).collect()
    }

    /// Of two modules with one name, the one that a build puts into the path's package is meant,
    /// and else the one that is nearest to that package.
    fn module_merit(
        &self,
        from: Option<FileId>,
        path: Option<&NativePath>,
        module: FileId,
    ) -> (bool, usize) {
        let tree = self.catalog.tree();
        let home =
            path.and_then(|path| path.package).or(from.map(|file| tree.file(file).directory));
        let is_built_there = path.is_some_and(|path| {
            let is_start =
                |it: &String| it.contains('.') && path.dotted.starts_with(&format!("{it}."));
            self.target_names(module).iter().any(is_start)
        });
        let closeness =
            |home| paths::closeness(&tree.directory(home).path, &tree.directory_of(module).path);
        (is_built_there, home.map_or(0, closeness))
    }

    /// The keys of a reference that spells none as it is defined.
    fn derive_keys(&self, from: Option<FileId>, native: &NativeRef) -> Vec<Candidate> {
        match native {
            NativeRef::Key(operator) if operator.key.is_operator() && operator.group.is_none() => {
                let Some(key) = self.open_operator(&operator.key) else { return Vec::new() };
                let open =
                    Candidate { key, presence: Presence::Possible, ..Candidate::clone(operator) };
                self.confirm(from, None, &open)
            }
            NativeRef::Key(it) if self.catalog.rules().is_respelled(&it.key) => {
                self.respelled_keys(&it.key)
            }
            NativeRef::Path(path) => {
                let ways = [
                    Self::tensor_method,
                    Self::in_generated_dialect,
                    Self::in_generated_api,
                    Self::through_owner,
                    Self::in_generated_library,
                ];
                ways.iter().map(|way| way(self, path)).find(|it| !it.is_empty()).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    /// The keys of a path of names.
    pub fn at_path(&self, path: &NativePath) -> Vec<Candidate> {
        let found = self.as_spelled(None, &NativeRef::Path(path.clone()));
        if found.is_empty() { self.through_owner(path) } else { found }
    }

    /// The classes or submodules that the last name of a reference is asked of.
    pub fn owners_of(&self, native: &NativeRef) -> Vec<Candidate> {
        let mut owners = match native {
            NativeRef::Member { class, .. } => vec![Candidate::clone(class)],
            NativeRef::Path(path) => {
                // An extension may put a class right into a package.
                let is_in_package = path.is_on_object && !path.python_part().is_empty();
                let owner =
                    path.owner().filter(|owner| owner.native_part().contains('.') || is_in_package);
                owner.map(|owner| self.at_path(&owner)).unwrap_or_default()
            }
            NativeRef::Key(_) | NativeRef::Guess(_) => Vec::new(),
        };
        owners.retain(|owner| matches!(owner.key.kind, Kind::Type | Kind::Module));
        owners
    }

    /// The keys of a path whose last name its owner inherits, or whose module has no name.
    fn through_owner(&self, path: &NativePath) -> Vec<Candidate> {
        let name = path.name();
        if !path.native_part().contains('.')
            || (path.is_on_object && path.is_foreign(self.catalog.rules()))
            || !self.is_attribute(name)
        {
            return Vec::new();
        }
        if let Some(public) = public_path(self.catalog, path) {
            return self.at_path(&public);
        }
        let owners = self.owners_of(&NativeRef::Path(path.clone()));
        let members: Vec<Candidate> =
            owners.iter().filter_map(|owner| self.member(owner, name)).collect();
        // A submodule may be filled by a function that nothing is seen to hand it to.
        if members.is_empty() && owners.iter().all(|owner| owner.key.kind == Kind::Module) {
            return self.in_unnamed_module(path);
        }
        members
    }

    fn is_in_other_program(&self, file: FileId, from: FileId) -> bool {
        let directories = |file| self.catalog.tree().directory_of(file).path.split('/');
        let shared = directories(file)
            .zip(directories(from))
            .take_while(|(one, other)| one == other)
            .count();
        let separate = &self.catalog.rules().conventions.separate_programs;
        directories(file).skip(shared).any(|name| separate.iter().any(|it| it == name))
    }

    fn likeness(&self, site: &Site, module: &str) -> Likeness {
        let reader = site.origin.as_ref().map_or(site.file, |origin| origin.reader);
        let file_name = &self.catalog.tree().file(reader).name;
        let hint = if let Home::Open(hint) = &site.home { hint } else { "" };
        if hint == module {
            Likeness::Same
        } else if has_part(hint, module) || has_part(file_name, module) {
            Likeness::Part
        } else {
            Likeness::None
        }
    }

    /// The keys such as `*.Shape.area` that a path ends in. The `*` stands for the path's first
    /// name, or for more if something supports that, as `fill_glaze(m)` does for `kiln.glaze`.
    fn in_unnamed_module(&self, path: &NativePath) -> Vec<Candidate> {
        if path.is_foreign(self.catalog.rules()) {
            return Vec::new();
        }
        let exports = self.exports_named(path.name());
        // Each with the part of the path that its `*` would stand for.
        let mut found: Vec<(&Site, &str)> = Vec::new();
        for site in exports.iter().filter(|site| site.key.table() == Table::Extension) {
            let first = site.key.name.split('.').next().unwrap_or("");
            let Some(module) = path.native_part().strip_suffix(&site.key.name[first.len()..])
            else {
                continue;
            };
            // A build may decorate its target's name in a way that was not followed: `liboven` for `oven`.
            let is_decorated = matches!(site.home, Home::Built(_))
                && Key::last_name(module).trim_start_matches("lib").trim_matches('_')
                    == first.trim_matches('_');
            if first == Key::OPEN || is_decorated {
                found.push((site, module));
            }
        }
        let likeness = |(site, module): &(&Site, &str)| self.likeness(site, Key::last_name(module));
        let is_distinctive = spelling::is_distinctive(path.name()) && path.package.is_some();
        found.retain(|it| !it.1.contains('.') || is_distinctive || likeness(it) != Likeness::None);
        // `from forms import Field` is another package's, though the tests of a vendored library bind a `Field`.
        if let Some(importer) = path.importer.filter(|_| !spelling::is_distinctive(path.name())) {
            found.retain(|it| {
                likeness(it) != Likeness::None || !self.is_in_other_program(it.0.file, importer)
            });
        }
        keep_best(&mut found, |it| (likeness(it), it.0.key.name.len()));

        let mut all = candidates(found.iter().map(|(site, _)| *site), Evidence::UnnamedModule);
        // What a package of the workspace lacks can only be an extension.
        if let [only] = &mut all[..]
            && path.package.is_some()
            && found.iter().all(|(_, module)| !module.contains('.'))
        {
            only.evidence = Evidence::SoleUnnamedModule;
        }
        all
    }
}
