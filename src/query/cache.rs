//! `cache build`, `cache status` and `cache clear`.

use crate::catalog::Catalog;
use crate::index::{Index, Project, Snapshot, SnapshotState};
use crate::model::Failure;
use serde::Serialize;
use std::sync::Arc;

#[derive(Clone, Copy, clap::Subcommand)]
pub enum CacheAction {
    /// Read every file and write the snapshot; later queries use it and keep it fresh
    Build,
    /// Say whether there is a snapshot, and whether it is fresh
    Status,
    /// Remove this workspace's snapshot
    Clear,
}

#[derive(Serialize)]
pub struct CacheReport {
    pub state: SnapshotState,
    pub path: String,
    pub files: usize,
    pub bytes: u64,
}

pub fn cache(
    project: Arc<Project>,
    action: CacheAction,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<CacheReport, Failure> {
    let snapshot = Snapshot::of(&project.workspace)?;
    let (state, files) = match action {
        CacheAction::Status => snapshot.state(project),
        CacheAction::Clear => {
            snapshot.clear()?;
            (SnapshotState::Missing, 0)
        }
        CacheAction::Build => {
            let mut index = Index::complete(project, progress);
            snapshot.save(&mut index)?;
            let files = index.tree().live().count();
            // The process is about to end, and freeing every fact would add a tenth to its time.
            std::mem::forget(index);
            (SnapshotState::Fresh, files)
        }
    };
    let path = snapshot.path().to_string_lossy().into_owned();
    Ok(CacheReport { state, path, files, bytes: snapshot.bytes() })
}
