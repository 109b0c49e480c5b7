//! What one file says of MLIR.
//!
//! A [`Document`] answers for an `.mlir` file. It rests on a `File`, the text with what the reader found in it,
//! from which `hover` makes descriptions and `locations` takes [`SourceLocation`]s.
//! `generated` finds the names that C++ has for TableGen's records, and `written` those that stand
//! in the text of any file.

mod accessors;
mod commands;
mod document;
mod file;
mod filecheck;
mod generated;
mod hover;
mod locations;
mod written;

pub use accessors::{MemberUse, may_be_option, member_uses};
pub use commands::{GivenOption, option_at, options_given};
pub use document::{Document, must_fail};
pub use filecheck::{Variable, is_in_pattern, variable_at};
pub use generated::{Generated, generated_at, generated_named, written_for};
pub use locations::SourceLocation;
pub use written::{WrittenName, candidates, flags_given, uses_mlir};
