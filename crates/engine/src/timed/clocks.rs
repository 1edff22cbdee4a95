//! The read-only tables of a net's clocks: when each next strikes, and where its signal goes.

use super::{law::Law, timebase::Timebase};
use crate::{
    alias::{Choice, Choices},
    outside::{self, Stream},
    signal::Signal,
};
use spikewalk_model::gelenbe::{Network, Schedule, Shape, Timing};
use std::sync::Arc;

/// Where a spike goes, in one word: to a neuron at once, along a delayed synapse, or out of the net.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Route(u32);

impl Route {
    /// From here up, the rest of the word is an index into [`Clocks::delayed`].
    const DELAYED: u32 = 1 << 31;
    pub(crate) const DEPARTURE: Self = Self(u32::MAX);

    pub(crate) fn direct(signal: Signal) -> Self {
        Self((signal.target as u32) << 1 | u32::from(signal.raises()))
    }

    /// The signal, if it arrives at once.
    #[inline(always)]
    pub(crate) fn signal(self) -> Option<Signal> {
        let signal = Signal { target: (self.0 >> 1) as usize, step: i64::from(self.0 & 1) * 2 - 1 };
        (self.0 < Self::DELAYED).then_some(signal)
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
    pub(super) routes: Choices<Route>,
    /// Each neuron's firing clock. Empty if the uniform engine makes all firings.
    pub(super) neurons: Vec<Source>,
    pub(crate) delayed: Vec<Delayed>,
    /// The Poisson streams from outside, which add up to one. `None` if there is none to schedule.
    pub(super) pool: Option<Source>,
    /// The other streams from outside, in the order of their neurons, raising before lowering.
    pub(crate) streams: Vec<TimedStream>,
    /// Whether events can fall at the same time by design, so that their order needs a rule.
    pub(super) has_ties: bool,
}

impl Clocks {
    /// No clocks at all, for an engine that makes every event itself.
    pub(crate) fn none(timebase: Timebase) -> Self {
        Self {
            timebase,
            patterns: vec![Pattern::Renewal(Law::Exponential), Pattern::Renewal(Law::Fixed)],
            routes: Choices::with_capacity(0),
            neurons: Vec::new(),
            delayed: Vec::new(),
            pool: None,
            streams: Vec::new(),
            has_ties: false,
        }
    }

    /// Every clock of a net.
    pub(crate) fn all(net: &Network, timebase: Timebase) -> Self {
        let routes = Choices::with_capacity(net.synapse_count() + 3 * net.neurons().len());
        let mut clocks = Self { routes, ..Self::none(timebase) };
        let mut outcomes = Vec::new();
        for (index, neuron) in net.neurons().iter().enumerate() {
            outcomes.clear();
            for (place, synapse) in net.synapses(index).iter().enumerate() {
                outcomes.push((clocks.add_route(net, index, place), synapse.probability));
            }
            outcomes.push((Route::DEPARTURE, net.departure(index)));
            let routes = clocks.routes.add(outcomes.iter().copied());
            let (mean, pattern) = clocks.add_timing(neuron.rate, &neuron.features().firing);
            clocks.neurons.push(Source { mean, pattern, routes });
        }

        let pooled = outside::streams(net).filter(|stream| stream.timing.is_poisson());
        let rate: f64 = pooled.clone().map(|stream| stream.rate).sum();
        let routes = clocks.routes.add(pooled.map(|stream| (Route::direct(stream.signal), stream.rate)));
        let mean = clocks.timebase.scale / rate;
        clocks.pool = (rate > 0.0).then_some(Source { mean, pattern: EXPONENTIAL, routes });

        for Stream { signal, rate, timing } in outside::streams(net).filter(|s| !s.timing.is_poisson()) {
            let (mean, pattern) = clocks.add_timing(rate, timing);
            clocks.streams.push(TimedStream { mean, pattern, signal });
        }
        clocks
    }

    /// The route along one of a neuron's synapses.
    fn add_route(&mut self, net: &Network, source: usize, place: usize) -> Route {
        let route = Route::direct(Signal::along(&net.synapses(source)[place]));
        let delay = net.delays(source).map(|delays| delays[place]).filter(|delay| delay.mean > 0.0);
        let Some(delay) = delay else { return route };
        let (mean, pattern) = self.add_shape(delay.mean, delay.shape);
        self.delayed.push(Delayed { mean, pattern, route });
        Route(Route::DELAYED + self.delayed.len() as u32 - 1)
    }

    /// The mean interval in clock units and the pattern of a clock that has this long-run rate.
    fn add_timing(&mut self, rate: f64, timing: &Timing) -> (f64, PatternId) {
        let mean = rate.abs().recip();
        let pattern = match timing {
            Timing::Poisson | Timing::Renewal(_) if rate == 0.0 => return (f64::INFINITY, FIXED),
            Timing::Poisson => return self.add_shape(mean, Shape::Exponential),
            Timing::Renewal(shape) => return self.add_shape(mean, *shape),
            Timing::Varying(schedule) => Pattern::Scheduled(schedule.clone()),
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
