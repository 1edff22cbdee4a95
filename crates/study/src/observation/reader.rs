//! The simulated value of a row: a quantity of a neuron or of a set of neurons, or a declared output.

use super::readout::{Channels, Map, Measured, Meter, Readout};
use crate::{Mark, Quantity};
use spikewalk_model::{Output, Reading, Sets};
use spikewalk_stats::{Estimate, Scale, critical_value};

/// With fewer episodes of loss than this, the spread of the batches understates their variance.
const FEW_EPISODES: f64 = 30.0;

/// Reads the rows of one instant off its channels.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub(crate) readout: &'a dyn Readout,
    pub(crate) sets: &'a Sets,
    pub(crate) channels: &'a dyn Channels,
}

/// A measured value with its linear part.
struct Linearized {
    measured: Measured,
    /// Each channel that the mean of the estimate depends on, with the derivative by it.
    terms: Vec<(usize, f64)>,
}

/// The value of a row, as a linear function of the channels' means near those that were measured.
pub(super) struct Expansion {
    pub(super) value: f64,
    /// Each channel that it depends on, with the derivative by it.
    pub(super) terms: Vec<(usize, f64)>,
    /// What its curvature adds to the standard error.
    pub(super) bend: f64,
    /// The factor by which lopsided intervals of its parts widen its own.
    pub(super) stretch: f64,
}

