//! C, C++, CUDA and HIP, read without a build.
//!
//! [`preprocess`] lexes a file and expands the macros that matter to the caller, which gives a
//! [`Unit`]. It asks [`Headers`] for what other files define. An [`Outline`] then finds the
//! namespaces, classes and function heads in the unit's tokens.

mod directive;
mod expand;
mod lexer;
mod macros;
mod outline;
mod unit;

pub use directive::{Define, definitions, scan_defines, scan_includes};
pub use expand::{Appetite, Options, preprocess};
pub use lexer::{is_keyword, lex};
pub use macros::{HeaderMacro, Headers, Marks, NoHeaders, reach, words};
pub use outline::{Head, Outline, Scope, ScopeKind};
pub use unit::{Place, Unit};
