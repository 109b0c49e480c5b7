//! Finding a Python module from its dotted name, with no `sys.path`.

use super::{Lead, Path, Value};
use crate::link::Linker;
use crate::model::FileId;
use crate::source::Language;
use crate::workspace::{DirId, paths};
use std::rc::Rc;

/// A module of the workspace. One that code creates at run time has neither file nor directory.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Module {
    pub file: Option<FileId>,
    pub directory: Option<DirId>,
    pub dotted: Rc<str>,
}

pub(super) fn outside(outer: &str, rest: &str, is_inside: bool) -> Lead {
    let dotted = if outer.is_empty() { rest.to_owned() } else { format!("{outer}.{rest}") };
    Lead::Path(Path { start: dotted.len() - rest.len(), dotted, is_inside, callee: None })
}

impl Linker<'_> {
    fn initialiser(&self, directory: &str) -> Option<FileId> {
        let tree = self.catalog.tree();
        tree.find_in(tree.find_directory(directory)?, "__init__.py")
    }

    /// The dotted name of `name` in `directory`, through the packages above it.
    fn dotted(&self, directory: &str, name: &str) -> Rc<str> {
        let packages =
            paths::ancestors(directory).take_while(|path| self.initialiser(path).is_some());
        let mut parts: Vec<&str> =
            [name].into_iter().chain(packages.map(paths::file_name)).collect();
        parts.reverse();
        parts.join(".").into()
    }

    fn package(&self, directory: &str) -> Option<Module> {
        let dotted = self.dotted(paths::parent(directory), paths::file_name(directory));
        Some(Module {
            file: self.initialiser(directory),
            directory: Some(self.catalog.tree().find_directory(directory)?),
            dotted,
        })
    }

    pub(super) fn module_of(&self, file: FileId) -> Module {
        let tree = self.catalog.tree();
        let (directory, name) = (&tree.directory_of(file).path, &tree.file(file).name);
        let module = || Module {
            file: Some(file),
            directory: None,
            dotted: self.dotted(directory, name.split('.').next().unwrap_or(name)),
        };
        (name == "__init__.py").then(|| self.package(directory)).flatten().unwrap_or_else(module)
    }

    /// Whether a directory without `__init__.py` holds Python code, directly or in a package.
    fn is_namespace(&self, directory: DirId) -> bool {
        let tree = self.catalog.tree();
        let own = tree.directory(directory);
        let has_code = own
            .files
            .iter()
            .map(|id| tree.file(*id))
            .any(|file| file.is_live() && file.name.ends_with(".py"));
        has_code
            || tree.directories.iter().any(|inner| {
                inner.path.starts_with(&own.path)
                    && paths::parent(&inner.path) == own.path
                    && self.initialiser(&inner.path).is_some()
            })
    }

    /// The module `name` in a directory. A directory of stubs is none: it describes an extension.
    fn module_in(&self, directory: &str, name: &str) -> Option<Module> {
        let (tree, inner) = (self.catalog.tree(), paths::join(directory, name));
        let package = self.package(&inner);
        let file = || tree.find(&format!("{inner}.py")).map(|file| self.module_of(file));
        match package {
            Some(package) if package.file.is_some() => Some(package),
            package => file().or(package.filter(|package| {
                package.directory.is_some_and(|directory| self.is_namespace(directory))
            })),
        }
    }

    pub(super) fn submodule(&self, module: &Module, name: &str) -> Option<Module> {
        let inner = self.module_in(&self.catalog.tree().directory(module.directory?).path, name)?;
        Some(Module { dotted: format!("{}.{name}", module.dotted).into(), ..inner })
    }

    /// The module that `import name` finds from `from`: one in a directory above it that is no package,
    /// else the nearest package of that name.
    fn top_level(&self, from: FileId, name: &str) -> Option<Module> {
        let tree = self.catalog.tree();
        let here = &tree.directory_of(from).path;
        let anywhere = self.python.packages.get(&name.to_owned(), || {
            let is_source_root =
                |path: &str| matches!(paths::file_name(path), "python" | "src" | "lib");
            let named = tree
                .directories
                .iter()
                .filter(|directory| directory.walked && paths::file_name(&directory.path) == name);
            let parents = named
                .filter(|directory| self.initialiser(&directory.path).is_some())
                .map(|directory| paths::parent(&directory.path));
            let roots = tree
                .directories
                .iter()
                .map(|directory| directory.path.as_str())
                .filter(|path| is_source_root(path));
            parents
                .chain(roots)
                .filter(|path| self.initialiser(path).is_none())
                .filter_map(|path| self.module_in(path, name))
                .collect()
        });
        let above = paths::ancestors(here)
            .filter(|path| self.initialiser(path).is_none())
            .filter_map(|path| self.module_in(path, name));
        let place = |module: &Module| match (module.directory, module.file) {
            (Some(directory), _) => tree.directory(directory).path.clone(),
            (None, file) => file.map(|file| tree.path(file)).unwrap_or_default(),
        };
        // A directory that merely has the name loses to a real package, as it does in Python.
        above
            .chain(anywhere.iter().cloned())
            .filter(|module| module.file != Some(from) || module.directory.is_some())
            .max_by_key(|module| {
                let path = place(module);
                (
                    module.file.is_some(),
                    paths::closeness(here, paths::parent(&path)),
                    std::cmp::Reverse((path.len(), path)),
                )
            })
    }

    pub(super) fn import(&self, from: FileId, level: u8, path: &str) -> Value {
        let (top, below) = path.split_once('.').unwrap_or((path, ""));
        let (start, mut rest) = match level.checked_sub(1) {
            None => (self.top_level(from, top), below),
            Some(up) => (
                paths::ancestors(&self.catalog.tree().directory_of(from).path)
                    .nth(up.into())
                    .and_then(|path| self.package(path)),
                path,
            ),
        };
        let Some(mut module) = start else {
            return if level == 0 {
                Value::native(vec![outside("", path, false)])
            } else {
                Value::Unknown
            };
        };
        while !rest.is_empty() {
            let (name, after) = rest.split_once('.').unwrap_or((rest, ""));
            let Some(inner) = self.submodule(&module, name) else {
                return Value::native(vec![outside(&module.dotted, rest, true)]);
            };
            (module, rest) = (inner, after);
        }
        Value::Module(module)
    }

    /// The module that a stub describes: the Python one of its name, or else an extension.
    pub(super) fn described(&self, stub: FileId) -> Value {
        let tree = self.catalog.tree();
        let (directory, name) = (tree.directory_of(stub).path.as_str(), &tree.file(stub).name);
        let stem = name.split('.').next().unwrap_or(name);
        if let Some(file) = tree.find(&paths::join(directory, &format!("{stem}.py"))) {
            return Value::Module(self.module_of(file));
        }
        let is_stub_package = |path: &&str| {
            let files = tree
                .find_directory(path)
                .map(|id| &tree.directory(id).files[..])
                .unwrap_or_default();
            self.initialiser(path).is_none()
                && files
                    .iter()
                    .map(|id| tree.file(*id))
                    .any(|file| file.name.starts_with("__init__.") && Language::is_stub(&file.name))
        };
        let stubs: Vec<&str> = paths::ancestors(directory).take_while(is_stub_package).collect();
        let parts: Vec<&str> = stubs
            .iter()
            .rev()
            .map(|path| paths::file_name(path))
            .chain(Some(stem).filter(|stem| *stem != "__init__"))
            .collect();
        let outer = stubs.last().map_or(directory, |path| paths::parent(path));
        let package = self.package(outer).filter(|package| package.file.is_some());
        Value::native(vec![outside(
            package.as_ref().map_or("", |package| &package.dotted),
            &parts.join("."),
            true,
        )])
    }
}
