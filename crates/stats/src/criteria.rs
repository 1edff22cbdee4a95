//! Every rule for how long a run warms up and measures.
//!
//! Each rule is a pure function from what the run has shown, and from what the model's rates and wiring
//! imply, to a [`Demand`]: go on for this many times as long, because of this [`Criterion`]. No rule sees a
//! prediction, a clock or the number of threads. [`warm_up`] says how much of the start to drop.

use crate::extremes::true_maximum;
use crate::student::critical_value;
use serde::Serialize;

/// A reason for a run to go on. The function of the same name gives its formula.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Criterion {
    /// The last change of a rate must lie before the measurement.
    Schedule,
    /// There must have been time for a signal to pass through the whole model.
    Transit,
    /// The initial state must not bias the means.
    Start,
    /// The slowest part of the state must have been sampled often enough.
    Samples,
    /// The run must be much longer than one rare event can go on acting.
    Circling,
    /// Each heavy-tailed law of intervals must have shown its tail.
    RareIntervals,
    /// Where each replica is a single sample, there must be enough of them.
    Replicas,
    /// The time that the user gave must be measured.
    Time,
    /// The intervals of the main quantity must be as narrow as was asked.
    Precision,
    /// So must those of the declared outputs.
    OutputPrecision,
    /// The flows, and whatever else the main quantity says nothing about, must be known to a share of their value.
    RelativePrecision,
    /// A value that is wrong by three times the precision must be caught.
    Power,
    /// More samples make the intervals of skewed quantities exact.
    Skew,
    /// More episodes give a quantity that is mostly 0 a useful interval.
    Episodes,
    /// More events give the far quantiles of a distribution useful intervals.
    Quantiles,
}

/// What is lost if a criterion is not met.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Necessity {
    /// Intervals and tests cannot be trusted. A run that meets all such criteria is *settled*.
    Validity,
    /// They hold, but say less than was asked for.
    Goal,
    /// Little. Such a criterion is followed only as far as [`spare_steps`] pay for.
    Refinement,
}

impl Criterion {
    /// What is lost if it is not met.
    pub fn necessity(self) -> Necessity {
        match self {
            Self::Schedule
            | Self::Transit
            | Self::Start
            | Self::Samples
            | Self::Circling
            | Self::RareIntervals
            | Self::Replicas => Necessity::Validity,
            Self::Time | Self::Precision | Self::OutputPrecision | Self::RelativePrecision | Self::Power => {
                Necessity::Goal
            }
            Self::Skew | Self::Episodes | Self::Quantiles => Necessity::Refinement,
        }
    }

    fn demands(self, factor: f64) -> Demand {
        Demand { criterion: self, factor }
    }
}

/// What a criterion asks of a run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Demand {
    /// Who asks.
    pub criterion: Criterion,
    /// How many times as much must be measured. The criterion is met if this is at most 1.
    pub factor: f64,
}

impl Demand {
    /// Whether the run must go on for it.
    pub fn is_unmet(&self) -> bool {
        self.factor > 1.0
    }
}

/// What a run has shown so far. Times are model times in one replica.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Diagnostics {
    /// The number of replicas.
    pub replicas: f64,
    /// The time that has been dropped.
    pub warmup: f64,
    /// The time that has been measured since.
    pub time: f64,
    /// See [`Plan::steady_from`](crate::Plan::steady_from).
    pub steady_from: f64,
    /// The effective sample size, in one replica, of the slowest part of the state.
    pub samples: f64,
    /// Whether those parts are the sums of [large sets](crate::Plan::large_sets), and not single variables.
    pub is_of_sums: bool,
    /// The number of independent groups of batches, over all replicas.
    pub groups: f64,
    /// The largest bias, in standard errors, that the initial state would give a state variable or their sum
    /// if nothing were dropped.
    pub start_bias: f64,
    /// How far the first batch leans towards where the state came from, where 1 is the most that chance explains.
    pub first_batch: f64,
    /// How far the state was from its mean in the last batch of the warm-up, where 1 is the most that an ordinary
    /// excursion explains.
    pub backlog: f64,
    /// See [`BlindSpots::transit`](crate::BlindSpots::transit).
    pub transit: f64,
    /// See [`BlindSpots::circling`](crate::BlindSpots::circling).
    pub circling: f64,
}

impl Diagnostics {
    /// The time in which the state forgets all but 1/e of its past: half the time per effective sample, or
    /// the transit time if that is longer.
    fn relaxation(&self) -> f64 {
        (0.5 * self.time / self.samples).max(self.transit)
    }

