//! What Python code means: the values of its expressions, and the keys that its calls register.
//!
//! An [`Evaluator`] turns a node into a [`Value`], a small set of alternatives. Where Python's source
//! ends, an alternative holds [`NativeRef`]s: what the name may be on the native side. An instance of
//! a native class is an alternative too, and flows through variables, containers and calls like any
//! other. How far an evaluator looks is its [`Stage`].
//!
//! | files | job |
//! |---|---|
//! | `nodes`, `attributes`, `calls`, `collections`, `protocols`, `narrowing` | the value of each kind of expression |
//! | `modules`, `members`, `stars`, `fills`, `parts` | finding modules, and names in them |
//! | `classes`, `ancestors` | names in classes |
//! | `parameters`, `frames`, `callers`, `pytest` | what a parameter holds |
//! | `native`, `typed`, `stubs` | native names, and what they return or hold |
//! | `effects`, `summaries`, `registration`, `placing`, `users`, `seeds`, `pieces`, `unfollowed` | following a call to the rule that it ends in |

mod aliases;
mod ancestors;
mod attributes;
mod budget;
mod callers;
mod calls;
mod classes;
mod collections;
mod compiled;
mod effects;
mod entered;
mod evaluator;
mod expression;
pub mod families;
mod fills;
mod foreign_stores;
mod frames;
mod invocations;
mod libraries;
mod matching;
mod members;
mod modules;
mod namesakes;
mod narrowing;
mod native;
mod nodes;
mod origins;
mod outcome;
mod parameters;
mod parts;
mod pieces;
mod placing;
mod protocols;
mod pytest;
mod registration;
mod registrations;
mod seeds;
mod stage;
mod stand_ins;
mod stars;
mod stubs;
mod summaries;
mod targets;
mod tensors;
mod text;
mod typed;
mod unfollowed;
mod users;
mod value;

pub use callers::name_of as callee_name;
pub use entered::Run;
pub use evaluator::Evaluator;
pub use expression::Expression;
pub use invocations::Invocation;
pub use native::{Candidate, Ground, Guess, NativePath, NativeRef, SharedLibrary};
pub use origins::Origins;
pub use outcome::{Fill, Outcome};
pub use stage::Stage;
pub use stand_ins::words_given;
pub use stubs::public_path;
pub use value::{Alternative, PyDef, Value};
