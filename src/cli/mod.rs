//! The command line.
//!
//! [`run`] dispatches on the [`Arguments`]. Most commands become a request (`target`), whose
//! response is printed as JSON, as `text` for a person, as `lines` for an editor, or as a `patch`.
//! The outcome is
//! a [`Status`].

mod args;
mod dispatch;
mod github;
mod helix;
mod lines;
mod log;
mod patch;
mod reports;
mod status;
mod target;
mod text;
mod tree;

pub use args::Arguments;
pub use dispatch::run;
pub use status::{Status, complain};
