//! Questions about HIP and CUDA code in one file.
//!
//! A [`Document`] finds [`Launch`]es, [`Shared`] variables and [`Routine`]s, and evaluates their sizes
//! as far as the text fixes them. [`reference`] describes what the toolchain provides.

mod declarations;
mod evaluate;
mod launches;
pub mod reference;
mod routines;
mod shared;
mod sizes;

pub use launches::Launch;
pub use routines::Routine;
pub use shared::Shared;

use crate::syntax::Code;
use crate::syntax::cpp::{Appetite, Headers, Options, Outline, Unit, preprocess};
use bumpalo::Bump;
use std::cell::{Cell, OnceCell};

/// The value of a constant that an included file defines, by its name as written.
pub type Constants<'a> = &'a dyn Fn(&str) -> Option<i64>;

pub struct Document<'a> {
    text: &'a str,
    unit: Unit<'a>,
    outline: Outline,
    constants: Constants<'a>,
    /// Where each word stands outside functions.
    outer_words: OnceCell<rustc_hash::FxHashMap<&'a str, Vec<usize>>>,
    /// Steps left for the number being evaluated.
    fuel: Cell<usize>,
}

impl<'a> Document<'a> {
    pub fn read(
        text: &'a str,
        arena: &'a Bump,
        headers: &dyn Headers,
        constants: Constants<'a>,
    ) -> Result<Document<'a>, String> {
        let unit = preprocess(
            text,
            arena,
            &Options {
                headers,
                is_trigger: &|_, _| false,
                variant: 0,
                appetite: Appetite::Expressions,
            },
        )?;
        Ok(Document {
            text,
            outline: Outline::new(&unit.code),
            unit,
            constants,
            outer_words: OnceCell::new(),
            fuel: Cell::new(0),
        })
    }

    fn code(&self) -> &Code<'a> {
        &self.unit.code
    }

    /// The tokens as the file spells them.
    fn written(&self, tokens: std::ops::Range<usize>) -> &'a str {
        self.unit.extent(tokens).of(self.text)
    }

    fn token_at(&self, offset: u32) -> Option<usize> {
        (0..self.code().end())
            .find(|&at| self.unit.is_spelled(at) && self.unit.span(at).contains(offset))
    }
}
