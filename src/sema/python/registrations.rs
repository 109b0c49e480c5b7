//! The keys that Python's calls define and look up: in one file, for one word, or everywhere.

use super::outcome::{NamedAttribute, Outcome};
use super::summaries::End;
use super::{Evaluator, effects, fills, pieces, seeds, unfollowed, users};
use crate::model::{CallId, Fact, Facts, FileId, Needle};
use crate::source::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

impl Evaluator<'_> {
    /// The facts of a file's calls.
    pub fn facts_in(&self, file: FileId) -> Vec<Arc<Fact>> {
        self.facts_among(file, self.module(file).calls.ids())
    }

    /// The facts of some of a file's calls, which are in order.
    pub fn facts_among(&self, file: FileId, calls: impl Iterator<Item = CallId>) -> Vec<Arc<Fact>> {
        Outcome::facts(self.outcomes_of(file, self.calls_with_seeds(file, calls), End::Key))
    }

    fn calls_with_seeds(
        &self,
        file: FileId,
        calls: impl Iterator<Item = CallId>,
    ) -> impl Iterator<Item = CallId> {
        let facts = self.facts(file);
        calls.filter(move |call| seeds::has(facts, *call, |_| true))
    }

    /// The facts of a file's calls that may be reported at `offset`.
    pub fn facts_at(&self, file: FileId, offset: u32) -> Vec<Arc<Fact>> {
        let facts = self.facts(file);
        let calls = facts.python.calls.ids().filter(|call| seeds::has_at(facts, *call, offset));
        Outcome::facts(self.outcomes_of(file, calls, End::Key))
    }

    /// The attributes that a file's calls name by a string whose place `is_wanted`.
    pub fn attributes_at(
        &self,
        file: FileId,
        is_wanted: impl Fn(Span) -> bool,
    ) -> Vec<NamedAttribute> {
        let facts = self.facts(file);
        let mut found = Vec::new();
        // A list of names may be given to hundreds of calls, which all ask the same object.
        let mut seen = FxHashSet::default();
        let has_one = |call: &CallId| seeds::has(facts, *call, |seed| is_wanted(seed.span));
        for call in facts.python.calls.ids().filter(has_one) {
            for outcome in effects::outcomes(self, file, call, End::Attribute).iter() {
                if let Outcome::Attribute(named) = outcome
                    && named.span.is_some_and(&is_wanted)
                    && seen.insert(named.clone())
                {
                    found.push(named.clone());
                }
            }
        }
        found
    }

    /// Whether [`Evaluator::facts_at`] can give anything, which the file alone shows.
    pub fn may_have_facts_at(facts: &Facts, offset: u32) -> bool {
        facts.python.calls.ids().any(|call| seeds::has_at(facts, call, offset))
    }

    /// What a search for [`Evaluator::facts_ending_in`] asks for.
    pub fn needles(word: &str) -> Vec<Needle> {
        pieces::needles(word)
    }

    /// The files that [`Evaluator::facts_ending_in`] reads.
    pub fn makers_of(&self, word: &str) -> Vec<FileId> {
        pieces::makers(self.catalog, word)
    }

    /// What evaluating any file may come to search for.
    pub fn usual_needles(&self) -> Vec<Needle> {
        fills::needles(self.rules)
    }

    /// At least the facts of all files whose name has `word` as its last one.
    pub fn facts_ending_in(&self, word: &str) -> Vec<(FileId, Arc<Fact>)> {
        self.read_makers(word).into_iter().flat_map(|file| self.facts_making(file, word)).collect()
    }

    /// The same of one file.
    pub fn facts_making(&self, file: FileId, word: &str) -> Vec<(FileId, Arc<Fact>)> {
        let read = self.facts(file).facts.iter().cloned();
        let evaluated = Outcome::facts(self.outcomes_making(file, word, End::Key));
        read.chain(evaluated).map(|fact| (file, fact)).collect()
    }

    fn read_makers(&self, word: &str) -> Vec<FileId> {
        let files = self.makers_of(word);
        self.catalog.read_all(&files);
        files
    }

    /// The outcomes of a file's calls that may make a word.
    fn outcomes_making(&self, file: FileId, word: &str, goal: End) -> Vec<Outcome> {
        self.outcomes_of(file, pieces::making_calls(self, file, word), goal)
    }

    /// At least the outcomes of all files that define a key, or may.
    pub fn all_definitions(&self) -> Vec<(FileId, Outcome)> {
        let mut files = Vec::from_iter(users::defining_calls(self));
        files.sort_unstable_by_key(|(file, _)| self.catalog.tree().order(*file));
        let mut found = Vec::new();
        for (file, calls) in &files {
            let facts = self.facts(*file);
            let is_origin = |call: &CallId| {
                seeds::has(facts, *call, |_| true) || !unfollowed::forwards_parameter(facts, *call)
            };
            let outcomes =
                self.outcomes_of(*file, calls.iter().copied().filter(is_origin), End::Definition);
            found.extend(outcomes.into_iter().map(|it| (*file, it)));
        }
        let calls = files.iter().flat_map(|(file, calls)| calls.iter().map(|call| (*file, *call)));
        found.extend(unfollowed::gaps(self, calls));
        found
    }

    /// At least the attributes of a name that all files give a value through a string.
    pub fn attributes_set(&self, name: &str) -> Vec<NamedAttribute> {
        let mut found = Vec::new();
        let makers = self.read_makers(name).into_iter();
        for outcome in makers.flat_map(|file| self.outcomes_making(file, name, End::Attribute)) {
            match outcome {
                Outcome::Attribute(attribute)
                    if attribute.is_assigned && attribute.name == name =>
                {
                    found.push(attribute)
                }
                _ => {}
            }
        }
        found
    }

    fn outcomes_of(
        &self,
        file: FileId,
        calls: impl IntoIterator<Item = CallId>,
        goal: End,
    ) -> Vec<Outcome> {
        let mut all = Vec::new();
        let mut positions = FxHashMap::default();
        for call in calls {
            for outcome in effects::outcomes(self, file, call, goal).iter() {
                // `@register("a")` is met as a call and again as a decorator, which knows more.
                if let Outcome::Fact(fact) = outcome {
                    let identity = (
                        fact.place.span,
                        fact.name.clone(),
                        fact.owner.clone(),
                        fact.kind,
                        fact.role(),
                    );
                    let position = *positions.entry(identity).or_insert(all.len());
                    if let Some(Outcome::Fact(earlier)) = all.get_mut(position) {
                        if fact.code_count() > earlier.code_count() {
                            *earlier = fact.clone();
                        }
                        continue;
                    }
                }
                all.push(outcome.clone());
            }
        }
        all
    }
}
