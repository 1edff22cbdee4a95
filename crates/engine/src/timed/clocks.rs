//! The read-only tables of a net's clocks: when each next strikes, and where its signal goes.

use super::{law::Law, route::Route, timebase::Timebase};
use crate::{
    alias::{Choice, Choices},
    memory, outside,
    signal::Signal,
};
use spikewalk_model::gelenbe::{
    Effect, Extension, Features, Network, Neuron, Removes, Schedule, Servers, Shape, Sine, Switching, Timing,
};
use std::sync::Arc;

/// How the strokes of a clock are spread in time.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Pattern {
    /// Independent intervals.
    Renewal(Law),
    /// A Poisson process whose rate follows a schedule.
    Scheduled(Arc<Schedule>),
    /// One whose rate follows a sine, or switches between phases.
    Sine(Sine),
    Switching(Arc<Switching>),
    /// Given times.
    Replay(Arc<[f64]>),
}

/// An index into [`Clocks::patterns`]. The two commonest have fixed indices, and need no look-up.
pub(crate) type PatternId = u32;
pub(super) const EXPONENTIAL: PatternId = 0;
pub(super) const FIXED: PatternId = 1;
/// From here up, a neuron's pattern gives its index among the stations instead.
const FIRST_STATION: PatternId = 1 << 31;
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
    pub(super) neuron: usize,
    /// `None` for the phases of the neuron's firing rate, which send no signal.
    pub(super) effect: Option<Effect>,
}

/// A neuron whose firing needs more than one plain interval.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Station {
    pub(super) neuron: usize,
    pub(super) servers: Servers,
    pub(super) removes: Removes,
    /// Those of one server.
    pub(super) mean: f64,
    pub(super) pattern: PatternId,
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
    pub(super) stations: Vec<Station>,
    /// For each neuron, whether its triggers depend on the sender. Empty unless that meets with delays.
    pub(super) asks_sender: Vec<bool>,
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
        clocks.add_neurons(net);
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
            clocks.add_neurons(net);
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
            stations: Vec::new(),
            asks_sender: Vec::new(),
            delayed: memory::reserve(if net.has_delays() { net.synapse_count() } else { 0 }),
            pool: None,
            streams: Vec::new(),
            has_ties: false,
        };
        if net.has_delays() && net.extensions().contains(Extension::SenderTriggers) {
            clocks.asks_sender =
                net.neurons().iter().map(|it| !it.features().triggers_by.is_empty()).collect();
        }
        for (source, delays) in (0..net.neurons().len()).map_while(|at| Some((at, net.delays(at)?))) {
            for (synapse, delay) in net.synapses(source).iter().zip(delays) {
                let shape = if delay.mean > 0.0 { delay.shape } else { Shape::Exponential };
                let (mean, pattern) = clocks.add_shape(delay.mean, shape);
                clocks.delayed.push(Delayed { mean, pattern, route: Route::direct(Signal::along(synapse)) });
            }
        }
        clocks
    }

    /// Adds the firing clocks. If there is a table, those that it holds are only marked.
    fn add_neurons(&mut self, net: &Network) {
        let mut first = 0;
        self.neurons = memory::reserve(net.neurons().len());
        for (index, neuron) in net.neurons().iter().enumerate() {
            let synapses = net.synapses(index);
            let routes = synapses.iter().enumerate().map(|(place, synapse)| match net.delays(index) {
                Some(delays) if delays[place].mean > 0.0 => {
                    (Route::along_delay(first + place), synapse.probability)
                }
                _ => (Route::direct(Signal::along(synapse)), synapse.probability),
            });
            let source = if self.needs_time.is_some() && outside::servers_in_table(neuron).is_some() {
                Source { mean: f64::INFINITY, pattern: IN_TABLE, routes: self.routes.add(std::iter::empty()) }
            } else {
                let (mean, pattern) = self.add_firing(index, neuron);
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

    /// The mean and the pattern of a neuron's firing clock, or those that mark a station.
    fn add_firing(&mut self, index: usize, neuron: &Neuron) -> (f64, PatternId) {
        // Every field is named, so that a new feature cannot compile until it is given its clocks here.
        let &Features {
            ref firing,
            servers,
            removes,
            // The streams have clocks of their own.
            excitation: _,
            inhibition: _,
            // These only concern the rules. A member of a group lets the strokes pass that are not its own.
            batch: _,
            triggers: _,
            triggers_by: _,
            capacity: _,
            group: _,
            excitation_batch: _,
        } = neuron.features();
        let (mean, pattern) = self.add_timing(neuron.rate, firing);
        let interrupts = removes != Removes::Newest && firing.is_renewal();
        let is_station = servers != Servers::ONE || interrupts || matches!(firing, Timing::Switching(_));
        if !is_station || !firing.ever_ticks(neuron.rate) {
            return if firing.ever_ticks(neuron.rate) { (mean, pattern) } else { (f64::INFINITY, FIXED) };
        }
        self.stations.push(Station { neuron: index, servers, removes, mean, pattern });
        (f64::INFINITY, FIRST_STATION + self.stations.len() as PatternId - 1)
    }

    /// Adds the outside streams that are not kept `elsewhere`, and the phases of firing rates that switch.
    fn add_streams(&mut self, net: &Network, elsewhere: impl Fn(&Timing) -> bool) {
        for (index, neuron) in net.neurons().iter().enumerate() {
            let firing = &neuron.features().firing;
            let phases = matches!(firing, Timing::Switching(_)).then_some((None, neuron.rate, firing));
            let streams =
                outside::streams_to(net, index).map(|it| (Some(it.signal.effect()), it.rate, it.timing));
            let wanted =
                |&(_, rate, timing): &(_, f64, &Timing)| timing.ever_ticks(rate) && !elsewhere(timing);
            for (effect, rate, timing) in phases.into_iter().chain(streams).filter(wanted) {
                let (mean, pattern) = self.add_timing(rate, timing);
                self.streams.push(TimedStream { mean, pattern, neuron: index, effect });
            }
        }
    }

    /// The index of the timed stream that has this effect on this neuron.
    pub(super) fn stream_at(&self, (neuron, effect): (usize, Option<Effect>)) -> Option<usize> {
        let first = self.streams.partition_point(|stream| stream.neuron < neuron);
        let mut own = self.streams[first..].iter().take_while(|stream| stream.neuron == neuron);
        own.position(|stream| stream.effect == effect).map(|place| first + place)
    }

    /// A neuron's index among the stations, if it is one.
    #[inline(always)]
    pub(super) fn station_of(&self, neuron: usize) -> Option<usize> {
        let pattern = self.neurons.get(neuron)?.pattern;
        (FIRST_STATION..IN_TABLE).contains(&pattern).then(|| (pattern - FIRST_STATION) as usize)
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
            Timing::Sine(sine) => Pattern::Sine(*sine),
            Timing::Switching(switching) => Pattern::Switching(switching.clone()),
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
