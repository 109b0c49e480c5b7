//! The classes of variables, where the file's own text shows them.

use super::{Locals, Outline, is_keyword};
use crate::syntax::Code;
use rustc_hash::FxHashMap;

/// Aliases that one name is followed through.
const ALIASES: usize = 8;

/// Whether the first template argument of this name is the class that `x->f()` means.
#[rustfmt::skip]
fn points_to_argument(name: &str) -> bool {
    matches!(name,
        "unique_ptr" | "shared_ptr" | "intrusive_ptr" | "optional" | "make_unique" | "make_shared"
        | "make_intrusive" | "static_cast" | "dynamic_cast" | "reinterpret_cast")
}

/// A file's aliases, and its variables outside functions.
#[derive(Default)]
pub struct Types<'a> {
    /// For each name, the tokens that declare it and the last words of what it stands for. A
    /// template's parameter stands for nothing that is known.
    aliases: FxHashMap<&'a str, Vec<(usize, Option<usize>)>>,
    /// The tokens that declare fields and globals.
    fields: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> Types<'a> {
    pub fn new(code: &Code<'a>, outline: &Outline) -> Types<'a> {
        let mut types = Types::default();
        for at in 0..code.end() {
            let (name, target) = match code.text(at) {
                // `using Fast = Runner<8>;`, `namespace rt = a::runtime;`
                "using" | "namespace" if code.is(at + 2, "=") => {
                    (at + 1, code.path_end(at + 3 + usize::from(code.is(at + 3, "typename"))))
                }
                // `typedef Runner<8> Fast;`
                "typedef" => match code.path_end(at + 1 + usize::from(code.is(at + 1, "typename")))
                {
                    Some(last) => (code.after_angles(last + 1), Some(last)),
                    None => continue,
                },
                // `template <class Runner>`
                "typename" | "class" if matches!(code.text(at + 2), "," | ">" | "=") => {
                    (at + 1, None)
                }
                _ => continue,
            };
            if let Some(word) = code.word(name) {
                types.aliases.entry(word).or_default().push((name, target));
            }
        }
        for at in outline.outside_functions(code) {
            if let Some(word) = code.word(at)
                && matches!(code.text(at + 1), ";" | "=" | "{")
                && stated_type(code, at).is_some()
            {
                types.fields.entry(word).or_default().push(at);
            }
        }
        types
    }

    /// Whether the word at `at` was made the name of a type or a namespace before it.
    pub fn is_alias(&self, code: &Code, at: usize) -> bool {
        self.alias(code, at).is_some()
    }

    fn alias(&self, code: &Code, at: usize) -> Option<(usize, Option<usize>)> {
        let all = self.aliases.get(code.text(at))?;
        // In `using Runner = fast::Runner;` and `using A = A;` the target is not the alias.
        all[..all.partition_point(|(name, _)| name + 2 < at)].last().copied()
    }

    /// The name that ends at `last`, with an alias at its start replaced. Nothing, if it starts with
    /// a template's parameter.
    pub fn path(&self, code: &Code, mut last: usize) -> Option<String> {
        let mut rest = String::new();
        for _ in 0..ALIASES {
            let start = code.path_start(last);
            let Some((_, target)) = self.alias(code, start) else { break };
            rest.insert_str(0, &code.path(last)[code.text(start).len()..]);
            last = target?;
        }
        Some(code.path(last) + &rest)
    }

    /// The class of the expression that ends at `end`: a variable, a cast, or `Runner(…)`.
    pub fn class_of(&self, code: &Code, locals: &Locals, end: usize) -> Option<String> {
        let class = match code.text(end) {
            ")" | "}" => code.before_angles(code.partner(end).checked_sub(1)?),
            "" => return None,
            word => match locals.declaration(code, end) {
                Some(declaration) => declared_class(code, declaration)?,
                None => {
                    let all = self.fields.get(word)?;
                    let nearest = all.partition_point(|at| *at < end).saturating_sub(1);
                    declared_class(code, all[nearest])?
                }
            },
        };
        let class = pointed_to(code, class)?;
        let is_member = matches!(code.before(code.path_start(class), 1), "." | "->");
        if is_member || is_keyword(code.word(class)?) { None } else { self.path(code, class) }
    }
}

/// The last word of the type before a variable's name: `Runner` in `const Runner<8>* const r`.
fn stated_type(code: &Code, name: usize) -> Option<usize> {
    let is_type = |at: &usize| !matches!(code.text(*at), "*" | "&" | "&&" | "const");
    let last = code.before_angles((0..name).rev().find(is_type)?);
    code.word(last).map(|_| last)
}

/// The last word of a variable's type or, after `auto`, of what makes its value.
fn declared_class(code: &Code, name: usize) -> Option<usize> {
    let stated = stated_type(code, name)?;
    if !code.is(stated, "auto") {
        return Some(stated);
    }
    let maker =
        code.path_end(name + 2 + usize::from(matches!(code.text(name + 2), "new" | "*")))?;
    let open = code.after_angles(maker + 1);
    let is_whole = matches!(code.text(open), "(" | "{") && code.is(code.next(open), ";");
    (code.is(name + 1, "=") && is_whole).then_some(maker)
}

/// `Runner` for `unique_ptr<Runner>`; any other class itself.
fn pointed_to(code: &Code, class: usize) -> Option<usize> {
    if points_to_argument(code.text(class)) {
        code.path_end(class + 2 + usize::from(code.is(class + 2, "const")))
    } else {
        Some(class)
    }
}
