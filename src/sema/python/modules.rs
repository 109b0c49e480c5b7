//! Finding a Python module from its dotted name, with no `sys.path`.

use super::native::NativePath;
use super::parts;
use crate::catalog::Memo;
use crate::model::{FileId, Key};
use crate::source::Language;
use crate::workspace::{DirId, Tree, paths};
use smol_str::SmolStr;
use std::cell::OnceCell;
use std::cmp::Reverse;
use std::rc::Rc;

/// A module of the workspace. One that code creates at run time has neither file nor directory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PyModule {
    pub file: Option<FileId>,
    pub directory: Option<DirId>,
    pub dotted: Rc<str>,
}

/// What an import finds.
pub enum Imported {
    Module(PyModule),
    Outside(NativePath),
    /// A relative import that leaves all packages.
    Lost,
}

impl Imported {
    fn outside(mut path: NativePath, from: FileId) -> Imported {
        path.importer = path.package.is_none().then_some(from);
        Imported::Outside(path)
    }
}

pub struct Modules<'a> {
    tree: &'a Tree,
    of_file: Memo<FileId, PyModule>,
    /// The top-level modules of each name, wherever they are.
    packages: Memo<String, Rc<[PyModule]>>,
    top_levels: Memo<(FileId, String), Option<PyModule>>,
    namespaces: Memo<DirId, bool>,
    inner: Memo<(DirId, SmolStr), Option<PyModule>>,
    cython_files: OnceCell<Vec<FileId>>,
    /// The files of the Python modules and packages of each name, wherever they are.
    by_name: Memo<String, Rc<[FileId]>>,
}

/// The names of directories that are, by custom, on `sys.path`.
const SOURCE_ROOTS: [&str; 3] = ["python", "src", "lib"];

fn stem(file_name: &str) -> &str {
    file_name.split('.').next().unwrap_or(file_name)
}

/// Whether a directory has `__init__.pyi` and no `__init__.py`.
pub fn is_stub_package(tree: &Tree, path: &str) -> bool {
    let Some(directory) = tree.find_directory(path) else { return false };
    let mut files = tree.directory(directory).files.iter().map(|id| tree.file(*id));
    tree.find_in(directory, "__init__.py").is_none()
        && files
            .any(|it| it.is_live() && stem(&it.name) == "__init__" && Language::is_stub(&it.name))
}

