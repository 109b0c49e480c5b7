//! The semantic layer: what a name means, whichever operation asks.
//!
//! It has five parts, and each rests on those before it:
//!
//! | type | answers |
//! |---|---|
//! | [`Cpp`] | which function or class a name means in C++; `ty` has that code's types |
//! | [`Exports`] | which keys native code defines, the members of each owner, and what they bind and return |
//! | [`Evaluator`] | what a Python expression may be |
//! | [`Resolver`] | which keys a place means, as a [`Resolution`] with its certainty and its gaps |
//! | [`Graph`] | who calls whom, from Python down to kernels |
//!
//! Exports need Python too, for `setup.py` and for the keys that Python registers. They get an evaluator
//! of the first [`Stage`], which knows no exports, so there is no circle. `torch` has all that is
//! particular to PyTorch's dispatcher.
//!
//! Files are seen only through a catalog, and nothing is taken from it but facts. So no answer depends
//! on whether there is a snapshot.

mod builds;
pub mod cpp;
mod evidence;
pub mod exports;
pub mod graph;
pub mod python;
pub mod resolve;
pub mod torch;
pub mod ty;

pub use cpp::{Cpp, Located};
pub use evidence::Evidence;
pub use exports::{Evaluated, Exports};
pub use graph::Graph;
pub use python::{Candidate, Evaluator, Stage};
pub use resolve::{Resolution, Resolver};

use crate::catalog::Catalog;
use std::rc::Rc;

/// Answers for one state of a catalog, on one thread.
pub struct Sema<'a> {
    pub cpp: Rc<Cpp<'a>>,
    pub exports: Rc<Exports<'a>>,
    pub resolver: Resolver<'a>,
}

impl<'a> Sema<'a> {
    pub fn new(catalog: &'a dyn Catalog) -> Sema<'a> {
        Sema::knowing(catalog, None)
    }

    /// One that need not search Python for definitions, if they are `known`.
    pub fn knowing(catalog: &'a dyn Catalog, known: Option<&'a Evaluated>) -> Sema<'a> {
        let source = Rc::new(Evaluator::new(catalog));
        let cpp = Rc::new(Cpp::new(catalog));
        let exports = Rc::new(Exports::new(catalog, cpp.clone(), source.clone(), known));
        Sema { resolver: Resolver::new(exports.clone(), source), cpp, exports }
    }

    /// Goes on with a [lighter](Resolver::lighter) resolver, if there is one.
    pub fn trim(&mut self) {
        if let Some(lighter) = self.resolver.lighter() {
            self.resolver = lighter;
        }
    }

    /// The evaluator whose values the source proves.
    pub fn python(&self) -> &Evaluator<'a> {
        self.resolver.python(Stage::Types)
    }

    pub fn graph(&self) -> Graph<'_, 'a> {
        Graph::new(&self.resolver)
    }
}

/// Keeps the items with the highest merit.
fn keep_best<T, M: Ord>(items: &mut Vec<T>, merit: impl Fn(&T) -> M) {
    if items.len() > 1 {
        let best = items.iter().map(&merit).max();
        items.retain(|item| Some(merit(item)) == best);
    }
}
