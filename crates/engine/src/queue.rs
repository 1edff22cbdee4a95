//! The general engine: every pending event has a time, and the earliest happens next.
//!
//! Only excited neurons have a pending event, so a quiet net costs no more than its activity.

mod agenda;
mod clock;
mod process;
mod world;

pub(crate) use process::QueueProcess;

use crate::{
    alias::{Choice, Choices},
    outside::{self, Stream},
    probes::Probes,
    signal::Signal,
    timeline::Scales,
};
use spikewalk_model::gelenbe::{Delay, Network};

/// Where a spike goes, in one word: a signal, or from [`Self::DELAYED`] up something else.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
struct Route(u32);

impl Route {
    /// Plus a place among the queue's flights: along a synapse that has a delay.
    const DELAYED: u32 = 1 << 31;
    /// Out of the net.
    const DEPARTURE: Self = Self(u32::MAX);

    fn direct(signal: Signal) -> Self {
        Self((signal.target as u32) << 1 | u32::from(signal.raises()))
    }

    /// The signal, if it arrives at once.
    #[inline(always)]
    fn signal(self) -> Option<Signal> {
        let signal = Signal { target: (self.0 >> 1) as usize, step: i64::from(self.0 & 1) * 2 - 1 };
        (self.0 < Self::DELAYED).then_some(signal)
    }

    /// The place of the flight, if the route has a delay.
    #[inline(always)]
    fn delayed(self) -> Option<usize> {
        (Self::DELAYED..Self::DEPARTURE.0).contains(&self.0).then(|| (self.0 - Self::DELAYED) as usize)
    }
}

/// A synapse that has a delay. It is small, so that a big net's flights crowd the cache less.
#[derive(Debug, Clone, Copy)]
struct Flight {
    /// The route at its end.
    route: Route,
    /// A place among the queue's delays.
    delay: u32,
}

/// What sends signals: a neuron, or the outside.
#[derive(Debug, Clone, Copy)]
struct Source {
    /// The mean time between its signals if they are a Poisson stream, and otherwise infinite.
    interval: f64,
    routes: Choice,
}

/// The read-only tables of the queue engine.
#[derive(Debug)]
pub(crate) struct Queue<'a> {
    net: &'a Network,
    routes: Choices<Route>,
    neurons: Vec<Source>,
    flights: Vec<Flight>,
    /// Consecutive flights that are equally long share one.
    delays: Vec<Delay>,
    /// The Poisson streams from outside, which add up to one Poisson stream.
    pool: Source,
    /// The other streams from outside.
    timed: Vec<Stream<'a>>,
    /// Whether events can fall at the same time by design, so that their order needs a rule.
    ranked: bool,
    pub(crate) scales: Scales,
}

impl<'a> Queue<'a> {
    pub(crate) fn new(net: &'a Network, probes: &Probes) -> Self {
        let mut routes = Choices::with_capacity(net.synapse_count() + 3 * net.neurons().len());
        let (mut flights, mut delays) = (Vec::new(), Vec::new());
        let neurons = net.neurons().iter().enumerate().map(|(index, neuron)| {
            let synapses = net.synapses(index).iter().enumerate().map(|(place, synapse)| {
                let route = Route::direct(Signal::along(synapse));
                let delay = net.delays(index).map(|delays| delays[place]).filter(|delay| delay.mean > 0.0);
                let Some(delay) = delay else { return (route, synapse.probability) };
                if delays.last() != Some(&delay) {
                    delays.push(delay);
                }
                flights.push(Flight { route, delay: delays.len() as u32 - 1 });
                (Route(Route::DELAYED + flights.len() as u32 - 1), synapse.probability)
            });
            Source {
                interval: if neuron.features().firing.is_poisson() {
                    1.0 / neuron.rate.abs()
                } else {
                    f64::INFINITY
                },
                routes: routes.add(synapses.chain([(Route::DEPARTURE, net.departure(index))])),
            }
        });
        let neurons = neurons.collect();
        let pooled = outside::streams(net).filter(|stream| stream.timing.is_poisson());
        let pool = Source {
            interval: pooled.clone().fold(0.0, |sum, stream| sum + stream.rate).recip(),
            routes: routes.add(pooled.map(|stream| (Route::direct(stream.signal), stream.rate))),
        };
        let timed = outside::streams(net).filter(|stream| !stream.timing.is_poisson()).collect();
        Self {
            net,
            routes,
            neurons,
            flights,
            delays,
            pool,
            timed,
            ranked: !net.is_poisson(),
            scales: Scales::new(net, probes),
        }
    }
}
