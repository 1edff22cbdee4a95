//! A Gelenbe net that is built backwards from its steady state.
//!
//! Each neuron's q is chosen first. The traffic equations then give the rate of outside signals that it
//! needs, so the truth is known without solving anything.

use super::case::{Case, Fact, Truth, array};
use super::log_uniform;
use rand::RngExt;
use spikewalk::Quantity;
use spikewalk_stats::Generator;
use std::ops::Range;

/// Two flows that differ by less than this share differ only by rounding.
const ROUNDING: f64 = 1e-12;

/// The units that one lowering signal removes.
#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Batch {
    #[default]
    One,
    Fixed(i32),
    /// The batch ends after each unit with this probability.
    Geometric(f64),
    All,
}

impl Batch {
    /// The mean number of units removed from an excited neuron whose potential is geometric with ratio
    /// `q`, which is (1 − E[q^size]) / (1 − q).
    fn mean_removed(self, q: f64) -> f64 {
        match self {
            Self::One => 1.0,
            Self::Fixed(size) => (1.0 - q.powi(size)) / (1.0 - q),
            Self::Geometric(p) => 1.0 / (1.0 - q * (1.0 - p)),
            Self::All => 1.0 / (1.0 - q),
        }
    }

    fn key(self) -> String {
        match self {
            Self::One => String::new(),
            Self::Fixed(size) => format!(", batch = {size}"),
            Self::Geometric(p) => format!(", batch = 'geometric({p})'"),
            Self::All => ", batch = 'all'".into(),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Neuron {
    pub(super) q: f64,
    pub(super) rate: f64,
    pub(super) negative: bool,
    /// The rate of the outside signals that raise its magnitude. [`Draft::balance`] sets it.
    pub(super) raising: f64,
    /// The rate of those that lower it.
    pub(super) lowering: f64,
    /// If there is one, `raising` is multiplied by these factors in turn, each for this long, in a cycle.
    pub(super) cycle: Option<([f64; 2], f64)>,
    pub(super) batch: Batch,
    /// Further keys as TOML, each after a comma.
    pub(super) keys: String,
}

/// What a link does to its target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// A spike raises its magnitude.
    Raise,
    /// A spike lowers it.
    Lower,
    /// A lowering signal at the source moves a unit to it.
    Trigger,
}

/// A synapse or a trigger.
#[derive(Debug, Clone)]
pub(super) struct Link {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) effect: Effect,
    pub(super) probability: f64,
    /// Further keys as TOML, each after a comma.
    pub(super) keys: String,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Draft {
    pub(super) neurons: Vec<Neuron>,
    pub(super) links: Vec<Link>,
}

impl Draft {
    /// So many neurons with q and rates from these ranges, each with up to four synapses. `inhibiting` is
    /// the chance that a synapse lowers its target, and that outside signals lower a neuron.
    pub(super) fn random(
        random: &mut Generator,
        count: usize,
        q: Range<f64>,
        rates: Range<f64>,
        inhibiting: f64,
    ) -> Self {
        let mut draft = Self::default();
        for from in 0..count {
            let neuron = draft.add(random.random_range(q.clone()), log_uniform(random, rates.clone()));
            if random.random_bool(inhibiting) {
                draft.neurons[neuron].lowering = draft.neurons[neuron].rate * random.random::<f64>();
            }
            let fan_out = random.random_range(0..=4);
            for _ in 0..fan_out {
                let effect = if random.random_bool(inhibiting) { Effect::Lower } else { Effect::Raise };
                let probability = random.random_range(0.2..0.9) / f64::from(fan_out);
                draft.link(from, random.random_range(0..count), effect, probability);
            }
        }
        draft
    }

    /// Adds a plain neuron, and returns its index.
    pub(super) fn add(&mut self, q: f64, rate: f64) -> usize {
        self.neurons.push(Neuron { q, rate, ..Neuron::default() });
        self.neurons.len() - 1
    }

    pub(super) fn link(&mut self, from: usize, to: usize, effect: Effect, probability: f64) {
        self.links.push(Link { from, to, effect, probability, keys: String::new() });
    }

    /// Gives each neuron the outside signals that its q needs. Where the links alone would raise a neuron
    /// too often, they are weakened.
    pub(super) fn balance(&mut self) {
        let spikes =
            |link: &Link| self.neurons[link.from].q * self.neurons[link.from].rate * link.probability;
        let mut lowering: Vec<f64> = self.neurons.iter().map(|neuron| neuron.lowering).collect();
        for link in self.links.iter().filter(|link| link.effect == Effect::Lower) {
            lowering[link.to] += spikes(link);
        }
        let mut offered = vec![0.0; lowering.len()];
        for link in &self.links {
            offered[link.to] += match link.effect {
                Effect::Raise => spikes(link),
                Effect::Lower => 0.0,
                Effect::Trigger => self.neurons[link.from].q * lowering[link.from] * link.probability,
            };
        }
        // What a neuron needs depends on its own triggers, which may yet be weakened. So the links are held
        // to the least that it can need, which is when each lowering signal takes one unit.
        let least_need =
            |neuron: usize| self.neurons[neuron].q * (self.neurons[neuron].rate + lowering[neuron]);
        let kept: Vec<f64> = (0..offered.len())
            .map(|neuron| least_need(neuron) / offered[neuron])
            .map(|share| if share < 1.0 - ROUNDING { share } else { 1.0 })
            .collect();
        let mut moved = vec![0.0; offered.len()];
        for link in self.links.iter_mut().filter(|link| link.effect != Effect::Lower) {
            link.probability *= kept[link.to];
            moved[link.from] += if link.effect == Effect::Trigger { link.probability } else { 0.0 };
        }
        for (index, neuron) in self.neurons.iter_mut().enumerate() {
            let removed = moved[index] + (1.0 - moved[index]) * neuron.batch.mean_removed(neuron.q);
            let needed = neuron.q * (neuron.rate + lowering[index] * removed);
            let missing = needed - offered[index] * kept[index];
            neuron.raising = if missing > ROUNDING * needed { missing } else { 0.0 };
        }
    }

    /// Each neuron's q and firing rate.
    pub(super) fn flows(&self) -> Vec<Fact> {
        let facts = self.neurons.iter().enumerate().flat_map(|(index, neuron)| {
            [(Quantity::Q, neuron.q), (Quantity::FiringRate, neuron.q * neuron.rate)]
                .map(|(quantity, value)| Fact::of_neuron(index, quantity, value))
        });
        facts.collect()
    }

    /// The flows, and the mean potential of each neuron that is not saturated, in a product form.
    pub(super) fn product_form(&self) -> Vec<Fact> {
        let stable = self.neurons.iter().enumerate().filter(|(_, neuron)| neuron.q < 1.0);
        let potentials = stable.map(|(index, neuron)| {
            let sign = if neuron.negative { -1.0 } else { 1.0 };
            Fact::of_neuron(index, Quantity::Potential, sign * neuron.q / (1.0 - neuron.q))
        });
        self.flows().into_iter().chain(potentials).collect()
    }

    /// Balances a net that has a product form, and makes a case of it.
    pub(super) fn case(mut self) -> Case {
        self.balance();
        Case::new(self.text(), Truth::Known(self.product_form()))
    }

    /// The scenario.
    pub(super) fn text(&self) -> String {
        let neurons = self.neurons.iter().enumerate().map(|(index, neuron)| neuron.table(index));
        let (triggers, synapses): (Vec<_>, Vec<_>) =
            self.links.iter().partition(|link| link.effect == Effect::Trigger);
        let link = |link: &Link| {
            // A spike that `excite`s arrives with its source's sign.
            let same_sign = self.neurons[link.from].negative == self.neurons[link.to].negative;
            let key = match link.effect {
                Effect::Trigger => "probability",
                effect if (effect == Effect::Raise) == same_sign => "excite",
                _ => "inhibit",
            };
            format!(
                "from = 'n{}', to = 'n{}', {key} = {:?}{}",
                link.from, link.to, link.probability, link.keys
            )
        };
        format!(
            "model = 'gelenbe'\n{}{}{}",
            array("neurons", neurons),
            array("synapses", synapses.into_iter().map(link)),
            array("triggers", triggers.into_iter().map(link)),
        )
    }
}

impl Neuron {
    fn table(&self, index: usize) -> String {
        let raising = match self.cycle {
            Some((factors, each)) if self.raising > 0.0 => {
                let [first, second] = factors.map(|factor| factor * self.raising);
                format!("'steps(0: {first}, {each}: {second}, period = {})'", 2.0 * each)
            }
            _ => format!("{:?}", self.raising),
        };
        let (up, down, polarity) = match self.negative {
            true => ("inhibition", "excitation", ", polarity = 'negative'"),
            false => ("excitation", "inhibition", ""),
        };
        let Self { rate, lowering, keys, .. } = self;
        let batch = self.batch.key();
        format!(
            "name = 'n{index}', rate = {rate:?}, {up} = {raising}, {down} = {lowering:?}{polarity}{batch}{keys}"
        )
    }
}
