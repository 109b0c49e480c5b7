//! MLIR: joins what one file says with source files and TableGen records.

use super::context::Query;
use super::local;
use super::locations::{location_in, locations};
use super::open::{Open, open};
use super::request::Op;
use super::response::{Location, Response};
use crate::catalog::Catalog;
use crate::document::markdown::comment;
use crate::document::mlir::{Document, SourceLocation};
use crate::index::Index;
use crate::link::{Declared, Linker};
use crate::model::{Code, Failure, Key, Kind, Role, Site, Table, Tag};
use crate::source::{ColumnUnit, Position, Span, word_around};
use crate::syntax::mlir::Focus;
use crate::workspace::paths;
use rustc_hash::FxHashMap;

pub fn read<'f>(file: &'f Open, focus: Option<&Focus>) -> Result<Document<'f>, Failure> {
    Document::read(&file.source.text, focus)
        .map_err(|reason| Failure::new(Code::LimitExceeded, format!("{} {reason}", file.path)))
}

/// The records of an operation, under the first of its possible names that has any.
fn records<'l>(linker: &'l Linker, names: &[String]) -> Vec<&'l Declared> {
    let named = |name: &String| {
        linker.operations().iter().filter(|declared| declared.name == *name).collect::<Vec<_>>()
    };
    names.iter().map(named).find(|found| !found.is_empty()).unwrap_or_default()
}

pub fn at(query: &mut Query, file: &Open, offset: u32) -> Result<Response, Failure> {
    let request = query.request;
    let needs_uses = request.op == Op::References;
    let needs_operands = request.op == Op::Hover;
    let focus = Focus::new(&file.source.text, offset, needs_uses, needs_operands);
    let document = read(file, focus.as_ref())?;
    if let Some(found) = document.local_at(offset) {
        return Ok(local::answer(request, file, found));
    }
    let Some(operation) = document.operation_at(offset) else { return Ok(Response::default()) };
    let found = document.operation_local(operation);
    let key = Key::new(&found.name, Kind::Operation, Table::Mlir, "mlir");
    let mut response = local::answer(request, file, found);

    // `def` on an operation leads to the source that it was compiled from, if it names any.
    if request.op == Op::Definition {
        response.results = document
            .locations(operation)
            .iter()
            .filter_map(|place| source_location(query, file, place, &key))
            .collect();
    }
    if request.op == Op::References || !response.results.is_empty() {
        return Ok(response);
    }

    // Otherwise the answer lies in the operation's TableGen records.
    let index = query.index();
    let linker = Linker::new(index);
    let records = records(&linker, &document.full_names(operation));
    if request.op != Op::Hover {
        let sites = records.into_iter().map(Declared::site).collect();
        response.results = locations(index, request, sites);
    } else if let Some(summary) = records.first().and_then(|record| record.summary.as_deref()) {
        response.hover =
            response.hover.map(|hover| hover.text("summary", Some(summary)).say(comment(summary)));
    }
    Ok(response)
}

/// The place that a `loc("kernel.py":3:5)` names, if its file exists and is long enough. A relative
/// path is tried beside the MLIR file, then in each root.
fn source_location(
    query: &Query,
    from: &Open,
    place: &SourceLocation,
    key: &Key,
) -> Option<Location> {
    let roots = query.project.workspace.roots.iter().map(|root| root.path.as_str());
    let file = std::iter::once(paths::parent(&from.path)).chain(roots).find_map(|base| {
        let path = paths::resolve_in(base, &place.path).ok()?;
        let unsaved = query.overlay(&path).map(|overlay| overlay.source.text.as_str());
        open(&path, unsaved).ok()
    })?;
    let position = Position { line: place.line, column: place.column };
    let start = file.source.offset(position, ColumnUnit::Byte)?;
    let span = Span { start, end: word_around(file.source.text.as_bytes(), start as usize).end };
    Some(location_in(query.request, &file, span, key.clone(), Role::Definition))
}

/// The uses of an operation in `.mlir` files.
pub fn uses(index: &Index, linker: &Linker, key: &Key) -> Vec<Site> {
    let mut needles = vec![Tag::Operation.of(&key.name)];
    // A region may let its operations drop their dialect, as in `return` for `func.return`.
    if let Some((_, short)) = key.name.split_once('.')
        && !short.contains('.')
    {
        needles.push(Tag::Operation.of(short));
    }
    let means_key = |names: &Vec<String>| {
        records(linker, names).first().is_some_and(|record| record.name == key.name)
    };

    let mut sites = Vec::new();
    for file in index.mentioning(&needles) {
        let source = index.source(file);
        let Ok(document) = Document::read(&source.text, None) else { continue };
        // Looking up records is slow, and most of a file's uses have the same possible names.
        let mut verdicts = FxHashMap::default();
        for (operation, span) in document.operations_named(&key.name) {
            if *verdicts.entry(document.full_names(operation)).or_insert_with_key(means_key) {
                sites.push(Site::new(key.clone(), Role::Reference, file, span));
            }
        }
    }
    sites
}
