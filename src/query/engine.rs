//! Keeping indexes between requests, and preparing each request for its operation.

use super::{Op, Request, Response, check, list, navigate};
use crate::index::{Index, Project, Snapshot};
use crate::model::{Code, Facts, Failure, FileId};
use crate::source::{Language, Source, limits};
use crate::workspace::{Workspace, paths, read_source};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::thread::JoinHandle;

/// Searches of the tree after which reading every file is cheaper than going on.
const MANY_PASSES: usize = 12;
/// Requests in waiting for which the same holds.
const MANY_REQUESTS: usize = 12;
/// Workspaces whose indexes are kept.
const KEPT: usize = 4;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum CacheMode {
    /// Use the snapshot if there is one.
    #[default]
    Existing,
    Create,
    Never,
}

/// One workspace's index.
struct Slot {
    project: Arc<Project>,
    index: Option<Index>,
    snapshot: Option<Snapshot>,
    /// A complete index that is being built meanwhile.
    pending: Option<JoinHandle<Index>>,
    is_stale: bool,
    has_changed: bool,
    passes: usize,
}

#[derive(Default)]
pub struct Engine {
    cache: CacheMode,
    /// Complete indexes are built on another thread, while partial ones answer.
    in_background: bool,
    backlog: usize,
    projects: FxHashMap<(Vec<String>, String), Arc<Project>>,
    slots: Vec<Slot>,
}

/// The file that a request names.
#[derive(Clone)]
pub(super) struct Open {
    pub path: String,
    pub source: Arc<Source>,
    pub language: Option<Language>,
}

/// One request on its way.
pub(super) struct Query<'e> {
    engine: &'e mut Engine,
    pub request: &'e Request,
    pub project: Arc<Project>,
    pub file: Option<Open>,
    /// The files that the request brings or names, and whether each is unsaved.
    pub overlays: Vec<(String, Arc<Source>, bool)>,
    /// The facts of `file`, if they were read before the index was needed.
    pub facts: Option<Facts>,
    pub warnings: Vec<String>,
    has_index: bool,
}

pub(super) fn bad_request(message: impl Into<String>) -> Failure {
    Failure::new(Code::BadRequest, message)
}

pub(super) fn open(written: &str, text: Option<&String>) -> Result<Open, Failure> {
    let path = paths::resolve(written)?;
    let language = Language::of(&path);
    let limit = language.map_or(limits::FILE_BYTES, Language::size_limit);
    let text = match text {
        Some(text) if text.len() > limit => {
            return Err(Failure::new(
                Code::LimitExceeded,
                format!("{path} {}", limits::too_large(limit)),
            ));
        }
        Some(text) => text.clone(),
        None => read_source(&path, limit).map_err(|error| error.failure(written))?,
    };
    Ok(Open { path, source: Arc::new(Source::new(text)), language })
}

impl Engine {
    pub fn new(cache: CacheMode) -> Engine {
        Engine { cache, ..Engine::default() }
    }

    pub fn in_background(self) -> Engine {
        Engine { in_background: true, ..self }
    }

    /// Time has passed, so anything on disk may have changed.
    pub fn waited(&mut self) {
        self.projects.clear();
        self.slots.iter_mut().for_each(|slot| slot.is_stale = true);
    }

    /// Tells how many requests are waiting.
    pub fn expect(&mut self, backlog: usize) {
        self.backlog = backlog;
    }

    /// Whether a request that needs every file would have to wait for them to be read.
    pub fn is_building(&self) -> bool {
        self.slots
            .iter()
            .filter_map(|slot| slot.pending.as_ref())
            .any(|pending| !pending.is_finished())
    }

    pub(super) fn project(
        &mut self,
        roots: &[String],
        directory: &str,
    ) -> Result<Arc<Project>, Failure> {
        let place = (roots.to_vec(), directory.to_owned());
        if let Some(known) = self.projects.get(&place) {
            return Ok(known.clone());
        }
        let workspace = Workspace::open(roots, directory)?;
        self.slots.retain(|slot| {
            slot.project.workspace.identity() != workspace.identity()
                || slot.project.workspace.settings_hash() == workspace.settings_hash()
        });
        let kept = self
            .slots
            .iter()
            .map(|slot| &slot.project)
            .chain(self.projects.values())
            .find(|project| project.workspace.identity() == workspace.identity())
            .cloned();
        let project = kept.unwrap_or_else(|| Arc::new(Project::new(workspace)));
        Ok(self.projects.entry(place).or_insert(project).clone())
    }

