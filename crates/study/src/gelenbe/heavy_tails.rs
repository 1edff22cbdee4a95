//! What a run has not yet seen of the laws of intervals that have a heavy tail, and of batches of arrivals.

use spikewalk_model::gelenbe::{Batch, Network, Shape, Timing};
use spikewalk_stats::{Demand, criteria};
use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::gamma::gamma_ur;
use std::collections::BTreeMap;

/// A law whose [rarity](Shape::rarity) is below this shows its tail in any run that has settled.
const HEAVY: f64 = 40.0;
/// A share of a mean that is too small to pass on to other neurons.
const NEGLIGIBLE: f64 = 1e-3;

/// A clock whose rare draws matter: it has a heavy-tailed law of intervals, or it brings batches.
#[derive(Debug, Clone, Copy)]
pub(super) struct HeavyClock {
    pub(super) neuron: usize,
    /// About how many draws it takes to meet one of those that matter.
    rarity: f64,
    /// The law of its intervals if that is what is heavy, and else exponential.
    shape: Shape,
    /// The rate of outside signals; `None` for the neuron's firing.
    outside: Option<f64>,
}

/// [`Shape::rarity`] for the sizes of a batch. Even batches of one size must be met many times over, since
/// each may outweigh all the single units between two of them.
fn batch_rarity(batch: &Batch) -> f64 {
    let least = Shape::Exponential.rarity();
    let Batch::Listed(sizes) = batch else { return least };
    let moment = |power| sizes.iter().map(|&(size, p)| p * f64::from(size).powi(power)).sum::<f64>();
    (moment(4) / moment(2).powi(2)).max(least)
}

/// The clocks of a net whose rare draws matter.
pub(super) fn heavy_clocks(net: &Network) -> Vec<HeavyClock> {
    let mut clocks = Vec::new();
    for (index, neuron) in net.neurons().iter().enumerate() {
        let Some(features) = &neuron.features else { continue };
        let mut add =
            |rarity, shape, outside| clocks.push(HeavyClock { neuron: index, rarity, shape, outside });
        let rates = [None, Some(neuron.excitation), Some(neuron.inhibition)];
        for (timing, outside) in features.clocks().into_iter().zip(rates) {
            if let Timing::Renewal(shape) = *timing
                && shape.rarity() > HEAVY
            {
                // A potential depends on the squares of firing intervals, but on outside intervals as they are.
                add(shape.rarity().powf(if outside.is_some() { 0.75 } else { 1.0 }), shape, outside);
            }
        }
        if features.excitation_batch != Batch::Fixed(1) {
            add(batch_rarity(&features.excitation_batch), Shape::Exponential, Some(neuron.excitation));
        }
    }
    clocks
}

impl HeavyClock {
    /// The intervals drawn in a total time of `exposure`, in which the neuron fired at `firing_rate`.
    fn draws(&self, firing_rate: f64, exposure: f64) -> f64 {
        self.outside.unwrap_or(firing_rate) * exposure
    }

    /// The share of E S that such a run has typically missed, and so of the time that the neuron is excited.
    pub(super) fn missed_time(&self, firing_rate: f64, exposure: f64) -> f64 {
        self.share_beyond(1.0, firing_rate, exposure)
    }

    /// The share of a `moment` of the intervals that comes from those above the quantile 1 − 1/n, for n draws.
    fn share_beyond(&self, moment: f64, firing_rate: f64, exposure: f64) -> f64 {
        let draws = self.draws(firing_rate, exposure).max(2.0);
        match self.shape {
            Shape::Lognormal { sigma } => {
                let normal = Normal::standard();
                normal.cdf(normal.inverse_cdf(draws.recip()) + moment * sigma)
            }
            Shape::Weibull { shape } => gamma_ur(1.0 + moment / shape, draws.ln()),
            // For a small shape, that quantile is about ln(1 + draws × shape) scales.
            Shape::Gamma { shape } => gamma_ur(shape + moment, (draws * shape).ln_1p()),
            Shape::Exponential | Shape::Fixed | Shape::Uniform { .. } => 0.0,
        }
    }

    /// What the clock demands of such a run; `None` if it drew nothing.
    pub(super) fn demand(&self, firing_rate: f64, exposure: f64) -> Option<Demand> {
        let draws = self.draws(firing_rate, exposure);
        (draws > 0.0).then(|| criteria::rare_intervals(draws, self.rarity))
    }
}

/// For the neurons at and behind heavy-tailed firing, the share of the waiting units that the run has missed.
///
/// Units pile up during a long firing interval S, and add an area that grows as S². By the formula of Pollaczek
/// and Khinchine, the mean number of waiting units is in proportion to E S². A run with n draws has typically
/// seen none above the quantile 1 − 1/n, and so lacks their part of E S². Its own spread shows no sign of that.
/// A neuron that gets a share of the spikes gets that share of the burst which follows.
pub(super) fn missed_shares(
    net: &Network,
    clocks: &[HeavyClock],
    firing_rate: impl Fn(usize) -> f64,
    exposure: f64,
) -> BTreeMap<usize, f64> {
    let own =
        |clock: &HeavyClock| (clock.neuron, clock.share_beyond(2.0, firing_rate(clock.neuron), exposure));
    let mut pending: std::collections::VecDeque<_> =
        clocks.iter().filter(|c| c.outside.is_none()).map(own).collect();
    let mut shares = BTreeMap::new();
    while let Some((neuron, share)) = pending.pop_front() {
        if share > shares.get(&neuron).copied().unwrap_or(NEGLIGIBLE) {
            shares.insert(neuron, share);
            pending.extend(
                net.synapses(neuron).iter().map(|to| (to.target as usize, share * to.probability.min(1.0))),
            );
        }
    }
    shares
}
