//! The macros that are in force at a place in a file: its own, and those of headers.

use super::{Define, HeaderMacro, Headers, Marks, lex, reach};
use crate::source::{is_macro_like, limits};
use crate::syntax::Token;
use bumpalo::Bump;
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::rc::Rc;

#[derive(Clone)]
pub(super) struct Macro<'a> {
    pub define: Rc<Define<'a>>,
    pub header: Option<&'a str>,
    pub ordinal: u32,
}

/// A macro's definitions in different `#if` branches.
type Variants<'a> = Vec<Macro<'a>>;

pub(super) struct MacrosInForce<'a, 'o> {
    text: &'a str,
    arena: &'a Bump,
    headers: &'o dyn Headers,
    is_trigger: &'o dyn Fn(&str, &str) -> bool,
    /// The file's own macros; an empty list after `#undef`.
    in_file: FxHashMap<&'a str, Variants<'a>>,
    foreign: FxHashMap<&'a str, Variants<'a>>,
    /// What `#pragma push_macro` saved; nothing where the file had no macro of that name.
    pushed: FxHashMap<&'a str, Vec<Option<Variants<'a>>>>,
    has_lowercase_macro: bool,
    ordinals: FxHashMap<&'a str, u32>,
    /// What each macro reaches, until the next directive that changes one.
    marks: FxHashMap<&'a str, Option<Marks>>,
    /// Words that were looked at to find marks, since the expander last counted them.
    pub work: usize,
}

impl<'a, 'o> MacrosInForce<'a, 'o> {
    pub fn new(
        text: &'a str,
        arena: &'a Bump,
        headers: &'o dyn Headers,
        is_trigger: &'o dyn Fn(&str, &str) -> bool,
    ) -> Self {
        MacrosInForce {
            text,
            arena,
            headers,
            is_trigger,
            in_file: FxHashMap::default(),
            foreign: FxHashMap::default(),
            pushed: FxHashMap::default(),
            has_lowercase_macro: false,
            ordinals: FxHashMap::default(),
            marks: FxHashMap::default(),
            work: 0,
        }
    }

    pub fn define(&mut self, define: &Rc<Define<'a>>) {
        let name = define.name.text;
        let ordinal = *self.ordinals.entry(name).and_modify(|count| *count += 1).or_insert(0);
        self.has_lowercase_macro |= !is_macro_like(name);
        let variants = self.in_file.entry(name).or_default();
        // It replaces the definitions in its own branch, and stands beside those in others.
        variants.retain(|earlier| !earlier.define.branches.starts_with(&define.branches));
        // One past the limit is kept, to show that there are too many.
        variants.truncate(limits::MACRO_VARIANTS);
        variants.push(Macro { define: define.clone(), header: None, ordinal });
        self.marks = FxHashMap::default();
    }

    pub fn undefine(&mut self, name: &'a str) {
        self.in_file.insert(name, Vec::new());
        self.marks = FxHashMap::default();
    }

    pub fn push(&mut self, name: &'a str) {
        self.pushed.entry(name).or_default().push(self.in_file.get(name).cloned());
    }

    pub fn pop(&mut self, name: &'a str) {
        let Some(saved) = self.pushed.get_mut(name).and_then(Vec::pop) else { return };
        match saved {
            Some(variants) => self.in_file.insert(name, variants),
            None => self.in_file.remove(name),
        };
        self.marks = FxHashMap::default();
    }

    pub fn is_own(&self, name: &str) -> bool {
        self.in_file.get(name).is_some_and(|variants| !variants.is_empty())
    }

    /// What `name` reaches, if it is a macro.
    #[inline]
    pub fn marks(&mut self, name: &'a str) -> Option<Marks> {
        if !(is_macro_like(name) || (self.has_lowercase_macro && self.in_file.contains_key(name))) {
            return None;
        }
        if let Some(known) = self.marks.get(name) {
            return *known;
        }
        let marks = match self.in_file.get(name) {
            None => self.headers.marks(name),
            Some(variants) if variants.is_empty() => None,
            Some(_) => Some(self.own_marks(name)),
        };
        self.marks.insert(name, marks);
        marks
    }

    pub fn leads_to_names(&mut self, name: &'a str) -> bool {
        self.marks(name).is_some_and(|marks| marks.has(Marks::TRIGGER.with(Marks::CODE)))
    }

    fn own_marks(&mut self, name: &'a str) -> Marks {
        let visited = Cell::new(0);
        let texts = |name: &str| {
            self.in_file.get(name).into_iter().flatten().map(|it| it.define.span.of(self.text))
        };
        let marks = reach(name, texts, |word, next| {
            visited.set(visited.get() + 1);
            if (self.is_trigger)(word, next) {
                Marks::TRIGGER
            } else if is_macro_like(word) && !self.in_file.contains_key(word) {
                self.headers.marks(word).unwrap_or_default()
            } else {
                Marks::of_qualifier(word, next)
            }
        });
        self.work += visited.get();
        marks
    }

    /// The definitions that may be in force, given the file's `#include` lines so far.
    pub fn variants(&mut self, name: &'a str, includes: &[&str]) -> &[Macro<'a>] {
        if let Some(variants) = self.in_file.get(name) {
            return variants;
        }
        let arena = self.arena;
        let headers = self.headers;
        let read = |found: HeaderMacro| {
            let line: Vec<Token> = lex(arena.alloc_str(&found.text)).map(|(t, _)| t).collect();
            let define = Rc::new(Define::new(&line, Vec::new())?);
            let header = Some(&*arena.alloc_str(&found.header));
            Some(Macro { define, header, ordinal: found.ordinal })
        };
        self.foreign.entry(name).or_insert_with(|| {
            let found = headers.macros(name, includes).into_iter();
            found.filter_map(read).take(limits::MACRO_VARIANTS + 1).collect()
        })
    }
}
