//! `cache build`, `cache status` and `cache clear`.

use crate::catalog::Catalog;
use crate::index::{Index, Project, Snapshot, SnapshotState};
use crate::model::Failure;
use crate::workspace::{Workspace, paths};
use serde::Serialize;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Copy, clap::Subcommand)]
pub enum CacheAction {
    /// Read every file and write the snapshot; later queries use it and keep it fresh
    Build,
    /// Say whether there is a snapshot, and whether it is fresh
    Status,
    /// Remove this workspace's snapshot, also if its root is gone
    Clear {
        /// Remove instead the snapshots of all roots that are gone
        #[arg(long)]
        orphans: bool,
    },
}

#[derive(Serialize)]
pub struct CacheReport {
    pub state: SnapshotState,
    pub path: String,
    pub files: usize,
    pub bytes: u64,
}

/// Clears the snapshots whose roots are gone, if that is what `action` asks of these `roots`.
pub fn clear_gone(action: CacheAction, roots: &[String]) -> Result<Option<CacheReport>, Failure> {
    let CacheAction::Clear { orphans: takes_all } = action else { return Ok(None) };
    let roots = roots.iter().map(|root| paths::resolve(root)).collect::<Result<Vec<_>, _>>()?;
    if !takes_all && roots.iter().all(|root| Path::new(root).exists()) {
        return Ok(None);
    }
    let mut report =
        CacheReport { state: SnapshotState::Missing, path: String::new(), files: 0, bytes: 0 };
    // Settings may have added roots, and with that changed the snapshot's name.
    let mut gone = Snapshot::orphans()?;
    gone.retain(|(_, root)| takes_all || *root == roots[0]);
    let mut snapshots: Vec<Snapshot> = gone.into_iter().map(|(snapshot, _)| snapshot).collect();
    if !takes_all {
        snapshots.push(Snapshot::named(&Workspace::identity_of(&roots))?);
    }
    for snapshot in snapshots {
        snapshot.clear()?;
        report.path = snapshot.path().to_string_lossy().into_owned();
    }
    Ok(Some(report))
}

pub fn cache(
    project: Arc<Project>,
    action: CacheAction,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<CacheReport, Failure> {
    let snapshot = Snapshot::of(&project.workspace)?;
    let (state, files) = match action {
        CacheAction::Status => snapshot.state(project),
        CacheAction::Clear { .. } => {
            snapshot.clear()?;
            (SnapshotState::Missing, 0)
        }
        CacheAction::Build => {
            let mut index = Index::compact(project, progress);
            snapshot.save(&mut index)?;
            let files = index.tree().live().count();
            // The process is about to end, and freeing the index would only delay that.
            std::mem::forget(index);
            (SnapshotState::Fresh, files)
        }
    };
    let path = snapshot.path().to_string_lossy().into_owned();
    Ok(CacheReport { state, path, files, bytes: snapshot.bytes() })
}
