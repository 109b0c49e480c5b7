//! What the workspace's build files build, but for those in Python, which its evaluator reads.

mod cmake;
mod lists;
mod variables;

use crate::catalog::Catalog;
use crate::model::{BuildTarget, FileId, Tag};

/// Each target, with the file that its relative sources start from.
pub fn all_targets(catalog: &dyn Catalog) -> Vec<(FileId, BuildTarget)> {
    let _span = tracing::info_span!("build_files").entered();
    let files = catalog.mentioning(&[Tag::Target.of("")]);
    let mut all = cmake::targets(catalog, &files);
    for file in files {
        all.extend(catalog.facts(file).targets.iter().map(|target| (file, target.clone())));
    }
    all
}
