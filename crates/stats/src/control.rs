//! How a caller watches work that is under way, and stops it.

use crate::Interrupt;

/// The part of a run that is under way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the two halves of a run")]
pub enum Phase {
    WarmingUp,
    Measuring,
}

/// How far a run has come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress {
    /// What it is doing.
    pub phase: Phase,
    /// The share of that phase that is done, by the present estimate of its length.
    pub fraction: f64,
    /// The events so far.
    pub events: u64,
    /// The state variables that were last seen to grow without bound.
    pub growing: usize,
}

impl Progress {
    /// The progress of work that has no warm-up.
    pub fn measuring(fraction: f64, events: u64) -> Self {
        Self { phase: Phase::Measuring, fraction, events, growing: 0 }
    }
}

/// The caller's hold on work under way.
#[derive(Clone, Copy)]
pub struct Control<'a> {
    /// Raise it to stop early, with the results so far.
    pub interrupt: &'a Interrupt,
    /// Called between batches.
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// Work that nobody watches or stops.
impl Default for Control<'_> {
    fn default() -> Self {
        static NEVER: Interrupt = Interrupt::new();
        Self { interrupt: &NEVER, progress: &|_| {} }
    }
}
