//! How much of a finite memory's bias the extrapolation may have left, judged from the run alone.

use crate::criteria::{bias_from_noise, converges, remaining_share};
use spikewalk_stats::{Estimate, Measurement, critical_value};

/// The chance that noise alone makes any neuron's correction count as a relative bias.
const RELATIVE_BIAS_LEVEL: f64 = 1e-3;
/// The standard errors of a correction that may be noise. Those are already in the extrapolation's own error.
const NOISE: f64 = 2.0;

/// The bias in the measurement of a [`Pair`](super::pair::Pair).
pub(super) struct Bias {
    /// See [`Diagnostics::relative_bias`](crate::criteria::Diagnostics::relative_bias).
    pub relative: f64,
    /// For each neuron, the bias that may be left.
    pub remainders: Vec<f64>,
    /// The largest remainder that one neuron's own correction shows, in its standard errors.
    pub largest: f64,
}

impl Bias {
    pub(super) fn of(measurement: &Measurement, neurons: usize, memory: u32) -> Self {
        let corrections: Vec<Estimate> =
            (0..neurons).map(|neuron| measurement.combination(&correction(neuron, neurons, 1.0))).collect();
        let beyond_doubt = critical_value(RELATIVE_BIAS_LEVEL / neurons as f64, measurement.freedom().max(1));

        // `unbounded` is the bias of a neuron for which the correction is no guide.
        let (mut relative, mut unbounded) = (0.0_f64, vec![0.0; neurons]);
        for (neuron, correction) in corrections.iter().enumerate() {
            let frequency = measurement.estimate(neuron).mean;
            let scale = frequency * (1.0 - frequency);
            if scale > 0.0 {
                let from_noise = bias_from_noise(frequency, measurement.variance(neuron), memory);
                relative = relative.max(from_noise).max(size_beyond(correction, beyond_doubt) / scale);
                unbounded[neuron] = if converges(from_noise) { 0.0 } else { from_noise.min(1.0) * scale };
            }
        }

        let (share, common) =
            (remaining_share(relative, memory), common_correction(measurement, &corrections));
        let (mut remainders, mut largest) = (Vec::with_capacity(neurons), 0.0_f64);
        for (neuron, correction) in corrections.iter().enumerate() {
            let own = share * size_beyond(correction, NOISE) + unbounded[neuron];
            largest = largest.max(own / measurement.estimate(neurons + neuron).error);
            remainders.push(own.max(share * common * correction.error));
        }
        Self { relative, remainders, largest }
    }
}

/// The terms of a neuron's correction, which is its extrapolation less its level, times a weight.
fn correction(neuron: usize, neurons: usize, weight: f64) -> [(usize, f64); 2] {
    [(neurons + neuron, weight), (neuron, -weight)]
}

/// By how much the size of an estimate exceeds so many of its standard errors.
fn size_beyond(estimate: &Estimate, errors: f64) -> f64 {
    (estimate.mean.abs() - errors * estimate.error).max(0.0)
}

/// The correction that all neurons share, in standard errors of one neuron's, as far as the noise of each hides it.
///
/// It matters little to one interval. But a sum over many neurons is so precise that it does show the bias,
/// and must allow for it.
fn common_correction(measurement: &Measurement, corrections: &[Estimate]) -> f64 {
    let neurons = corrections.len();
    let weight = |neuron: usize| (neurons as f64 * corrections[neuron].error).recip();
    let terms: Vec<_> = (0..neurons).flat_map(|neuron| correction(neuron, neurons, weight(neuron))).collect();
    size_beyond(&measurement.combination(&terms), NOISE).min(NOISE)
}
