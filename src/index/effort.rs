//! When to stop searching, and read every file.
//!
//! A search opens the files that may have its word. A query that learns thousands of names one by one, all from the
//! same large file, would open that for each. So once searches have cost as much as reading everything would, that is
//! done, and the rest are look-ups.

use super::store::Index;
use crate::model::FileId;
use crate::source::Family;
use crate::workspace::platform;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

/// Reading a file takes about as long as so many searches of it.
const SEARCHES_PER_READING: u64 = 32;
/// Until so much has been searched, and so much more for each file, their sizes are not worth asking for.
const FEWEST_BYTES: u64 = 16 << 20;
const FEWEST_BYTES_PER_FILE: u64 = 16 << 10;

/// What the searches of one family of languages have cost.
#[derive(Default)]
pub struct Effort {
    searched_bytes: AtomicU64,
    all_bytes: OnceLock<u64>,
}

impl Index {
    /// That of a family which can be read whole.
    fn effort(&self, family: Family) -> Option<&Effort> {
        match family {
            Family::Native => Some(&self.native_effort),
            Family::Python => Some(&self.python_effort),
            Family::Records | Family::Build | Family::Jvm => None,
        }
    }

    /// Counts a search of a file that an earlier one has seen too.
    pub(super) fn note_searched_again(&self, file: FileId, text: &str) {
        for effort in self.language(file).families().iter().filter_map(|it| self.effort(*it)) {
            effort.searched_bytes.fetch_add(text.len() as u64, Ordering::Relaxed);
        }
    }

    pub(super) fn is_searched_enough(&self, family: Family) -> bool {
        let Some(effort) = self.effort(family) else { return false };
        let measure = || {
            let files = self.tree.live().filter(|file| self.language(*file).is_in(family));
            let stamps = files.filter_map(|file| platform::stamp(self.tree.path(file).as_ref()));
            stamps.map(|stamp| stamp.size).sum()
        };
        let searched = effort.searched_bytes.load(Ordering::Relaxed);
        searched > FEWEST_BYTES + FEWEST_BYTES_PER_FILE * self.tree.files.len() as u64
            && searched / SEARCHES_PER_READING > *effort.all_bytes.get_or_init(measure)
    }
}
