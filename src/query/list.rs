//! `list` and `symbols`: the definitions in the workspace, or in one file.

use super::engine::{Query, bad_request};
use super::locations::{in_order, location, rank};
use super::{Response, device, mlir};
use crate::index::Index;
use crate::link::Linker;
use crate::model::{Failure, Key, Kind, Role, Site, Space};
use crate::source::Language;
use globset::GlobBuilder;
use rayon::prelude::*;

/// Runs `visit` for every file of a complete index, in parallel, with a linker for each thread.
pub fn for_each_file<T: Send>(
    index: &Index,
    files: &[crate::model::FileId],
    visit: impl Fn(&Linker, crate::model::FileId) -> Vec<T> + Sync,
) -> Vec<T> {
    index.read_all(files);
    let share = files.len().div_ceil(rayon::current_num_threads() * 4).max(1);
    let run = |files: &[crate::model::FileId]| {
        let linker = Linker::new(index);
        files.iter().flat_map(|&file| visit(&linker, file)).collect::<Vec<T>>()
    };
    files.par_chunks(share).flat_map_iter(run).collect()
}

pub fn all_definitions(index: &Index) -> Vec<Site> {
    for_each_file(index, &index.defining_files(), |linker, file| linker.definitions_in(file))
}

pub fn list(query: &mut Query) -> Result<Response, Failure> {
    let request = query.request;
    let pattern = request.pattern.as_deref().unwrap_or("");
    let glob = pattern.contains(['*', '?', '[', '{']).then(|| GlobBuilder::new(pattern).build());
    let glob = glob
        .transpose()
        .map_err(|error| bad_request(error.to_string()))?
        .map(|glob| glob.compile_matcher());
    let matches = |key: &Key| {
        glob.as_ref().map_or_else(|| key.text.contains(pattern), |glob| glob.is_match(&key.text))
    };
    let index = query.index();
    let mut sites = all_definitions(index);
    sites
        .retain(|site| matches(&site.key) && request.kind.is_none_or(|kind| kind == site.key.kind));
    rank(index, &mut sites);
    sites.sort_by(|a, b| a.key.text.cmp(&b.key.text));
    Ok(Response { results: in_order(index, request, sites), ..Response::default() })
}

pub fn symbols(query: &mut Query) -> Result<Response, Failure> {
    let request = query.request;
    let file = query.file.clone().ok_or_else(|| bad_request("`symbols` needs `file`"))?;
    let local = |name: String, kind, dialect, span| {
        location(
            request,
            file.path.clone(),
            file.source.clone(),
            span,
            Key::new(name, kind, Space::Mlir, dialect),
            Role::Definition,
        )
    };
    let mut results = Vec::new();
    if file.language == Some(Language::Mlir) {
        results.extend(
            mlir::read(&file, None)?
                .symbols()
                .into_iter()
                .map(|(name, kind, span)| local(name, kind, "mlir", span)),
        );
    } else if let Some((index, id)) = file.language.and_then(|_| query.indexed(&file)) {
        index.read_all(&[id]);
        let linker = Linker::new(index);
        let mut sites = linker.definitions_in(id);
        if Language::is_header(&file.path) {
            sites.extend(
                linker.list_entries(
                    id,
                    &crate::syntax::cpp::words(&file.source.text)
                        .filter(|(_, next)| *next == "(")
                        .map(|(word, _)| word)
                        .take(1)
                        .collect::<String>(),
                ),
            );
        }
        sites.retain(|site| site.file == id);
        rank(index, &mut sites);
        results = in_order(index, request, sites);
        let shared = device::with_document(index, id, 0, |document| Some(document.shared()))
            .filter(|_| file.language == Some(Language::Cpp));
        results.extend(
            shared
                .into_iter()
                .flatten()
                .map(|shared| local(shared.name, Kind::SharedMemory, "gpu", shared.span)),
        );
    }
    results.retain(|result| request.kind.is_none_or(|kind| kind == result.kind));
    results.sort_by_key(|result| result.span);
    Ok(Response { results, ..Response::default() })
}
