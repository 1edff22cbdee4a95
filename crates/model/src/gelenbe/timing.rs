//! When things happen: interval distributions, the timing of a clock, replayed arrivals and delays.

use super::rates::{Schedule, Sine, Switching};
use crate::number::Shortest;
use std::sync::Arc;

/// The distribution of a positive interval, scaled to a mean of 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    /// Memoryless.
    Exponential,
    /// Always 1.
    Fixed,
    /// Uniform on 1 ± `spread`, with `spread` from 0 to 1.
    Uniform {
        /// The half-width as a share of the mean.
        spread: f64,
    },
    /// Gamma; a whole `shape` is an Erlang distribution.
    Gamma {
        /// The shape parameter; the variance is its reciprocal.
        shape: f64,
    },
    /// The exponential of a normal variable.
    Lognormal {
        /// The standard deviation of the logarithm.
        sigma: f64,
    },
    /// Weibull.
    Weibull {
        /// The shape parameter; 1 is exponential.
        shape: f64,
    },
}

impl Shape {
    /// About how many intervals must be drawn before the rare long ones, which make up most of the
    /// variance, have been seen. For an interval S it is E S⁴ / (E S²)², or a little more.
    pub fn rarity(self) -> f64 {
        match self {
            Self::Exponential => 6.0,
            Self::Fixed | Self::Uniform { .. } => 2.0,
            Self::Gamma { shape } => (shape + 2.0) * (shape + 3.0) / (shape * (shape + 1.0)),
            Self::Lognormal { sigma } => (4.0 * sigma * sigma).exp(),
            Self::Weibull { shape } => 16f64.powf(shape.recip()),
        }
    }

    /// Checks that the shape's parameter is within its limits. Beyond them, most intervals would be so
    /// short that adding one to the time would leave the time unchanged in floating point.
    ///
    /// # Errors
    /// The remedy for a parameter outside its limits.
    #[inline]
    pub fn check(self) -> Result<(), String> {
        let (name, value, least, most) = match self {
            Self::Exponential | Self::Fixed => return Ok(()),
            Self::Uniform { spread } => ("a uniform spread", spread, 0.0, 1.0),
            Self::Gamma { shape } => ("a gamma shape", shape, 0.01, 1e9),
            Self::Lognormal { sigma } => ("a lognormal sigma", sigma, 0.0, 3.0),
            Self::Weibull { shape } => ("a Weibull shape", shape, 0.2, 1e3),
        };
        if (least..=most).contains(&value) {
            Ok(())
        } else {
            Err(format!("{name} must be from {least} to {most}, not {}", Shortest(value)))
        }
    }
}

/// How the events of one clock are spread in time.
#[derive(Debug, Clone, PartialEq, Default)]
pub enum Timing {
    /// A Poisson process at the neuron's rate for this clock.
    #[default]
    Poisson,
    /// Independent intervals of this shape, whose mean is the reciprocal of that rate.
    Renewal(Shape),
    /// A Poisson process whose rate follows a schedule.
    Varying(Arc<Schedule>),
    /// Outside arrivals at exactly these times, in order, and none after them.
    Replay(Arc<[f64]>),
    /// A Poisson process whose rate follows a sine.
    Sine(Sine),
    /// A Poisson process whose rate switches at random times.
    Switching(Arc<Switching>),
}

impl Timing {
    /// Whether this is a Poisson process of constant rate.
    pub fn is_poisson(&self) -> bool {
        match self {
            Self::Poisson => true,
            Self::Renewal(shape) => *shape == Shape::Exponential,
            Self::Varying(_) | Self::Replay(_) | Self::Sine(_) | Self::Switching(_) => false,
        }
    }

    /// Whether the intervals are independent, and not exponential.
    pub fn is_renewal(&self) -> bool {
        matches!(self, Self::Renewal(shape) if *shape != Shape::Exponential)
    }

