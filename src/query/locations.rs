//! Sites to results: the one place where offsets become lines and columns.

use super::defines::move_into_define;
use super::open::Open;
use super::request::Request;
use super::response::{Location, MacroStep, Point, Range};
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{Callable, Expansion, FileId, Form, Key, Origin, Role, Site};
use crate::source::{Language, Source, Span};
use crate::workspace::paths;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Bytes of a line that a result quotes.
const TEXT_BYTES: usize = 500;
/// Sites from which it pays to make their results on several threads.
const MANY_SITES: usize = 64;

/// The result for a span of a file that need not be in any index.
pub fn location_in(request: &Request, file: &Open, span: Span, key: Key, role: Role) -> Location {
    location(request, file.path.clone(), file.source.clone(), span, key, role)
}

fn location(
    request: &Request,
    path: String,
    source: Arc<Source>,
    span: Span,
    key: Key,
    role: Role,
) -> Location {
    let range = Range::new(&source, span, request.unit);
    Location {
        language: Language::of(&path).map_or("other", |language| language.name_for(&path)),
        text: quote(&source, range.line, span).to_owned(),
        path,
        range,
        role,
        kind: key.kind,
        key: key.name,
        dialect: key.dialect,
        overload: None,
        by_name: false,
        expanded_from: Vec::new(),
        expanded_at: Vec::new(),
        part: None,
        finding: None,
        new_text: None,
        reason: None,
        related: Vec::new(),
        step: None,
        in_input: None,
        source,
        span,
        enclosing: None,
    }
}

/// The line that a name stands on. Far into a very long line, the quote starts at the name.
fn quote(source: &Source, line: u32, name: Span) -> &str {
    let line = source.line_span(line).unwrap_or_default();
    let is_long = line.width() as usize > TEXT_BYTES;
    let is_far_in = name.start.saturating_sub(line.start) as usize > TEXT_BYTES / 2;
    let start = if is_long && is_far_in { name.start.min(line.end) } else { line.start };
    let text = Span { start, end: line.end }.of(&source.text);
    &text[..text.floor_char_boundary(TEXT_BYTES)]
}

/// Makes sites into results: each at the text that spells it, the best first, and none twice.
pub fn arrange(index: &Index, sites: &mut Vec<Site>) {
    sites.iter_mut().for_each(|site| move_into_define(index, site));
    rank(index, sites);
}

/// Puts the best first, and joins repeats. The order does not depend on the cursor, so `--next` can
/// step through it.
pub fn rank(index: &Index, sites: &mut Vec<Site>) {
    let tree = index.tree();
    let workspace = &index.project.workspace;
    sites.sort_by_cached_key(|site| {
        let directory = tree.directory_of(site.file);
        let is_secondary = site.is_secondary || site.definition().is_some_and(|it| it.is_secondary);
        // The smaller is the better, so `false` goes before `true`.
        let merit = (
            site.role,
            site.is_guess(),
            is_secondary,
            workspace.remoteness(directory),
            workspace.is_test(directory),
        );
        // Among equals, only a fixed order matters.
        let call = site.expanded_at.first().map(|(file, span)| (tree.order(*file), *span));
        let position =
            (tree.order(site.file), site.span, site.key.name.clone(), site.key.kind, call);
        (merit, position)
    });
    let mut positions = FxHashMap::default();
    for site in std::mem::take(sites) {
        let identity = (site.file, site.span, site.key.name.clone(), site.key.kind);
        let position = *positions.entry(identity).or_insert(sites.len());
        match sites.get_mut(position) {
            Some(first) => first.expanded_at.extend(site.expanded_at),
            None => sites.push(site),
        }
    }
    for site in sites {
        site.expanded_at.sort_by_key(|(file, span)| (tree.order(*file), *span));
        site.expanded_at.dedup();
    }
}

/// `path:line`, relative to the root.
pub fn place(index: &Index, site: &Site) -> String {
    let path = index.tree().path(site.file);
    let relative = paths::below(&index.project.workspace.roots[0].path, &path).unwrap_or(&path);
    let line = index.source(site.file).line_of(site.span.start);
    format!("{relative}:{line}")
}

/// The `#define` of a macro that was expanded while `reader` was read.
fn frame(index: &Index, request: &Request, reader: FileId, step: &Expansion) -> Option<MacroStep> {
    let (file, offset) = index.define_place(reader, step)?;
    Some(MacroStep { at: point(index, request, file, offset), name: step.name.clone() })
}

pub fn point(index: &Index, request: &Request, file: FileId, offset: u32) -> Point {
    let position = index.source(file).position(offset, request.unit);
    Point { path: index.tree().path(file), line: position.line, column: position.column }
}

/// The innermost function around a site, or else the class.
pub fn enclosing<'i>(index: &'i Index, site: &Site) -> Option<&'i Callable> {
    if index.tree().file(site.file).language == Language::Mlir {
        return None;
    }
    let is_around = |callable: &&Callable| {
        matches!(callable.form, Form::Function | Form::Class)
            && callable.extent.contains(site.span.start)
            && callable.span != site.span
    };
    let start = Span { end: site.span.start, ..site.span };
    let around = index.facts(site.file).callables_touching(start).filter(is_around);
    around.min_by_key(|outer| (outer.form == Form::Class, outer.extent.width()))
}

pub fn site_location(index: &Index, request: &Request, site: Site) -> Location {
    let enclosing = if request.names_enclosing { enclosing(index, &site) } else { None };
    let enclosing = enclosing.map(|callable| callable.path.written.clone());
    let mut expanded_from = Vec::new();
    if let Some(Origin { reader, fact }) = &site.origin {
        let frames =
            fact.place.expansion.iter().filter_map(|step| frame(index, request, *reader, step));
        expanded_from.extend(frames);
    }
    let path = index.tree().path(site.file);
    let call = |(file, span): &(FileId, Span)| point(index, request, *file, span.start);
    Location {
        expanded_from,
        expanded_at: site.expanded_at.iter().map(call).collect(),
        by_name: site.is_guess(),
        overload: site.overload.filter(|overload| !overload.is_empty()),
        enclosing,
        ..location(request, path, index.source(site.file), site.span, site.key, site.role)
    }
}

/// The results for sites, ranked.
pub fn locations(index: &Index, request: &Request, mut sites: Vec<Site>) -> Vec<Location> {
    arrange(index, &mut sites);
    in_order(index, request, sites)
}

/// The results for sites, in the order given.
pub fn in_order(index: &Index, request: &Request, sites: Vec<Site>) -> Vec<Location> {
    let locate = |site| site_location(index, request, site);
    if sites.len() < MANY_SITES {
        sites.into_iter().map(locate).collect()
    } else {
        sites.into_par_iter().map(locate).collect()
    }
}

/// Keeps only the wanted items, unless that would leave none.
pub fn prefer<T>(items: &mut Vec<T>, is_wanted: impl Fn(&T) -> bool) {
    if items.iter().any(&is_wanted) {
        items.retain(is_wanted);
    }
}
