//! `check`: broken links between languages, and faults inside GPU and MLIR files.

mod duplicates;
mod unresolved;

use super::engine::{Open, Query, open};
use super::list::{all_definitions, for_each_file};
use super::locations::{location, site_location};
use super::{Location, Request, Response, device, mlir};
use crate::document::{Finding, Severity};
use crate::index::Index;
use crate::link::Catalog;
use crate::model::{Failure, FileId, Key, Kind, Role, Site, Space};
use crate::source::Language;
use crate::workspace::{Workspace, paths};
use rayon::prelude::*;

/// How much of a line's end is searched for a comment. One line may hold a million findings.
const COMMENT_BYTES: usize = 500;

pub fn check(query: &mut Query) -> Result<Response, Failure> {
    let (request, project) = (query.request, query.project.clone());
    let (mut directories, mut named) = (Vec::new(), Vec::from_iter(query.file.clone()));
    for written in &request.paths {
        let path = paths::resolve(written)?;
        if std::path::Path::new(&path).is_dir() {
            directories.push(path);
        } else if let Some((_, source, _)) =
            query.overlays.iter().find(|(other, ..)| *other == path)
        {
            named.push(Open { language: Language::of(&path), source: source.clone(), path });
        } else if Language::of(&path).is_some() || !std::path::Path::new(&path).exists() {
            let file = open(written, None)?;
            query.overlays.push((path, file.source.clone(), false));
            named.push(file);
        }
    }
    let is_whole = request.paths.is_empty() && named.is_empty();
    let (documents, others): (Vec<Open>, Vec<Open>) =
        named.into_iter().partition(|file| file.language == Some(Language::Mlir));
    let mut results = Vec::new();
    for file in &documents {
        match mlir_findings(request, file) {
            Ok(found) => results.extend(found),
            Err(failure) => query.warnings.push(failure.message),
        }
    }
    if is_whole || !directories.is_empty() || others.iter().any(|file| file.language.is_some()) {
        let index = query.complete_index();
        let is_chosen = |path: &str| {
            is_whole
                || others.iter().any(|file| file.path == path)
                || directories.iter().any(|directory| paths::below(directory, path).is_some())
        };
        let files: Vec<FileId> =
            index.files().into_iter().filter(|file| is_chosen(&index.tree().path(*file))).collect();
        results.extend(in_workspace(index, request, &files));
    }
    results.retain(|result| !is_silenced(&project.workspace, result));
    results.sort_by(|a, b| (&a.path, a.span, &a.key).cmp(&(&b.path, b.span, &b.key)));
    results.dedup_by(|a, b| {
        (&a.path, a.span, &a.key) == (&b.path, b.span, &b.key)
            && a.finding.as_ref().map(|own| own.code) == b.finding.as_ref().map(|own| own.code)
    });
    Ok(Response { results, ..Response::default() })
}

fn mlir_findings(request: &Request, file: &Open) -> Result<Vec<Location>, Failure> {
    let result = |(span, finding): (crate::source::Span, Finding)| {
        let text = span.of(&file.source.text);
        let key =
            Key::new(&text[..text.floor_char_boundary(80)], Kind::Operation, Space::Mlir, "mlir");
        Location {
            finding: Some(finding),
            ..location(request, file.path.clone(), file.source.clone(), span, key, Role::Reference)
        }
    };
    Ok(mlir::read(file, None)?.findings().into_iter().map(result).collect())
}

fn in_workspace(index: &Index, request: &Request, files: &[FileId]) -> Vec<Location> {
    let definitions = all_definitions(index);
    let mut findings = unresolved::unresolved(index, files, &definitions);
    findings.extend(duplicates::duplicates(index, &definitions));
    if request.unused {
        findings.extend(unused(index, &definitions));
    }
    findings.extend(for_each_file(index, files, |linker, file| {
        let site = |(name, span, finding)| {
            (
                Site::new(
                    Key::new(name, Kind::Kernel, Space::Gpu, "gpu"),
                    Role::Reference,
                    file,
                    span,
                ),
                finding,
            )
        };
        device::findings(index, linker, file).into_iter().map(site).collect()
    }));
    let chosen: rustc_hash::FxHashSet<&FileId> = files.iter().collect();
    let findings = findings.into_iter().filter(|(site, _)| chosen.contains(&site.file));
    let mut results: Vec<Location> = findings
        .map(|(site, finding)| Location {
            finding: Some(finding),
            ..site_location(index, request, site)
        })
        .collect();
    let documents =
        files.par_iter().filter(|file| index.tree().file(**file).language == Language::Mlir);
    let opened = documents.map(|&file| Open {
        path: index.tree().path(file),
        source: index.text(file),
        language: Some(Language::Mlir),
    });
    results
        .par_extend(opened.flat_map_iter(|file| mlir_findings(request, &file).unwrap_or_default()));
    results
}

/// Functions, operators and options that nothing in the workspace names.
fn unused(index: &Index, definitions: &[Site]) -> Vec<(Site, Finding)> {
    let used: rustc_hash::FxHashSet<String> =
        for_each_file(index, &index.files(), |linker, file| linker.used_keys(file))
            .into_iter()
            .collect();
    let is_checked = |key: &Key| {
        matches!(key.space, Space::Registry | Space::Extension)
            && matches!(key.kind, Kind::Function | Kind::Operator | Kind::Config)
    };
    let finding = |site: &Site| {
        Finding::new(
            Severity::Warning,
            "unused-key",
            format!("nothing in the workspace uses the {} {}", site.key.kind, site.key.text),
        )
    };
    definitions
        .iter()
        .filter(|site| is_checked(&site.key) && !used.contains(&site.key.text))
        .map(|site| (site.clone(), finding(site)))
        .collect()
}

/// Whether the settings, or a comment on the line or alone above it, silence a finding.
fn is_silenced(workspace: &Workspace, result: &Location) -> bool {
    let line = |number: u32| {
        result.source.line_span(number).map_or("", |span| span.of(&result.source.text))
    };
    let above = Some(line(result.range.line - 1).trim_start())
        .filter(|above| above.starts_with(['#', '/']));
    let by_comment = [line(result.range.line)].into_iter().chain(above).any(|text| {
        text[text.floor_char_boundary(text.len().saturating_sub(COMMENT_BYTES))..]
            .contains("ffinav: ignore")
    });
    by_comment
        || workspace.roots.iter().any(|root| {
            let in_root = paths::below(&root.path, &result.path).is_some();
            root.config.ignore_keys.is_match(&result.key)
                || root
                    .config
                    .ignore_codes
                    .iter()
                    .any(|code| result.finding.as_ref().is_some_and(|finding| finding.code == code))
                || (in_root
                    && root.config.ignore_paths.as_ref().is_some_and(|ignored| {
                        ignored.matched_path_or_any_parents(&result.path, false).is_ignore()
                    }))
        })
}
