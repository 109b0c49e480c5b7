//! The names that build files give to the module of a source file.

use super::Exports;
use crate::model::{BuildTarget, FileId, Handle, Needle, SourcePattern, Tag};
use crate::sema::keep_best;
use crate::source::Language;
use crate::workspace::{DirId, paths};
use rustc_hash::{FxHashMap, FxHashSet};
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

/// The Python files that name source files of one extension.
#[derive(Default)]
pub(super) struct Scripts {
    /// By each directory that their sources lie in.
    by_directory: FxHashMap<DirId, Vec<FileId>>,
    /// Those whose sources may lie anywhere.
    open: Vec<FileId>,
}

impl Exports<'_> {
    /// The dotted names of the targets that a file is a source of.
    pub fn target_names(&self, file: FileId) -> Vec<String> {
        self.targets_with(file).iter().map(|target| target.name.clone()).collect()
    }

    /// What each build of a file makes of the macro that names its module: the value that it gives the
    /// macro, or else its target's name.
    pub(super) fn values_of(&self, file: FileId, name_macro: &str) -> Vec<String> {
        let value = |target: &BuildTarget| {
            let defined = target.definitions.iter().rfind(|(name, _)| name == name_macro);
            defined.map_or(&target.name, |(_, value)| value).clone()
        };
        let mut values: Vec<String> = self.targets_with(file).iter().map(value).collect();
        values.sort_unstable();
        values.dedup();
        values
    }

    pub(super) fn targets_with(&self, file: FileId) -> Rc<[BuildTarget]> {
        self.memos.built_into.get(&file, || {
            let tree = self.catalog.tree();
            let above = paths::ancestors(&tree.directory_of(file).path);
            let scripts: Vec<FileId> =
                above.filter_map(|path| tree.find(&paths::join(path, "setup.py"))).collect();
            let found = self.best_of(self.python.stated_targets(), &scripts, file);
            if !found.is_empty() || self.catalog.language(file) != Language::Cpp {
                return found.into();
            }
            // Any other Python file may compile it too, but finding those takes a search.
            self.best_of(&[], &self.scripts_for(file), file).into()
        })
    }

    /// At least the Python files that list a source file, in the order of their paths.
    fn scripts_for(&self, file: FileId) -> Vec<FileId> {
        let tree = self.catalog.tree();
        let needle = self.builder_needle(file);
        let all = self.memos.scripts.get(&needle, || {
            let mut all = Scripts::default();
            for script in self.catalog.mentioning(std::slice::from_ref(&needle)) {
                let Some(listed) = self.directories_listed_by(script) else {
                    all.open.push(script);
                    continue;
                };
                for directory in listed {
                    all.by_directory.entry(directory).or_default().push(script);
                }
            }
            Rc::new(all)
        });
        let mut scripts = all.open.clone();
        scripts.extend(all.by_directory.get(&tree.file(file).directory).into_iter().flatten());
        scripts.sort_unstable_by_key(|script| tree.order(*script));
        scripts
    }

    /// Where the sources of a Python file's targets lie. Nothing, unless each is a path that leads to a file.
    fn directories_listed_by(&self, script: FileId) -> Option<FxHashSet<DirId>> {
        let tree = self.catalog.tree();
        let mut directories = FxHashSet::from_iter([tree.file(script).directory]);
        for pattern in self.targets_of_script(script).iter().flat_map(|target| &target.sources) {
            let written = pattern.literal().filter(|_| !pattern.is_absolute)?;
            directories.insert(tree.file(tree.find_include(script, &written)?).directory);
        }
        Some(directories)
    }

    fn targets_of_script(&self, script: FileId) -> Rc<[BuildTarget]> {
        self.memos.targets.get(&script, || self.python.targets_in(script).into())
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
        Tag::SourceName.of(extension)
    }

    /// The targets that list a file most surely, among some and those of some Python `scripts`.
    fn best_of(
        &self,
        stated: &[(FileId, BuildTarget)],
        scripts: &[FileId],
        file: FileId,
    ) -> Vec<BuildTarget> {
        let path = self.catalog.tree().path(file);
        let mut found = Vec::new();
        let mut try_target = |builder: FileId, target: &BuildTarget| {
            let fits =
                target.sources.iter().filter_map(|it| self.fit_or_copy(builder, it, file, &path));
            let fit = fits.max().or_else(|| self.fit_beside_others(builder, target, &path));
            found.extend(fit.map(|fit| (fit, target.clone())));
        };
        stated.iter().for_each(|(builder, target)| try_target(*builder, target));
        for &script in scripts {
            self.targets_of_script(script).iter().for_each(|target| try_target(script, target));
        }
        keep_best(&mut found, |(fit, _)| *fit);
        found.into_iter().map(|(_, target)| target).collect()
    }

    /// In `[root / "pot.cc"] + walk(root / "ops")`, the file `pot.cc` shows where `root` is.
    fn fit_beside_others(
        &self,
        builder: FileId,
        target: &BuildTarget,
        path: &str,
    ) -> Option<PatternFit> {
        let tree = self.catalog.tree();
        let is_open =
            |it: &&SourcePattern| it.literal().is_none() && !it.is_absolute && it.has_directory();
        let pattern = target.sources.iter().filter(is_open).find(|it| it.is_end_of(path))?;
        let others =
            target.sources.iter().filter_map(|it| tree.find_include(builder, &it.literal()?));
        let mut relative =
            others.filter_map(|other| paths::below(&tree.directory_of(other).path, path));
        relative.any(|it| pattern.is_all_of(it)).then_some(PatternFit::End)
    }

    /// A build may list `api.cu`, which it copies from `api.cpp` since no file has that name.
    fn fit_or_copy(
        &self,
        builder: FileId,
        pattern: &SourcePattern,
        file: FileId,
        path: &str,
    ) -> Option<PatternFit> {
        self.fit(builder, pattern, file, path).or_else(|| {
            let (stem, extension) = path.rsplit_once('.')?;
            let (_, listed) = pattern.file_name().rsplit_once('.')?;
            let original =
                pattern.before_copy(extension).filter(|_| pattern.literal().is_some())?;
            let fit = self.fit(builder, &original, file, path)?;
            self.catalog.tree().find(&format!("{stem}.{listed}")).is_none().then_some(fit)
        })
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
        if pattern.is_absolute || relative.is_some_and(|relative| pattern.is_all_of(relative)) {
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
