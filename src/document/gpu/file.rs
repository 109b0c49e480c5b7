//! One file's tokens after preprocessing. Tokens go by their numbers.

use crate::model::Using;
use crate::syntax::Code;
use crate::syntax::cpp::{
    Appetite, HeaderMacro, Headers, Marks, Outline, Preprocessing, Unit, preprocess, usings,
};
use bumpalo::Bump;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::ops::Range;

/// Tokens that one search goes through, so that a huge function cannot make the work quadratic.
pub const REACH: usize = 20_000;

/// The one macro of the toolchain that declares something.
const DYNAMIC_SHARED: &str = "HIP_DYNAMIC_SHARED";

pub struct File<'a> {
    pub text: &'a str,
    pub unit: Unit<'a>,
    pub outline: Outline,
    ambiguous_calls: Vec<u32>,
    usings: OnceCell<Vec<Using>>,
    /// Where each word stands.
    words: OnceCell<FxHashMap<&'a str, Places>>,
    /// The opening bracket around each token.
    brackets: OnceCell<Vec<Option<u32>>>,
}

#[derive(Default)]
struct Places {
    all: Vec<usize>,
    outside_functions: Vec<usize>,
}

/// A project's headers, and the toolchain's.
struct WithToolchain<'h>(&'h dyn Headers);

impl Headers for WithToolchain<'_> {
    fn marks(&self, name: &str) -> Option<Marks> {
        if name == DYNAMIC_SHARED { Some(Marks::SHARED) } else { self.0.marks(name) }
    }

    fn macros(&self, name: &str, includes: &[&str]) -> Vec<HeaderMacro> {
        if name != DYNAMIC_SHARED {
            return self.0.macros(name, includes);
        }
        let text = format!("{name}(element, name) extern __shared__ element name[];");
        vec![HeaderMacro { header: "hip/hip_runtime.h".to_owned(), ordinal: 0, text }]
    }

    fn include(&self, written: &str) -> Option<(String, String)> {
        self.0.include(written)
    }
}

