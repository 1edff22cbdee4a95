//! How a row's parameters drive the input neurons.
//!
//! A rate cannot be negative, so a number is spread over several neurons with overlapping triangular tuning
//! curves. Each is most active at its own knot, and together their activities always sum to 1. With two knots,
//! one neuron falls with the number and the other rises. More knots let the net bend its response.

use crate::train::{
    schema::Coding,
    score::{Rows, variance},
};
use ndarray::Array2;
use spikewalk_scenario::round;

/// The outer knots lie past the training range by this share of the distance to their neighbours. The neurons
/// follow a number that far, and then stay level. A wide margin would weaken their contrast on every row.
const MARGIN: f64 = 1.0 / 32.0;
/// The significant digits to which the distance between two knots is written.
const DIGITS: f64 = 4.0;

/// The rise from 0 to 1 between two neighbouring knots.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Ramp {
    pub(super) from: f64,
    pub(super) width: f64,
}

impl Ramp {
    /// The ramp between two knots, in as few digits as it needs.
    fn between(from: f64, to: f64) -> Self {
        let leading = (from.abs() / (to - from)).log10().ceil().max(0.0);
        let from = round(from, (DIGITS + leading).min(17.0) as usize);
        Self { from, width: round(to - from, DIGITS as usize) }
    }
}

/// The input neurons of each of the schema's inputs.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Encoding {
    /// A number with n ramps has n + 1 neurons, and the activity of the k-th is ramp k − 1 less ramp k. A
    /// parameter that is only ever 0 or 1 has no ramp, and is itself the activity of its one neuron.
    pub(super) ramps: Vec<Vec<Ramp>>,
    /// The start and the slope of each of those ramps, in the units of [`Inputs::values`].
    standardized: Vec<Vec<[f32; 2]>>,
}

/// The parameters of the training rows, in single precision.
pub(super) struct Inputs {
    /// By row and then by input. A number is in standard deviations from its mean.
    pub(super) values: Array2<f32>,
    /// The number of the table's columns that they come from.
    pub(super) columns: usize,
    /// For each input that is a number, how it is spread.
    spreads: Vec<Option<Spread>>,
}

#[derive(Clone, Copy)]
struct Spread {
    range: [f64; 2],
    mean: f64,
    deviation: f64,
}

impl Spread {
    fn standardize(self, value: f64) -> f32 {
        ((value - self.mean) / self.deviation) as f32
    }
}

/// The mean and the standard deviation of some values.
fn moments(values: &[f64]) -> (f64, f64) {
    (
        values.iter().sum::<f64>() / values.len() as f64,
        variance(values.iter().copied()).map_or(0.0, f64::sqrt),
    )
}

/// The values of one input's parameter on some rows.
fn parameter(Rows { data, rows }: Rows, input: usize) -> Vec<f64> {
    let mut all = vec![0.0; data.rows()];
    data.parameter(input, 0..data.rows(), &mut all);
    rows.iter().map(|&row| all[row]).collect()
}

impl Inputs {
    pub(super) fn new(training: Rows) -> Self {
        let inputs = &training.data.schema.inputs;
        let (mut values, mut spreads) = (Array2::zeros((training.rows.len(), inputs.len())), Vec::new());
        for (index, (input, mut column)) in inputs.iter().zip(values.columns_mut()).enumerate() {
            let own = parameter(training, index);
            let range = if let Coding::Number { range } = input.coding { range } else { None };
            let spread = range.map(|range| {
                let (mean, deviation) = moments(&own);
                // The squares of very small numbers underflow, and then the range must do.
                Spread {
                    range,
                    mean,
                    deviation: if deviation > 0.0 { deviation } else { range[1] - range[0] },
                }
            });
            for (cell, value) in column.iter_mut().zip(own) {
                *cell = spread.map_or(value as f32, |spread| spread.standardize(value));
            }
            spreads.push(spread);
        }
        Self { values, columns: inputs.chunk_by(|a, b| a.column == b.column).count(), spreads }
    }
}

impl Encoding {
    /// The encoding in which each number's range is halved so many times, for up to 2^`splits` + 1 knots.
    pub(super) fn new(training: Rows, inputs: &Inputs, splits: u32) -> Self {
        let (mut all, mut standardized) = (Vec::new(), Vec::new());
        for (index, spread) in inputs.spreads.iter().enumerate() {
            let ramps =
                spread.map_or(Vec::new(), |spread| ramps(&parameter(training, index), spread.range, splits));
            let scale = |ramp: &Ramp| {
                spread.map(|own| [own.standardize(ramp.from), (own.deviation / ramp.width) as f32])
            };
            standardized.push(ramps.iter().filter_map(scale).collect());
            all.push(ramps);
        }
        Self { ramps: all, standardized }
    }

    /// The number of input neurons.
    pub(super) fn neurons(&self) -> usize {
        self.ramps.iter().map(|ramps| ramps.len() + 1).sum()
    }

    /// The activities on some rows, by row and then by neuron, with a last column of ones for the biases.
    /// `noise` is added to each number, in standard deviations.
    pub(super) fn activities(
        &self,
        inputs: &Inputs,
        rows: &[usize],
        mut noise: impl FnMut() -> f32,
    ) -> Array2<f32> {
        let mut activities = Vec::with_capacity(rows.len() * (self.neurons() + 1));
        for &row in rows {
            for (&value, ramps) in inputs.values.row(row).iter().zip(&self.standardized) {
                let (value, mut before) =
                    if ramps.is_empty() { (value, value) } else { (value + noise(), 1.0) };
                for &[from, slope] in ramps {
                    let level = ((value - from) * slope).clamp(0.0, 1.0);
                    activities.push(before - level);
                    before = level;
                }
                activities.push(before);
            }
            activities.push(1.0);
        }
        Array2::from_shape_vec((rows.len(), self.neurons() + 1), activities)
            .expect("each neuron has an activity")
    }
}

/// The ramps for a number that has these `values` and this range.
fn ramps(values: &[f64], [low, high]: [f64; 2], splits: u32) -> Vec<Ramp> {
    let mut knots = vec![low];
    add_knots(values, [low, high], splits, &mut knots);
    let last = knots.len() - 1;
    [knots[0], knots[last]] = [low - MARGIN * (knots[1] - low), high + MARGIN * (high - knots[last - 1])];
    knots.array_windows().map(|&[from, to]| Ramp::between(from, to)).collect()
}

/// Adds the knots after `low`, up to and with `high`. A span is split in the middle, but within a standard
/// deviation of the mean of its values, so that a long tail does not draw the knots away from the rows.
fn add_knots(values: &[f64], [low, high]: [f64; 2], splits: u32, knots: &mut Vec<f64>) {
    if splits == 0 || !values.iter().any(|&value| low < value && value < high) {
        return knots.push(high);
    }
    let (mean, deviation) = moments(values);
    let knot = low.midpoint(high).clamp(mean - deviation, mean + deviation);
    if knot <= low || knot >= high {
        return knots.push(high);
    }
    let (below, above): (Vec<_>, Vec<_>) = values.iter().partition(|&&value| value < knot);
    add_knots(&below, [low, knot], splits - 1, knots);
    add_knots(&above, [knot, high], splits - 1, knots);
}
