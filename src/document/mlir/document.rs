//! What is under a cursor, and what a file defines.

use super::file::{File, is_result_of, kind};
use super::hover;
use super::locations::{self, SourceLocation};
use crate::document::finding::{Finding, Severity};
use crate::document::hover::Hover;
use crate::document::local::Local;
use crate::model::Kind;
use crate::source::Span;
use crate::syntax::mlir::{self, Focus, NameTarget, Operation, split_value};
use std::collections::BTreeMap;

pub struct Document<'a> {
    file: File<'a>,
}

/// A name under a cursor.
struct Occurrence {
    span: Span,
    /// The number of its entity, which refers to nothing if the name is not defined.
    entity: u32,
    /// The one result that it picks from a group such as `%r:2`.
    member: Option<u32>,
}

impl<'a> Document<'a> {
    pub fn read(text: &'a str, focus: Option<&Focus>) -> Result<Document<'a>, String> {
        Ok(Document { file: File { text, ir: mlir::read(text, focus)? } })
    }

    fn occurrence_at(&self, offset: u32) -> Option<Occurrence> {
        let File { text, ir } = &self.file;
        let next = ir.mentions.partition_point(|mention| mention.span.end <= offset);
        if let Some(mention) = ir.mentions.get(next)
            && mention.span.contains(offset)
        {
            // As a use, `%r` is short for `%r#0`.
            let (_, member) = split_value(mention.span.of(text));
            let member = Some(member.unwrap_or(0));
            return Some(Occurrence { span: mention.span, entity: mention.entity, member });
        }
        let number = ir.entities.iter().position(|entity| entity.span.contains(offset))?;
        let span = ir.entities[number].span;
        let (_, member) = split_value(span.of(text));
        Some(Occurrence { span, entity: number as u32, member })
    }

    /// The value, block, symbol or alias under a cursor.
    pub fn local_at(&self, offset: u32) -> Option<Local> {
        let file = &self.file;
        let Occurrence { span, entity: number, member } = self.occurrence_at(offset)?;
        let (name, _) = split_value(span.of(file.text));
        let undefined = Local {
            name: name.to_owned(),
            kind: kind_by_sigil(name),
            dialect: "mlir",
            span,
            definitions: Vec::new(),
            references: Vec::new(),
            hover: Hover::default(),
        };
        let Some(entity) = file.entity(number) else { return Some(undefined) };
        Some(Local {
            kind: kind(entity),
            definitions: vec![entity.span],
            references: file.uses(|other| other == number).map(|mention| mention.span).collect(),
            hover: hover::entity(file, number, member),
            ..undefined
        })
    }

    /// The number of the operation whose name is under a cursor.
    pub fn operation_at(&self, offset: u32) -> Option<u32> {
        let operations = &self.file.ir.operations;
        let number = operations.partition_point(|operation| operation.name.end <= offset);
        operations.get(number)?.name.contains(offset).then_some(number as u32)
    }

    /// An operation as a subject: its references are the uses of its results.
    pub fn operation_local(&self, number: u32) -> Local {
        let file = &self.file;
        let name = file.ir.operations[number as usize].name;
        let is_result = |entity: u32| is_result_of(&file.ir.entities[entity as usize], number);
        Local {
            name: name.of(file.text).to_owned(),
            kind: Kind::Operation,
            dialect: "mlir",
            span: name,
            definitions: Vec::new(),
            references: file.uses(is_result).map(|mention| mention.span).collect(),
            hover: hover::operation(file, number),
        }
    }

    /// The places in an operation's location, in text order: a callee comes before its caller.
    pub fn locations(&self, operation: u32) -> Vec<SourceLocation> {
        locations::of_operation(&self.file, operation)
    }

    /// The names that an operation may be declared under, the likeliest first.
    pub fn full_names(&self, number: u32) -> Vec<String> {
        mlir::full_names(&self.file.ir, self.file.text, number)
    }

    /// The number and the name's span of each operation whose name is `full`, or may be short for
    /// it, as `return` is for `func.return`.
    pub fn operations_named(&self, full: &str) -> impl Iterator<Item = (u32, Span)> {
        let short = full.split_once('.').map_or(full, |(_, short)| short);
        let fits = move |name: &str| name == full || (name == short && !short.contains('.'));
        let names = self.file.ir.operations.iter().map(|operation| operation.name);
        (0..).zip(names).filter(move |(_, name)| fits(name.of(self.file.text)))
    }

    /// The name, kind and span of each module, function and global.
    pub fn symbols(&self) -> Vec<(String, Kind, Span)> {
        let file = &self.file;
        let mut by_operation = BTreeMap::new();
        for entity in &file.ir.entities {
            let NameTarget::Symbol { operation } = entity.meaning else { continue };
            let kind = match file.name_of(operation) {
                Some(name) if name.ends_with("module") => Kind::Module,
                Some(name) if name.ends_with("func") => Kind::Function,
                Some(_) => Kind::Symbol,
                None => continue,
            };
            let name = entity.span.of(file.text).to_owned();
            by_operation.insert(operation, (name, kind, entity.span));
        }
        // A module need not have a name.
        for (operation, span) in self.operations_named("builtin.module") {
            by_operation.entry(operation).or_insert(("module".to_owned(), Kind::Module, span));
        }
        by_operation.into_values().collect()
    }

    /// The names that can only be those of operations, where no error is expected.
    pub fn certain_operations(&self) -> impl Iterator<Item = (Span, &'a str)> {
        let File { text, ir } = &self.file;
        // With this flag, the generic form may belong to a dialect that the tool has not loaded. A
        // file that states no command may be run with any flag.
        let allows_any = text.contains("allow-unregistered-dialect") || !text.contains("RUN:");
        let must_fail = must_fail(text);
        let is_certain = move |&(number, operation): &(usize, &Operation)| {
            let name = operation.name;
            let after = &text[operation.name.end as usize..];
            let is_generic = after.starts_with('"');
            // In `a.call "a.name"(%x)` it may be an argument of the operation before.
            let before = ir.operations[..number].last().filter(|it| it.block == operation.block);
            let is_argument = is_generic && before.is_some_and(|it| it.extent.end == it.name.end);
            // In `{ a.flag }` it may be an attribute.
            let is_alone = operation.extent == name && after.trim_start().starts_with('}');
            let part = ir.failing_parts.partition_point(|part| part.end <= name.start);
            let is_meant_to_fail =
                must_fail || ir.failing_parts.get(part).is_some_and(|it| it.covers(name));
            !(is_alone || is_argument || is_meant_to_fail || (allows_any && is_generic))
        };
        let certain = ir.operations.iter().enumerate().filter(is_certain);
        certain.map(|(_, it)| (it.name, it.name.of(text)))
    }

    pub fn findings(&self) -> Vec<(Span, Finding)> {
        let mut findings = Vec::new();
        if self.file.ir.problems.is_empty() || must_fail(self.file.text) {
            return findings;
        }
        for problem in &self.file.ir.problems {
            let severity = if problem.is_sure { Severity::Error } else { Severity::Warning };
            let finding = Finding::new(severity, problem.code, problem.message.clone());
            findings.push((problem.span, finding));
        }
        findings
    }
}

/// `// RUN: not mlir-opt %s` and `// XFAIL:` expect the file to be refused.
pub fn must_fail(text: &str) -> bool {
    text.contains("RUN: not ") || text.contains("XFAIL:")
}

/// The kind of a name that nothing defines.
fn kind_by_sigil(name: &str) -> Kind {
    match name.as_bytes().first() {
        Some(b'%') => Kind::Result,
        Some(b'^') => Kind::Block,
        Some(b'@') => Kind::Symbol,
        _ => Kind::Alias,
    }
}
