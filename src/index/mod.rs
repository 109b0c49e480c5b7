//! Facts on demand.
//!
//! An [`Index`] is the catalog of the semantic layer. While it is partial, `search` finds
//! the files that could answer a needle by their words, and reads only those. Once it is complete,
//! it has read every file and looks the needle up in `postings`; then `freshness` and
//! `changes` keep it true, and the [`Snapshot`] is that index on disk.
//! Unsaved buffers overlay either kind.
//!
//! The search knows no syntax of any dialect. `spelled` finds whole words. In C++, where macros put
//! names together, `making` asks whether a file has words that add up to the name: first the filters that
//! `prescan` made of its `sources`, and then its `vocabulary`.
//! `word_filters` keeps a query with many searches from opening every file each time, and `effort` ends
//! its searching once reading all files would cost no more.
//! `audit` checks that the search would find every fact of a tree.
//!
//! A [`CheckCache`] keeps results beside the snapshot, each with what `reads` noted of it.

mod arguments;
mod audit;
mod bloom;
mod build;
mod catalog;
mod changes;
mod check_cache;
mod codec;
mod declared;
mod effort;
mod entry;
mod freshness;
mod headers;
mod interruption;
mod macros;
mod making;
mod manifest;
mod pack;
mod pass;
mod pieces;
mod postings;
mod prescan;
mod prescanned;
mod probes;
mod project;
mod reading;
mod reads;
mod search;
mod snapshot;
mod sources;
mod spelled;
mod store;
mod strings;
mod threads;
mod turns;
mod vocabulary;
mod word_filters;

pub use check_cache::CheckCache;
pub use freshness::Overlay;
pub use headers::FileHeaders;
pub use interruption::{Interrupted, Interrupter};
pub use project::Project;
pub use snapshot::{Snapshot, SnapshotState, cache_directory};
pub use store::{Index, IndexIdentity};
pub use threads::{STACK_BYTES, aside, locked, start_threads};
pub use turns::{map_all, map_in_turn};