    pub(super) fn prepare<'e>(&'e mut self, request: &'e Request) -> Result<Query<'e>, Failure> {
        let file =
            request.file.as_ref().map(|file| open(file, request.text.as_ref())).transpose()?;
        let (mut overlays, mut warnings) = (Vec::new(), Vec::new());
        for (path, text) in &request.buffers {
            match open(path, Some(text)) {
                Ok(buffer) => overlays.push((buffer.path, buffer.source, true)),
                Err(failure) => warnings.push(failure.message),
            }
        }
        // The file may be among the buffers.
        let buffer = |file: &Open| {
            overlays
                .iter()
                .find(|(path, ..)| *path == file.path && request.text.is_none())
                .map(|(_, source, _)| source.clone())
        };
        let is_unsaved = request.text.is_some() || file.as_ref().and_then(buffer).is_some();
        let file = file.map(|file| Open { source: buffer(&file).unwrap_or(file.source), ..file });
        overlays.retain(|(path, ..)| file.as_ref().is_none_or(|file| file.path != *path));
        overlays
            .extend(file.iter().map(|file| (file.path.clone(), file.source.clone(), is_unsaved)));
        let directory = match (&file, request.paths.first().or(request.directory.as_ref())) {
            (Some(file), _) => paths::parent(&file.path).to_owned(),
            (None, start) => {
                let start = paths::resolve(start.map_or(".", String::as_str))?;
                if std::path::Path::new(&start).is_dir() {
                    start
                } else {
                    paths::parent(&start).to_owned()
                }
            }
        };
        let project = self.project(&request.roots, &directory)?;
        warnings.extend(project.workspace.warnings.iter().cloned());
        let unknown = file.iter().filter(|file| {
            file.language.is_none() && request.key.is_none() && request.op != Op::List
        });
        warnings.extend(
            unknown.map(|file| format!("{} is in no language that ffinav reads", file.path)),
        );
        Ok(Query {
            engine: self,
            request,
            project,
            file,
            overlays,
            facts: None,
            warnings,
            has_index: false,
        })
    }

    pub fn answer(&mut self, request: &Request) -> Result<Response, Failure> {
        let mut query = self.prepare(request)?;
        let response = match request.op {
            Op::Definition | Op::References | Op::Implementation | Op::Hover => {
                navigate::navigate(&mut query)
            }
            Op::List => list::list(&mut query),
            Op::Symbols => list::symbols(&mut query),
            Op::Check => check::check(&mut query),
        };
        let warnings = query.finish();
        Ok(Response { warnings, ..response? })
    }

    /// Starts to build the complete index that a request would use, or refreshes it. Tells whether
    /// files have changed on disk since the last call.
    pub fn warm(&mut self, request: &Request) -> bool {
        if let Ok(mut query) = self.prepare(request) {
            query.index();
        }
        self.slots
            .iter_mut()
            .map(|slot| std::mem::take(&mut slot.has_changed))
            .filter(|changed| *changed)
            .count()
            > 0
    }

    /// The slot of a project, which moves to the end of the list.
    fn slot(&mut self, project: &Arc<Project>) -> &mut Slot {
        let known = self
            .slots
            .iter()
            .position(|slot| Arc::ptr_eq(&slot.project, project))
            .map(|at| self.slots.remove(at));
        let slot = known.unwrap_or(Slot {
            project: project.clone(),
            index: None,
            snapshot: None,
            pending: None,
            is_stale: false,
            has_changed: false,
            passes: 0,
        });
        self.slots.drain(..(self.slots.len() + 1).saturating_sub(KEPT));
        self.slots.push_mut(slot)
    }
}

