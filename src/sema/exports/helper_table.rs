//! Which computed facts a name or a class leads to, in a file that may call its helpers thousands of times.

use super::Exports;
use crate::model::helpers::{Helper, HelperCall};
use crate::model::{Facts, FileId, Link, Needle, Slot, Tag, Term};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// A computed fact, by its file and its number there.
pub type ComputedId = (FileId, usize);

/// The numbers of one file's items.
#[derive(Default)]
pub struct HelperTable {
    /// By the needles that find them.
    facts: FxHashMap<Term, Vec<usize>>,
    calls: FxHashMap<Term, Vec<usize>>,
    /// By the offset of the call that passes the handle.
    links: FxHashMap<u32, Vec<usize>>,
}

impl HelperTable {
    fn new(facts: &Facts) -> HelperTable {
        let mut table = HelperTable::default();
        for (number, computed) in facts.helpers.facts.iter().enumerate() {
            let mut add =
                |tag: Tag, word: &str| table.facts.entry(tag.term(word)).or_default().push(number);
            computed.names.iter().for_each(|name| name.each_needle(&mut add));
            if let Some(class) = computed.fact.class() {
                add(Tag::Class, class.name());
            }
        }
        for (number, call) in facts.helpers.calls.iter().enumerate() {
            call.each_needle(&mut |tag, word| {
                table.calls.entry(tag.term(word)).or_default().push(number)
            });
        }
        for (number, link) in facts.links.iter().enumerate() {
            table.links.entry(link.offset).or_default().push(number);
        }
        table
    }
}

impl<'a> Exports<'a> {
    fn helper_table(&self, file: FileId) -> Rc<HelperTable> {
        self.memos.helper_tables.get(&file, || Rc::new(HelperTable::new(self.catalog.facts(file))))
    }

    /// The handle that a call passes in a slot.
    pub(super) fn link_of(&self, file: FileId, call: &HelperCall, slot: &Slot) -> Option<&'a Link> {
        let links = &self.catalog.facts(file).links;
        let table = self.helper_table(file);
        table.links.get(&call.offset)?.iter().map(|it| &links[*it]).find(|link| link.slot == *slot)
    }

    /// The files that may have the helper which a call means.
    fn files_of_callee(&self, file: FileId, callee: &Helper) -> Vec<FileId> {
        match callee {
            Helper::Lambda(_) => vec![file],
            Helper::Function(function) => {
                let mut bodies = self.cpp.callables_in(file, function.name());
                if !bodies.iter().any(|it| it.has_body()) {
                    bodies = self.cpp.callables(Tag::Callable.of(function.name()));
                }
                bodies.iter().filter(|it| it.has_body()).map(|it| it.file).collect()
            }
            Helper::Visitor { function, .. } => {
                self.catalog.mentioning(&[Tag::Symbol.of(function.name())])
            }
        }
    }

    /// The computed facts of a helper that a file calls, and of those that it calls in turn.
    fn computed_behind(&self, file: FileId, callee: &'a Helper) -> Rc<[ComputedId]> {
        self.memos.behind_helpers.get(&(file, callee.clone()), || {
            let mut found = Vec::new();
            let mut pending = vec![(file, callee)];
            let mut seen = FxHashSet::default();
            while let Some((caller, callee)) = pending.pop() {
                if !seen.insert((caller, callee)) {
                    continue;
                }
                let is_callee = |helper: &Option<Helper>| match (helper, callee) {
                    (Some(Helper::Function(own)), Helper::Function(called)) => {
                        own.name() == called.name()
                    }
                    (Some(Helper::Lambda(_)), Helper::Visitor { .. }) => true,
                    (own, called) => own.as_ref() == Some(called),
                };
                for other in self.files_of_callee(caller, callee) {
                    let helpers = &self.catalog.facts(other).helpers;
                    let numbers =
                        (0..helpers.facts.len()).filter(|it| is_callee(&helpers.facts[*it].helper));
                    found.extend(numbers.map(|number| (other, number)));
                    let calls = helpers.calls.iter().filter(|it| is_callee(&it.caller));
                    pending.extend(calls.map(|it| (other, &it.callee)));
                }
            }
            found.into()
        })
    }

    /// Some of a file's own computed facts, and those that some of its calls lead to. Each is given by its number.
    pub(super) fn computed_from(
        &self,
        file: FileId,
        facts: impl Iterator<Item = usize>,
        calls: impl Iterator<Item = usize>,
    ) -> Vec<ComputedId> {
        let helpers = &self.catalog.facts(file).helpers;
        let mut found = Vec::from_iter(facts.map(|number| (file, number)));
        for number in calls {
            found.extend(self.computed_behind(file, &helpers.calls[number].callee).iter());
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The same, for those that answer one of some needles.
    pub(super) fn computed_answering(&self, file: FileId, needles: &[Needle]) -> Vec<ComputedId> {
        let helpers = &self.catalog.facts(file).helpers;
        if helpers.facts.is_empty() && helpers.calls.is_empty() {
            return Vec::new();
        }
        let table = self.helper_table(file);
        let terms = || needles.iter().map(Needle::term);
        let facts = terms().filter_map(|term| table.facts.get(&term)).flatten().copied();
        let calls = terms().filter_map(|term| table.calls.get(&term)).flatten().copied();
        self.computed_from(file, facts, calls)
    }
}
