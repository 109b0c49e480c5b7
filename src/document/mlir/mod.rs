//! Questions about one `.mlir` file.

mod hover;
mod locations;

pub use locations::SourceLocation;

use super::{Finding, Local, Severity};
use crate::model::Kind;
use crate::source::Span;
use crate::syntax::mlir::{self, Ir, Meaning, NONE, Operation, split_value};

pub struct Document<'a> {
    text: &'a str,
    ir: Ir,
}

fn kind(meaning: Meaning) -> Kind {
    match meaning {
        Meaning::Results { .. } => Kind::Result,
        Meaning::Argument { .. } => Kind::BlockArgument,
        Meaning::Block(_) => Kind::Block,
        Meaning::Symbol { .. } => Kind::Symbol,
        Meaning::Alias { .. } => Kind::Alias,
    }
}

impl<'a> Document<'a> {
    pub fn read(text: &'a str, focus: Option<&mlir::Focus>) -> Result<Document<'a>, String> {
        Ok(Document { text, ir: mlir::read(text, focus)? })
    }

    fn operation(&self, number: u32) -> Option<&Operation> {
        self.ir.operations.get(number as usize)
    }

    fn name_of(&self, operation: u32) -> Option<&'a str> {
        Some(self.operation(operation)?.name.of(self.text))
    }

    /// The uses of the entities that `wanted` accepts.
    fn uses(&self, wanted: impl Fn(u32) -> bool) -> impl Iterator<Item = &mlir::Mention> {
        let mentions = self
            .ir
            .mentions
            .iter()
            .filter(move |mention| mention.entity != NONE && wanted(mention.entity));
        mentions.filter(|mention| mention.span != self.ir.entities[mention.entity as usize].span)
    }

    /// The value, block, symbol or alias under a cursor.
    pub fn local_at(&self, offset: u32) -> Option<Local> {
        let mentions = &self.ir.mentions;
        let mention = mentions
            .get(mentions.partition_point(|mention| mention.span.end <= offset))
            .filter(|mention| mention.span.contains(offset));
        let defined = || {
            self.ir
                .entities
                .iter()
                .zip(0..)
                .find(|(entity, _)| entity.span.contains(offset))
                .map(|(entity, number)| (entity.span, number))
        };
        let (span, number) =
            mention.map(|mention| (mention.span, mention.entity)).or_else(defined)?;
        let (name, member) = split_value(span.of(self.text));
        let entity = self.ir.entities.get(number as usize);
        let undefined = match name.as_bytes().first() {
            Some(b'%') => Kind::Result,
            Some(b'^') => Kind::Block,
            Some(b'@') => Kind::Symbol,
            _ => Kind::Alias,
        };
        Some(Local {
            name: name.to_owned(),
            kind: entity.map_or(undefined, |entity| kind(entity.meaning)),
            dialect: "mlir",
            span,
            definitions: entity.map(|entity| entity.span).into_iter().collect(),
            references: self.uses(|other| other == number).map(|mention| mention.span).collect(),
            hover: entity
                .map(|entity| self.describe(number, entity, member.or(mention.map(|_| 0))))
                .unwrap_or_default(),
        })
    }

    /// The number of the operation whose name is under a cursor.
    pub fn operation_at(&self, offset: u32) -> Option<u32> {
        let number =
            self.ir.operations.partition_point(|operation| operation.name.end <= offset) as u32;
        self.operation(number).filter(|operation| operation.name.contains(offset)).map(|_| number)
    }

    /// An operation as a subject: its references are the uses of its results.
    pub fn operation_local(&self, number: u32) -> Local {
        let operation = &self.ir.operations[number as usize];
        let is_result = |entity: u32| matches!(self.ir.entities[entity as usize].meaning, Meaning::Results { operation, .. } if operation == number);
        Local {
            name: operation.name.of(self.text).to_owned(),
            kind: Kind::Operation,
            dialect: "mlir",
            span: operation.name,
            definitions: Vec::new(),
            references: self.uses(is_result).map(|mention| mention.span).collect(),
            hover: self.describe_operation(number),
        }
    }

    /// The names that an operation may be declared under, the likeliest first.
    pub fn full_names(&self, number: u32) -> Vec<String> {
        mlir::full_names(&self.ir, self.text, &self.ir.operations[number as usize])
    }

    /// The operations whose name is `full`, or may be short for it.
    pub fn operations_named(&self, full: &str) -> impl Iterator<Item = (u32, Span)> {
        let short = full.split_once('.').map_or(full, |(_, short)| short);
        let fits = move |name: &str| name == full || (name == short && !short.contains('.'));
        self.ir
            .operations
            .iter()
            .zip(0..)
            .filter(move |(operation, _)| fits(operation.name.of(self.text)))
            .map(|(operation, number)| (number, operation.name))
    }

    /// Modules, functions and globals.
    pub fn symbols(&self) -> Vec<(String, Kind, Span)> {
        let named = self.ir.entities.iter().filter_map(|entity| {
            let Meaning::Symbol { operation } = entity.meaning else { return None };
            let kind = match self.name_of(operation)? {
                name if name.ends_with("module") => Kind::Module,
                name if name.ends_with("func") => Kind::Function,
                _ => Kind::Symbol,
            };
            Some((operation, (entity.span.of(self.text).to_owned(), kind, entity.span)))
        });
        let mut symbols: std::collections::BTreeMap<_, _> = named.collect();
        for (number, span) in self.operations_named("builtin.module") {
            symbols.entry(number).or_insert(("module".to_owned(), Kind::Module, span));
        }
        symbols.into_values().collect()
    }

    pub fn findings(&self) -> Vec<(Span, Finding)> {
        self.ir
            .problems
            .iter()
            .map(|problem| {
                (problem.span, Finding::new(Severity::Error, problem.code, problem.message.clone()))
            })
            .collect()
    }
}
