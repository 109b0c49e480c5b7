//! What a workspace's TableGen declares, as `mlir-tblgen` would see it.
//!
//! A [`RecordFiles`] is every `.td` file, with what each includes. `statements` turns those into named
//! classes and records, and the `evaluator` computes one field at a time, so only what a name needs
//! is ever looked at. `declare` goes over all records once and gives the [`Declarations`], which an
//! index keeps. What only one answer needs, `details` evaluates on demand. `closed` and `undefined` are for `check`.
//!
//! Most projects do not have MLIR's own `.td` files. For them, `prelude.td` says how MLIR's base
//! classes pass names on.

mod budget;
mod closed;
mod declare;
mod declared;
mod details;
mod evaluator;
mod library;
mod operators;
mod statements;
mod undefined;
mod value;

pub use declared::{Declarations, Declared};
pub use details::{Details, PassOption, RecordMember};
pub use library::{RecordFiles, Spot};
pub use undefined::{UndefinedName, UndefinedUse};
