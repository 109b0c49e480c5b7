//! Running the checks on keys.
//!
//! One pass over the chosen files finds the faults that a file shows together with the definitions
//! that it reaches, and the suspects. Whether a suspect is a fault takes all files to see, so that
//! is asked only if there is one.

use super::fault::{Fault, is_meant_to_fail};
use super::known::{Definitions, Openings};
use super::stand_ins::StandIn;
use super::structures::Structure;
use super::{
    bindings, calls, ctypes, duplicates, members, operators, stand_ins, structures, stubs,
    unresolved, unused,
};
use crate::catalog::Catalog;
use crate::index::Index;
use crate::link::{Absent, Linker};
use crate::model::{FileId, Site};
use crate::query::request::Request;
use crate::query::sweep::for_each_file;
use crate::source::{Family, Language};

#[derive(Default)]
struct Found {
    faults: Vec<Fault>,
    missing: Vec<Site>,
    absent: Vec<Absent>,
    stand_ins: Vec<StandIn>,
    untyped: Vec<Fault>,
    structures: Vec<Structure>,
}

impl Found {
    fn joined(mut self, other: Found) -> Found {
        self.faults.extend(other.faults);
        self.missing.extend(other.missing);
        self.absent.extend(other.absent);
        self.stand_ins.extend(other.stand_ins);
        self.untyped.extend(other.untyped);
        self.structures.extend(other.structures);
        self
    }
}

fn in_file(index: &Index, linker: &Linker, definitions: &Definitions, file: FileId) -> Found {
    let missing = unresolved::missing_in(index, linker, file);
    if !index.language(file).is_in(Family::Python) {
        return Found { missing, ..Found::default() };
    }
    let crossings = linker.crossings(file, |name| definitions.has_word(name));
    let ctypes::Found { sure: mut faults, unless_typed } =
        ctypes::ctypes_in(index, linker, file, &crossings);
    faults.extend(calls::calls(index, linker, definitions, file, &crossings));
    faults.extend(stubs::stubs(index, linker, file));
    faults.extend(operators::fakes_in(index, linker, file));
    let mut stand_ins = stand_ins::stand_ins_in(index, linker, file);
    stand_ins.retain(|own| !own.is_bound());
    Found {
        faults,
        missing,
        absent: members::absent_in(index, linker, definitions, file),
        stand_ins,
        untyped: unless_typed,
        structures: structures::structures_in(index, linker, file),
    }
}

/// The faults of registrations in C++. One file's may stand at a function in another, so all are
/// looked at.
fn in_registrations(index: &Index) -> Vec<Fault> {
    let mut files = index.files();
    files.retain(|file| {
        index.language(*file) == Language::Cpp && !index.facts(*file).facts.is_empty()
    });
    for_each_file(index, &files, |linker, file| {
        let mut faults = operators::kernels_in(index, linker, file);
        faults.extend(bindings::bindings_in(linker, file));
        faults
    })
}

/// At least the faults that stand in `files`.
pub fn faults(index: &Index, request: &Request, files: &[FileId]) -> Vec<Fault> {
    let definitions = Definitions::of(index);
    let each = for_each_file(index, files, |linker, file| {
        vec![in_file(index, linker, &definitions, file)]
    });
    let Found { mut faults, missing, absent, stand_ins, untyped, structures } =
        each.into_iter().fold(Found::default(), Found::joined);

    if missing.len() + absent.len() + stand_ins.len() > 0 {
        let openings = Openings::of(index);
        faults.extend(unresolved::unresolved(index, &missing, &definitions, &openings));
        faults.extend(members::members(index, absent, &definitions, &openings));
        faults.extend(stand_ins::stand_ins(index, stand_ins, &definitions, &openings));
    }
    faults.extend(ctypes::without_result_type(index, untyped));
    faults.extend(structures::structures(index, structures));
    faults.extend(in_registrations(index));
    faults.extend(duplicates::duplicates(index, &definitions.all));
    if request.unused {
        faults.extend(unused::unused(index, &definitions.all));
    }

    faults.retain(|fault| !is_meant_to_fail(index, &fault.site));
    faults
}
