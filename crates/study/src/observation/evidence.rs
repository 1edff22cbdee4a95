//! Running a simulator to a goal, for a steady state or a transient.

use super::summary::{Selection, Summary};
use super::{Channels, Goal, Meter, Readout, precision};
use crate::{Control, Error};
use spikewalk_model::Reading;
use spikewalk_stats::{
    BlindSpots, Demand, Effort, End, Estimate, Halt, Measurement, Plan, Simulator, Transient, TransientPlan,
    Trend, criteria, measure, transient,
};

/// A run that adds replicas stops at this many, or where they would hold this many channels together.
const MOST_ADDED: (usize, usize) = (1 << 16, 10_000_000);

/// What a model knows about running its simulator, beyond the user's goal. Start from [`Course::new`].
pub(crate) struct Course<'a> {
    /// See [`Plan::steady_from`].
    pub(crate) steady_from: f64,
    /// See [`Plan::period`].
    pub(crate) period: Option<f64>,
    /// See [`Plan::replicas_are_samples`].
    pub(crate) replicas_are_samples: bool,
    /// Whether a run of that kind may add replicas to meet its goal, unless the user gave their number.
    pub(crate) may_add_replicas: bool,
    /// See [`Plan::is_skewed`].
    pub(crate) is_skewed: bool,
    /// See [`Plan::large_sets`].
    pub(crate) large_sets: &'a [&'a [u32]],
    /// See [`Plan::growth_floor`].
    pub(crate) growth_floor: &'a (dyn Fn(usize) -> f64 + Sync),
    /// See [`Plan::blind_spots`].
    pub(crate) blind_spots: &'a (dyn Fn(&Measurement) -> BlindSpots + Sync),
    /// The demands that only the model can work out. Those of the precision are added to them.
    pub(crate) demands: &'a (dyn Fn(&Measurement) -> Vec<Demand> + Sync),
    /// See [`Plan::is_futile`].
    pub(crate) is_futile: &'a (dyn Fn(&Measurement) -> bool + Sync),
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
    /// The course of a model with bounded state, constant rates and no blind spots.
    pub(crate) fn new(budget: f64, stride: Stride) -> Self {
        Self {
            steady_from: 0.0,
            period: None,
            replicas_are_samples: false,
            may_add_replicas: false,
            is_skewed: true,
            large_sets: &[],
            growth_floor: &|_| f64::INFINITY,
            blind_spots: &|_| BlindSpots::default(),
            demands: &|_| Vec::new(),
            is_futile: &|_| false,
            budget,
            stride,
        }
    }

    /// Lends the plan for measuring a steady state.
    pub(crate) fn plan<T>(&self, readout: &dyn Readout, goal: &Goal, follow: impl FnOnce(&Plan) -> T) -> T {
        follow(&Plan {
            warmup: goal.settings.warmup,
            time: goal.settings.time,
            firm_budget: goal.settings.budget.is_some(),
            steady_from: self.steady_from,
            period: self.period,
            replicas_are_samples: self.replicas_are_samples,
            is_skewed: self.is_skewed && !goal.reads_only_large_sets(),
            large_sets: self.large_sets,
            growth_floor: self.growth_floor,
            blind_spots: self.blind_spots,
            is_futile: self.is_futile,
            goal: &|measurement| {
                [precision::demands(goal, goal.reader(readout, measurement)), (self.demands)(measurement)]
                    .concat()
            },
            ..Plan::new(goal.replicas, goal.seed, self.budget)
        })
    }
}

/// The raw result of a simulation.
pub(crate) enum Evidence {
    Steady { measurement: Box<Measurement>, budget: f64 },
    Transient { means: Box<Transient>, summary: Option<Box<Summary>>, stride: Stride, budget: f64 },
}

/// The channels at one time of a transient.
struct Instant<'a> {
    means: &'a Transient,
    summary: Option<&'a Summary>,
    at: usize,
    stride: Stride,
}

impl Instant<'_> {
    /// Where a channel stands in `means`.
    fn place(&self, channel: usize) -> usize {
        self.summary.map_or(channel, |summary| summary.place(channel))
    }

    /// What one rare replica might have added to a channel.
    fn unit(&self, channel: usize) -> f64 {
        let weight = self.summary.map_or(1.0, |summary| summary.weight(channel));
        match self.stride {
            Stride::Unit(unit) => unit * weight,
            Stride::Leap => self.means.largest(self.place(channel)).max(weight),
        }
    }
}

