//! A complete index on disk, format 3.
//!
//! The small `manifest` has the tree, the stamps and the facts of recently changed files; every
//! query reads it whole, and an edit rewrites only it. The large `pack` has all other facts and the
//! postings; a query reads the few pieces that it needs. Each file is replaced atomically. Whatever
//! fails a checksum is read from the sources instead. `check` adds a third file, its `cache`.

use super::check_cache::CheckCache;
use super::codec;
use super::manifest::Manifest;
use super::pack::{Blob, Pack, Stored};
use super::project::Project;
use super::store::Index;
use super::threads::start_threads;
use crate::model::{Failure, FailureCode, FileId, name_hash};
use crate::workspace::{Workspace, platform};
use etcetera::BaseStrategy;
use rayon::prelude::*;
use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAGIC: &[u8] = b"ffinav snapshot 3\n";
/// Changed files that the manifest holds before the pack is written anew.
const MOST_RECENT: usize = 64;
const MANIFEST_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SnapshotState {
    Missing,
    Fresh,
    /// Files have changed; the next query reads them.
    Stale,
    /// It is damaged, or is for other settings or another build; the next query rebuilds it.
    Unusable,
}

/// Where one workspace's snapshot is, whether or not it exists.
#[derive(Clone)]
pub struct Snapshot {
    directory: PathBuf,
    stem: String,
}

/// Starts a manifest: the format, the first root, and a hash of all that facts depend on beside the
/// files, which is this very binary, the roots and the settings.
fn header(workspace: &Workspace) -> Vec<u8> {
    let binary = std::env::current_exe()
        .ok()
        .and_then(|path| platform::stamp(&path))
        .map(|stamp| (stamp.size, stamp.modified));
    let build = format!(
        "{} {binary:?} {} {}",
        env!("CARGO_PKG_VERSION"),
        workspace.identity(),
        workspace.settings_hash()
    );
    [MAGIC, workspace.roots[0].path.as_bytes(), b"\0", &name_hash(&build).to_le_bytes()].concat()
}

pub fn cache_directory() -> Result<PathBuf, Failure> {
    if let Some(directory) =
        std::env::var_os("FFINAV_CACHE_DIR").filter(|directory| !directory.is_empty())
    {
        return Ok(directory.into());
    }
    let fail = |error| {
        Failure::new(
            FailureCode::CacheError,
            format!("there is no cache directory ({error}); set FFINAV_CACHE_DIR"),
        )
    };
    Ok(etcetera::base_strategy::choose_native_strategy().map_err(fail)?.cache_dir().join("ffinav"))
}

impl Snapshot {
    pub fn of(workspace: &Workspace) -> Result<Snapshot, Failure> {
        Snapshot::named(&workspace.identity())
    }

    /// That of the workspace with this [identity](Workspace::identity).
    pub fn named(identity: &str) -> Result<Snapshot, Failure> {
        let stem = format!("ffinav-{:016x}", name_hash(identity));
        Ok(Snapshot { directory: cache_directory()?, stem })
    }