impl Reader<'_> {
    /// The value of a reading, or why it has none.
    pub(crate) fn measure(&self, reading: Reading) -> Result<Measured, Mark> {
        if let Some(contrast) = self.readout.contrast() {
            return contrast.reading(reading, self.channels);
        }
        if reading.quantity == Quantity::Loss || self.sets.aggregate(reading).is_some() {
            return Ok(self.linearize(reading)?.measured);
        }
        Ok(self.read(self.readout.meter(reading, self.channels)?))
    }

    pub(super) fn expand(&self, reading: Reading) -> Result<Expansion, Mark> {
        let Linearized { measured, mut terms } = self.linearize(reading)?;
        terms.iter_mut().for_each(|term| term.1 *= measured.map.slope(measured.estimate.mean));
        Ok(Expansion { value: measured.value(), terms, bend: 0.0, stretch: 1.0 })
    }

    fn read(&self, Meter { channel, scale, map }: Meter) -> Measured {
        Measured { estimate: self.channels.estimate(channel), scale, map }
    }

    fn linearize(&self, reading: Reading) -> Result<Linearized, Mark> {
        if let Some(meter) = self.channels.summed(reading) {
            let mut measured = self.read(meter);
            if meter.scale == Scale::Share {
                // Rounding can take the mean of many ones past 1.
                measured.estimate.mean = measured.estimate.mean.min(1.0);
            }
            return Ok(Linearized { measured, terms: vec![(meter.channel, 1.0)] });
        }
        let own = [reading.neuron];
        match (reading.quantity, self.sets.aggregate(reading)) {
            (Quantity::Loss, aggregate) => self.loss(aggregate.map_or(&own, |set| set.members)),
            (quantity, Some(set)) => self.sum(quantity, set.members, set.weight),
            (_, None) => {
                let meter = self.readout.meter(reading, self.channels)?;
                Ok(Linearized { measured: self.read(meter), terms: vec![(meter.channel, 1.0)] })
            }
        }
    }

    /// `weight` times the sum of the meters of some neurons.
    fn sum(&self, quantity: Quantity, members: &[u32], weight: f64) -> Result<Linearized, Mark> {
        let (mut terms, mut total, mut magnitude, mut skew) = (Vec::new(), 0.0, 0.0, 0.0);
        for &neuron in members {
            let meter = self.readout.meter(Reading { quantity, neuron }, self.channels)?;
            let mean = self.channels.estimate(meter.channel).mean;
            terms.push((meter.channel, weight * meter.map.slope(mean)));
            total += weight * meter.map.apply(mean);
            magnitude += weight * meter.map.apply(mean).abs();
            if let Scale::Positive { skew: own } = meter.scale {
                skew = own.max(skew);
            }
        }
        // The scales are made for numbers from 0 upward, so a sum of negative potentials is turned round.
        let sign = if terms.iter().all(|term| term.1 <= 0.0) { -1.0 } else { 1.0 };
        terms.iter_mut().for_each(|term| term.1 *= sign);
        let (mean, scale) = match quantity {
            Quantity::Q | Quantity::Frequency => (total.min(1.0), Scale::Share),
            _ if terms.iter().any(|term| term.1 < 0.0) => (total, Scale::Linear),
            _ => (magnitude, Scale::Positive { skew }),
        };
        let estimate = Estimate { mean, ..self.channels.combination(&terms) };
        Ok(Linearized { measured: Measured { estimate, scale, map: Map::Times(sign) }, terms })
    }

    /// The lost units L of some neurons over their arriving ones A. The two rise and fall together, so the
    /// error of the ratio R is that of (L − R·A)/A: the classical ratio estimator.
    fn loss(&self, members: &[u32]) -> Result<Linearized, Mark> {
        let lost = self.sum(Quantity::Loss, members, 1.0)?;
        if lost.terms.iter().all(|term| term.1 == 0.0) {
            // None of them has a capacity, so the share is 0 however many units arrive.
            return Ok(lost);
        }
        let arrived = self.sum(Quantity::ArrivalRate, members, 1.0)?;
        let (alone, arrivals) = (lost.measured.estimate, arrived.measured.value());
        if arrivals == 0.0 {
            return Err(Mark::Undefined);
        }
        let ratio = (alone.mean / arrivals).min(1.0);
        let scaled = |terms: Vec<(usize, f64)>, by: f64| terms.into_iter().map(move |(at, w)| (at, w * by));
        let is_rare = lost.measured.episodes() < FEW_EPISODES;
        let terms: Vec<_> =
            scaled(lost.terms, arrivals.recip()).chain(scaled(arrived.terms, -ratio / arrivals)).collect();
        let linear = self.channels.combination(&terms);
        let error = linear.error.max(if is_rare { alone.error / arrivals } else { 0.0 });
        let scale = if ratio > 0.5 { Scale::Share } else { lost.measured.scale };
        let estimate = Estimate { mean: ratio, error, ..linear };
        Ok(Linearized { measured: Measured { estimate, scale, map: Map::Times(1.0) }, terms })
    }

    /// A declared output, by the delta method: its error is that of its linear part, and what bends it.
    pub(crate) fn output(&self, output: &Output) -> Result<Measured, Mark> {
        if let Some(contrast) = self.readout.contrast() {
            return contrast.output(output, self.channels);
        }
        let Expansion { value, terms, bend, stretch } = self.expand_output(output)?;
        let linear = self.channels.combination(&terms);
        let estimate = Estimate { mean: value, error: linear.error * stretch + bend, ..linear };
        Ok(Measured { estimate, scale: Scale::Linear, map: Map::Times(1.0) })
    }

    pub(super) fn expand_output(&self, output: &Output) -> Result<Expansion, Mark> {
        let parts = output.readings().into_iter().map(|reading| Ok((reading, self.linearize(reading)?)));
        let parts: Vec<_> = parts.collect::<Result<_, Mark>>()?;
        let values: std::collections::HashMap<_, _> =
            parts.iter().map(|(at, part)| (*at, part.measured.value())).collect();
        let value = output.value(|reading| Some(values[&reading])).ok_or(Mark::Undefined)?;

        let (mut terms, mut bend, mut variance, mut lopsided) = (Vec::new(), 0.0, 0.0, 0.0);
        for (moved, Linearized { measured: part, terms: own }) in &parts {
            // A secant over the reading's interval also serves at a kink, and at the edge of a domain.
            let Estimate { mean, error, .. } = part.estimate;
            let at = |x: f64| {
                let read =
                    |reading: &Reading| if reading == moved { part.map.apply(x) } else { values[reading] };
                Some((x, output.formula.evaluate(&read)))
                    .filter(|end| !end.1.is_nan())
                    .unwrap_or((mean, value))
            };
            let (low, high) = part.estimate.interval(part.scale);
            let ((x0, y0), (x1, y1)) = (at(low), at(high));
            let slope = if x1 > x0 { (y1 - y0) / (x1 - x0) } else { 0.0 };
            if slope.is_finite() {
                terms.extend(own.iter().map(|&(channel, weight)| (channel, slope * weight)));
                // The gap between the secant and the curve is negligible, except near a kink or a pole.
                bend += (y0 + slope * (mean - x0) - value).abs();
                // A reading of few episodes has a lopsided interval, which the output's must contain. Skew adds
                // up as third moments do, so that of a sum of many readings is small.
                let excess = (high - mean).max(mean - low) / part.estimate.half_width().max(error) - 1.0;
                variance += (slope * error).powi(2);
                lopsided += excess.max(0.0) * (slope * error).abs().powi(3);
            } else {
                bend = f64::INFINITY;
            }
        }
        let stretch = 1.0 + (lopsided / variance.powf(1.5)).max(0.0);
        Ok(Expansion { value, terms, bend: bend / critical_value(0.05, self.channels.freedom()), stretch })
    }
}
