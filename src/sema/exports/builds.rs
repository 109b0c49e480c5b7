//! The names that build files give to the module of a source file.

use super::Exports;
use crate::model::{BuildTarget, FileId, Handle, Needle, SourcePattern, Tag};
use crate::source::Language;
use crate::workspace::paths;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::rc::Rc;

/// How surely a pattern in a build file means a source file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum PatternFit {
    /// It is the end of the file's path.
    End,
    /// It is the path from the build file's directory.
    Whole,
}

impl Exports<'_> {
    /// The dotted names of the targets that a file is a source of.
    pub fn target_names(&self, file: FileId) -> Rc<[String]> {
        self.memos.target_names.get(&file, || {
            let tree = self.catalog.tree();
            let mut builders = self.catalog.mentioning(&[Tag::Target.of("")]);
            let above = paths::ancestors(&tree.directory_of(file).path);
            builders.extend(above.filter_map(|path| tree.find(&paths::join(path, "setup.py"))));
            let names = self.names_in(&builders, file);
            if !names.is_empty() || self.catalog.language(file) != Language::Cpp {
                return names.into();
            }
            // Any other Python file may compile it too, but finding those takes a search.
            self.names_in(&self.catalog.mentioning(&[self.builder_needle(file)]), file).into()
        })
    }

    /// The names of the modules that entry points in C++ declare.
    pub fn declared_modules(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        let files = self.catalog.mentioning(&[Tag::Entry.of("")]);
        let builders = files.iter().map(|file| self.builder_needle(*file));
        self.catalog.expect(&builders.chain(self.python.usual_needles()).collect::<Vec<_>>());
        for file in files {
            let facts = self.catalog.facts(file);
            for root in FxHashSet::from_iter(facts.entry_points()) {
                let holders = self.holders_of(file, &Handle::of(root.clone()));
                names.extend(holders.into_iter().map(|holder| holder.dotted));
            }
        }
        names
    }

    /// What finds the Python files that may name a source file.
    pub fn builder_needle(&self, file: FileId) -> Needle {
        let (_, extension) =
            self.catalog.tree().file(file).name.rsplit_once('.').unwrap_or_default();
        Tag::Text.of(extension)
    }

    fn targets_of(&self, builder: FileId) -> Rc<[BuildTarget]> {
        self.memos.targets.get(&builder, || match self.catalog.language(builder) {
            Language::Python => self.python.targets_in(builder).into(),
            _ => self.catalog.facts(builder).targets[..].into(),
        })
    }

    fn names_in(&self, builders: &[FileId], file: FileId) -> Vec<String> {
        let path = self.catalog.tree().path(file);
        let mut found = Vec::new();
        for &builder in builders {
            for target in self.targets_of(builder).iter() {
                let fits =
                    target.sources.iter().filter_map(|it| self.fit(builder, it, file, &path));
                found.extend(fits.max().map(|fit| (fit, target.name.clone())));
            }
        }
        let best = found.iter().map(|(fit, _)| *fit).max();
        found.retain(|(fit, _)| Some(*fit) == best);
        let mut names: Vec<String> = found.into_iter().map(|(_, name)| name).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn fit(
        &self,
        builder: FileId,
        pattern: &SourcePattern,
        file: FileId,
        path: &str,
    ) -> Option<PatternFit> {
        let tree = self.catalog.tree();
        if !pattern.is_end_of(path) {
            return None;
        }
        let relative = paths::below(&tree.directory_of(builder).path, path);
        if relative.is_some_and(|relative| pattern.is_all_of(relative)) {
            return Some(PatternFit::Whole);
        }
        let is_meant = match pattern.literal() {
            // Of several files whose paths end so, the nearest is meant, as for an `#include`.
            Some(written) => tree.find_include(builder, &written) == Some(file),
            None => relative.is_some() && (pattern.has_directory() || !pattern.is_any_name()),
        };
        is_meant.then_some(PatternFit::End)
    }
}
