//! A scenario's synapses as a vector of non-negative weights.
//!
//! As in Gelenbe's learning algorithm (1993), the weights are rates ω = r·p, and a neuron fires at their
//! sum. The rate of its spikes that leave the net is one more weight. Each weight is divided by the rate
//! that its neuron had before training, so that the search sees them all on one scale.

use super::readings;
use crate::train::{
    cells::text,
    error::{Error, refuse},
};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use spikewalk_analytic::gelenbe::{Gradient, SteadyState};
use spikewalk_model::{
    self as model, Output,
    gelenbe::{Batch, Delay, Effect, Extension, Link, Network, Servers},
};
use spikewalk_scenario::Scenario;
use std::collections::BTreeSet;

/// No weight may pass this many times its neuron's untrained rate, and no departure rate may fall below
/// that rate divided by it. Rates that are further apart would make the trained net slow to simulate.
const MAX_RATIO: f64 = 30.0;

/// At a random start, the share of a neuron's spikes that go to other neurons.
const SENT_ON: f64 = 0.95;

/// Two neurons that a synapse joins. It has a weight for raising and one for lowering.
pub(super) struct Pair {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) delay: Delay,
}

/// The layout of the weights: two for each pair, and then a departure for each neuron.
pub(super) struct Wiring {
    /// The untrained net and its outputs, at the scenario's own parameters.
    pub(super) net: Network,
    pub(super) outputs: Vec<Output>,
    /// In the order of their sources.
    pub(super) pairs: Vec<Pair>,
    /// For each neuron, the rate that a weight of 1 stands for.
    scales: Vec<f64>,
}

/// Random probabilities that a spike raises, and that it lowers, each of so many targets. Together they
/// come to [`SENT_ON`]. Raising is 1.7 times as likely, so that the targets are not silent from the start.
pub(super) fn random_shares(targets: usize, rng: &mut ChaCha8Rng) -> Vec<[f64; 2]> {
    let draws: Vec<_> =
        (0..targets).map(|_| [1.7, 1.0].map(|mean| mean * (0.01 + rng.random::<f64>().powi(2)))).collect();
    let total: f64 = draws.iter().flatten().sum();
    draws.into_iter().map(|draw| draw.map(|share| SENT_ON * share / total)).collect()
}

impl Wiring {
    /// The layout, and the scenario's own weights in it.
    pub(super) fn new(scenario: &Scenario) -> Result<(Self, Vec<f64>), Error> {
        let instance = scenario.build(&[])?;
        let model::Network::Gelenbe(net) = instance.network else {
            return refuse("only a Gelenbe net can be trained", "build an Eisman net with `compile`");
        };
        // The gradient is that of the product form, at rates that never change.
        let is_obstacle = |extension: Extension| {
            extension != Extension::Servers
                && !(extension.keeps_product_form() && extension.keeps_poisson_clocks())
        };
        if let Some((neuron, extension)) = net.first_extension(is_obstacle) {
            let (name, what) = (&net.names()[neuron], extension.description());
            let remedy = "train the net with constant rates, exponential intervals and no capacities";
            return refuse(
                format!("training needs an exact product form, but neuron {name:?} has {what}"),
                remedy,
            );
        }
        if let Some(output) =
            instance.outputs.iter().find(|output| !output.readings().iter().all(readings::has_gradient))
        {
            return refuse(
                format!("the output {:?} reads a flow or a tail, which training cannot follow", output.name),
                "write it with `q`, `potential` and `firing_rate`",
            );
        }
        let (mut pairs, mut weights) = (Vec::<Pair>::new(), Vec::new());
        let listed = listed_pairs(scenario, &net);
        for from in 0..net.neurons().len() {
            let mut synapses: Vec<_> = net.synapses(from).iter().enumerate().collect();
            synapses.sort_by_key(|(_, synapse)| synapse.target);
            for &(index, synapse) in &synapses {
                let (to, delay) =
                    (synapse.target as usize, net.delays(from).map_or(Delay::NONE, |all| all[index]));
                if pairs.last().is_none_or(|last| (last.from, last.to, last.delay) != (from, to, delay)) {
                    pairs.push(Pair { from, to, delay });
                    weights.extend([0.0; 2]);
                }
                weights[2 * (pairs.len() - 1) + synapse.effect as usize] += synapse.probability;
            }
            // The network leaves out a synapse of no strength, but it may learn some.
            for &(_, to) in listed.range((from, 0)..(from + 1, 0)) {
                if synapses.binary_search_by_key(&to, |(_, synapse)| synapse.target as usize).is_err() {
                    pairs.push(Pair { from, to, delay: Delay::NONE });
                    weights.extend([0.0; 2]);
                }
            }
        }
        check_servers(&net, &pairs)?;
        weights.extend((0..net.neurons().len()).map(|neuron| net.departure(neuron).max(MAX_RATIO.recip())));
        let fastest =
            net.neurons().iter().map(|n| n.rate.max(n.excitation).max(n.inhibition)).fold(0.0, f64::max);
        let rates =
            net.neurons().iter().map(|neuron| [neuron.rate, fastest].into_iter().find(|&rate| rate > 0.0));
        let scales = rates.map(|rate| rate.unwrap_or(1.0)).collect();
        Ok((Self { net, outputs: instance.outputs, pairs, scales }, weights))
    }

