//! The answer for a name, and the ways in which operations look at it.

use crate::model::{Certainty, Presence};
use crate::sema::python::{Candidate, NativeRef, PyDef};
use std::rc::Rc;

/// Each way through the code that gives a name its value ends in a target or in a gap.
#[derive(Default)]
pub struct Resolution {
    pub targets: Vec<Candidate>,
    pub gaps: Vec<Gap>,
    /// On some way the name in the text is the native one, and no variable that merely holds it.
    pub is_direct: bool,
}

/// A way that ends in no key.
#[derive(Clone, PartialEq)]
pub enum Gap {
    /// Nothing is known of the value.
    Unknown,
    /// It leaves Python's source, and no definition is found for it.
    Unfound { refs: Rc<[NativeRef]>, is_direct: bool },
    /// A limit was met on the way, so there may be more ways than are known.
    Limit,
    /// It leads to a key, with less certainty than was asked for.
    Unproved,
    /// It is a function or a class that Python code defines.
    Python(PyDef),
    /// It is something else that is known not to be a key, such as a string.
    Other,
}

impl Gap {
    /// Whether it may be a key all the same.
    pub fn is_open(&self) -> bool {
        matches!(self, Gap::Unknown | Gap::Unfound { .. } | Gap::Unproved | Gap::Limit)
    }
}

impl Resolution {
    /// That of the least certain target. Without a target there is none.
    pub fn certainty(&self) -> Option<Certainty> {
        self.targets.iter().map(Candidate::certainty).min()
    }

    /// Whether no way may lead to a key that is not among the targets.
    pub fn is_complete(&self) -> bool {
        !self.gaps.iter().any(Gap::is_open)
    }

    /// The references for which no definition is found.
    pub fn unfound(&self) -> impl Iterator<Item = &NativeRef> {
        self.gaps.iter().flat_map(|gap| match gap {
            Gap::Unfound { refs, .. } => &refs[..],
            _ => &[],
        })
    }

    /// Those of them that the name in the text spells.
    pub fn spelled_but_unfound(&self) -> impl Iterator<Item = &NativeRef> {
        self.gaps.iter().flat_map(|gap| match gap {
            Gap::Unfound { refs, is_direct: true } => &refs[..],
            _ => &[],
        })
    }

    /// The key that the name needs and nothing defines. What is known to be Python's on one way is no
    /// ground for a complaint, and neither is what a limit has cut short.
    pub fn missing_key(&self) -> Option<&Candidate> {
        let has_fallback = self.gaps.iter().any(|gap| matches!(gap, Gap::Python(_) | Gap::Limit));
        let mut keys = self.spelled_but_unfound().filter_map(NativeRef::as_key);
        keys.find(|key| {
            key.presence == Presence::Required && self.targets.is_empty() && !has_fallback
        })
    }
}
