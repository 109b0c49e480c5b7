//! MLIR: joins what one file says with source files and TableGen records.

use super::engine::{Open, Query, open};
use super::locations::{location, locations};
use super::navigate::local;
use super::{Location, Op, Response};
use crate::document::markdown::comment;
use crate::document::mlir::{Document, SourceLocation};
use crate::index::Index;
use crate::link::{Catalog, Declared, Linker};
use crate::model::{Code, Failure, Key, Kind, Needle, Role, Site, Space};
use crate::source::{ColumnUnit, Position, Span, word_around};
use crate::syntax::mlir::Focus;
use crate::workspace::paths;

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
    let focus = Focus::new(
        &file.source.text,
        offset,
        request.op == Op::References,
        request.op == Op::Hover,
    );
    let document = read(file, focus.as_ref())?;
    if let Some(found) = document.local_at(offset) {
        return Ok(local(request, file, found));
    }
    let Some(operation) = document.operation_at(offset) else { return Ok(Response::default()) };
    let found = document.operation_local(operation);
    let key = Key::new(&found.name, Kind::Operation, Space::Mlir, "mlir");
    let mut response = local(request, file, found);
    if request.op == Op::Definition {
        response.results = document
            .locations(operation)
            .iter()
            .filter_map(|place| source_location(query, file, place, &key))
            .collect();
    }
    if request.op != Op::References && response.results.is_empty() {
        let index = query.index();
        let linker = Linker::new(index);
        let records = records(&linker, &document.full_names(operation));
        let summary = records.first().and_then(|record| record.summary.as_deref());
        response.hover = response.hover.map(|hover| {
            hover.text("summary", summary).say(summary.map(comment).unwrap_or_default())
        });
        if request.op != Op::Hover {
            response.results =
                locations(index, request, records.into_iter().map(Declared::site).collect());
        }
    }
    Ok(response)
}

/// A place that a location names, if its file exists and is long enough.
fn source_location(
    query: &Query,
    from: &Open,
    place: &SourceLocation,
    key: &Key,
) -> Option<Location> {
    let mut bases = [paths::parent(&from.path)]
        .into_iter()
        .chain(query.project.workspace.roots.iter().map(|root| root.path.as_str()));
    let file = bases.find_map(|base| {
        let path = paths::resolve_in(base, &place.path).ok()?;
        let buffer = query
            .overlays
            .iter()
            .find(|(other, ..)| *other == path)
            .map(|(_, source, _)| &source.text);
        open(&path, buffer).ok()
    })?;
    let start = file
        .source
        .offset(Position { line: place.line, column: place.column }, ColumnUnit::Byte)?;
    let span = Span { start, end: word_around(file.source.text.as_bytes(), start as usize).end };
    Some(location(query.request, file.path, file.source, span, key.clone(), Role::Definition))
}

/// The uses of an operation in `.mlir` files.
pub fn uses(index: &Index, linker: &Linker, key: &Key) -> Vec<Site> {
    let short =
        key.text.split_once('.').map(|(_, short)| short).filter(|short| !short.contains('.'));
    let needles: Vec<Needle> = [key.text.as_str()]
        .into_iter()
        .chain(short)
        .map(|name| Needle::Operation(name.to_owned()))
        .collect();
    let mut sites = Vec::new();
    for file in index.mentioning(&needles) {
        let source = index.source(file);
        let Ok(document) = Document::read(&source.text, None) else { continue };
        let mut verdicts = rustc_hash::FxHashMap::default();
        let mut means_it = |operation: u32| {
            let judge = |names: &Vec<String>| {
                records(linker, names).first().is_some_and(|record| record.name == key.text)
            };
            *verdicts.entry(document.full_names(operation)).or_insert_with_key(judge)
        };
        let found =
            document.operations_named(&key.text).filter(|(operation, _)| means_it(*operation));
        sites.extend(found.map(|(_, span)| Site::new(key.clone(), Role::Reference, file, span)));
    }
    sites
}
