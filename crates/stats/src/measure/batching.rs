//! How many batches a run keeps, and how long each new one is.

use crate::{Plan, Simulator};

/// The batches of all replicas together, which is about the degrees of freedom of a long run.
const BATCHES: usize = 128;
/// With so many state variables there are twice as many. The tests of so many lie far out in the tail, where
/// degrees of freedom count, and such a run is long enough to fill them.
const MIDDLE_SIZED: std::ops::Range<usize> = 256..10_000;
/// A huge net keeps fewer, so as to store no more than this many numbers of 4 bytes.
const STORED_VALUES: usize = 75_000_000;
/// The fewest batches of all replicas together.
const FEWEST_BATCHES: usize = 32;
/// The fewest batches of one replica, which a trend needs to show.
const FEWEST_IN_A_REPLICA: usize = 4;
/// The steps of all replicas in the first stage. Fewer would cost less than examining them does.
const FIRST_STEPS: f64 = 3e4;

pub(super) struct Batching {
    /// The most batches in one replica.
    pub(super) capacity: usize,
    /// The number of batches in one replica that a stage aims for, however short it is.
    least_depth: usize,
    /// The span whose steps cost about as much as storing and summarizing the batch does.
    least_span: f64,
    /// The time in which the replicas take the steps of the first stage.
    first_time: f64,
    /// The cycle of which each measured batch holds a whole number.
    period: Option<f64>,
    /// No run is extended past this model time, at which its clocks could no longer tell events apart.
    pub(super) horizon: f64,
}

impl Batching {
    pub(super) fn new(simulator: &dyn Simulator, plan: &Plan) -> Self {
        let layout = simulator.layout();
        let time_for =
            |steps: f64| steps / Some(simulator.total_rate()).filter(|&rate| rate > 0.0).unwrap_or(1.0);
        let per_replica = |total: usize| (total / plan.replicas).max(FEWEST_IN_A_REPLICA);
        let least_depth = per_replica(FEWEST_BATCHES);
        let least_span = time_for(16.0 + 4.0 * layout.state_variables as f64);
        let first_steps = FIRST_STEPS.min(plan.budget / 64.0) / plan.replicas as f64;
        let batches = if MIDDLE_SIZED.contains(&layout.state_variables) { 2 * BATCHES } else { BATCHES };
        // A quiet net takes far fewer steps than its total rate allows, so only a cycle that is far beyond the
        // budget is ignored.
        let cycles = (least_depth * plan.replicas) as f64;
        let is_within_reach = |period: &f64| cycles * period <= time_for(32.0 * plan.budget);
        Self {
            capacity: per_replica((STORED_VALUES / layout.channels).clamp(FEWEST_BATCHES, batches)),
            least_depth,
            least_span,
            first_time: time_for(first_steps),
            period: plan.period.filter(is_within_reach).filter(|_| plan.time.is_none()),
            horizon: time_for(1e18),
        }
    }

    /// The length of a series when it is first examined.
    pub(super) fn first_stage(&self) -> f64 {
        self.first_time.max(self.least_depth as f64 * self.least_span)
    }

    /// The span of the first batch of a series that will be at most `longest`, and may be `measured`.
    pub(super) fn first_span(&self, longest: Option<f64>, measured: bool) -> f64 {
        let span =
            longest.map_or(self.least_span, |time| self.least_span.min(time / self.least_depth as f64));
        self.period.filter(|_| measured).map_or(span, |period| period * (span / period).ceil())
    }

    /// The spans of the batches that take a series from the length `from` to the length `to`. Batches that are
    /// `measured` hold whole cycles, and so may go a little further.
    pub(super) fn spans(&self, from: f64, to: f64, measured: bool) -> impl Iterator<Item = f64> + use<> {
        // A short stage has fewer batches than would fit, so that their cost stays small beside its steps.
        let economical = (16.0 * self.least_span).min(to / self.least_depth as f64);
        let longest = (to / self.capacity as f64).max(economical);
        let rest = if to - from > 1e-12 * to { to - from } else { 0.0 };
        let count = (rest / longest - 1e-9).ceil().max(f64::from(rest > 0.0));
        let (span, count) = match self.period.filter(|_| measured && rest > 0.0) {
            Some(period) => {
                let span = period * (rest / count / period).ceil();
                (span, (rest / span).ceil())
            }
            None => (rest / count, count),
        };
        std::iter::repeat_n(span, count as usize)
    }
}
