//! The threads that read files.

use rayon::{ThreadBuilder, ThreadPoolBuilder};
use std::io;
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

/// The stack of every thread that parses. Only the pages in use cost memory.
pub const STACK_BYTES: usize = 256 << 20;
const MOST_THREADS: usize = 8;

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts the threads. A query that needs no other file never pays for them. If the system refuses
/// one, the calling thread does all the work.
pub fn start_threads() {
    static START: Once = Once::new();
    START.call_once(|| {
        let count = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        // rayon has one attempt at its pool, so the threads are there before it is made.
        let threads: io::Result<Vec<_>> = (0..count).map(|_| waiting_thread()).collect();
        let pool = ThreadPoolBuilder::new();
        // It fails only if the process has a pool already, as a test's may.
        let _ = match threads {
            Ok(threads) => pool
                .num_threads(count)
                .spawn_handler(|work| threads[work.index()].send(work).map_err(|_| gone()))
                .build_global(),
            Err(_) => pool.num_threads(1).use_current_thread().build_global(),
        };
    });
}

fn gone() -> io::Error {
    io::Error::other("a thread has ended")
}

/// A thread that waits to be made a worker, and ends if it is not.
fn waiting_thread() -> io::Result<Sender<ThreadBuilder>> {
    let (sender, receiver) = mpsc::channel();
    let wait = move || receiver.recv().map(ThreadBuilder::run);
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(wait)?;
    Ok(sender)
}

/// Does `work` on threads of its own, so that requests do not queue behind it. Nothing, if the
/// system refuses them.
pub fn aside<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    let pool = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
    Some(pool.stack_size(STACK_BYTES).build().ok()?.install(work))
}
