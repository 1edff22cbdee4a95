//! Journeys against closed forms.

use super::*;
use spikewalk_model::Names;
use spikewalk_model::gelenbe::{Link, Network, Neuron};

/// The journeys in a ring of neurons of rate 2 whose last synapse passes on this share of the spikes.
fn in_ring(size: u32, kept: f64, first: Neuron) -> Vec<Journey> {
    let mut neurons = vec![Neuron::firing_at(2.0); size as usize];
    neurons[0] = first;
    let links =
        (0..size).map(|at| Link::new(at, (at + 1) % size, if at + 1 == size { kept } else { 1.0 }, 0.0));
    let net = Network::new(Names::numbered("n", size as usize), neurons, links).unwrap();
    journeys(&Wiring::new(&net), |_| Activity { excited: 0.5, is_growing: false })
}

fn is_near(value: f64, expected: f64, tolerance: f64) -> bool {
    (value / expected - 1.0).abs() < tolerance
}

#[test]
fn a_unit_makes_a_geometric_number_of_rounds() {
    // The small ring is solved, and the large one sampled.
    for (size, tolerance) in [(5, 1e-9), (200, 0.2)] {
        let first = in_ring(size, 0.9, Neuron::firing_at(2.0).excitation(0.01))[0];
        let round = f64::from(size) / 2.0;
        assert!(is_near(first.area, 10.0 / 2.0, tolerance), "{first:?}");
        assert!(is_near(first.circling, 9.0 * round + 0.05, tolerance), "{first:?}");
        assert!(is_near(first.transit, 10.0 * round, tolerance), "{first:?}");
    }
}

#[test]
fn a_tiny_leak_keeps_its_digits() {
    let leaky = Neuron::firing_at(2.0).excitation(1e-30).inhibition(2e-20);
    assert!(is_near(in_ring(5, 1.0, leaky)[0].area, 0.5e20, 1e-9));
    let leaky = Neuron::firing_at(2.0).excitation(1e-30).inhibition(2e-9);
    assert!(is_near(in_ring(200, 1.0, leaky)[0].area, 0.5e9, 0.1));
}

#[test]
fn a_closed_ring_is_as_slow_as_one_round_unless_it_is_fed() {
    let longest = |first| in_ring(5, 1.0, first).iter().map(|journey| journey.transit).fold(0.0, f64::max);
    assert!(is_near(longest(Neuron::firing_at(2.0).initial(3)), 2.5, 1e-9));
    assert!(is_near(longest(Neuron::firing_at(2.0).excitation(1e-6)), 1e6, 1e-9));
    assert_eq!(longest(Neuron::firing_at(2.0)), 0.0);
}
