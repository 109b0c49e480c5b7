//! One workspace's index, kept between requests.
//!
//! A [`IndexSlot`] starts empty. A snapshot makes it complete at once. Without one it holds a partial
//! index, which searches the tree for each request, until a request needs every file, the searches
//! have cost more than reading everything would, or a thread in the background has read everything.
//! A complete index stays, and is refreshed when the disk may have changed. A partial one cannot be
//! refreshed, so it is made anew. A server's complete index that falls far behind, as after an edit
//! of a much used macro, goes back to the background, and a partial one answers meanwhile.

use crate::catalog::Catalog;
use crate::index::{Index, Overlay, Project, Snapshot, aside};
use crate::model::Failure;
use std::sync::Arc;
use std::thread::JoinHandle;

/// Searches of the tree after which reading every file is cheaper than going on.
const MANY_PASSES: usize = 12;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum CacheMode {
    /// Use the snapshot if there is one.
    #[default]
    Existing,
    Create,
    Never,
}

/// When a complete index is built.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum BuildTime {
    /// Only once it is needed or pays off, while the request waits.
    #[default]
    OnDemand,
    /// From the first request on, on another thread.
    InBackground,
}

/// How a front wants its indexes kept.
#[derive(Clone, Copy, Default)]
pub struct Policy {
    pub cache: CacheMode,
    pub build: BuildTime,
}

/// What a request needs of an index.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// The files that may answer its needles, which a partial index can search for.
    Candidates,
    EveryFile,
}

#[derive(Clone, Copy, PartialEq)]
enum Freshness {
    Fresh,
    /// Time has passed since the index last looked at the disk.
    Stale,
}

#[derive(Default)]
enum State {
    #[default]
    Empty,
    Partial(Index),
    /// A partial index answers while `thread` reads files for the complete one.
    Building {
        partial: Index,
        thread: JoinHandle<Option<Index>>,
    },
    Complete(Index),
}

impl State {
    fn index(&mut self) -> Option<&mut Index> {
        match self {
            State::Empty => None,
            State::Partial(index) | State::Complete(index) => Some(index),
            State::Building { partial, .. } => Some(partial),
        }
    }
}

pub struct IndexSlot {
    pub project: Arc<Project>,
    state: State,
    freshness: Freshness,
    /// Where the index is saved, if anywhere.
    snapshot: Option<Snapshot>,
    /// A thread that was started ahead, to load that snapshot.
    loading: Option<JoinHandle<Option<Index>>>,
    /// The searches made by partial indexes that have since been dropped.
    earlier_passes: usize,
    /// A refresh has found changes that nobody has asked about yet.
    has_changed: bool,
}

impl IndexSlot {
    pub fn new(project: Arc<Project>) -> IndexSlot {
        IndexSlot {
            project,
            state: State::Empty,
            freshness: Freshness::Fresh,
            snapshot: None,
            loading: None,
            earlier_passes: 0,
            has_changed: false,
        }
    }

