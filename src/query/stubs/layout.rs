//! The definitions of all extension modules, as one tree for each module that Python imports.

use super::annotation::Symbol;
use super::homes;
use super::items::is_identifier;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{FileId, HandleRoot, Key, Kind, Owner, Site, Table};
use crate::query::locations::prefer;
use crate::sema::Sema;
use crate::workspace::paths;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A name in a module or a class, or a module itself.
#[derive(Default)]
pub struct Entry {
    /// In the order in which they are made.
    pub sites: Vec<Site>,
    pub members: BTreeMap<String, Entry>,
}

pub struct Extension {
    /// What its keys start with.
    pub key: String,
    /// A file that declares it. That is Python if native code only fills it.
    pub file: FileId,
    pub dialect: String,
    pub entry: Entry,
}

#[derive(Default)]
pub struct Layout {
    /// By the names that Python imports.
    pub modules: BTreeMap<String, Extension>,
    /// The definitions that may be in any module or class, since nothing shows which.
    pub strays: Vec<Site>,
    /// The files that declare a module whose name only the build knows.
    pub nameless: Vec<FileId>,
    /// Where Python finds each class, by its key and the file of its module.
    classes: FxHashMap<String, Vec<(Option<FileId>, Symbol)>>,
    by_last_name: FxHashMap<String, Vec<Symbol>>,
}

impl Entry {
    pub fn is(&self, kind: Kind) -> bool {
        self.sites.iter().any(|it| it.key.kind == kind)
    }

    fn at(&mut self, path: &str) -> &mut Entry {
        path.split('.')
            .filter(|it| !it.is_empty())
            .fold(self, |entry, name| entry.members.entry(name.to_owned()).or_default())
    }
}

/// The name of the module that a key is in: `_C` for `_C.nn.relu`. A Cython module's has its packages.
fn module_of(sema: &Sema, site: &Site, file: FileId) -> String {
    let compiled =
        || sema.python().compiled_into(file).into_iter().map(|(_, dotted)| dotted.to_string());
    let whole = if site.key.dialect == "cython" {
        compiled().find(|it| site.key.name.starts_with(it))
    } else {
        None
    };
    whole.unwrap_or_else(|| site.key.name.split('.').next().unwrap_or_default().to_owned())
}

/// Whether a file in C stands beside the `.pyx` of its name.
fn is_made_by_cython(index: &Index, file: FileId) -> bool {
    let path = index.tree().path(file);
    path.rsplit_once('.').is_some_and(|(stem, _)| index.find(&format!("{stem}.pyx")).is_some())
}

impl Layout {
    pub fn of(index: &Index, sema: &Sema, definitions: &[Site]) -> Layout {
        let mut layout = Layout::default();
        let mut imported = FxHashMap::<(String, FileId), String>::default();
        let mut from_outside = Vec::new();
        for site in definitions.iter().filter(|it| it.key.table() == Table::Extension) {
            let Some(file) = site.key.container.module else {
                from_outside.push(site);
                continue;
            };
            if site.key.dialect == "cpython" && is_made_by_cython(index, file) {
                continue;
            }
            if site.key.name.starts_with(Key::OPEN) {
                layout.add_open(index, site, file);
                continue;
            }
            let key = module_of(sema, site, file);
            let dotted = imported.entry((key.clone(), file)).or_insert_with(|| {
                if site.key.dialect == "cython" {
                    key.clone()
                } else {
                    homes::import_path(sema, index, &key, file)
                }
            });
            let new = || Extension {
                key,
                file,
                dialect: site.key.dialect.clone(),
                entry: Entry::default(),
            };
            let module = layout.modules.entry(dotted.clone()).or_insert_with(new);
            module
                .entry
                .at(site.key.name.get(module.key.len()..).unwrap_or_default())
                .sites
                .push(site.clone());
        }
        // `py::module_::import("kiln._C").def(…)` adds to a module that is declared elsewhere.
        for site in from_outside {
            let name = site.key.name.split('.').next().unwrap_or_default();
            if !layout.modules.values().any(|it| it.key == name) {
                layout.add_python_module(index, sema, site, name);
            }
            let closeness = |it: &Extension| {
                paths::closeness(&index.tree().path(it.file), &index.tree().path(site.file))
            };
            let mut modules: Vec<&mut Extension> =
                layout.modules.values_mut().filter(|it| it.key == name).collect();
            let nearest = modules.iter().map(|it| closeness(it)).max();
            modules.retain(|it| Some(closeness(it)) == nearest);
            for module in modules {
                module.entry.at(&site.key.name[name.len()..]).sites.push(site.clone());
            }
        }
        let mut classes = FxHashMap::default();
        for (dotted, module) in &layout.modules {
            add_classes(&module.entry, dotted, "", &mut classes);
        }
        for (_, symbol) in classes.values().flatten() {
            layout
                .by_last_name
                .entry(Key::last_name(&symbol.path).to_owned())
                .or_default()
                .push(symbol.clone());
        }
        Layout { classes, ..layout }
    }

