//! `undefined-operation`: a name in IR that its dialect does not have. `undefined-record` and
//! `undefined-format-variable`: a name in TableGen that nothing defines.

use super::code::hand_written_operations;
use super::records::body_after;
use crate::catalog::Catalog;
use crate::document::mlir::Document;
use crate::document::{Finding, Severity};
use crate::index::Index;
use crate::model::{FileId, Key, Kind, Role, Site, Table};
use crate::query::suggest;
use crate::records::{UndefinedName, UndefinedUse};
use crate::source::{Language, Span, contains_word, find_word};
use rustc_hash::FxHashSet;
use std::sync::OnceLock;

/// What a workspace's dialects have. Each part is found out only once a name is missing.
pub struct KnownDialects<'i> {
    index: &'i Index,
    closed: OnceLock<FxHashSet<String>>,
    hand_written: OnceLock<Vec<String>>,
    /// The C++ classes of the dialects that take any operation.
    tolerant: OnceLock<Vec<String>>,
}

impl<'i> KnownDialects<'i> {
    pub fn new(index: &'i Index) -> KnownDialects<'i> {
        index.declarations();
        KnownDialects {
            index,
            closed: OnceLock::new(),
            hand_written: OnceLock::new(),
            tolerant: OnceLock::new(),
        }
    }

    pub fn findings(&self, document: &Document) -> Vec<(Span, Finding)> {
        let declarations = self.index.declarations();
        let mut findings = Vec::new();
        for (span, name) in document.certain_operations() {
            let Some((dialect, _)) = name.split_once('.') else { continue };
            let is_declared = declarations.named(name).any(|it| it.kind == Kind::Operation);
            if is_declared || !self.is_closed(dialect) || self.is_in_cpp(dialect, name) {
                continue;
            }
            let message = format!("the dialect {dialect} has no operation {name}");
            let mut finding = Finding::new(Severity::Error, "undefined-operation", message);
            let operations = declarations.all().iter().filter(|it| it.kind == Kind::Operation);
            finding.suggestions = suggest::nearest(name, operations.map(|it| it.name.as_str()));
            findings.push((span, finding));
        }
        findings
    }

    fn is_closed(&self, dialect: &str) -> bool {
        let closed = || self.closed.get_or_init(|| self.index.library().closed_dialects());
        self.index.declarations().named(dialect).next().is_some() && closed().contains(dialect)
    }

    /// Whether C++ gives the dialect this operation, or lets it have any.
    fn is_in_cpp(&self, dialect: &str, name: &str) -> bool {
        let index = self.index;
        let hand_written = self.hand_written.get_or_init(|| {
            hand_written_operations(index).into_iter().map(|site| site.key.name).collect()
        });
        let tolerant = self.tolerant.get_or_init(|| tolerant_dialects(index));
        hand_written.iter().any(|it| it == name) || tolerant.iter().any(|it| it == dialect)
    }
}

/// The dialects whose classes are written in a file that calls `allowUnknownOperations()`.
fn tolerant_dialects(index: &Index) -> Vec<String> {
    let dialects = index.declarations().all().iter().filter(|it| it.kind == Kind::Dialect);
    let dialects: Vec<_> = dialects.collect();
    let read = |_: FileId, text: &str| {
        if !contains_word(text.as_bytes(), "allowUnknownOperations") {
            return None;
        }
        let is_here = |class: &str| text.contains(&format!("{class}::initialize"));
        let written = dialects.iter().filter(|it| is_here(&it.cpp_names[0]));
        Some(written.map(|it| it.name.clone()).collect::<Vec<String>>())
    };
    index.each_text("dialects", |file| index.language(file) == Language::Cpp, read).concat()
}

/// Where the record whose name is at `record` has a `$name` in its own format.
fn format_variable(text: &str, record: Span, name: &str) -> Option<Span> {
    let body = body_after(text, record);
    let format = body.start as usize + body.of(text).find("assemblyFormat")?;
    let rest = &text[format..body.end as usize];
    let at = find_word(rest.as_bytes(), name).find(|at| rest[..*at].ends_with('$'))?;
    Some(Span::new(format + at, format + at + name.len()))
}

/// The findings in some `.td` files.
pub fn record_findings(index: &Index, files: &[FileId]) -> Vec<(Site, Finding)> {
    let mut findings = Vec::new();
    for undefined in index.library().undefined_names(files, index.declarations()) {
        let UndefinedName { name, used_as, spot, is_sure, meant } = undefined;
        let text = &index.source(spot.file).text;
        // A test of TableGen itself may be wrong on purpose, or be rewritten before it is run.
        if text.contains("// RUN:") {
            continue;
        }
        let (code, span, mut message) = match used_as {
            UndefinedUse::Mention if is_sure => {
                ("undefined-record", spot.span, format!("nothing defines {name}"))
            }
            UndefinedUse::Mention => {
                ("undefined-record", spot.span, format!("nothing is seen to define {name}"))
            }
            UndefinedUse::Format => (
                "undefined-format-variable",
                format_variable(text, spot.span, &name).unwrap_or(spot.span),
                format!(
                    "the format of {} has ${name}, which is none of its members",
                    spot.span.of(text)
                ),
            ),
        };
        if let Some(meant) = &meant {
            message = format!("{message}; did you mean {meant}?");
        }
        let severity = if is_sure { Severity::Error } else { Severity::Warning };
        let finding =
            Finding { suggestions: Vec::from_iter(meant), ..Finding::new(severity, code, message) };
        let key = Key::new(name, Kind::Record, Table::Mlir, Key::MLIR);
        findings.push((Site::new(key, Role::Reference, spot.file, span), finding));
    }
    findings
}
