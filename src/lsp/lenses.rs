//! Code lenses, counted while the editor is quiet.
//!
//! A file may register hundreds of keys, and each count is a search for references. So a request
//! waits for the index of every file, and is then served a little in each [`Lenses::step`]. Other
//! requests are answered in between.

use super::params;
use super::requests::{Answer, location};
use super::session::Session;
use crate::model::Failure;
use crate::query::{Lens, Op, Progress};
use crate::source::printable;
use gen_lsp_types as lsp;
use lsp_server::RequestId;
use serde_json::json;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// A lens's command, which the editor carries out. Its arguments are the lens's URI, its position,
/// and the locations that it counts.
const SHOW_REFERENCES: &str = "ffinav.showReferences";

const STEP: Duration = Duration::from_millis(100);
const PAUSE_BETWEEN_STEPS: Duration = Duration::from_millis(1);
const PAUSE_FOR_INDEX: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Lenses {
    waiting: VecDeque<Waiting>,
    awaits_index: bool,
}

struct Waiting {
    id: RequestId,
    document: params::Whole,
    counted: Vec<Lens>,
}

/// A request that has its answer.
pub struct Finished {
    pub id: RequestId,
    pub answer: Answer<Vec<lsp::CodeLens>>,
}

impl Lenses {
    /// Takes a request. An earlier one for the same document is out of date, and is given back.
    pub fn ask(&mut self, id: RequestId, document: params::Whole) -> Option<RequestId> {
        let is_same = |it: &Waiting| it.document.text_document == document.text_document;
        let earlier = self.waiting.iter().position(is_same);
        self.waiting.push_back(Waiting { id, document, counted: Vec::new() });
        Some(self.waiting.remove(earlier?)?.id)
    }

    /// Drops a request, and tells whether it was waiting.
    pub fn cancel(&mut self, id: &RequestId) -> bool {
        let position = self.waiting.iter().position(|it| it.id == *id);
        position.and_then(|position| self.waiting.remove(position)).is_some()
    }

    /// Drops all requests.
    pub fn cancel_all(&mut self) -> Vec<RequestId> {
        self.waiting.drain(..).map(|it| it.id).collect()
    }

    /// After an edit, what was counted no longer holds.
    pub fn start_again(&mut self) {
        for waiting in &mut self.waiting {
            waiting.counted.clear();
        }
    }

    /// How long the editor must be quiet before the next step. Nothing, if none is needed.
    pub fn pause(&self) -> Option<Duration> {
        self.waiting.front()?;
        Some(if self.awaits_index { PAUSE_FOR_INDEX } else { PAUSE_BETWEEN_STEPS })
    }

    /// Works on one request for a while. They take turns, so that a large file holds up no other.
    pub fn step(&mut self, session: &mut Session) -> Option<Finished> {
        let mut waiting = self.waiting.pop_front()?;
        let answer = match self.count_more(session, &mut waiting) {
            Ok(Progress::Done) => Ok(code_lenses(session, &waiting.counted)),
            Ok(Progress::Unfinished) => {
                self.waiting.push_back(waiting);
                return None;
            }
            Err(failure) => Err(failure),
        };
        Some(Finished { id: waiting.id, answer })
    }

    fn count_more(
        &mut self,
        session: &mut Session,
        waiting: &mut Waiting,
    ) -> Result<Progress, Failure> {
        let request =
            session.about_document(Op::References, &waiting.document.text_document.uri)?;
        self.awaits_index = !session.engine.prepare(&request)?;
        if self.awaits_index {
            return Ok(Progress::Unfinished);
        }
        session.engine.lenses(&request, &mut waiting.counted, Instant::now() + STEP)
    }
}

fn code_lenses(session: &Session, counted: &[Lens]) -> Option<Vec<lsp::CodeLens>> {
    let mut lenses = Vec::new();
    for lens in counted {
        // One line may register several keys, and then each title says which it is for.
        let is_beside = |other: &&Lens| other.definition.range.line == lens.definition.range.line;
        let mut title = lens.title.clone();
        if counted.iter().filter(is_beside).count() > 1 {
            title = format!("{}: {title}", printable(&lens.definition.key));
        }

        let here = location(session, &lens.definition);
        let places: Vec<lsp::Location> =
            lens.places.iter().map(|place| location(session, place)).collect();
        let command = lsp::Command {
            title,
            tooltip: None,
            command: SHOW_REFERENCES.to_owned(),
            arguments: Some(vec![json!(here.uri), json!(here.range.start), json!(places)]),
        };
        lenses.push(lsp::CodeLens { range: here.range, command: Some(command), data: None });
    }
    if lenses.is_empty() { None } else { Some(lenses) }
}
