//! The files of a Cython module: its `.pyx`, the `.pxd` of the same name, and what those include.

use crate::catalog::{Catalog, Memo};
use crate::model::{FileId, Tag};
use crate::source::Language;
use crate::workspace::{Tree, paths};
use std::rc::Rc;

/// What may follow the name of a file that the build fills in.
const TEMPLATES: [&str; 2] = [".in", ".tp"];

/// The file of a path, or the template that it is made from: `pots.pyx.in` or `pots.templ.pyx` for
/// `pots.pyx`. No module has a dot in its own name, so any word may stand between.
pub fn find(tree: &Tree, path: &str) -> Option<FileId> {
    tree.find(path).or_else(|| {
        let files = &tree.directory(tree.find_directory(paths::parent(path))?).files;
        let is_it = |file: &&FileId| {
            let file = tree.file(**file);
            file.is_live()
                && file.language.is_cython()
                && built_name(&file.name) == paths::file_name(path)
        };
        files.iter().find(is_it).copied()
    })
}

/// The name that the build gives a file.
fn built_name(name: &str) -> String {
    let name = TEMPLATES.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    match name.split('.').collect::<Vec<_>>()[..] {
        [stem, _, extension @ ("pyx" | "pxd")] => format!("{stem}.{extension}"),
        _ => name.to_owned(),
    }
}

pub struct Parts<'a> {
    catalog: &'a dyn Catalog,
    parts: Memo<FileId, Rc<[FileId]>>,
    mains: Memo<FileId, Rc<[FileId]>>,
}

impl<'a> Parts<'a> {
    pub fn new(catalog: &'a dyn Catalog) -> Parts<'a> {
        Parts { catalog, parts: Memo::default(), mains: Memo::default() }
    }

    /// The file of the same name with another extension.
    fn sibling(&self, file: FileId, extension: &str) -> Option<FileId> {
        let tree = self.catalog.tree();
        let name = built_name(&tree.file(file).name);
        let (stem, _) = name.rsplit_once('.')?;
        find(tree, &paths::join(&tree.directory_of(file).path, &format!("{stem}.{extension}")))
    }

    /// The include path is not known, so each directory above the file may be on it.
    fn included(&self, file: FileId) -> Vec<FileId> {
        let tree = self.catalog.tree();
        let resolve = |written: &String| {
            let mut above = paths::ancestors(&tree.directory_of(file).path);
            above.find_map(|directory| find(tree, &paths::join_tidy(directory, written)))
        };
        self.catalog.facts(file).python.includes.iter().filter_map(resolve).collect()
    }

    /// A module's files, with `main` first. A package's `__init__.py` may have a `.pxd` too.
    pub fn parts(&self, main: FileId) -> Rc<[FileId]> {
        self.parts.get(&main, || {
            let main_file = self.catalog.tree().file(main);
            let mut parts = vec![main];
            if main_file.language.is_cython() || main_file.name == "__init__.py" {
                parts.extend(self.sibling(main, "pxd").filter(|header| *header != main));
            }
            let mut done = 0;
            while done < parts.len() {
                self.catalog.read_all(&parts[done..]);
                for number in std::mem::replace(&mut done, parts.len())..parts.len() {
                    for file in self.included(parts[number]) {
                        if !parts.contains(&file) {
                            parts.push(file);
                        }
                    }
                }
            }
            parts.into()
        })
    }

    /// The main files of the modules that a file is a part of. It may be its own.
    pub fn mains(&self, file: FileId) -> Rc<[FileId]> {
        self.mains.get(&file, || {
            let tree = self.catalog.tree();
            let mut mains = Vec::new();
            let mut pending = vec![file];
            let mut seen = vec![file];
            while let Some(part) = pending.pop() {
                let name = &built_name(&tree.file(part).name);
                let mut outer = Vec::new();
                if Language::is_cython_header(name) {
                    outer.extend(self.sibling(part, "pyx"));
                } else if name.ends_with(".pxi") {
                    outer = self.catalog.mentioning(&[Tag::Included.of(name)]);
                    outer.retain(|includer| self.included(*includer).contains(&part));
                }
                if outer.is_empty() {
                    mains.push(part);
                }
                outer.retain(|file| !seen.contains(file));
                seen.extend(&outer);
                pending.extend(outer);
            }
            if mains.is_empty() { [file].into() } else { mains.into() }
        })
    }
}
