//! SWIG. A module has what its interface declares or includes, under the names that `naming` gives.
//!
//! A header says nothing of the modules that wrap it. So all facts are the interface's, and most have
//! their places in other files.

mod naming;
mod read;

pub use read::read;

pub const DIALECT: &str = "swig";
