//! What is local to a file: SSA values, shared variables, block sizes, builtins.
//!
//! Such a subject is a [`Local`], and is answered without a search. A document also has
//! [`Finding`]s of its own.

mod finding;
pub mod gpu;
mod hover;
mod local;
pub mod markdown;
pub mod mlir;

pub use finding::{Finding, Severity};
pub use hover::{Hover, HoverValue};
pub use local::Local;
