//! From a name in Python to its resolution.
//!
//! The name is evaluated at the first stage, and each native alternative is looked up among the exports.
//! If that leaves the answer open, and the value says that a later stage knows more, it is evaluated again
//! there. Guesses come last.

use super::Resolver;
use super::common::is_common_attribute;
use super::guesses::may_be_c_function;
use super::resolution::{Gap, Resolution};
use crate::model::python::{NodeId, Use};
use crate::model::{Certainty, Facts, FileId, Kind, Table};
use crate::sema::Evidence;
use crate::sema::exports::candidates;
use crate::sema::python::{Alternative, Candidate, Ground, NativeRef, Stage, Value};
use crate::source::Span;

/// What is known of the place where a name is used.
#[derive(Clone, Copy)]
pub struct Occasion<'o> {
    pub file: FileId,
    pub span: Span,
    pub name: &'o str,
    /// The name before the dot.
    pub receiver: Option<&'o str>,
    pub is_called: bool,
    /// The only table whose keys are of interest, if there is one. It spares searches.
    pub wanted: Option<Table>,
    /// A limit that is met gives no warning, since whoever asks has gaps of its own to show.
    pub is_quiet: bool,
}

/// How much an operation is to be told.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Only what the source proves, or a list of sources supports. It is for those who report faults.
    Proof,
    /// The best that there is, down to a guess.
    Best,
}

