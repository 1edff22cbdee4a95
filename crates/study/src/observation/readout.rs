//! From a simulator's channels to the quantities of neurons.

use crate::{Mark, Tail};
use spikewalk_model::{Output, Reading};
use spikewalk_stats::{Estimate, Measurement, Scale, Trend, Twins, critical_value};

/// Estimates of a simulator's channels: long-run means, or means over replicas at one time.
pub(crate) trait Channels: Sync {
    fn estimate(&self, channel: usize) -> Estimate;

    /// A weighted sum of channels.
    fn combination(&self, terms: &[(usize, f64)]) -> Estimate;

    /// The same for the channels of a pair. See [`Measurement::difference`].
    ///
    /// In a transient, designs that seldom part may not have done so in any replica. The error allows for three
    /// such replicas, as many as a sample without any leaves plausible. An episode is half of one.
    fn difference(&self, terms: &[(usize, f64)], _twins: &[(Twins, f64)]) -> Estimate {
        let sum = self.combination(terms);
        Estimate { error: sum.error.hypot(3.0 * sum.episode), ..sum }
    }

    /// The degrees of freedom of every estimate.
    fn freedom(&self) -> usize;

    fn replicas(&self) -> usize;

    /// What a state variable did in the long run; `None` in a transient.
    fn trend(&self, variable: usize) -> Option<Trend>;

    /// The meter of a set's reading, if its members were summed during the run into a channel of its own.
    fn summed(&self, _reading: Reading) -> Option<Meter> {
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

    fn difference(&self, terms: &[(usize, f64)], twins: &[(Twins, f64)]) -> Estimate {
        self.difference(terms, twins)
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
    /// The derivative at a mean.
    pub(super) fn slope(self, mean: f64) -> f64 {
        match self {
            Self::Times(factor) => factor,
            Self::Odds => (1.0 - mean).powi(-2),
        }
    }

    pub(super) fn apply(self, mean: f64) -> f64 {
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
    pub(super) estimate: Estimate,
    pub(super) scale: Scale,
    pub(super) map: Map,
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

/// The rows of a comparison, which come from the channels of two designs.
pub(crate) trait Contrast {
    fn reading(&self, reading: Reading, pair: &dyn Channels) -> Result<Measured, Mark>;

    fn output(&self, output: &Output, pair: &dyn Channels) -> Result<Measured, Mark>;

    /// The larger magnitude that a reading has in either design. A relative precision is a share of that.
    fn size(&self, reading: Reading, pair: &dyn Channels) -> Result<f64, Mark>;
}

/// A model's way of reading its quantities.
pub(crate) trait Readout: Send + Sync {
    /// The channel that a reading comes from in a transient.
    fn channel(&self, reading: Reading) -> usize;

    /// The meter of a reading that is no [aggregate](spikewalk_model::Sets::aggregate), or why it has no value.
    /// That of `loss` gives the lost units per unit of time, which a [`Reader`](super::Reader) turns into a share.
    fn meter(&self, reading: Reading, channels: &dyn Channels) -> Result<Meter, Mark>;

    /// What gives the rows in place of the meters, if this is the readout of a comparison.
    fn contrast(&self) -> Option<&dyn Contrast> {
        None
    }

    /// The readings that the precision of q says nothing about, and that must reach a relative one instead.
    fn to_resolve(&self) -> &[Reading] {
        &[]
    }

    /// Tests the claim that the potentials are independent, each geometric with the ratio that `q` gives for
    /// its neuron or group. Where that is NaN, nothing is claimed.
    fn product_law(&self, _q: &(dyn Fn(usize) -> f64 + Sync), _channels: &dyn Channels) -> Vec<Test> {
        Vec::new()
    }

    /// Some of the tails that the simulator watches, neuron by neuron.
    fn tails(&self, _channels: &dyn Channels) -> Vec<Tail> {
        Vec::new()
    }
}
