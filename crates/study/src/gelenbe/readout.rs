//! A Gelenbe net's quantities, and the tests of its law, from the engines' channels.

use crate::observation::{Channels, Claim, Map, Meter, Readout, Test};
use crate::{Mark, Quantity, Tail};
use rayon::prelude::*;
use spikewalk_engine::Probes;
use spikewalk_model::Reading;
use spikewalk_model::gelenbe::{Network, Servers};
use spikewalk_stats::{Estimate, Scale, Trend};

/// A potential with fewer samples per replica than this has wandered about as far as the run is long.
/// With fewer than eight replicas the count is noisier, and the bar higher.
const WANDERING: f64 = 2.0;
/// If its neuron is also excited for more than this share of the time, it may be growing.
const NEARLY_ALWAYS: f64 = 0.8;
/// Tails, pairs and losses are made of episodes that come in clusters.
const CLUSTERED: Scale = Scale::Positive { skew: 1.0 };
/// The tails that an outcome keeps, which are more than a figure shows.
const KEPT_TAILS: usize = 48;

pub(crate) struct Spikes<'n> {
    net: &'n Network,
    probes: Probes,
    /// Whether a long-run mean is wanted, and not the average over a given stretch of time.
    is_long_run: bool,
    /// See [`Readout::to_resolve`].
    pub(super) to_resolve: Vec<Reading>,
}

impl<'n> Spikes<'n> {
    pub(crate) fn new(net: &'n Network, probes: Probes, is_long_run: bool) -> Self {
        Self { net, probes, is_long_run, to_resolve: Vec::new() }
    }

    /// The channel that is 1 while a neuron that is in no group, or a group, has any unit.
    fn occupied(&self, owner: usize) -> usize {
        let group = owner.checked_sub(self.net.neurons().len());
        group.and_then(|group| self.probes.group_excited(group)).unwrap_or_else(|| self.probes.excited(owner))
    }

    /// Why a potential has no mean to report, if it has none.
    pub(super) fn withheld(&self, neuron: usize, channels: &dyn Channels) -> Option<Mark> {
        match channels.trend(self.probes.potential(neuron))? {
            Trend::Growing { .. } => Some(Mark::Saturated),
            Trend::Level { samples } => {
                let unbounded = self.net.neurons()[neuron].features().capacity.is_none();
                let cell = self.net.group_of(neuron).map_or(neuron, |group| self.net.neurons().len() + group);
                let busy = || channels.estimate(self.occupied(cell)).mean > NEARLY_ALWAYS;
                let judged = !channels.settled() && self.is_long_run;
                let bar = WANDERING * (8.0 / channels.replicas() as f64).max(1.0);
                (samples < bar && unbounded && busy() && judged).then_some(Mark::Unsettled)
            }
        }
    }

    /// The share of time that two neurons or groups are both excited, against the product of their own
    /// shares. Using the run's shares in place of the theory's cancels most of the noise.
    fn independence(&self, (a, b, both): (usize, usize, usize), channels: &dyn Channels) -> Test {
        let [first, second] = [a, b].map(|owner| self.occupied(owner));
        let [qa, qb, joint] = [first, second, both].map(|channel| channels.estimate(channel).mean);
        let excess = channels.combination(&[(both, 1.0), (first, -qb), (second, -qa)]);
        let deviation = Estimate { mean: joint, ..excess }.deviation(qa * qb, CLUSTERED);
        Test { claim: Claim::Together(a, b), theory: qa * qb, estimate: joint, deviation }
    }
}

impl Readout for Spikes<'_> {
    fn channel(&self, Reading { quantity, neuron }: Reading) -> usize {
        let (probes, at) = (&self.probes, neuron as usize);
        let channel = match quantity {
            Quantity::Q => Some(probes.excited(at)),
            Quantity::Potential => Some(probes.potential(at)),
            // A single Poisson clock fires at its rate for as long as it runs, so its spikes need no counting.
            Quantity::FiringRate => probes.spikes(at).or(Some(probes.excited(at))),
            Quantity::ArrivalRate => probes.arrivals(at),
            Quantity::InhibitionRate => probes.inhibitions(at),
            Quantity::RemovalRate => probes.removals(at),
            Quantity::Loss => probes.lost(at),
            Quantity::Tail(level) => probes.tail(at, level),
            Quantity::Frequency | Quantity::Ratio | Quantity::Value => None,
        };
        channel.expect("the simulation was set up for every wanted reading")
    }

    fn meter(&self, reading: Reading, channels: &dyn Channels) -> Result<Meter, Mark> {
        // Only a tail can be of a group.
        let (index, channel) = (reading.neuron as usize, self.channel(reading));
        let neuron = || &self.net.neurons()[index];
        let (scale, factor) = match reading.quantity {
            Quantity::Potential => {
                if let Some(mark) = self.withheld(index, channels) {
                    return Err(mark);
                }
                // The higher a potential, the more its mean is the area under a few long excursions.
                let mean = channels.estimate(channel).mean;
                (Scale::Positive { skew: 4.0 * mean / (1.0 + mean) }, neuron().polarity.sign())
            }
            Quantity::FiringRate if self.probes.spikes(index).is_none() => (Scale::Share, neuron().rate),
            Quantity::FiringRate
            | Quantity::ArrivalRate
            | Quantity::InhibitionRate
            | Quantity::RemovalRate => (Scale::Positive { skew: 0.0 }, 1.0),
            Quantity::Loss => (CLUSTERED, f64::from(neuron().features().capacity.is_some())),
            Quantity::Q | Quantity::Tail(_) => (Scale::Share, 1.0),
            Quantity::Frequency | Quantity::Ratio | Quantity::Value => return Err(Mark::Undefined),
        };
        Ok(Meter { channel, scale, map: Map::Times(factor) })
    }

    fn to_resolve(&self) -> &[Reading] {
        &self.to_resolve
    }

    fn tails(&self, channels: &dyn Channels) -> Vec<Tail> {
        let tail = |(neuron, level, channel)| {
            let estimate = channels.estimate(channel);
            let (low, high) = estimate.interval(CLUSTERED);
            Tail { neuron, level, share: estimate.mean, interval: (low, high.min(1.0)) }
        };
        // They are drawn against q to the power of the level, which only a lone neuron with one server can follow.
        let is_plain = |&(owner, ..): &(usize, u32, usize)| {
            self.net.neurons().get(owner).is_some_and(|neuron| neuron.features().servers == Servers::ONE)
        };
        self.probes.tails().filter(is_plain).take(KEPT_TAILS).map(tail).collect()
    }

    fn product_law(&self, q: &(dyn Fn(usize) -> f64 + Sync), channels: &dyn Channels) -> Vec<Test> {
        let stable = |neuron: usize| q(neuron) < 1.0;
        let tails = self.probes.tails().filter(|tail| stable(tail.0)).map(|(neuron, level, channel)| {
            let (theory, estimate) = (q(neuron).powi(level as i32), channels.estimate(channel));
            let deviation =
                estimate.deviation(theory, CLUSTERED).min(estimate.deviation(theory, Scale::Share));
            Test { claim: Claim::Tail { neuron, level }, theory, estimate: estimate.mean, deviation }
        });
        let pairs: Vec<_> = self.probes.pairs().filter(|pair| stable(pair.0) && stable(pair.1)).collect();
        let mut tests: Vec<_> = tails.collect();
        tests.par_extend(
            pairs.into_par_iter().with_min_len(512).map(|pair| self.independence(pair, channels)),
        );
        tests
    }
}