impl<'a> File<'a> {
    pub fn read(text: &'a str, arena: &'a Bump, headers: &dyn Headers) -> Result<File<'a>, String> {
        let options = Preprocessing {
            headers: &WithToolchain(headers),
            is_trigger: &|_, _| false,
            variant: 0,
            appetite: Appetite::Expressions,
        };
        let unit = preprocess(text, arena, &options)?;
        Ok(File {
            text,
            outline: Outline::new(&unit.code),
            ambiguous_calls: unit.ambiguous_calls(),
            unit,
            usings: OnceCell::new(),
            words: OnceCell::new(),
            brackets: OnceCell::new(),
        })
    }

    pub fn code(&self) -> &Code<'a> {
        &self.unit.code
    }

    pub fn usings(&self) -> &[Using] {
        self.usings.get_or_init(|| usings(self.text, &self.unit, &self.outline))
    }

    /// The tokens as the file spells them.
    pub fn written(&self, tokens: Range<usize>) -> &'a str {
        self.unit.extent(tokens).of(self.text)
    }

    pub fn token_at(&self, offset: u32) -> Option<usize> {
        (0..self.code().end())
            .find(|&at| self.unit.is_spelled(at) && self.unit.span(at).contains(offset))
    }

    /// The tokens of a range that spell `word`.
    pub fn spelling(&self, word: &str, tokens: Range<usize>) -> &[usize] {
        let all = self.places(word).map_or(&[][..], |places| &places.all);
        let later = &all[all.partition_point(|&at| at < tokens.start)..];
        &later[..later.partition_point(|&at| at < tokens.end)]
    }

    /// The tokens outside functions that spell `word`.
    pub fn outside_functions(&self, word: &str) -> &[usize] {
        self.places(word).map_or(&[], |places| &places.outside_functions)
    }

    fn places(&self, word: &str) -> Option<&Places> {
        let words = self.words.get_or_init(|| {
            let mut words: FxHashMap<&str, Places> = FxHashMap::default();
            for at in 0..self.code().end() {
                let Some(word) = self.code().word(at) else { continue };
                let places = words.entry(word).or_default();
                places.all.push(at);
                if self.outline.head_at(at).is_none() {
                    places.outside_functions.push(at);
                }
            }
            words
        });
        words.get(word)
    }

    /// The innermost opening bracket around a token.
    pub fn bracket_around(&self, at: usize) -> Option<usize> {
        let code = self.code();
        let brackets = self.brackets.get_or_init(|| {
            let mut open: Vec<usize> = Vec::new();
            let mut around = Vec::with_capacity(code.end());
            for at in 0..code.end() {
                while open.last().is_some_and(|&last| code.partner(last) < at) {
                    open.pop();
                }
                around.push(open.last().map(|&last| last as u32));
                if code.partner(at) > at {
                    open.push(at);
                }
            }
            around
        });
        Some((*brackets.get(at)?)? as usize)
    }

    /// The opening brackets around a token, from the innermost.
    pub fn brackets_around(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.bracket_around(at), |&open| self.bracket_around(open))
    }

    /// The innermost `{` around a token.
    pub fn block_around(&self, at: usize) -> Option<usize> {
        self.brackets_around(at).find(|&open| self.code().is(open, "{"))
    }

    /// The tokens before `at` in its statement and its brackets, from the nearest. A bracket stands
    /// for its group.
    pub fn earlier_in_statement(&self, at: usize) -> impl Iterator<Item = usize> {
        let code = self.code();
        let previous = move |&at: &usize| match code.before(at, 1) {
            "" | ";" | "{" | "}" | "(" | "[" => None,
            _ => Some(code.partner(at - 1).min(at - 1)),
        };
        std::iter::successors(previous(&at), previous).take(REACH)
    }

    /// The same for `at` and for each bracket around it, up to the block that opens at `outer`.
    /// They hold every `if` and `for` that `at` stands under.
    pub fn leading_to(&self, at: usize, outer: usize) -> impl Iterator<Item = usize> {
        let inner = self.brackets_around(at).take_while(move |&open| open > outer);
        [at].into_iter().chain(inner).flat_map(|end| self.earlier_in_statement(end))
    }

    /// Whether the tokens, and the one before them, are in one `#if` branch.
    pub fn is_one_branch(&self, tokens: Range<usize>) -> bool {
        let before = tokens.start.saturating_sub(1);
        self.code().level(tokens).all(|at| self.is_same_branch(before, at))
    }

    /// Whether a build may have the token `other`, but not `at`.
    pub fn may_be_left_out(&self, at: usize, other: usize) -> bool {
        self.unit.is_skippable(self.unit.span(at).start, self.unit.span(other).start)
    }

    /// Whether no `#if` decides between two tokens.
    pub fn is_same_branch(&self, a: usize, b: usize) -> bool {
        let branch = |at: usize| self.unit.branch_at(self.unit.span(at).start);
        branch(a) == branch(b)
    }

    /// Whether a token stands in an `#if` branch. A header's guard is none.
    pub fn is_conditional(&self, at: usize) -> bool {
        self.unit.labels.iter().any(|label| label.span.contains(self.unit.span(at).start))
    }

    /// Whether every build reads the same for these tokens: no `#if` parts them, and no macro among
    /// or beside them differs between branches.
    pub fn is_same_in_every_build(&self, tokens: Range<usize>) -> bool {
        let extent = self.unit.extent(tokens.clone());
        let before = self.unit.extent(tokens.start.saturating_sub(1)..tokens.start);
        let after = self.unit.extent(tokens.end..tokens.end + 1);
        let start = before.end.min(extent.start);
        let end = after.start.max(extent.end);
        let next_call = self.ambiguous_calls.partition_point(|&call| call < start);
        let has_call = self.ambiguous_calls.get(next_call).is_some_and(|&call| call < end);
        !has_call
            && self.code().level(tokens.clone()).all(|at| self.is_same_branch(tokens.start, at))
    }
}
