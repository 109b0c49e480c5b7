//! Finding the subject of `def`, `refs`, `impl` and `hover`, and handing it to the operation.

use super::cursor::{around, may_be_on_key, names_on};
use super::engine::{Open, Query, bad_request};
use super::locations::{local_locations, locations};
use super::{
    Op, Range, Request, Response, Subject, definition, device, hover, implementation, mlir,
    references, suggest,
};
use crate::document::Local;
use crate::index::Index;
use crate::link::{Catalog, Linker};
use crate::model::{Code, Failure, Key, Site};
use crate::source::{Language, Position, limits, word_around};

/// A key, and the site under the cursor that has it, if the request came from one.
pub struct Topic {
    pub key: Key,
    pub site: Option<Site>,
}

impl Topic {
    /// The key's definitions, narrowed by the site if there is one.
    pub fn definitions(&self, linker: &Linker) -> Vec<Site> {
        self.site.as_ref().map_or_else(
            || linker.definitions(&self.key).to_vec(),
            |site| linker.definitions_from(site),
        )
    }
}

pub fn navigate(query: &mut Query) -> Result<Response, Failure> {
    let request = query.request;
    let mut response = match (&request.key, query.file.clone(), request.line) {
        (Some(key), ..) if key.is_empty() || key.len() > limits::KEY_BYTES => {
            return Err(bad_request(format!("a key has 1 to {} bytes", limits::KEY_BYTES)));
        }
        (Some(key), ..) => by_key(query.index(), request, key),
        (None, Some(file), Some(line)) => on_line(query, &file, line)?,
        _ => return Err(bad_request("this op needs `key`, or `file` and `line`")),
    };
    if let Some(subject) = response.subject.as_ref().filter(|subject| {
        request.explains && response.is_empty() && subject.dialect.as_deref() != Some("mlir")
    }) {
        response.suggestions = suggest::nearest(
            &subject.key,
            suggest::all_keys(query.index()).iter().map(|key| key.text.as_str()),
        );
    }
    Ok(response)
}

fn by_key(index: &Index, request: &Request, text: &str) -> Response {
    let linker = Linker::new(index);
    let keys = linker
        .keys_spelled(text)
        .into_iter()
        .filter(|key| request.kind.is_none_or(|kind| kind == key.kind));
    let topics: Vec<Topic> = keys.map(|key| Topic { key, site: None }).collect();
    let (kind, dialect) = topics.first().map_or((request.kind, None), |topic| {
        (Some(topic.key.kind), Some(topic.key.dialect.clone()))
    });
    let subject = Subject {
        key: text.to_owned(),
        keys: Vec::new(),
        kind,
        dialect,
        overload: None,
        by_name: false,
        range: None,
    };
    Response { subject: Some(subject), ..answer(index, &linker, request, &topics) }
}

fn answer(index: &Index, linker: &Linker, request: &Request, topics: &[Topic]) -> Response {
    let operation = match request.op {
        Op::Hover => {
            return Response { hover: hover::hover(index, linker, topics), ..Response::default() };
        }
        Op::References => references::references,
        Op::Implementation => implementation::implementation,
        _ => definition::definition,
    };
    let found = topics.iter().flat_map(|topic| {
        let is_guess = topic.site.as_ref().is_some_and(|site| site.by_name);
        operation(index, linker, topic)
            .into_iter()
            .map(move |site| Site { by_name: site.by_name || is_guess, ..site })
    });
    Response { results: locations(index, request, found.collect()), ..Response::default() }
}

