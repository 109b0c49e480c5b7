//! One file's strings, end to end: two allocations instead of thousands.

use bincode::{Decode, Encode};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct NameId(pub u32);

#[derive(Debug, Default, Encode, Decode)]
pub struct Names {
    text: String,
    ends: Vec<u32>,
}

impl std::ops::Index<NameId> for Names {
    type Output = str;

    fn index(&self, id: NameId) -> &str {
        &self.text[self.range(id)]
    }
}

impl Names {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// Whether a number stands for `name`. Most differ in length, and their text is not looked at.
    #[inline]
    pub fn is(&self, id: NameId, name: &str) -> bool {
        let range = self.range(id);
        range.len() == name.len() && self.text.as_bytes()[range] == *name.as_bytes()
    }

    #[inline]
    fn range(&self, id: NameId) -> std::ops::Range<usize> {
        let number = id.0 as usize;
        let start = if number == 0 { 0 } else { self.ends[number - 1] };
        start as usize..self.ends[number] as usize
    }

    /// The number of a name, by a scan. For one question that is quicker than building a table.
    pub fn find(&self, name: &str) -> Option<NameId> {
        (0..self.ends.len() as u32).map(NameId).find(|id| self.is(*id, name))
    }
}

/// Gives equal strings one number.
#[derive(Default)]
pub struct Interner {
    pub names: Names,
    by_hash: FxHashMap<u64, NameId>,
}

impl Interner {
    pub fn intern(&mut self, name: &str) -> NameId {
        let mut hash = FxBuildHasher.hash_one(name);
        while let Some(&known) = self.by_hash.get(&hash) {
            if self.names.is(known, name) {
                return known;
            }
            hash = hash.wrapping_add(1);
        }
        let id = NameId(self.names.ends.len() as u32);
        self.names.text.push_str(name);
        self.names.ends.push(self.names.text.len() as u32);
        self.by_hash.insert(hash, id);
        id
    }

    pub fn finish(mut self) -> Names {
        self.names.text.shrink_to_fit();
        self.names.ends.shrink_to_fit();
        self.names
    }
}