impl<'o> Occasion<'o> {
    /// A name of which only the place is known.
    pub fn at(file: FileId, span: Span, name: &'o str) -> Occasion<'o> {
        Occasion {
            file,
            span,
            name,
            receiver: None,
            is_called: false,
            wanted: None,
            is_quiet: false,
        }
    }

    pub fn of_use(file: FileId, facts: &'o Facts, used: &Use) -> Occasion<'o> {
        Occasion {
            receiver: used.receiver.map(|name| &facts.names[name]),
            is_called: used.is_called,
            ..Occasion::at(file, used.span, &facts.names[used.name])
        }
    }
}

/// Adds the targets of one way. Another name for a key counts only if the key can be called: after
/// `n = box.size`, `n` is a number.
pub(super) fn add_targets(
    targets: &mut Vec<Candidate>,
    found: Vec<Candidate>,
    is_direct: bool,
) -> bool {
    let mut is_found = false;
    for target in found {
        if is_direct || !(target.key.kind.is_data() || target.key.kind == Kind::Module) {
            is_found = true;
            match targets.iter_mut().find(|known| known.key == target.key) {
                Some(known) if known.certainty() < target.certainty() => *known = target,
                Some(_) => {}
                None => targets.push(target),
            }
        }
    }
    is_found
}

impl Resolver<'_> {
    pub fn resolve(&self, at: Occasion, node: NodeId, effort: Effort) -> Resolution {
        let mut inferred = self.python(Stage::Source).infer(at.file, node);
        let mut resolution = self.look_up(at.file, &inferred.value);
        for stage in [Stage::Types, Stage::Callers, Stage::Workspace] {
            if !inferred.improves_at(stage) || !self.is_worth(stage, at, &resolution, effort) {
                continue;
            }
            let _span = tracing::debug_span!("infer", name = at.name, ?stage).entered();
            let later = self.python(stage).infer(at.file, node);
            let found = self.look_up(at.file, &later.value);
            // A later stage has more to follow, and so may meet a limit that an earlier one did not.
            if found.targets.is_empty() && !found.is_complete() && !resolution.targets.is_empty() {
                break;
            }
            inferred = later;
            resolution = found;
            if stage > Stage::Types {
                resolution
                    .targets
                    .iter_mut()
                    .for_each(|it| it.evidence = it.evidence.and(Evidence::Callers));
            }
        }
        tracing::trace!(value = ?inferred.value);
        let mut resolution = self.finish(at, &inferred.value, resolution, effort);
        if let Some(limit) = inferred.limits().next() {
            if effort == Effort::Best && !at.is_quiet && self.may_hide_key(at, &resolution) {
                self.catalog.note_limit(at.file, &limit.reason(at.name));
            }
            resolution.gaps.push(Gap::Limit);
        }
        resolution
    }

    /// Whether a limit that was met is worth a warning: it has left a way open, and some key has
    /// the name that this way ends in.
    fn may_hide_key(&self, at: Occasion, resolution: &Resolution) -> bool {
        let is_named = |native: &NativeRef| {
            let name = native.name();
            at.wanted.is_some() || is_common_attribute(name) || self.is_exported(name, at)
        };
        resolution.certainty() != Some(Certainty::Certain) && resolution.unfound().any(is_named)
    }

    /// The resolution of a value that has no node of its own, such as that of `getattr(module, name)`.
    pub fn resolve_value(&self, at: Occasion, value: &Value, effort: Effort) -> Resolution {
        self.finish(at, value, self.look_up(at.file, value), effort)
    }

    pub(super) fn look_up(&self, file: FileId, value: &Value) -> Resolution {
        let mut resolution = Resolution::default();
        for alternative in value.alternatives() {
            let gap = match alternative {
                Alternative::Native { refs, is_direct } => {
                    resolution.is_direct |= is_direct;
                    let found = self.exports.first_defined(Some(file), refs);
                    if found.is_empty() {
                        Gap::Unfound { refs: refs.clone(), is_direct: *is_direct }
                    } else if add_targets(&mut resolution.targets, found, *is_direct) {
                        continue;
                    } else {
                        Gap::Unknown
                    }
                }
                Alternative::None => continue,
                Alternative::Unknown | Alternative::Outside(_) => Gap::Unknown,
                Alternative::Function(closure) => Gap::Python(closure.function),
                Alternative::Class(class) => Gap::Python(*class),
                _ => Gap::Other,
            };
            resolution.gaps.push(gap);
        }
        resolution
    }

    /// Whether a stage may add a target that is worth its cost.
    fn is_worth(&self, stage: Stage, at: Occasion, so_far: &Resolution, effort: Effort) -> bool {
        let rules = self.catalog.rules();
        let is_answered = so_far.certainty() > Some(Certainty::Guessed);
        if effort == Effort::Proof {
            // A file may ask a thousand names of unknown objects, and each would cost a search.
            let is_on_native = |native: &NativeRef| match native {
                NativeRef::Path(path) => !path.is_foreign(rules),
                NativeRef::Guess(it) => {
                    matches!(&it.ground, Ground::Outside(path) if !path.is_foreign(rules))
                }
                NativeRef::Member { .. } => true,
                NativeRef::Key(_) => false,
            };
            let is_promising =
                |it: &NativeRef| is_on_native(it) && self.exports.is_attribute(it.name());
            return stage == Stage::Types && so_far.unfound().any(is_promising);
        }
        // The search for a name as common as `size` reads many files, so there Python is asked first.
        let may_be_member = || {
            let mut names = so_far.unfound().map(NativeRef::name).peekable();
            names.peek().is_none()
                || names.any(|name| is_common_attribute(name) || self.is_exported(name, at))
        };
        match stage {
            Stage::Types if is_answered => !so_far.is_complete(),
            Stage::Types => may_be_member(),
            _ if is_answered || so_far.is_complete() => false,
            Stage::Workspace => {
                (at.is_called && so_far.gaps.contains(&Gap::Unknown))
                    || (so_far.unfound().next().is_some() && may_be_member())
            }
            _ => true,
        }
    }

    /// Whether any module, class or library has something of a name.
    fn is_exported(&self, name: &str, at: Occasion) -> bool {
        let may_be_c = may_be_c_function(name, at);
        if may_be_c {
            self.exports.expect_named(name);
        }
        !self.exports.exports_named(name).is_empty()
            || (may_be_c && !self.exports.c_function(name).is_empty())
    }

    fn finish(
        &self,
        at: Occasion,
        value: &Value,
        mut resolution: Resolution,
        effort: Effort,
    ) -> Resolution {
        if effort == Effort::Proof
            && resolution.certainty().is_some_and(|it| it < Certainty::Certain)
        {
            resolution.targets.retain(|target| target.certainty() == Certainty::Certain);
            resolution.gaps.push(Gap::Unproved);
        }
        // Such a class is among an operation's uses, but Python's own tools go to its definition.
        if resolution.targets.is_empty() && at.wanted == Some(Table::Mlir) {
            resolution.targets = self.exports.extended_records(value);
        }
        if at.wanted == Some(Table::Dispatcher) {
            let operators: Vec<Candidate> = resolution
                .targets
                .iter()
                .flat_map(|it| candidates(&self.exports.operators_behind(&it.key), it.evidence))
                .collect();
            add_targets(&mut resolution.targets, operators, true);
        }
        if resolution.targets.is_empty() {
            resolution.targets = self.guess(at, &resolution.gaps, effort);
        }
        resolution
    }
}
