//! TableGen's whole grammar.
//!
//! The `lexer` gives the tokens that the preprocessor leaves. A `parser` walks them, and
//! `statements` and `values` build the tree. What is half-typed costs only its own statement.

mod lexer;
mod parser;
mod statements;
mod values;

pub use lexer::{Lexeme, tokens};
pub use statements::read;
