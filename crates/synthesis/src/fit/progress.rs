//! Reports progress to the caller, who may stop the work in return.

use super::error::Error;
use std::sync::atomic::{AtomicU64, Ordering};

/// The caller's callback, shared by all threads of a fit.
pub(super) struct Progress<'a> {
    proceed: &'a (dyn Fn(f64) -> bool + Sync),
    /// The fraction of the work that is done, as the bits of an `f64`.
    done: AtomicU64,
}

impl<'a> Progress<'a> {
    pub(super) fn new(proceed: &'a (dyn Fn(f64) -> bool + Sync)) -> Self {
        Self { proceed, done: AtomicU64::new(0) }
    }

    /// Fails with [`Error::Interrupted`] if the caller wants to stop.
    pub(super) fn check(&self) -> Result<(), Error> {
        let done = f64::from_bits(self.done.load(Ordering::Relaxed));
        if (self.proceed)(done) { Ok(()) } else { Err(Error::Interrupted) }
    }

    /// Raises the fraction that is done to at least `done`, and checks.
    pub(super) fn report(&self, done: f64) -> Result<(), Error> {
        // The bit patterns of non-negative floats are in the same order as their values.
        self.done.fetch_max(done.to_bits(), Ordering::Relaxed);
        self.check()
    }
}
