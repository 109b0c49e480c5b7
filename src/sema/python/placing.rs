//! The place at which an evaluated name is reported: the string in the user's call that most of it comes from.

use super::pieces::is_makeable;
use super::registration::Registration;
use super::text::Text;
use super::{Evaluator, seeds};
use crate::model::python::{Module, NodeId};
use crate::model::{Argument, Place, Spelling};
use crate::source::{Span, spelling};
use std::ops::Range;

/// A piece of a name that is a seed of the origin.
struct Seeded {
    argument: Argument<NodeId>,
    span: Span,
    /// The start and end of what it makes of the name's last word.
    overlap: (usize, usize),
}

/// The place of a name whose seed is outside the call. In `get(KEY)` the argument stands for one
/// name, and is its place. In `for key in KEYS: get(key)` each string is the place of its own.
fn elsewhere(module: &Module, anchor: &Seeded) -> Place {
    if seeds::is_name(module, anchor.argument.value) {
        return Place { spelling: Spelling::Alias, ..Place::at(anchor.argument.span) };
    }
    Place::at(anchor.span)
}

impl<'a> Registration<'_, 'a> {
    /// Where the origin spells `word`, a slice of `whole`, which is the start of `text`.
    pub(super) fn place(
        &self,
        ev: &Evaluator<'a>,
        text: &Text,
        whole: &str,
        word: &str,
    ) -> Option<Place> {
        let facts = ev.facts(self.file);
        let offset = word.as_ptr() as usize - whole.as_ptr() as usize;
        // The bytes of `word` that a piece makes.
        let overlap = |piece: &Range<usize>| {
            (
                piece.start.max(offset) - offset,
                piece.end.min(offset + word.len()).saturating_sub(offset),
            )
        };
        let mut in_file: Vec<Seeded> = Vec::new();
        let calls =
            [self.origin].into_iter().chain(seeds::decorator_maker(&facts.python, self.origin));
        for call in calls {
            for argument in facts.python.calls.arguments(call) {
                seeds::of_argument(facts, call, argument.value, |seed| {
                    for (bytes, _, written) in text.placed() {
                        if written.is_some_and(|written| {
                            written.file == self.file && written.span == seed.span
                        }) {
                            in_file.push(Seeded {
                                argument: *argument,
                                span: seed.span,
                                overlap: overlap(&bytes),
                            });
                        }
                    }
                });
            }
        }
        let is_own = |start, end| in_file.iter().any(|piece| piece.overlap == (start, end));
        let is_written = |start, end| {
            text.placed()
                .any(|(bytes, _, written)| written.is_some() && overlap(&bytes) == (start, end))
        };
        if word.is_empty() || !is_makeable(word, is_own, is_written) {
            return None;
        }
        let anchor =
            in_file.iter().max_by_key(|piece| piece.overlap.1.saturating_sub(piece.overlap.0))?;
        let argument = anchor.argument;
        if !argument.span.covers(anchor.span) {
            return Some(elsewhere(&facts.python, anchor));
        }
        let inside = in_file.iter().filter(|piece| argument.span.covers(piece.span));
        let span = inside.fold(anchor.span, |span, piece| span.join(piece.span));
        // The anchor is all of a name, or of a schema's head.
        let is_first = text.placed().next().is_some_and(|(bytes, _, written)| {
            written.is_some_and(|written| written.span == anchor.span)
                && bytes.end >= spelling::head(whole).len()
        });
        let mut place = Place::at(span);
        place.spelling = if is_first { Spelling::Literal } else { Spelling::Piece };
        // The quotes count too, but not the other keys of a dictionary.
        if seeds::is_name(&facts.python, argument.value) {
            place.pieces.push(argument.span);
        } else {
            place.pieces.push(Span { start: span.start.saturating_sub(1), end: span.end + 1 });
        }
        Some(place)
    }
}
