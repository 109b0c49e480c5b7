//! The keys that Python's calls define and look up: in one file, for one word, or everywhere.

use super::outcome::{NamedAttribute, Outcome};
use super::summaries::End;
use super::{Evaluator, effects, fills, pieces, seeds, unfollowed, users};
use crate::model::{CallId, Fact, Facts, FileId, Needle};
use crate::source::Span;
use rustc_hash::FxHashMap;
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
        Outcome::facts(
            self.outcomes_where(file, End::Key, |call| seeds::has_at(facts, call, offset)),
        )
    }

    /// The attributes that a file's calls name by a string whose place `is_wanted`.
    pub fn attributes_at(
        &self,
        file: FileId,
        is_wanted: impl Fn(Span) -> bool,
    ) -> Vec<NamedAttribute> {
        let facts = self.facts(file);
        let has_one = |call| seeds::has(facts, call, |seed| is_wanted(seed.span));
        let named = |outcome| match outcome {
            Outcome::Attribute(named) if is_wanted(named.span?) => Some(named),
            _ => None,
        };
        self.outcomes_where(file, End::Attribute, has_one).into_iter().filter_map(named).collect()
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
        let mut found = Vec::new();
        for (file, outcomes) in self.outcomes_making(word, End::Key) {
            let read = self.facts(file).facts.iter().cloned();
            found.extend(read.chain(Outcome::facts(outcomes)).map(|fact| (file, fact)));
        }
        found
    }

    /// The outcomes of the calls that may make a word, for each file that may have one.
    fn outcomes_making(
        &self,
        word: &str,
        goal: End,
    ) -> impl Iterator<Item = (FileId, Vec<Outcome>)> {
        let files = pieces::makers(self.catalog, word);
        self.catalog.read_all(&files);
        let outcomes =
            move |file| self.outcomes_of(file, pieces::making_calls(self, file, word), goal);
        files.into_iter().map(move |file| (file, outcomes(file)))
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
        for outcome in self.outcomes_making(name, End::Attribute).flat_map(|(_, outcomes)| outcomes)
        {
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

    fn outcomes_where(
        &self,
        file: FileId,
        goal: End,
        is_wanted: impl Fn(CallId) -> bool,
    ) -> Vec<Outcome> {
        self.outcomes_of(file, self.module(file).calls.ids().filter(|call| is_wanted(*call)), goal)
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
