//! MLIR of any dialect, read by structure alone.
//!
//! [`read`] makes one pass and keeps no tokens. It gives an [`Ir`]: every [`Operation`] and
//! [`Block`], every [`Entity`] that has a name, and every [`Mention`] of one, already resolved.

mod guess;
mod lexer;
mod names;
mod parser;
mod skim;
mod types;

pub use lexer::{Lexeme, Tokens};
pub use parser::read;
pub use skim::Focus;
pub use types::{argument_type, result_types};

use crate::source::Span;

/// An index that refers to nothing.
pub const NONE: u32 = u32::MAX;

#[derive(Default)]
pub struct Ir {
    /// In the order of their names in the text. An alias's definition counts as one.
    pub operations: Vec<Operation>,
    pub blocks: Vec<Block>,
    pub entities: Vec<Entity>,
    /// In the order of the text.
    pub mentions: Vec<Mention>,
    pub problems: Vec<Problem>,
}

pub struct Operation {
    /// Without quotes.
    pub name: Span,
    pub extent: Span,
    pub block: u32,
    /// Where its `loc(` starts.
    pub location: u32,
    /// Where the result types of the generic form start.
    pub result_types: u32,
}

pub struct Block {
    /// Empty for an entry block without a label.
    pub label: Span,
    /// The operation that holds it.
    pub parent: u32,
    /// The entry block of its region.
    pub region: u32,
    pub index: u32,
}

pub struct Entity {
    pub span: Span,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// Results `first..first + count` of an operation.
    Results {
        operation: u32,
        first: u32,
        count: u32,
    },
    /// The index is [`NONE`] where custom syntax may have its own order.
    Argument {
        operation: u32,
        block: u32,
        index: u32,
        is_typed: bool,
    },
    Block(u32),
    Symbol {
        operation: u32,
    },
    Alias {
        operation: u32,
    },
}

pub struct Mention {
    /// With the `#1` of `%r#1`.
    pub span: Span,
    pub entity: u32,
    pub operation: u32,
}

pub struct Problem {
    pub span: Span,
    pub code: &'static str,
    pub message: String,
}

/// Splits `%r#1` into its name and the result's number.
pub fn split_value(text: &str) -> (&str, Option<u32>) {
    match text.split_once('#').filter(|_| text.starts_with('%')) {
        Some((name, number)) => (name, Some(number.parse().unwrap_or(NONE))),
        None => (text, None),
    }
}

/// The full names that an operation may have where the text leaves out its dialect, the likeliest first.
pub fn full_names(ir: &Ir, text: &str, operation: &Operation) -> Vec<String> {
    let name = operation.name.of(text);
    if name.contains('.') {
        return vec![name.to_owned()];
    }
    let parent =
        |inner: &Operation| ir.operations.get(ir.blocks.get(inner.block as usize)?.parent as usize);
    let around = std::iter::successors(parent(operation), |inner| parent(inner));
    let dialect = around
        .filter_map(|outer| outer.name.of(text).split_once('.'))
        .map(|(dialect, _)| dialect)
        .next();
    let mut names: Vec<String> = dialect
        .into_iter()
        .chain(["func", "builtin"])
        .map(|dialect| format!("{dialect}.{name}"))
        .collect();
    names.dedup();
    names
}
