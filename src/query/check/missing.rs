//! Deciding on the names that nothing is seen to define. That takes all definitions to see.

use super::fault::Fault;
use super::gaps::Gaps;
use super::stand_ins::{self, StandIn};
use super::{members, short_stubs, unresolved};
use crate::document::Severity;
use crate::index::{CheckCache, Index, map_all};
use crate::model::{FileId, Key, Site};
use crate::query::sweep::{is_listed, with_evaluated};
use crate::sema::exports::{ExportTable, GapPlace, RunTimeKeys};
use crate::sema::resolve::Absent;
use crate::sema::{Evaluated, Sema};
use crate::source::limits;
use bincode::{Decode, Encode};
use rustc_hash::{FxHashMap, FxHashSet};

/// Files whose definitions are found, and kept, together.
const FILES_PER_BATCH: usize = 32;

#[derive(Default, Encode, Decode)]
pub struct Missing {
    pub keys: Vec<Site>,
    pub members: Vec<Absent>,
    pub stand_ins: Vec<StandIn>,
    /// What stubs describe, and may describe only in part.
    pub described: Vec<short_stubs::Described>,
}

/// What is to be said of a name that no fact defines.
#[derive(Clone, Copy)]
pub enum Verdict<'g> {
    /// All of its owner is known, and lacks it.
    Missing,
    /// Its owner may have more than is known, perhaps because of this place.
    Open(Option<&'g GapPlace>),
    /// Something has that very name, and may define it.
    Explained,
}

impl<'g> Verdict<'g> {
    /// The verdict on a name that either of two owners may have.
    pub fn or(self, other: Verdict<'g>) -> Verdict<'g> {
        match (self, other) {
            (Verdict::Missing, _) | (_, Verdict::Explained) => other,
            _ => self,
        }
    }
}

/// What some files define, and what they leave to be defined at run time.
#[derive(Default, Encode, Decode)]
struct Defined {
    sites: Vec<Site>,
    open: RunTimeKeys,
}

fn defined_in(index: &Index, files: &[FileId]) -> Defined {
    let sema = Sema::new(index);
    let mut defined = Defined::default();
    for &file in files {
        defined.sites.extend(sema.resolver.definitions_in(file).into_iter().filter(is_listed));
        defined.open.add(sema.exports.run_time_keys(file));
    }
    defined
}

fn all_defined(index: &Index, cache: &CheckCache, known: &Evaluated) -> Defined {
    let files = index.native_files();
    let batches: Vec<_> = files.chunks(FILES_PER_BATCH).enumerate().collect();
    let in_batch = |&(number, files): &(usize, &[FileId])| {
        cache.recall(("defined", number), 0, || defined_in(index, files))
    };
    let mut sites = Vec::new();
    let mut open = Sema::new(index).exports.evaluated_run_time_keys(known);
    for batch in map_all(&batches, in_batch) {
        sites.extend(batch.sites);
        open.add(batch.open);
    }
    Defined { sites: with_evaluated(index, sites, known), open }
}

/// Makes warnings of the faults of an owner that lacks very many names. A program that runs has no
/// such owner, so these are most likely made in a way that is not even seen to be a gap.
fn doubt_crowds(faults: &mut [Fault]) {
    let owner = |key: &Key| (key.table(), Key::owner_name(&key.name).to_owned());
    let mut lacking = FxHashMap::<_, FxHashSet<String>>::default();
    // One that is much like a defined name was probably renamed.
    let has_no_trace =
        |it: &&Fault| it.finding.severity == Severity::Error && it.finding.suggestions.is_empty();
    for Fault { site, .. } in faults.iter().filter(has_no_trace) {
        lacking.entry(owner(&site.key)).or_default().insert(site.key.name.clone());
    }
    lacking.retain(|_, names| names.len() > limits::MISSING_NAMES);
    for fault in faults.iter_mut().filter(|it| lacking.contains_key(&owner(&it.site.key))) {
        fault.finding.severity = Severity::Warning;
    }
}

impl Missing {
    pub fn add(&mut self, other: Missing) {
        self.keys.extend(other.keys);
        self.members.extend(other.members);
        self.stand_ins.extend(other.stand_ins);
        self.described.extend(other.described);
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
            && self.members.is_empty()
            && self.stand_ins.is_empty()
            && self.described.is_empty()
    }

    /// Those that are faults. `known` is what Python defines.
    pub fn faults(self, index: &Index, cache: &CheckCache, known: &Evaluated) -> Vec<Fault> {
        let _span = tracing::info_span!("missing_names").entered();
        let Defined { sites, open } = all_defined(index, cache, known);
        let definitions = ExportTable::new(sites);
        let gaps = Gaps::new(index, cache, known, open);
        let mut faults = unresolved::unresolved(index, &self.keys, &definitions, &gaps);
        faults.extend(members::members(index, self.members, &definitions, &gaps));
        faults.extend(stand_ins::stand_ins(index, self.stand_ins, &definitions, &gaps));
        faults.extend(short_stubs::faults(self.described, &definitions));
        doubt_crowds(&mut faults);
        faults
    }
}
