//! The means, tails and quantiles of a measured histogram, with their intervals.

use super::{BINS, EXACT, Histogram, LARGEST, bin, edge};
use crate::{Estimate, Measurement, Scale, critical_value};
use std::f64::consts::FRAC_PI_2;

/// The spread of a tail is trusted once the tail holds this many independent clusters of values.
const ENOUGH_CLUSTERS: f64 = 25.0;
/// The mean stay in a queue is as skewed as the area under a random walk: see [`Scale::Positive`].
const SKEW: f64 = 4.0;
/// A spread that comes from clusters of uneven size is itself uncertain. This many clusters give it one degree
/// of freedom, for a tail and for a mean, in which a cluster's values grow with its size.
const TAIL_CLUSTERS_PER_FREEDOM: f64 = 4.0;
const MEAN_CLUSTERS_PER_FREEDOM: f64 = 25.0;

/// The degrees of freedom of a spread that has `batches` from the batches and `clusters` from what is in them.
/// The clusters alone never take it below 5, as the other allowances then do the widening.
fn joint_freedom(batches: usize, clusters: f64) -> usize {
    ((batches as f64).recip() + clusters.recip()).recip().round().max(batches.min(5) as f64) as usize
}

impl Histogram {
    /// The distribution that a run measured in the channels from `first` on; `None` if it had no values.
    /// `episode` is the weight, per unit of time, that one more rare episode would have added.
    pub fn measured<'a>(&self, measurement: &'a Measurement, first: usize, episode: f64) -> Option<Law<'a>> {
        let total = measurement.estimate(first).mean;
        let tails =
            (0..BINS).map(|bin| measurement.estimate(first + bin).mean / total).chain([0.0]).collect();
        let fine = self.fine.lock().expect("no collector panics");
        let steps = fine.iter_recorded().map(|step| Step {
            first: fine.lowest_equivalent(step.value_iterated_to()),
            width: fine.equivalent_range(step.value_iterated_to()),
            count: step.count_at_value() as f64,
        });
        (total > 0.0).then(|| Law {
            measurement,
            first,
            total,
            episode: (episode / total).min(1.0),
            unit: self.unit,
            tails,
            fine: steps.collect(),
        })
    }
}

/// An estimate with its 95% interval. An end is `None` if the data do not reach it.
pub type Bracketed = (f64, Option<f64>, Option<f64>);

/// A measured distribution.
#[derive(Debug)]
pub struct Law<'a> {
    measurement: &'a Measurement,
    first: usize,
    /// The weight of all values per unit of time.
    total: f64,
    /// The share of that weight which one more rare episode would have had.
    episode: f64,
    unit: f64,
    /// The share of the weight from each bin upward, and last a 0.
    tails: Vec<f64>,
    /// The fine histogram's steps that hold any value, in order.
    fine: Vec<Step>,
}

/// The values that the fine histogram does not tell apart: `width` whole numbers of units from `first` on.
#[derive(Debug, Clone, Copy)]
struct Step {
    first: u64,
    width: u64,
    count: f64,
}

