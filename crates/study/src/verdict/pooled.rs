//! The comparisons of all neurons together, which catch an error too small to show in any one row.

use super::sides::Sides;
use crate::observation::Map;
use crate::rows::Place;
use crate::{Bias, Finding, Quantity};
use spikewalk_model::Reading;
use spikewalk_stats::{Measurement, Scale, critical_value};

/// With fewer neurons than this, their own rows find an error about as soon as their sum would.
const FEWEST_NEURONS: usize = 8;

/// One quantity of many neurons, each a multiple of a channel.
pub(super) struct Pool<'a> {
    measurement: &'a Measurement,
    quantity: Quantity,
    scale: Scale,
    /// Each neuron's channel, the magnitude of its multiple, and the channel's mean in theory.
    claims: Vec<(usize, f64, f64)>,
}

impl<'a> Pool<'a> {
    /// The pool of the first quantity that the theory predicts for enough neurons, in a steady state.
    pub(super) fn of(sides: Sides<'a>) -> Option<Self> {
        let Sides { observation, index, .. } = sides;
        let measurement = observation.evidence.measurement()?;
        // A loss is a ratio of channels.
        index.quantities.iter().filter(|&&quantity| quantity != Quantity::Loss).find_map(|&quantity| {
            let mut scale = Scale::Linear;
            let claim = |neuron: usize| {
                let row = index.row(Place::steady(quantity, neuron))?;
                // An approximate row is known to be off, and would hide whether the exact ones are.
                let theory = sides.theory(row).filter(|_| !sides.prediction.is_approximate(row))?;
                let meter = observation
                    .readout
                    .meter(Reading { quantity, neuron: neuron as u32 }, measurement)
                    .ok()?;
                let Map::Times(factor) = meter.map else { return None };
                scale = meter.scale;
                (factor != 0.0).then(|| (meter.channel, factor.abs(), theory / factor))
            };
            let claims: Vec<_> = (0..index.names.len()).filter_map(claim).collect();
            // Only q and frequency are shares of time, and the long excursions of potentials skew their sum.
            let scale = if matches!(quantity, Quantity::Q | Quantity::Frequency) {
                scale
            } else {
                Scale::Positive { skew: 4.0 }
            };
            (claims.len() >= FEWEST_NEURONS).then_some(Self { measurement, quantity, scale, claims })
        })
    }

    /// The result of each comparison: a finding if it fails. Together they have the false-alarm `level`.
    pub(super) fn compare(&self, level: f64) -> Vec<Option<Finding>> {
        match self.scale {
            // The test of scattered errors is the less sensitive, so it gets more of the level.
            Scale::Share => vec![self.common_error(0.25 * level), self.scattered_error(0.75 * level)],
            _ => vec![self.common_error(level)],
        }
    }

    /// Tests the mean over the neurons.
    fn common_error(&self, level: f64) -> Option<Finding> {
        let count = self.claims.len();
        let terms: Vec<_> =
            self.claims.iter().map(|&(channel, factor, _)| (channel, factor / count as f64)).collect();
        let theory = self.claims.iter().map(|(_, factor, mean)| factor * mean).sum::<f64>() / count as f64;
        let estimate = self.measurement.late_combination(&terms);
        let deviation = estimate.deviation(theory, self.scale);
        (deviation > critical_value(level, estimate.freedom)).then(|| {
            let (low, high) = estimate.interval(self.scale);
            Finding {
                subject: format!("the mean {} of {count} neurons", self.quantity),
                theory: Some(theory),
                estimate: Some(estimate.mean),
                deviation: deviation.is_finite().then_some(deviation),
                bias: Some(Bias { size: theory - estimate.mean, low: theory - high, high: theory - low }),
            }
        })
    }

    /// Tests for errors of either sign, which cancel in the mean.
    fn scattered_error(&self, level: f64) -> Option<Finding> {
        let claims: Vec<_> = self.claims.iter().map(|&(channel, _, mean)| (channel, mean)).collect();
        let error = self.measurement.scattered_error(&claims)?;
        // The test has one side, and a critical value is for two.
        (error.deviation > critical_value(2.0 * level, usize::MAX)).then(|| Finding {
            subject: format!("the root-mean-square error of {} over {} neurons", self.quantity, claims.len()),
            theory: Some(0.0),
            estimate: Some(error.size),
            deviation: Some(error.deviation),
            bias: None,
        })
    }
}
