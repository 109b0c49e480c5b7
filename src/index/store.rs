//! What an index holds, and the text of its files.

use super::check_cache::Kept;
use super::declared::DeclaredNames;
use super::effort::Effort;
use super::entry::{Entry, SeenFile};
use super::interruption::Interrupter;
use super::macros::MacroTable;
use super::postings::Postings;
use super::prescanned::Prescan;
use super::project::Project;
use super::reads;
use super::threads::locked;
use super::word_filters::WordFilters;
use crate::catalog::StatedTargets;
use crate::model::{FileId, Needle};
use crate::records::Declarations;
use crate::source::{Language, Source};
use crate::workspace::{Tree, Unreadable, read_source};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

/// By the file that they are about.
type Warnings = FxHashMap<Option<FileId>, BTreeSet<String>>;

/// What tells an index from all others of the process. Each has its own numbers for files.
#[derive(Clone, Copy, PartialEq)]
pub struct IndexIdentity(usize);

pub struct Index {
    pub identity: IndexIdentity,
    pub project: Arc<Project>,
    /// That of the request which is being answered. The index has none while it is brought up to date.
    pub interrupter: Option<Interrupter>,
    pub(super) tree: Tree,
    pub(super) entries: Vec<Entry>,
    /// The files that decided the walk, each with its stamp if that can be trusted.
    pub(super) ignore_files: Vec<(String, SeenFile)>,
    pub(super) outer_ignores: Vec<(String, SeenFile)>,
    pub(super) walk_warnings: Vec<String>,
    /// The walk met an error whose cause may go without a trace in any stamp.
    pub(super) was_hindered: bool,
    pub(super) buffers: FxHashMap<FileId, Arc<Source>>,
    pub(super) macros: OnceLock<MacroTable>,
    pub(super) prescan: OnceLock<Prescan>,
    pub(super) declared: OnceLock<DeclaredNames>,
    pub(super) records: OnceLock<Declarations>,
    /// A part of `records`, for as long as nothing needs the rest.
    pub(super) pass_records: OnceLock<Declarations>,
    /// With the warnings that their evaluation gave.
    pub(super) targets: OnceLock<(StatedTargets, Warnings)>,
    /// For each language that computes names, the files that have its marks.
    pub(super) admitted: [OnceLock<Vec<FileId>>; Language::COUNT],
    pub(super) word_filters: [WordFilters; Language::COUNT],
    pub(super) native_effort: Effort,
    pub(super) python_effort: Effort,
    pub(super) postings: Option<Postings>,
    /// In a partial index, the postings of native code, once all of that has been read.
    pub(super) native: OnceLock<Postings>,
    /// The same for Python.
    pub(super) evaluated: OnceLock<Postings>,
    /// The files that could answer each needle that was searched for.
    pub(super) searched: Mutex<FxHashMap<Needle, Vec<FileId>>>,
    pub(super) sources: Mutex<FxHashMap<FileId, Arc<Source>>>,
    /// The files that have changed, and that a complete index has yet to read again.
    pub(super) behind: Vec<FileId>,
    /// How much of the stored facts has been decoded.
    pub(super) decoded_bytes: AtomicUsize,
    /// What this request had to skip, by file.
    pub(super) skipped: Mutex<Warnings>,
    /// What a server has found in its checks.
    pub(super) checked: Arc<Mutex<Kept>>,
    pub(super) passes: AtomicUsize,
    pub(super) purpose: Purpose,
    /// The snapshot lacks something that this index knows.
    pub(super) is_unsaved: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// It answers from the disk as it is now, and is then thrown away.
    Search,
    /// It is complete or about to be, so it records what it needs to stay true.
    Keep,
}

impl Index {
    pub(super) fn empty(project: Arc<Project>, purpose: Purpose) -> Index {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        Index {
            identity: IndexIdentity(MADE.fetch_add(1, Ordering::Relaxed)),
            project,
            interrupter: None,
            tree: Tree::default(),
            entries: Vec::new(),
            ignore_files: Vec::new(),
            outer_ignores: Vec::new(),
            walk_warnings: Vec::new(),
            was_hindered: false,
            buffers: FxHashMap::default(),
            macros: OnceLock::new(),
            prescan: OnceLock::new(),
            declared: OnceLock::new(),
            records: OnceLock::new(),
            pass_records: OnceLock::new(),
            targets: OnceLock::new(),
            admitted: Default::default(),
            word_filters: Default::default(),
            native_effort: Effort::default(),
            python_effort: Effort::default(),
            postings: None,
            native: OnceLock::new(),
            evaluated: OnceLock::new(),
            searched: Mutex::default(),
            sources: Mutex::default(),
            behind: Vec::new(),
            decoded_bytes: AtomicUsize::new(0),
            skipped: Mutex::default(),
            checked: Arc::default(),
            passes: AtomicUsize::new(0),
            purpose,
            is_unsaved: false,
        }
    }

    pub(super) fn give_way(&self) {
        if let Some(interrupter) = &self.interrupter {
            interrupter.obey();
        }
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.tree.find(path)
    }

    pub fn language(&self, file: FileId) -> Language {
        self.tree.file(file).language
    }

    pub(super) fn is_header(&self, file: FileId) -> bool {
        Language::is_header(&self.tree.file(file).name)
    }

    /// Every file, in the order of their paths.
    pub fn files(&self) -> Vec<FileId> {
        let mut files: Vec<FileId> = self.tree.live().collect();
        files.sort_unstable_by_key(|file| self.tree.order(*file));
        files
    }

    pub fn is_complete(&self) -> bool {
        self.postings.is_some()
    }

    /// Whether a piece of the snapshot failed its checksum.
    pub fn is_damaged(&self) -> bool {
        self.postings.as_ref().is_some_and(|postings| postings.pack.is_damaged())
    }

    /// How often all files of some language have been opened.
    pub fn passes(&self) -> usize {
        self.passes.load(Ordering::Relaxed)
    }

    pub(super) fn entry(&self, file: FileId) -> &Entry {
        &self.entries[file.0 as usize]
    }

    pub(super) fn read_disk(&self, file: FileId) -> Result<String, Unreadable> {
        read_source(&self.tree.path(file), self.language(file).size_limit())
    }

    /// A file's text, which is empty if it cannot be read. It is not kept.
    pub fn text(&self, file: FileId) -> Arc<Source> {
        reads::note_file(file, reads::TEXT);
        match self.buffers.get(&file) {
            Some(buffer) => buffer.clone(),
            None => Arc::new(Source::new(self.read_disk(file).unwrap_or_default())),
        }
    }

    /// A file's text, kept for the results that point into it.
    pub fn source(&self, file: FileId) -> Arc<Source> {
        reads::note_file(file, reads::TEXT);
        if let Some(known) = locked(&self.sources).get(&file) {
            return known.clone();
        }
        let source = self.text(file);
        locked(&self.sources).insert(file, source.clone());
        source
    }

    pub(super) fn skip(&self, file: FileId, reason: &str) {
        self.warn(Some(file), format!("{} {reason}", self.tree.path(file)));
    }

    pub(super) fn warn(&self, file: Option<FileId>, warning: String) {
        reads::note_warning(file, &warning);
        locked(&self.skipped).entry(file).or_default().insert(warning);
    }

    /// What was skipped since the last call, and may hold an answer.
    pub fn take_warnings(&self) -> Vec<String> {
        let skipped = std::mem::take(&mut *locked(&self.skipped));
        let skipped: BTreeSet<String> = skipped.into_values().flatten().collect();
        self.walk_warnings.iter().cloned().chain(skipped).collect()
    }
}
