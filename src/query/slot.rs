//! One workspace's index, kept between requests.
//!
//! A [`Slot`] starts empty. A snapshot makes it complete at once. Without one it holds a partial
//! index, which searches the tree for each request, until a request needs every file, the searches
//! have cost more than reading everything would, or a thread in the background has read everything.
//! A complete index stays, and is refreshed when the disk may have changed. A partial one cannot be
//! refreshed, so it is made anew.

use crate::index::{Index, Project, Snapshot};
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
pub enum Build {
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
    pub build: Build,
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
    /// A partial index answers while `thread` reads every file.
    Building {
        partial: Index,
        thread: JoinHandle<Index>,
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

pub struct Slot {
    pub project: Arc<Project>,
    state: State,
    freshness: Freshness,
    /// Where the index is saved, if anywhere.
    snapshot: Option<Snapshot>,
    /// The searches made by partial indexes that have since been dropped.
    earlier_passes: usize,
    /// A refresh has found changes that nobody has asked about yet.
    has_changed: bool,
}

impl Slot {
    pub fn new(project: Arc<Project>) -> Slot {
        Slot {
            project,
            state: State::Empty,
            freshness: Freshness::Fresh,
            snapshot: None,
            earlier_passes: 0,
            has_changed: false,
        }
    }

    /// Nothing before the first [`Slot::update`].
    pub fn index(&mut self) -> Option<&mut Index> {
        self.state.index()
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

    /// Leaves a fresh index that meets `need`. It does so even if it fails, which only says that
    /// the snapshot could not be written.
    pub fn update(&mut self, policy: Policy, need: Need) -> Result<(), Failure> {
        self.state = match std::mem::take(&mut self.state) {
            State::Empty => self.start(policy, need),
            State::Partial(index) => self.keep_or_restart(index, policy, need),
            State::Building { partial, thread }
                if need == Need::EveryFile || thread.is_finished() =>
            {
                match thread.join() {
                    // Files may have changed while the thread was reading.
                    Ok(index) => self.refreshed(index),
                    Err(_panic) => self.keep_or_restart(partial, policy, need),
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
        self.save()
    }

    /// The state that follows having no index.
    fn start(&mut self, policy: Policy, need: Need) -> State {
        let project = self.project.clone();
        self.snapshot = snapshot_to_use(&project, policy.cache);
        if let Some(snapshot) = &self.snapshot
            && let Some(index) = snapshot.load(project.clone())
        {
            return self.refreshed(index);
        }
        if policy.build == Build::InBackground && need == Need::Candidates {
            return start_building(project);
        }
        // A snapshot that is wanted but did not load has to be written, from a complete index.
        if need == Need::EveryFile || self.snapshot.is_some() {
            return State::Complete(Index::complete(project, &|_, _| ()));
        }
        State::Partial(Index::walked(project))
    }

    /// The state that follows a partial index with no thread at work beside it.
    fn keep_or_restart(&mut self, partial: Index, policy: Policy, need: Need) -> State {
        let passes = self.earlier_passes + partial.passes();
        let reading_pays = policy.build == Build::OnDemand && passes >= MANY_PASSES;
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

fn start_building(project: Arc<Project>) -> State {
    let aside = project.clone();
    let spawned = std::thread::Builder::new().spawn(move || Index::complete_aside(aside));
    let partial = Index::walked(project);
    match spawned {
        Ok(thread) => State::Building { partial, thread },
        Err(_) => State::Partial(partial),
    }
}
