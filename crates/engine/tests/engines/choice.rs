//! Which engine takes which net.

use crate::support::*;
use spikewalk_engine::{Error, Kind, Simulation};
use spikewalk_model::gelenbe::{Features, Link, Network, Neuron, Shape, Timing};
use spikewalk_stats::Seed;

fn chosen(net: &Network, kind: Option<Kind>) -> Result<Kind, Error> {
    Simulation::new(net, kind, Seed::new(SEED, 0)).map(|simulation| simulation.kind())
}

/// Only the first neuron has an input, and every q is that input's rate.
fn chain(excitation: f64) -> Network {
    let neurons = (0..500).map(|index| Neuron::new(1.0, if index == 0 { excitation } else { 0.0 }, 0.0));
    let links: Vec<_> = (1..500).map(|to| Link::new(to - 1, to, 1.0, 0.0)).collect();
    net(neurons.collect::<Vec<_>>(), &links)
}

#[test]
fn a_net_that_will_be_busy_gets_the_uniform_engine_however_slowly_it_fills() {
    assert_eq!(chosen(&chain(0.5), None), Ok(Kind::Uniform));
    assert_eq!(chosen(&chain(0.01), None), Ok(Kind::Queue));
}

#[test]
fn only_the_queue_takes_a_net_that_is_not_markov() {
    let regular = Features { firing: Timing::Renewal(Shape::Fixed), ..Features::default() };
    let net = net([Neuron::new(1.0, 0.5, 0.0).with(regular)], &[]);
    assert_eq!(chosen(&net, None), Ok(Kind::Queue));
    assert_eq!(chosen(&net, Some(Kind::Uniform)), Err(Error::NotMarkov));
}