impl<'a> Modules<'a> {
    pub fn new(tree: &'a Tree) -> Modules<'a> {
        Modules {
            tree,
            of_file: Memo::default(),
            packages: Memo::default(),
            top_levels: Memo::default(),
            namespaces: Memo::default(),
            inner: Memo::default(),
            cython_files: OnceCell::new(),
            by_name: Memo::default(),
        }
    }

    fn initialiser(&self, directory: &str) -> Option<FileId> {
        let directory = self.tree.find_directory(directory)?;
        self.tree
            .find_in(directory, "__init__.py")
            .or_else(|| self.tree.find_in(directory, "__init__.pyx"))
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

    fn package(&self, directory: &str) -> Option<PyModule> {
        Some(PyModule {
            directory: Some(self.tree.find_directory(directory)?),
            file: self.initialiser(directory),
            dotted: self.dotted(paths::parent(directory), paths::file_name(directory)),
        })
    }

    pub fn of(&self, file: FileId) -> PyModule {
        self.of_file.get(&file, || {
            let directory = &self.tree.directory_of(file).path;
            let name = &self.tree.file(file).name;
            if matches!(name.as_str(), "__init__.py" | "__init__.pyx")
                && let Some(package) = self.package(directory)
            {
                return package;
            }
            PyModule {
                file: Some(file),
                directory: None,
                dotted: self.dotted(directory, stem(name)),
            }
        })
    }

    /// Whether a directory without `__init__.py` holds Python code, directly or in a package.
    fn is_namespace(&self, directory: DirId) -> bool {
        self.namespaces.get(&directory, || {
            let listing = self.tree.directory(directory);
            let mut files = listing.files.iter().map(|id| self.tree.file(*id));
            let is_inner_package = |path: &str| {
                path.starts_with(&listing.path)
                    && paths::parent(path) == listing.path
                    && self.initialiser(path).is_some()
            };
            files.any(|file| {
                file.is_live() && (file.name.ends_with(".py") || file.language.is_cython())
            }) || self.tree.directories.iter().any(|inner| is_inner_package(&inner.path))
        })
    }

    /// The file of a module, from its path without an extension.
    fn source(&self, stem: &str) -> Option<FileId> {
        let compiled = |extension: &&str| parts::find(self.tree, &[stem, extension].concat());
        let python = self.tree.find(&[stem, ".py"].concat());
        if python.is_some() || self.cython_files().is_empty() {
            return python;
        }
        [".pyx", ".pxd"].iter().find_map(compiled)
    }

    fn cython_files(&self) -> &[FileId] {
        let is_cython = |file: &FileId| self.tree.file(*file).language.is_cython();
        self.cython_files.get_or_init(|| self.tree.live().filter(is_cython).collect())
    }

    /// The Cython sources that are in no package, so that the build may put them into any.
    pub fn loose_cython_files(&self) -> impl Iterator<Item = FileId> {
        self.cython_files().iter().copied().filter(|file| {
            self.tree.file(*file).name.contains(".pyx")
                && self.initialiser(&self.tree.directory_of(*file).path).is_none()
        })
    }

    /// The one of those that has a name, if there is only one.
    pub fn built_elsewhere(&self, name: &str) -> Option<PyModule> {
        let is_named = |file: &FileId| stem(&self.tree.file(*file).name) == name;
        self.cython_files().iter().copied().find(is_named)?;
        let mut found = self.loose_cython_files().filter(is_named);
        let first = found.next()?;
        found.next().is_none().then(|| self.of(first))
    }

    /// The Python module that a build copies to `path`, below a package of the workspace that lacks its
    /// directory: `wrappers.py` for `capi.wrappers`. A private name is rather an extension's.
    fn relocated(&self, package: &PyModule, path: &str) -> Option<PyModule> {
        let (between, name) = path.rsplit_once('.')?;
        if path.split('.').any(|part| part.starts_with('_')) {
            return None;
        }
        let all = self.by_name.get(name, || {
            let file_name = format!("{name}.py");
            let files = self.tree.live().filter(|file| self.tree.file(*file).name == file_name);
            let packages =
                self.tree.directories_named(name).filter_map(|it| self.initialiser(&it.path));
            files.chain(packages).collect()
        });
        // A plain word such as `api` needs the directory around it too.
        let end = format!("/{}/{name}", Key::last_name(between));
        let is_placed = |file: &FileId| {
            let path = self.tree.path(*file);
            path.trim_end_matches(".py").trim_end_matches("/__init__").ends_with(&end)
        };
        let is_near = |file: &FileId| {
            let home = &self.tree.directory(package.directory?).path;
            paths::below(home, &self.tree.path(*file)).map(|_| ())
        };
        let mut found = all.iter().filter(|it| is_placed(it) || is_near(it).is_some());
        let first = found.next()?;
        found.next().is_none().then(|| self.of(*first))
    }

    /// The module `name` in a directory. A directory of stubs is none: it describes an extension.
    fn module_in(&self, directory: &str, name: &str) -> Option<PyModule> {
        let inner = paths::join(directory, name);
        let package = self.package(&inner);
        if package.as_ref().is_some_and(|package| package.file.is_some()) {
            return package;
        }
        if let Some(file) = self.source(&inner) {
            return Some(self.of(file));
        }
        // A directory such as `kiln/python` is a package, but not under that name: it is installed as `kiln`.
        let file =
            SOURCE_ROOTS.iter().find_map(|root| self.initialiser(&paths::join(&inner, root)));
        let package =
            package.filter(|package| package.directory.is_some_and(|id| self.is_namespace(id)))?;
        Some(PyModule { file: file.filter(|_| self.initialiser(directory).is_none()), ..package })
    }

    pub fn submodule(&self, module: &PyModule, name: &str) -> Option<PyModule> {
        let directory = module.directory?;
        let of_file =
            module.file.map(|file| self.tree.file(file).directory).filter(|it| *it != directory);
        let mut directories = of_file.into_iter().chain([directory]);
        let find_in = |it: DirId| {
            self.inner
                .get(&(it, name.into()), || self.module_in(&self.tree.directory(it).path, name))
        };
        let inner = directories.find_map(find_in)?;
        Some(PyModule { dotted: format!("{}.{name}", module.dotted).into(), ..inner })
    }

    /// The packages called `name` that are in no other, and the modules in source roots.
    fn top_levels_named(&self, name: &str) -> Rc<[PyModule]> {
        self.packages.get(name, || {
            let named = |name| self.tree.directories_named(name).map(|it| it.path.as_str());
            let packages = named(name).filter(|path| self.initialiser(path).is_some());
            let places =
                packages.map(paths::parent).chain(SOURCE_ROOTS.into_iter().flat_map(named));
            let outermost = places.filter(|path| self.initialiser(path).is_none());
            outermost.filter_map(|path| self.module_in(path, name)).collect()
        })
    }

    /// The module that `import name` finds from `from`: one in a directory above it that is no
    /// package, else the nearest package of that name.
    fn top_level(&self, from: FileId, name: &str) -> Option<PyModule> {
        self.top_levels.get(&(from, name.to_owned()), || {
            let here = &self.tree.directory_of(from).path;
            let above = paths::ancestors(here).filter(|path| self.initialiser(path).is_none());
            let mut found: Vec<PyModule> =
                above.filter_map(|path| self.module_in(path, name)).collect();
            found.extend_from_slice(&self.top_levels_named(name));
            // `import json` in a file called `json.py` means another module.
            found.retain(|module| module.file != Some(from) || module.directory.is_some());
            // The docs may have a mock of an extension, which is for them alone.
            found.retain(|module| {
                let home = self.home(module).map_or("", |it| &self.tree.directory(it).path);
                let mut docs = paths::ancestors(home)
                    .filter(|it| matches!(paths::file_name(it), "doc" | "docs"));
                docs.all(|docs| paths::ancestors(here).any(|it| it == docs))
            });
            found.into_iter().max_by_key(|module| {
                let path = match (module.directory, module.file) {
                    (Some(directory), _) => self.tree.directory(directory).path.clone(),
                    (None, file) => file.map(|file| self.tree.path(file)).unwrap_or_default(),
                };
                // A directory that merely has the name loses to a real package, as it does in
                // Python.
                let is_real = module.file.is_some();
                (is_real, paths::closeness(here, paths::parent(&path)), Reverse((path.len(), path)))
            })
        })
    }

    /// The module `path`, after `level` leading dots, as `from` sees it.
    pub fn import(&self, from: FileId, level: usize, path: &str) -> Imported {
        // Cython's pure mode spells `cimport` so.
        let path = path.strip_prefix("cython.cimports.").unwrap_or(path);
        let (mut module, mut rest) = match level.checked_sub(1) {
            None => {
                let (top, below) = path.split_once('.').unwrap_or((path, ""));
                match self.top_level(from, top).or_else(|| self.built_elsewhere(top)) {
                    Some(module) => (module, below),
                    None => return Imported::outside(NativePath::below("", path, None), from),
                }
            }
            Some(up) => {
                let directory = paths::ancestors(&self.tree.directory_of(from).path).nth(up);
                if let Some(stubs) = directory.filter(|it| is_stub_package(self.tree, it)) {
                    return self.described_in(stubs, path, from);
                }
                match directory.and_then(|directory| self.package(directory)) {
                    Some(package) => (package, path),
                    None => return Imported::Lost,
                }
            }
        };
        while !rest.is_empty() {
            let (name, after) = rest.split_once('.').unwrap_or((rest, ""));
            let Some(inner) = self.submodule(&module, name).or_else(|| self.built_elsewhere(name))
            else {
                if let Some(deep) = self
                    .below_plain_directories(&module, rest)
                    .or_else(|| self.relocated(&module, rest))
                {
                    return Imported::Module(deep);
                }
                // A directory that merely has the name is no sign that the package is the tree's.
                let is_own = level > 0 || module.file.is_some();
                let home = if is_own { self.home(&module) } else { None };
                return Imported::outside(NativePath::below(&module.dotted, rest, home), from);
            };
            (module, rest) = (inner, after);
        }
        Imported::Module(module)
    }

    /// The module `a.b.c` below a package, where `a` has no Python code of its own. Such a directory
    /// counts as a package only if the whole path leads to a module.
    fn below_plain_directories(&self, package: &PyModule, path: &str) -> Option<PyModule> {
        let (between, name) = path.rsplit_once('.')?;
        let start = &self.tree.directory(package.directory?).path;
        let module = self.module_in(&paths::join(start, &between.replace('.', "/")), name)?;
        Some(PyModule { dotted: format!("{}.{path}", package.dotted).into(), ..module })
    }

    /// The directory that a module is, or is in.
    pub fn home(&self, module: &PyModule) -> Option<DirId> {
        module.directory.or(module.file.map(|file| self.tree.file(file).directory))
    }

    /// The module that a stub describes: the Python one of its name, or else an extension.
    pub fn described(&self, stub: FileId) -> Imported {
        let directory = self.tree.directory_of(stub).path.as_str();
        let name = stem(&self.tree.file(stub).name);
        if let Some(file) = self.source(&paths::join(directory, name)) {
            return Imported::Module(self.of(file));
        }
        if let Some(module) = self.built_elsewhere(name) {
            return Imported::Module(module);
        }
        self.described_in(directory, if name == "__init__" { "" } else { name }, stub)
    }

    /// The extension module that the stubs in a directory describe, or the one below it that `rest` names.
    fn described_in(&self, directory: &str, rest: &str, stub: FileId) -> Imported {
        let stubs: Vec<&str> = paths::ancestors(directory)
            .take_while(|path| is_stub_package(self.tree, path))
            .collect();
        let mut parts: Vec<&str> = stubs.iter().rev().map(|path| paths::file_name(path)).collect();
        parts.extend((!rest.is_empty()).then_some(rest));
        let outer = stubs.last().map_or(directory, |path| paths::parent(path));
        let package = self.package(outer).filter(|package| package.file.is_some());
        let dotted = package.as_ref().map_or("", |package| &package.dotted);
        Imported::Outside(NativePath::below(
            dotted,
            &parts.join("."),
            Some(self.tree.file(stub).directory),
        ))
    }
}
