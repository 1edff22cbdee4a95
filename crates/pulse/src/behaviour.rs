//! What a simulated net did other than settle: freeze, swing, or end differently in different replicas.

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
        let (mut found, memory) = (Self::default(), f64::from(memory));
        let memories = measurement.time() / memory;
        for neuron in 0..neurons {
            let (mean, replicas) = (measurement.estimate(neuron).mean, measurement.replica_means(neuron));
            let between =
                replicas.iter().map(|own| (own - mean).powi(2)).sum::<f64>() / replicas.len() as f64;
            let within = (measurement.variance(neuron) - between).max(0.0);
            let Trend::Level { samples } = measurement.trend(neuron) else { continue };
            if mean == 0.0 || mean == 1.0 {
                found.frozen.push(neuron);
            } else if memories >= 16.0 && between > 1e-4 && between > 10.0 * within {
                found.split.push(neuron);
            } else if within > 1e-4 && within * memory > 25.0 * (memories / samples).max(1.0) {
                // Noise that takes k memories to forget has a variance of about k / (8 memory).
                found.swinging.push(neuron);
            }
        }
        found
    }
}
