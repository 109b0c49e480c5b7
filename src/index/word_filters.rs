//! A filter of each file's words, for a query that searches again and again.
//!
//! A trace learns its names one level after another. Opening every file for each would take most of its time, so
//! after a few passes over a language, the next one keeps the words. Later searches open only the files that pass.

use super::bloom::{BloomFilter, FileFilters};
use super::probes::Probe;
use super::store::{Index, Purpose};
use crate::model::FileId;
use crate::source::Language;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Searches of one language that go without filters. Making those takes about as long as two searches.
const PLAIN_SEARCHES: usize = 2;

/// Of the files in one language.
#[derive(Default)]
pub struct WordFilters {
    searches: AtomicUsize,
    filters: OnceLock<(Vec<FileId>, FileFilters)>,
}

impl Index {
    /// As [`Index::each_text`] for the files of a language, but it may pass over those that have none of `words`.
    pub(super) fn each_text_with<T: Send>(
        &self,
        language: Language,
        words: &[Probe],
        visit: impl Fn(FileId, &str) -> Option<T> + Sync,
    ) -> Vec<T> {
        let WordFilters { searches, filters } = &self.word_filters[language as usize];
        let is_wanted = |file| self.language(file) == language;
        if self.purpose == Purpose::Keep
            || searches.fetch_add(1, Ordering::Relaxed) < PLAIN_SEARCHES
        {
            return self.each_wording(language.name(), is_wanted, visit);
        }
        let mut visited = None;
        let (files, filters) = filters.get_or_init(|| {
            let both =
                |file, text: &str| Some(((file, BloomFilter::of_text(text)), visit(file, text)));
            let (filters, found): (Vec<_>, Vec<Option<T>>) =
                self.each_wording("word filters", is_wanted, both).into_iter().unzip();
            visited = Some(found.into_iter().flatten().collect());
            (filters.iter().map(|(file, _)| *file).collect(), FileFilters::new(filters))
        });
        visited.unwrap_or_else(|| {
            let tests = Vec::from_iter(words.iter().map(|word| filters.test_for(*word)));
            let passing =
                files.iter().copied().filter(|file| tests.iter().any(|may_hold| may_hold(*file)));
            self.each_wording_of(&Vec::from_iter(passing), visit)
        })
    }
}