    /// Nothing before the first [`IndexSlot::update`].
    pub fn index(&mut self) -> Option<&mut Index> {
        self.state.index()
    }

    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref()
    }

    pub fn is_complete(&self) -> bool {
        matches!(self.state, State::Complete(_))
    }

    pub fn is_fresh(&self) -> bool {
        self.freshness == Freshness::Fresh
    }

    pub fn is_building(&self) -> bool {
        matches!(&self.state, State::Building { thread, .. } if !thread.is_finished())
    }

    pub fn mark_stale(&mut self) {
        self.freshness = Freshness::Stale;
    }

    /// Whether a refresh has found changes on disk since the last call.
    pub fn take_has_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    /// How many files its index lists.
    pub fn size(&mut self) -> usize {
        self.index().map_or(0, |index| index.tree().files.len())
    }

    /// Starts to load the snapshot, if there is one and no index yet. The caller has other work, and may never ask for it.
    pub fn load_ahead(&mut self, policy: Policy) {
        if matches!(self.state, State::Empty)
            && self.loading.is_none()
            && let Some(snapshot) = snapshot_to_use(&self.project, policy.cache)
        {
            let project = self.project.clone();
            self.loading = std::thread::Builder::new().spawn(move || snapshot.load(project)).ok();
        }
    }

    /// Leaves a fresh index that meets `need`, and has a request's files. It does so even if it
    /// fails, which only says that the snapshot could not be written.
    pub fn update(&mut self, policy: Policy, need: Need, files: &[Overlay]) -> Result<(), Failure> {
        let may_step_aside = policy.build == BuildTime::InBackground && need == Need::Candidates;
        if let Some(index) = self.state.index() {
            index.interrupter = None;
        }
        self.advance(policy, need);
        self.catch_up(may_step_aside, files);
        let saved = self.save();
        if let Some(index) = self.state.index() {
            index.overlay(files);
        }
        self.catch_up(may_step_aside, files);
        saved
    }

    /// Has the index read what has changed, here or in the background.
    fn catch_up(&mut self, may_step_aside: bool, files: &[Overlay]) {
        self.state = match std::mem::take(&mut self.state) {
            State::Complete(mut index) if may_step_aside && index.is_far_behind() => {
                let mut state = start_building(self.project.clone(), move || {
                    index.catch_up();
                    index
                });
                state.index().into_iter().for_each(|partial| partial.overlay(files));
                state
            }
            other => other,
        };
        if let Some(index) = self.state.index() {
            index.catch_up();
        }
    }

    fn advance(&mut self, policy: Policy, need: Need) {
        self.state = match std::mem::take(&mut self.state) {
            State::Empty => self.start(policy, need),
            State::Partial(index) => self.keep_or_restart(index, policy, need),
            State::Building { partial, thread }
                if need == Need::EveryFile || thread.is_finished() =>
            {
                match thread.join() {
                    // Files may have changed while the thread was reading.
                    Ok(Some(index)) => self.refreshed(index),
                    Ok(None) | Err(_) => self.keep_or_restart(partial, policy, need),
                }
            }
            State::Building { partial, thread } => match self.freshness {
                Freshness::Fresh => State::Building { partial, thread },
                Freshness::Stale => {
                    self.discard(partial);
                    State::Building { partial: Index::walked(self.project.clone()), thread }
                }
            },
            State::Complete(index) => match self.freshness {
                Freshness::Fresh => State::Complete(index),
                Freshness::Stale => self.refreshed(index),
            },
        };
        self.freshness = Freshness::Fresh;
    }

    /// The state that follows having no index.
    fn start(&mut self, policy: Policy, need: Need) -> State {
        let project = self.project.clone();
        self.snapshot = snapshot_to_use(&project, policy.cache);
        let loaded = self.loading.take().and_then(|thread| thread.join().ok()?);
        if let Some(snapshot) = &self.snapshot
            && let Some(index) = loaded.or_else(|| snapshot.load(project.clone()))
        {
            return self.refreshed(index);
        }
        let compact = move || Index::compact(project, &|_, _| ());
        let project = self.project.clone();
        if policy.build == BuildTime::InBackground && need == Need::Candidates {
            return start_building(project, compact);
        }
        // A snapshot that is wanted but did not load has to be written, from a complete index.
        if policy.build == BuildTime::InBackground || self.snapshot.is_some() {
            return State::Complete(compact());
        }
        if need == Need::EveryFile {
            return State::Complete(Index::complete(project));
        }
        State::Partial(Index::walked(project))
    }

    /// The state that follows a partial index with no thread at work beside it.
    fn keep_or_restart(&mut self, partial: Index, policy: Policy, need: Need) -> State {
        let passes = self.earlier_passes + partial.passes();
        let reading_pays = policy.build == BuildTime::OnDemand && passes >= MANY_PASSES;
        let need = if reading_pays { Need::EveryFile } else { need };
        if need == Need::Candidates && self.is_fresh() {
            return State::Partial(partial);
        }
        self.discard(partial);
        self.start(policy, need)
    }

    fn discard(&mut self, partial: Index) {
        self.earlier_passes += partial.passes();
    }

    fn refreshed(&mut self, mut complete: Index) -> State {
        self.has_changed |= complete.refresh();
        State::Complete(complete)
    }

    fn save(&mut self) -> Result<(), Failure> {
        let (Some(snapshot), Some(index)) = (&self.snapshot, self.state.index()) else {
            return Ok(());
        };
        let saved = snapshot.save(index);
        if saved.is_err() {
            // One warning will do, and trying again would slow every later request.
            self.snapshot = None;
        }
        saved
    }

    /// Ends a request that used the index, and gives the warnings that arose on its way.
    pub fn finish_request(&mut self) -> Vec<String> {
        let Some(index) = self.state.index() else { return Vec::new() };
        let mut warnings = index.take_warnings();
        // The request may have found the snapshot damaged. Saving repairs it.
        if index.is_damaged()
            && let Some(snapshot) = &self.snapshot
            && let Err(failure) = snapshot.save(index)
        {
            warnings.push(failure.message);
        }
        warnings
    }
}

fn snapshot_to_use(project: &Project, cache: CacheMode) -> Option<Snapshot> {
    let snapshot = Snapshot::of(&project.workspace).ok()?;
    match cache {
        CacheMode::Create => Some(snapshot),
        CacheMode::Existing if snapshot.exists() => Some(snapshot),
        CacheMode::Existing | CacheMode::Never => None,
    }
}

/// The state in which another thread does `build`.
fn start_building(project: Arc<Project>, build: impl FnOnce() -> Index + Send + 'static) -> State {
    let partial = Index::walked(project);
    match std::thread::Builder::new().spawn(move || aside(build)) {
        Ok(thread) => State::Building { partial, thread },
        Err(_) => State::Partial(partial),
    }
}
