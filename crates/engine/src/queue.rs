//! The general engine: every pending event has a time, and the earliest happens next.

mod agenda;
mod clock;
mod flights;
mod process;

pub(crate) use process::QueueProcess;

use crate::{
    alias::Choices,
    outside::{self, Stream},
    probes::Probes,
    signal::Signal,
    timeline::Scales,
};
use spikewalk_model::gelenbe::Network;

/// The read-only tables of the queue engine.
///
/// The clocks are numbered: each neuron's firing, then the pool, then the timed streams. Clocks
/// that strike together do so in that order, and spikes in flight arrive after them.
#[derive(Debug)]
pub(crate) struct Queue<'a> {
    net: &'a Network,
    /// For each neuron, the place among its synapses of the one that a spike takes; past them, it departs.
    routes: Choices<u32>,
    /// The Poisson streams from outside, which add up to one Poisson stream, and its mean interval.
    pool: Choices<Signal>,
    pool_interval: f64,
    /// The other streams from outside.
    timed: Vec<Stream<'a>>,
    pub(crate) scales: Scales,
}

impl<'a> Queue<'a> {
    pub(crate) fn new(net: &'a Network, probes: &Probes) -> Self {
        let neurons = net.neurons().len();
        let routes = (0..neurons).map(|source| {
            let chances = net.synapses(source).iter().map(|synapse| synapse.probability);
            (0..).zip(chances.chain([net.departure(source)]))
        });
        let pooled = outside::streams(net).filter(|stream| stream.timing.is_poisson());
        Self {
            net,
            routes: Choices::new(net.synapse_count() + neurons, routes),
            pool_interval: pooled.clone().fold(0.0, |sum, stream| sum + stream.rate).recip(),
            pool: Choices::new(2 * neurons, [pooled.map(|stream| (stream.signal, stream.rate))].into_iter()),
            timed: outside::streams(net).filter(|stream| !stream.timing.is_poisson()).collect(),
            scales: Scales::new(net, probes),
        }
    }
}