    /// Takes in the Python module of a name, if native code imports that and adds to it.
    fn add_python_module(&mut self, index: &Index, sema: &Sema, site: &Site, name: &str) {
        let is_imported = matches!(site.key.dialect.as_str(), "pybind11" | "nanobind")
            && !index.is_test(site.file);
        if is_imported && let Some(file) = sema.python().module_file(site.file, name) {
            let extension = Extension {
                key: name.to_owned(),
                file,
                dialect: site.key.dialect.clone(),
                entry: Entry::default(),
            };
            self.modules.insert(sema.python().module_name(file).to_string(), extension);
        }
    }

    fn add_open(&mut self, index: &Index, site: &Site, file: FileId) {
        let is_built = |owner: &Owner| matches!(owner, Owner::Handle(it) if matches!(it.root, HandleRoot::Built { .. }));
        if index.is_test(file) {
            return;
        }
        if site.fact().is_some_and(|it| is_built(&it.owner)) {
            self.nameless.push(file);
        } else if Key::owner_name(&site.key.name) == Key::OPEN {
            tracing::debug!(key = site.key.name, path = index.tree().path(site.file), "stray");
            self.strays.push(site.clone());
        }
    }

    /// Where Python finds the class of a key.
    pub fn class(&self, key: &Key) -> Option<&Symbol> {
        let mut all = self.classes.get(&key.name)?.iter();
        all.find(|(file, _)| key.container.module.is_none() || *file == key.container.module)
            .map(|(_, symbol)| symbol)
    }

    /// The one class that a module's own signatures may mean by `Pot` or `kiln._C.Pot`.
    pub fn class_written(&self, module: &str, written: &str) -> Option<&Symbol> {
        let ending = format!(".{written}");
        let is_meant = |it: &&Symbol| format!(".{}.{}", it.module, it.path).ends_with(&ending);
        let mut all: Vec<&Symbol> =
            self.by_last_name.get(Key::last_name(written))?.iter().filter(is_meant).collect();
        all.sort();
        all.dedup();
        prefer(&mut all, |it| it.module == module);
        if let [only] = all[..] { Some(only) } else { None }
    }
}

/// Notes the classes below an entry, which is at `path` in a module.
fn add_classes(
    entry: &Entry,
    module: &str,
    path: &str,
    classes: &mut FxHashMap<String, Vec<(Option<FileId>, Symbol)>>,
) {
    for (name, member) in entry.members.iter().filter(|(name, _)| is_identifier(name)) {
        if member.is(Kind::Type) {
            let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
            for Site { key, .. } in &member.sites {
                let symbol = Symbol { module: module.to_owned(), path: path.clone() };
                classes.entry(key.name.clone()).or_default().push((key.container.module, symbol));
            }
            add_classes(member, module, &path, classes);
        } else if member.is(Kind::Module) && path.is_empty() {
            add_classes(member, &format!("{module}.{name}"), "", classes);
        }
    }
}
