//! The units of Python and Cython, and the entries of a table in YAML.

use super::{Import, Name, UnitKind, Units, Word};
use crate::syntax::cython::Line;
use crate::syntax::statements::each_python_line;
use crate::syntax::{Token, TokenKind};

pub fn read_entries(text: &str, units: &mut Units) {
    each_python_line(text, |line| {
        if line.indent == 0 || units.units.is_empty() {
            units.start(UnitKind::Declaration, &line.tokens[0]);
        }
        units.add_tokens(units.units.len() - 1, &line.tokens, false);
    });
}

/// A unit whose block is being read.
#[derive(Clone, Copy)]
struct Block {
    unit: usize,
    indent: usize,
}

#[derive(Default)]
struct Reader {
    class: Option<Block>,
    function: Option<Block>,
    /// The unit that a decorator has started.
    decorated: Option<usize>,
}

/// The name in `def run(x):`, `class Oven(Base):` or `cdef int run(x):`, with whether it is a class's.
fn defined_by<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'t Token<'a>, bool)> {
    let has_block = tokens.last()?.text == ":" && tokens.get(1)?.text != "extern";
    match tokens[0].text {
        "def" | "class" => {}
        "async" if tokens[1].text == "def" => {}
        "cdef" | "cpdef" | "ctypedef" if has_block => {}
        _ => return None,
    }
    let head = tokens.split(|it| matches!(it.text, "(" | ":")).next()?;
    match head.iter().position(|it| matches!(it.text, "class" | "def")) {
        Some(keyword) => Some((head.get(keyword + 1)?, head[keyword].text == "class")),
        None => Some((head.last()?, false)),
    }
}

/// The names that a statement binds or fills: `a` and `b` in `a, b.c[0] = f()`, and those that
/// Cython declares, as in `int size(Box* box)`.
fn bound_by<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let end = tokens
        .iter()
        .position(|it| it.text.ends_with('=') || matches!(it.text, "(" | ":"))
        .unwrap_or(tokens.len());
    let is_keyword = matches!(
        tokens[0].text,
        "if" | "elif"
            | "else"
            | "try"
            | "except"
            | "finally"
            | "with"
            | "for"
            | "while"
            | "assert"
            | "raise"
            | "del"
    );
    let is_declared = matches!(&tokens[..end], [.., before, last] if last.is_word() && (before.is_word() || before.text == "*"));
    match tokens.get(end) {
        _ if is_keyword => Vec::new(),
        _ if is_declared => vec![tokens[end - 1].text],
        Some(next) if next.text != "(" => tokens[..end]
            .split(|it| it.text == ",")
            .filter_map(|target| target.iter().find(|it| it.is_word()))
            .map(|it| it.text)
            .collect(),
        _ => Vec::new(),
    }
}

impl Reader {
    /// The unit that a line belongs to, which it may start.
    fn unit_of(
        &mut self,
        Line { tokens, indent, .. }: &Line,
        is_import: bool,
        units: &mut Units,
    ) -> usize {
        self.function.take_if(|it| *indent <= it.indent);
        self.class.take_if(|it| *indent <= it.indent);
        if let Some(function) = self.function {
            return function.unit;
        }
        let first = &tokens[0];
        let definition = defined_by(tokens);
        if first.text == "@" || definition.is_some() {
            let kind = self.class.map_or(UnitKind::Function, |class| UnitKind::Method(class.unit));
            let unit = self.decorated.take().unwrap_or_else(|| units.start(kind, first));
            let Some((name, is_class)) = definition else { return *self.decorated.insert(unit) };
            let block = Some(Block { unit, indent: *indent });
            let started = &mut units.units[unit];
            started.names = vec![Name::of(name.text)];
            started.name_span = name.span;
            started.head_end = tokens[tokens.len() - 1].span.end;
            if is_class && self.class.is_none() {
                started.kind = UnitKind::Class;
                self.class = block;
            } else {
                self.function = block;
            }
            return unit;
        }
        if let Some(class) = self.class {
            return class.unit;
        }
        // What is under `if __name__ == "__main__":` does not run at import.
        if first.text == "if" && tokens.iter().any(|it| it.text == "__name__") {
            let unit = units.start(UnitKind::Function, first);
            self.function = Some(Block { unit, indent: *indent });
            return unit;
        }
        let names = if is_import { Vec::new() } else { bound_by(tokens) };
        let kind = match names[..] {
            _ if is_import => UnitKind::Import,
            [] => UnitKind::Statement,
            _ => UnitKind::Declaration,
        };
        let unit = units.start(kind, first);
        units.units[unit].names = names.into_iter().map(Name::of).collect();
        unit
    }
}

pub fn read(text: &str, units: &mut Units) {
    let mut reader = Reader::default();
    each_python_line(text, |line| {
        let tokens = &line.tokens;
        let is_docstring = matches!(tokens[..], [only] if only.kind == TokenKind::Text);
        if is_docstring {
            return;
        }
        let is_import = matches!(tokens[0].text, "import" | "from" | "cimport");
        if is_import {
            units.imports.push(Import {
                words: tokens.iter().map(|it| Word::of(it.text)).collect(),
                is_relative: tokens.get(1).is_some_and(|it| it.text.starts_with('.')),
                has_star: tokens.iter().any(|it| it.text == "*"),
            });
        }
        let unit = reader.unit_of(&line, is_import, units);
        units.add_tokens(unit, tokens, is_import);
    });
}
