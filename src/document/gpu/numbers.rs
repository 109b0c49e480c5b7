//! What types and extents need of the evaluator of numbers, which in turn needs them.

use super::declarations::Declaration;
use super::file::File;
use super::history::History;
use super::program::Program;
use std::ops::Range;

pub trait Numbers<'p, 'a> {
    fn program(&self) -> &'p Program<'a>;

    /// Takes a step, unless none is left. Declarations may define each other in a circle.
    fn step(&mut self) -> Option<()>;

    /// The value of an expression that fills `tokens`.
    fn number(&mut self, file: &'p File<'a>, tokens: Range<usize>) -> Option<i64>;

    /// A variable's history up to the token `used`. Each change takes a step.
    fn history(
        &mut self,
        file: &File<'a>,
        variable: &Declaration,
        used: usize,
    ) -> Option<History<'a>> {
        let history = History::read(file, variable, used)?;
        history.changes.iter().try_for_each(|_| self.step())?;
        Some(history)
    }
}

/// The one value that all of several have.
pub fn agreed<T: PartialEq>(mut values: impl Iterator<Item = Option<T>>) -> Option<T> {
    let first = values.next()??;
    values.all(|other| other.as_ref() == Some(&first)).then_some(first)
}
