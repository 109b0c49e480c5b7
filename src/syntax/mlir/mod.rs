//! MLIR of any dialect, read by structure alone.
//!
//! [`read`] makes one pass and keeps no tokens. It gives an [`Ir`]: every [`Operation`] and
//! [`Block`], every [`Entity`] that has a name, and every [`Mention`] of one, already resolved.
//!
//! Custom syntax has no mark for the end of an operation, so the `parser` asks `starts` at each
//! token whether something new begins there. If not, the token goes to the current operation's
//! `header`, which tells `names` and `symbols` what is defined and used. What they cannot know
//! without the dialect, they `guess`. With a [`Focus`], lines that cannot matter are not lexed.

mod guess;
mod header;
mod ir;
mod lexer;
mod names;
mod parser;
mod skim;
mod starts;
mod symbols;
mod types;

pub use ir::{
    Block, Entity, Ir, Mention, NONE, NameTarget, Operation, Problem, full_names, split_value,
};
pub use lexer::{Lexeme, Tokens};
pub use parser::read;
pub use skim::Focus;
pub use types::{argument_type, result_types};
