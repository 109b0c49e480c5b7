//! Which declaration a variable's name means.

use super::Document;
use crate::model::Qualified;
use crate::syntax::cpp::is_keyword;
use std::ops::Range;

/// Tokens that one look-up goes back through.
pub(super) const REACH: usize = 20_000;

pub(super) struct Declaration {
    pub name: usize,
    /// The qualifiers and the type, which several declarators may share.
    pub specifiers: Range<usize>,
}

impl Document<'_> {
    /// The first token of the words, attributes and template arguments that end before `end`.
    fn specifiers_start(&self, end: usize) -> usize {
        let (code, mut start) = (self.code(), end);
        while start > 0 && end - start < 100 {
            let last = start - 1;
            start = match code.text(last) {
                "*" | "&" | "&&" | "::" => last,
                ">" if code.before_angles(last) < last
                    && code.before_angles(last) < code.end()
                    && !code.is(code.before_angles(last), "template") =>
                {
                    code.before_angles(last) + 1
                }
                ")" if matches!(
                    code.before(code.partner(last), 1),
                    "alignas" | "__align__" | "__attribute__" | "decltype"
                ) =>
                {
                    code.partner(last)
                }
                "return" | "else" | "case" | "do" | "new" | "delete" | "throw" | "sizeof" => break,
                _ if code.word(last).is_some() => last,
                _ => break,
            };
        }
        start
    }

    /// The declaration of the word at `at`, if it is being declared there.
    pub(super) fn declared(&self, at: usize) -> Option<Declaration> {
        let code = self.code();
        code.word(at).filter(|word| {
            !is_keyword(word)
                && matches!(
                    code.text(at + 1),
                    "=" | ";" | "," | "(" | "{" | "[" | ")" | ":" | ">" | "}"
                )
        })?;
        let mut end = at;
        while matches!(code.before(end, 1), "*" | "&" | "&&") {
            end -= 1;
        }
        if matches!(code.before(end, 1), "," | "{") {
            return self.listed(at, end);
        }
        let start = self.specifiers_start(end);
        let is_statement = matches!(code.before(start, 1), "" | ";" | "{" | "}" | ":");
        let has_type_word = (start..end).any(|word| is_keyword(code.text(word)));
        let is_product = end < at && !is_statement && !has_type_word && !self.is_parameter(at);
        (start < end && !is_product && code.before(end, 1) != "::")
            .then_some(Declaration { name: at, specifiers: start..end })
    }

    fn is_parameter(&self, at: usize) -> bool {
        self.outline.head_at(at).is_some_and(|head| self.code().inside(head.open).contains(&at))
    }

    /// A later declarator of `int a = 1, b = 2;`, or an enumerator.
    fn listed(&self, at: usize, end: usize) -> Option<Declaration> {
        let (code, mut start) = (self.code(), end);
        while !matches!(code.before(start, 1), "" | ";" | "{" | "(" | "[") && end - start < 400 {
            if code.before(start, 1) == "}" && !matches!(code.text(start), "," | ";") {
                break;
            }
            start = code.partner(start - 1).min(start - 1);
        }
        if code.before(start, 1) == "{"
            && (2..6).any(|distance| code.before(start, distance) == "enum")
        {
            return Some(Declaration { name: at, specifiers: start - 1..start });
        }
        let first = code
            .level(start..end)
            .filter(|&word| code.before(word, 1) != "," && word > start)
            .find(|&word| {
                code.word(word).is_some()
                    && matches!(code.text(word + 1), "=" | "," | "(" | "{" | "[")
            })?;
        let specifiers = self
            .declared(first)
            .filter(|_| !matches!(code.before(start, 1), "(" | "["))?
            .specifiers;
        Some(Declaration { name: at, specifiers })
    }

    /// The declarations that the name at `at` may mean. There are several where `#if` branches differ.
    pub(super) fn declarations(&self, at: usize) -> Vec<Declaration> {
        let code = self.code();
        if matches!(code.before(at, 1), "." | "->") {
            return Vec::new();
        }
        let local = self
            .outline
            .head_at(at)
            .filter(|_| code.before(at, 1) != "::")
            .map(|head| self.local_declarations(at, head.start));
        local.filter(|found| !found.is_empty()).unwrap_or_else(|| {
            self.outer_declarations(&Qualified::new(code.path(at), self.outline.path_at(code, at)))
        })
    }

    fn local_declarations(&self, at: usize, start: usize) -> Vec<Declaration> {
        let (code, mut found) = (self.code(), Vec::new());
        // The parentheses before a block that was just left hold its parameters or its loop's variable.
        let (mut next, mut before_block) = (at + 1, false);
        while next > start && at + 1 - next < REACH {
            next -= 1;
            match code.text(next) {
                "{" if !found.is_empty() => break,
                "{" => before_block = true,
                ")" if std::mem::take(&mut before_block) => {}
                "}" | ")"
                    if !code
                        .has(code.partner(next).saturating_sub(3)..code.partner(next), "enum") =>
                {
                    next = code.partner(next).min(next)
                }
                ";" => before_block = false,
                word if word == code.text(at) => found.extend(self.declared(next)),
                _ => {}
            }
        }
        found
    }

    /// Declarations outside functions, which are constants, or parameters of a class template.
    pub(super) fn outer_declarations(&self, name: &Qualified) -> Vec<Declaration> {
        let code = self.code();
        let outer_words = self.outer_words.get_or_init(|| {
            let mut words = rustc_hash::FxHashMap::<&str, Vec<usize>>::default();
            for at in (0..code.end())
                .filter(|&at| code.word(at).is_some() && self.outline.head_at(at).is_none())
            {
                words.entry(code.text(at)).or_default().push(at);
            }
            words
        });
        let named = outer_words.get(name.name()).into_iter().flatten().copied();
        let all = named.filter_map(|at| {
            Some((Qualified::new(name.name(), &self.outline.scope_at(at).path), self.declared(at)?))
        });
        let is_visible = |path: &Qualified| {
            name.affinity(path)
                >= Some(if name.qualifier().is_some() { 2000 - 15 } else { Qualified::IN_SCOPE })
        };
        name.best(all.filter(|(path, _)| is_visible(path)), |(path, _)| path)
            .into_iter()
            .map(|(_, declaration)| declaration)
            .collect()
    }
}
