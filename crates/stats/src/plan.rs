//! What a run is asked to do, and the caller's hold on it.

use crate::{Halt, Interrupt, Measurement, Seed};

/// What to measure, and with how much work.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    /// The number of replicas; at least 1.
    pub replicas: usize,
    /// The family of their random streams.
    pub seed: Seed,
    /// The model time to discard; `None` finds it.
    pub warmup: Option<f64>,
    /// A time that the model needs to show all of its behaviour, such as the last change of a rate
    /// or the longest delay. An automatic warm-up discards it, and judges by no shorter window.
    pub steady_from: f64,
    /// The longest cycle that drives the model. A run that finds its own length measures whole ones.
    pub period: Option<f64>,
    /// The model time to measure in each replica; `None` runs until the goal is met.
    pub time: Option<f64>,
    /// The most steps of all replicas together, where `time` does not decide.
    pub budget: f64,
    /// The independent samples to collect beyond [`SETTLED_SAMPLES`](crate::SETTLED_SAMPLES), as long as a sixteenth of the
    /// budget pays for them. Intervals of skewed quantities need a thousand or two to be exact.
    pub samples: f64,
    /// A state variable that is mostly 0 shows many samples before it has shown its rare long episodes. Then its
    /// samples count for less, until so many events are measured. A twentieth as many go to the warm-up.
    pub events: f64,
    /// The events per unit of time that count towards those, even if fewer happen.
    pub least_flow: f64,
    /// Per state variable, the level above which a steady rise shows growth without bound; infinite for a
    /// state variable that is bounded.
    pub growth_floor: &'a (dyn Fn(usize) -> f64 + Sync),
    /// The goal: how many times as long the run must be to reach its precision. At most 1 once it has.
    pub shortfall: &'a (dyn Fn(&Measurement) -> f64 + Sync),
}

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

/// Why a run ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum End {
    /// It met its goal, or measured the time that it was given.
    Done,
    /// The budget ran out, or was plainly too small for the state to settle.
    Budget,
    /// It was stopped; the measurement holds what there was.
    Halted(Halt),
}
