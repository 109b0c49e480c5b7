//! What a reading gives: flat tables that refer to each other by index.

use crate::source::Span;

/// An index or offset that refers to nothing. A dump has millions of rows, and an `Option<u32>`
/// would take twice the room. No table is this long, so `get` finds nothing for it.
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
    /// The parts of the file that have an `expected-error` comment, in order.
    pub failing_parts: Vec<Span>,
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
    /// Its place in its region.
    pub index: u32,
}

/// Something that has a name, at the place that defines it.
pub struct Entity {
    pub span: Span,
    pub meaning: NameTarget,
}

#[derive(Clone, Copy, PartialEq)]
pub enum NameTarget {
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

/// A name in an operation's text.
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
    /// No reading of the text is free of it. Otherwise it rests on a guess about custom syntax.
    pub is_sure: bool,
}

impl Ir {
    pub(super) fn add_entity(&mut self, span: Span, meaning: NameTarget) -> u32 {
        self.entities.push(Entity { span, meaning });
        self.entities.len() as u32 - 1
    }

    /// Notes a name that is still to be resolved or bound.
    pub(super) fn add_mention(&mut self, span: Span, operation: u32) -> u32 {
        self.mentions.push(Mention { span, entity: NONE, operation });
        self.mentions.len() as u32 - 1
    }

    pub(super) fn add_problem(&mut self, span: Span, code: &'static str, message: String) {
        self.problems.push(Problem { span, code, message, is_sure: true });
    }

    /// Says of the latest problem that custom syntax may account for it.
    pub(super) fn doubt_problem(&mut self) {
        if let Some(problem) = self.problems.last_mut() {
            problem.is_sure = false;
            problem.message.push_str(", unless custom syntax says otherwise");
        }
    }

    /// The operation whose region holds this one; [`NONE`] at the top of the file.
    pub(super) fn parent(&self, operation: u32) -> u32 {
        let Some(operation) = self.operations.get(operation as usize) else { return NONE };
        self.blocks.get(operation.block as usize).map_or(NONE, |block| block.parent)
    }
}

/// Splits `%r#1` or `%r #1` into its name and the result's number.
pub fn split_value(text: &str) -> (&str, Option<u32>) {
    if text.starts_with('%')
        && let Some((name, number)) = text.split_once('#')
    {
        return (name.trim_end(), Some(number.parse().unwrap_or(NONE)));
    }
    (text, None)
}

/// The full names that an operation may have where the text leaves out its dialect, the likeliest
/// first. A `return` in a `gpu.func` may be `gpu.return`, `func.return` or `builtin.return`.
pub fn full_names(ir: &Ir, text: &str, operation: u32) -> Vec<String> {
    let name = ir.operations[operation as usize].name.of(text);
    if name.contains('.') {
        return vec![name.to_owned()];
    }
    let dialects = enclosing_dialect(ir, text, operation).into_iter().chain(["func", "builtin"]);
    let mut names: Vec<String> = dialects.map(|dialect| format!("{dialect}.{name}")).collect();
    names.dedup();
    names
}

/// The dialect of the nearest operation around this one that spells its own.
fn enclosing_dialect<'a>(ir: &Ir, text: &'a str, mut operation: u32) -> Option<&'a str> {
    loop {
        operation = ir.parent(operation);
        let name = ir.operations.get(operation as usize)?.name.of(text);
        if let Some((dialect, _)) = name.split_once('.') {
            return Some(dialect);
        }
    }
}
