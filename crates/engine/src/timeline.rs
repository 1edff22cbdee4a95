//! Observation for the engines that know the time of every event.
//!
//! Potentials and excitations are integrated exactly. For tails and pairs, the stretch is cut into
//! equal strata, and the net is looked at once in each, at a random moment. That is unbiased for
//! any path, even a periodic one.

use crate::{observer::Observer, outside, probes::Probes};
use rand::{RngExt, SeedableRng};
use spikewalk_model::gelenbe::Network;
use spikewalk_stats::Generator;

/// Events between two looks, for each tail or pair that a look visits.
const EVENTS_PER_DETAIL: f64 = 1.0;
/// The most strata in a stretch, so that a position within one is still precise.
const MOST_STRATA: f64 = (1u64 << 40) as f64;
/// A clock may read this many of the net's shortest mean intervals before it is set back. That
/// leaves 16 bits to resolve such an interval.
const REACH: f64 = (1u64 << 36) as f64;

/// The time scales of a net.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Scales {
    /// The events that should pass between two looks.
    events_per_look: f64,
    /// The events per unit of time that the inputs and the initial state bring about directly.
    least_flow: f64,
    /// The clock reading past which the shortest intervals lose precision.
    pub(crate) reach: f64,
}

impl Scales {
    pub(crate) fn new(net: &Network, probes: &Probes) -> Self {
        let (mut least_flow, mut fastest) = (0.0, 0.0f64);
        for stream in outside::streams(net) {
            let peak = outside::peak_rate(stream.rate, stream.timing);
            least_flow += if stream.rate > 0.0 { stream.rate } else { peak };
            fastest = fastest.max(peak);
        }
        for neuron in net.neurons() {
            least_flow += if neuron.initial > 0 { neuron.rate } else { 0.0 };
            fastest = fastest.max(outside::peak_rate(neuron.rate, &neuron.features().firing));
        }
        let events_per_look = EVENTS_PER_DETAIL * (probes.details() + 16) as f64;
        Self { events_per_look, least_flow, reach: REACH / fastest }
    }

    /// The longest time between two looks. It is 0 if nothing ever happens, since one look then sees all.
    pub(crate) fn longest_gap(&self) -> f64 {
        if self.least_flow > 0.0 { self.events_per_look / self.least_flow } else { 0.0 }
    }
}

/// What a replica remembers in order to time its looks.
pub(crate) struct Looks {
    scales: Scales,
    /// A stream apart, so that how a run is cut into stretches does not change its path.
    generator: Generator,
    elapsed: f64,
}

impl Looks {
    pub(crate) fn new(scales: Scales, generator: &mut Generator) -> Self {
        Self { scales, generator: Generator::from_rng(generator), elapsed: 0.0 }
    }
}

/// One stretch of a replica's time. All times are readings of the replica's clock.
pub(crate) struct Timeline<'a, 'b> {
    pub(crate) observer: &'a mut Observer<'b>,
    generator: &'a mut Generator,
    /// When the stretch began and when it ends.
    start: f64,
    pub(crate) end: f64,
    /// When the integrals were last brought up to date.
    settled: f64,
    strata: f64,
    /// The length of a stratum.
    width: f64,
    /// The strata looked at so far, and when the next look is due.
    seen: f64,
    due: f64,
    reach: f64,
    /// Up to this time an event needs no call to [`Self::pass`], and is within the stretch and the reach.
    pub(crate) alarm: f64,
}

impl<'a, 'b> Timeline<'a, 'b> {
    /// A stretch of `time` from `now`, in a replica that has seen so many `events`.
    pub(crate) fn new(
        observer: &'a mut Observer<'b>,
        looks: &'a mut Looks,
        events: u64,
        now: f64,
        time: f64,
    ) -> Self {
        let Looks { scales, generator, elapsed } = looks;
        let flow = scales.least_flow.max(if *elapsed > 0.0 { events as f64 / *elapsed } else { 0.0 });
        *elapsed += time;
        let wanted = (time * flow / scales.events_per_look).ceil().clamp(1.0, MOST_STRATA);
        let strata = if observer.is_averaging() { wanted } else { 0.0 };
        let mut timeline = Self {
            observer,
            generator,
            start: now,
            end: now + time,
            settled: now,
            strata,
            width: time / wanted,
            seen: 0.0,
            due: now,
            reach: scales.reach,
            alarm: now,
        };
        timeline.plan(0.0);
        timeline
    }

    /// Notes a change of a potential.
    #[inline(always)]
    pub(crate) fn change(&mut self, neuron: usize, old: i64, new: i64, now: f64) {
        self.observer.change(neuron, old, new, now - self.settled);
    }

    /// Takes the looks that are due before `time`, up to which the `potentials` hold.
    pub(crate) fn pass(&mut self, time: f64, potentials: &[i64]) {
        let before = self.seen;
        if self.due < time {
            self.plan(((time - self.start) / self.width).floor().max(before + 1.0));
            if self.due < time {
                self.plan(self.seen + 1.0);
            }
            self.observer.look_closely(potentials, self.seen - before);
        }
    }

    /// Picks the moment of the look in the stratum after the first `seen`.
    fn plan(&mut self, seen: f64) {
        self.seen = seen.min(self.strata);
        let moment = self.start + (self.seen + self.generator.random::<f64>()) * self.width;
        self.due = if self.seen < self.strata { moment } else { f64::INFINITY };
        self.set_alarm();
    }

    fn set_alarm(&mut self) {
        self.alarm = self.due.min(self.end).min(self.reach);
    }

    /// Whether the clock must be set back before an event at this time.
    pub(crate) fn is_out_of_reach(&self, time: f64) -> bool {
        time > self.reach
    }

    /// Follows a clock that is set back by `shift` when it reads `now`.
    pub(crate) fn set_back(&mut self, now: f64, shift: f64, potentials: &[i64]) {
        self.settle(now, potentials);
        for time in [&mut self.start, &mut self.end, &mut self.settled, &mut self.due] {
            *time -= shift;
        }
        self.set_alarm();
    }

    /// Closes the stretch, to whose end the `potentials` hold, and returns the time of that end.
    pub(crate) fn close(mut self, potentials: &[i64]) -> f64 {
        self.settle(self.end, potentials);
        if self.seen < self.strata {
            self.observer.look_closely(potentials, self.strata - self.seen);
        }
        self.end
    }

    fn settle(&mut self, now: f64, potentials: &[i64]) {
        if self.observer.is_averaging() {
            self.observer.look(potentials, now - self.settled);
        }
        self.settled = now;
    }
}
