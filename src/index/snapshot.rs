//! A complete index on disk, format 2.
//!
//! The small `manifest` has the tree, the stamps and the facts of recently changed files; every
//! query reads it whole, and an edit rewrites only it. The large `pack` has all other facts and the
//! postings; a query reads the few pieces that it needs. Each file is replaced atomically. Whatever
//! fails a checksum is read from the sources instead.

use super::codec;
use super::entry::{Entry, Known, Seen, Version};
use super::pack::{Blob, Pack, Stored};
use super::pass::start_threads;
use super::postings::Postings;
use super::project::Project;
use super::store::{Index, Purpose, locked};
use crate::model::{Code, Failure, FileId, Term, name_hash};
use crate::workspace::{Directory, File, Tree, Workspace, platform};
use bincode::{Decode, Encode};
use etcetera::BaseStrategy;
use rayon::prelude::*;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAGIC: &[u8] = b"ffinav snapshot 2\n";
/// Changed files that the manifest holds before the pack is written anew.
const MOST_RECENT: usize = 64;
const MANIFEST_BYTES: u64 = 1 << 30;

#[derive(Encode, Decode)]
struct Manifest {
    directories: Vec<Directory>,
    files: Vec<File>,
    entries: Vec<Option<(Version, Stored)>>,
    ignore_files: Vec<(String, Seen)>,
    outer_ignores: Vec<(String, Seen)>,
    warnings: Vec<String>,
    buckets: Vec<Blob>,
    recent: Vec<(FileId, Vec<u32>)>,
}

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
pub struct Snapshot {
    directory: PathBuf,
    stem: String,
}

/// Starts a manifest. It names all that facts depend on beside the files: the format, this very
/// binary, the roots and the settings.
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
    [MAGIC, &name_hash(&build).to_le_bytes()].concat()
}

pub fn cache_directory() -> Result<PathBuf, Failure> {
    if let Some(directory) =
        std::env::var_os("FFINAV_CACHE_DIR").filter(|directory| !directory.is_empty())
    {
        return Ok(directory.into());
    }
    let fail = |error| {
        Failure::new(
            Code::CacheError,
            format!("there is no cache directory ({error}); set FFINAV_CACHE_DIR"),
        )
    };
    Ok(etcetera::base_strategy::choose_native_strategy().map_err(fail)?.cache_dir().join("ffinav"))
}

impl Snapshot {
    pub fn of(workspace: &Workspace) -> Result<Snapshot, Failure> {
        Ok(Snapshot {
            directory: cache_directory()?,
            stem: format!("ffinav-{:016x}", name_hash(&workspace.identity())),
        })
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
        ["manifest", "pack"]
            .iter()
            .filter_map(|extension| self.file(extension).metadata().ok())
            .map(|metadata| metadata.len())
            .sum()
    }

    /// The index as it was saved; [`Index::refresh`] brings it up to date.
    pub fn load(&self, project: Arc<Project>) -> Option<Index> {
        let file = platform::open_regular(&self.path()).ok().filter(platform::is_own)?;
        let mut bytes =
            Vec::with_capacity(file.metadata().ok()?.len().min(MANIFEST_BYTES) as usize + 1);
        file.take(MANIFEST_BYTES).read_to_end(&mut bytes).ok()?;
        start_threads();
        let mut index = Index::empty(project, Purpose::Keep);
        let manifest: Manifest =
            codec::decode(bytes.strip_prefix(&header(&index.project.workspace)[..])?)?;
        let mut postings = Postings::from_pack(
            manifest.buckets,
            Pack::new(platform::open_regular(&self.file("pack")).ok()?),
        )?;
        postings.recent = manifest
            .recent
            .into_iter()
            .map(|(file, terms)| (file, terms.into_iter().map(Term).collect()))
            .collect();
        let entry = |saved: Option<(Version, Stored)>| {
            saved.map_or_else(Entry::default, |(version, stored)| {
                Known { version: version.into(), stored: Some(stored), ..Known::default() }.into()
            })
        };
        index.entries = manifest.entries.into_iter().map(entry).collect();
        index.tree = Tree::new(manifest.directories, manifest.files);
        (index.ignore_files, index.outer_ignores, index.walk_warnings) =
            (manifest.ignore_files, manifest.outer_ignores, manifest.warnings);
        index.postings = Some(postings);
        index.note_refused();
        Some(index)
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
        saved.map_err(|error| {
            Failure::new(
                Code::CacheError,
                format!("cannot write the snapshot in {}: {error}", self.directory.display()),
            )
        })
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
        index.read_files(&files);
        locked(&index.skipped).clear();
        if index
            .postings
            .as_ref()
            .is_none_or(|postings| !postings.pack.is_missing() || !postings.recent.is_empty())
        {
            let terms = files.par_iter().map(|&file| index.terms_of(file)).collect();
            index.postings = Some(Postings::new(terms));
            index.note_refused();
        }
        let buckets = index
            .postings
            .iter()
            .flat_map(|postings| &postings.buckets)
            .filter_map(|bucket| bucket.get()?.as_ref());
        let mut pieces: Vec<Vec<u8>> =
            files.par_iter().map(|&file| codec::encode(index.facts_of(file))).collect();
        pieces.par_extend(buckets.collect::<Vec<_>>().into_par_iter().map(codec::encode));
        self.remove(|name, age| name.ends_with(".partial") && age.as_secs() > 3600)?;
        let pack =
            Pack::new(self.write("pack", &pieces.iter().map(Vec::as_slice).collect::<Vec<_>>())?);
        let mut blobs = pieces.iter().scan(0, |end, bytes| {
            let offset = std::mem::replace(end, *end + bytes.len() as u64);
            Some(Blob { offset, length: bytes.len() as u32, checksum: codec::checksum(bytes)? })
        });
        files.iter().zip(&mut blobs).for_each(|(file, blob)| {
            index.entries[file.0 as usize].stored = Some(Stored::Packed(blob))
        });
        if let Some(postings) = &mut index.postings {
            (postings.stored, postings.pack) = (blobs.collect(), pack);
        }
        Ok(())
    }

    fn write_manifest(&self, index: &Index) -> io::Result<()> {
        let Some(postings) = &index.postings else { return Ok(()) };
        let saved = |entry: &Entry| {
            let stored = entry
                .stored
                .clone()
                .or_else(|| Some(Stored::Recent(codec::encode(entry.facts.get()?))))?;
            Some((*entry.version.get()?, stored))
        };
        let manifest = Manifest {
            directories: index.tree.directories.clone(),
            files: index.tree.files.clone(),
            entries: index.entries.iter().map(saved).collect(),
            ignore_files: index.ignore_files.clone(),
            outer_ignores: index.outer_ignores.clone(),
            warnings: index.walk_warnings.clone(),
            buckets: postings.stored.clone(),
            recent: postings
                .recent
                .iter()
                .filter(|(file, _)| index.tree.file(**file).is_live())
                .map(|(file, terms)| (*file, terms.iter().map(|term| term.0).collect()))
                .collect(),
        };
        self.write("manifest", &[&header(&index.project.workspace), &codec::encode(&manifest)])
            .map(drop)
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
                matches!(rest, ".manifest" | ".pack") || rest.ends_with(".partial")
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
                Code::CacheError,
                format!("cannot clear the snapshot in {}: {error}", self.directory.display()),
            )
        })
    }
}
