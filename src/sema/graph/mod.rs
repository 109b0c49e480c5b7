//! The graph of calls, from Python down to kernels.
//!
//! A [`CallNode`] is a function, a registration or a use in Python. `calls` says what one call in C++
//! runs. `native` gives a C++ function's edges and `python` a Python function's, and `down` adds
//! those of registrations. `up` finds a node's possible callers by their words, and keeps those whose
//! way down leads to it, so both directions have the same edges. `tree` walks the graph, and `starts`
//! finds where to begin.

mod calls;
mod down;
mod native;
mod node;
mod python;
mod starts;
mod tree;
mod up;

pub use node::{CallNode, CallSite, Via};
pub use tree::{Direction, TraceOptions};

use super::{Cpp, Exports, Resolver};
use crate::catalog::Catalog;

pub struct Graph<'r, 'a> {
    catalog: &'a dyn Catalog,
    cpp: &'r Cpp<'a>,
    exports: &'r Exports<'a>,
    resolver: &'r Resolver<'a>,
}

impl<'r, 'a> Graph<'r, 'a> {
    pub(super) fn new(resolver: &'r Resolver<'a>) -> Graph<'r, 'a> {
        Graph {
            catalog: resolver.catalog,
            cpp: &resolver.cpp,
            exports: &resolver.exports,
            resolver,
        }
    }
}
