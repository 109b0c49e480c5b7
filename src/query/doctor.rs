//! `doctor`: what ffinav sees in a workspace.

use super::cache::{CacheAction, CacheReport, cache};
use super::context::Query;
use super::sweep::all_definitions;
use crate::catalog::Catalog;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Report {
    pub binary_version: &'static str,
    pub roots: Vec<String>,
    pub config: Vec<String>,
    /// Files, by language.
    pub files: BTreeMap<&'static str, usize>,
    /// Definitions, by dialect.
    pub dialects: BTreeMap<String, usize>,
    pub snapshot: Option<CacheReport>,
    /// What was not read, and why.
    pub skipped: Vec<String>,
}

pub fn doctor(mut query: Query) -> Report {
    let project = query.project.clone();
    // This comes first, since getting the index brings the snapshot up to date.
    let snapshot = cache(project.clone(), CacheAction::Status, &|_, _| ()).ok();

    let index = query.complete_index();
    let mut files = BTreeMap::new();
    for file in index.tree().live() {
        *files.entry(index.tree().file(file).language.name()).or_default() += 1;
    }
    let mut dialects = BTreeMap::new();
    for site in all_definitions(index) {
        *dialects.entry(site.key.dialect).or_default() += 1;
    }

    let roots = &project.workspace.roots;
    let mut skipped = Vec::new();
    for root in roots.iter().filter(|root| root.shallow) {
        let path = &root.path;
        skipped.push(format!(
            "the directories in {path} are not searched: it is no project; use --root"
        ));
    }
    skipped.extend(query.finish());
    Report {
        binary_version: env!("CARGO_PKG_VERSION"),
        roots: roots.iter().map(|root| root.path.clone()).collect(),
        config: roots.iter().filter_map(|root| root.config.path.clone()).collect(),
        files,
        dialects,
        snapshot,
        skipped,
    }
}
