//! Text to structure. Nothing here knows a framework, and no reader fails on broken code: each
//! returns what it understood, or the limit that the text exceeds.

pub mod cmake;
pub mod cpp;
pub mod cython;
pub mod java;
pub mod macro_rules;
pub mod mlir;
pub mod occurrences;
pub mod python;
mod rewritten;
pub mod rust;
pub mod statements;
pub mod swig;
pub mod tablegen;
pub mod tables;
pub mod tempita;
mod token;
pub mod units;

pub use rewritten::Rewritten;
pub use token::{Code, Rendered, Token, TokenKind, comment_above};
