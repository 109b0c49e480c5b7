//! Sites to results: the one place where offsets become lines and columns.

use super::engine::Open;
use super::{Frame, Location, Op, Range, Request};
use crate::document::Local;
use crate::index::Index;
use crate::link::Catalog;
use crate::model::{Expansion, FileId, Key, Linkage, Role, Site, Space};
use crate::source::{Language, Source, Span};
use crate::workspace::paths;
use rayon::prelude::*;
use std::sync::Arc;

/// Bytes of a line that a result quotes.
const TEXT_BYTES: usize = 500;

pub fn location(
    request: &Request,
    path: String,
    source: Arc<Source>,
    span: Span,
    key: Key,
    role: Role,
) -> Location {
    let range = Range::new(&source, span, request.unit);
    let line = source.line_span(range.line).unwrap_or_default();
    // In a very long line, the quote starts near the name.
    let start = if span.start.saturating_sub(line.start) as usize > TEXT_BYTES / 2
        && line.width() as usize > TEXT_BYTES
    {
        span.start.min(line.end)
    } else {
        line.start
    };
    let text = Span { start, end: line.end }.of(&source.text);
    Location {
        language: Language::of(&path).map_or("other", Language::name),
        text: text[..text.floor_char_boundary(TEXT_BYTES)].to_owned(),
        path,
        range,
        role,
        kind: key.kind,
        key: key.text,
        dialect: key.dialect,
        overload: None,
        by_name: false,
        expanded_from: Vec::new(),
        finding: None,
        source,
        span,
        enclosing: None,
    }
}

pub fn local_locations(request: &Request, file: &Open, local: &Local) -> Vec<Location> {
    let definitions = local.definitions.iter().map(|span| (*span, Role::Definition));
    let references = local
        .references
        .iter()
        .filter(|_| request.op == Op::References)
        .map(|span| (*span, Role::Reference));
    let key = Key::new(&local.name, local.kind, Space::Mlir, local.dialect);
    definitions
        .chain(references)
        .map(|(span, role)| {
            location(request, file.path.clone(), file.source.clone(), span, key.clone(), role)
        })
        .collect()
}

/// Puts the best first, and drops repeats. The order does not depend on the cursor, so `--next` can step through it.
pub fn rank(index: &Index, sites: &mut Vec<Site>) {
    let (tree, workspace) = (index.tree(), &index.project.workspace);
    sites.sort_by_cached_key(|site| {
        let directory = tree.directory_of(site.file);
        let is_test = workspace.is_test(directory);
        let is_secondary = site.fact().is_some_and(|fact| fact.secondary);
        (
            site.role,
            site.by_name,
            is_secondary,
            workspace.remoteness(directory),
            is_test,
            tree.order(site.file),
            site.span,
            site.key.text.clone(),
            site.key.kind,
        )
    });
    let mut seen = rustc_hash::FxHashSet::default();
    sites.retain(|site| seen.insert((site.file, site.span, site.key.text.clone(), site.key.kind)));
}

/// `path:line`, relative to the root.
pub fn place(index: &Index, site: &Site) -> String {
    let path = index.tree().path(site.file);
    format!(
        "{}:{}",
        paths::below(&index.project.workspace.roots[0].path, &path).unwrap_or(&path),
        index.source(site.file).line_of(site.span.start)
    )
}

fn frame(index: &Index, request: &Request, reader: FileId, step: &Expansion) -> Option<Frame> {
    let file = step.header.as_ref().map_or(Some(reader), |header| index.find(header))?;
    let position = index
        .source(file)
        .position(index.define_offset(file, &step.name, step.ordinal)?, request.unit);
    Some(Frame {
        path: index.tree().path(file),
        line: position.line,
        column: position.column,
        name: step.name.clone(),
    })
}

pub fn site_location(index: &Index, request: &Request, site: Site) -> Location {
    let functions = if request.explains && index.tree().file(site.file).language != Language::Mlir {
        &index.facts(site.file).functions[..]
    } else {
        &[]
    };
    let around = functions
        .iter()
        .filter(|function| function.extent.contains(site.span.start) && function.span != site.span);
    let enclosing =
        around.min_by_key(|function| (function.linkage == Linkage::Class, function.extent.width()));
    let frames = site.origin.iter().flat_map(|(reader, fact)| {
        fact.expansion.iter().filter_map(|step| frame(index, request, *reader, step))
    });
    Location {
        expanded_from: frames.collect(),
        overload: site.overload.filter(|overload| !overload.is_empty()),
        by_name: site.by_name,
        enclosing: enclosing.map(|function| function.path.written.clone()),
        ..location(
            request,
            index.tree().path(site.file),
            index.source(site.file),
            site.span,
            site.key,
            site.role,
        )
    }
}

pub fn locations(index: &Index, request: &Request, mut sites: Vec<Site>) -> Vec<Location> {
    rank(index, &mut sites);
    in_order(index, request, sites)
}

pub fn in_order(index: &Index, request: &Request, sites: Vec<Site>) -> Vec<Location> {
    match sites.len() {
        0..64 => sites.into_iter().map(|site| site_location(index, request, site)).collect(),
        _ => sites.into_par_iter().map(|site| site_location(index, request, site)).collect(),
    }
}
