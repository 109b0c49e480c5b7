//! Requests and their answers. The command line, JSON and LSP all become one [`Request`], and an
//! [`Engine`] gives its [`Response`].
//!
//! The files stand in four tiers, and none uses a tier above its own:
//!
//! 1. `engine` hands each request to its operation.
//! 2. Each operation has a file. `navigate` finds the `Topic` that `definition`, `references`,
//!    `implementation`, `hover`, `trace` and `rename` answer for.
//!    `device` and `mlir` bring in what a document or a record knows.
//! 3. `context` makes the `Query` that an operation works with: the request, its files, and an
//!    index on demand.
//! 4. `indexes` keeps a `Slot` for each workspace between requests, and the slot keeps its index
//!    fresh.

mod affected;
mod audit;
mod cache;
mod check;
mod complete;
mod context;
mod defines;
mod definition;
mod device;
mod doctor;
mod engine;
mod external;
mod families;
mod gate;
mod generated;
mod headers;
mod highlights;
mod hints;
mod hover;
mod implementation;
mod indexes;
mod input;
mod lenses;
mod list;
mod local;
mod locate;
mod locations;
mod mlir;
mod navigate;
mod open;
mod overloads;
mod parts;
mod references;
mod rename;
mod request;
mod response;
mod signatures;
mod slot;
mod stubs;
mod suggest;
mod sweep;
mod tallies;
mod topic;
mod trace;
mod usage;

pub use crate::index::{Interrupted, Interrupter};
pub use crate::sema::graph::{Direction, TraceOptions, Via};
pub use cache::{CacheAction, CacheReport};
pub use complete::Completion;
pub use doctor::{Report, Setting};
pub use engine::Engine;
pub use hints::Hint;
pub use input::Input;
pub use lenses::Lens;
pub use request::{Buffer, Op, Request};
pub use response::{
    InInput, Location, MacroStep, Range, Related, Response, StubFile, Subject, TraceStep,
    UnknownEffect, Unmatched,
};
pub use signatures::Help;
pub use slot::CacheMode;
pub use stubs::seal_of;
pub use tallies::{Tallies, Tally};
