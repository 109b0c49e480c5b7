//! Questions about the HIP and CUDA code in one file.
//!
//! A [`Document`] finds [`Launch`]es, [`SharedVariable`] variables and [`Routine`]s, and evaluates their
//! sizes as far as the text fixes them. [`mod@reference`] describes what the toolchain provides.
//!
//! All of them rest on a `Program`: the `File` of preprocessed tokens, and those of its headers.
//! `declarations`, `scopes`, `specifiers`, `members`, `changes` and `history` read the forms in one
//! file. The `Evaluator` gives them values: numbers in `evaluate`, types in `layout`, and a `dim3`
//! in `dimensions`.

mod arithmetic;
mod banks;
mod changes;
mod declarations;
mod dimensions;
mod document;
mod evaluate;
mod file;
mod history;
mod launches;
mod layout;
mod members;
mod mentions;
mod numbers;
mod program;
pub mod reference;
mod routines;
mod scopes;
mod settings;
mod shared;
mod specifiers;
mod types;

pub use document::{Document, NumberHint};
pub use launches::Launch;
pub use program::{FileText, Includes, NoIncludes};
pub use routines::Routine;
pub use shared::SharedVariable;
