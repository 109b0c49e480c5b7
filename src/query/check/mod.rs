//! `check`: disagreements between languages, and faults inside GPU and MLIR files.
//!
//! `run` chooses the files and gathers the findings, and `border` runs the checks on keys. Each of
//! those has a file, and gives a `Fault` for each site that it objects to:
//!
//! - A name is missing: `missing` hands it to `unresolved`, `members` or `stand_ins`. They ask
//!   `gaps` whether all of the name's owner is known. If so, `known` words the error, and if not,
//!   `near_miss` may warn.
//! - Parameters disagree: `calls`, `stubs`, `operators`, `tables`, `bindings`, `ctypes` and `structures`.
//! - `jni`, `listed`, `duplicates` and `unused`.
//!
//! `kernels` and `launches` check device code, and `dialects` MLIR and TableGen. `silence` and `baseline` drop what the user does not want to hear.

mod baseline;
mod bindings;
mod border;
mod calls;
mod ctypes;
mod dialects;
mod duplicates;
mod fault;
mod gaps;
mod jni;
mod kernels;
mod known;
mod launches;
mod listed;
mod members;
mod missing;
mod near_miss;
mod operators;
mod run;
mod short_stubs;
mod silence;
mod stand_ins;
mod structures;
mod stubs;
mod tables;
mod unresolved;
mod unused;
mod widths;

pub use run::check;
