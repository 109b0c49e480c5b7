//! The dialects of which every operation's record is known, so that a name which none has is wrong.

use super::declare::BASES;
use super::evaluator::Evaluator;
use super::library::{RecordFiles, SourceId};
use super::statements::{Records, WantedRecords};
use super::value::{Layer, Record};
use crate::model::tablegen::{Expr, Name};
use crate::workspace::paths;
use bumpalo::Bump;
use rustc_hash::FxHashSet;

impl RecordFiles<'_> {
    pub fn closed_dialects(&self) -> FxHashSet<String> {
        closed_dialects(&Records::new(self, &Bump::new(), WantedRecords::Deriving(&BASES)))
    }
}

fn closed_dialects(records: &Records) -> FxHashSet<String> {
    let evaluator = &records.evaluator;
    let library = evaluator.library;
    if evaluator.budget.is_exhausted() {
        return FxHashSet::default();
    }
    // A file that may hide records casts doubt on all that it sees.
    let partial = library.all().filter(|source| may_hide_records(library, *source));
    let doubted: FxHashSet<SourceId> = partial
        .chain(records.unfinished.iter().copied())
        .flat_map(|source| library.reach(source).sources.iter().copied())
        .collect();
    let is_doubted = |record: &Record| {
        let source = record.spot.and_then(|spot| library.source_of(spot.file));
        source.is_none_or(|source| doubted.contains(&source))
    };

    let mut used = FxHashSet::default();
    let mut open = FxHashSet::default();
    for &record in &records.all {
        if evaluator.is_a(record, "Dialect") {
            let is_extensible = evaluator.field(record, "isExtensible").integer() == Some(1);
            if is_extensible || is_doubted(record) {
                open.extend(evaluator.text(record, "name"));
            }
        } else if evaluator.is_a(record, "Op") {
            let owner = evaluator.field(record, "opDialect").record();
            let dialect = owner.and_then(|owner| evaluator.text(owner, "name"));
            used.extend(dialect);
            if evaluator.text(record, "opName").is_none() || is_doubted(record) {
                open.extend(dialect);
            }
        } else {
            open.extend(given_to_missing_classes(evaluator, record));
        }
    }
    used.difference(&open).map(|name| (*name).to_owned()).collect()
}

/// Whether a file is broken, or includes one that its project generates. A missing file whose
/// directory is missing too belongs to another project, such as MLIR itself.
pub fn may_hide_records(library: &RecordFiles, source: SourceId) -> bool {
    let module = library.source(source).module;
    let is_generated = |include: &Name| {
        let written = &module.names[include.id];
        let Some((directory, _)) = written.rsplit_once('/') else { return true };
        let mut all = library.tree.directories.iter();
        all.any(|it| it.walked && paths::ends_with(&it.path, directory))
    };
    let mut includes = module.includes.iter().zip(library.includes(source));
    module.is_broken || includes.any(|(include, found)| found.is_none() && is_generated(include))
}

/// The dialects in `def X : Unknown<Pix_Dialect, "x">`, which may well be an operation.
fn given_to_missing_classes<'a>(evaluator: &Evaluator<'a>, record: &'a Record<'a>) -> Vec<&'a str> {
    let mut dialects = Vec::new();
    for layer in evaluator.layers(record) {
        let Layer::Missing(instance, scope) = layer else { continue };
        for argument in &instance.arguments {
            if matches!(argument.value, Expr::Name(_))
                && let Some(given) = evaluator.value(&argument.value, *scope).record()
                && evaluator.is_a(given, "Dialect")
            {
                dialects.extend(evaluator.text(given, "name"));
            }
        }
    }
    dialects
}
