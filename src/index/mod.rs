//! Facts on demand.
//!
//! An [`Index`] is the linker's catalog. While it is partial, it finds a needle's files by searching
//! text (`search`, `patterns`). Once it is complete, it has read every file and looks the needle up in
//! `postings`; then `freshness` keeps it true, and the [`Snapshot`] is that index on disk. Unsaved
//! buffers overlay either kind.

mod catalog;
mod entry;
mod freshness;
mod macros;
mod patterns;
mod postings;
mod search;
mod snapshot;

pub use freshness::Overlay;
pub use snapshot::{Snapshot, SnapshotState, cache_directory};

use crate::model::{Facts, FileId, Needle, Rules, Term};
use crate::source::{Language, Source};
use crate::workspace::platform;
use crate::workspace::{Tree, Unreadable, Workspace, read_source};
use entry::{Entry, Known, Seen, Version};
use macros::MacroTable;
use postings::Postings;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, OnceLock};

/// The stack of every thread that parses. Only the pages in use cost memory.
pub const STACK_BYTES: usize = 256 << 20;

/// A workspace with its rules: all that is needed to read a single file.
pub struct Project {
    pub workspace: Workspace,
    rules: OnceLock<Rules>,
}

impl Project {
    pub fn new(workspace: Workspace) -> Project {
        Project { workspace, rules: OnceLock::new() }
    }

    /// They are parsed on first use, which a cursor on a comment or in MLIR never makes.
    pub fn rules(&self) -> &Rules {
        self.rules.get_or_init(|| {
            crate::dialect::rules(self.workspace.roots.iter().map(|root| root.config.rules.clone()))
        })
    }
}

pub struct Index {
    pub project: Arc<Project>,
    tree: Tree,
    entries: Vec<Entry>,
    /// The files that decided the walk, each with its stamp if that can be trusted.
    ignore_files: Vec<(String, Seen)>,
    outer_ignores: Vec<(String, Seen)>,
    walk_warnings: Vec<String>,
    buffers: FxHashMap<FileId, Arc<Source>>,
    macros: OnceLock<MacroTable>,
    postings: Option<Postings>,
    /// In a partial index, the postings of native code, once all of that has been read.
    native: OnceLock<Postings>,
    searched: Mutex<FxHashMap<Needle, Vec<FileId>>>,
    sources: Mutex<FxHashMap<FileId, Arc<Source>>>,
    /// The files that this request had to skip.
    skipped: Mutex<BTreeSet<String>>,
    passes: AtomicUsize,
    /// Some needle was not ASCII.
    seeks_accents: AtomicBool,
    /// The index is complete or about to be, so it records what it needs to stay true.
    tracks_changes: bool,
    /// The snapshot lacks something that this index knows.
    is_unsaved: bool,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn text_hash(text: &Result<String, Unreadable>) -> u64 {
    crate::model::name_hash(
        &text.as_ref().map_or_else(|error| error.reason().into(), std::borrow::Cow::from),
    )
}

/// Starts the threads. A query that needs no other file never pays for them.
pub fn start_threads() {
    static START: Once = Once::new();
    START.call_once(|| {
        let threads = std::thread::available_parallelism().map_or(1, |count| count.get().min(8));
        // Where address space is capped, the pool that rayon makes by itself takes over.
        let _ = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(STACK_BYTES)
            .build_global();
    });
}

impl Index {
    fn empty(project: Arc<Project>, tracks_changes: bool) -> Index {
        start_threads();
        let (
            tree,
            entries,
            ignore_files,
            walk_warnings,
            buffers,
            macros,
            searched,
            sources,
            skipped,
            passes,
        ) = Default::default();
        let (outer_ignores, seeks_accents) = Default::default();
        Index {
            project,
            tree,
            outer_ignores,
            seeks_accents,
            entries,
            ignore_files,
            walk_warnings,
            buffers,
            macros,
            postings: None,
            native: OnceLock::new(),
            searched,
            sources,
            skipped,
            passes,
            tracks_changes,
            is_unsaved: false,
        }
    }

    /// A partial index: the files are listed, and none is read.
    pub fn walked(project: Arc<Project>) -> Index {
        let mut index = Index::empty(project, false);
        index.walk(false);
        index
    }

    /// An index of every file. `progress` hears how many are read, of how many.
    pub fn complete(project: Arc<Project>, progress: &(dyn Fn(usize, usize) + Sync)) -> Index {
        let mut index = Index::empty(project, true);
        index.walk(true);
        let (files, done): (Vec<FileId>, _) = (index.tree.live().collect(), AtomicUsize::new(0));
        index.macro_table();
        let terms = files.par_iter().with_max_len(16).map(|&file| {
            let terms = index.terms_of(file);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, files.len());
            terms
        });
        index.postings = Some(Postings::new(terms.collect()));
        index.note_refused();
        locked(&index.skipped).clear();
        index.is_unsaved = true;
        index
    }

    /// As [`Index::complete`], on threads of its own, so that other requests do not queue behind it.
    pub fn complete_aside(project: Arc<Project>) -> Index {
        start_threads();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(rayon::current_num_threads())
            .stack_size(STACK_BYTES)
            .build();
        let build = || Index::complete(project.clone(), &|_, _| ());
        pool.map_or_else(|_| build(), |pool| pool.install(build))
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.tree.find(path)
    }

    /// Whether a piece of the snapshot failed its checksum.
    pub fn is_damaged(&self) -> bool {
        self.postings.as_ref().is_some_and(|postings| postings.pack.is_damaged())
    }

