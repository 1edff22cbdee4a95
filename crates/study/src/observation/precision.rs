//! How near the intervals of a run are to its goal. Nothing here sees a prediction.

use super::{Goal, Measured, Reader};
use crate::FALSE_ALARM_LEVEL;
use rayon::prelude::*;
use spikewalk_model::{Quantity, Reading};
use spikewalk_stats::{Demand, criteria};

/// The share of the false-alarm level that goes to the tests of q or frequency.
pub(crate) const PRIMARY_SHARE: f64 = 0.6;
/// A value of q or frequency that is wrong by so many times the precision is to be caught.
const CAUGHT_ERROR: f64 = 3.0;
/// The half-width that a reading must have to be resolved, as a share of its value, is so many times the
/// precision. A loss is allowed more, since it is mostly rare and wanted only to a digit or two.
const RELATIVE: f64 = 4.0;
const RELATIVE_OF_LOSS: f64 = 10.0;

/// The widest intervals of a run.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Width {
    /// The largest half-width of q or frequency.
    pub(crate) primary: f64,
    /// The largest half-width of a declared output, if `output_precision` asks for one.
    pub(crate) output: f64,
    /// The largest ratio of a relative half-width to the one that resolves its reading.
    pub(crate) relative: f64,
}

/// What the precision is about: q or frequency of each neuron and set that has rows.
fn primaries<'a>(goal: &'a Goal, reader: Reader<'a>) -> impl ParallelIterator<Item = Measured> + 'a {
    let (quantity, owners) = (goal.index.primary, goal.index.owners.par_iter().with_min_len(4096));
    owners.filter_map(move |&neuron| reader.measure(Reading { quantity, neuron }).ok())
}

/// The half-width that resolves a reading of this quantity, as a share of its value.
pub(super) fn relative_precision(goal: &Goal, quantity: Quantity) -> f64 {
    goal.precision * if quantity == Quantity::Loss { RELATIVE_OF_LOSS } else { RELATIVE }
}

/// Each reading that must be resolved, with its half-width over the one that would do so. That is infinite
/// for a flow of which nothing was seen.
fn resolutions<'a>(goal: &'a Goal, reader: Reader<'a>) -> impl ParallelIterator<Item = (Reading, f64)> + 'a {
    reader.readout.to_resolve().par_iter().with_min_len(4096).filter_map(move |&reading| {
        let measured = reader.measure(reading).ok().filter(|measured| measured.half_width() > 0.0)?;
        let size = match reader.readout.contrast() {
            Some(contrast) => contrast.size(reading, reader.channels).ok()?,
            None => measured.value().abs(),
        };
        let allowed = relative_precision(goal, reading.quantity) * size;
        Some((reading, measured.half_width() / allowed))
    })
}

/// The readings that are not resolved, the worst first.
pub(super) fn unresolved(goal: &Goal, reader: Reader) -> Vec<Reading> {
    let mut found: Vec<_> = resolutions(goal, reader).filter(|&(_, ratio)| ratio > 1.0).collect();
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    found.into_iter().map(|(reading, _)| reading).collect()
}

impl Width {
    pub(crate) fn of(goal: &Goal, reader: Reader) -> Self {
        let outputs = goal.instance.outputs.iter().filter(|_| goal.settings.output_precision.is_some());
        let outputs = outputs.filter_map(|output| reader.output(output).ok());
        Self {
            primary: primaries(goal, reader).map(|row| row.half_width()).reduce(|| 0.0, f64::max),
            output: outputs.map(|row| row.half_width()).fold(0.0, f64::max),
            relative: resolutions(goal, reader).map(|(_, ratio)| ratio).reduce(|| 0.0, f64::max),
        }
    }

    pub(crate) fn max(self, other: Self) -> Self {
        Self {
            primary: self.primary.max(other.primary),
            output: self.output.max(other.output),
            relative: self.relative.max(other.relative),
        }
    }

    fn demands(self, goal: &Goal) -> impl Iterator<Item = Demand> + use<> {
        let of_outputs =
            goal.settings.output_precision.map(|asked| criteria::output_precision(self.output, asked));
        [criteria::precision(self.primary, goal.precision), criteria::relative_precision(self.relative)]
            .into_iter()
            .chain(of_outputs)
    }

    /// How many times as much a run needs to reach the precision; at most 1 if it has.
    pub(crate) fn shortfall(self, goal: &Goal) -> f64 {
        self.demands(goal).map(|demand| demand.factor).fold(0.0, f64::max)
    }
}

/// What the precision demands of a run: narrow intervals, and tests that would catch a wrong value.
pub(super) fn demands(goal: &Goal, reader: Reader) -> Vec<Demand> {
    // A comparison has no verdict.
    if reader.readout.contrast().is_some() {
        return Width::of(goal, reader).demands(goal).collect();
    }
    // The very test that the verdict makes, on a wrong value to either side that a share can have.
    let nearest_wrong = |row: Measured| {
        let claims = [-CAUGHT_ERROR, CAUGHT_ERROR].map(|error| row.value() + error * goal.precision);
        let possible = claims.into_iter().filter(|claim| (0.0..=1.0).contains(claim));
        (possible.map(|claim| row.deviation(claim)).fold(f64::INFINITY, f64::min), row.episodes())
    };
    let (deviations, episodes): (Vec<f64>, Vec<f64>) = primaries(goal, reader).map(nearest_wrong).unzip();
    let hardest = deviations.iter().zip(episodes).min_by(|a, b| a.0.total_cmp(b.0));
    let level = FALSE_ALARM_LEVEL * PRIMARY_SHARE / deviations.len().max(1) as f64;
    let power = criteria::power(
        &deviations,
        hardest.map_or(0.0, |row| row.1),
        level,
        reader.channels.freedom().max(1),
    );
    Width::of(goal, reader).demands(goal).chain([power]).collect()
}
