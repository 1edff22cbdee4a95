//! How much of a finite memory's bias the extrapolation may have left, judged from the run alone.

use super::pair::{STEP, VOLLEYS_FROM};
use spikewalk_stats::{Measurement, critical_value};

/// The relative bias at the long memory that is aimed for. The extrapolation leaves about its square,
/// times [`STEP`].
const STRAIN: f64 = 0.025;
/// The bias that may be left, in standard errors. It widens an interval by 4%.
pub(super) const LEFTOVER: f64 = 0.3;
/// The bias of volleys falls as 1 / (memory + k), with k up to about this.
const VOLLEY_OFFSET: f64 = 256.0;

/// The state of the bias in the measurement of a [`Pair`](super::pair::Pair).
pub(super) struct Bias {
    /// The largest relative bias of a neuron at the long memory. The bias is a power series in it.
    strain: f64,
    /// For each neuron, the bias that may be left.
    pub leftovers: Vec<f64>,
    /// The largest of them in standard errors.
    largest: f64,
}

impl Bias {
    pub(super) fn of(measurement: &Measurement, neurons: usize, memory: u32) -> Self {
        let beyond_doubt = critical_value(1e-3 / neurons as f64, measurement.freedom().max(1));
        let (mut strain, mut corrections) = (0.0_f64, Vec::with_capacity(neurons));
        for neuron in 0..neurons {
            let level = measurement.estimate(neuron).mean;
            let correction = measurement.combination(&[(neurons + neuron, 1.0), (neuron, -1.0)]);
            let beyond = |errors: f64| (correction.mean.abs() - errors * correction.error).max(0.0);
            // A memory that is far too short can hide: both nets are then about equally wrong. But it
            // shows in the level's noise, which feedback inflates and curvature turns into bias.
            let room = level * (1.0 - level);
            let mut hidden = 0.0;
            if room > 0.0 {
                let inflation = measurement.variance(neuron) * f64::from(memory) / room;
                let foreseen = inflation * inflation.min(0.5 / room) / f64::from(memory);
                strain = strain.max(foreseen).max(beyond(beyond_doubt) / room);
                hidden = if STEP * foreseen < 1.0 { 0.0 } else { foreseen.min(1.0) * room };
            }
            corrections.push((beyond(2.0), hidden));
        }
        let offset = if memory < VOLLEYS_FROM { 1.0 } else { VOLLEY_OFFSET };
        let share = STEP * (strain + offset / f64::from(memory)).min(1.0);
        let leftovers: Vec<f64> = corrections.iter().map(|(seen, hidden)| share * seen + hidden).collect();
        let errors = (neurons..).map(|channel| measurement.estimate(channel).error);
        let largest = leftovers.iter().zip(errors).map(|(left, error)| left / error).fold(0.0, f64::max);
        Self { strain, leftovers, largest }
    }

    /// How many times as long the memory should be, for a run whose errors are `finer` times smaller.
    pub(super) fn excess(&self, finer: f64) -> f64 {
        (self.strain / STRAIN).max(finer * self.largest / LEFTOVER)
    }

    /// Whether the series converges, so that the leftovers can be believed.
    pub(super) fn bounded(&self) -> bool {
        STEP * self.strain < 1.0
    }
}
