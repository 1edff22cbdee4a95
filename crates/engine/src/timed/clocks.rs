//! The read-only tables of a net's clocks: when each next strikes, and where its signal goes.

use super::{law::Law, timebase::Timebase};
use crate::{
    alias::{Choice, Choices},
    memory,
    outside::{self, Stream},
    signal::Signal,
};
use spikewalk_model::gelenbe::{Network, Schedule, Shape, Timing};
use std::sync::Arc;

/// Where a spike goes, in one word: to a neuron at once, along a delayed synapse, or out of the net.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Route(pub(crate) u32);

impl Route {
    /// From here up, the rest of the word is an index into [`Clocks::delayed`].
    const DELAYED: u32 = 1 << 31;
    pub(crate) const DEPARTURE: Self = Self(u32::MAX);
    /// Stands in for a route that is yet to be drawn.
    pub(super) const UNDRAWN: Self = Self(u32::MAX - 1);

    pub(crate) fn direct(signal: Signal) -> Self {
        Self((signal.target as u32) << 1 | u32::from(signal.raises()))
    }

    /// Along the delayed synapse of this number.
    pub(crate) fn along_delay(synapse: usize) -> Self {
        Self(Self::DELAYED + synapse as u32)
    }

    /// The signal of a route that is known to be direct.
    #[inline(always)]
    pub(crate) fn direct_signal(self) -> Signal {
        Signal { target: (self.0 >> 1) as usize, step: i64::from(self.0 & 1) * 2 - 1 }
    }

    /// The signal, if it arrives at once.
    #[inline(always)]
    pub(crate) fn signal(self) -> Option<Signal> {
        (self.0 < Self::DELAYED).then(|| self.direct_signal())
    }

    /// The index of the delayed synapse, if it is one.
    #[inline(always)]
    pub(crate) fn delayed(self) -> Option<usize> {
        (Self::DELAYED..Self::DEPARTURE.0).contains(&self.0).then(|| (self.0 - Self::DELAYED) as usize)
    }
}

/// How the strokes of a clock are spread in time.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Pattern {
    /// Independent intervals.
    Renewal(Law),
    /// A Poisson process whose rate follows a schedule.
    Scheduled(Arc<Schedule>),
    /// Given times.
    Replay(Arc<[f64]>),
}

/// An index into [`Clocks::patterns`]. The two commonest have fixed indices, and need no look-up.
pub(crate) type PatternId = u32;
pub(super) const EXPONENTIAL: PatternId = 0;
pub(super) const FIXED: PatternId = 1;
/// Marks a neuron whose firings come from the uniform engine's table.
const IN_TABLE: PatternId = PatternId::MAX;

/// A clock with a choice of routes for its signal: a neuron's firing, or an outside stream.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Source {
    /// The long-run mean interval in clock units; infinite at a rate of 0.
    pub(super) mean: f64,
    pub(super) pattern: PatternId,
    pub(super) routes: Choice,
}

/// A synapse that has a delay.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Delayed {
    /// The mean delay in clock units.
    pub(super) mean: f64,
    pub(super) pattern: PatternId,
    /// The direct route at its end.
    pub(crate) route: Route,
}

/// An outside stream that is not a Poisson process of constant rate.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TimedStream {
    pub(super) mean: f64,
    pub(super) pattern: PatternId,
    pub(super) signal: Signal,
}