    /// The effective sample size that the run must have to be settled.
    fn settled_samples(&self) -> f64 {
        if self.is_of_sums { SETTLED_SAMPLES_OF_SUMS } else { SETTLED_SAMPLES }
    }
}

/// The relaxation times that an automatic warm-up lasts at least. They leave under 2% of the start.
const RELAXATIONS: f64 = 4.0;
/// The bias, in standard errors, that an automatic warm-up may leave.
const NEGLIGIBLE_BIAS: f64 = 0.1;
/// The bias, in standard errors, that a settled run may have. A 95% interval then covers 94.5%.
const TOLERABLE_BIAS: f64 = 0.2;
/// The effective sample size that a settled run has at least.
const SETTLED_SAMPLES: f64 = 128.0;
/// The same for sums of many variables. They are nearly normal, so they need only four for each group.
const SETTLED_SAMPLES_OF_SUMS: f64 = 4.0 * SETTLED_GROUPS;
/// The independent groups that a standard error needs.
const SETTLED_GROUPS: f64 = 16.0;
/// The replicas that a test needs where each is a single sample.
const SETTLED_REPLICAS: f64 = 30.0;
/// The effective sample size from which skew no longer lowers the coverage.
const AMPLE_SAMPLES: f64 = 1000.0;

/// The time to drop, and the criterion that asks for it.
///
/// After the last change of a rate it is τ·max(4, ln(b / 0.1)), for the relaxation time τ and the
/// [`start_bias`](Diagnostics::start_bias) b. A bias decays as e^(−t/τ), so a tenth of a standard error is left.
/// The logarithm matters for a far start, for many replicas, and for the sum over a big net. A first batch
/// that still leans towards the start is dropped in any case.
///
/// A large backlog does not decay so. It drains at a steady rate, and its last part can bias a mean and yet be too
/// brief to show in τ. So the warm-up also goes on until one whole batch of it has been free of any backlog.
pub fn warm_up(run: &Diagnostics) -> (Criterion, f64) {
    let relaxations = (run.start_bias / NEGLIGIBLE_BIAS).ln().max(RELAXATIONS);
    let needed = run.steady_from + run.relaxation() * relaxations;
    if run.first_batch > 1.0 || run.backlog > 1.0 {
        return (Criterion::Start, needed.max(run.warmup + run.time / 16.0));
    }
    (
        if run.transit > 0.0 && run.relaxation() == run.transit {
            Criterion::Transit
        } else {
            Criterion::Start
        },
        needed,
    )
}

/// A change that is still to come leaves no sign in the batches. So the warm-up must reach the last change,
/// unless that falls in the first hundredth of the measurement.
pub fn schedule(run: &Diagnostics) -> Demand {
    let is_behind = run.warmup >= run.steady_from * (1.0 - 1e-9);
    Criterion::Schedule.demands(if is_behind { 0.0 } else { 100.0 * run.steady_from / run.time })
}

/// A part of the model that nothing has reached yet looks calm. So the warm-up and the measurement together
/// must last four transit times.
pub fn transit(run: &Diagnostics) -> Demand {
    Criterion::Transit.demands((RELAXATIONS * run.transit - run.warmup) / run.time)
}

/// The bias that the warm-up W leaves, b·e^(−W/τ), must be at most 0.2 standard errors, and the first batch
/// must not lean towards the start. Both fall with the square root of the time.
///
/// Bias and error are weighed as in Whitt, "The efficiency of one long run versus independent replications in
/// steady-state simulation" (Management Science, 1991).
pub fn start(run: &Diagnostics) -> Demand {
    let waited = if run.warmup > run.steady_from { run.warmup - run.steady_from } else { 0.0 };
    let left = if waited > 0.0 { (-waited / run.relaxation()).exp() } else { 1.0 };
    Criterion::Start.demands((run.start_bias * left / TOLERABLE_BIAS).max(run.first_batch).powi(2))
}

/// The slowest part of the state must have an effective sample size of 128, or 64 if it is a large sum, in at least
/// 16 independent groups of batches. Fewer than 8 samples cannot be counted, so the demand is at most 16 times as much.
///
/// On stopping by the effective sample size, see Gong and Flegal, "A practical sequential stopping rule for
/// high-dimensional Markov chain Monte Carlo" (Journal of Computational and Graphical Statistics, 2016).
pub fn samples(run: &Diagnostics) -> Demand {
    let counted = (run.samples * run.replicas).max(8.0);
    Criterion::Samples.demands((run.settled_samples() / counted).max(SETTLED_GROUPS / run.groups))
}

