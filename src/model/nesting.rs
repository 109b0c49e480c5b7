//! Finding the callables around a place, in a file that may have tens of thousands.

use super::{Callable, Facts};
use crate::source::Span;
use bincode::de::Decoder;
use bincode::enc::Encoder;
use bincode::error::{DecodeError, EncodeError};
use bincode::{Decode, Encode};
use std::sync::OnceLock;

/// Up to so many callables are each looked at.
const MOST_SCANNED: usize = 64;

/// A file's callables in the order of their starts. It is made on first use, and is never stored.
#[derive(Debug, Default)]
pub struct Nesting(OnceLock<Box<[Nested]>>);

#[derive(Debug)]
struct Nested {
    extent: Span,
    callable: usize,
    /// The position of the nearest one before it that ends later. Those between cannot cover what this one does not reach.
    outer: Option<usize>,
}

fn in_order(callables: &[Callable]) -> Box<[Nested]> {
    let nested =
        |(callable, it): (usize, &Callable)| Nested { extent: it.extent, callable, outer: None };
    let mut all = Vec::from_iter(callables.iter().enumerate().map(nested));
    all.sort_by_key(|it| it.extent.start);
    for position in 1..all.len() {
        let mut outer = Some(position - 1);
        while let Some(other) = outer.filter(|it| all[*it].extent.end <= all[position].extent.end) {
            outer = all[other].outer;
        }
        all[position].outer = outer;
    }
    all.into()
}

/// The numbers of the callables that cover a span. Macros make extents that overlap, so they need not form a tree.
fn covering(all: &[Nested], span: Span) -> Vec<usize> {
    let mut found = Vec::new();
    let mut next = all.partition_point(|it| it.extent.start <= span.start).checked_sub(1);
    while let Some(position) = next {
        if all[position].extent.covers(span) {
            found.push(all[position].callable);
            next = position.checked_sub(1);
        } else {
            next = all[position].outer;
        }
    }
    found
}

impl Facts {
    /// The callables whose extents cover a span, the innermost first.
    pub fn callables_around(&self, span: Span) -> impl Iterator<Item = &Callable> + use<'_> {
        let callables = &self.callables;
        let mut numbers = if callables.len() <= MOST_SCANNED {
            Vec::from_iter((0..callables.len()).filter(|it| callables[*it].extent.covers(span)))
        } else {
            covering(self.nesting.0.get_or_init(|| in_order(callables)), span)
        };
        numbers.sort_unstable_by_key(|number| (callables[*number].extent.width(), *number));
        numbers.into_iter().map(|number| &callables[number])
    }
}

impl Encode for Nesting {
    fn encode<E: Encoder>(&self, _: &mut E) -> Result<(), EncodeError> {
        Ok(())
    }
}

impl<Context> Decode<Context> for Nesting {
    fn decode<D: Decoder<Context = Context>>(_: &mut D) -> Result<Nesting, DecodeError> {
        Ok(Nesting::default())
    }
}

bincode::impl_borrow_decode!(Nesting);
