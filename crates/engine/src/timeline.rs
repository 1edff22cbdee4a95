//! Averages over a stretch in which the clock is known.
//!
//! The stretch is cut into equal strata, with one snapshot at a random moment in each. That is unbiased
//! for any path, even a periodic one. The queue engine needs the snapshots only for tails and pairs, as it
//! sees every change and integrates the potentials and excitations exactly.

use crate::{
    averages::Averages,
    probes::Probes,
    snapshots::{Cadence, Sampler},
};
use rand::RngExt;
use spikewalk_stats::Generator;

/// The most strata in a stretch, so that a position within one is still precise.
const MOST_STRATA: f64 = (1u64 << 40) as f64;

/// The queue engine's events between two snapshots, a few of which pay for the snapshot itself. Shares and tails
/// that have rows get one event each, as their precision rests on the snapshots. The watched tails and pairs only
/// serve the verdict's side checks, so on their own they make do with fewer snapshots.
pub(crate) fn events_per_snapshot(probes: &Probes) -> f64 {
    let per_detail = if probes.sampled() == 0 { 4 } else { 1 };
    (per_detail * probes.details() + probes.sampled() + 16) as f64
}

/// One stretch of a replica's time. All times are readings of the replica's clock.
pub(crate) struct Timeline<'a, 'b> {
    pub(crate) averages: &'a mut Averages<'b>,
    generator: &'a mut Generator,
    /// `None` if every change is noted.
    sampler: Option<Sampler<'a>>,
    /// Whether exact integrals are wanted.
    integrates: bool,
    /// When the stretch began and when it ends.
    start: f64,
    pub(crate) end: f64,
    /// The time up to which the exact integrals have been brought.
    covered: f64,
    strata: f64,
    /// The length of a stratum.
    width: f64,
    /// The strata that have had their snapshot, and when the next one is due.
    seen: f64,
    due: f64,
    /// The reading past which the clock must be set back.
    pub(crate) lap_end: f64,
    /// An event up to this time comes before the next snapshot, the end of the stretch and that of the lap.
    pub(crate) alarm: f64,
}

impl<'a, 'b> Timeline<'a, 'b> {
    /// A stretch from `start` to `end`, with about so many `snapshots`. With a `cadence`, all averages
    /// rest on them.
    pub(crate) fn new(
        averages: &'a mut Averages<'b>,
        generator: &'a mut Generator,
        [start, end, lap_end]: [f64; 3],
        snapshots: f64,
        cadence: Option<&'a Cadence>,
    ) -> Self {
        let strata = if averages.is_averaging() { snapshots.ceil().clamp(1.0, MOST_STRATA) } else { 0.0 };
        let (width, covered, due, alarm) = ((end - start) / strata, start, start, start);
        let sampler = cadence.map(|cadence| Sampler::new(cadence, (strata as u64).max(1), generator));
        let mut timeline = Self {
            averages,
            generator,
            integrates: strata > 0.0 && sampler.is_none(),
            sampler,
            start,
            end,
            covered,
            strata,
            width,
            seen: 0.0,
            due,
            lap_end,
            alarm,
        };
        timeline.plan(0.0);
        timeline
    }

    /// Notes a change of a potential.
    #[inline(always)]
    pub(crate) fn change(&mut self, neuron: usize, old: i64, new: i64, now: f64) {
        if self.integrates {
            self.averages.change(neuron, old, new, now - self.covered);
        }
    }

    /// Takes the snapshots that are due before `time`, up to which the `potentials` hold.
    pub(crate) fn pass(&mut self, time: f64, potentials: &[i64]) {
        let before = self.seen;
        if self.due < time {
            self.plan(((time - self.start) / self.width).floor().max(before + 1.0));
            if self.due < time {
                self.plan(self.seen + 1.0);
            }
            self.take(self.seen - before, potentials);
        }
    }

    fn take(&mut self, count: f64, potentials: &[i64]) {
        match &mut self.sampler {
            Some(sampler) => sampler.take(count as u64, self.averages, potentials),
            None => {
                self.averages.detailed_snapshot(potentials, count);
                self.averages.sample(potentials, count);
            }
        }
    }

    /// Picks the moment of the snapshot in the stratum after the first `seen`.
    fn plan(&mut self, seen: f64) {
        self.seen = seen.min(self.strata);
        self.due = match self.seen < self.strata {
            true => self.start + (self.seen + self.generator.random::<f64>()) * self.width,
            false => f64::INFINITY,
        };
        self.set_alarm();
    }

    fn set_alarm(&mut self) {
        self.alarm = self.due.min(self.end).min(self.lap_end);
    }

    /// Follows a clock that is set back by `shift` when it reads `now`.
    pub(crate) fn set_back(&mut self, now: f64, shift: f64, potentials: &[i64]) {
        self.cover(now, potentials);
        for time in [&mut self.start, &mut self.end, &mut self.covered, &mut self.due] {
            *time -= shift;
        }
        self.set_alarm();
    }

    /// Closes the stretch, to whose end the `potentials` hold.
    pub(crate) fn close(&mut self, potentials: &[i64]) {
        self.cover(self.end, potentials);
        if self.seen < self.strata {
            self.take(self.strata - self.seen, potentials);
        }
    }

    fn cover(&mut self, now: f64, potentials: &[i64]) {
        if self.integrates {
            self.averages.snapshot(potentials, now - self.covered);
        }
        self.covered = now;
    }
}
