//! Giving up work that nobody waits for, when a request arrives.
//!
//! The work is left by unwinding, so nothing that was cut short is stored or taken for an answer.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A signal from another thread.
#[derive(Clone, Default)]
pub struct Interrupter(Arc<AtomicBool>);

pub struct Interrupted;

impl Interrupter {
    pub fn raise(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    pub fn clear(&self) {
        self.0.store(false, Ordering::SeqCst);
    }

    /// Leaves the nearest [`Interrupter::run`], if the signal is raised.
    pub(super) fn obey(&self) {
        if self.0.load(Ordering::Relaxed) {
            resume_unwind(Box::new(Interrupted));
        }
    }

    /// Does `work`, whose requests carry an interrupter.
    pub fn run<T>(work: impl FnOnce() -> T) -> Result<T, Interrupted> {
        match catch_unwind(AssertUnwindSafe(work)) {
            Ok(result) => Ok(result),
            Err(cause) if cause.is::<Interrupted>() => Err(Interrupted),
            Err(cause) => resume_unwind(cause),
        }
    }
}
