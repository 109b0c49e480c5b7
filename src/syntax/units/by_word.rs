//! Finding the items that have a word.

use super::Word;

/// Items under their words. Those of one word are in their own order.
pub struct ByWord<T>(Vec<(Word, T)>);

impl<T> Default for ByWord<T> {
    fn default() -> Self {
        ByWord(Vec::new())
    }
}

impl<T: Ord> FromIterator<(Word, T)> for ByWord<T> {
    fn from_iter<I: IntoIterator<Item = (Word, T)>>(pairs: I) -> Self {
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort_unstable();
        pairs.dedup();
        ByWord(pairs)
    }
}

impl<T: Copy> ByWord<T> {
    pub fn of(&self, word: Word) -> impl Iterator<Item = T> {
        let rest = &self.0[self.0.partition_point(|(it, _)| *it < word)..];
        rest.iter().take_while(move |(it, _)| *it == word).map(|(_, item)| *item)
    }
}
