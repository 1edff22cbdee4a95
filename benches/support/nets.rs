//! The nets that the benchmarks run, built backwards from a chosen q so that the answer is known.

use rand::RngExt;
use spikewalk::Instance;
use spikewalk_model::{
    Names,
    gelenbe::{Link, Network, Neuron},
};
use spikewalk_stats::{Generator, Seed};
use std::ops::Range;

/// Whom each neuron sends its spikes to.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Wiring {
    /// This many others, at random.
    Random(usize),
    /// Random others, whose number follows a power law.
    Hubs,
    /// The next one.
    Chain,
    /// Its four neighbours on a torus.
    Grid,
}

/// How to build a net.
#[derive(Debug, Clone)]
pub(crate) struct Recipe {
    pub(crate) name: &'static str,
    pub(crate) neurons: usize,
    pub(crate) wiring: Wiring,
    /// The range of q in the first and in the second half of the net.
    pub(crate) loads: [Range<f64>; 2],
    /// The firing rates span this many powers of ten.
    pub(crate) decades: f64,
}

const BUSY: Range<f64> = 0.3..0.7;
const QUIET: Range<f64> = 0.005..0.03;

const fn busy(name: &'static str, neurons: usize, wiring: Wiring) -> Recipe {
    Recipe { name, neurons, wiring, loads: [BUSY; 2], decades: 0.5 }
}

/// The standard nets.
pub(crate) const RECIPES: [Recipe; 10] = [
    busy("small", 8, Wiring::Random(4)),
    busy("medium", 1_000, Wiring::Random(10)),
    busy("dense", 500, Wiring::Random(499)),
    Recipe { loads: [QUIET; 2], decades: 4.0, ..busy("quiet", 1_000, Wiring::Random(10)) },
    busy("large", 100_000, Wiring::Random(10)),
    busy("hubs", 10_000, Wiring::Hubs),
    busy("chain", 10_000, Wiring::Chain),
    busy("grid", 10_000, Wiring::Grid),
    Recipe { decades: 6.0, ..busy("stiff", 1_000, Wiring::Random(10)) },
    Recipe { loads: [BUSY, QUIET], ..busy("mixed", 1_000, Wiring::Random(10)) },
];

/// A net's parts, and its steady state.
#[derive(Debug, Clone)]
pub(crate) struct Net {
    pub(crate) neurons: Vec<Neuron>,
    pub(crate) links: Vec<Link>,
    pub(crate) q: Vec<f64>,
}

impl Recipe {
    pub(crate) fn build(&self, seed: u64) -> Net {
        let (count, random) = (self.neurons, &mut Seed::new(seed, 0).stream(0));
        let q: Vec<f64> =
            (0..count).map(|i| random.random_range(self.loads[2 * i / count].clone())).collect();
        let mut neuron = |q: &f64| {
            let rate = 10f64.powf(self.decades * random.random_range(-0.5..0.5));
            Neuron::new(rate, 0.0, 0.1 * q * rate)
        };
        let neurons = q.iter().map(&mut neuron).collect();
        let mut links = Vec::new();
        for from in 0..count {
            let targets = self.targets(from, random);
            for &to in &targets {
                let share = random.random_range(0.6..1.0) / targets.len() as f64;
                let (excite, inhibit) = if random.random_bool(0.7) { (share, 0.0) } else { (0.0, share) };
                links.push(Link::new(from as u32, to as u32, excite, inhibit));
            }
        }
        let mut net = Net { neurons, links, q };
        net.balance();
        net
    }

    fn targets(&self, from: usize, random: &mut Generator) -> Vec<usize> {
        let (count, side) = (self.neurons, self.neurons.isqrt());
        let fan_out = match self.wiring {
            Wiring::Random(fan_out) => fan_out,
            Wiring::Hubs => (2.0 / random.random::<f64>()) as usize,
            Wiring::Chain => return (from + 1..count).take(1).collect(),
            Wiring::Grid => {
                return [1, side, count - side, count - 1].map(|step| (from + step) % count).into();
            }
        };
        let others = rand::seq::index::sample(random, count - 1, fan_out.min(count - 1));
        others.iter().map(|step| (from + 1 + step) % count).collect()
    }
}

impl Net {
    /// Gives each neuron the outside excitation that its q needs. Where its peers alone would give it
    /// more, their excitatory synapses to it are weakened.
    fn balance(&mut self) {
        let mut needed: Vec<f64> =
            self.neurons.iter().zip(&self.q).map(|(n, q)| q * (n.rate + n.inhibition)).collect();
        let mut offered = vec![0.0; needed.len()];
        for link in &self.links {
            let (from, to) = (link.from as usize, link.to as usize);
            let spikes = self.q[from] * self.neurons[from].rate;
            needed[to] += self.q[to] * spikes * link.inhibit;
            offered[to] += spikes * link.excite;
        }
        for link in &mut self.links {
            link.excite *= (needed[link.to as usize] / offered[link.to as usize]).min(1.0);
        }
        for (index, neuron) in self.neurons.iter_mut().enumerate() {
            neuron.excitation = (needed[index] - offered[index]).max(0.0);
        }
    }

    pub(crate) fn network(&self) -> Network {
        let names = Names::numbered("n", self.neurons.len());
        Network::new(names, self.neurons.clone(), self.links.iter().copied())
            .expect("a generated net is sound")
    }

    pub(crate) fn instance(&self) -> Instance {
        let network = spikewalk_model::Network::Gelenbe(self.network());
        Instance::from(network)
    }

    /// Outside arrivals and firings per unit of time, in the steady state.
    pub(crate) fn events_per_time(&self) -> f64 {
        self.neurons.iter().zip(&self.q).map(|(n, q)| n.excitation + n.inhibition + q * n.rate).sum()
    }
}
