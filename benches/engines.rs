//! Events per second of each Gelenbe engine, on one thread and with the statistics on.
//! The line marked `auto` is the engine that a user gets.

#[path = "support/nets.rs"]
#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod nets;

use criterion::{BenchmarkGroup, Criterion, Throughput, measurement::WallTime};
use spikewalk_engine::{Kind, Simulation};
use spikewalk_model::gelenbe::{Delay, Shape};
use spikewalk_stats::{Interrupt, Seed, Simulator, Tally};
use std::time::Duration;

fn time(group: &mut BenchmarkGroup<WallTime>, label: &str, net: &nets::Net, kind: Kind) {
    let (network, seed) = (net.network(), Seed::new(2, 0));
    let [simulation, auto] =
        [Some(kind), None].map(|kind| Simulation::new(&network, kind, seed).expect("a sound net"));
    // About as many events as a batch of a default run holds.
    let events = 200_000 + 100 * net.neurons.len() as u64;
    let (mut replica, mut tally) = (simulation.replica(seed.stream(0)), Tally::new(simulation.layout()));
    let mut batch = || replica.advance(events as f64 / net.events_per_time(), &mut tally, &Interrupt::new());
    group.throughput(Throughput::Elements(events));
    let label = if auto.kind() == kind { format!("{label} (auto)") } else { label.into() };
    group.bench_function(label, |bencher| bencher.iter(&mut batch));
}

fn main() {
    let mut criterion =
        Criterion::default().sample_size(10).measurement_time(Duration::from_secs(2)).configure_from_args();
    for recipe in nets::RECIPES {
        let (mut group, mut net) = (criterion.benchmark_group(recipe.name), recipe.build(1));
        for kind in [Kind::Uniform, Kind::Queue] {
            time(&mut group, kind.name(), &net, kind);
        }
        // Each spike is in flight for about as long as a neuron takes to fire.
        let mean = net.neurons.len() as f64 / net.events_per_time();
        net.links.iter_mut().for_each(|link| link.delay = Delay { mean, shape: Shape::Fixed });
        time(&mut group, "queue with delays", &net, Kind::Queue);
        group.finish();
    }
    criterion.final_summary();
}
