//! A cursor on a value, a block, a symbol, an alias or an operation of an `.mlir` file.

use super::code::{code, hand_written};
use super::describe::with_record;
use super::uses::{declared_first, uses};
use crate::catalog::Catalog;
use crate::document::mlir::{Document, SourceLocation, Variable, variable_at};
use crate::index::Index;
use crate::model::{Failure, FailureCode, Key, Kind, Role, Site, Table};
use crate::query::context::Query;
use crate::query::local;
use crate::query::locations::{location_in, locations};
use crate::query::open::{Open, open};
use crate::query::rename::rename;
use crate::query::request::{Op, Request};
use crate::query::response::{Location, Range, Response, Subject};
use crate::query::topic::Topic;
use crate::records::Declared;
use crate::sema::Sema;
use crate::source::{ColumnUnit, Position, Span, word_around};
use crate::syntax::mlir::Focus;
use crate::workspace::paths;

pub fn read<'f>(file: &'f Open, focus: Option<&Focus>) -> Result<Document<'f>, Failure> {
    Document::read(&file.source.text, focus).map_err(|reason| {
        Failure::new(FailureCode::LimitExceeded, format!("{} {reason}", file.path))
    })
}

/// Reads as much as a request at an offset needs.
pub fn read_for<'f>(
    request: &Request,
    file: &'f Open,
    offset: u32,
) -> Result<Document<'f>, Failure> {
    let needs_uses = request.op == Op::References;
    let needs_operands = request.op == Op::Hover;
    read(file, Focus::new(&file.source.text, offset, needs_uses, needs_operands).as_ref())
}

/// Nothing, if the cursor is on none of those.
pub fn in_document(
    query: &mut Query,
    file: &Open,
    offset: u32,
) -> Result<Option<Response>, Failure> {
    let request = query.request;
    // An editor's own means rename what never leaves a file.
    if request.op == Op::Rename {
        let document = read_for(request, file, offset)?;
        return Ok(document
            .operation_at(offset)
            .map(|number| on_operation(query, file, &document, number)));
    }
    if let Some(variable) = variable_at(&file.source.text, offset) {
        return Ok(Some(on_variable(request, file, variable)));
    }
    let document = read_for(request, file, offset)?;
    if let Some(found) = document.local_at(offset) {
        return Ok(Some(local::answer(request, file, found)));
    }
    Ok(document.operation_at(offset).map(|number| on_operation(query, file, &document, number)))
}

/// The answer for a variable of FileCheck.
fn on_variable(request: &Request, file: &Open, variable: Variable) -> Response {
    let Variable { at_cursor, binding, uses } = variable;
    let key = Key::new(at_cursor.of(&file.source.text), Kind::Alias, Table::Mlir, Key::MLIR);
    let subject = Subject {
        kind: Some(key.kind),
        dialect: Some(key.dialect.clone()),
        range: Some(Range::new(&file.source, at_cursor, request.unit)),
        ..Subject::named(&key.name)
    };
    let mut places = Vec::new();
    if matches!(request.op, Op::Definition | Op::Implementation | Op::References) {
        places.push((binding, Role::Definition));
    }
    if request.op == Op::References {
        places.extend(uses.into_iter().map(|span| (span, Role::Reference)));
    }
    let results = places
        .into_iter()
        .map(|(span, role)| location_in(request, file, span, key.clone(), role))
        .collect();
    Response { subject: Some(subject), results, ..Response::default() }
}

fn on_operation(query: &mut Query, file: &Open, document: &Document, operation: u32) -> Response {
    let request = query.request;
    let found = document.operation_local(operation);
    let written = Key::new(&found.name, Kind::Operation, Table::Mlir, Key::MLIR);
    let mut response = local::answer(request, file, found);

    // `def` on an operation leads to the source that it was compiled from, if it names any.
    if request.op == Op::Definition {
        let places = document.locations(operation).into_iter();
        response
            .results
            .extend(places.filter_map(|it| source_location(query, file, &it, &written)));
        if !response.results.is_empty() {
            return response;
        }
    }

    let index = query.index();
    let key =
        declared_first(index.declarations(), &document.full_names(operation)).unwrap_or(written);
    let sema = Sema::new(index);
    let definitions = || -> Vec<Site> {
        let records = sema.exports.definitions(&key);
        if records.is_empty() { hand_written(index, &key) } else { records.to_vec() }
    };
    let sites = match request.op {
        Op::Hover => {
            response.hover = response.hover.map(|hover| with_record(index, &key, hover));
            return response;
        }
        Op::Rename => {
            let topics = Vec::from_iter(nearest_topic(index, file, &key));
            return Response {
                subject: response.subject,
                ..rename(index, &sema, request, &topics)
            };
        }
        // The uses of its results stay first.
        Op::References if sema.exports.is_defined(&key) => {
            [sema.resolver.references(&key, None), uses(index, &sema, &key)].concat()
        }
        Op::References => Vec::new(),
        Op::Implementation => {
            let written = code(index, &sema, &key);
            if written.is_empty() { definitions() } else { written }
        }
        _ => definitions(),
    };
    response.results.extend(locations(index, request, sites));
    response
}

/// The record of an operation that is nearest to a file. Several programs in a workspace may have the name.
fn nearest_topic(index: &Index, file: &Open, key: &Key) -> Option<Topic> {
    let closeness =
        |declared: &&Declared| paths::closeness(&index.tree().path(declared.spot.file), &file.path);
    let nearest = index.declarations().of_key(key).into_iter().max_by_key(closeness)?;
    Some(Topic { key: nearest.key(), site: None })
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
        query.overlay(&path).map(Open::from).or_else(|| open(&path).ok())
    })?;
    let position = Position { line: place.line, column: place.column };
    let start = file.source.offset(position, ColumnUnit::Byte)?;
    let span = Span { start, end: word_around(file.source.text.as_bytes(), start as usize).end };
    Some(location_in(query.request, &file, span, key.clone(), Role::Definition))
}
