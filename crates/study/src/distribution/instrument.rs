//! Turns the events of each replica into the channels of histograms.

use super::followed::Followed;
use super::joint::States;
use super::units::{End, Span, Units};
use crate::Error;
use spikewalk_engine::{Cause, Event, Instrument, Recorder, Replica};
use spikewalk_model::gelenbe::Network;
use spikewalk_stats::{Collector, Histogram, Seed};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

/// Times are counted in this share of the mean time between the neuron's own events.
const TIME_UNIT: f64 = 1e-7;
/// The stage of the seed that picks among equally likely units.
const PICKS: u64 = u64::MAX;

/// What a followed neuron has a histogram of, in the order of its channels. The last four are measured on request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Series {
    Potential,
    Interval,
    Sojourn,
    SojournFired,
    Response,
    ResponseFired,
}

impl Series {
    /// The series of all units, and of those that end by firing.
    pub(super) fn of(span: Span) -> [Self; 2] {
        match span {
            Span::Sojourn => [Self::Sojourn, Self::SojournFired],
            Span::Response => [Self::Response, Self::ResponseFired],
        }
    }

    /// The word in the `quantity` column.
    pub(super) fn name(self) -> &'static str {
        ["potential", "interval", "sojourn", "sojourn_fired", "response", "response_fired"][self as usize]
    }
}

/// The histograms of the followed neurons and populations. Their channels come first, then two counts of lost
/// units for each of those, and then the states of the joint law.
pub(super) struct Histograms<'n> {
    pub(super) net: &'n Network,
    pub(super) followed: Vec<Followed<'n>>,
    /// For each neuron of the net, its number among all the members of those.
    numbers: Vec<Option<u32>>,
    pub(super) follows_units: bool,
    pub(super) joint: Option<States>,
    histograms: Vec<Histogram>,
    /// The neurons that held too many units to follow, in any replica.
    pub(super) given_up: Mutex<BTreeSet<usize>>,
    seed: Seed,
    /// The recorders made so far. The replicas are started in order, so this numbers them.
    started: AtomicU64,
}

impl<'n> Histograms<'n> {
    pub(super) fn new(
        net: &'n Network,
        followed: Vec<Followed<'n>>,
        follows_units: bool,
        joint: bool,
        seed: Seed,
    ) -> Result<Self, Error> {
        let joint = joint.then(|| States::new(followed.len())).transpose()?;
        let mut numbers = vec![None; net.neurons().len()];
        let members = followed.iter().flat_map(|followed| &followed.members);
        (0..).zip(members).for_each(|(number, &neuron)| numbers[neuron] = Some(number));

        let own_rate = |neuron: usize| {
            let neuron = &net.neurons()[neuron];
            neuron.rate + neuron.excitation + neuron.inhibition
        };
        let quickest = (0..net.neurons().len()).map(own_rate).fold(0.0, f64::max);
        let of_followed = |followed: &Followed| {
            let own = followed.members.iter().copied().map(own_rate).fold(0.0, f64::max);
            let gap = [own, quickest].into_iter().find(|&rate| rate > 0.0).map_or(1.0, f64::recip);
            let times = if follows_units { Series::ResponseFired } else { Series::Interval } as usize;
            [Histogram::new(1.0, gap)]
                .into_iter()
                .chain((0..times).map(move |_| Histogram::new(TIME_UNIT * gap, 1.0)))
        };
        let histograms = followed.iter().flat_map(of_followed).collect();
        let (given_up, started) = Default::default();
        Ok(Self { net, followed, numbers, follows_units, joint, histograms, given_up, seed, started })
    }

    fn number(&self, place: usize, series: Series) -> usize {
        place * (self.histograms.len() / self.followed.len()) + series as usize
    }

    /// The histogram of a series at the followed neuron in this place, and its first channel.
    pub(super) fn histogram(&self, place: usize, series: Series) -> (&Histogram, usize) {
        let number = self.number(place, series);
        (&self.histograms[number], number * Histogram::CHANNELS)
    }

    fn first_count(&self) -> usize {
        self.histograms.len() * Histogram::CHANNELS
    }

    /// The channel of the units lost per unit of time.
    pub(super) fn lost(&self, place: usize, span: Span) -> usize {
        self.first_count() + 2 * place + span as usize
    }

    /// The channel of the share of time in a joint state.
    pub(super) fn state(&self, number: usize) -> usize {
        self.first_count() + 2 * self.followed.len() + number
    }
}

