//! How the activities of the output neurons stand for the targets, and how far they are from them.

use super::net::rows_mut;
use crate::train::{
    score::{Rows, variance},
    target::{cross_entropy, softmax},
};
use ndarray::{Array2, ArrayView2};
use std::ops::Range;

/// The logit of a class per unit of its neuron's activity. A higher gain fits more closely, but leaves the
/// classes nearer together, so that a simulation needs longer to tell them apart.
pub(super) const CLASS_GAIN: f64 = 70.0;
/// The activity that stands for the mean of a number. An untrained neuron is near it.
pub(super) const CENTRE: f64 = 0.45;
/// The least gain of a number, in standard deviations per unit of activity. It has the same trade-off.
const NUMBER_GAIN: f64 = 12.0;
/// No training row's number is further than this from the centre, in activity.
const MAX_SWING: f64 = 0.33;
/// A class's derivative below this counts as 0, since subnormal numbers would slow every product.
const NEGLIGIBLE: f64 = 1e-12;

/// How one target is read from the output neurons.
#[derive(Debug, Clone)]
pub(super) enum Head {
    /// The number is `mean + deviation · gain · (h − CENTRE)`, where h is the activity of this neuron.
    Number { neuron: usize, mean: f64, deviation: f64, gain: f64 },
    /// Each of these neurons stands for one class.
    Classes(Range<usize>),
}

/// The heads of all targets, with their values on the training rows.
pub(super) struct Readout {
    pub(super) heads: Vec<Head>,
    /// By training row and then by target: the number in standard deviations from its mean, or the class.
    actual: Array2<f64>,
}

impl Readout {
    /// Each of the scenario's outputs gets one neuron.
    pub(super) fn new(Rows { data, rows }: Rows) -> Self {
        let targets = &data.schema.targets;
        let mut actual = Array2::from_shape_fn((rows.len(), targets.len()), |(row, target)| {
            data.actual(target, rows[row]).unwrap_or(f64::NAN)
        });
        let heads = targets.iter().zip(actual.columns_mut()).map(|(target, mut values)| {
            let neuron = target.outputs[0];
            if target.has_classes() {
                return Head::Classes(neuron..neuron + target.outputs.len());
            }
            let mean = values.sum() / rows.len() as f64;
            let deviation = variance(values.iter().copied()).map_or(0.0, f64::sqrt);
            values.mapv_inplace(|value| if deviation > 0.0 { (value - mean) / deviation } else { 0.0 });
            let farthest = values.fold(0.0, |most, value| value.abs().max(most));
            Head::Number { neuron, mean, deviation, gain: NUMBER_GAIN.max(farthest / MAX_SWING) }
        });
        Self { heads: heads.collect(), actual }
    }

    /// The mean loss on these training rows, and its derivatives by the `outputs`. The loss of a number is half
    /// its squared error in standard deviations, and that of a class is its cross-entropy.
    pub(super) fn loss(&self, outputs: ArrayView2<f32>, rows: &[usize]) -> (f64, Array2<f32>) {
        let (mut loss, mut slopes, mut logits) = (0.0, Array2::zeros(outputs.dim()), Vec::new());
        let share = 1.0 / rows.len() as f64;
        for (index, slopes) in rows_mut(&mut slopes).enumerate() {
            let activity = |neuron| f64::from(outputs[[index, neuron]]);
            for (head, &actual) in self.heads.iter().zip(self.actual.row(rows[index])) {
                match *head {
                    Head::Number { neuron, gain, .. } => {
                        let error = gain * (activity(neuron) - CENTRE) - actual;
                        loss += error * error / 2.0;
                        slopes[neuron] = (share * gain * error) as f32;
                    }
                    Head::Classes(ref neurons) => {
                        logits.clear();
                        logits.extend(neurons.clone().map(|neuron| CLASS_GAIN * activity(neuron)));
                        loss += cross_entropy(&mut logits, actual as usize);
                        let notable =
                            neurons.clone().zip(&logits).filter(|(_, slope)| slope.abs() > NEGLIGIBLE);
                        notable
                            .for_each(|(neuron, slope)| slopes[neuron] = (share * CLASS_GAIN * slope) as f32);
                    }
                }
            }
        }
        (share * loss, slopes)
    }

    /// The squared error on each of these training rows, by which nets are compared. For classes this is the
    /// Brier score, which one confident mistake upsets less than it does the cross-entropy.
    pub(super) fn squared_errors(&self, outputs: ArrayView2<f32>, rows: &[usize]) -> Vec<f64> {
        let mut sums = vec![0.0; rows.len()];
        for ((activities, &row), sum) in outputs.rows().into_iter().zip(rows).zip(&mut sums) {
            let activity = |neuron: usize| f64::from(activities[neuron]);
            for (head, &actual) in self.heads.iter().zip(self.actual.row(row)) {
                *sum += match *head {
                    Head::Number { neuron, gain, .. } => {
                        (gain * (activity(neuron) - CENTRE) - actual).powi(2)
                    }
                    Head::Classes(ref neurons) => {
                        let mut errors: Vec<_> =
                            neurons.clone().map(|neuron| CLASS_GAIN * activity(neuron)).collect();
                        softmax(&mut errors);
                        errors[actual as usize] -= 1.0;
                        errors.iter().map(|error| error * error).sum()
                    }
                };
            }
        }
        sums
    }
}
