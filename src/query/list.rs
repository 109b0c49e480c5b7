//! `list` and `symbols`: the definitions in the workspace, or in one file.

use super::context::Query;
use super::locations::{arrange, in_order, location_in, rank};
use super::open::Open;
use super::request::{Request, bad_request};
use super::response::{Location, Response};
use super::sweep::all_definitions;
use super::{defines, device, mlir};
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{Failure, FileId, Key, Kind, Role, Site, Table};
use crate::sema::Sema;
use crate::source::Language;
use globset::{GlobBuilder, GlobMatcher};

/// What `list` selects keys by.
enum KeyFilter<'r> {
    /// As in `shape.*`.
    Glob(GlobMatcher),
    Substring(&'r str),
    /// It is in lower case.
    SubstringInAnyCase(&'r str),
}

impl KeyFilter<'_> {
    fn of(request: &Request) -> Result<KeyFilter<'_>, Failure> {
        let written = request.pattern.as_deref().unwrap_or("");
        let minds_case = request.is_case_sensitive || written.contains(char::is_uppercase);
        if written.contains(['*', '?', '[', '{']) {
            let glob = GlobBuilder::new(written).case_insensitive(!minds_case).build();
            let glob = glob.map_err(|error| bad_request(error.to_string()))?;
            return Ok(KeyFilter::Glob(glob.compile_matcher()));
        }
        Ok(if minds_case {
            KeyFilter::Substring(written)
        } else {
            KeyFilter::SubstringInAnyCase(written)
        })
    }

    fn matches(&self, key: &Key) -> bool {
        match self {
            KeyFilter::Glob(glob) => glob.is_match(&key.name),
            KeyFilter::Substring(part) => key.name.contains(part),
            KeyFilter::SubstringInAnyCase(part) => key.name.to_lowercase().contains(part),
        }
    }
}

pub fn list(query: &mut Query) -> Result<Response, Failure> {
    let request = query.request;
    let pattern = KeyFilter::of(request)?;
    let index = query.index();
    let mut sites = all_definitions(index);
    sites.retain(|site| pattern.matches(&site.key) && request.wants(site.key.kind));
    // The sort is stable, so the sites of one key stay ranked.
    arrange(index, &mut sites);
    sites.sort_by(|a, b| a.key.name.cmp(&b.key.name));
    Ok(Response { results: in_order(index, request, sites), ..Response::default() })
}

pub fn symbols(query: &mut Query) -> Result<Response, Failure> {
    let request = query.request;
    let file = query.file.clone().ok_or_else(|| bad_request("`symbols` needs `file`"))?;
    let mut results = match file.language {
        Some(Language::Mlir) => mlir_symbols(request, &file)?,
        Some(_) => indexed_symbols(query, &file),
        None => Vec::new(),
    };
    results.retain(|result| request.wants(result.kind));
    results.sort_by_key(|result| result.span);
    Ok(Response { results, ..Response::default() })
}

fn mlir_symbols(request: &Request, file: &Open) -> Result<Vec<Location>, Failure> {
    let mut results = Vec::new();
    for (name, kind, span) in mlir::read(file, None)?.symbols() {
        let key = Key::new(name, kind, Table::Mlir, "mlir");
        results.push(location_in(request, file, span, key, Role::Definition));
    }
    Ok(results)
}

/// The sites in a file that define or declare keys.
pub fn defined_in(index: &Index, sema: &Sema, file: &Open, id: FileId) -> Vec<Site> {
    index.read_all(&[id]);
    let mut sites = sema.resolver.definitions_in(id);
    if Language::is_header(&file.path) {
        sites.extend(sema.resolver.list_entries(id));
    }
    // An outline stays in its file, so a name from another file's macro stands at the call.
    sites.retain(|site| site.file == id);
    let is_spelled_here = |site: &Site| {
        let in_define = site.fact().and_then(|fact| fact.place.in_define.as_ref());
        in_define.is_some_and(|in_define| in_define.define.header.is_none())
    };
    for site in sites.iter_mut().filter(|site| is_spelled_here(site)) {
        defines::move_into_define(index, site);
    }
    if Language::is_header(&file.path) {
        let in_macros = defines::all(index, sema, id).into_iter();
        sites.extend(in_macros.filter(|site| site.role == Role::Definition));
    }
    rank(index, &mut sites);
    sites
}

/// The keys that a file defines, and its shared variables.
fn indexed_symbols(query: &mut Query, file: &Open) -> Vec<Location> {
    let request = query.request;
    let Some((index, id)) = query.indexed(file) else { return Vec::new() };
    let mut results = in_order(index, request, defined_in(index, &Sema::new(index), file, id));

    if file.language == Some(Language::Cpp) {
        let variables = device::with_document(index, id, |document| Some(document.shared()));
        for shared in variables.unwrap_or_default() {
            let key = Key::new(shared.name, Kind::SharedMemory, Table::Mlir, "gpu");
            results.push(location_in(request, file, shared.span, key, Role::Definition));
        }
    }
    results
}
