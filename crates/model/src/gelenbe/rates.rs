//! Rates that vary: by a schedule, along a sine, or by switching at random.

use super::limits::{MAX_RATE, MIN_RATE, check_rate};
use crate::number::Shortest;
use std::f64::consts::TAU;

/// A rate that is constant between given times.
#[derive(Debug, Clone, PartialEq)]
pub struct Schedule {
    /// Each step's start and rate. The first starts at 0, and the starts rise.
    pub steps: Vec<(f64, f64)>,
    /// The steps repeat with this period, which is past the last start. Without one the last rate stays.
    pub period: Option<f64>,
}

impl Schedule {
    /// The mean rate in the long run.
    pub fn long_run_rate(&self) -> f64 {
        let Some(period) = self.period else { return self.steps.last().map_or(0.0, |step| step.1) };
        let ends = self.steps.iter().skip(1).map(|step| step.0).chain([period]);
        self.steps.iter().zip(ends).map(|(&(start, rate), end)| rate * (end - start)).sum::<f64>() / period
    }

    /// The rate at a time from 0 on.
    pub fn rate_at(&self, time: f64) -> f64 {
        let time = self.period.map_or(time, |period| time % period);
        self.steps[self.steps.partition_point(|step| step.0 <= time).saturating_sub(1)].1
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let starts = || self.steps.iter().map(|step| step.0).chain(self.period);
        if self.steps.first().is_none_or(|step| step.0 != 0.0) {
            Err("the first step of a schedule must start at time 0".into())
        } else if !starts().all(f64::is_finite) || !starts().is_sorted_by(|a, b| a < b) {
            Err("the times of a schedule must rise, and its period must come after the last".into())
        } else {
            self.steps.iter().try_for_each(|step| check_rate(step.1))
        }
    }
}

/// The rate `mean + amplitude·sin(2π·time/period)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sine {
    /// The rate at time 0, and in the long run.
    pub mean: f64,
    /// How far the rate swings either way; from 0 to `mean`.
    pub amplitude: f64,
    /// The length of one cycle, in units of model time.
    pub period: f64,
}

impl Sine {
    /// The rate at a time.
    pub fn rate_at(&self, time: f64) -> f64 {
        self.mean + self.amplitude * (TAU * (time / self.period).fract()).sin()
    }

    pub(super) fn check(&self) -> Result<(), String> {
        check_rate(self.mean)?;
        if !(0.0..=self.mean).contains(&self.amplitude) {
            return Err(format!(
                "a rate cannot be negative, so the amplitude of a sine must be from 0 to its mean of {}, not {}",
                Shortest(self.mean),
                Shortest(self.amplitude)
            ));
        }
        check_duration("the period of a sine", self.period)
    }
}

/// One phase of a [`Switching`] rate.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Phase {
    /// The mean of the exponential time for which the phase lasts.
    pub duration: f64,
    /// The rate meanwhile.
    pub rate: f64,
}

/// A rate that goes round its phases, from the first: a Markov-modulated Poisson process. Each clock of each
/// neuron has a phase of its own, which moves on whether or not the neuron is excited. The servers of one
/// neuron share theirs.
#[derive(Debug, Clone, PartialEq)]
pub struct Switching {
    /// At least two.
    pub phases: Vec<Phase>,
}

impl Switching {
    /// The mean time of one round through the phases.
    pub fn cycle(&self) -> f64 {
        self.phases.iter().map(|phase| phase.duration).sum()
    }

    /// The mean rate in the long run.
    pub fn long_run_rate(&self) -> f64 {
        self.phases.iter().map(|phase| phase.duration * phase.rate).sum::<f64>() / self.cycle()
    }

    pub(super) fn check(&self) -> Result<(), String> {
        if self.phases.len() < 2 {
            return Err("a switching rate needs at least two phases, as in `switching(10: 0.2, 2: 3)`".into());
        }
        self.phases.iter().try_for_each(|phase| {
            check_duration("the mean time of a phase", phase.duration)?;
            check_rate(phase.rate)
        })
    }
}

/// Checks a time whose reciprocal serves as a rate. The error is the remedy.
fn check_duration(what: &str, time: f64) -> Result<(), String> {
    if (MIN_RATE..=MAX_RATE).contains(&time) {
        Ok(())
    } else {
        Err(format!("{what} must be from {MIN_RATE:e} to {MAX_RATE:e}, not {}", Shortest(time)))
    }
}
