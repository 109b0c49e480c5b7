//! The code that is written by hand for an MLIR key.

use super::subject::sites_of_generated;
use crate::catalog::Catalog;
use crate::document::mlir::written_for;
use crate::index::Index;
use crate::model::{FileId, Key, Kind, Role, Site, Table};
use crate::sema::Sema;
use crate::source::{Language, Span, contains_word};
use memchr::memmem;

/// The methods of a record's class, and after those the patterns that match it. For a pass, the
/// class that runs it.
pub fn code(index: &Index, sema: &Sema, key: &Key) -> Vec<Site> {
    let declarations = index.declarations();
    let records = declarations.of_key(key);
    let mut classes: Vec<&str> = records.iter().map(|it| it.cpp_names[0].as_str()).collect();
    classes.dedup();
    if classes.is_empty() {
        return Vec::new();
    }
    let read = |file: FileId, text: &str| {
        let named = classes.iter().filter(|class| contains_word(text.as_bytes(), class));
        Some((
            file,
            named.flat_map(|class| written_for(text, class, declarations)).collect::<Vec<_>>(),
        ))
    };

    let mut sites = Vec::new();
    let is_cpp = |file| index.language(file) == Language::Cpp;
    for (file, written) in index.each_text("code", is_cpp, read) {
        for one in written {
            let mut names = sites_of_generated(sema, file, &one.names);
            names.retain(|name| name.key.same(key));
            sites.extend(names.into_iter().map(|name| Site {
                role: Role::Implementation,
                span: one.span,
                is_secondary: one.is_pattern,
                ..name
            }));
        }
    }
    for declared in records.iter().filter(|it| it.kind == Kind::Operation) {
        for spot in index.library().patterns_of(declared) {
            let site = Site::new(declared.key(), Role::Implementation, spot.file, spot.span);
            sites.push(Site { is_secondary: true, ..site });
        }
    }
    sites
}

/// Where C++ names an operation that has no record, though its dialect has one:
/// `static StringRef getOperationName() { return "pix.blur"; }`.
pub fn hand_written(index: &Index, key: &Key) -> Vec<Site> {
    let dialect = key.name.split('.').next().unwrap_or_default();
    if index.declarations().named(dialect).next().is_none() {
        return Vec::new();
    }
    let mut found = hand_written_operations(index);
    found.retain(|site| site.key.name == key.name);
    found
}

pub fn hand_written_operations(index: &Index) -> Vec<Site> {
    const METHOD: &str = "getOperationName()";
    let read = |file: FileId, text: &str| {
        let site_after = |at: usize| {
            let body = text[at + METHOD.len()..].trim_start().strip_prefix('{')?;
            let (statement, rest) = body.split_once('"')?;
            let name = rest.split('"').next()?;
            let start = text.len() - rest.len();
            let key = Key::new(name, Kind::Operation, Table::Mlir, Key::MLIR);
            let site = Site::new(key, Role::Definition, file, Span::new(start, start + name.len()));
            (!statement.contains([';', '}'])).then_some(site)
        };
        Some(memmem::find_iter(text.as_bytes(), METHOD).filter_map(site_after).collect::<Vec<_>>())
    };
    index.each_text("operations", |file| index.language(file) == Language::Cpp, read).concat()
}
