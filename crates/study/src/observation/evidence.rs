//! Running a simulator to a goal, for a steady state or a transient.

use super::{Channels, Goal, Readout};
use crate::{Control, Error};
use spikewalk_stats::{
    Effort, End, Estimate, Halt, Measurement, Plan, Simulator, Transient, Trend, measure, transient,
};

/// The replicas that the tests of a transient need.
pub(super) const FEWEST_REPLICAS: usize = 30;

/// What a model knows about running its simulator, beyond the user's goal.
pub(crate) struct Course<'a> {
    /// See [`Plan::steady_from`].
    pub(crate) steady_from: f64,
    /// See [`Plan::period`].
    pub(crate) period: Option<f64>,
    /// See [`Plan::samples`].
    pub(crate) samples: f64,
    /// See [`Plan::events`].
    pub(crate) events: f64,
    /// See [`Plan::least_flow`].
    pub(crate) least_flow: f64,
    /// See [`Plan::growth_floor`].
    pub(crate) growth_floor: &'a (dyn Fn(usize) -> f64 + Sync),
    /// See [`Goal::budget`].
    pub(crate) budget: f64,
    /// What bounds the part that a transient may have missed.
    pub(crate) stride: Stride,
}

/// How far a channel can move at once in one replica.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Stride {
    /// By this much.
    Unit(f64),
    /// From any height to 0, so a rare replica may hold the largest value when all others are empty.
    Leap,
}

impl Course<'_> {
    /// Lends the plan for measuring a steady state.
    pub(crate) fn plan<T>(&self, readout: &dyn Readout, goal: &Goal, follow: impl FnOnce(&Plan) -> T) -> T {
        let plan = Plan {
            replicas: goal.replicas,
            seed: goal.seed,
            warmup: goal.settings.warmup,
            steady_from: self.steady_from,
            time: goal.settings.time,
            budget: self.budget,
            samples: self.samples,
            period: self.period,
            events: self.events,
            least_flow: self.least_flow,
            growth_floor: self.growth_floor,
            shortfall: &|measurement| {
                let more = readout.undersampled(measurement).map(|(_, more)| more);
                // What the budget plainly cannot buy is not worth the wait.
                let more = more.filter(|more| more * measurement.effort.steps as f64 <= 2.0 * self.budget);
                goal.width(readout, measurement).for_power.max(more.unwrap_or(0.0))
            },
        };
        follow(&plan)
    }
}

/// The raw result of a simulation.
pub(crate) enum Evidence {
    Steady { measurement: Box<Measurement>, budget: f64 },
    Transient { means: Transient, stride: Stride },
}

/// The channels at one time of a transient.
struct Instant<'a> {
    means: &'a Transient,
    at: usize,
    stride: Stride,
}

impl Channels for Instant<'_> {
    fn estimate(&self, channel: usize) -> Estimate {
        let unit = match self.stride {
            Stride::Unit(unit) => unit,
            Stride::Leap => self.means.largest(channel).max(1.0),
        };
        self.means.estimate(self.at, channel, unit)
    }

    /// The covariances are not kept, so the errors add as if all the channels moved together.
    fn combination(&self, terms: &[(usize, f64)]) -> Estimate {
        let nothing = Estimate { mean: 0.0, error: 0.0, grain: 0.0, freedom: self.freedom() };
        terms.iter().fold(nothing, |sum, &(channel, weight)| {
            let term = self.estimate(channel);
            Estimate {
                mean: sum.mean + weight * term.mean,
                error: sum.error + weight.abs() * term.error,
                ..sum
            }
        })
    }

    fn freedom(&self) -> usize {
        self.means.replicas() - 1
    }

    fn replicas(&self) -> usize {
        self.means.replicas()
    }

    fn trend(&self, _: usize) -> Option<Trend> {
        None
    }

    fn time(&self) -> Option<f64> {
        Some(self.means.times()[self.at])
    }

    fn settled(&self) -> bool {
        self.means.replicas() >= FEWEST_REPLICAS
    }
}

impl Evidence {
    /// Runs a simulator until the goal is met.
    pub(crate) fn gather(
        simulator: &dyn Simulator,
        readout: &dyn Readout,
        goal: &Goal,
        course: &Course,
        control: Control,
    ) -> Result<Self, Error> {
        let (budget, settings) = (course.budget, &goal.settings);
        if let Some(last) = goal.times.last() {
            let affordable = (budget / (simulator.total_rate() * last)).max(2.0);
            let replicas = settings.replicas.unwrap_or(goal.replicas.min(affordable as usize));
            let means = transient(simulator, &goal.times, replicas, goal.seed, control)?;
            return Ok(Self::Transient { means, stride: course.stride });
        }
        let measurement = course.plan(readout, goal, |plan| measure(simulator, plan, control))?;
        Ok(Self::Steady { measurement: Box::new(measurement), budget })
    }

    /// The long-run measurement; `None` for a transient.
    pub(crate) fn measurement(&self) -> Option<&Measurement> {
        match self {
            Self::Steady { measurement, .. } => Some(measurement),
            Self::Transient { .. } => None,
        }
    }

    pub(crate) fn effort(&self) -> Effort {
        match self {
            Self::Steady { measurement, .. } => measurement.effort,
            Self::Transient { means, .. } => means.effort,
        }
    }

    pub(crate) fn halt(&self) -> Option<&Halt> {
        match self {
            Self::Steady { measurement, .. } => match &measurement.end {
                End::Halted(halt) => Some(halt),
                End::Done | End::Budget => None,
            },
            Self::Transient { means, .. } => means.halt.as_ref(),
        }
    }

    /// Lends the channels at the `at`-th time, or in the long run.
    pub(crate) fn at<T>(&self, at: usize, read: impl FnOnce(&dyn Channels) -> T) -> T {
        match self {
            Self::Steady { measurement, .. } => read(&**measurement),
            Self::Transient { means, stride } => read(&Instant { means, at, stride: *stride }),
        }
    }
}
