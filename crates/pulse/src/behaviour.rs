//! What a simulated net did other than settle: freeze, swing, or end differently in different replicas.

use crate::criteria::{is_split, swings};
use spikewalk_stats::{Measurement, Trend};

/// The neurons that did something other than hover about one frequency.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Behaviour {
    /// Those that gave only zeros, or only ones.
    pub frozen: Vec<usize>,
    /// Those whose level went to and fro far more widely than the noise of the memory explains.
    pub swinging: Vec<usize>,
    /// Those whose level stayed at different values in different replicas.
    pub split: Vec<usize>,
}

impl Behaviour {
    /// Reads it off a measurement of so many `neurons` at this `memory`.
    pub fn of(measurement: &Measurement, neurons: usize, memory: u32) -> Self {
        let (mut found, memories) = (Self::default(), measurement.time() / f64::from(memory));
        for neuron in 0..neurons {
            let Trend::Level { samples } = measurement.trend(neuron) else { continue };
            let (mean, between) = mean_and_variance(&measurement.replica_means(neuron));
            let within = (measurement.variance(neuron) - between).max(0.0);
            if mean == 0.0 || mean == 1.0 {
                found.frozen.push(neuron);
            } else if is_split(between, within, memories) {
                found.split.push(neuron);
            } else if swings(within, memory, memories / samples) {
                found.swinging.push(neuron);
            }
        }
        found
    }
}

pub(crate) fn mean_and_variance(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count)
}
