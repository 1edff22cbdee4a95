//! From a simulator's channels to the quantities of neurons and the declared outputs.

use crate::{Mark, Tail};
use spikewalk_model::{Output, Reading};
use spikewalk_stats::{Estimate, Measurement, Scale, Trend, critical_value};

/// Estimates of a simulator's channels: long-run means, or means over replicas at one time.
pub(crate) trait Channels: Sync {
    fn estimate(&self, channel: usize) -> Estimate;

    /// A weighted sum of channels.
    fn combination(&self, terms: &[(usize, f64)]) -> Estimate;

    /// The degrees of freedom of every estimate.
    fn freedom(&self) -> usize;

    fn replicas(&self) -> usize;

    /// What a state variable did in the long run; `None` in a transient.
    fn trend(&self, variable: usize) -> Option<Trend>;

    /// The model time of the estimates; `None` for long-run means.
    fn time(&self) -> Option<f64> {
        None
    }

    /// Whether the run was long enough for its estimates to hold.
    fn settled(&self) -> bool;
}

impl Channels for Measurement {
    fn estimate(&self, channel: usize) -> Estimate {
        self.estimate(channel)
    }

    fn combination(&self, terms: &[(usize, f64)]) -> Estimate {
        self.combination(terms)
    }

    fn freedom(&self) -> usize {
        self.freedom()
    }

    fn replicas(&self) -> usize {
        self.replicas()
    }

    fn trend(&self, variable: usize) -> Option<Trend> {
        Some(self.trend(variable))
    }

    fn settled(&self) -> bool {
        self.settled()
    }
}

/// A monotone function from a channel's mean to a quantity.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Map {
    /// Multiplies by a constant.
    Times(f64),
    /// Turns a frequency f into the ratio f / (1 − f).
    Odds,
}

impl Map {
    fn apply(self, mean: f64) -> f64 {
        match self {
            Self::Times(factor) => factor * mean,
            Self::Odds => mean / (1.0 - mean),
        }
    }

    fn invert(self, value: f64) -> f64 {
        match self {
            Self::Times(factor) => value / factor,
            Self::Odds => value / (1.0 + value),
        }
    }
}

/// How one quantity is read off a channel.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Meter {
    pub(crate) channel: usize,
    pub(crate) scale: Scale,
    pub(crate) map: Map,
}

/// The simulated value of a row.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Measured {
    estimate: Estimate,
    scale: Scale,
    map: Map,
}

impl Measured {
    pub(crate) fn value(&self) -> f64 {
        self.map.apply(self.estimate.mean)
    }

    /// The standard error of the value, judged from its interval.
    pub(crate) fn error(&self) -> f64 {
        self.half_width() / critical_value(0.05, self.estimate.freedom)
    }

    /// What one more rare episode would have added to the channel's mean.
    pub(crate) fn episode(&self) -> f64 {
        self.estimate.episode
    }

    /// About how many episodes the value is the sum of.
    pub(crate) fn episodes(&self) -> f64 {
        self.estimate.mean / self.estimate.episode
    }

    /// The 95% interval. An end may be infinite.
    pub(crate) fn interval(&self) -> (f64, f64) {
        let (low, high) = self.estimate.interval(self.scale);
        let (low, high) = (self.map.apply(low), self.map.apply(high));
        (low.min(high), low.max(high))
    }

    pub(crate) fn half_width(&self) -> f64 {
        let (low, high) = self.interval();
        (high - low) / 2.0
    }

    /// The standard errors between the value and a claim.
    pub(crate) fn deviation(&self, claim: f64) -> f64 {
        // A value that the model fixes, such as a constant output, differs by rounding at most.
        let same = (claim - self.value()).abs() <= 1e-12 * claim.abs();
        if same { 0.0 } else { self.estimate.deviation(self.map.invert(claim), self.scale).min(f64::MAX) }
    }
}

/// One comparison beyond the rows.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Test {
    pub(crate) claim: Claim,
    pub(crate) theory: f64,
    pub(crate) estimate: f64,
    pub(crate) deviation: f64,
}

/// What a [`Test`] is of.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Claim {
    /// The share of time that a potential's magnitude is at least `level`.
    Tail { neuron: usize, level: u32 },
    /// The share of time that two neurons are both excited.
    Together(usize, usize),
}

/// A model's way of reading its quantities.
pub(crate) trait Readout: Send + Sync {
    /// The channel that a reading comes from in a transient.
    fn channel(&self, reading: Reading) -> usize;

    /// The meter of a reading, or why it has no value.
    fn meter(&self, reading: Reading, channels: &dyn Channels) -> Result<Meter, Mark>;

    /// Tests the claim that the potentials are independent, each geometric with the ratio `q` gives.
    fn product_law(&self, _q: &(dyn Fn(usize) -> f64 + Sync), _channels: &dyn Channels) -> Vec<Test> {
        Vec::new()
    }

    /// Some of the tails that the simulator watches, neuron by neuron.
    fn tails(&self, _channels: &dyn Channels) -> Vec<Tail> {
        Vec::new()
    }

    fn measure(&self, reading: Reading, channels: &dyn Channels) -> Result<Measured, Mark> {
        let Meter { channel, scale, map } = self.meter(reading, channels)?;
        Ok(Measured { estimate: channels.estimate(channel), scale, map })
    }

    /// A declared output, by the delta method: its error is that of its linear part, and what bends it.
    fn output(&self, output: &Output, channels: &dyn Channels) -> Result<Measured, Mark> {
        let parts = output.readings().into_iter().map(|reading| {
            Ok((reading, (self.meter(reading, channels)?.channel, self.measure(reading, channels)?)))
        });
        let parts: Vec<_> = parts.collect::<Result<_, Mark>>()?;
        let values: std::collections::HashMap<_, _> =
            parts.iter().map(|(at, part)| (*at, part.1.value())).collect();
        let value = output.value(|reading| Some(values[&reading])).ok_or(Mark::Undefined)?;

        let (mut terms, mut bend, mut variance, mut lopsided) = (Vec::new(), 0.0, 0.0, 0.0);
        for (moved, (channel, part)) in &parts {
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
                terms.push((*channel, slope));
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
        let linear = channels.combination(&terms);
        let estimate = Estimate {
            mean: value,
            error: linear.error * stretch + bend / critical_value(0.05, linear.freedom),
            ..linear
        };
        Ok(Measured { estimate, scale: Scale::Linear, map: Map::Times(1.0) })
    }
}
