//! What can be asked about one file's device code.

use super::declarations;
use super::evaluate::Evaluator;
use super::file::{Constants, File};
use super::launches::{self, Launch};
use super::routines::{self, Routine};
use super::shared::{self, Shared};
use crate::document::local::Local;
use crate::model::Qualified;
use crate::source::Span;
use crate::syntax::cpp::Headers;
use bumpalo::Bump;

pub struct Document<'a> {
    file: File<'a>,
}

impl<'a> Document<'a> {
    pub fn read(
        text: &'a str,
        arena: &'a Bump,
        headers: &dyn Headers,
        constants: Constants<'a>,
    ) -> Result<Document<'a>, String> {
        Ok(Document { file: File::read(text, arena, headers, constants)? })
    }

    /// If this file declares the name outside its functions: its value, where that is certain.
    pub fn constant(&self, written: &str) -> Option<Option<i64>> {
        let found = declarations::outer(&self.file, &Qualified::new(written, ""));
        if found.is_empty() {
            return None;
        }
        Some(Evaluator::new(&self.file).constant(&found))
    }

    pub fn launches(&self) -> Vec<Launch> {
        launches::all(&self.file)
    }

    /// The launch whose kernel's name, chevrons or launching macro are under a cursor.
    pub fn launch_under(&self, offset: u32) -> Option<Launch> {
        launches::under(&self.file, offset)
    }

    /// The function whose name is at `span`.
    pub fn routine_at(&self, span: Span) -> Option<Routine> {
        routines::named_at(&self.file, span)
    }

    /// The kernels that have a body.
    pub fn kernels(&self) -> Vec<Routine> {
        routines::kernels(&self.file)
    }

    pub fn shared(&self) -> Vec<Shared> {
        shared::declared_in(&self.file, 0..self.file.code().end())
    }

    /// The shared variable that is declared or used under a cursor.
    pub fn shared_at(&self, offset: u32) -> Option<Local> {
        shared::under(&self.file, offset)
    }
}
