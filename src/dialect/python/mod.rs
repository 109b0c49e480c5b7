//! Python to a graph of values: one walk that follows scopes as the interpreter would.
//!
//! `statements` binds names, `branches` joins their values, `definitions` reads functions and classes, and
//! `expressions` turns values into the nodes of a `Graph`. A function's body is read after the
//! scope around it, as it would run. No rule is applied here; the evaluator does that.
//!
//! Cython is rewritten as Python first, and `compiled` makes a fact of each name that it defines.

mod annotations;
mod bound_names;
mod branches;
mod callees;
mod calls;
mod compiled;
mod conditions;
mod ctypes;
mod cython;
mod definitions;
mod expressions;
mod graph;
mod handles;
mod imports;
mod kernels;
mod layers;
mod narrowing;
mod patches;
mod read;
mod reader;
mod reexports;
mod scopes;
mod settings;
mod standard;
mod statements;
mod strings;
mod symbols;
mod targets;

pub use ctypes::made_by as ctype_made_by;
pub use read::{read, read_cython};
pub use standard::is_standard;
