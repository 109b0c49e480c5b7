//! Syntax to facts. A dialect reads one file and does no I/O.
//!
//! Most of what the frameworks do is data, in `rules.toml`. [`cpp`] applies the rules for C++ as it
//! reads. Python's depend on what a callee's value is, so `python` only records, and the evaluator
//! applies them. What data cannot say is code, in one file for each framework.

mod build;
pub mod cpp;
mod idle;
mod jit;
pub mod jni;
mod python;
mod read;
mod rust;
mod structured;
pub mod swig;
pub mod torch;

pub use idle::idle_rules;
pub use python::ctype_made_by;
pub use read::{Reading, read, read_for_keys, rules};
pub use rust::may_name as may_name_in_rust;
