//! The inside of the `ffinav` binary. It is a library only so that tests can reach it, and its API
//! is not stable. Each module uses only those listed after it; `docs/architecture.md` has the map.

pub mod cli;

pub mod lsp;

pub mod protocol;

pub mod query;

pub mod document;

pub mod index;

mod sema;

pub mod catalog;

pub mod records;

pub mod dialect;

pub mod printed;

pub mod syntax;

pub mod workspace;

pub mod model;

pub mod source;
