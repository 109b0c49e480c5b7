//! `doctor`: what ffinav sees in a workspace.

use super::cache::{CacheAction, CacheReport, cache};
use super::context::Query;
use super::sweep::all_definitions;
use super::usage::Usage;
use crate::catalog::Catalog;
use crate::index::{Index, Project};
use crate::model::Key;
use crate::workspace::{Census, Root, RootExtent, census};
use serde::Serialize;
use std::collections::BTreeMap;

/// What is known without looking at any source file.
#[derive(Serialize)]
pub struct Setting {
    pub binary_version: &'static str,
    pub roots: Vec<String>,
    pub config: Vec<String>,
}

impl Setting {
    pub fn of(project: &Project) -> Setting {
        let roots = &project.workspace.roots;
        Setting {
            binary_version: env!("CARGO_PKG_VERSION"),
            roots: roots.iter().map(|root| root.path.clone()).collect(),
            config: roots.iter().filter_map(|root| root.config.path.clone()).collect(),
        }
    }
}

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub setting: Setting,
    /// If a root holds installed packages: the files and directories in it that are searched.
    pub installed: Vec<String>,
    /// Files, by language.
    pub files: BTreeMap<&'static str, usize>,
    /// Definitions, by dialect.
    pub dialects: BTreeMap<String, usize>,
    /// Those of them that have no known use, by dialect.
    pub unused: BTreeMap<String, usize>,
    #[serde(flatten)]
    pub left_out: Census,
    pub snapshot: Option<CacheReport>,
    /// What was not read, and why.
    pub skipped: Vec<String>,
}

/// A warning for each of a project's rules that names what no file has.
fn rules_without_calls(index: &Index) -> Vec<String> {
    let mut warnings = Vec::new();
    for rule in index.rules().calls.iter().filter(|rule| rule.is_own()) {
        if !rule.names().any(|name| index.has_word(rule.language, Key::last_name(name))) {
            let place = &rule.place;
            let language = rule.language.name();
            warnings.push(format!(
                "{place}: the rule matches nothing: no {language} file has its call"
            ));
        }
    }
    warnings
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
    let mut unused = BTreeMap::new();
    let usage = Usage::of(index);
    for site in all_definitions(index) {
        *unused.entry(site.key.dialect.clone()).or_default() +=
            usize::from(!usage.has(index, &site));
        *dialects.entry(site.key.dialect).or_default() += 1;
    }
    let left_out = census(&project.workspace, index.tree());
    let mut skipped = rules_without_calls(index);

    let roots = &project.workspace.roots;
    let mut installed = Vec::new();
    for Root { path, reach, .. } in roots {
        match reach {
            RootExtent::Everything => {}
            RootExtent::OwnFiles => skipped.push(format!(
                "the directories in {path} are not searched: it is no project; use --root"
            )),
            RootExtent::Distribution(entries) => installed.extend(entries.iter().cloned()),
        }
    }
    skipped.extend(query.finish());
    Report {
        setting: Setting::of(&project),
        installed,
        files,
        dialects,
        unused,
        left_out,
        snapshot,
        skipped,
    }
}
