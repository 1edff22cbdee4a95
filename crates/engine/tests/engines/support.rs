//! Nets and measurements that the tests share.

use spikewalk_engine::{Cause, Event, Kind, Probes, Replica, Simulation};
use spikewalk_model::{
    Names,
    gelenbe::{Delay, Features, Link, Network, Neuron, Shape, Timing},
};
use spikewalk_stats::{Interrupt, Seed, Simulator, Tally};
use std::ops::ControlFlow;

pub(crate) const KINDS: [Kind; 2] = [Kind::Queue, Kind::Uniform];
pub(crate) const SEED: u64 = 20;
pub(crate) static CALM: Interrupt = Interrupt::new();

pub(crate) fn net(neurons: impl Into<Vec<Neuron>>, links: &[Link]) -> Network {
    let neurons = neurons.into();
    Network::new(Names::numbered("n", neurons.len()), neurons, links.iter().copied()).unwrap()
}

pub(crate) fn simulation(net: &Network, kind: Kind) -> Simulation {
    Simulation::new(net, Some(kind), Seed::new(SEED, 0)).unwrap()
}

pub(crate) fn stream(replica: u64) -> spikewalk_stats::Generator {
    Seed::new(SEED, 0).stream(replica)
}

pub(crate) const COUPLE: [(u32, u32, f64, f64); 2] = [(0, 1, 0.4, 0.3), (1, 0, 0.2, 0.5)];

pub(crate) fn links(list: &[(u32, u32, f64, f64)]) -> Vec<Link> {
    list.iter().map(|&(from, to, excite, inhibit)| Link::new(from, to, excite, inhibit)).collect()
}

/// Two neurons whose q, when plain and joined by [`COUPLE`], is [`COUPLE_Q`].
pub(crate) fn couple([a, b]: [Features; 2]) -> [Neuron; 2] {
    [Neuron::new(2.0, 1.0, 0.3).with(a), Neuron::new(1.5, 0.4, 0.2).with(b)]
}

pub(crate) const COUPLE_Q: [f64; 2] = [0.430_945_48, 0.380_255_70];

/// The events of a replica from now until a time.
pub(crate) fn events_until(replica: &mut Replica, time: f64) -> Vec<Event> {
    let mut events = Vec::new();
    let mut keep = |event: &Event| {
        events.push(*event);
        ControlFlow::Continue(())
    };
    replica.observe_until(time, &mut keep, &CALM).unwrap();
    events
}

/// Every event on the queue engine, in a run that stops at each of these times.
pub(crate) fn trace(net: &Network, stops: &[f64]) -> Vec<Event> {
    let mut replica = Replica::new(net, SEED).unwrap();
    stops.iter().flat_map(|&time| events_until(&mut replica, time)).collect()
}

pub(crate) fn fired(event: &Event) -> bool {
    matches!(event.cause, Cause::Fired { .. })
}

pub(crate) fn raised(event: &Event) -> bool {
    event.potential > event.before
}

pub(crate) fn lowered(event: &Event) -> bool {
    event.potential < event.before && !fired(event)
}

/// The times of a neuron's events of one kind.
pub(crate) fn times(events: &[Event], neuron: usize, kind: fn(&Event) -> bool) -> Vec<f64> {
    events.iter().filter(|event| event.neuron == neuron && kind(event)).map(|event| event.time).collect()
}

pub(crate) fn firing(shape: Shape) -> Features {
    Features { firing: Timing::Renewal(shape), ..Features::default() }
}

/// A synapse that takes every spike of its source.
pub(crate) fn delayed(from: u32, to: u32, mean: f64, shape: Shape) -> Link {
    Link { delay: Delay { mean, shape }, ..Link::new(from, to, 1.0, 0.0) }
}

/// Asserts that a mean is within 5 standard errors of `truth`, and that these are at most `share` of it.
#[track_caller]
pub(crate) fn check_mean(values: &[f64], truth: f64, share: f64, case: impl std::fmt::Debug) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let spread = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>();
    let margin = 5.0 * (spread / (count * (count - 1.0))).sqrt() + 1e-12 * truth;
    assert!((mean - truth).abs() <= margin, "{case:?}: {mean} ± {margin} misses {truth}");
    assert!(margin <= share * truth, "{case:?}: ± {margin} is too wide to test {truth}");
}

/// Independent values of every channel, one from each replica.
pub(crate) struct Runs {
    pub(crate) probes: Probes,
    pub(crate) tallies: Vec<Tally>,
    kind: Kind,
}

impl Runs {
    /// The averages of 32 replicas over `time`, after a warm-up a tenth as long.
    pub(crate) fn steady(net: &Network, kind: Kind, time: f64) -> Self {
        Self::of(net, kind, 32, |replica, tally| {
            replica.advance(time / 10.0, tally, &CALM).unwrap();
            replica.advance(time, tally, &CALM).unwrap();
        })
    }

    pub(crate) fn of(
        net: &Network,
        kind: Kind,
        replicas: u64,
        run: impl Fn(&mut dyn spikewalk_stats::Replica, &mut Tally),
    ) -> Self {
        let simulation = simulation(net, kind);
        let one = |index| {
            let mut tally = Tally::new(simulation.layout());
            run(&mut *simulation.replica(stream(index)), &mut tally);
            tally
        };
        Self { probes: simulation.probes().clone(), tallies: (0..replicas).map(one).collect(), kind }
    }

    /// [`check_mean`] of a value of each replica.
    #[track_caller]
    pub(crate) fn check(&self, value: impl Fn(&Tally) -> f64, truth: f64, share: f64) {
        check_mean(&self.tallies.iter().map(value).collect::<Vec<_>>(), truth, share, self.kind);
    }

    #[track_caller]
    pub(crate) fn check_q(&self, truths: &[f64]) {
        for (neuron, &truth) in truths.iter().enumerate() {
            self.check(|tally| tally.means[self.probes.excited(neuron)], truth, 0.03);
        }
    }

    #[track_caller]
    pub(crate) fn check_potentials(&self, truths: &[f64]) {
        for (neuron, &truth) in truths.iter().enumerate() {
            self.check(|tally| tally.means[self.probes.potential(neuron)], truth, 0.08);
        }
    }
}