    /// The user's snapshots whose first root is gone, each with that root.
    pub fn orphans() -> Result<Vec<(Snapshot, String)>, Failure> {
        let directory = cache_directory()?;
        let mut orphans = Vec::new();
        for entry in std::fs::read_dir(&directory).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let Some(stem) = name.strip_suffix(".manifest") else { continue };
            let snapshot = Snapshot { directory: directory.clone(), stem: stem.to_owned() };
            if let Some(root) = snapshot.root().filter(|root| !Path::new(root).is_dir()) {
                orphans.push((snapshot, root));
            }
        }
        Ok(orphans)
    }

    fn open(&self, extension: &str) -> Option<std::fs::File> {
        platform::open_regular(&self.file(extension)).ok().filter(platform::is_own)
    }

    /// What follows a file's header, if that is the right one.
    fn read(&self, extension: &str, workspace: &Workspace) -> Option<Vec<u8>> {
        let mut file = self.open(extension)?;
        let expected = header(workspace);
        let mut bytes = vec![0; expected.len()];
        file.read_exact(&mut bytes).ok().filter(|()| bytes == expected)?;
        bytes = Vec::with_capacity(file.metadata().ok()?.len().min(MANIFEST_BYTES) as usize);
        file.take(MANIFEST_BYTES).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    /// The results that earlier runs kept, as far as they hold for a complete index.
    pub fn check_cache<'i>(&self, index: &'i Index) -> CheckCache<'i> {
        CheckCache::open(index, &self.read("ledger", &index.project.workspace).unwrap_or_default())
    }

    pub fn save_check_cache(
        &self,
        cache: CheckCache,
        workspace: &Workspace,
    ) -> Result<(), Failure> {
        let Some(bytes) = cache.into_bytes() else { return Ok(()) };
        self.write("ledger", &[&header(workspace), &bytes])
            .map(drop)
            .map_err(|e| self.unwritable(e))
    }

    fn unwritable(&self, error: io::Error) -> Failure {
        let directory = self.directory.display();
        Failure::new(
            FailureCode::CacheError,
            format!("cannot write the snapshot in {directory}: {error}"),
        )
    }

    /// The first root, as the manifest's header has it.
    fn root(&self) -> Option<String> {
        let manifest = io::BufReader::new(self.open("manifest")?.take(MANIFEST_BYTES));
        let start = manifest.split(0).next()?.ok()?;
        String::from_utf8(start.strip_prefix(MAGIC)?.to_vec()).ok()
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.directory.join(&self.stem).with_extension(extension)
    }

    pub fn path(&self) -> PathBuf {
        self.file("manifest")
    }

    pub fn exists(&self) -> bool {
        self.path().exists()
    }

    pub fn bytes(&self) -> u64 {
        ["manifest", "pack", "ledger"]
            .iter()
            .filter_map(|extension| self.file(extension).metadata().ok())
            .map(|metadata| metadata.len())
            .sum()
    }

    /// The index as it was saved; [`Index::refresh`] brings it up to date.
    pub fn load(&self, project: Arc<Project>) -> Option<Index> {
        let bytes = self.read("manifest", &project.workspace)?;
        start_threads();
        let manifest: Manifest = codec::decode(&bytes)?;
        manifest.into_index(project, Pack::new(platform::open_regular(&self.file("pack")).ok()?))
    }

    /// Checks every piece and every stamp, and writes nothing. Gives the number of files too.
    pub fn state(&self, project: Arc<Project>) -> (SnapshotState, usize) {
        let Some(mut index) = self.load(project) else {
            return (
                if self.exists() { SnapshotState::Unusable } else { SnapshotState::Missing },
                0,
            );
        };
        let count = index.tree.live().count();
        let is_whole = index.postings.as_ref().is_some_and(|postings| {
            postings.stored.par_iter().all(|blob| postings.pack.bucket(blob).is_some())
                && index
                    .entries
                    .par_iter()
                    .filter_map(|entry| entry.stored.as_ref())
                    .all(|stored| postings.pack.facts(stored).is_some())
        });
        let state = match is_whole {
            false => SnapshotState::Unusable,
            true if index.find_changes().is_empty() => SnapshotState::Fresh,
            true => SnapshotState::Stale,
        };
        (state, count)
    }

    /// Writes what the snapshot lacks. An index that holds unsaved text is not written.
    pub fn save(&self, index: &mut Index) -> Result<(), Failure> {
        let Some(postings) = index.postings.as_ref().filter(|_| index.buffers.is_empty()) else {
            return Ok(());
        };
        let needs_pack = postings.pack.is_missing()
            || postings.pack.is_damaged()
            || postings.recent.len() > MOST_RECENT;
        if !needs_pack && !index.is_unsaved {
            return Ok(());
        }
        let saved = platform::create_private_directory(&self.directory)
            .and_then(|()| if needs_pack { self.write_pack(index) } else { Ok(()) })
            .and_then(|()| self.write_manifest(index));
        index.is_unsaved = false;
        saved.map_err(|error| self.unwritable(error))
    }

    fn write(&self, extension: &str, pieces: &[&[u8]]) -> io::Result<std::fs::File> {
        let file = tempfile::Builder::new()
            .prefix(&format!("{}.", self.stem))
            .suffix(".partial")
            .tempfile_in(&self.directory)?;
        let mut writer = io::BufWriter::with_capacity(1 << 18, file);
        pieces.iter().try_for_each(|piece| writer.write_all(piece))?;
        Ok(writer
            .into_inner()
            .map_err(io::IntoInnerError::into_error)?
            .persist(self.file(extension))?)
    }

    fn write_pack(&self, index: &mut Index) -> io::Result<()> {
        let files: Vec<FileId> = index.tree.live().collect();
        let is_held = |file: &FileId| matches!(index.entry(*file).stored, Some(Stored::Held(_)));
        let is_new = index.postings.as_ref().is_some_and(|it| it.recent.is_empty());
        if !(is_new && files.iter().all(is_held)) || index.is_damaged() {
            index.encode_all(&|_, _| ());
        }
        let buckets = index.postings.iter().flat_map(|postings| &postings.buckets);
        let buckets: Vec<_> = buckets.filter_map(|bucket| bucket.get()?.as_ref()).collect();
        let buckets: Vec<Vec<u8>> = buckets.into_par_iter().map(codec::encode).collect();
        let facts = files.iter().map(|file| match &index.entry(*file).stored {
            Some(Stored::Held(bytes)) => &bytes[..],
            _ => &[],
        });
        let pieces: Vec<&[u8]> = facts.chain(buckets.iter().map(Vec::as_slice)).collect();

        self.remove(|name, age| name.ends_with(".partial") && age.as_secs() > 3600)?;
        let pack = Pack::new(self.write("pack", &pieces)?);
        let mut blobs = Blob::in_a_row(&pieces).into_iter();
        for (file, blob) in files.iter().zip(&mut blobs) {
            index.entries[file.0 as usize].stored = Some(Stored::Packed(blob));
        }
        if let Some(postings) = &mut index.postings {
            (postings.stored, postings.pack) = (blobs.collect(), pack);
        }
        Ok(())
    }

    fn write_manifest(&self, index: &Index) -> io::Result<()> {
        let Some(postings) = &index.postings else { return Ok(()) };
        let manifest = codec::encode(&Manifest::of(index, postings));
        self.write("manifest", &[&header(&index.project.workspace), &manifest]).map(drop)
    }

    /// Removes those of this snapshot's files that `chosen` accepts by name and age.
    fn remove(&self, chosen: impl Fn(&str, std::time::Duration) -> bool) -> io::Result<()> {
        for entry in std::fs::read_dir(&self.directory)?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let age = entry
                .metadata()
                .ok()
                .and_then(|metadata| metadata.modified().ok()?.elapsed().ok())
                .unwrap_or_default();
            let is_ours = name.strip_prefix(&self.stem).is_some_and(|rest| {
                matches!(rest, ".manifest" | ".pack" | ".ledger") || rest.ends_with(".partial")
            });
            if is_ours && chosen(&name, age) {
                std::fs::remove_file(entry.path()).or_else(|error| {
                    if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) }
                })?;
            }
        }
        Ok(())
    }

    pub fn clear(&self) -> Result<(), Failure> {
        let removed = if Path::exists(&self.directory) { self.remove(|_, _| true) } else { Ok(()) };
        removed.map_err(|error| {
            Failure::new(
                FailureCode::CacheError,
                format!("cannot clear the snapshot in {}: {error}", self.directory.display()),
            )
        })
    }
}
