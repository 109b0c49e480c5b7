//! Running the checks on keys.
//!
//! One pass over the chosen files finds the faults that a file shows together with the definitions
//! that it reaches, and the suspects. Whether a suspect is a fault takes all definitions to see, so
//! that is asked only if there is one. A ledger keeps the result of each step.

use super::fault::{Fault, is_meant_to_fail};
use super::known::Definitions;
use super::openings::{Openings, run_time_keys};
use super::stand_ins::StandIn;
use super::structures::Structure;
use super::{
    bindings, calls, ctypes, duplicates, kernels, members, operators, stand_ins, structures, stubs,
    unresolved, unused,
};
use crate::catalog::Catalog;
use crate::index::{Index, Ledger, map_all};
use crate::link::{Absent, Evaluated, Linker};
use crate::model::{FileId, Form, Needle, Site, Tag};
use crate::query::request::Request;
use crate::query::sweep::{FILES_PER_SHARE, all_definitions, definitions_with};
use crate::source::{Family, Language};
use bincode::{Decode, Encode};
use std::collections::BTreeSet;

/// What one file cannot decide.
#[derive(Default, Encode, Decode)]
struct Suspects {
    missing: Vec<Site>,
    absent: Vec<Absent>,
    stand_ins: Vec<StandIn>,
    untyped: Vec<Fault>,
    structures: Vec<Structure>,
}

#[derive(Default, Encode, Decode)]
struct Found {
    faults: Vec<Fault>,
    suspects: Suspects,
}

impl Found {
    fn joined(mut self, other: Found) -> Found {
        let (own, theirs) = (&mut self.suspects, other.suspects);
        own.missing.extend(theirs.missing);
        own.absent.extend(theirs.absent);
        own.stand_ins.extend(theirs.stand_ins);
        own.untyped.extend(theirs.untyped);
        own.structures.extend(theirs.structures);
        self.faults.extend(other.faults);
        self
    }
}

struct Checker<'c> {
    index: &'c Index,
    ledger: &'c Ledger<'c>,
    /// All that Python defines, if the files are so many that finding it first pays.
    known: Option<Evaluated>,
    /// The extension modules that C++ declares.
    modules: BTreeSet<String>,
}

/// Whether so many files are checked that every file should be read first.
pub fn are_many(files: usize) -> bool {
    files > FILES_PER_SHARE
}

impl<'c> Checker<'c> {
    fn new(index: &'c Index, ledger: &'c Ledger<'c>, files: &[FileId]) -> Checker<'c> {
        let mut checker = Checker { index, ledger, known: None, modules: BTreeSet::new() };
        if are_many(files.len()) {
            let known = ledger.recall(("evaluated", 0), 0, || Evaluated::of(index));
            let row = |(word, facts): (&String, _)| (Tag::Evaluated.term(word), ledger.hash(facts));
            ledger.note_table(known.definitions.iter().map(row));
            checker.known = Some(known);
        }
        if files.iter().any(|file| index.language(*file).is_in(Family::Python)) {
            checker.modules =
                ledger.recall(("modules", 0), 0, || Linker::new(index).declared_modules());
        }
        checker
    }

    fn linker(&self) -> Linker<'_> {
        Linker::knowing(self.index, self.known.as_ref())
    }

    /// The faults of a file's registrations. They may stand at a function in another file.
    fn in_registrations(&self, linker: &Linker, file: FileId) -> Vec<Fault> {
        let mut faults = duplicates::duplicates_of(self.index, linker, file);
        if self.index.language(file) == Language::Cpp {
            faults.extend(operators::kernels_in(self.index, linker, file));
            faults.extend(bindings::bindings_in(linker, file));
        }
        faults
    }

