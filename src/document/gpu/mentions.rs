//! Where a shared variable is named, and what that shows of the memory that it takes.
//!
//! Compilers drop an array that is never read, and a read may itself be compiled out.

use super::declarations::{self, Declaration};
use super::file::{File, REACH};
use super::scopes;
use crate::source::is_macro_like;
use std::ops::Range;

/// Mentions that are looked at for one that settles a question.
const MOST_MENTIONS: usize = 50;

/// What decides whether a piece of a function takes effect, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Guard {
    None,
    /// A plain `if`, `switch` or `?:`, or an earlier `return`.
    RunTime,
    /// `#if`, `if constexpr`, or any choice in a template.
    CompileTime,
}

pub struct Mentions<'f, 'a> {
    file: &'f File<'a>,
    variable: &'f Declaration,
    /// The tokens in which it can be named.
    scope: Range<usize>,
}

impl<'f, 'a> Mentions<'f, 'a> {
    pub fn of(file: &'f File<'a>, variable: &'f Declaration) -> Mentions<'f, 'a> {
        let end = file.outline.head_at(variable.name).map_or(file.code().end(), |head| head.end);
        Mentions { file, variable, scope: variable.name + 1..end }
    }

    /// The tokens that mean the variable, without its declaration.
    pub fn all(&self) -> impl Iterator<Item = usize> {
        self.namesakes().iter().copied().filter(|&at| self.means_variable(at))
    }

    fn first_few(&self) -> impl Iterator<Item = usize> {
        self.namesakes().iter().copied().take(MOST_MENTIONS).filter(|&at| self.means_variable(at))
    }

    fn namesakes(&self) -> &'f [usize] {
        self.file.spelling(self.file.code().text(self.variable.name), self.scope.clone())
    }

    fn means_variable(&self, at: usize) -> bool {
        let is_variable = |meant: &Declaration| meant.name == self.variable.name;
        declarations::made_at(self.file, at).is_none()
            && scopes::meant_at(self.file, at).iter().any(is_variable)
    }

    /// Whether its function certainly never names it, not even through a macro.
    pub fn are_none(&self) -> bool {
        let file = self.file;
        let code = self.file.code();
        let name = code.text(self.variable.name);
        let is_macro_call = |at: usize| {
            code.word(at).is_some_and(is_macro_like) && matches!(code.text(at + 1), "(" | ";")
        };
        let mut in_macros = file.unit.defines.iter().flat_map(|define| &define.body);
        file.outline.head_at(self.variable.name).is_some()
            && self.namesakes().is_empty()
            && self.scope.len() < REACH
            && !self.scope.clone().any(is_macro_call)
            && !in_macros.any(|token| token.text == name)
    }

    /// Whether every build of its function reads it, or lets its address out.
    pub fn keep_it(&self) -> bool {
        self.first_few().any(|at| self.may_read(at) && self.guard(at) < Guard::CompileTime)
    }

    /// Whether every run of its function comes to an element of it, as in `buffer[i]`.
    pub fn always_index_it(&self) -> bool {
        let code = self.file.code();
        // Neither `&buffer[i]` nor `float& own = buffer[i]` touches memory.
        let is_access = |at: usize| {
            code.is(at + 1, "[") && code.before(at, 1) != "&" && code.before(at, 3) != "&"
        };
        self.first_few().any(|at| is_access(at) && self.guard(at) == Guard::None)
    }

    /// All do but `tile[i] = x`, `sizeof(tile)` and `(void)tile`.
    fn may_read(&self, at: usize) -> bool {
        let code = self.file.code();
        let mut end = at + 1;
        while matches!(code.text(end), "[" | ".") {
            end = if code.is(end, ".") { end + 2 } else { code.next(end) };
        }
        let is_unevaluated = code.before(at, 1) == "sizeof"
            || matches!(code.before(at, 2), "sizeof" | "decltype" | "void");
        !is_unevaluated && !code.is(end, "=")
    }

    fn guard(&self, at: usize) -> Guard {
        let file = self.file;
        let code = self.file.code();
        let Some(head) = file.outline.head_at(at) else { return Guard::CompileTime };
        if !file.is_same_branch(head.name, at)
            || !file.is_same_branch(head.name, self.variable.name)
        {
            return Guard::CompileTime;
        }
        let is_template = code.has(head.start..head.name, "template");
        let choice = if is_template { Guard::CompileTime } else { Guard::RunTime };

        let mut guard = Guard::None;
        for before in file.leading_to(at, head.body.unwrap_or(head.start)) {
            guard = guard.max(match code.text(before) {
                // The `if` of an `else` may be a `constexpr` one.
                "constexpr" | "else" => Guard::CompileTime,
                "if" | "switch" | "?" => choice,
                _ => Guard::None,
            });
        }
        if !file.spelling("return", head.start..at).is_empty() {
            guard = guard.max(choice);
        }
        guard
    }
}
