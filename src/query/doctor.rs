//! `doctor`: what ffinav sees in a workspace.

use super::{CacheAction, CacheReport, Engine, Request, list};
use crate::link::Catalog;
use crate::model::Failure;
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

impl Engine {
    pub fn doctor(&mut self, request: &Request) -> Result<Report, Failure> {
        let snapshot = self.cache(CacheAction::Status, request, &|_, _| ()).ok();
        let mut query = self.prepare(request)?;
        let index = query.complete_index();
        let (mut files, mut dialects) = (BTreeMap::new(), BTreeMap::new());
        index.tree().live().for_each(|file| {
            *files.entry(index.tree().file(file).language.name()).or_default() += 1
        });
        list::all_definitions(index)
            .into_iter()
            .for_each(|site| *dialects.entry(site.key.dialect).or_default() += 1);
        let roots = &index.project.workspace.roots;
        let shallow = roots.iter().filter(|root| root.shallow).map(|root| {
            format!(
                "the directories in {} are not searched: it is no project; use --root",
                root.path
            )
        });
        Ok(Report {
            binary_version: env!("CARGO_PKG_VERSION"),
            config: roots.iter().filter_map(|root| root.config.path.clone()).collect(),
            roots: roots.iter().map(|root| root.path.clone()).collect(),
            skipped: [shallow.collect(), query.finish()].concat(),
            files,
            dialects,
            snapshot,
        })
    }
}
