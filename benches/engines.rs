//! Events per second of each Gelenbe engine, on one thread and with the statistics on.
//! The line marked `auto` is the engine that a user gets.

#[path = "support/nets.rs"]
#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod nets;

use criterion::{BenchmarkGroup, Criterion, Throughput, measurement::WallTime};
use spikewalk_engine::{Kind, Simulation};
use spikewalk_model::gelenbe::{Delay, Features, Neuron, Schedule, Servers, Shape, Timing};
use spikewalk_stats::{Interrupt, Seed, Simulator, Tally};
use std::{sync::Arc, time::Duration};

fn time(group: &mut BenchmarkGroup<WallTime>, label: &str, net: &nets::Net, kind: Option<Kind>) {
    let (network, seed) = (net.network(), Seed::new(2, 0));
    let [simulation, auto] =
        [kind, None].map(|kind| Simulation::new(&network, kind, seed).expect("a sound net"));
    // About as many events as a batch of a default run holds.
    let events = 200_000 + 100 * net.neurons.len() as u64;
    let (mut replica, mut tally) = (simulation.replica(seed.stream(0)), Tally::new(simulation.layout()));
    let mut batch = || replica.advance(events as f64 / net.events_per_time(), &mut tally, &Interrupt::new());
    group.throughput(Throughput::Elements(events));
    let label = if auto.kind() == simulation.kind() { format!("{label} (auto)") } else { label.into() };
    group.bench_function(label, |bencher| bencher.iter(&mut batch));
}

type Change = fn(&mut nets::Net);

/// Ways in which a net can stop being a plain Markov chain. None changes its flow of events by much.
const CHANGES: [(&str, Change); 6] = [
    ("one input steps", |net| {
        let steps = vec![(0.0, 0.1), (1.0, net.neurons[0].excitation + 0.01)];
        let excitation = Timing::Varying(Arc::new(Schedule { steps, period: None }));
        give(&mut net.neurons[..1], Features { excitation, ..Features::default() });
    }),
    ("one gamma neuron", |net| give(&mut net.neurons[..1], gamma())),
    ("all gamma neurons", |net| give(&mut net.neurons, gamma())),
    ("all synapses delayed", |net| {
        let delays = (0..).map(|index| Delay::fixed(0.1 + 1.8 * (0.618_034 * f64::from(index)).fract()));
        net.links.iter_mut().zip(delays).for_each(|(link, delay)| link.delay = delay);
    }),
    ("three servers each", |net| {
        net.neurons.iter_mut().for_each(|neuron| neuron.rate /= 3.0);
        // The flow of events is computed as r·q, which with servers stands for r times the busy ones.
        net.q.iter_mut().for_each(|q| *q *= 3.0);
        give(&mut net.neurons, Features { servers: Servers::Finite(3), ..Features::default() });
    }),
    ("groups of four", |net| {
        for (index, neuron) in net.neurons.iter_mut().enumerate() {
            // Four members share one server, which must be this much faster to keep up with them.
            (neuron.rate, net.q[index]) = (5.0 * neuron.rate, net.q[index] / 5.0);
            let group = Some(format!("g{}", index / 4).into());
            neuron.features = Some(Arc::new(Features { group, ..Features::default() }));
        }
    }),
];

fn gamma() -> Features {
    Features { firing: Timing::Renewal(Shape::Gamma { shape: 2.0 }), ..Features::default() }
}

fn give(neurons: &mut [Neuron], features: Features) {
    let features = Arc::new(features);
    neurons.iter_mut().for_each(|neuron| neuron.features = Some(features.clone()));
}

fn main() {
    let mut criterion =
        Criterion::default().sample_size(10).measurement_time(Duration::from_secs(2)).configure_from_args();
    for recipe in nets::RECIPES {
        let (mut group, mut net) = (criterion.benchmark_group(recipe.name), recipe.build(1));
        for kind in [Kind::Uniform, Kind::Queue] {
            time(&mut group, kind.name(), &net, Some(kind));
        }
        if ["medium", "large"].contains(&recipe.name) {
            for (label, change) in CHANGES {
                let mut changed = net.clone();
                change(&mut changed);
                time(&mut group, label, &changed, None);
            }
        }
        // Each spike is in flight for about as long as a neuron takes to fire.
        let mean = net.neurons.len() as f64 / net.events_per_time();
        net.links.iter_mut().for_each(|link| link.delay = Delay { mean, shape: Shape::Fixed });
        time(&mut group, "queue with delays", &net, Some(Kind::Queue));
        group.finish();
    }
    criterion.final_summary();
}
