//! What one file says of MLIR.
//!
//! A [`Document`] answers for an `.mlir` file. It rests on a `File`, the text with what the reader found in it,
//! from which `hover` makes descriptions and `locations` takes [`SourceLocation`]s.
//! `generated` finds the names that C++ has for TableGen's records, and `written` those that stand
//! in the text of any file.

mod accessors;
mod document;
mod file;
mod filecheck;
mod generated;
mod hover;
mod locations;
mod written;

pub use accessors::{AccessorCall, accessor_calls};
pub use document::Document;
pub use filecheck::{Variable, variable_at};
pub use generated::{Generated, generated_at, generated_named, written_for};
pub use locations::SourceLocation;
pub use written::{WrittenName, candidates, option_at, uses_mlir};
