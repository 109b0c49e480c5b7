//! Choosing the files to check, and gathering their findings.

use super::baseline::Baseline;
use super::fault::{Fault, Note};
use super::silence::is_silenced;
use super::{border, dialects};
use crate::catalog::Catalog;
use crate::document::Severity;
use crate::index::{CheckCache, Index};
use crate::model::{Failure, FileId};
use crate::query::context::Query;
use crate::query::defines;
use crate::query::locations::{point, site_location};
use crate::query::open::{Open, open};
use crate::query::request::Request;
use crate::query::response::{Location, Related, Response};
use crate::source::Language;
use crate::workspace::paths;
use rustc_hash::FxHashSet;
use std::path::Path;

/// What a request asks to have checked.
#[derive(Default)]
struct Selection {
    /// The request names nothing, and so means the whole workspace.
    is_whole: bool,
    directories: Vec<String>,
    /// Named MLIR files. They need only the TableGen files of an index.
    documents: Vec<Open>,
    /// The other named files.
    files: Vec<Open>,
}

impl Selection {
    /// Opens the files that the request names, and adds them to the query's overlays.
    fn of(query: &mut Query) -> Result<Selection, Failure> {
        let request = query.request;
        let is_whole = request.paths.is_empty() && query.file.is_none();
        let mut selection = Selection { is_whole, ..Selection::default() };
        if let Some(file) = &query.file {
            selection.add(file.clone());
        }
        for written in &request.paths {
            let path = paths::resolve(written)?;
            if Path::new(&path).is_dir() {
                selection.directories.push(path);
            } else if let Some(overlay) = query.overlay(&path) {
                selection.add(Open::from(overlay));
            } else if Language::of(&path).is_some() || !Path::new(&path).exists() {
                // A file in another language is passed over, but opening a missing one fails.
                let file = open(written)?;
                query.overlays.push(file.saved());
                selection.add(file);
            }
        }
        Ok(selection)
    }

    fn add(&mut self, file: Open) {
        if file.language == Some(Language::Mlir) {
            self.documents.push(file);
        } else {
            self.files.push(file);
        }
    }

    fn needs_index(&self) -> bool {
        self.is_whole
            || !self.directories.is_empty()
            || self.files.iter().any(|file| file.language.is_some())
    }

    /// Whether it may have so many files that every file should be read first.
    fn is_wide(&self) -> bool {
        self.is_whole || !self.directories.is_empty() || border::are_many(self.files.len())
    }

    /// The files of the index that are to be checked, in the order of their paths.
    fn files_in(&self, index: &Index) -> Vec<FileId> {
        let tree = index.tree();
        let is_below = |file: &FileId| {
            let path = tree.path(*file);
            self.directories.iter().any(|directory| paths::below(directory, &path).is_some())
        };
        let mut files: Vec<FileId> =
            self.files.iter().filter_map(|it| index.find(&it.path)).collect();
        if self.is_whole || !self.directories.is_empty() {
            files.extend(tree.live().filter(|file| self.is_whole || is_below(file)));
        }
        files.sort_unstable_by_key(|file| tree.order(*file));
        files.dedup();
        files
    }
}

pub fn check(query: &mut Query) -> Result<Response, Failure> {
    let request = query.request;
    let baseline = request.baseline.as_deref().map(Baseline::read).transpose()?;
    let selection = Selection::of(query)?;
    let mut results = Vec::new();
    let mut documents = Vec::new();
    if selection.needs_index() {
        let snapshot = if selection.is_whole { query.snapshot() } else { None };
        let is_wide = selection.is_wide() || request.unused;
        let is_served = query.is_served();
        let index = if is_wide { query.complete_index() } else { query.index() };
        let files = selection.files_in(index);
        let cache = match &snapshot {
            Some(snapshot) => snapshot.check_cache(index),
            None if is_served && index.is_complete() => CheckCache::in_memory(index),
            None => CheckCache::none(index),
        };
        results.extend(linked_findings(index, &cache, request, &files));
        results.extend(dialects::in_records(index, request, &files));
        documents = dialects::documents_among(index, &files);
        if let Some(snapshot) = snapshot
            && let Err(failure) = snapshot.save_check_cache(cache, &index.project.workspace)
        {
            query.warnings.push(failure.message);
        }
    }
    documents.extend(selection.documents);
    if !documents.is_empty() {
        for checked in dialects::in_documents(query.index(), request, &documents) {
            match checked {
                Ok(found) => results.extend(found),
                Err(failure) => query.warnings.push(failure.message),
            }
        }
    }
    results.retain(|result| !is_silenced(&query.project.workspace, result));
    results.sort_by(|a, b| (&a.path, a.span, &a.key).cmp(&(&b.path, b.span, &b.key)));
    results.dedup_by(|later, earlier| {
        let is_same = is_same_finding(later, earlier);
        if is_same && later.is_error() && !earlier.is_error() {
            std::mem::swap(later, earlier);
        }
        is_same
    });
    if let Some(baseline) = baseline {
        baseline.leave_out(&query.project.workspace, &mut results);
    }
    Ok(Response { results, ..Response::default() })
}

fn is_same_finding(a: &Location, b: &Location) -> bool {
    let code = |result: &Location| result.finding.as_ref().map(|it| it.code.clone());
    // A registration and its lambda often share a line, and have the same mismatch.
    let message = |result: &Location| result.finding.as_ref().map(|it| it.message.clone());
    let is_repeated = a.range.line == b.range.line
        && a.language == "cpp"
        && message(a) == message(b)
        && code(a).as_deref() == Some("signature-mismatch");
    a.path == b.path && a.key == b.key && code(a) == code(b) && (a.span == b.span || is_repeated)
}

/// The findings in `files` that take the rest of the workspace to see.
fn linked_findings(
    index: &Index,
    cache: &CheckCache,
    request: &Request,
    files: &[FileId],
) -> Vec<Location> {
    let faults = border::faults(index, cache, request, files);
    let chosen: FxHashSet<&FileId> = files.iter().collect();
    let mut results = Vec::new();
    for Fault { site, mut finding, related, repeats_one_in } in faults {
        // One fault is one error, at however many of its sides it is shown.
        if repeats_one_in.is_some_and(|file| chosen.contains(&file)) {
            finding.severity = Severity::Warning;
        }
        if chosen.contains(&site.file) {
            let place = |Note { mut site, message }| {
                defines::move_into_define(index, &mut site);
                Related { at: point(index, request, site.file, site.span.start), message }
            };
            let related = related.into_iter().map(place).collect();
            results.push(Location {
                finding: Some(finding),
                related,
                ..site_location(index, request, site)
            });
        }
    }
    results
}