    /// The least and the greatest value of each weight. Some spikes always leave, so none is trapped.
    pub(super) fn bounds(&self) -> [Vec<f64>; 2] {
        let mut least = vec![0.0; 2 * self.pairs.len()];
        least.extend(self.scales.iter().map(|_| MAX_RATIO.recip()));
        [least.clone(), vec![MAX_RATIO; least.len()]]
    }

    /// Weights for a fresh start.
    pub(super) fn random(&self, rng: &mut ChaCha8Rng) -> Vec<f64> {
        let (mut weights, mut departures) = (Vec::new(), vec![1.0; self.scales.len()]);
        for pairs in self.pairs.chunk_by(|a, b| a.from == b.from) {
            weights.extend(random_shares(pairs.len(), rng).into_iter().flatten());
            departures[pairs[0].from] = 1.0 - SENT_ON;
        }
        [weights, departures].concat()
    }

    /// Each pair with its excitatory and inhibitory rates, ω⁺ and ω⁻. Between neurons of opposite polarity
    /// it is inhibition that raises the magnitude of the potential.
    pub(super) fn synapses<'a>(
        &'a self,
        weights: &'a [f64],
    ) -> impl Iterator<Item = (&'a Pair, [f64; 2])> + Clone {
        self.pairs.iter().zip(weights.as_chunks().0).map(|(pair, &[raise, lower])| {
            let alike = self.net.neurons()[pair.from].polarity == self.net.neurons()[pair.to].polarity;
            (
                pair,
                if alike { [raise, lower] } else { [lower, raise] }
                    .map(|weight| weight * self.scales[pair.from]),
            )
        })
    }

    /// Each neuron's rate of spikes that leave the net.
    pub(super) fn departures(&self, weights: &[f64]) -> Vec<f64> {
        weights[2 * self.pairs.len()..]
            .iter()
            .zip(&self.scales)
            .map(|(weight, scale)| weight * scale)
            .collect()
    }

    /// The net with these weights.
    pub(super) fn network(&self, weights: &[f64]) -> Result<Network, Error> {
        let (mut neurons, mut rates) = (self.net.neurons().to_vec(), self.departures(weights));
        self.synapses(weights).for_each(|(pair, [excite, inhibit])| rates[pair.from] += excite + inhibit);
        neurons.iter_mut().zip(&rates).for_each(|(neuron, &rate)| neuron.rate = rate);
        let links = self.synapses(weights).map(|(pair, strength)| {
            // A step of the search can overshoot a bound by its rounding.
            let [excite, inhibit] = strength.map(|weight| weight.max(0.0) / rates[pair.from]);
            Link::new(pair.from as u32, pair.to as u32, excite, inhibit)
        });
        Network::new(self.net.names().clone(), neurons, links)
            .or_else(|fault| refuse(fault.cause, fault.remedy))
    }

    /// Adds one sample's derivatives by the weights to `sums`.
    pub(super) fn accumulate(&self, state: &SteadyState, gradients: &[Gradient], sums: &mut [f64]) {
        let (of_pairs, of_departures) = sums.split_at_mut(2 * self.pairs.len());
        for (&Pair { from, to, .. }, sums) in self.pairs.iter().zip(of_pairs.as_chunks_mut::<2>().0) {
            for effect in [Effect::Raise, Effect::Lower] {
                let slope = Gradient::of_weight(&self.net, state, gradients, [from, to], effect);
                sums[effect as usize] += self.scales[from] * slope;
            }
        }
        for ((sum, gradient), scale) in of_departures.iter_mut().zip(gradients).zip(&self.scales) {
            *sum += scale * gradient.departure;
        }
    }
}

/// Any synapse may learn to inhibit. A neuron with servers then keeps the product form only if it loses its units
/// one at a time, and sends nothing on.
fn check_servers(net: &Network, pairs: &[Pair]) -> Result<(), Error> {
    let is_obstacle = |&at: &usize| {
        let features = net.neurons()[at].features();
        let sends = || features.has_triggers() || pairs.binary_search_by_key(&at, |pair| pair.from).is_ok();
        features.servers != Servers::ONE && (features.batch != Batch::Fixed(1) || sends())
    };
    let Some(neuron) = (0..net.neurons().len()).find(is_obstacle) else { return Ok(()) };
    refuse(
        format!(
            "training needs an exact product form, but neuron {:?} has several servers, and also a batch, triggers or synapses from it",
            &net.names()[neuron]
        ),
        "give `servers` only to neurons whose spikes leave the net",
    )
}

/// The pairs that the scenario's table of synapses names.
fn listed_pairs(scenario: &Scenario, net: &Network) -> BTreeSet<(usize, usize)> {
    let table = scenario.document().table("synapses");
    let end = |row, key| Some(net.names().find(&text(table, row, key)?)? as usize);
    (0..table.rows()).filter_map(|row| end(row, "from").zip(end(row, "to"))).collect()
}