/// The batches cannot show the slowness of something that has not happened. So the replicas together must last
/// as long for each sample that they need as the rates and wiring let one event go on acting.
pub fn circling(run: &Diagnostics) -> Demand {
    Criterion::Circling.demands(run.settled_samples() * run.circling / (run.time * run.replicas))
}

/// A law of intervals that takes about `rarity` draws to show one of those that carry the variance must have
/// shown 20 of them.
pub fn rare_intervals(draws: f64, rarity: f64) -> Demand {
    Criterion::RareIntervals.demands(20.0 * rarity / draws)
}

/// Where each replica is a single sample, a test needs 30. More time does not meet this demand.
pub fn replicas(count: usize) -> Demand {
    Criterion::Replicas.demands(SETTLED_REPLICAS / count as f64)
}

/// A time or a warm-up that the user `asked` for must be `reached`.
pub fn time(reached: f64, asked: f64) -> Demand {
    Criterion::Time.demands(asked * (1.0 - 1e-9) / reached)
}

/// The widest interval must be within the precision. A half-width falls with the square root of the time.
///
/// This is the rule of Chow and Robbins (Annals of Mathematical Statistics, 1965). Glynn and Whitt (Annals of
/// Applied Probability, 1992) show that it keeps its coverage in steady-state simulation.
pub fn precision(half_width: f64, asked: f64) -> Demand {
    Criterion::Precision.demands((half_width / asked).powi(2))
}

/// The same for the declared outputs.
pub fn output_precision(half_width: f64, asked: f64) -> Demand {
    Criterion::OutputPrecision.demands(precision(half_width, asked).factor)
}

/// The same for a half-width that must be within a share of its value, and is `ratio` times that now. A value
/// of which nothing has been seen has no such ratio, so the demand is at most 100 times as much.
pub fn relative_precision(ratio: f64) -> Demand {
    Criterion::RelativePrecision.demands(precision(ratio, 1.0).factor.min(100.0))
}

/// A test at `level` must catch a wrong value of any one quantity 19 times in 20. `deviations` says, for each
/// quantity, how many standard errors away the wrong value would lie. The one with the least has shown so many
/// `episodes`.
///
/// By the normal approximation to the noncentral t, that takes t + z·√(1 + t²/2ν) standard errors, for the
/// critical value t at ν degrees of freedom. z = 1.75 gives 96%. The smallest of many noisy deviations is
/// smaller than the smallest true one, which is allowed for. A standard error has the relative variance 1/2ν,
/// and 3/2n more if it rests on n episodes of exponential size.
pub fn power(deviations: &[f64], episodes: f64, level: f64, freedom: usize) -> Demand {
    let (critical, of_groups) = (critical_value(level, freedom), 0.5 / freedom as f64);
    let noise = (of_groups + 1.5 / episodes.max(40.0)).sqrt();
    let needed = critical + 1.75 * (1.0 + critical * critical * of_groups).sqrt();
    let hardest = true_maximum(deviations.iter().map(|deviation| deviation.recip()), noise, 2.0);
    Criterion::Power.demands((needed * hardest).powi(2))
}

/// The time average of a queue is skewed, and its interval covers a little less than it should until the
/// effective sample size is about 1,000. A drive with a `period` adds variance within batches that is no sign
/// of samples, so the run should also hold 128 of its cycles.
pub fn skew(run: &Diagnostics, period: Option<f64>) -> Demand {
    let of_cycles = SETTLED_SAMPLES * period.unwrap_or(0.0) / run.time;
    Criterion::Skew.demands((AMPLE_SAMPLES / run.samples).max(of_cycles) / run.replicas)
}

/// A quantity that is mostly 0 has many samples of that before it has shown its rare episodes. The run goes on
/// for 2,000 of them, of which it has `seen` some. It gives up once it has had a million `events`, and one more
/// episode would add under 1/16 of the precision; `weight` is what it would add now, over the precision.
pub fn episodes(seen: f64, weight: f64, events: f64) -> Demand {
    Criterion::Episodes.demands((2.0 * AMPLE_SAMPLES / seen).min((1e6 / events).max(16.0 * weight)))
}

/// A busy queue passes its 99.9% quantile only about once in 200,000 events, and an interval for that quantile
/// needs a hundred such excursions. So a run that measures distributions goes on for 20 million `events`.
pub fn quantiles(events: f64) -> Demand {
    Criterion::Quantiles.demands(2e7 / events)
}

/// The steps that a run may spend on refinements, or on a net that its budget cannot settle: a sixteenth of
/// the budget, and no more than about a second's worth.
pub fn spare_steps(budget: f64) -> f64 {
    (budget / 16.0).min(2.5e8)
}

#[cfg(test)]
mod tests;
