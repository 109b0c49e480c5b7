//! The value of a `dim3`, the size of a grid or a block.

use super::declarations::Declaration;
use super::file::File;
use super::history::History;
use super::numbers::{Numbers, agreed};
use super::program::FileDeclaration;
use crate::syntax::Code;
use std::ops::Range;

pub const AXES: [&str; 3] = ["x", "y", "z"];

/// Along each of the axes.
pub type Extents = [i64; 3];

/// The extents, if `along` knows each axis.
pub fn each_axis(along: impl Fn(usize) -> Option<i64>) -> Option<Extents> {
    Some([along(0)?, along(1)?, along(2)?])
}

/// As in `dim3 block(16, 16);` or `auto block = dim3(16, 16);`.
fn is_dim3(code: &Code, declaration: &Declaration) -> bool {
    declaration.has(code, "dim3")
        || (declaration.has(code, "auto") && code.is(declaration.name + 2, "dim3"))
}

/// Works out extents, as a part of one evaluation.
pub struct Dimensions<'n, 'p, 'a> {
    numbers: &'n mut dyn Numbers<'p, 'a>,
}

impl<'n, 'p, 'a> Dimensions<'n, 'p, 'a> {
    pub fn with(numbers: &'n mut dyn Numbers<'p, 'a>) -> Self {
        Dimensions { numbers }
    }

    /// One extent of what fills `tokens`: a `dim3`, or the numbers that one is made of.
    pub fn extent(&mut self, file: &'p File<'a>, tokens: Range<usize>, axis: usize) -> Option<i64> {
        self.numbers.step()?;
        let code = file.code();
        let start = tokens.start;
        if !file.is_one_branch(tokens.clone()) {
            return None;
        }
        // `16, 16`. The extents that are left out are 1.
        let numbers = code.split(tokens.clone());
        if numbers.len() != 1 {
            return numbers
                .get(axis)
                .map_or(Some(1), |number| self.numbers.number(file, number.clone()));
        }
        if file.unit.is_ambiguous(start) {
            return None;
        }

        let open = if code.is(start, "dim3") { start + 1 } else { start };
        if matches!(code.text(open), "(" | "{") && code.next(open) == tokens.end {
            // Parentheses alone make no `dim3`: the comma operator makes `(32, 64)` 64.
            let is_bare = code.is(start, "(");
            let inner = if is_bare { code.arguments(open).pop()? } else { code.inside(open) };
            return self.extent(file, inner, axis);
        }
        if let Some(last) = code.path_end(start)
            && last + 1 == tokens.end
            && let Some(extent) = self.extent_of_variable(file, last, axis)
        {
            return Some(extent);
        }
        let number = self.numbers.number(file, tokens)?;
        Some(if axis == 0 { number } else { 1 })
    }

    /// One extent that the `dim3` variable whose name ends at `last` has there.
    pub fn extent_of_variable(
        &mut self,
        file: &'p File<'a>,
        last: usize,
        axis: usize,
    ) -> Option<i64> {
        let found = self.numbers.program().meant_at(file, last)?;
        agreed(found.iter().map(|FileDeclaration { file, declaration }| {
            if !is_dim3(file.code(), declaration) {
                return None;
            }
            let history = self.numbers.history(file, declaration, last)?;
            self.extent_after(file, &history, None, axis)
        }))
    }

    /// One extent that a history leaves in its variable, or in a `field` of that.
    pub fn extent_after(
        &mut self,
        file: &'p File<'a>,
        history: &History,
        field: Option<&str>,
        axis: usize,
    ) -> Option<i64> {
        let fields: Vec<&str> = field.into_iter().chain([AXES[axis]]).collect();
        let setting = history.setting(&fields)?;
        match setting.fields_left {
            0 => self.numbers.number(file, setting.value),
            1 => self.extent(file, setting.value, axis),
            _ => None,
        }
    }
}
