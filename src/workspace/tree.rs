//! The table of files and directories.
//!
//! Entries are added and marked as gone, but never renumbered, so that an id stays valid for as
//! long as an index lives. Nothing may depend on the order of ids.

use super::paths;
use super::platform::Stamp;
use crate::model::FileId;
use crate::source::Language;
use bincode::{Decode, Encode};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct DirId(pub u32);

#[derive(Clone, Debug, Encode, Decode)]
pub struct Directory {
    pub path: String,
    /// Absent when a change to the directory could have left it the same.
    pub stamp: Option<Stamp>,
    /// The last walk went through it.
    pub walked: bool,
    pub in_submodule: bool,
    /// Sorted by name, with those that are gone.
    pub files: Vec<FileId>,
}

#[derive(Clone, Debug, Encode, Decode)]
pub struct TreeFile {
    pub directory: DirId,
    pub name: String,
    pub language: Language,
    /// The last walk found it.
    pub walked: bool,
    /// The request names it, though it may be ignored, outside the roots, or not saved yet.
    pub named: bool,
}

impl TreeFile {
    pub fn is_live(&self) -> bool {
        self.walked || self.named
    }
}

#[derive(Default)]
pub struct Tree {
    pub directories: Vec<Directory>,
    pub files: Vec<TreeFile>,
    by_path: OnceLock<FxHashMap<String, DirId>>,
    by_name: OnceLock<FxHashMap<String, Vec<FileId>>>,
    directories_by_name: OnceLock<FxHashMap<String, Vec<DirId>>>,
}

impl Tree {
    pub fn new(directories: Vec<Directory>, files: Vec<TreeFile>) -> Tree {
        Tree { directories, files, ..Tree::default() }
    }

    /// A tree of just what the last walk found, and the id that each of its files has here.
    pub fn walked_part(&self) -> (Tree, Vec<FileId>) {
        let mut part = Tree::default();
        let mut ids = Vec::new();
        for (directory, id) in self.directories.iter().filter(|it| it.walked).zip(0..) {
            let mut files = Vec::new();
            for &file in directory.files.iter().filter(|file| self.file(**file).walked) {
                files.push(FileId(ids.len() as u32));
                ids.push(file);
                part.files.push(TreeFile { directory: DirId(id), ..self.file(file).clone() });
            }
            part.directories.push(Directory { path: directory.path.clone(), files, ..*directory });
        }
        (part, ids)
    }

    pub fn file(&self, id: FileId) -> &TreeFile {
        &self.files[id.0 as usize]
    }

    pub fn directory(&self, id: DirId) -> &Directory {
        &self.directories[id.0 as usize]
    }

    pub fn directory_of(&self, id: FileId) -> &Directory {
        self.directory(self.file(id).directory)
    }

    pub fn path(&self, id: FileId) -> String {
        paths::join(&self.directory_of(id).path, &self.file(id).name)
    }

    /// Orders files by their paths.
    pub fn order(&self, id: FileId) -> (&str, &str) {
        (&self.directory_of(id).path, &self.file(id).name)
    }

