//! The rate of a clock without memory, in one of the two nets.

use crate::outside::peak_rate;
use spikewalk_model::gelenbe::{Schedule, Switching, Timing};
use std::sync::Arc;

/// A rate per unit of model time. One that goes through phases needs the number of the phase that it is in, which
/// counts up from 0 without going round.
#[derive(Debug, Clone)]
pub(super) enum Rate {
    Constant(f64),
    /// It follows the time so quickly that its clock best ticks at the peak rate.
    Thinned {
        timing: Timing,
        peak: f64,
    },
    /// Each step is a phase.
    Scheduled(Arc<Schedule>),
    Switching(Arc<Switching>),
}

impl Rate {
    pub(super) const NONE: Self = Self::Constant(0.0);

    /// `None` for a clock that has a memory, or replays given times.
    pub(super) fn of(rate: f64, timing: &Timing) -> Option<Self> {
        let peak = peak_rate(rate, timing);
        let thinned = || Some(Self::Thinned { timing: timing.clone(), peak });
        match timing {
            _ if timing.is_poisson() || !timing.ever_ticks(rate) => Some(Self::Constant(peak)),
            Timing::Poisson | Timing::Renewal(_) | Timing::Replay(_) => None,
            Timing::Sine(_) => thinned(),
            Timing::Varying(it) if it.period.is_some_and(|time| peak * time < it.steps.len() as f64) => {
                thinned()
            }
            Timing::Varying(schedule) => Some(Self::Scheduled(schedule.clone())),
            Timing::Switching(switching) => Some(Self::Switching(switching.clone())),
        }
    }

    pub(super) fn is_constant(&self) -> bool {
        matches!(self, Self::Constant(_))
    }

    /// The highest rate during a phase.
    #[inline(always)]
    pub(super) fn bound(&self, phase: usize) -> f64 {
        match self {
            Self::Constant(rate) | Self::Thinned { peak: rate, .. } => *rate,
            Self::Scheduled(schedule) => schedule.steps[phase % schedule.steps.len()].1,
            Self::Switching(switching) => switching.phases[phase % switching.phases.len()].rate,
        }
    }

    /// The rate at a model time, which lies in this phase.
    #[inline(always)]
    pub(super) fn at(&self, phase: usize, time: impl FnOnce() -> f64) -> f64 {
        match self {
            Self::Thinned { timing, peak } => timing.rate_at(time()).unwrap_or(*peak),
            _ => self.bound(phase),
        }
    }

    /// The model time at which a phase of a schedule ends, if it does.
    pub(super) fn end_of_step(&self, phase: usize) -> Option<f64> {
        let Self::Scheduled(schedule) = self else { return None };
        let (cycles, step) = ((phase + 1) / schedule.steps.len(), (phase + 1) % schedule.steps.len());
        let start = if cycles == 0 { 0.0 } else { cycles as f64 * schedule.period? };
        Some(start + schedule.steps[step].0)
    }

    /// For a rate that switches, the place of a phase in its round, and the rate at which that phase ends.
    pub(super) fn switch(&self, phase: usize) -> Option<(usize, f64)> {
        let Self::Switching(switching) = self else { return None };
        let place = phase % switching.phases.len();
        Some((place, switching.phases[place].duration.recip()))
    }
}
