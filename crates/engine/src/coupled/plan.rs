//! The read-only tables of two coupled nets: which clocks they share, and which each has to itself.

use super::{
    rate::Rate,
    routes::{self, Namesakes, Way},
};
use crate::{
    alias::{Choice, Choices},
    outside::{self, servers_in_table},
    signal::Signal,
    simulation::{Kind, Simulation},
    timed::{Law, Route, Timebase},
};
use spikewalk_model::gelenbe::{Effect, Network, Neuron, Shape, Timing};
use std::{ops::RangeInclusive, sync::Arc};

/// The intervals of an outside stream that are numbered in one go. Each fresh start costs the coupling about one
/// interval, and so does a drift of the two nets by one interval.
const INTERVALS_IN_A_SPAN: RangeInclusive<f64> = 8.0..=512.0;

/// What a shared clock does when a net takes its tick.
#[derive(Debug, Clone, Copy)]
pub(super) enum Stroke {
    /// The neuron fires along one of these routes.
    Fire(Choice),
    /// The neuron gets a signal from outside.
    Signal(Effect),
}

/// A tick of a shared clock.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tick {
    /// The neuron in each net. It is 0 in a net that takes no part, where the rate is 0.
    pub(super) neurons: [u32; 2],
    /// The most copies of the clock that each net runs at once: for a firing, the neuron's servers.
    pub(super) servers: [u64; 2],
    pub(super) stroke: Stroke,
}

/// A shared clock that ticks all the time, at the larger of two constant rates.
#[derive(Debug, Clone, Copy)]
pub(super) struct Constant {
    pub(super) tick: Tick,
    /// The chance that each net takes a tick: for a firing, for each of its busy servers.
    pub(super) shares: [f64; 2],
}

/// A shared clock whose rate changes with the time or the potentials, so that it waits on the agenda.
#[derive(Debug)]
pub(super) struct Varying {
    pub(super) tick: Tick,
    /// For a firing, those of one server.
    pub(super) rates: [Rate; 2],
}

/// Intervals with a mean in clock units.
#[derive(Debug, Clone, Copy)]
pub(super) struct Intervals {
    pub(super) mean: f64,
    pub(super) law: Law,
}

/// How a neuron of one net fires.
#[derive(Debug, Clone, Copy)]
pub(super) enum Firing {
    /// At the ticks of a [`Constant`] clock, or never.
    Constant,
    /// At those of the [`Varying`] clock of this index.
    Varying(u32),
    /// After the interval that each unit's luck decides. This is the index of its [`Station`].
    Station(u32),
}

/// A neuron whose units carry their luck.
#[derive(Debug)]
pub(super) struct Station {
    pub(super) neuron: u32,
    /// Its number among the neurons of both nets.
    pub(super) common: u32,
    pub(super) intervals: Intervals,
    pub(super) routes: Choice,
}

/// An outside stream that a net has to itself.
#[derive(Debug)]
pub(super) struct Stream {
    pub(super) signal: Signal,
    /// Its number among the streams of both nets.
    pub(super) common: u64,
    pub(super) times: Times,
}

/// When the signals of a [`Stream`] come.
#[derive(Debug)]
pub(super) enum Times {
    /// Its intervals are numbered afresh in each `span` of model time.
    Renewal {
        intervals: Intervals,
        span: f64,
    },
    Replay(Arc<[f64]>),
}

/// The tables of one of the nets.
#[derive(Debug)]
pub(super) struct Design {
    pub(super) simulation: Simulation,
    pub(super) firing: Vec<Firing>,
    pub(super) stations: Vec<Station>,
    pub(super) streams: Vec<Stream>,
    /// The delay and the signal of every synapse, or of none if the net has no delays.
    pub(super) delayed: Vec<(Intervals, Route)>,
}

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) timebase: Timebase,
    pub(super) designs: [Design; 2],
    pub(super) routes: Choices<[Route; 2]>,
    pub(super) varying: Vec<Varying>,
    pub(super) constant: Vec<Constant>,
    /// The rate of each constant clock. Together they tick as one, and the table says whose tick it is.
    constant_rates: Vec<f64>,
    pub(super) table: (Choices<u32>, Choice),
    /// The mean time between those ticks, in clock units.
    pub(super) tick_interval: f64,
}

