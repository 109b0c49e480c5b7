//! The fronts' way in: hands each request to its operation.

use super::cache::{self, CacheAction, CacheReport};
use super::complete::{self, Completion};
use super::context::Query;
use super::doctor::{self, Report, Setting};
use super::hints::{self, Hint};
use super::indexes::Indexes;
use super::lenses::{self, Lens};
use super::request::{Op, Request};
use super::response::{Location, Response};
use super::signatures::{self, Help};
use super::slot::{BuildTime, CacheMode};
use super::tallies::Tallies;
use super::{affected, audit, check, highlights, list, locate, navigate, stubs};
use crate::model::Failure;

/// Answers requests, and keeps what it has read for the next one.
#[derive(Default)]
pub struct Engine {
    indexes: Indexes,
}

impl Engine {
    pub fn new(cache: CacheMode) -> Engine {
        let mut engine = Engine::default();
        engine.indexes.policy.cache = cache;
        engine
    }

    /// Builds complete indexes on another thread, while partial ones answer.
    pub fn in_background(mut self) -> Engine {
        self.indexes.policy.build = BuildTime::InBackground;
        self
    }

    /// Time has passed, so anything on disk may have changed.
    pub fn waited(&mut self) {
        self.indexes.mark_stale();
    }

    /// Tells how many requests are waiting.
    pub fn expect(&mut self, backlog: usize) {
        self.indexes.backlog = backlog;
    }

    /// Whether a request that needs every file would have to wait for them to be read.
    pub fn is_building(&self) -> bool {
        self.indexes.is_building()
    }

    pub fn answer(&mut self, request: &Request) -> Result<Response, Failure> {
        let _span = tracing::info_span!("answer").entered();
        tracing::info!(op = ?request.op, request.key, request.file, request.line, "request");
        let mut query = Query::new(&mut self.indexes, request)?;
        let response = match request.op {
            Op::Definition
            | Op::References
            | Op::Implementation
            | Op::Hover
            | Op::Trace
            | Op::Rename => navigate::navigate(&mut query),
            Op::List => list::list(&mut query),
            Op::Symbols => list::symbols(&mut query),
            Op::Check => check::check(&mut query),
            Op::Locate => locate::locate(&mut query),
            Op::Affected => affected::affected(&mut query),
            Op::Stubs => stubs::stubs(&mut query),
        };
        let root = query.project.workspace.roots[0].path.clone();
        let warnings = query.finish();
        let mut response = Response { root, ..response? };
        response.warnings.retain(|warning| !warnings.contains(warning));
        response.warnings.extend(warnings);
        Ok(response)
    }

    /// Starts to build the complete index that a request would use, or refreshes it.
    pub fn warm(&mut self, request: &Request) {
        if let Ok(mut query) = Query::new(&mut self.indexes, request) {
            query.index();
        }
    }

    /// It grows whenever a refresh finds that files have changed on disk.
    pub fn disk_version(&self) -> usize {
        self.indexes.disk_version
    }

    pub fn complete(&mut self, request: &Request) -> Result<Vec<Completion>, Failure> {
        complete::complete(&mut Query::new(&mut self.indexes, request)?)
    }

    pub fn signatures(&mut self, request: &Request) -> Result<Vec<Help>, Failure> {
        Ok(signatures::signatures(&mut Query::new(&mut self.indexes, request)?))
    }

    pub fn hints(&mut self, request: &Request) -> Result<Vec<Hint>, Failure> {
        Ok(hints::hints(&mut Query::new(&mut self.indexes, request)?))
    }

    pub fn highlights(&mut self, request: &Request) -> Result<Vec<Location>, Failure> {
        highlights::highlights(&mut Query::new(&mut self.indexes, request)?)
    }

    /// Starts to build the complete index that a request would use, and tells whether it is ready.
    pub fn prepare(&mut self, request: &Request) -> Result<bool, Failure> {
        if !self.is_building() {
            Query::new(&mut self.indexes, request)?.index();
        }
        Ok(!self.is_building())
    }

    pub fn lenses(&mut self, request: &Request, known: &mut Tallies) -> Result<Vec<Lens>, Failure> {
        let mut query = Query::new(&mut self.indexes, request)?;
        let lenses = lenses::count(&mut query, known);
        query.finish();
        Ok(lenses)
    }

    pub fn cache(
        &mut self,
        action: CacheAction,
        request: &Request,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<CacheReport, Failure> {
        if let Some(report) = cache::clear_gone(action, &request.roots)? {
            return Ok(report);
        }
        let project = Query::new(&mut self.indexes, request)?.project;
        cache::cache(project, action, progress)
    }

    pub fn audit(&mut self, request: &Request) -> Result<Vec<String>, Failure> {
        Ok(audit::audit(&mut Query::new(&mut self.indexes, request)?))
    }

    pub fn setting(&mut self, request: &Request) -> Result<Setting, Failure> {
        Ok(Setting::of(&Query::new(&mut self.indexes, request)?.project))
    }

    pub fn doctor(&mut self, request: &Request) -> Result<Report, Failure> {
        Ok(doctor::doctor(Query::new(&mut self.indexes, request)?))
    }
}