fn on_line(query: &mut Query, file: &Open, line: u32) -> Result<Response, Failure> {
    let (request, source) = (query.request, &file.source);
    let bad_position = |message: String| Failure::new(Code::BadPosition, message);
    if line == 0 || request.column == Some(0) {
        return Err(bad_position("lines and columns count from 1".to_owned()));
    }
    let lines = source.line_count() - u32::from(source.text.ends_with('\n'));
    let span = source.line_span(line).ok_or_else(|| {
        bad_position(format!("line {line} is past the end of {}, which has {lines}", file.path))
    })?;
    let offsets = match request
        .column
        .and_then(|column| source.offset(Position { line, column }, request.unit))
    {
        Some(offset) => {
            let word = word_around(source.text.as_bytes(), offset as usize);
            let touches_word = (request.is_between || offset == span.end)
                && word.end == offset
                && word.width() > 0;
            [offset].into_iter().chain(touches_word.then(|| offset - 1)).collect()
        }
        None => names_on(span, &source.text),
    };
    let mut unanswered = Response::default();
    for offset in offsets {
        let response =
            Response { cursor: Some((file.path.clone(), offset)), ..at(query, file, offset)? };
        if !response.is_empty() {
            return Ok(response);
        } else if unanswered.subject.is_none() {
            unanswered = response;
        }
    }
    Ok(unanswered)
}

/// The answer for a subject that never leaves its file.
pub fn local(request: &Request, file: &Open, local: Local) -> Response {
    let range = Some(Range::new(&file.source, local.span, request.unit));
    let (kind, dialect) = (Some(local.kind), Some(local.dialect.to_owned()));
    Response {
        subject: Some(Subject {
            key: local.name.clone(),
            keys: Vec::new(),
            kind,
            dialect,
            overload: None,
            by_name: false,
            range,
        }),
        results: if request.op == Op::Hover {
            Vec::new()
        } else {
            local_locations(request, file, &local)
        },
        hover: Some(local.hover)
            .filter(|hover| request.op == Op::Hover && !hover.markdown.is_empty()),
        ..Response::default()
    }
}

fn at(query: &mut Query, file: &Open, offset: u32) -> Result<Response, Failure> {
    let (request, text) = (query.request, &file.source.text);
    match file.language {
        Some(Language::Mlir) => return mlir::at(query, file, offset),
        Some(Language::Cpp) if let Some(found) = device::local_at(query, file, offset) => {
            return Ok(local(request, file, found));
        }
        _ if !may_be_on_key(query, file, offset) => return Ok(Response::default()),
        _ => {}
    }
    let Some((index, id)) = query.indexed(file) else { return Ok(Response::default()) };
    index.read_all(&[id]);
    let (linker, word) = (Linker::new(index), word_around(text.as_bytes(), offset as usize));
    let mut sites = linker.at(id, offset, word, word.of(text));
    let in_function =
        || index.facts(id).functions.iter().any(|function| function.extent.contains(offset));
    if sites.is_empty() && Language::is_header(&file.path) && !in_function() {
        sites = around(text, offset)
            .and_then(|around| around.macro_call)
            .map(|callee| linker.list_entries(id, callee))
            .unwrap_or_default();
        sites.retain(|site| site.fact().is_some_and(|fact| fact.extent.contains(offset)));
    }
    sites.retain(|site| request.kind.is_none_or(|kind| kind == site.key.kind));
    let Some(first) = sites.first().cloned() else { return Ok(Response::default()) };
    let mut topics: Vec<Topic> = Vec::new();
    for site in sites {
        if !topics.iter().any(|topic| topic.key.same(&site.key)) {
            topics.push(Topic { key: site.key.clone(), site: Some(site) });
        }
    }
    let mut keys: Vec<String> = topics.iter().map(|topic| topic.key.text.clone()).collect();
    keys.dedup();
    let piece = first.fact().and_then(|fact| {
        [fact.span].iter().chain(&fact.pieces).copied().find(|piece| piece.contains(offset))
    });
    let subject = Subject {
        key: first.key.text,
        keys: if keys.len() > 1 { keys } else { Vec::new() },
        kind: Some(first.key.kind),
        dialect: Some(first.key.dialect),
        overload: first.overload.filter(|overload| !overload.is_empty()),
        by_name: first.by_name,
        range: Some(Range::new(&file.source, piece.unwrap_or(first.span), request.unit)),
    };
    Ok(Response { subject: Some(subject), ..answer(index, &linker, request, &topics) })
}
