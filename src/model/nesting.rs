//! Finding the callables, calls and facts at a place, in a file that may have tens of thousands.

use super::{Call, CallId, Callable, Fact, Facts, Operand};
use crate::source::Span;
use bincode::de::Decoder;
use bincode::enc::Encoder;
use bincode::error::{DecodeError, EncodeError};
use bincode::{Decode, Encode};
use std::sync::{Arc, OnceLock};

/// Up to so many items are each looked at.
const MOST_SCANNED: usize = 64;

/// The items of a list in the order of their starts. It is made on first use, and is never stored.
#[derive(Debug, Default)]
pub struct Nesting(OnceLock<Box<[Nested]>>);

#[derive(Debug)]
struct Nested {
    extent: Span,
    /// Its number in the list.
    item: usize,
    /// The position of the nearest one before it that ends later. Those between cannot cover what this one does not reach.
    outer: Option<usize>,
}

fn in_order(extents: impl Iterator<Item = Span>) -> Box<[Nested]> {
    let nested = |(item, extent)| Nested { extent, item, outer: None };
    let mut all = Vec::from_iter(extents.enumerate().map(nested));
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

impl Nesting {
    /// The numbers of the items that cover a span, in order. Macros make extents that overlap, so they need not form a tree.
    fn covering<T>(&self, items: &[T], extent_of: impl Fn(&T) -> Span, span: Span) -> Vec<usize> {
        if items.len() <= MOST_SCANNED {
            return (0..items.len()).filter(|it| extent_of(&items[*it]).covers(span)).collect();
        }
        let all = self.0.get_or_init(|| in_order(items.iter().map(extent_of)));
        let mut found = Vec::new();
        let mut next = all.partition_point(|it| it.extent.start <= span.start).checked_sub(1);
        while let Some(position) = next {
            if all[position].extent.covers(span) {
                found.push(all[position].item);
                next = position.checked_sub(1);
            } else {
                next = all[position].outer;
            }
        }
        found.sort_unstable();
        found
    }

    /// The numbers of the items that [touch](Span::touches) a span, in order.
    pub fn touching<T>(
        &self,
        items: &[T],
        extent_of: impl Fn(&T) -> Span,
        span: Span,
    ) -> Vec<usize> {
        // Each starts by the span's end, and ends no sooner than its start.
        self.covering(items, extent_of, Span { start: span.end, end: span.start })
    }
}

/// The orders of one file's lists.
#[derive(Debug, Default, Encode, Decode)]
pub struct Nestings {
    facts: Nesting,
    callables: Nesting,
    callable_names: Nesting,
    calls: Nesting,
    python_calls: Nesting,
}

impl Facts {
    /// The callables whose extents cover a span, the innermost first.
    pub fn callables_around(&self, span: Span) -> impl Iterator<Item = &Callable> + use<'_> {
        let mut numbers = self.nestings.callables.covering(&self.callables, |it| it.extent, span);
        numbers.sort_by_key(|number| self.callables[*number].extent.width());
        numbers.into_iter().map(|number| &self.callables[number])
    }

    /// The callables whose extents touch a span.
    pub fn callables_touching(&self, span: Span) -> impl Iterator<Item = &Callable> + use<'_> {
        let numbers = self.nestings.callables.touching(&self.callables, |it| it.extent, span);
        numbers.into_iter().map(|number| &self.callables[number])
    }

    /// The callables whose names stand at a span. A macro may make several.
    pub fn callables_at(&self, span: Span) -> impl Iterator<Item = &Callable> + use<'_> {
        let numbers = self.nestings.callable_names.covering(&self.callables, |it| it.span, span);
        numbers.into_iter().map(|number| &self.callables[number]).filter(move |it| it.span == span)
    }

    /// The native calls whose callees stand at a span.
    pub fn calls_at(&self, span: Span) -> impl Iterator<Item = &Call<Operand>> + use<'_> {
        let calls = self.calls.all();
        let numbers = self.nestings.calls.covering(calls, |it| it.span, span);
        numbers.into_iter().map(|number| &calls[number]).filter(move |it| it.span == span)
    }

    /// The calls in Python that have a span in their callees' names, in their arguments, or between those.
    pub fn python_calls_around(&self, span: Span) -> impl Iterator<Item = CallId> + use<> {
        let calls = &self.python.calls;
        let whole = |call: &Call<_>| {
            let arguments = calls.arguments(calls.id_of(call)).iter();
            arguments.map(|it| it.span).fold(call.span, Span::join)
        };
        let numbers = self.nestings.python_calls.covering(calls.all(), whole, span);
        numbers.into_iter().map(|number| CallId(number as u32))
    }

    /// At least the facts that have a span in their extent, or in a piece of their name.
    pub fn facts_around(&self, span: Span) -> impl Iterator<Item = &Arc<Fact>> + use<'_> {
        let whole = |fact: &Arc<Fact>| {
            let place = &fact.place;
            place.pieces.iter().copied().fold(place.extent.join(place.span), Span::join)
        };
        let numbers = self.nestings.facts.covering(&self.facts, whole, span);
        numbers.into_iter().map(|number| &self.facts[number])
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
