//! One file's tokens after preprocessing. Tokens go by their numbers.

use crate::syntax::Code;
use crate::syntax::cpp::{Appetite, Headers, Options, Outline, Unit, preprocess};
use bumpalo::Bump;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::ops::Range;

/// Tokens that one search goes through, so that a huge function cannot make the work quadratic.
pub const REACH: usize = 20_000;

/// The value of a constant that an included file defines, by its name as written.
pub type Constants<'a> = &'a dyn Fn(&str) -> Option<i64>;

pub struct File<'a> {
    pub text: &'a str,
    pub unit: Unit<'a>,
    pub outline: Outline,
    pub constants: Constants<'a>,
    /// Where each word stands outside functions.
    outer_words: OnceCell<FxHashMap<&'a str, Vec<usize>>>,
}

impl<'a> File<'a> {
    pub fn read(
        text: &'a str,
        arena: &'a Bump,
        headers: &dyn Headers,
        constants: Constants<'a>,
    ) -> Result<File<'a>, String> {
        let options = Options {
            headers,
            is_trigger: &|_, _| false,
            variant: 0,
            appetite: Appetite::Expressions,
        };
        let unit = preprocess(text, arena, &options)?;
        let outline = Outline::new(&unit.code);
        Ok(File { text, unit, outline, constants, outer_words: OnceCell::new() })
    }

    pub fn code(&self) -> &Code<'a> {
        &self.unit.code
    }

    /// The tokens as the file spells them.
    pub fn written(&self, tokens: Range<usize>) -> &'a str {
        self.unit.extent(tokens).of(self.text)
    }

    pub fn token_at(&self, offset: u32) -> Option<usize> {
        (0..self.code().end())
            .find(|&at| self.unit.is_spelled(at) && self.unit.span(at).contains(offset))
    }

    /// The tokens outside functions that spell `word`.
    pub fn outside_functions(&self, word: &str) -> &[usize] {
        let words = self.outer_words.get_or_init(|| {
            let mut words: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
            for at in 0..self.code().end() {
                if let Some(word) = self.code().word(at)
                    && self.outline.head_at(at).is_none()
                {
                    words.entry(word).or_default().push(at);
                }
            }
            words
        });
        words.get(word).map_or(&[], Vec::as_slice)
    }
}
