//! What an evaluation may cost, and the values that cost by their size.

use super::value::{Record, RecordOrigin, RecordValue};
use crate::source::limits;
use bumpalo::Bump;
use std::cell::Cell;

/// Steps for one question. Fields may refer to each other in a circle.
const QUESTION_STEPS: usize = 20_000;

pub struct Budget<'a> {
    pub arena: &'a Bump,
    /// The steps that are left, for the present question and for all.
    question: Cell<usize>,
    total: Cell<usize>,
    depth: Cell<usize>,
}

impl<'a> Budget<'a> {
    pub fn new(arena: &'a Bump) -> Budget<'a> {
        Budget {
            arena,
            question: Cell::new(0),
            total: Cell::new(limits::RECORD_STEPS),
            depth: Cell::new(0),
        }
    }

    /// Pays for work, and tells whether that was possible.
    pub fn spend(&self, steps: usize) -> bool {
        if self.depth.get() > 0 {
            self.question.set(self.question.get().saturating_sub(steps));
            if self.question.get() == 0 {
                return false;
            }
        }
        self.total.set(self.total.get().saturating_sub(steps));
        !self.is_exhausted()
    }

    pub fn steps(&self) -> usize {
        limits::RECORD_STEPS - self.total.get()
    }

    pub fn is_exhausted(&self) -> bool {
        self.total.get() == 0
    }

    /// Takes one step deeper, unless the question has gone too deep or cost too much.
    pub fn step<T>(&self, take: impl FnOnce() -> Option<T>) -> Option<T> {
        let depth = self.depth.get();
        if depth == 0 {
            self.question.set(QUESTION_STEPS);
        }
        if depth > limits::NESTING || !self.spend(1) {
            return None;
        }
        self.depth.set(depth + 1);
        let result = take();
        self.depth.set(depth);
        result
    }

    pub fn as_text(&self, value: RecordValue<'a>) -> Option<&'a str> {
        match value {
            RecordValue::Text(text) => Some(text),
            RecordValue::Integer(number) => Some(self.arena.alloc_str(&number.to_string())),
            // A name that the workspace lacks may as well be a variable.
            RecordValue::Record(Record { name, origin: RecordOrigin::Def(..), .. }) => Some(name),
            _ => None,
        }
    }

    /// Pays for a string of this length before it is made.
    pub fn affords_text(&self, bytes: usize) -> Option<()> {
        const BYTES_PER_STEP: usize = 16;
        self.spend(bytes / BYTES_PER_STEP).then_some(())
    }

    pub fn new_text(&self, text: &str) -> Option<RecordValue<'a>> {
        self.affords_text(text.len())?;
        Some(RecordValue::Text(self.arena.alloc_str(text)))
    }

    pub fn list(&self, items: impl Iterator<Item = RecordValue<'a>>) -> Option<RecordValue<'a>> {
        let paid = items.map(|item| self.spend(1).then_some(item));
        Some(RecordValue::List(
            self.arena.alloc_slice_copy(&paid.collect::<Option<Vec<RecordValue>>>()?),
        ))
    }

    pub fn joined_lists(&self, lists: &[RecordValue<'a>]) -> Option<RecordValue<'a>> {
        let lists: Option<Vec<&[RecordValue]>> = lists.iter().map(|list| list.list()).collect();
        self.list(lists?.into_iter().flatten().copied())
    }
}
