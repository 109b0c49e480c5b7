//! The graph of calls, from Python down to kernels.
//!
//! A [`Node`] is a function, a registration or a use in Python. `names` and `methods` say what one
//! call in C++ means. `native` gives a C++ function's edges and `python` a Python function's, and
//! `down` adds those of registrations. `up` finds a node's possible callers by their words, and
//! keeps those whose way down leads to it, so both directions have the same edges. `tree` walks
//! the graph, and `starts` finds where to begin.

mod down;
mod methods;
mod names;
mod native;
mod node;
mod python;
mod starts;
mod tree;
mod up;

pub use node::{Joint, Node, Via};
pub use tree::{Direction, Scope, Step, Tree};