impl Law<'_> {
    /// The ratio of a weighted sum of channels to the total weight, by the delta method.
    fn ratio(&self, terms: &[(usize, f64)], mean: f64, episode: f64) -> Estimate {
        let terms = terms.iter().map(|&(own, weight)| (self.first + own, weight));
        let excess = self.measurement.combination(&terms.chain([(self.first, -mean)]).collect::<Vec<_>>());
        Estimate { mean, error: (excess.error / self.total).hypot(episode), episode, freedom: excess.freedom }
    }

    /// The mean of the values.
    pub fn mean(&self) -> Bracketed {
        let mean = self.measurement.estimate(self.first + BINS).mean / self.total;
        let estimate = self.ratio(&[(BINS, 1.0)], mean, mean * self.episode);
        let error = if mean > 0.0 { estimate.error / mean } else { 0.0 };
        let clusters = error.powi(-2);
        let width = error
            * critical_value(0.05, joint_freedom(estimate.freedom, clusters / MEAN_CLUSTERS_PER_FREEDOM));
        // The interval is symmetric in the power −SKEW. The upper end is taken to second order, and stays finite.
        let [down, up] = [-(SKEW * width).ln_1p() / SKEW, width + SKEW / 2.0 * width.min(0.5).powi(2)];
        (mean, Some(mean * down.exp()), Some(mean * up.exp()))
    }

    /// The highest value up to `value` that is the edge of a bin, and the share of the weight from there upward.
    pub fn tail(&self, value: f64) -> (f64, Bracketed) {
        let bin = bin(((value / self.unit) as u64).min(LARGEST));
        let own = self.tail_within(bin, 0.0);
        let spread =
            (self.cluster(bin, own) * (own.mean + own.episode) * (1.0 - own.mean + own.episode)).sqrt();
        let (low, high) = Estimate { error: spread, ..own }.interval(Scale::Share);
        (edge(bin) as f64 * self.unit, (self.tails[bin], Some(low), Some(high)))
    }

    /// The bin that holds a quantile, and the share of that bin's weight which lies below it.
    fn locate(&self, share: f64) -> (usize, f64) {
        let bin = self.tails.partition_point(|&tail| tail > 1.0 - share).clamp(1, BINS) - 1;
        (bin, (self.tails[bin] - (1.0 - share)) / (self.tails[bin] - self.tails[bin + 1]))
    }

    /// The least value that this share of the weight does not exceed.
    pub fn value_at(&self, share: f64) -> f64 {
        self.values_at(share)[1]
    }

    /// That value, between the least and the most that the fine histogram's three digits leave open.
    fn values_at(&self, share: f64) -> [f64; 3] {
        let (bin, part) = self.locate(share);
        let place = |bin: usize| self.fine.partition_point(|step| step.first < edge(bin));
        let inside = place(bin)..place(bin + 1);
        let mut left = part * self.fine[inside.clone()].iter().map(|step| step.count).sum::<f64>();
        let found = inside.clone().find(|&at| {
            left -= self.fine[at].count;
            left <= 0.0
        });
        let Some(at) = found.or(inside.last()) else { return [edge(bin) as f64 * self.unit; 3] };
        let Step { first, width, count } = self.fine[at];
        let neighbours = &self.fine[at.saturating_sub(1)..self.fine.len().min(at + 2)];
        let around =
            neighbours.iter().filter(|step| step.first.abs_diff(first) <= 2 * width).map(|step| step.count);
        // A smooth law is level within a step. A step that stands out holds one value, such as a fixed stay.
        let is_smooth = around.sum::<f64>() >= 2.0 * count;
        let parts = if is_smooth { [(1.0 + left / count).clamp(0.0, 1.0); 3] } else { [0.0, 0.5, 1.0] };
        parts.map(|part| (first as f64 + (part * (width - 1) as f64).round()) * self.unit)
    }

    /// The share of the weight above a point that lies this `part` of the way through a bin.
    fn tail_within(&self, bin: usize, part: f64) -> Estimate {
        let next = (bin + 1).min(BINS - 1);
        let tail = (1.0 - part) * self.tails[bin] + part * self.tails[next];
        self.ratio(&[(bin, 1.0 - part), (next, part)], tail, self.episode)
    }

    /// The share of the weight that one independent sample stands for, at a tail that is in this bin: the
    /// reciprocal of the effective sample size.
    ///
    /// Large values come in clusters, as the long stays of one busy period do. A run that has seen few clusters
    /// has mostly missed the large ones, so its own spread is too low. The nearest tail that rests on enough of
    /// them then says how large they are.
    fn cluster(&self, bin: usize, own: Estimate) -> f64 {
        let size = |tail: &Estimate| {
            tail.error.powi(2) / ((tail.mean + tail.episode) * (1.0 - tail.mean + tail.episode))
        };
        let lower =
            (0..bin).rev().take_while(|&bin| self.tails[bin] <= 0.5).map(|bin| self.tail_within(bin, 0.0));
        let enough = [own].into_iter().chain(lower).find(|tail| tail.mean >= ENOUGH_CLUSTERS * size(tail));
        size(&own).max(enough.as_ref().map_or(0.0, size))
    }

    /// Whether the values above a quantile come in so few clusters that even the allowances for that may leave
    /// its interval too narrow. Values that come one by one never do.
    pub fn rests_on_few_clusters(&self, share: f64) -> bool {
        let (bin, part) = self.locate(share);
        let cluster = self.cluster(bin, self.tail_within(bin, part));
        cluster > 2.0 * self.episode && 1.0 - share < 2.0 * ENOUGH_CLUSTERS * cluster
    }

    /// A quantile. Its interval holds the values whose measured share lies as near to `share` as that of the
    /// true quantile would (Woodruff's method). The arcsine of its square root makes that share nearly normal.
    pub fn quantile(&self, share: f64) -> Bracketed {
        let (bin, part) = self.locate(share);
        // A bin of one whole number has no inside, and may be uncertain on either side of it.
        let sides =
            if (bin as u64) < EXACT { [0.0, 1.0] } else { [part; 2] }.map(|part| self.tail_within(bin, part));
        let cluster = self.cluster(bin, sides[0]).max(self.cluster(bin, sides[1]));
        // Values that come one by one have no sizes to be uneven.
        let unevenness = TAIL_CLUSTERS_PER_FREEDOM * (1.0 - self.episode / cluster).max(0.0);
        let clusters = ((1.0 - share) / cluster).max(ENOUGH_CLUSTERS);
        let reach = critical_value(0.05, joint_freedom(sides[0].freedom, clusters / unevenness))
            * cluster.sqrt()
            / 2.0;
        // A skewed share is more often a little nearer to its bound than its mean is.
        let centre = (share + (share - 0.5) * cluster / 2.0).clamp(0.0, 1.0).sqrt().asin();
        let [low, high] = [-reach, reach].map(|shift| (centre + shift).clamp(0.0, FRAC_PI_2).sin().powi(2));
        let end = |share: f64, side: usize| {
            (share > self.episode && share < 1.0 - self.episode).then(|| self.values_at(share)[side])
        };
        (self.value_at(share), end(low.min(share), 0), end(high.max(share), 2))
    }
}
