//! How a command ends.

use crate::source::printable;
use std::io::{self, Write};

/// grep's exit statuses.
#[derive(Clone, Copy)]
pub enum Status {
    Success = 0,
    Nothing = 1,
    Error = 2,
}

/// Writes a line to standard error, which may be closed.
pub fn complain(message: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(message));
}
