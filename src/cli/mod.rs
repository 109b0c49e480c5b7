//! The command line.
//!
//! [`parse`] reads the `args` and the shared `options`, and [`run`] dispatches on them. Most
//! commands become a request (`target`), whose response is printed as JSON, as `text` for a person,
//! as `lines` for an editor, or as a `patch`. The outcome is a [`Status`].

mod args;
mod dispatch;
mod github;
mod helix;
mod help;
mod lines;
mod located;
mod log;
mod look;
mod manual;
mod options;
mod patch;
mod reports;
mod skipped;
mod status;
mod stub_files;
mod target;
mod text;
mod tree;

pub use dispatch::run;
pub use help::parse;
pub use status::{Status, complain};
