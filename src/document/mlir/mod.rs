//! Questions about one `.mlir` file.
//!
//! A [`Document`] answers them. It rests on a `File`, the text with what the reader found in it,
//! from which `hover` makes descriptions and `locations` takes [`SourceLocation`]s.

mod document;
mod file;
mod hover;
mod locations;

pub use document::Document;
pub use locations::SourceLocation;
