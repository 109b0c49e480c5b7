//! `check`: broken links between languages, and faults inside GPU and MLIR files.
//!
//! `run` chooses the files and gathers the findings. Each check on keys has a file, and gives a
//! `Fault` for each site that it objects to. `silence` drops what the user does not want to hear.

mod duplicates;
mod fault;
mod run;
mod silence;
mod unresolved;
mod unused;

pub use run::check;
