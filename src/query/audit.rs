//! `audit`: whether a search finds all that reading every file does.

use super::context::Query;
use super::locations::place;
use super::sweep::{all_definitions, for_each_file, is_listed};
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{FileId, Site};
use crate::sema::Sema;
use rustc_hash::FxHashSet;

/// One line for each thing that a search would miss.
pub fn audit(query: &mut Query) -> Vec<String> {
    let index = query.complete_index();
    let mut lines = Vec::new();
    for (file, needle) in index.unsearchable() {
        lines.push(format!("{}: a search for {needle} would not read it", index.tree().path(file)));
    }
    let identity = |site: &Site| (site.file, site.span, site.key.name.clone());
    let listed: FxHashSet<_> = all_definitions(index).iter().map(identity).collect();
    let missed = |sema: &Sema, file: FileId| {
        let mut lines = Vec::new();
        for site in sema.resolver.definitions_in(file) {
            if is_listed(&site) && !listed.contains(&identity(&site)) {
                lines.push(line(index, &site, "`list` lacks"));
            }
            if !sema
                .exports
                .every_definition(&site.key)
                .iter()
                .any(|found| identity(found) == identity(&site))
            {
                lines.push(line(index, &site, "its key does not lead to"));
            }
        }
        lines
    };
    lines.extend(for_each_file(index, &index.files(), None, missed));
    lines
}

fn line(index: &Index, site: &Site, fault: &str) -> String {
    format!("{}: {fault} this definition of {}", place(index, site), site.key.name)
}
