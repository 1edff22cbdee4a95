//! The simulators against exact probabilities.

use crate::Simulation;
use crate::random::{below, happens, pulses};
use crate::volleys::Volleys;
use rand::RngExt;
use spikewalk_model::eisman::{Input, Network, Sketch, Source, Update};
use spikewalk_stats::{Halt, Interrupt, Seed, Simulator, Tally};

/// The mean levels over `time`, after as long a warm-up as `memory` needs without feedback.
fn means(simulator: &dyn Simulator, memory: u32, time: f64) -> Vec<f64> {
    let (mut replica, mut tally) =
        (simulator.replica(Seed::new(1, 0).stream(0)), Tally::new(simulator.layout()));
    for time in [50.0 * f64::from(memory), time] {
        replica.advance(time, &mut tally, &Interrupt::new()).unwrap();
    }
    tally.means
}

/// Within five standard errors of a share of so many `trials`.
fn assert_share(found: f64, chance: f64, trials: f64) {
    assert!(
        (found - chance).abs() <= 5.0 * (chance * (1.0 - chance) / trials).sqrt(),
        "{found} is not {chance}"
    );
}

fn relay(input: Input) -> Network {
    let mut net = Sketch::default();
    let x = net.input(input);
    net.neuron(1, &[(x, 1)]);
    net.finish().unwrap()
}

#[test]
fn draws_have_their_chances() {
    let generator = &mut Seed::new(2, 0).stream(0);
    for chance in [0.0, 3e-5, 0.3, 0.5, 0.999, 1.0] {
        let ones: u32 = (0..100_000).map(|_| pulses(chance, generator).count_ones()).sum();
        assert_share(f64::from(ones) / 6.4e6, chance, 6.4e6);
        assert_share((0..100_000).filter(|_| happens(chance, generator)).count() as f64 / 1e5, chance, 1e5);
    }
    // Without rejection, half of these numbers would be multiples of 3.
    let thirds = (0..10_000).filter(|_| below(generator.random(), 3 << 30, generator).is_multiple_of(3));
    assert_share(thirds.count() as f64 / 1e4, 1.0 / 3.0, 1e4);
}

#[test]
fn chances_finer_than_a_digit_are_kept() {
    for (input, chance) in [(Input::Frequency(7e-6), 7e-6), (Input::Ratio(1.0 / 7e-6 - 1.0), 1.0 - 7e-6)] {
        assert_share(means(&Simulation::with_memory(&relay(input), 40), 40, 2e7)[0], chance, 0.9e7);
    }
    assert_eq!(means(&Simulation::with_memory(&relay(Input::Frequency(1e-12)), 3), 3, 1e6), [0.0]);
    assert_eq!(means(&Simulation::with_memory(&relay(Input::Frequency(1.0)), 3), 3, 1e6), [1.0]);
}

#[test]
fn both_simulators_add_up_any_weights() {
    let mut random = Seed::new(3, 0).stream(0);
    for (fan_in, scale) in [(1, 1), (3, 1), (5, 2), (6, 3), (7, 9), (4, 300), (9, 100_000)] {
        let mut net = Sketch::default();
        let axons: Vec<(f64, i32)> =
            (0..fan_in).map(|_| (random.random(), random.random_range(-scale..=2 * scale))).collect();
        let threshold = axons.iter().map(|axon| axon.1).sum::<i32>() / 2;
        let taps: Vec<_> =
            axons.iter().map(|&(f, weight)| (net.input(Input::Frequency(f)), weight)).collect();
        net.neuron(threshold, &taps);
        let sums = axons.iter().fold(vec![(0, 1.0)], |sums, &(f, weight)| {
            sums.iter().flat_map(|&(sum, p)| [(sum, p * (1.0 - f)), (sum + weight, p * f)]).collect()
        });
        let chance = sums.iter().filter(|sum| sum.0 >= threshold).map(|sum| sum.1).sum();
        let net = net.finish().unwrap();
        assert_share(means(&Simulation::with_memory(&net, 5), 5, 2e5)[0], chance, 0.9e5);
        assert_share(means(&Volleys::new(&net, 512), 512, 2e6)[0], chance, 0.9e6);
    }
}

#[test]
fn a_block_delivers_its_outputs_together() {
    let mut net = Sketch::default();
    let [a, b] = [0.3, 0.8].map(|frequency| net.input(Input::Frequency(frequency)));
    let gates = net.block(&[(1, &[(a, 1), (b, 1)]), (2, &[(a, 1), (b, 1)])]);
    net.neuron(1, &[(gates[0], 1), (gates[1], -1)]);
    let (net, exclusive) = (net.finish().unwrap(), 0.3 * 0.2 + 0.7 * 0.8);
    assert_share(means(&Simulation::with_memory(&net, 7), 7, 1e6)[2], exclusive, 2e5);
    assert_share(means(&Volleys::new(&net, 512), 512, 4e6)[2], exclusive, 8e5);
}

#[test]
fn snapshots_do_not_fall_in_step_with_a_cycle() {
    for update in [Update::Asynchronous, Update::Synchronous] {
        let mut net = Sketch::default();
        net.neuron(0, &[(Source::Neuron(0), -1)]);
        net.parts.update = update;
        assert_share(means(&Simulation::with_memory(&net.finish().unwrap(), 1), 1, 1e6)[0], 0.5, 5e4);
    }
}

#[test]
fn an_interrupt_ends_an_endless_run() {
    let (net, interrupt) = (relay(Input::Ratio(1.0)), Interrupt::new());
    interrupt.raise();
    for simulator in [&Simulation::with_memory(&net, 9) as &dyn Simulator, &Volleys::new(&net, 512)] {
        let halt = simulator.replica(Seed::new(1, 0).stream(0)).sample(1e100, &mut [0.0], &interrupt);
        assert_eq!(halt, Err(Halt::Interrupted));
    }
}