impl Plan {
    pub(super) fn new(simulations: [Simulation; 2], kind: Kind) -> Self {
        let nets = simulations.each_ref().map(|simulation| simulation.net().clone());
        let [first, second] = simulations.each_ref().map(|simulation| simulation.tables.totals);
        let (peak_rate, least_flow) =
            (first.peak_rate + second.peak_rate, first.least_flow + second.least_flow);
        let timebase = Timebase::shared(&nets.each_ref(), peak_rate, least_flow);
        let mut table = Choices::with_capacity(0);
        let nothing = table.add(std::iter::empty());
        let mut plan = Self {
            designs: simulations.map(|simulation| Design::new(simulation, &timebase)),
            timebase,
            routes: Choices::with_capacity(nets[0].synapse_count() + nets[0].neurons().len()),
            varying: Vec::new(),
            constant: Vec::new(),
            constant_rates: Vec::new(),
            table: (table, nothing),
            tick_interval: f64::INFINITY,
        };

        let namesakes = Namesakes::of(nets.each_ref());
        for (number, &neurons) in namesakes.neurons.iter().enumerate() {
            let ways =
                [0, 1].map(|design| neurons[design].map(|at| namesakes.ways(&nets[design], design, at)));
            plan.add_firing(&nets, number, neurons, ways, kind);
            plan.add_streams(&nets, number, neurons);
        }
        plan.table.1 = plan.table.0.add((0..).zip(plan.constant_rates.iter().copied()));
        plan.tick_interval =
            plan.timebase.scale / plan.constant_rates.iter().fold(0.0, |sum, rate| sum + rate);
        plan
    }

    fn add_firing(
        &mut self,
        nets: &[Network; 2],
        number: usize,
        places: [Option<usize>; 2],
        ways: [Option<Vec<Way<Route>>>; 2],
        kind: Kind,
    ) {
        let ways = match ways {
            [Some(first), Some(second)] => [first, second],
            [Some(only), None] | [None, Some(only)] => [only.clone(), only],
            [None, None] => unreachable!("a neuron is in at least one net"),
        };
        let routes = self.routes.add(routes::paired(ways).into_iter());
        let neurons = [0, 1].map(|design| places[design].map(|at| &nets[design].neurons()[at]));
        let has_memory = neurons.iter().flatten().any(|neuron| neuron.features().firing.is_renewal());
        let mut rates = [Rate::NONE; 2];
        for design in 0..2 {
            let Some((neuron, at)) = neurons[design].zip(places[design]) else { continue };
            // The member of a group must stay without memory, as it lets strokes pass.
            let features = neuron.features();
            match renewal(neuron.rate, &features.firing).filter(|_| has_memory && features.group.is_none()) {
                Some(shape) => {
                    let intervals = Intervals::new(neuron.rate.recip(), shape, &self.timebase);
                    let own = &mut self.designs[design];
                    own.firing[at] = Firing::Station(own.stations.len() as u32);
                    own.stations.push(Station {
                        neuron: at as u32,
                        common: number as u32,
                        intervals,
                        routes,
                    });
                }
                None => rates[design] = Rate::of(neuron.rate, &features.firing).unwrap_or(Rate::NONE),
            }
        }

        // A cast takes infinitely many to the largest number.
        let servers = neurons.map(|neuron| neuron.map_or(0, |it| it.features().servers.count() as u64));
        let tick = Tick { servers, ..Tick::new(places, Stroke::Fire(routes)) };
        let servers = neurons.map(|neuron: Option<&Neuron>| neuron.map_or(Some(1), servers_in_table));
        if let (Kind::Uniform, [Some(first), Some(second)]) = (kind, servers) {
            return self.add_constant(tick, &rates, [first, second]);
        }
        for design in (0..2).filter(|&design| !matches!(rates[design], Rate::Constant(0.0))) {
            let firing = Firing::Varying(self.varying.len() as u32);
            self.designs[design].firing[tick.neurons[design] as usize] = firing;
        }
        self.varying.push(Varying { tick, rates });
    }

