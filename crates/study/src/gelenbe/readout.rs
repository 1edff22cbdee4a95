//! A Gelenbe net's quantities, and the tests of its law, from the engines' channels.

use crate::observation::{Channels, Claim, Map, Meter, Readout, Test};
use crate::{Mark, Quantity, Tail};
use rayon::prelude::*;
use spikewalk_engine::Probes;
use spikewalk_model::Reading;
use spikewalk_model::gelenbe::{Network, Timing};
use spikewalk_stats::{Estimate, Scale, Trend};

/// A potential with fewer samples per replica than this has wandered about as far as the run is long.
/// With fewer than eight replicas the count is noisier, and the bar higher.
const WANDERING: f64 = 2.0;
/// If its neuron is also excited for more than this share of the time, it may be growing.
const NEARLY_ALWAYS: f64 = 0.8;
/// The tails and pairs are shares of time, but of episodes that come in clusters.
const CLUSTERED: Scale = Scale::Positive { skew: 1.0 };
/// The tails that an outcome keeps, which are more than a figure shows.
const KEPT_TAILS: usize = 48;

pub(crate) struct Spikes<'n> {
    net: &'n Network,
    probes: Probes,
    /// Whether a long-run mean is wanted, and not the average over a given stretch of time.
    is_long_run: bool,
}

impl<'n> Spikes<'n> {
    pub(crate) fn new(net: &'n Network, probes: Probes, is_long_run: bool) -> Self {
        Self { net, probes, is_long_run }
    }

    /// Why a potential has no mean to report, if it has none.
    pub(super) fn withheld(&self, neuron: usize, channels: &dyn Channels) -> Option<Mark> {
        match channels.trend(self.probes.potential(neuron))? {
            Trend::Growing { .. } => Some(Mark::Saturated),
            Trend::Level { samples } => {
                let unbounded = self.net.neurons()[neuron].features().capacity.is_none();
                let busy = || channels.estimate(self.probes.excited(neuron)).mean > NEARLY_ALWAYS;
                let judged = !channels.settled() && self.is_long_run;
                let bar = WANDERING * (8.0 / channels.replicas() as f64).max(1.0);
                (samples < bar && unbounded && busy() && judged).then_some(Mark::Unsettled)
            }
        }
    }

    /// The share of time that two neurons are both excited, against the product of their own
    /// shares. Using the run's shares in place of the theory's cancels most of the noise.
    fn independence(&self, (a, b, both): (usize, usize, usize), channels: &dyn Channels) -> Test {
        let [first, second] = [a, b].map(|neuron| self.probes.excited(neuron));
        let [qa, qb, joint] = [first, second, both].map(|channel| channels.estimate(channel).mean);
        let excess = channels.combination(&[(both, 1.0), (first, -qb), (second, -qa)]);
        let deviation = Estimate { mean: joint, ..excess }.deviation(qa * qb, CLUSTERED);
        Test { claim: Claim::Together(a, b), theory: qa * qb, estimate: joint, deviation }
    }
}

impl Readout for Spikes<'_> {
    fn channel(&self, Reading { quantity, neuron }: Reading) -> usize {
        let index = neuron as usize;
        match (quantity, &self.net.neurons()[index].features().firing) {
            (Quantity::Potential, _) => self.probes.potential(index),
            (Quantity::FiringRate, Timing::Renewal(_)) => {
                self.probes.spikes(index).unwrap_or(self.probes.excited(index))
            }
            _ => self.probes.excited(index),
        }
    }

    fn meter(&self, reading: Reading, channels: &dyn Channels) -> Result<Meter, Mark> {
        let (index, neuron) = (reading.neuron as usize, &self.net.neurons()[reading.neuron as usize]);
        let excited = |factor| Meter {
            channel: self.probes.excited(index),
            scale: Scale::Share,
            map: Map::Times(factor),
        };
        Ok(match (reading.quantity, &neuron.features().firing, channels.time()) {
            (Quantity::Potential, ..) => {
                if let Some(mark) = self.withheld(index, channels) {
                    return Err(mark);
                }
                // The higher a potential, the more its mean is the area under a few long excursions.
                let channel = self.probes.potential(index);
                let mean = channels.estimate(channel).mean;
                let scale = Scale::Positive { skew: 4.0 * mean / (1.0 + mean) };
                Meter { channel, scale, map: Map::Times(neuron.polarity.sign()) }
            }
            (Quantity::FiringRate, Timing::Varying(schedule), Some(time)) => excited(schedule.rate_at(time)),
            // A Poisson clock fires at its rate for as long as it runs, so its spikes need no counting.
            (Quantity::FiringRate, ..) => self.probes.spikes(index).map_or(excited(neuron.rate), |channel| {
                Meter { channel, scale: Scale::Positive { skew: 0.0 }, map: Map::Times(1.0) }
            }),
            _ => excited(1.0),
        })
    }

    fn tails(&self, channels: &dyn Channels) -> Vec<Tail> {
        let tail = |(neuron, level, channel)| {
            let estimate = channels.estimate(channel);
            let (low, high) = estimate.interval(CLUSTERED);
            Tail { neuron, level, share: estimate.mean, interval: (low, high.min(1.0)) }
        };
        self.probes.tails().take(KEPT_TAILS).map(tail).collect()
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
