//! Questions about HIP and CUDA code in one file.
//!
//! A [`Document`] finds [`Launch`]es, [`Shared`] variables and [`Routine`]s, and evaluates their
//! sizes as far as the text fixes them. [`reference`] describes what the toolchain provides.
//!
//! All of them rest on a `File`, the preprocessed tokens. `declarations` tells what a name there
//! means, and `evaluate` gives the value of a constant expression, a `sizeof` or a `dim3`.

mod arithmetic;
mod declarations;
mod dimensions;
mod document;
mod evaluate;
mod file;
mod launches;
pub mod reference;
mod routines;
mod shared;
mod types;

pub use document::Document;
pub use file::Constants;
pub use launches::Launch;
pub use routines::Routine;
pub use shared::Shared;
