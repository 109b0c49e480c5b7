//! The steps behind Helix's key bindings.
//!
//! One Helix command can take the buffer's text, or open a place, or show a message, but not two of
//! these. So the `steps` pass text on in private `files`, named by the editor's process. The cursor
//! comes on standard input, where a file's name stays text.

mod files;
mod steps;

pub use steps::run;
