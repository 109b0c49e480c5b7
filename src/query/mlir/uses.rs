//! The references to an MLIR key, but for those in Python code, which the semantic layer has.

use super::records::mentions;
use super::subject::{site_of_candidate, sites_of_generated};
use crate::catalog::Catalog;
use crate::document::mlir::{Document, candidates, generated_named};
use crate::index::Index;
use crate::model::tablegen::Namespace;
use crate::model::{FileId, Key, Kind, Role, Site, Table};
use crate::records::{Declarations, Declared};
use crate::sema::Sema;
use crate::source::{Language, Span, contains_word, find_word};

/// The key of an operation, under the first of its possible names that has a record.
pub fn declared_first(declarations: &Declarations, names: &[String]) -> Option<Key> {
    let key = |name: &String| Key::new(name, Kind::Operation, Table::Mlir, Key::MLIR);
    names.iter().map(key).find(|key| !declarations.of_key(key).is_empty())
}

pub fn uses(index: &Index, sema: &Sema, key: &Key) -> Vec<Site> {
    let declarations = index.declarations();
    let records = declarations.of_key(key);
    let mut sites = in_tablegen(index, &records);

    let cpp_names: Vec<&str> =
        records.iter().flat_map(|it| &it.cpp_names).map(String::as_str).collect();
    let is_wanted =
        |file| matches!(index.language(file), Language::Cpp | Language::Python | Language::Mlir);
    let read = |file: FileId, text: &str| {
        let language = index.language(file);
        let has_name = language == Language::Cpp
            && cpp_names.iter().any(|name| contains_word(text.as_bytes(), name));
        let generated =
            if has_name { generated_named(text, &cpp_names, declarations) } else { Vec::new() };
        let mut written = candidates(language, text, &places_of(key, text));
        written.retain(|it| it.name == key.name && it.kind == key.kind);
        let operations = match language {
            Language::Mlir if key.kind == Kind::Operation => in_ir(declarations, key, text),
            _ => Vec::new(),
        };
        Some((file, generated, written, operations))
    };
    for (file, generated, written, operations) in index.each_text("uses", is_wanted, read) {
        sites.extend(sites_of_generated(sema, file, &generated));
        sites.extend(written.into_iter().filter_map(|it| site_of_candidate(sema, file, it)));
        let site = |span| Site::new(key.clone(), Role::Reference, file, span);
        sites.extend(operations.into_iter().map(site));
    }
    sites.retain(|site| site.key.same(key));
    sites
}

/// Where a text may have a key's name. `#pix.mode` may be written as `#pix<mode …>`.
fn places_of(key: &Key, text: &str) -> Vec<Span> {
    let word = match key.name.split_once('.') {
        Some((_, mnemonic)) if key.kind != Kind::Operation => mnemonic,
        _ => &key.name,
    };
    find_word(text.as_bytes(), word).map(|at| Span::new(at, at + word.len())).collect()
}

fn in_tablegen(index: &Index, records: &[&Declared]) -> Vec<Site> {
    let mut sites = Vec::new();
    for declared in records {
        let found = mentions(index, Namespace::Values, &declared.record, declared.spot).into_iter();
        sites.extend(found.map(|it| Site::new(declared.key(), Role::Reference, it.file, it.span)));
    }
    sites
}

/// The names of an operation in an `.mlir` file. A region may let it drop its dialect, as in
/// `return` for `func.return`.
fn in_ir(declarations: &Declarations, key: &Key, text: &str) -> Vec<Span> {
    let short = key.name.split_once('.').map_or("", |(_, short)| short);
    let is_bare = |at: usize| !text[..at].ends_with(['.', '%', '@']);
    let may_be_there = contains_word(text.as_bytes(), &key.name)
        || (!short.contains('.') && find_word(text.as_bytes(), short).any(is_bare));
    if !may_be_there {
        return Vec::new();
    }
    let Ok(document) = Document::read(text, None) else { return Vec::new() };
    let means_key = |(operation, _): &(u32, Span)| {
        let found = declared_first(declarations, &document.full_names(*operation));
        found.is_some_and(|found| found.name == key.name)
    };
    document.operations_named(&key.name).filter(means_key).map(|(_, span)| span).collect()
}
