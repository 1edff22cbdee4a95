//! Weighted distributions of a stream of values, in constant memory.

use crate::{Estimate, Scale};
use hdrhistogram::Histogram;

/// A histogram with three significant digits, of values from 0 to 2⁶² times its resolution.
#[derive(Debug, Clone)]
pub struct Quantiles {
    histogram: Histogram<u64>,
    resolution: f64,
}

impl Quantiles {
    /// An empty histogram. Values are rounded to multiples of `resolution`, and the first 2,048
    /// multiples are kept exactly.
    pub fn new(resolution: f64) -> Self {
        Self {
            histogram: Histogram::new(3).expect("three digits are within the library's range"),
            resolution,
        }
    }

    fn units(&self, value: f64) -> u64 {
        ((value / self.resolution).round() as u64).min(1 << 62)
    }

    /// Adds a value `weight` times.
    pub fn record(&mut self, value: f64, weight: u64) {
        // A weight of 0 would still raise the histogram's maximum.
        if weight > 0 {
            self.histogram.record_n(self.units(value), weight).expect("the histogram grows to hold any unit");
        }
    }

    /// Adds the values of a histogram with the same resolution.
    fn merge(&mut self, other: &Self) {
        self.histogram.add(&other.histogram).expect("the histogram grows to hold any unit");
    }

    /// The total weight.
    pub fn weight(&self) -> u64 {
        self.histogram.len()
    }

    /// The least value that at least this share of the weight does not exceed; `None` if empty.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let units = || self.histogram.median_equivalent(self.histogram.value_at_quantile(share));
        (self.weight() > 0).then(|| units() as f64 * self.resolution)
    }

    /// The share of the weight at `value` or above; `None` if empty.
    pub fn tail(&self, value: f64) -> Option<f64> {
        let above = || self.histogram.count_between(self.units(value), u64::MAX) as f64;
        let beyond = self.units(value) > self.histogram.max();
        (self.weight() > 0).then(|| if beyond { 0.0 } else { above() / self.weight() as f64 })
    }
}

/// The histograms of independent replicas, whose differences give intervals.
#[derive(Debug, Clone)]
pub struct Spread<'a> {
    /// All of them together.
    pub pooled: Quantiles,
    replicas: Vec<&'a Quantiles>,
}

impl<'a> Spread<'a> {
    /// Pools histograms of one resolution.
    pub fn new(replicas: Vec<&'a Quantiles>) -> Self {
        let mut pooled = Quantiles::new(replicas.first().map_or(1.0, |first| first.resolution));
        replicas.iter().for_each(|replica| pooled.merge(replica));
        Self { pooled, replicas }
    }

    /// The 95% interval of a share near `mean`, whose error is that of the tail at `value`.
    fn interval(&self, mean: f64, value: f64, episodes: f64) -> (f64, f64) {
        let (count, total) = (self.replicas.len() as f64, self.pooled.weight() as f64);
        let tail = self.pooled.tail(value).unwrap_or(0.0);
        let excess =
            |part: &&Quantiles| (part.tail(value).unwrap_or(0.0) - tail) * part.weight() as f64 / total;
        let square =
            self.replicas.iter().map(|part| excess(part).powi(2)).sum::<f64>() * count / (count - 1.0);
        let episode = episodes.recip().min(1.0);
        let estimate = Estimate {
            mean,
            error: (square + episode * episode).sqrt(),
            episode,
            freedom: count as usize - 1,
        };
        if count > 1.0 { estimate.interval(Scale::Share) } else { (0.0, 1.0) }
    }

    /// The share of the weight at `value` or above, and its 95% interval. The weight came in about
    /// so many `episodes`, which bounds what the replicas may have missed.
    pub fn tail(&self, value: f64, episodes: f64) -> (f64, f64, f64) {
        let tail = self.pooled.tail(value).unwrap_or(0.0);
        let (low, high) = self.interval(tail, value, episodes);
        (tail, low, high)
    }

    /// A quantile, and the ends of its 95% interval where the data reach them (Woodruff's method).
    pub fn quantile(&self, share: f64, episodes: f64) -> Option<(f64, Option<f64>, Option<f64>)> {
        let value = self.pooled.quantile(share)?;
        // Whole-numbered values may be uncertain on one side only.
        let sides = [value, value + self.pooled.resolution].map(|edge| self.interval(share, edge, episodes));
        let end = |share: f64| self.pooled.quantile(share).filter(|_| share > 0.0 && share < 1.0);
        Some((value, end(sides[0].0.min(sides[1].0)), end(sides[0].1.max(sides[1].1))))
    }
}

#[test]
fn small_values_are_exact_and_large_ones_keep_three_digits() {
    let mut values = Quantiles::new(1.0);
    [(0.0, 50), (3.0, 40), (1e6, 10), (1e9, 0)]
        .into_iter()
        .for_each(|(value, weight)| values.record(value, weight));
    assert_eq!((values.quantile(0.5), values.quantile(0.9)), (Some(0.0), Some(3.0)));
    assert!((values.quantile(1.0).unwrap() / 1e6 - 1.0).abs() < 1e-3);
    assert_eq!([1.0, 4.0, 1e8].map(|value| values.tail(value)), [Some(0.5), Some(0.1), Some(0.0)]);
}
