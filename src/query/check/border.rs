//! Running the checks on keys.
//!
//! One pass over the chosen files finds the faults that a file shows together with the definitions
//! that it reaches, and the suspects. Whether a suspect is a fault takes more files to see, so
//! that is asked only if there is one. A cache keeps the result of each step.

use super::ctypes::Untyped;
use super::fault::{Fault, allow_for_tests};
use super::missing::Missing;
use super::structures::Structure;
use super::{
    bindings, calls, ctypes, duplicates, jni, kernels, launches, listed, members, operators,
    short_stubs, stand_ins, structures, stubs, tables, unresolved, unused,
};
use crate::catalog::Catalog;
use crate::index::{CheckCache, Index, map_all};
use crate::model::{FileId, Origin, Role, Site};
use crate::query::request::Request;
use crate::query::sweep::{FEW_FILES, all_definitions, map_files};
use crate::sema::exports::Sides;
use crate::sema::{Evaluated, Sema};
use crate::source::{Family, Language};
use bincode::{Decode, Encode};
use std::collections::BTreeSet;
use std::sync::OnceLock;

/// The faults of some files, and the suspects that they cannot decide on.
#[derive(Default, Encode, Decode)]
struct FileFindings {
    faults: Vec<Fault>,
    missing: Missing,
    untyped: Vec<Untyped>,
    structures: Vec<Structure>,
}

impl FileFindings {
    fn joined(mut self, other: FileFindings) -> FileFindings {
        self.faults.extend(other.faults);
        self.missing.add(other.missing);
        self.untyped.extend(other.untyped);
        self.structures.extend(other.structures);
        self
    }
}

struct Checker<'c> {
    index: &'c Index,
    cache: &'c CheckCache<'c>,
    /// All that Python defines, if the files are so many that finding it first pays.
    known: Option<Evaluated>,
    /// The extension modules that C++ declares.
    modules: OnceLock<BTreeSet<String>>,
}

/// Whether so many files are checked that every file should be read first.
pub fn are_many(files: usize) -> bool {
    files > FEW_FILES
}

/// Whether reading every native file takes less than searching for the keys of some files.
fn have_many_keys(index: &Index, files: &[FileId]) -> bool {
    const MOST_SEARCHED: usize = 1000;
    index.read_all(files);
    files.iter().map(|file| index.facts(*file).facts.len()).sum::<usize>() > MOST_SEARCHED
}

/// The sites in a file that define or implement a key.
fn registrations(sema: &Sema, file: FileId) -> Vec<Site> {
    [Role::Definition, Role::Implementation]
        .map(|role| sema.resolver.fact_sites_in(file, role))
        .concat()
}

/// The registrations of kernels, in other files, for the operators that some files define.
fn kernels_of_schemas(sema: &Sema, files: &[FileId]) -> Vec<Site> {
    let mut schemas: Vec<Site> = files
        .iter()
        .flat_map(|file| sema.resolver.fact_sites_in(*file, Role::Definition))
        .collect();
    schemas.retain(|site| site.key.is_operator());
    let is_kernel = |role| role == Role::Implementation;
    let kernels = schemas
        .iter()
        .flat_map(|site| sema.exports.fact_sites(&site.key, Sides::Native, is_kernel));
    kernels.filter(|site| !files.contains(&site.file)).collect()
}

/// All that Python defines. The cache drops what rests on a part of that which has changed.
fn evaluated(index: &Index, cache: &CheckCache) -> Evaluated {
    let known = cache.recall(("evaluated", 0), 0, || Evaluated::of(index));
    let row = |(word, facts): (&String, _)| (Evaluated::row(word), cache.hash(facts));
    cache.note_table(known.definitions.iter().map(row));
    known
}

impl<'c> Checker<'c> {
    fn new(index: &'c Index, cache: &'c CheckCache<'c>, files: &[FileId]) -> Checker<'c> {
        let mut checker = Checker { index, cache, known: None, modules: OnceLock::new() };
        if index.has_to_search() && have_many_keys(index, files) {
            index.native_files();
        }
        if are_many(files.len()) || cache.keeps() {
            checker.known = Some(evaluated(index, cache));
        }
        // The threads and the cache need them beforehand.
        let has_python = files.iter().any(|file| index.language(*file).is_in(Family::Python));
        if has_python && (are_many(files.len()) || cache.keeps()) {
            checker.modules();
        }
        checker
    }

    fn modules(&self) -> &BTreeSet<String> {
        let find = || Sema::new(self.index).exports.declared_modules();
        self.modules.get_or_init(|| self.cache.recall(("modules", 0), 0, find))
    }

    fn sema(&self) -> Sema<'_> {
        Sema::knowing(self.index, self.known.as_ref())
    }

    /// The faults in what some registrations bind. They may stand at a function in another file.
    fn of_bindings(&self, sema: &Sema, mut sites: Vec<Site>) -> Vec<Fault> {
        let mut faults = Vec::new();
        let is_native = |it: &Origin| self.index.language(it.reader) == Language::Cpp;
        sites.retain(|site| site.origin.as_ref().is_some_and(is_native));
        sema.exports.expect_targets(&sites);
        for site in &sites {
            faults.extend(operators::kernel_faults(self.index, sema, site));
            faults.extend(bindings::binding_faults(sema, site));
        }
        faults
    }

