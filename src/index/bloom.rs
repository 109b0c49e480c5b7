//! Bloom filters of words: one by itself, and those of many files side by side.
//!
//! A filter may say yes in error, but never no.

use super::probes::{Probe, each_word};
use super::turns::map_all;
use crate::model::FileId;

/// The most words for each slot of 64 bits, with their repeats. One probe in a few thousand says yes in
/// error.
const WORDS_PER_SLOT: usize = 4;
/// A filter has a power of two of slots. The largest takes 256 KiB, and a file that fills it is a generated table.
const SIZES: usize = 16;

pub struct BloomFilter(Box<[u64]>);

impl BloomFilter {
    fn empty(slots: usize) -> BloomFilter {
        BloomFilter(vec![0; slots.next_power_of_two().min(1 << (SIZES - 1))].into())
    }

    pub fn new(words: &[Probe]) -> BloomFilter {
        let mut filter = BloomFilter::empty(words.len() / WORDS_PER_SLOT);
        words.iter().for_each(|word| filter.add(*word));
        filter
    }

    /// Of all words in a text.
    pub fn of_text(text: &str) -> BloomFilter {
        let bytes = text.as_bytes();
        // A longer text repeats its words more. This gives about three distinct words to a slot.
        let mut filter = BloomFilter::empty((bytes.len() as f32).powf(0.75) as usize / 11);
        each_word(bytes, |start, end| filter.add(Probe::at(bytes, start, end)));
        filter
    }

    #[inline]
    fn add(&mut self, word: Probe) {
        self.0[word.slot(self.0.len())] |= word.bits();
    }

    #[inline]
    pub fn may_hold(&self, word: Probe) -> bool {
        self.0[word.slot(self.0.len())] & word.bits() == word.bits()
    }

    /// Its number among the [`SIZES`].
    fn size(&self) -> usize {
        self.0.len().ilog2() as usize
    }
}

/// The filters of many files. Those of one size are the columns of a table, so that a word is looked for in
/// one row of each. In thousands of separate filters, every probe would miss the processor's cache.
pub struct FileFilters {
    tables: Vec<Table>,
    /// By the numbers of the files.
    columns: Vec<Column>,
}

struct Table {
    width: usize,
    slots: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
struct Column {
    table: u8,
    number: u32,
}

impl FileFilters {
    pub fn new(mut filters: Vec<(FileId, BloomFilter)>) -> FileFilters {
        filters.sort_unstable_by_key(|(file, _)| *file);
        let count = filters.last().map_or(0, |(last, _)| last.0 as usize + 1);
        let mut columns = vec![Column::default(); count];
        let mut by_size: [Vec<&BloomFilter>; SIZES] = Default::default();
        for (file, filter) in &filters {
            let alike = &mut by_size[filter.size()];
            columns[file.0 as usize] =
                Column { table: filter.size() as u8, number: alike.len() as u32 };
            alike.push(filter);
        }
        let side_by_side = |alike: &Vec<&BloomFilter>| {
            let height = alike.first().map_or(0, |filter| filter.0.len());
            let mut slots = Vec::with_capacity(alike.len() * height);
            for row in 0..height {
                slots.extend(alike.iter().map(|filter| filter.0[row]));
            }
            Table { width: alike.len(), slots }
        };
        FileFilters { tables: map_all(&by_size, side_by_side), columns }
    }

    /// What tells whether one of the files may hold a word.
    #[inline]
    pub fn test_for(&self, word: Probe) -> impl Fn(FileId) -> bool {
        let rows: [&[u64]; SIZES] = std::array::from_fn(|size| {
            let Table { width, slots } = &self.tables[size];
            &slots[word.slot(1 << size) * width..][..*width]
        });
        let bits = word.bits();
        move |file| {
            let Column { table, number } = self.columns[file.0 as usize];
            rows[usize::from(table)][number as usize] & bits == bits
        }
    }
}