    fn add_streams(&mut self, nets: &[Network; 2], number: usize, places: [Option<usize>; 2]) {
        for (side, effect) in [Effect::Raise, Effect::Lower].into_iter().enumerate() {
            let streams =
                [0, 1].map(|design| places[design].map(|at| outside::streams_to(&nets[design], at)[side]));
            let has_memory = streams.iter().flatten().any(|stream| stream.timing.is_renewal());
            let [first, second] = streams.map(|stream| stream.map_or(0.0, |stream| stream.rate));
            let drifting_apart = first.max(second) / (first - second).abs();
            let span = drifting_apart.min(*INTERVALS_IN_A_SPAN.end()).max(*INTERVALS_IN_A_SPAN.start())
                / first.max(second);
            let mut rates = [Rate::NONE; 2];
            for (design, stream) in streams.into_iter().enumerate() {
                let Some(stream) = stream else { continue };
                let times = match (stream.timing, renewal(stream.rate, stream.timing).filter(|_| has_memory))
                {
                    (Timing::Replay(times), _) => Times::Replay(times.clone()),
                    (_, Some(shape)) => Times::Renewal {
                        intervals: Intervals::new(stream.rate.recip(), shape, &self.timebase),
                        span,
                    },
                    (timing, None) => {
                        rates[design] = Rate::of(stream.rate, timing).unwrap_or(Rate::NONE);
                        continue;
                    }
                };
                let common = (2 * number + side) as u64;
                self.designs[design].streams.push(Stream { signal: stream.signal, common, times });
            }
            let tick = Tick::new(places, Stroke::Signal(effect));
            if rates.iter().all(Rate::is_constant) {
                self.add_constant(tick, &rates, [1; 2]);
            } else {
                self.varying.push(Varying { tick, rates });
            }
        }
    }

    /// Adds a clock of which each net has so many `copies`, unless it never ticks.
    fn add_constant(&mut self, tick: Tick, rates: &[Rate; 2], copies: [u32; 2]) {
        let rates = rates.each_ref().map(|rate| rate.bound(0));
        let larger = f64::max(rates[0] * f64::from(copies[0]), rates[1] * f64::from(copies[1]));
        if larger > 0.0 {
            self.constant.push(Constant { tick, shares: rates.map(|rate| rate / larger) });
            self.constant_rates.push(larger);
        }
    }
}

impl Tick {
    fn new(places: [Option<usize>; 2], stroke: Stroke) -> Self {
        Self { neurons: places.map(|place| place.unwrap_or(0) as u32), servers: [1; 2], stroke }
    }
}

impl Intervals {
    /// `mean` is a model time.
    fn new(mean: f64, shape: Shape, timebase: &Timebase) -> Self {
        let law = Law::new(shape);
        Self { mean: if law == Law::Fixed { timebase.length(mean) } else { mean * timebase.scale }, law }
    }
}

impl Design {
    /// With its delays, and no clock yet.
    fn new(simulation: Simulation, timebase: &Timebase) -> Self {
        let net = simulation.net();
        let delays =
            (0..net.neurons().len()).map_while(|at| Some(net.delays(at)?.iter().zip(net.synapses(at))));
        let delayed = delays.flatten().map(|(delay, synapse)| {
            (Intervals::new(delay.mean, delay.shape, timebase), Route::direct(Signal::along(synapse)))
        });
        Self {
            firing: vec![Firing::Constant; net.neurons().len()],
            stations: Vec::new(),
            streams: Vec::new(),
            delayed: delayed.collect(),
            simulation,
        }
    }
}

/// The shape of a clock's intervals, if it ticks and they are independent. So are those of a Poisson clock, which
/// takes this form where the other net's has a memory.
fn renewal(rate: f64, timing: &Timing) -> Option<Shape> {
    match timing {
        _ if rate == 0.0 => None,
        Timing::Poisson => Some(Shape::Exponential),
        Timing::Renewal(shape) => Some(*shape),
        Timing::Varying(_) | Timing::Replay(_) | Timing::Sine(_) | Timing::Switching(_) => None,
    }
}
