//! Readjustments of Eisman neurons per second, on one thread and with the statistics on.

use criterion::{Criterion, Throughput};
use rand::RngExt;
use spikewalk_model::eisman::{Input, Network, Sketch, Source};
use spikewalk_pulse::Simulation;
use spikewalk_stats::{Interrupt, Seed, Simulator, Tally};

/// The readjustments in one timed stretch.
const EVENTS: u64 = 1_000_000;

/// Each neuron has an input of weight 2, which keeps it from freezing, and axons from random neurons.
fn random_net(neurons: u32, fan_in: usize) -> Network {
    let (mut net, mut random) = (Sketch::default(), Seed::new(1, 0).stream(0));
    for _ in 0..neurons {
        let mut axons = vec![(net.input(Input::Frequency(random.random_range(0.2..0.8))), 2)];
        axons.resize_with(fan_in, || {
            (Source::Neuron(random.random_range(0..neurons)), if random.random() { 1 } else { -1 })
        });
        net.neuron((axons.iter().map(|axon| axon.1).sum::<i32>() + 1).div_euclid(2), &axons);
    }
    net.finish().expect("the net has no blocks to miswire")
}

/// Each stage adds a constant to the one before, through a block.
fn sums(stages: usize) -> Network {
    let mut net = Sketch::default();
    let [first, step] = [1.0, 0.1].map(|ratio| net.input(Input::Ratio(ratio)));
    (0..stages).fold(first, |total, _| {
        let both = [(total, 1), (step, 1)];
        let gates = net.block(&[(1, &both), (2, &both)]);
        net.neuron(2, &[(gates[0], 2), (gates[1], -1), (net.upcoming(), 1)])
    });
    net.finish().expect("each block feeds one neuron")
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("pulses");
    group.throughput(Throughput::Elements(EVENTS));
    for (name, net, memory) in [
        ("small", random_net(16, 4), 1),
        ("medium", random_net(1_000, 5), 1),
        ("jitter", random_net(1_000, 5), 4096),
        ("wide", random_net(1_000, 100), 4096),
        ("blocks", sums(30), 4096),
    ] {
        let simulator = Simulation::with_memory(&net, memory);
        let mut replica = simulator.replica(Seed::new(2, 0).stream(0));
        let (mut tally, time) = (Tally::new(simulator.layout()), EVENTS as f64 / net.names().len() as f64);
        group.bench_function(name, |bencher| {
            bencher.iter(|| replica.advance(time, &mut tally, &Interrupt::new()))
        });
    }
    group.finish();
    criterion.final_summary();
}
