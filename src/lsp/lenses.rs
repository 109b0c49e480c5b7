//! Code lenses, counted while the editor is quiet.
//!
//! A file may register thousands of keys, and each count is a search for references. So a request
//! waits for the index of every file, any message interrupts the counting, and what was counted is kept. Lenses that
//! the editor shows are counted again after a change elsewhere, and it is told if they differ.

use super::requests::Answer;
use super::session::Session;
use super::{convert, transport};
use crate::model::Failure;
use crate::query::{Interrupted, Interrupter, Lens, Op, Tallies, Tally};
use crate::source::printable;
use gen_lsp_types::{self as lsp, Uri};
use lsp_server::RequestId;
use rustc_hash::FxHashMap;
use serde_json::json;
use std::io;
use std::sync::Arc;
use std::time::Duration;

/// A lens's command, which the editor carries out. Its arguments are the lens's URI, its position,
/// and the locations that it counts.
const SHOW_REFERENCES: &str = "ffinav.showReferences";

const PAUSE_FOR_REQUEST: Duration = Duration::from_millis(1);
const PAUSE_FOR_INDEX: Duration = Duration::from_millis(100);
const PAUSE_FOR_RECOUNT: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Lenses {
    /// The one that was asked about last stands last.
    documents: Vec<Document>,
    awaits_index: bool,
    /// That of the engine when the tallies were begun.
    disk_version: usize,
}

/// A document whose lenses the editor has asked for.
struct Document {
    uri: Uri,
    tallies: Tallies,
    /// The request that has no answer yet.
    waiting: Option<RequestId>,
    /// What the editor was last given.
    shown: Vec<Arc<Tally>>,
    /// That may no longer hold.
    is_stale: bool,
}

/// A request that has its answer.
pub struct Finished {
    pub id: RequestId,
    pub answer: Answer<Vec<lsp::CodeLens>>,
}

impl Lenses {
    /// Takes a request. An earlier one for the same document is out of date, and is given back.
    pub fn ask(&mut self, id: RequestId, uri: Uri) -> Option<RequestId> {
        let mut document = match self.documents.iter().position(|it| it.uri == uri) {
            Some(position) => self.documents.remove(position),
            None => Document {
                uri,
                tallies: Tallies::default(),
                waiting: None,
                shown: Vec::new(),
                is_stale: false,
            },
        };
        let earlier = document.waiting.replace(id);
        self.documents.push(document);
        earlier
    }

    /// Drops a request, and tells whether it was waiting.
    pub fn cancel(&mut self, id: &RequestId) -> bool {
        self.documents.iter_mut().any(|it| it.waiting.take_if(|waiting| waiting == id).is_some())
    }

    /// Drops all requests.
    pub fn cancel_all(&mut self) -> Vec<RequestId> {
        self.documents.drain(..).filter_map(|it| it.waiting).collect()
    }

    /// The editor has a new text for a file. It asks for that file's own lenses by itself.
    pub fn note_edit(&mut self, uri: &Uri) {
        let Some(path) = convert::path(uri) else { return };
        for document in &mut self.documents {
            document.tallies.note_edit(&path.real);
            document.is_stale |= document.uri != *uri;
        }
    }

    pub fn note_close(&mut self, uri: &Uri) {
        self.documents.retain(|it| it.uri != *uri || it.waiting.is_some());
        self.start_again();
    }

    /// Starts again if the engine has found files changed on disk.
    pub fn note_disk(&mut self, session: &Session) {
        if self.disk_version != session.engine.disk_version() {
            self.disk_version = session.engine.disk_version();
            self.start_again();
        }
    }

    /// Files have changed in ways that are not known.
    pub fn start_again(&mut self) {
        for document in &mut self.documents {
            document.tallies = Tallies::default();
            document.is_stale = true;
        }
    }

    /// The document to work on: one that has a request, or else one that the editor can be told to ask for.
    fn next(&self, session: &Session) -> Option<usize> {
        let asked = self.documents.iter().rposition(|it| it.waiting.is_some());
        let may_differ = |it: &Document| {
            it.is_stale && !it.shown.is_empty() && session.abilities.refreshes_lenses
        };
        asked.or_else(|| self.documents.iter().rposition(may_differ))
    }

    /// How long the editor must be quiet before the next step. Nothing, if none is needed.
    pub fn pause(&self, session: &Session) -> Option<Duration> {
        Some(match self.documents[self.next(session)?].waiting {
            None => PAUSE_FOR_RECOUNT,
            Some(_) if self.awaits_index => PAUSE_FOR_INDEX,
            Some(_) => PAUSE_FOR_REQUEST,
        })
    }

    /// Counts the lenses of one document, unless a message arrives first.
    pub fn step(&mut self, session: &mut Session) -> io::Result<Option<Finished>> {
        let Some(position) = self.next(session) else { return Ok(None) };
        let counted = match Interrupter::run(|| self.count(session, position)) {
            Ok(Ok(None)) | Err(Interrupted) => return Ok(None),
            Ok(Ok(Some(lenses))) => Ok(lenses),
            Ok(Err(failure)) => Err(failure),
        };
        let document = &mut self.documents[position];
        let tallies = Vec::from_iter(counted.iter().flatten().map(|lens| lens.tally.clone()));
        let before = std::mem::replace(&mut document.shown, tallies);
        document.is_stale = false;
        if let Some(id) = document.waiting.take() {
            return Ok(Some(Finished { id, answer: counted.map(|it| code_lenses(session, &it)) }));
        }
        if before != document.shown {
            transport::request::<lsp::CodeLensRefreshRequest>(())?;
        }
        Ok(None)
    }

    /// Nothing, while the index is being built.
    fn count(
        &mut self,
        session: &mut Session,
        position: usize,
    ) -> Result<Option<Vec<Lens>>, Failure> {
        let request = session.in_background(Op::References, &self.documents[position].uri)?;
        self.awaits_index = !session.engine.prepare(&request)?;
        if self.awaits_index {
            return Ok(None);
        }
        self.note_disk(session);
        session.engine.lenses(&request, &mut self.documents[position].tallies).map(Some)
    }
}

fn code_lenses(session: &Session, counted: &[Lens]) -> Option<Vec<lsp::CodeLens>> {
    let mut on_line = FxHashMap::<u32, usize>::default();
    for lens in counted {
        *on_line.entry(lens.definition.range.line).or_default() += 1;
    }
    let mut uris = FxHashMap::<&str, Uri>::default();
    let mut lenses = Vec::new();
    for Lens { definition, tally, places } in counted {
        let mut title = tally.title.clone();
        // One line may register several keys, and then each title says which it is for.
        if on_line[&definition.range.line] > 1 {
            title = format!("{}: {title}", printable(&definition.key));
        }
        let mut locations = Vec::new();
        for (path, range) in places {
            let uri = uris.entry(path).or_insert_with(|| session.documents.uri(path)).clone();
            locations.push(lsp::Location { uri, range: convert::range(*range) });
        }
        let range = convert::range(definition.range);
        let uri = session.documents.uri(&definition.path);
        let command = lsp::Command {
            title,
            tooltip: None,
            command: SHOW_REFERENCES.to_owned(),
            arguments: Some(vec![json!(uri), json!(range.start), json!(locations)]),
        };
        lenses.push(lsp::CodeLens { range, command: Some(command), data: None });
    }
    if lenses.is_empty() { None } else { Some(lenses) }
}
