//! The graph of calls, from Python down to kernels.
//!
//! A [`CallNode`] is a function, a registration, a use in Python, or a leaf where the trail ends.
//!
//! | file | job |
//! |---|---|
//! | `calls`, `registries` | what one call in C++ runs |
//! | `native`, `python`, `down` | the edges out of a C++ function, a Python function and a registration |
//! | `leaves` | which calls that lead nowhere are worth a leaf |
//! | `up`, `python_up`, `python_calls` | a node's possible callers by their words, kept if their way down leads to it |
//! | `launchers` | the nearest keys above some kernels |
//! | `backends` | what runs for one dispatch key, and in which order kernels stand |
//! | `starts`, `walk`, `tree` | where to begin, the walk, and what is shown of it |

mod backends;
mod calls;
mod down;
mod launchers;
mod leaves;
mod native;
mod node;
mod python;
mod python_calls;
mod python_up;
mod registries;
mod starts;
mod tree;
mod up;
mod walk;

pub use node::{CallNode, CallSite, Via};
pub use walk::{Direction, TraceOptions};

use super::{Cpp, Exports, Resolver};
use crate::catalog::{Catalog, Memo};
use crate::model::FileId;
use python_calls::CallTable;
use std::rc::Rc;

pub struct Graph<'r, 'a> {
    catalog: &'a dyn Catalog,
    cpp: &'r Cpp<'a>,
    exports: &'r Exports<'a>,
    resolver: &'r Resolver<'a>,
    python_calls: Memo<FileId, Rc<CallTable<'a>>>,
}

impl<'r, 'a> Graph<'r, 'a> {
    pub(super) fn new(resolver: &'r Resolver<'a>) -> Graph<'r, 'a> {
        Graph {
            catalog: resolver.catalog,
            cpp: &resolver.cpp,
            exports: &resolver.exports,
            resolver,
            python_calls: Memo::default(),
        }
    }
}