    fn in_file(&self, linker: &Linker, file: FileId) -> Found {
        let index = self.index;
        linker.expect_keys_of(file);
        let mut faults = self.in_registrations(linker, file);
        let missing = unresolved::missing_in(index, linker, file);
        let mut suspects = Suspects { missing, ..Suspects::default() };
        if index.language(file).is_in(Family::Python) {
            let crossings = linker.crossings(file);
            let in_ctypes = ctypes::ctypes_in(index, linker, file, &crossings);
            faults.extend(in_ctypes.sure);
            faults.extend(calls::calls(index, linker, file, &crossings));
            faults.extend(stubs::stubs(index, linker, file));
            faults.extend(operators::fakes_in(index, linker, file));
            suspects.untyped = in_ctypes.unless_typed;
            suspects.absent = members::absent_in(index, linker, &self.modules, file);
            suspects.stand_ins = stand_ins::stand_ins_in(index, linker, file);
            suspects.stand_ins.retain(|own| !own.is_bound());
            suspects.structures = structures::structures_in(index, linker, file);
        }
        faults.retain(|fault| !is_meant_to_fail(index, &fault.site));
        faults.extend(kernels::faults(index, linker, file));
        Found { faults, suspects }
    }

    fn in_files(&self, files: &[FileId]) -> Found {
        let modules = self.ledger.hash(&self.modules);
        let in_share = |&(number, files): &(usize, &[FileId])| {
            self.ledger.recall(("files", number), modules, || {
                self.index.read_all(files);
                let linker = self.linker();
                let each = files.iter().map(|file| self.in_file(&linker, *file));
                each.fold(Found::default(), Found::joined)
            })
        };
        let shares: Vec<_> = files.chunks(FILES_PER_SHARE).enumerate().collect();
        map_all(&shares, in_share).into_iter().fold(Found::default(), Found::joined)
    }

    /// The faults of the other files that register something of `files`, which are sorted by path:
    /// one of their functions, or an entry of theirs if they are lists.
    fn in_binders(&self, files: &[FileId]) -> Vec<Fault> {
        let (index, mut needles) = (self.index, Vec::<Needle>::new());
        for &file in files.iter().filter(|file| index.language(**file) == Language::Cpp) {
            let callables = index.facts(file).callables.iter();
            let functions = callables.filter(|own| own.form == Form::Function);
            needles.extend(functions.map(|function| Tag::Bound.of(function.name())));
            needles.push(Tag::List.of(&index.tree().file(file).name));
        }
        let order = |file: &FileId| index.tree().order(*file);
        let mut binders = index.mentioning(&needles);
        binders.retain(|binder| files.binary_search_by_key(&order(binder), order).is_err());
        let linker = self.linker();
        binders.into_iter().flat_map(|file| self.in_registrations(&linker, file)).collect()
    }

    fn judged(&self, suspects: Suspects, evaluated: u64) -> Vec<Fault> {
        let Suspects { missing, absent, stand_ins, untyped, structures } = suspects;
        let (index, mut faults) = (self.index, Vec::new());
        if missing.len() + absent.len() + stand_ins.len() > 0 {
            let own = self.known.is_none().then(|| Evaluated::of(index));
            let known = self.known.as_ref().or(own.as_ref()).expect("one of the two is there");
            let (all, open) = self.ledger.recall(("definitions", 0), evaluated, || {
                (definitions_with(index, known), run_time_keys(index, known))
            });
            let definitions = Definitions::new(all);
            let openings = Openings::new(Linker::knowing(index, Some(known)), open);
            faults.extend(unresolved::unresolved(index, &missing, &definitions, &openings));
            faults.extend(members::members(index, absent, &definitions, &openings));
            faults.extend(stand_ins::stand_ins(index, stand_ins, &definitions, &openings));
        }
        faults.extend(ctypes::without_result_type(index, untyped));
        faults.extend(structures::structures(index, structures));
        faults.retain(|fault| !is_meant_to_fail(index, &fault.site));
        faults
    }
}

/// At least the faults that stand in `files`, which are sorted by path.
pub fn faults(index: &Index, ledger: &Ledger, request: &Request, files: &[FileId]) -> Vec<Fault> {
    let checker = Checker::new(index, ledger, files);
    let Found { mut faults, suspects } = checker.in_files(files);
    if files.len() < index.tree().live().count() {
        faults.extend(checker.in_binders(files));
    }
    let evaluated = ledger.hash(&checker.known);
    let input = ledger.hash(&(&suspects, evaluated));
    faults.extend(ledger.recall(("suspects", 0), input, || checker.judged(suspects, evaluated)));
    if request.unused {
        faults.extend(unused::unused(index, &all_definitions(index)));
    }
    faults
}
