//! Nets and measurements that the tests share.

use spikewalk_engine::{Event, Kind, Probes, Simulation};
use spikewalk_model::{
    Names,
    gelenbe::{Features, Link, Network, Neuron},
};
use spikewalk_stats::{Interrupt, Seed, Simulator, Tally};

pub(crate) const KINDS: [Kind; 2] = [Kind::Queue, Kind::Uniform];
pub(crate) const SEED: u64 = 20;
pub(crate) static CALM: Interrupt = Interrupt::new();

pub(crate) fn net(neurons: impl Into<Vec<Neuron>>, links: &[Link]) -> Network {
    let neurons = neurons.into();
    Network::new(Names::numbered("n", neurons.len()), neurons, links.iter().copied()).unwrap()
}

pub(crate) fn simulation(net: &Network, kind: Kind) -> Simulation<'_> {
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

/// Every change of a potential on the queue engine, in a run that is made of these stretches.
pub(crate) fn trace(net: &Network, stretches: &[f64]) -> Vec<Event> {
    let (simulation, mut events) = (simulation(net, Kind::Queue), Vec::new());
    let mut keep = |event| {
        events.push(event);
        Ok(())
    };
    let all: Vec<_> = (0..net.neurons().len()).collect();
    let mut replica = simulation.traced(stream(0), &all, &mut keep).unwrap();
    for &time in stretches {
        replica.advance(time, &mut Tally::new(simulation.layout()), &CALM).unwrap();
    }
    drop(replica);
    events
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
