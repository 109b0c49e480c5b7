//! Facts on demand.
//!
//! An [`Index`] is the catalog of the linker and the evaluator. While it is partial, `search` finds
//! the files that could answer a needle by their words, and reads only those. Once it is complete,
//! it has read every file and looks the needle up in `postings`; then `freshness` and
//! `changes` keep it true, and the [`Snapshot`] is that index on disk.
//! Unsaved buffers overlay either kind.
//!
//! The search knows no syntax of any dialect. `spelled` finds whole words. In C++, where macros put
//! names together, `sources`, `survey`, `pieces` and `vocabulary` ask whether a file has words that add up to
//! the name. `audit` checks that the search would find every fact of a tree.
//!
//! A [`Ledger`] keeps results beside the snapshot, each with what `reads` noted of it.

mod arguments;
mod audit;
mod build;
mod catalog;
mod changes;
mod codec;
mod declared;
mod entry;
mod freshness;
mod headers;
mod ledger;
mod macros;
mod manifest;
mod pack;
mod pass;
mod pieces;
mod postings;
mod project;
mod reading;
mod reads;
mod search;
mod sketch;
mod snapshot;
mod sources;
mod spelled;
mod store;
mod strings;
mod survey;
mod surveyed;
mod threads;
mod vocabulary;

pub use freshness::Overlay;
pub use headers::FileHeaders;
pub use ledger::Ledger;
pub use pass::{map_all, on_each_thread};
pub use project::Project;
pub use snapshot::{Snapshot, SnapshotState, cache_directory};
pub use store::Index;
pub use threads::{STACK_BYTES, aside, start_threads};