    fn in_file(&self, sema: &Sema, file: FileId) -> FileFindings {
        let index = self.index;
        let _span = tracing::debug_span!("check", file = index.tree().path(file)).entered();
        sema.resolver.expect_keys_of(file);
        let sites = registrations(sema, file);
        let mut faults = duplicates::duplicates(index, sema, &sites);
        faults.extend(self.of_bindings(sema, sites));
        let mut found = FileFindings::default();
        found.missing.keys = unresolved::missing_in(index, sema, file);
        if index.language(file).is_in(Family::Python) {
            let crossings = sema.resolver.crossings(file);
            let in_ctypes = ctypes::ctypes_in(index, sema, file, &crossings);
            faults.extend(in_ctypes.sure);
            faults.extend(calls::calls(index, sema, file, &crossings));
            faults.extend(launches::faults(index, sema, file));
            faults.extend(stubs::stubs(index, sema, file));
            faults.extend(listed::faults(index, sema, file));
            faults.extend(operators::fakes_in(index, sema, file));
            faults.extend(tables::part_faults(index, sema, file));
            faults.extend(tables::overload_faults(index, sema, file));
            found.untyped = in_ctypes.unless_typed;
            found.missing.members = members::absent_in(index, sema, &|| self.modules(), file);
            found.missing.stand_ins = stand_ins::stand_ins_in(index, sema, file);
            found.missing.stand_ins.retain(|it| !it.is_bound());
            found.missing.described = short_stubs::described_in(index, sema, file);
            found.structures = structures::structures_in(index, sema, file);
        }
        if index.language(file) == Language::Yaml {
            faults.extend(tables::faults(sema, file));
        }
        allow_for_tests(index, &mut faults);
        faults.extend(kernels::faults(index, sema, file));
        faults.extend(jni::faults(index, sema, file));
        FileFindings { faults, ..found }
    }

    fn in_files(&self, files: &[FileId]) -> FileFindings {
        let _span = tracing::info_span!("check_files").entered();
        let each = if self.cache.keeps() {
            // A result is kept with all that was read for it, so each file starts from nothing.
            let modules = self.cache.hash(&self.modules.get());
            let recall = |file: &FileId| {
                self.cache.recall(("files", file.0 as usize), modules, || {
                    self.in_file(&self.sema(), *file)
                })
            };
            map_all(files, recall)
        } else {
            map_files(self.index, files, self.known.as_ref(), |sema, file| self.in_file(sema, file))
        };
        each.into_iter().fold(FileFindings::default(), FileFindings::joined)
    }

    /// The faults of the other files that register something of `files`.
    fn in_binders(&self, files: &[FileId]) -> Vec<Fault> {
        let sema = self.sema();
        let mut files = files.to_vec();
        files.retain(|file| self.index.language(*file) == Language::Cpp);
        let mut sites = sema.exports.binders_of(&files);
        sites.extend(kernels_of_schemas(&sema, &files));
        // A duplicate stands at its name, so only one that a list has can be in these files.
        let listed =
            Vec::from_iter(sites.iter().filter(|site| files.contains(&site.file)).cloned());
        sema.exports.expect_definitions(listed.iter().map(|site| &site.key));
        let mut faults = duplicates::duplicates(self.index, &sema, &listed);
        faults.extend(self.of_bindings(&sema, sites));
        faults.extend(tables::faults_of_code(self.index, &sema, &files));
        faults
    }

    /// The faults that `judge` finds among some suspects.
    fn judge_suspects<S: Encode>(
        &self,
        name: &str,
        suspects: S,
        judge: impl FnOnce(S) -> Vec<Fault>,
    ) -> Vec<Fault> {
        self.cache.recall((name, 0), self.cache.hash(&suspects), || {
            let mut faults = judge(suspects);
            allow_for_tests(self.index, &mut faults);
            faults
        })
    }
}

/// At least the faults that stand in `files`.
pub fn faults(
    index: &Index,
    cache: &CheckCache,
    request: &Request,
    files: &[FileId],
) -> Vec<Fault> {
    let checker = Checker::new(index, cache, files);
    let FileFindings { mut faults, missing, untyped, structures } = checker.in_files(files);
    if files.len() < index.tree().live().count() {
        faults.extend(checker.in_binders(files));
    }
    if !missing.is_empty() {
        let sema = checker.sema();
        let suspects = (missing, sema.exports.all_evaluated());
        faults.extend(
            checker
                .judge_suspects("missing", suspects, |(it, known)| it.faults(index, cache, known)),
        );
    }
    faults
        .extend(checker.judge_suspects("untyped", untyped, |it| ctypes::still_untyped(index, it)));
    faults.extend(
        checker.judge_suspects("structures", structures, |it| structures::structures(index, it)),
    );
    if request.unused {
        faults.extend(unused::unused(index, &all_definitions(index)));
    }
    faults
}
