//! What a place in a file means.
//!
//! [`Resolver::resolve`] gives the one [`Resolution`] of a name in Python: its targets, how certain they
//! are, and the gaps where a way through the code ends in none. `name` follows the routes, and
//! `guesses` has all that is tried where they are lost. Everything else here filters that:
//!
//! | file | for | keeps |
//! |---|---|---|
//! | `sites` | a jump | the targets, however certain |
//! | `search`, `mentions`, `references` | `refs`, `rename` and lenses | the places whose targets have a key |
//! | `identity` | `rename` | whether the targets are some keys, or surely are not |
//! | `crossings` | `check` of calls | the targets that are certain |
//! | `missing` | `check` of names | the gaps whose owner is certain |
//!
//! `sieve` spares a check the names that cannot be at fault. `strings` has the strings that equal a key, and `assigned` the attributes that Python adds.

mod assigned;
mod common;
mod crossings;
mod guesses;
mod identity;
mod mentions;
mod missing;
mod name;
mod parts;
mod references;
mod resolution;
mod search;
mod sieve;
mod sites;
mod strings;

pub use common::is_common_attribute;
pub use crossings::Crossing;
pub use identity::Identity;
pub use missing::{Absent, Asked, DeclaredModules, LostRoute};
pub use name::{Effort, Occasion};
pub use resolution::{Gap, Resolution};
pub use search::{KeyNumber, MentionSearch, Mentions, OtherName};
pub use strings::may_equal_key;

use super::Cpp;
use super::exports::Exports;
use super::python::{Evaluator, Expression, Origins, PyDef, Stage};
use crate::catalog::{Catalog, Memo};
use crate::model::{Fact, FileId};
use std::rc::Rc;
use std::sync::Arc;

/// Values and frames that are kept from one file or key to the next.
const MOST_VALUES: usize = 20_000;

pub struct Resolver<'a> {
    pub(super) catalog: &'a dyn Catalog,
    pub(super) cpp: Rc<Cpp<'a>>,
    pub(super) exports: Rc<Exports<'a>>,
    /// Of the last stage.
    evaluator: Rc<Evaluator<'a>>,
    /// The facts that evaluating each file's calls gives.
    evaluated: Memo<FileId, Rc<[Arc<Fact>]>>,
    origins: Memo<Expression, Rc<Origins>>,
    far_nodes: Memo<FileId, Rc<[bool]>>,
    mixed_classes: Memo<FileId, Rc<[PyDef]>>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(exports: Rc<Exports<'a>>, source: Rc<Evaluator<'a>>) -> Resolver<'a> {
        Resolver {
            catalog: exports.catalog,
            cpp: exports.cpp.clone(),
            evaluator: Evaluator::with_exports(source, &exports),
            exports,
            evaluated: Memo::default(),
            origins: Memo::default(),
            far_nodes: Memo::default(),
            mixed_classes: Memo::default(),
        }
    }

    /// One that has forgotten the values of Python's expressions, once those are many. It keeps what is known of
    /// native code. Whoever goes through many files needs the values of each for only a while. The modules that all
    /// files import are then evaluated anew, but the tables stay small enough for the processor's cache.
    pub(super) fn lighter(&self) -> Option<Resolver<'a>> {
        if self.evaluator.load() <= MOST_VALUES {
            return None;
        }
        let source = self.python(Stage::Source).start_again();
        Some(Resolver::new(self.exports.clone(), Rc::new(source)))
    }

    pub fn python(&self, stage: Stage) -> &Evaluator<'a> {
        self.evaluator.at(stage)
    }

    /// Where an unknown receiver comes from.
    fn origins(&self, receiver: Expression) -> Rc<Origins> {
        self.origins.get(&receiver, || Rc::new(self.python(Stage::Source).origins(receiver)))
    }
}