/// The clocks of a net whose events go on an agenda.
#[derive(Debug)]
pub(crate) struct Clocks {
    pub(crate) timebase: Timebase,
    pub(super) patterns: Vec<Pattern>,
    /// The pattern that most neurons fire by, if any has a majority, and its law.
    pub(super) commonest: (PatternId, Law),
    pub(super) routes: Choices<Route>,
    /// Each neuron's firing clock. Empty if the uniform engine's table makes all firings.
    pub(super) neurons: Vec<Source>,
    /// Beside the table: for each neuron, whether a signal to it may involve the agenda; empty if none may.
    /// `None` if there is no table.
    pub(super) needs_time: Option<Vec<bool>>,
    /// One for every synapse, in the net's order, or none if the net has no delays.
    pub(crate) delayed: Vec<Delayed>,
    /// The Poisson streams from outside, which add up to one. `None` if there is none to schedule.
    pub(super) pool: Option<Source>,
    /// The other streams from outside, in the order of their neurons, raising before lowering.
    pub(crate) streams: Vec<TimedStream>,
    /// Whether events can fall at the same time by design, so that their order needs a rule.
    pub(super) has_ties: bool,
}

impl Clocks {
    /// Every clock of a net.
    pub(crate) fn all(net: &Network, timebase: Timebase) -> Self {
        let mut clocks = Self::with_delays(net, timebase, net.synapse_count() + 3 * net.neurons().len());
        clocks.add_neurons(net, |_| false);
        let pooled = outside::streams(net).filter(|stream| stream.timing.is_poisson());
        let rate: f64 = pooled.clone().map(|stream| stream.rate).sum();
        let routes = clocks.routes.add(pooled.map(|stream| (Route::direct(stream.signal), stream.rate)));
        let mean = clocks.timebase.scale / rate;
        clocks.pool = (rate > 0.0).then_some(Source { mean, pattern: EXPONENTIAL, routes });
        clocks.add_streams(net, Timing::is_poisson);
        clocks
    }

    /// The clocks that the uniform engine's table leaves over. It holds the Poisson firings and the streams
    /// that are `in_table`. `needs_time` is as in [`Self::needs_time`].
    pub(crate) fn beside_table(
        net: &Network,
        timebase: Timebase,
        needs_time: &[bool],
        in_table: impl Fn(&Timing) -> bool,
    ) -> Self {
        let mut clocks =
            Self { needs_time: Some(needs_time.to_vec()), ..Self::with_delays(net, timebase, 0) };
        if !needs_time.is_empty() {
            clocks.add_neurons(net, Timing::is_poisson);
        }
        if !net.is_poisson() {
            clocks.add_streams(net, in_table);
        }
        clocks
    }

    /// The net's delays and no clock yet, with room for so many routes.
    fn with_delays(net: &Network, timebase: Timebase, routes: usize) -> Self {
        let mut clocks = Self {
            timebase,
            patterns: vec![Pattern::Renewal(Law::Exponential), Pattern::Renewal(Law::Fixed)],
            commonest: (EXPONENTIAL, Law::Exponential),
            routes: Choices::with_capacity(routes),
            neurons: Vec::new(),
            needs_time: None,
            delayed: memory::reserve(if net.has_delays() { net.synapse_count() } else { 0 }),
            pool: None,
            streams: Vec::new(),
            has_ties: false,
        };
        for (source, delays) in (0..net.neurons().len()).map_while(|at| Some((at, net.delays(at)?))) {
            for (synapse, delay) in net.synapses(source).iter().zip(delays) {
                let shape = if delay.mean > 0.0 { delay.shape } else { Shape::Exponential };
                let (mean, pattern) = clocks.add_shape(delay.mean, shape);
                clocks.delayed.push(Delayed { mean, pattern, route: Route::direct(Signal::along(synapse)) });
            }
        }
        clocks
    }