    /// Whether a file has `name` before `=` or a brace.
    pub fn may_define_constant(&self, file: FileId, name: &str) -> bool {
        let source = self.source(file);
        memchr::memmem::find_iter(source.text.as_bytes(), name)
            .any(|at| source.text[at + name.len()..].trim_start().starts_with(['=', '{']))
    }

    pub fn is_complete(&self) -> bool {
        self.postings.is_some()
    }

    /// How often the tree's text has been searched.
    pub fn passes(&self) -> usize {
        self.passes.load(Ordering::Relaxed)
    }

    fn entry(&self, file: FileId) -> &Entry {
        &self.entries[file.0 as usize]
    }

    fn read_disk(&self, file: FileId) -> Result<String, Unreadable> {
        read_source(&self.tree.path(file), self.tree.file(file).language.size_limit())
    }

    /// A file's text, which is empty if it cannot be read. It is not kept.
    pub fn text(&self, file: FileId) -> Arc<Source> {
        self.buffers
            .get(&file)
            .cloned()
            .unwrap_or_else(|| Arc::new(Source::new(self.read_disk(file).unwrap_or_default())))
    }

    /// A file's text, kept for the results that point into it.
    pub fn source(&self, file: FileId) -> Arc<Source> {
        if let Some(known) = locked(&self.sources).get(&file) {
            return known.clone();
        }
        let source = self.text(file);
        locked(&self.sources).insert(file, source.clone());
        source
    }

    fn facts_of(&self, file: FileId) -> &Facts {
        let entry = self.entry(file);
        entry.facts.get_or_init(|| {
            Box::new(
                entry
                    .stored
                    .as_ref()
                    .and_then(|stored| self.postings.as_ref()?.pack.facts(stored))
                    .unwrap_or_else(|| self.read(file)),
            )
        })
    }

    fn terms_of(&self, file: FileId) -> (FileId, Vec<Term>) {
        (file, self.facts_of(file).terms(self.tree.file(file).language))
    }

    fn read(&self, file: FileId) -> Facts {
        let (path, now) = (self.tree.path(file), platform::now());
        let (stamp, text) = match self.buffers.get(&file) {
            Some(buffer) => (None, Ok(buffer.text.clone())),
            None => (
                platform::stamp(path.as_ref()).and_then(|stamp| stamp.if_settled(now)),
                self.read_disk(file),
            ),
        };
        let facts = match &text {
            Ok(text) => {
                let headers = self.headers(file);
                let facts = crate::dialect::read(
                    &path,
                    self.tree.file(file).language,
                    text,
                    self.project.rules(),
                    &headers,
                );
                let defines = if self.tracks_changes && Language::is_header(&path) {
                    crate::dialect::cpp::fingerprints(text)
                } else {
                    Vec::new()
                };
                Facts {
                    is_volatile: facts.is_volatile || headers.followed_includes(),
                    defines,
                    ..facts
                }
            }
            Err(error) if error.is_missing() => Facts::default(),
            Err(error) => Facts::refused(error.reason()),
        };
        let version = Version {
            stamp,
            hash: text_hash(&text),
            is_volatile: facts.is_volatile,
            is_refused: facts.refusal.is_some(),
        };
        self.entry(file).version.get_or_init(|| version);
        facts
    }

    /// Takes facts that were read elsewhere, for a file that depends on no other.
    pub fn supply(&self, file: FileId, facts: Facts) {
        if !self.is_complete() {
            self.entry(file).facts.get_or_init(|| Box::new(facts));
        }
    }

    /// Reads files in parallel.
    pub fn read_all(&self, files: &[FileId]) {
        let unread: Vec<FileId> =
            files.iter().copied().filter(|file| self.entry(*file).facts.get().is_none()).collect();
        if unread.len() > 1 && rayon::current_thread_index().is_none() {
            if unread.iter().any(|file| {
                self.tree.file(*file).language == Language::Cpp
                    && self.entry(*file).stored.is_none()
            }) {
                self.macro_table();
            }
            unread.par_iter().with_max_len(4).for_each(|&file| _ = self.facts_of(file));
        }
        for &file in files {
            self.facts_of(file).refusal.iter().for_each(|reason| self.skip(file, reason));
        }
    }

    fn skip(&self, file: FileId, reason: &str) {
        locked(&self.skipped).insert(format!("{} {reason}", self.tree.path(file)));
    }

    /// What was skipped since the last call, and may hold an answer.
    pub fn take_warnings(&self) -> Vec<String> {
        self.walk_warnings
            .iter()
            .cloned()
            .chain(std::mem::take(&mut *locked(&self.skipped)))
            .collect()
    }

    /// The files that may define a key, in the order of their paths. Most native files do, so all are
    /// read and need no searching afterwards; of Python's few do.
    pub fn defining_files(&self) -> Vec<FileId> {
        let mut files = self.files();
        let python = crate::link::Catalog::mentioning(self, &[Needle::Definition]);
        files.retain(|file| {
            !matches!(self.tree.file(*file).language, Language::Python | Language::Mlir)
        });
        self.read_all(&files);
        if !self.is_complete() {
            self.native.get_or_init(|| {
                Postings::new(files.par_iter().map(|&file| self.terms_of(file)).collect())
            });
        }
        files.extend(python);
        files.sort_unstable_by_key(|file| self.tree.order(*file));
        files
    }

    /// Every file, in the order of their paths.
    pub fn files(&self) -> Vec<FileId> {
        let mut files: Vec<FileId> = self.tree.live().collect();
        files.sort_unstable_by_key(|file| self.tree.order(*file));
        files
    }
}
