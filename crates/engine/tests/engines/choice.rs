//! Which engine takes which net.

use crate::support::*;
use spikewalk_engine::{Error, Kind, Setup, Simulation};
use spikewalk_model::gelenbe::{Link, Network, Neuron, Shape};
use spikewalk_stats::{Seed, Simulator, Tally};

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
fn a_few_other_clocks_leave_a_net_on_the_uniform_engine_and_many_do_not() {
    for (every, kind) in [(200, Kind::Uniform), (1, Kind::Queue)] {
        let neuron = |index: usize| match index % every {
            0 => Neuron::new(1.0, 0.5, 0.0).with(firing(Shape::Gamma { shape: 2.0 })),
            _ => Neuron::new(1.0, 0.5, 0.0),
        };
        assert_eq!(chosen(&net((0..200).map(neuron).collect::<Vec<_>>(), &[]), None), Ok(kind));
    }
}

#[test]
fn a_quick_neuron_in_focus_is_measured_about_as_precisely_as_by_an_exact_integral() {
    let neurons = (0..300)
        .map(|index| if index == 0 { Neuron::new(300.0, 150.0, 0.0) } else { Neuron::new(1.0, 0.5, 0.0) });
    let net = net(neurons.collect::<Vec<_>>(), &[]);
    let setup = Setup { focus: vec![0], ..Setup::default() };
    let simulation = Simulation::with(&net, setup, Seed::new(SEED, 0)).unwrap();
    assert_eq!(simulation.kind(), Kind::Uniform);
    let (mut replica, mut tally) = (simulation.replica(stream(0)), Tally::new(simulation.layout()));
    let batch = |_| replica.advance(20.0, &mut tally, &CALM).map(|()| tally.means[0]).unwrap();
    let means: Vec<f64> = (0..1000).map(batch).collect();
    check_mean(&means, 1.0, 0.02, "quick");
    // The variance of an M/M/1 queue's time average is 2ρ(1 + ρ)/(1 − ρ)⁴ over the time in service intervals.
    let variance = means.iter().map(|mean| (mean - 1.0).powi(2)).sum::<f64>() / 1000.0;
    assert!(variance < 1.5 * 24.0 / (300.0 * 20.0), "{variance}");
}