    pub fn live(&self) -> impl Iterator<Item = FileId> + '_ {
        (0..self.files.len() as u32).map(FileId).filter(|id| self.file(*id).is_live())
    }

    pub fn find_directory(&self, path: &str) -> Option<DirId> {
        let number = || {
            self.directories
                .iter()
                .zip(0..)
                .map(|(directory, id)| (directory.path.clone(), DirId(id)))
                .collect()
        };
        self.by_path.get_or_init(number).get(path).copied()
    }

    /// The directories of the last walk whose paths end in a name.
    pub fn directories_named(&self, name: &str) -> impl Iterator<Item = &Directory> + use<'_> {
        let by_name = self.directories_by_name.get_or_init(|| {
            let mut by_name = FxHashMap::<String, Vec<DirId>>::default();
            for (directory, id) in self.directories.iter().zip(0..) {
                let name = paths::file_name(&directory.path).to_owned();
                by_name.entry(name).or_default().push(DirId(id));
            }
            by_name
        });
        let all = by_name.get(name).into_iter().flatten().map(|id| self.directory(*id));
        all.filter(|directory| directory.walked)
    }

    fn position(&self, directory: DirId, name: &str) -> Result<usize, usize> {
        self.directory(directory)
            .files
            .binary_search_by(|id| self.file(*id).name.as_str().cmp(name))
    }

    pub fn find_in(&self, directory: DirId, name: &str) -> Option<FileId> {
        let id = self.directory(directory).files[self.position(directory, name).ok()?];
        self.file(id).is_live().then_some(id)
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.find_in(self.find_directory(paths::parent(path))?, paths::file_name(path))
    }

    /// The id of a directory, which is added if it is new.
    pub fn add_directory(&mut self, path: &str) -> DirId {
        if let Some(id) = self.find_directory(path) {
            return id;
        }
        let id = DirId(self.directories.len() as u32);
        self.directories_by_name.take();
        if let Some(by_path) = self.by_path.get_mut() {
            by_path.insert(path.to_owned(), id);
        }
        self.directories.push(Directory {
            path: path.to_owned(),
            stamp: None,
            walked: false,
            in_submodule: false,
            files: Vec::new(),
        });
        id
    }

    /// The id of a file, which is added, as neither walked nor named, if it is new.
    pub fn add_file(&mut self, directory: DirId, name: String, language: Language) -> FileId {
        // A walk adds files in order, which needs no search.
        let last = self.directory(directory).files.last();
        let is_next = last.is_none_or(|last| self.file(*last).name < name);
        let position = if is_next {
            Err(self.directory(directory).files.len())
        } else {
            self.position(directory, &name)
        };
        match position {
            Ok(position) => self.directory(directory).files[position],
            Err(position) => {
                let id = FileId(self.files.len() as u32);
                self.files.push(TreeFile {
                    directory,
                    name,
                    language,
                    walked: false,
                    named: false,
                });
                self.directories[directory.0 as usize].files.insert(position, id);
                self.by_name.take();
                id
            }
        }
    }

    /// The file that `#include "written"` in `from` means. With no build there is no include path,
    /// so it is the file beside `from`, else the nearest one whose path ends as written.
    pub fn find_include(&self, from: FileId, written: &str) -> Option<FileId> {
        let directory = &self.directory_of(from).path;
        if let Some(beside) = self.find(&paths::join_tidy(directory, written))
            && beside != from
        {
            return Some(beside);
        }
        let namesakes = self.includable_named(paths::file_name(written)).iter().copied();
        let candidates = namesakes.filter(|&id| {
            id != from
                && self.file(id).is_live()
                && ends_as_written(&self.directory_of(id).path, written)
        });
        // Of two that are equally near, the shorter path wins, and then the first in order.
        candidates.max_by_key(|&id| {
            let path = &self.directory_of(id).path;
            (paths::closeness(directory, path), Reverse((path.len(), path)))
        })
    }

    /// With those that are gone.
    fn includable_named(&self, name: &str) -> &[FileId] {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = FxHashMap::<String, Vec<FileId>>::default();
            for (file, id) in self.files.iter().zip(0..) {
                if matches!(file.language, Language::Cpp | Language::Swig | Language::TableGen) {
                    by_name.entry(file.name.clone()).or_default().push(FileId(id));
                }
            }
            by_name
        });
        by_name.get(name).map_or(&[], Vec::as_slice)
    }
}

/// As `/src/include/tvm/ir` fits `#include "../tvm/ir/op.h"`. Any directory fits a bare name.
fn ends_as_written(directory: &str, written: &str) -> bool {
    let Some((inner, _name)) = written.trim_start_matches(['.', '/']).rsplit_once('/') else {
        return true;
    };
    paths::ends_with(directory, inner)
}