impl Slot {
    /// Brings the index up to date, and gives the reason if the snapshot could not be written.
    fn update(&mut self, cache: CacheMode, in_background: bool, needs_all: bool) -> Option<String> {
        let project = || self.project.clone();
        let mut is_stale = std::mem::take(&mut self.is_stale);
        if let Some(built) = self
            .pending
            .take_if(|pending| needs_all || pending.is_finished())
            .and_then(|pending| pending.join().ok())
        {
            (self.index, is_stale) = (Some(built), true);
        }
        let passes = self.passes + self.index.as_ref().map_or(0, Index::passes);
        let needs_all = needs_all || (passes >= MANY_PASSES && !in_background);
        if self.index.take_if(|index| !index.is_complete() && (is_stale || needs_all)).is_some() {
            self.passes = passes;
        }
        if self.index.is_none() && self.pending.is_none() {
            let snapshot = Snapshot::of(&self.project.workspace).ok();
            self.snapshot = snapshot.filter(|snapshot| {
                cache == CacheMode::Create || (cache == CacheMode::Existing && snapshot.exists())
            });
            self.index = self.snapshot.as_ref().and_then(|snapshot| snapshot.load(project()));
            is_stale = self.index.is_some();
            if self.index.is_none() && in_background && !needs_all {
                let project = project();
                self.pending =
                    std::thread::Builder::new().spawn(move || Index::complete_aside(project)).ok();
            } else if self.index.is_none() && (needs_all || self.snapshot.is_some()) {
                self.index = Some(Index::complete(project(), &|_, _| ()));
            }
        }
        let index = self.index.get_or_insert_with(|| Index::walked(project()));
        if is_stale && index.is_complete() {
            self.has_changed |= index.refresh();
        }
        let failure = self.snapshot.as_ref()?.save(index).err()?;
        // One warning will do, and trying again would slow every later request.
        self.snapshot = None;
        Some(failure.message)
    }
}

impl Query<'_> {
    /// Whether an index of every file is at hand, so that nothing is saved by avoiding it.
    pub fn has_complete_index(&self) -> bool {
        let is_ready =
            |slot: &&Slot| !slot.is_stale && slot.index.as_ref().is_some_and(Index::is_complete);
        self.engine
            .slots
            .iter()
            .filter(is_ready)
            .any(|slot| Arc::ptr_eq(&slot.project, &self.project))
    }

    fn index_with(&mut self, needs_all: bool) -> &Index {
        let (cache, in_background, is_batch) =
            (self.engine.cache, self.engine.in_background, self.engine.backlog >= MANY_REQUESTS);
        let slot = self.engine.slot(&self.project);
        let is_prepared = std::mem::replace(&mut self.has_index, true)
            && (!needs_all || slot.index.as_ref().is_some_and(Index::is_complete));
        if !is_prepared {
            self.warnings.extend(slot.update(cache, in_background, needs_all || is_batch));
        }
        let index = slot.index.as_mut().expect("an updated slot has an index");
        if !is_prepared {
            index.overlay(&self.overlays);
        }
        if let Some((facts, file)) =
            self.facts.take().zip(self.file.as_ref().and_then(|file| index.find(&file.path)))
        {
            index.supply(file, facts);
        }
        index
    }

    pub fn index(&mut self) -> &Index {
        self.index_with(false)
    }

    pub fn complete_index(&mut self) -> &Index {
        self.index_with(true)
    }

    /// The index, and the request's file in it.
    pub fn indexed(&mut self, file: &Open) -> Option<(&Index, FileId)> {
        let index = self.index();
        Some((index, index.find(&file.path)?))
    }

    /// Ends the request, and gives its warnings.
    pub fn finish(mut self) -> Vec<String> {
        if self.has_index
            && let Slot { index: Some(index), snapshot, .. } = self.engine.slot(&self.project)
        {
            self.warnings.extend(index.take_warnings());
            // The request may have found the snapshot damaged.
            self.warnings.extend(
                snapshot
                    .as_ref()
                    .filter(|_| index.is_damaged())
                    .and_then(|snapshot| snapshot.save(index).err())
                    .map(|failure| failure.message),
            );
        }
        self.warnings
    }
}
