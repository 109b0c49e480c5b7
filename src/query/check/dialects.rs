//! The findings in MLIR and TableGen files.

use crate::catalog::Catalog;
use crate::document::Finding;
use crate::index::{Index, map_all};
use crate::model::{Failure, FileId, Key, Kind, Role, Table};
use crate::query::locations::{location_in, site_location};
use crate::query::mlir::{self, KnownDialects};
use crate::query::open::Open;
use crate::query::request::Request;
use crate::query::response::Location;
use crate::source::{Language, Span};

/// How much of the text under an MLIR finding stands as its key.
const KEY_BYTES: usize = 80;

/// The findings in an MLIR file, or why it cannot be read.
type Checked = Result<Vec<Location>, Failure>;

/// The MLIR files among `files`.
pub fn documents_among(index: &Index, files: &[FileId]) -> Vec<Open> {
    let mut files = files.to_vec();
    files.retain(|file| index.language(*file) == Language::Mlir);
    map_all(&files, |&file| Open {
        path: index.tree().path(file),
        source: index.text(file),
        language: Some(Language::Mlir),
    })
}

pub fn in_documents(index: &Index, request: &Request, files: &[Open]) -> Vec<Checked> {
    let located = |file: &Open, kind: Kind, (span, finding): (Span, Finding)| {
        let text = span.of(&file.source.text);
        let key =
            Key::new(&text[..text.floor_char_boundary(KEY_BYTES)], kind, Table::Mlir, Key::MLIR);
        Location {
            finding: Some(finding),
            ..location_in(request, file, span, key, Role::Reference)
        }
    };
    let known = KnownDialects::new(index);
    let mut checked: Vec<Checked> = map_all(files, |file| {
        let document = mlir::read(file, None)?;
        let findings = [document.findings(), known.findings(&document)].concat();
        Ok(findings.into_iter().map(|it| located(file, Kind::Operation, it)).collect())
    });
    let texts: Vec<&str> = files.iter().map(|file| &*file.source.text).collect();
    for (file, misses) in files.iter().zip(mlir::near_misses(index, &texts)) {
        checked.push(Ok(misses
            .into_iter()
            .map(|it| located(file, Kind::Pass, (it.span, it.finding())))
            .collect()));
    }
    checked
}

/// The findings in the TableGen files among `files`.
pub fn in_records(index: &Index, request: &Request, files: &[FileId]) -> Vec<Location> {
    let mut files = files.to_vec();
    files.retain(|file| index.language(*file) == Language::TableGen);
    if files.is_empty() {
        return Vec::new();
    }
    let located = |(site, finding)| Location {
        finding: Some(finding),
        ..site_location(index, request, site)
    };
    mlir::record_findings(index, &files).into_iter().map(located).collect()
}
