//! What Python code means: the values of its expressions, and the keys that its calls register.
//!
//! An [`Evaluator`] turns a node into a [`Value`], a small set of alternatives. Where Python code
//! ends, an alternative is a list of [`Lead`]s: the keys that the name may be. Which of them exists
//! is for the linker to say. A call is followed into its function with a frame of arguments, so a
//! rule is found behind any alias, wrapper or decorator; `effects` turns such a call into facts.
//!
//! Evaluation is recursive by nature. The files below `evaluator` recurse through the `Evaluate`
//! trait, so none of them needs to know another that is above it.

mod aliases;
mod attributes;
mod callers;
mod calls;
mod classes;
mod collections;
mod compiled;
mod effects;
mod entered;
mod evaluator;
mod exports;
mod expression;
mod frames;
mod invocations;
mod leads;
mod libraries;
mod matching;
mod members;
mod modules;
mod origins;
mod outcome;
mod parts;
mod pieces;
mod registration;
mod seeds;
mod stand_ins;
mod stars;
mod state;
mod summaries;
mod targets;
mod text;
mod users;
mod value;

pub use callers::name_of as callee_name;
pub use evaluator::Evaluator;
pub use invocations::Invocation;
pub use leads::{Candidate, Ground, Guess, Lead, Library, Path};
pub use origins::Origins;
pub use outcome::{Named, Outcome};
pub use stand_ins::words_given;
pub use state::Parameters;
pub use value::{Alternative, Definition, Expression, Lazy, Value};