    /// Whether this is a Poisson process whose rate varies, in whichever way.
    pub fn varies(&self) -> bool {
        match self {
            Self::Varying(_) | Self::Sine(_) | Self::Switching(_) => true,
            Self::Poisson | Self::Renewal(_) | Self::Replay(_) => false,
        }
    }

    /// The lowest and the highest rate of a clock whose rate [varies](Self::varies).
    pub fn range(&self) -> Option<(f64, f64)> {
        let widen = |(low, high): (f64, f64), rate: f64| (low.min(rate), high.max(rate));
        let none = (f64::INFINITY, 0.0);
        match self {
            Self::Varying(schedule) => Some(schedule.steps.iter().map(|step| step.1).fold(none, widen)),
            Self::Switching(switching) => {
                Some(switching.phases.iter().map(|phase| phase.rate).fold(none, widen))
            }
            Self::Sine(sine) => Some((sine.mean - sine.amplitude, sine.mean + sine.amplitude)),
            Self::Poisson | Self::Renewal(_) | Self::Replay(_) => None,
        }
    }

    /// The rate at a time, if it varies and the time alone decides it.
    pub fn rate_at(&self, time: f64) -> Option<f64> {
        match self {
            Self::Varying(schedule) => Some(schedule.rate_at(time)),
            Self::Sine(sine) => Some(sine.rate_at(time)),
            Self::Poisson | Self::Renewal(_) | Self::Replay(_) | Self::Switching(_) => None,
        }
    }

    /// The period of a rate that repeats exactly.
    pub fn period(&self) -> Option<f64> {
        match self {
            Self::Varying(schedule) => schedule.period,
            Self::Sine(sine) => Some(sine.period),
            Self::Poisson | Self::Renewal(_) | Self::Replay(_) | Self::Switching(_) => None,
        }
    }

    /// Whether a clock with this long-run rate can tick at any time at all.
    pub fn ever_ticks(&self, rate: f64) -> bool {
        match self {
            Self::Replay(times) => !times.is_empty(),
            _ => self.range().map_or(rate, |(_, highest)| highest) > 0.0,
        }
    }

    /// The time from which the clock behaves the same for ever; `None` if it is periodic or replayed.
    pub fn steady_from(&self) -> Option<f64> {
        match self {
            Self::Poisson | Self::Renewal(_) | Self::Switching(_) => Some(0.0),
            Self::Varying(schedule) if schedule.period.is_none() => schedule.steps.last().map(|step| step.0),
            Self::Varying(_) | Self::Replay(_) | Self::Sine(_) => None,
        }
    }

    /// Checks the timing, and returns the long-run rate of a clock that states `rate`.
    pub(super) fn long_run_rate(&self, rate: f64) -> Result<f64, String> {
        match self {
            Self::Poisson => Ok(rate),
            Self::Renewal(shape) => shape.check().map(|()| rate),
            Self::Varying(schedule) => schedule.check().map(|()| schedule.long_run_rate()),
            Self::Sine(sine) => sine.check().map(|()| sine.mean),
            Self::Switching(switching) => switching.check().map(|()| switching.long_run_rate()),
            Self::Replay(times) if times.iter().all(|t| (0.0..f64::MAX).contains(t)) && times.is_sorted() => {
                Ok(0.0)
            }
            Self::Replay(_) => Err("replayed times must be in order, and none may be negative".into()),
        }
    }
}

/// The time that a spike takes along a synapse. Spikes travel independently, and may overtake.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Delay {
    /// The mean, in units of model time.
    pub mean: f64,
    /// The distribution about it.
    pub shape: Shape,
}

impl Delay {
    /// Instant delivery.
    pub const NONE: Self = Self { mean: 0.0, shape: Shape::Fixed };

    /// A delay that is always this long.
    pub fn fixed(time: f64) -> Self {
        Self { mean: time, shape: Shape::Fixed }
    }

    /// An exponential delay with this mean.
    pub fn exponential(mean: f64) -> Self {
        Self { mean, shape: Shape::Exponential }
    }
}
