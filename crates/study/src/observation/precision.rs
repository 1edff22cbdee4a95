//! How near the intervals of a run are to its goal. Nothing here sees a prediction.

use super::{Channels, Goal, Measured, Readout};
use crate::FALSE_ALARM_LEVEL;
use rayon::prelude::*;
use spikewalk_model::Reading;
use spikewalk_stats::{Demand, criteria};

/// The share of the false-alarm level that goes to the tests of q or frequency.
pub(crate) const PRIMARY_SHARE: f64 = 0.6;
/// A value of q or frequency that is wrong by so many times the precision is to be caught.
const CAUGHT_ERROR: f64 = 3.0;

/// The widest intervals of a run.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Width {
    /// The largest half-width of q or frequency.
    pub(crate) primary: f64,
    /// The largest half-width of a declared output, if `output_precision` asks for one.
    pub(crate) output: f64,
}

/// The rows that the precision is about: each neuron's q or frequency.
fn primaries<'a>(
    goal: &Goal,
    readout: &'a dyn Readout,
    channels: &'a dyn Channels,
) -> impl ParallelIterator<Item = Measured> + 'a {
    let (quantity, neurons) = (goal.instance.network.quantities()[0], goal.instance.network.names().len());
    let neurons = (0..neurons as u32).into_par_iter().with_min_len(4096);
    neurons.filter_map(move |neuron| readout.measure(Reading { quantity, neuron }, channels).ok())
}

impl Width {
    pub(crate) fn of(goal: &Goal, readout: &dyn Readout, channels: &dyn Channels) -> Self {
        let outputs = goal.instance.outputs.iter().filter(|_| goal.settings.output_precision.is_some());
        let outputs = outputs.filter_map(|output| readout.output(output, channels).ok());
        Self {
            primary: primaries(goal, readout, channels).map(|row| row.half_width()).reduce(|| 0.0, f64::max),
            output: outputs.map(|row| row.half_width()).fold(0.0, f64::max),
        }
    }

    pub(crate) fn max(self, other: Self) -> Self {
        Self { primary: self.primary.max(other.primary), output: self.output.max(other.output) }
    }

    fn demands(self, goal: &Goal) -> impl Iterator<Item = Demand> + use<> {
        let of_outputs =
            goal.settings.output_precision.map(|asked| criteria::output_precision(self.output, asked));
        [criteria::precision(self.primary, goal.precision)].into_iter().chain(of_outputs)
    }

    /// How many times as much a run needs to reach the precision; at most 1 if it has.
    pub(crate) fn shortfall(self, goal: &Goal) -> f64 {
        self.demands(goal).map(|demand| demand.factor).fold(0.0, f64::max)
    }
}

/// What the precision demands of a run: narrow intervals, and tests that would catch a wrong value.
pub(super) fn demands(goal: &Goal, readout: &dyn Readout, channels: &dyn Channels) -> Vec<Demand> {
    // The very test that the verdict makes, on a wrong value to either side that a share can have.
    let nearest_wrong = |row: Measured| {
        let claims = [-CAUGHT_ERROR, CAUGHT_ERROR].map(|error| row.value() + error * goal.precision);
        let possible = claims.into_iter().filter(|claim| (0.0..=1.0).contains(claim));
        (possible.map(|claim| row.deviation(claim)).fold(f64::INFINITY, f64::min), row.episodes())
    };
    let (deviations, episodes): (Vec<f64>, Vec<f64>) =
        primaries(goal, readout, channels).map(nearest_wrong).unzip();
    let hardest = deviations.iter().zip(episodes).min_by(|a, b| a.0.total_cmp(b.0));
    let level = FALSE_ALARM_LEVEL * PRIMARY_SHARE / deviations.len().max(1) as f64;
    let power =
        criteria::power(&deviations, hardest.map_or(0.0, |row| row.1), level, channels.freedom().max(1));
    Width::of(goal, readout, channels).demands(goal).chain([power]).collect()
}
