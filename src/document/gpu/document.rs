//! What can be asked about one file's device code.

use super::launches::{self, Launch};
use super::program::{FileText, Includes, Program};
use super::routines::{self, Routine};
use super::shared::{self, SharedVariable};
use crate::document::local::Local;
use crate::source::{Span, counted};
use crate::workspace::GpuTarget;
use bumpalo::Bump;

pub struct Document<'a> {
    program: Program<'a>,
}

/// A number that is worth showing in the text, after `offset`.
pub struct NumberHint {
    pub offset: u32,
    pub label: String,
}

impl<'a> Document<'a> {
    pub fn read(
        text: FileText<'a>,
        includes: &'a dyn Includes,
        arena: &'a Bump,
    ) -> Result<Document<'a>, String> {
        Ok(Document { program: Program::read(text, includes, arena)? })
    }

    pub fn launches(&self) -> Vec<Launch> {
        launches::all(&self.program)
    }

    /// The launch whose kernel, chevrons, launching macro or configuration are under a cursor.
    pub fn launch_under(&self, offset: u32) -> Option<Launch> {
        launches::under(&self.program, offset)
    }

    /// Whether a constant condition may keep a launch from ever happening.
    pub fn may_rule_out(&self, launch: &Launch) -> bool {
        launches::may_be_ruled_out(&self.program, launch)
    }

    /// The function whose name is at `span`.
    pub fn routine_at(&self, span: Span) -> Option<Routine> {
        routines::named_at(&self.program, span)
    }

    /// The kernels that have a body.
    pub fn kernels(&self) -> Vec<Routine> {
        routines::kernels(&self.program)
    }

    pub fn shared(&self) -> Vec<SharedVariable> {
        shared::declared_in(&self.program, 0..self.program.main.code().end())
    }

    /// The shared variable that is declared or used under a cursor.
    pub fn shared_at(&self, offset: u32, target: Option<&GpuTarget>) -> Option<Local> {
        shared::under(&self.program, offset, target)
    }

    /// The bytes of each shared variable and the threads of each launch, where they are known.
    pub fn hints(&self) -> Vec<NumberHint> {
        let mut hints = Vec::new();
        for shared in self.shared() {
            if let Some(bytes) = shared.bytes {
                hints.push(NumberHint { offset: shared.end, label: counted(bytes, "byte") });
            }
        }
        for launch in self.launches() {
            if let Some(threads) = launch.threads() {
                hints.push(NumberHint {
                    offset: launch.block_end,
                    label: counted(threads, "thread"),
                });
            }
        }
        hints.sort_by_key(|hint| hint.offset);
        hints
    }
}
