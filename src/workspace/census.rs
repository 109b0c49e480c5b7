//! Counting what the walk leaves out. Only `doctor` pays for this.

use super::paths::EntryKind;
use super::roots::Workspace;
use super::tree::Tree;
use crate::source::{Language, limits};
use ignore::WalkBuilder;
use serde::Serialize;
use std::collections::BTreeMap;

/// Extensions of files that may hold bindings or kernels, in languages that have no reader.
const UNREAD: [&str; 8] = ["i", "metal", "cl", "sycl", "jinja", "j2", "ipynb", "f90"];

#[derive(Default, Serialize)]
pub struct Census {
    /// Source files in a language that has no reader, by extension.
    pub unread: BTreeMap<&'static str, usize>,
    /// Source files that are hidden, ignored or excluded.
    pub ignored: usize,
    /// Symbolic links to directories and source files.
    pub symbolic_links: usize,
}

pub fn census(workspace: &Workspace, tree: &Tree) -> Census {
    let mut census = Census::default();
    for root in &workspace.roots {
        let others: Vec<String> = workspace.roots.iter().map(|other| other.path.clone()).collect();
        let mut walk = WalkBuilder::new(&root.path);
        // Without its filters, this walker opens no file.
        walk.standard_filters(false);
        let reach = root.reach.clone();
        walk.filter_entry(move |entry| {
            let is_directory = entry.file_type().is_some_and(|kind| kind.is_dir());
            let kind = if is_directory { EntryKind::Directory } else { EntryKind::File };
            let name = entry.file_name().to_string_lossy();
            name != ".git"
                && (entry.depth() > 1 || reach.takes(&name, kind))
                && !others.iter().any(|other| entry.path() == other.as_str())
        });
        for entry in walk.build().flatten().take(limits::WALK_ENTRIES) {
            let path = entry.path().to_string_lossy();
            let is_source = Language::of(&path).is_some();
            if entry.path_is_symlink() {
                census.symbolic_links += usize::from(is_source || entry.path().is_dir());
            } else if entry.file_type().is_some_and(|kind| kind.is_file()) {
                census.ignored += usize::from(is_source && tree.find(&path).is_none());
                let extension = entry.path().extension().unwrap_or_default();
                if let Some(unread) = UNREAD.iter().find(|it| extension.eq_ignore_ascii_case(it)) {
                    *census.unread.entry(unread).or_default() += 1;
                }
            }
        }
    }
    census
}
