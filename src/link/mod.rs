//! Facts to sites.
//!
//! A [`Linker`] resolves owners across files. It sees files only through a catalog, and takes from
//! it nothing but facts, so its answers do not depend on how the catalog finds them.
//!
//! From the bottom up: `builds` names modules, `owners` gives a fact its keys, and `registered`
//! finds a key's facts. `callees` says which function a name means, and `functions` which of those
//! are keys. `records` has MLIR's. `definitions` joins these. A Python value gets its key from `paths` and `results` or,
//! where its route is lost, from `guesses`. On those rest `uses` and `strings`, and on all of them
//! `references` and `subject`. For `check`, `interfaces` says what a key takes, `crossings` what it
//! is given, `absent` which names an owner lacks, and `open` which it may get all the same.
//! `graph` joins it all into the calls that `trace` follows.

mod absent;
mod assigned;
mod binders;
mod bindings;
mod builds;
mod callees;
mod common;
mod crossings;
mod definitions;
mod evaluated;
mod externals;
mod functions;
mod generated;
mod graph;
mod guesses;
mod interfaces;
mod linker;
mod lost;
mod mentions;
mod namesakes;
mod open;

mod owners;
mod paths;
mod records;
mod references;
mod registered;
mod results;
mod settled;
mod strings;
mod subject;
mod tensors;
mod uses;
mod visible;

pub use absent::{Absent, Asked};
pub use bindings::{Bound, Target};
pub use callees::{Located, Sort};
pub use crossings::Crossing;
pub use evaluated::Evaluated;
pub use graph::{Direction, Joint, Node, Scope, Step, Tree, Via};
pub use interfaces::{Head, Interface};
pub use linker::Linker;
pub use lost::LostRoute;
pub use open::{OpenKeys, RunTimeKeys};
pub use strings::may_equal_key;