impl Instrument for Histograms<'_> {
    fn channels(&self) -> usize {
        self.state(self.joint.map_or(0, States::count))
    }

    /// What a run may have missed depends on the statistic, so it is allowed for when the rows are read.
    fn episode_area(&self, _channel: usize) -> f64 {
        0.0
    }

    fn recorder(&self, _replica: &Replica) -> Box<dyn Recorder + '_> {
        let generator = self.seed.stage(PICKS).stream(self.started.fetch_add(1, Ordering::Relaxed));
        let members = self.followed.iter().enumerate();
        let members =
            members.flat_map(|(place, followed)| followed.members.iter().map(move |&at| (place, at)));
        let state = |(place, neuron): (usize, usize)| Watched {
            place,
            potential: self.net.neurons()[neuron].initial.into(),
            since: 0.0,
            last_spike: None,
        };
        Box::new(Recording {
            of: self,
            collectors: self.histograms.iter().map(Histogram::collector).collect(),
            watched: members.map(state).collect(),
            units: self.follows_units.then(|| Units::new(self.net, generator)),
            sums: vec![0.0; self.channels() - self.first_count()],
            state_since: 0.0,
        })
    }
}

/// A followed neuron in one replica.
struct Watched {
    /// The place among the followed of the neuron, or of its population.
    place: usize,
    potential: u64,
    /// The time up to which that potential has been counted.
    since: f64,
    last_spike: Option<f64>,
}

struct Recording<'a> {
    of: &'a Histograms<'a>,
    collectors: Vec<Collector<'a>>,
    watched: Vec<Watched>,
    units: Option<Units<'a>>,
    /// The present batch's sums for the channels after the histograms.
    sums: Vec<f64>,
    /// The time up to which the joint state has been counted.
    state_since: f64,
}

impl Recording<'_> {
    /// Counts a followed neuron's potential, and the joint state, as having held up to this time.
    fn hold_until(&mut self, number: usize, time: f64) {
        let Watched { place, potential, since, .. } = &mut self.watched[number];
        let held = time - std::mem::replace(since, time);
        if held > 0.0 {
            self.collectors[self.of.number(*place, Series::Potential)].add(*potential as f64, held);
        }
        let held = time - std::mem::replace(&mut self.state_since, time);
        if let Some(number) =
            self.of.joint.and_then(|states| states.number(self.watched.iter().map(|neuron| neuron.potential)))
        {
            self.sums[self.of.state(number) - self.of.first_count()] += held;
        }
    }
}

impl Recorder for Recording<'_> {
    fn record(&mut self, event: &Event) {
        let of = self.of;
        if let Some(number) = of.numbers[event.neuron].map(|number| number as usize) {
            self.hold_until(number, event.time);
            let watched = &mut self.watched[number];
            watched.potential = event.potential;
            if matches!(event.cause, Cause::Fired { .. })
                && let Some(before) = watched.last_spike.replace(event.time)
            {
                self.collectors[of.number(watched.place, Series::Interval)].add(event.time - before, 1.0);
            }
        }
        let Self { units: Some(units), collectors, sums, watched, .. } = self else { return };
        units.follow(event, |span, neuron, length, end, count| {
            let Some(place) = of.numbers[neuron].map(|number| watched[number as usize].place) else { return };
            let series: &[Series] = match end {
                End::Lost => return sums[of.lost(place, span) - of.first_count()] += count as f64,
                End::Taken => &Series::of(span)[..1],
                End::Fired => &Series::of(span),
            };
            series.iter().for_each(|&series| collectors[of.number(place, series)].add(length, count as f64));
        });
    }

    fn read(&mut self, stretch: Range<f64>, channels: &mut [f64]) {
        (0..self.watched.len()).for_each(|number| self.hold_until(number, stretch.end));
        let time = stretch.end - stretch.start;
        let (of_histograms, others) = channels.split_at_mut(self.of.first_count());
        for (collector, channels) in
            self.collectors.iter_mut().zip(of_histograms.chunks_mut(Histogram::CHANNELS))
        {
            collector.read(time, channels);
        }
        others
            .iter_mut()
            .zip(&mut self.sums)
            .for_each(|(channel, sum)| *channel = std::mem::take(sum) / time);
        if let Some(units) = &self.units {
            self.of.given_up.lock().expect("no recorder panics").extend(units.given_up());
        }
    }
}
