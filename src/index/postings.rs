//! Which files have which term.

use super::pack::{Blob, Bucket, Pack};
use crate::model::{FileId, Term};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

/// A query decodes only the buckets of its own terms.
const BUCKETS: usize = 1024;

fn bucket_of(term: u32) -> usize {
    term as usize % BUCKETS
}

/// The position of a term in a bucket, or where it would be. Terms are hashes, and so spread evenly: a binary
/// search near the likely place reads far less memory than one of the whole bucket.
fn first_at_least(bucket: &Bucket, term: u32) -> usize {
    let likely = ((u64::from(term) * bucket.len() as u64) >> 32) as usize;
    let mut reach = 16;
    loop {
        let start = likely.saturating_sub(reach);
        let end = (likely + reach).min(bucket.len());
        if (start == 0 || bucket[start].0 < term)
            && bucket.get(end).is_none_or(|(other, _)| *other >= term)
        {
            return start + bucket[start..end].partition_point(|(other, _)| *other < term);
        }
        reach *= 4;
    }
}

#[derive(Default)]
pub struct Postings {
    /// Nothing, for a bucket that the snapshot has damaged.
    pub buckets: Vec<OnceLock<Option<Bucket>>>,
    pub stored: Vec<Blob>,
    pub pack: Pack,
    /// The file that each number in the buckets stands for, unless that is gone.
    pub files: Vec<Option<FileId>>,
    /// The terms of files that changed after the buckets were filled. They replace those there.
    pub recent: FxHashMap<FileId, Vec<Term>>,
    pub refused: Vec<FileId>,
}

impl Postings {
    pub fn new(files: Vec<(FileId, Vec<Term>)>) -> Postings {
        let mut buckets = vec![Bucket::new(); BUCKETS];
        let mut numbered = Vec::new();
        for ((file, terms), number) in files.into_iter().zip(0..) {
            numbered.push(Some(file));
            terms.into_iter().for_each(|Term(term)| buckets[bucket_of(term)].push((term, number)));
        }
        buckets.par_iter_mut().for_each(|bucket| bucket.sort_unstable());
        Postings {
            buckets: buckets.into_iter().map(|bucket| Some(bucket).into()).collect(),
            files: numbered,
            ..Postings::default()
        }
    }

    pub fn from_pack(stored: Vec<Blob>, pack: Pack) -> Option<Postings> {
        let buckets = (stored.len() == BUCKETS)
            .then(|| std::iter::repeat_with(OnceLock::new).take(BUCKETS).collect())?;
        Some(Postings { buckets, stored, pack, ..Postings::default() })
    }

    pub fn find(&self, term: Term) -> Option<Vec<FileId>> {
        let number = bucket_of(term.0);
        let bucket =
            self.buckets[number].get_or_init(|| self.pack.bucket(&self.stored[number])).as_ref()?;
        let posted = bucket[first_at_least(bucket, term.0)..]
            .iter()
            .take_while(|(other, _)| *other == term.0);
        let recent = self.recent.iter().filter(|(_, terms)| terms.binary_search(&term).is_ok());
        let files = posted.filter_map(|(_, number)| *self.files.get(*number as usize)?);
        let current = files.filter(|file| !self.recent.contains_key(file));
        Some(current.chain(recent.map(|(file, _)| *file)).collect())
    }
}
