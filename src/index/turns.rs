//! Sharing items among the threads.

use super::reads;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Enough that the threads end together, though one item may take far longer than the others.
const MOST_BATCHES: usize = 256;

/// Maps `items` on all threads, unless this is one of them: a worker that waited for others could be handed a job
/// that waits for the worker's own result. Each thread takes the next item when it is free, and keeps what `start`
/// gives it from one item to the next.
pub fn map_in_turn<T: Sync, S, U: Send>(
    items: &[T],
    start: impl Fn() -> S + Sync,
    map: impl Fn(&mut S, &T) -> U + Sync,
) -> Vec<U> {
    if items.len() < 2 || rayon::current_thread_index().is_some() {
        let mut state = start();
        return items.iter().map(|item| map(&mut state, item)).collect();
    }
    let next = AtomicUsize::new(0);
    let work = || {
        let mut state = start();
        let mut results = Vec::new();
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(number) else { return results };
            results.push((number, map(&mut state, item)));
        }
    };
    let taker = reads::taker();
    let shares = rayon::broadcast(|_| reads::noting(taker.clone(), work));
    let mut results = Vec::from_iter(shares.into_iter().flatten());
    results.sort_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}

/// As [`map_in_turn`], with no state, and a few items at a time if they are many.
pub fn map_all<T: Sync, U: Send>(items: &[T], map: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let batches = Vec::from_iter(items.chunks(items.len() / MOST_BATCHES + 1));
    let map_batch = |(): &mut (), batch: &&[T]| Vec::from_iter(batch.iter().map(&map));
    map_in_turn(&batches, || (), map_batch).into_iter().flatten().collect()
}