impl Channels for Instant<'_> {
    fn estimate(&self, channel: usize) -> Estimate {
        self.means.estimate(self.at, self.place(channel), self.unit(channel))
    }

    fn combination(&self, terms: &[(usize, f64)]) -> Estimate {
        let units = terms.iter().map(|&(channel, weight)| weight.abs() * self.unit(channel));
        let placed: Vec<_> = terms.iter().map(|&(channel, weight)| (self.place(channel), weight)).collect();
        self.means.combination(self.at, &placed, units.fold(0.0, f64::max))
    }

    fn summed(&self, reading: Reading) -> Option<Meter> {
        self.summary?.meter(reading)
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

    fn settled(&self) -> bool {
        !criteria::replicas(self.means.replicas()).is_unmet()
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
        if !goal.times.is_empty() {
            return Self::transient(simulator, readout, goal, course, control);
        }
        let replicas = settings.replicas.unwrap_or(goal.default_replicas(simulator.lanes()));
        let most_replicas = match course.may_add_replicas && settings.replicas.is_none() {
            true => MOST_ADDED.0.min(MOST_ADDED.1 / simulator.layout().channels).max(replicas),
            false => replicas,
        };
        let measurement = course.plan(readout, goal, |plan| {
            measure(simulator, &Plan { replicas, most_replicas, ..*plan }, control)
        })?;
        Ok(Self::Steady { measurement: Box::new(measurement), budget })
    }

    /// Runs a transient. The goal's replicas are enough for any single neuron. The mean of a population needs
    /// fewer, by as much as its members are independent, so their number is raised only until it is precise.
    fn transient(
        simulator: &dyn Simulator,
        readout: &dyn Readout,
        goal: &Goal,
        course: &Course,
        control: Control,
    ) -> Result<Self, Error> {
        let (Goal { settings, index, .. }, budget) = (goal, course.budget);
        let size = |&owner: &u32| index.sets.get(owner).map_or(1, |(_, set)| set.members.len());
        let smallest = index.owners.iter().map(size).min().filter(|_| settings.replicas.is_none());
        let fewest = criteria::replicas(1).factor.ceil() as usize;
        let first_try = match readout.contrast() {
            // Designs that never part need this many, for the replicas in which they might have.
            Some(_) if settings.replicas.is_none() => (4.0 / goal.precision) as usize,
            _ => goal.replicas / smallest.unwrap_or(1),
        };
        let mut replicas = first_try.max(fewest).min(goal.replicas);
        loop {
            let Selection { summary, sums, joint } =
                Selection::new(goal, readout, simulator.layout().channels);
            // The default budget does not cut short the replicas that the user asked for.
            let is_bounded = settings.budget.is_some() || settings.replicas.is_none();
            let plan = TransientPlan {
                times: &goal.times,
                replicas,
                seed: goal.seed,
                budget: if is_bounded { budget } else { f64::INFINITY },
                sums: sums.as_deref(),
                joint: &joint,
            };
            let means = transient(simulator, &plan, control)?;
            let is_final = means.halt.is_some() || replicas == goal.replicas;
            let evidence = Self::Transient {
                means: Box::new(means),
                summary: summary.map(Box::new),
                stride: course.stride,
                budget,
            };
            let shortfall = |at| {
                evidence.at(at, |channels| {
                    precision::Width::of(goal, goal.reader(readout, channels)).shortfall(goal)
                })
            };
            let shortfall =
                if is_final { 0.0 } else { (0..goal.times.len()).map(shortfall).fold(0.0, f64::max) };
            if shortfall <= 1.0 {
                return Ok(evidence);
            }
            // Each round starts again, so doubling keeps the earlier ones from costing more than the last.
            replicas = ((replicas as f64 * (1.2 * shortfall).max(2.0)) as usize).min(goal.replicas);
        }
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

    /// What stopped the run from outside. The end of the budget is no such thing.
    pub(crate) fn halt(&self) -> Option<&Halt> {
        match self {
            Self::Steady { measurement, .. } => match &measurement.end {
                End::Halted(halt) => Some(halt),
                End::Done | End::Budget => None,
            },
            Self::Transient { means, .. } => means.halt.as_ref().filter(|&halt| *halt != Halt::Budget),
        }
    }

    /// Lends the channels at the `at`-th time, or in the long run.
    pub(crate) fn at<T>(&self, at: usize, read: impl FnOnce(&dyn Channels) -> T) -> T {
        match self {
            Self::Steady { measurement, .. } => read(&**measurement),
            Self::Transient { means, summary, stride, .. } => {
                read(&Instant { means, summary: summary.as_deref(), at, stride: *stride })
            }
        }
    }
}