    fn add_neurons(&mut self, net: &Network, in_table: impl Fn(&Timing) -> bool) {
        let mut first = 0;
        self.neurons = memory::reserve(net.neurons().len());
        for (index, neuron) in net.neurons().iter().enumerate() {
            let (synapses, timing) = (net.synapses(index), &neuron.features().firing);
            let routes = synapses.iter().enumerate().map(|(place, synapse)| match net.delays(index) {
                Some(delays) if delays[place].mean > 0.0 => {
                    (Route::along_delay(first + place), synapse.probability)
                }
                _ => (Route::direct(Signal::along(synapse)), synapse.probability),
            });
            let source = if in_table(timing) {
                Source { mean: f64::INFINITY, pattern: IN_TABLE, routes: self.routes.add(std::iter::empty()) }
            } else {
                let (mean, pattern) = self.add_timing(neuron.rate, timing);
                let routes = self.routes.add(routes.chain([(Route::DEPARTURE, net.departure(index))]));
                Source { mean, pattern, routes }
            };
            self.neurons.push(source);
            first += synapses.len();
        }
        // Boyer and Moore's majority vote.
        let (mut leader, mut lead) = (EXPONENTIAL, 0);
        for source in self.neurons.iter().filter(|source| source.mean.is_finite()) {
            leader = if lead == 0 { source.pattern } else { leader };
            lead += if source.pattern == leader { 1 } else { -1 };
        }
        if let Pattern::Renewal(law) = self.patterns[leader as usize] {
            self.commonest = (leader, law);
        }
    }

    fn add_streams(&mut self, net: &Network, elsewhere: impl Fn(&Timing) -> bool) {
        for Stream { signal, rate, timing } in
            outside::streams(net).filter(|stream| !elsewhere(stream.timing))
        {
            let (mean, pattern) = self.add_timing(rate, timing);
            self.streams.push(TimedStream { mean, pattern, signal });
        }
    }

    /// Whether the neurons outgrow the second-level cache, so that it pays to fetch them ahead.
    #[inline(always)]
    pub(crate) fn is_big(&self) -> bool {
        self.neurons.len() > 1 << 12
    }

    /// Whether a neuron's firings go on the agenda.
    #[inline(always)]
    pub(crate) fn fires(&self, neuron: usize) -> bool {
        self.needs_time.is_none() || self.neurons.get(neuron).is_some_and(|source| source.pattern != IN_TABLE)
    }

    /// Whether an event may go into the calendar. Beside a table, that is merged with the steps without
    /// regard to time, so it may only hold spikes in flight to targets that need none.
    #[inline(always)]
    pub(super) fn may_file(&self, is_flight: bool, route: Route) -> bool {
        self.needs_time.as_ref().is_none_or(|needs_time| {
            is_flight && needs_time.get(route.direct_signal().target).is_none_or(|&needs| !needs)
        })
    }

    /// The mean interval in clock units and the pattern of a clock that has this long-run rate.
    fn add_timing(&mut self, rate: f64, timing: &Timing) -> (f64, PatternId) {
        let mean = rate.abs().recip();
        let pattern = match timing {
            Timing::Poisson | Timing::Renewal(_) if rate == 0.0 => return (f64::INFINITY, FIXED),
            Timing::Poisson => return self.add_shape(mean, Shape::Exponential),
            Timing::Renewal(shape) => return self.add_shape(mean, *shape),
            Timing::Varying(schedule) => Pattern::Scheduled(schedule.clone()),
            Timing::Sine(_) | Timing::Switching(_) => unreachable!("`Simulation::with` refuses it"),
            Timing::Replay(times) => {
                self.has_ties = true;
                Pattern::Replay(times.clone())
            }
        };
        self.patterns.push(pattern);
        (mean * self.timebase.scale, self.patterns.len() as PatternId - 1)
    }

    fn add_shape(&mut self, mean: f64, shape: Shape) -> (f64, PatternId) {
        let pattern = match Law::new(shape) {
            Law::Exponential => EXPONENTIAL,
            Law::Fixed => {
                self.has_ties = true;
                return (self.timebase.length(mean), FIXED);
            }
            law => {
                // A net has few laws, or else a different one for every clock. Sharing the few saves cache.
                let law = Pattern::Renewal(law);
                let recent = self.patterns.iter().rev().take(8).position(|pattern| *pattern == law);
                if recent.is_none() {
                    self.patterns.push(law);
                }
                (self.patterns.len() - 1 - recent.unwrap_or(0)) as PatternId
            }
        };
        (mean * self.timebase.scale, pattern)
    }
}
