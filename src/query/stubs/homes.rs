//! The name by which Python imports an extension module, and the directory that the name starts in.
//!
//! `PYBIND11_MODULE(_C, m)` does not say that the module is `kiln._C`. A build file may, and else an import does.

use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::python::Node;
use crate::model::{FileId, Tag};
use crate::sema::python::{NativePath, NativeRef};
use crate::sema::{Sema, Stage};
use crate::source::{Family, Language};
use crate::workspace::paths;
use std::cmp::Reverse;

/// Python files in which an import of a module is looked for, the nearest first.
const IMPORTERS: usize = 24;

/// The paths by which a file imports the module of a name that the file `module` declares.
fn imports_in(
    sema: &Sema,
    index: &Index,
    file: FileId,
    name: &str,
    module: FileId,
) -> Vec<NativePath> {
    let python = sema.resolver.python(Stage::Source);
    let source = index.source(file);
    let mut found = Vec::new();
    for (_, node) in
        index.facts(file).python.imports.iter().filter(|(span, _)| span.of(&source.text) == name)
    {
        let value = python.evaluate(file, *node);
        for path in
            value.native_refs().filter_map(NativeRef::as_path).filter(|it| it.name() == name)
        {
            let meant = sema.exports.imported_modules(file, path);
            if meant.iter().any(|it| it.key.container.module.is_none_or(|it| it == module)) {
                found.push(path.clone());
            }
        }
    }
    found
}

/// `kiln._C` for the module `_C` that the file `module` declares.
pub fn import_path(sema: &Sema, index: &Index, name: &str, module: FileId) -> String {
    let is_it =
        |target: &String| target.strip_suffix(name).is_some_and(|outer| outer.ends_with('.'));
    if let Some(built) = sema.exports.target_names(module).into_iter().find(is_it) {
        return built;
    }
    let tree = index.tree();
    let mut files = (index as &dyn Catalog).candidates(&[Tag::Use.of(name)]);
    files.retain(|it| {
        index.language(*it) == Language::Python && !Language::is_stub(&tree.file(*it).name)
    });
    let closeness =
        |file| paths::closeness(&tree.directory_of(file).path, &tree.directory_of(module).path);
    files.sort_by_key(|it| {
        (
            index.is_test(*it),
            tree.file(*it).name != "__init__.py",
            Reverse(closeness(*it)),
            tree.order(*it),
        )
    });
    let mut outside = None;
    for file in files.into_iter().take(IMPORTERS) {
        for path in imports_in(sema, index, file, name, module) {
            if !path.python_part().is_empty() {
                return path.dotted.to_string();
            }
            outside.get_or_insert(path.dotted.to_string());
        }
    }
    described_in_package(sema, index, name, module).or(outside).unwrap_or_else(|| name.to_owned())
}

/// `kiln._C`, if the package `kiln` holds the module's file, and has `_C.pyi` or a directory `_C` of stubs.
fn described_in_package(sema: &Sema, index: &Index, name: &str, module: FileId) -> Option<String> {
    let tree = index.tree();
    let package_of = |stub: FileId| {
        let directory = tree.directory_of(stub).path.as_str();
        let package = match tree.file(stub).name.split('.').next()? {
            "__init__" if paths::file_name(directory) == name => paths::parent(directory),
            stem if stem == name => directory,
            _ => return None,
        };
        paths::below(package, &tree.path(module))?;
        tree.find(&paths::join(package, "__init__.py"))
    };
    let package =
        tree.live().filter(|it| Language::is_stub(&tree.file(*it).name)).find_map(package_of)?;
    Some(format!("{}.{name}", sema.python().module_name(package)))
}

/// The directory that holds the outermost package of a module, which the file `near` declares. Without
/// such a package, it is the root.
pub fn directory(index: &Index, dotted: &str, near: FileId) -> String {
    let tree = index.tree();
    let root = &index.project.workspace.roots[0].path;
    let beside = &tree.directory_of(near).path;
    let Some((packages, _)) = dotted.rsplit_once('.') else {
        return match &*tree.file(near).name {
            "__init__.py" | "__init__.pyx" => paths::parent(beside).to_owned(),
            _ if index.language(near).is_in(Family::Python) => beside.clone(),
            _ => root.clone(),
        };
    };
    let ending = format!("/{}", packages.replace('.', "/"));
    let has_python =
        |files: &[FileId]| files.iter().any(|it| index.language(*it) == Language::Python);
    let candidates =
        tree.directories.iter().filter(|it| it.path.ends_with(&ending) && has_python(&it.files));
    let nearest = candidates
        .min_by_key(|it| (Reverse(paths::closeness(&it.path, beside)), it.path.len(), &it.path));
    nearest.map_or(root.as_str(), |it| &it.path[..it.path.len() - ending.len()]).to_owned()
}

/// Whether a Python file has names of its own, which a stub of what fills it would hide.
pub fn has_own_names(index: &Index, file: FileId) -> bool {
    if index.language(file) != Language::Python {
        return false;
    }
    let facts = index.facts(file);
    let module = &facts.python;
    // A package imports for its users' sake, and another module for its own.
    let is_package = index.tree().file(file).name == "__init__.py";
    let is_incidental = |node| match module.node(node) {
        Node::Attribute(from, _) => match module.node(from) {
            Node::Import { path, .. } => !is_package || facts.names[path].is_empty(),
            _ => false,
        },
        other => {
            matches!(other, Node::Import { .. } | Node::Plain | Node::Standard(_) | Node::Nothing)
        }
    };
    (is_package && !module.stars.is_empty())
        || !module.globals.iter().all(|(_, node)| is_incidental(*node))
}
