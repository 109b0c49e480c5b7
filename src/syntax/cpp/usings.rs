//! The declarations of a file that change what its names mean: `using`s, aliases, and its own types.

use super::{Head, Outline, Unit};
use crate::model::{Using, UsingEffect};
use crate::source::declarations::may_declare;
use crate::source::{Span, limits};
use crate::syntax::Code;
use std::ops::Range;

/// Tokens in what an alias stands for. A longer type is computed by templates.
const LONGEST_TARGET: usize = 48;

/// What one declaration does.
struct UsingTokens {
    effect: UsingEffect,
    /// The token of the name that it declares, if it spells one.
    name: Option<usize>,
    /// The tokens that it is in force for.
    tokens: Range<usize>,
}

/// The usings of a file, whose text is `text`.
pub fn usings(text: &str, unit: &Unit, outline: &Outline) -> Vec<Using> {
    let code = &unit.code;
    let mut all = Vec::new();
    // Where each open block ends.
    let mut ends: Vec<usize> = Vec::new();
    for at in 0..code.end() {
        match code.text(at) {
            "{" => ends.push(code.next(at)),
            "using" | "namespace" | "typedef" | "class" | "struct" | "enum" | "typename" => {}
            _ => continue,
        }
        while ends.last().is_some_and(|end| *end <= at) {
            ends.pop();
        }
        let block_end = ends.last().copied().unwrap_or(code.end());
        let Some(UsingTokens { effect, name, tokens }) = declared_at(code, at, block_end) else {
            continue;
        };
        let is_in_function = outline.head_at(at).is_some();
        let lasts = !is_in_function && tokens.end == block_end;
        let end = if lasts { u32::MAX } else { unit.offset(tokens.end) };
        // A class is in its own scope from its first token on.
        let mut scope = outline.scope_at(at);
        if scope.is_head_at(code, at) {
            scope = &outline.scopes[scope.parent];
        }
        let is_plain = |name: usize| {
            let Span { start, end } = unit.span(name);
            unit.is_spelled(name) && may_declare(text.as_bytes(), start as usize, end as usize)
        };
        all.push(Using {
            span: Span { start: unit.offset(tokens.start), end },
            scope: scope.path.clone(),
            effect,
            is_findable: !is_in_function && name.is_some_and(is_plain),
        });
    }
    all
}

/// What the keyword at `at` starts, in a block that lasts until `block_end`.
fn declared_at(code: &Code, at: usize, block_end: usize) -> Option<UsingTokens> {
    let first_of = |texts: &[&str]| {
        code.level(at..block_end).take(limits::NESTING).find(|it| texts.contains(&code.text(*it)))
    };
    let hiding = |end: usize| {
        let effect = UsingEffect::Hides(code.word(at + 1)?.to_owned());
        Some(UsingTokens { effect, name: None, tokens: at..end })
    };
    // What an alias stands for is looked up without it, so it counts from its `;` on.
    let (effect, name) = match (code.text(at), code.text(at + 2)) {
        ("using", _) if code.is(at + 1, "namespace") => {
            (UsingEffect::Opens(code.path(code.path_end(at + 2)?)), None)
        }
        // `using Loan = std::shared_ptr<Book>;`, `namespace rt = a::runtime;`
        ("using" | "namespace", "=") => {
            (alias(code, at + 1, at + 3..first_of(&[";"])?)?, Some(at + 1))
        }
        // `using a::blur;`
        ("using", _) => {
            let last = code.path_end(at + 1)?;
            (alias(code, last, at + 1..last + 1)?, None)
        }
        ("typedef", _) => {
            let end = first_of(&[";"])?;
            let name = Head::parameter_name(code, at + 1..end)?;
            (typedef(code, at + 1..end, name)?, Some(name))
        }
        // With `enum Mode : char {`, its size is not that of an `int`.
        ("enum", "{") => (UsingEffect::Enumeration(code.word(at + 1)?.to_owned()), Some(at + 1)),
        ("class" | "struct" | "enum", "{" | ":" | "final") => return hiding(block_end),
        // `template <typename Name>` lasts for one declaration.
        ("class" | "typename", "," | ">" | "=") => {
            return hiding(first_of(&["{", ";"]).map_or(block_end, |last| code.next(last)));
        }
        _ => return None,
    };
    let start = if code.is(at, "enum") { at } else { first_of(&[";"]).unwrap_or(at) };
    Some(UsingTokens { effect, name, tokens: start..block_end })
}

fn alias(code: &Code, name: usize, target: Range<usize>) -> Option<UsingEffect> {
    let name = code.word(name)?.to_owned();
    if target.len() > LONGEST_TARGET {
        return Some(UsingEffect::Hides(name));
    }
    Some(UsingEffect::Alias { name, target: code.render(target) })
}

/// `declaration` is what stands between `typedef` and its `;`.
fn typedef(code: &Code, declaration: Range<usize>, name: usize) -> Option<UsingEffect> {
    let word = code.word(name)?.to_owned();
    let has = |text: &str| code.level(declaration.start..name).any(|at| code.is(at, text));
    let is_plain = !has("{") && name + 1 == declaration.end;
    // `typedef struct Box* Handle;` and `typedef Runner<8> Fast;`
    if is_plain && !code.is(declaration.start, "enum") {
        return alias(code, name, declaration.start..name);
    }
    // `typedef void (*Callback)(int);` and `typedef struct {…}* Handle;`
    if code.before(name, 1) == "*" {
        return Some(UsingEffect::Alias { name: word, target: "void*".to_owned() });
    }
    if code.is(declaration.start, "enum") && !has(":") {
        return Some(UsingEffect::Enumeration(word));
    }
    Some(UsingEffect::Hides(word))
}
