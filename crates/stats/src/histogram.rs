//! The distribution of a stream of values, measured as channels of a run.
//!
//! Each channel is the weight, per unit of time, of the values from one edge upward. So a histogram gets
//! the warm-up, the batches and the intervals of any other channel. The edges are about a tenth apart.
//! Between two of them, a fine histogram of the whole run tells how the values are spread.

use crate::{Estimate, Measurement, Scale};
use hdrhistogram::Histogram as FineHistogram;
use std::sync::Mutex;

/// Values are counted in whole *units*. Up to this many, each has a bin of its own.
const EXACT: u64 = 32;
/// Above that, each doubling is cut into 2³ bins.
const BITS: u32 = 3;
/// Larger values are counted as this many units.
const LARGEST: u64 = (1 << 52) - 1;
const BINS: usize = bin(LARGEST) + 1;
/// The values that a replica collects before it adds them to the shared fine histogram.
const BUFFER: usize = 512;

const fn bin(units: u64) -> usize {
    if units < EXACT {
        return units as usize;
    }
    let shift = units.ilog2() - BITS;
    EXACT as usize
        + (((shift + BITS - EXACT.ilog2()) as usize) << BITS)
        + (units >> shift) as usize % (1 << BITS)
}

/// The fewest units in a bin.
fn edge(bin: usize) -> u64 {
    match bin.checked_sub(EXACT as usize) {
        None => bin as u64,
        Some(above) => {
            ((1 << BITS) + above as u64 % (1 << BITS)) << ((above >> BITS) as u32 + EXACT.ilog2() - BITS)
        }
    }
}

/// One distribution, shared by all replicas.
#[derive(Debug)]
pub struct Histogram {
    /// The value of one unit, to a multiple of which every value is rounded.
    unit: f64,
    /// What a weight of 1 counts as in the fine histogram, whose counts are whole numbers.
    counts_per_weight: f64,
    /// It keeps three digits. Its counts add up to the same in any order, so the threads change nothing.
    fine: Mutex<FineHistogram<u64>>,
}

impl Histogram {
    /// Its channels: one for each bin, and last the weighted sum of the values.
    pub const CHANNELS: usize = BINS + 1;

    /// For values that are rounded to multiples of `unit`, and whose weights are about `weight` or more.
    pub fn new(unit: f64, weight: f64) -> Self {
        let fine = FineHistogram::new(3).expect("three digits are within the library's range");
        Self { unit, counts_per_weight: 256.0 / weight, fine: Mutex::new(fine) }
    }

    /// What one replica adds its values to.
    pub fn collector(&self) -> Collector<'_> {
        Collector { histogram: self, weights: Vec::new(), sum: 0.0, buffer: Vec::new() }
    }

    /// The distribution that a run measured in the channels from `first` on; `None` if it had no values.
    /// `episode` is the weight, per unit of time, that one more rare episode would have added.
    pub fn measured<'a>(&self, measurement: &'a Measurement, first: usize, episode: f64) -> Option<Law<'a>> {
        let total = measurement.estimate(first).mean;
        let tails =
            (0..BINS).map(|bin| measurement.estimate(first + bin).mean / total).chain([0.0]).collect();
        let fine = self.fine.lock().expect("no collector panics");
        let steps = fine
            .iter_recorded()
            .map(|step| (fine.median_equivalent(step.value_iterated_to()), step.count_at_value() as f64));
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

/// One replica's values in the present batch.
#[derive(Debug)]
pub struct Collector<'a> {
    histogram: &'a Histogram,
    /// The weight in each bin, up to the highest that has been used.
    weights: Vec<f64>,
    sum: f64,
    buffer: Vec<(u64, u64)>,
}

impl Collector<'_> {
    /// Adds a value from 0 upward.
    #[inline]
    pub fn add(&mut self, value: f64, weight: f64) {
        let units = ((value / self.histogram.unit + 0.5) as u64).min(LARGEST);
        let bin = bin(units);
        if bin >= self.weights.len() {
            self.weights.resize(bin + 1, 0.0);
        }
        self.weights[bin] += weight;
        self.sum += value * weight;
        if units >= EXACT {
            self.buffer.push((units, (weight * self.histogram.counts_per_weight).clamp(1.0, 1e12) as u64));
            if self.buffer.len() == BUFFER {
                self.share();
            }
        }
    }

    fn share(&mut self) {
        let mut fine = self.histogram.fine.lock().expect("no collector panics");
        for (units, count) in self.buffer.drain(..) {
            fine.record_n(units, count).expect("the histogram grows to hold any value");
        }
    }

    /// Overwrites the [`Histogram::CHANNELS`] with those of a batch that lasted `time`, and starts the next.
    pub fn read(&mut self, time: f64, channels: &mut [f64]) {
        self.share();
        channels.fill(0.0);
        let mut above = 0.0;
        for (channel, weight) in channels.iter_mut().zip(&mut self.weights).rev() {
            above += std::mem::take(weight);
            *channel = above / time;
        }
        channels[BINS] = std::mem::take(&mut self.sum) / time;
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
    /// The fine histogram's values in units, in order, with their counts.
    fine: Vec<(u64, f64)>,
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
        let (low, high) =
            self.ratio(&[(BINS, 1.0)], mean, mean * self.episode).interval(Scale::Positive { skew: 0.0 });
        (mean, Some(low), Some(high))
    }

    /// The highest value up to `value` that is the edge of a bin, and the share of the weight from there upward.
    pub fn tail(&self, value: f64) -> (f64, Bracketed) {
        let bin = bin(((value / self.unit) as u64).min(LARGEST));
        let (low, high) = self.ratio(&[(bin, 1.0)], self.tails[bin], self.episode).interval(Scale::Share);
        (edge(bin) as f64 * self.unit, (self.tails[bin], Some(low), Some(high)))
    }

    /// The bin that holds a quantile, and the share of that bin's weight which lies below it.
    fn locate(&self, share: f64) -> (usize, f64) {
        let bin = self.tails.partition_point(|&tail| tail > 1.0 - share).clamp(1, BINS) - 1;
        (bin, (self.tails[bin] - (1.0 - share)) / (self.tails[bin] - self.tails[bin + 1]))
    }

    /// The least value that this share of the weight does not exceed.
    pub fn value_at(&self, share: f64) -> f64 {
        let (bin, part) = self.locate(share);
        let place = |bin: usize| self.fine.partition_point(|&(units, _)| units < edge(bin));
        let inside = &self.fine[place(bin)..place(bin + 1)];
        let mut left = part * inside.iter().map(|(_, count)| count).sum::<f64>();
        let found = inside.iter().find(|(_, count)| {
            left -= count;
            left <= 0.0
        });
        found.or(inside.last()).map_or(edge(bin), |&(units, _)| units) as f64 * self.unit
    }

    /// A quantile. Its interval is that of the share of the weight below it, mapped back to values (Woodruff's method).
    pub fn quantile(&self, share: f64) -> Bracketed {
        let (bin, part) = self.locate(share);
        let between = |part: f64| {
            let next = (bin + 1).min(BINS - 1);
            let tail = (1.0 - part) * self.tails[bin] + part * self.tails[next];
            self.ratio(&[(bin, 1.0 - part), (next, part)], tail, self.episode)
        };
        // A bin of one whole number has no inside, and may be uncertain on either side of it.
        let sides = if (bin as u64) < EXACT { [between(0.0), between(1.0)] } else { [between(part); 2] };
        let [first, second] = sides.map(|side| Estimate { mean: share, ..side }.interval(Scale::Share));
        let end = |share: f64, outward: f64| {
            // An end is widened by what the fine histogram's three digits leave open.
            let widened = |value: f64| {
                if value > 2048.0 * self.unit { value * (1.0 + outward / 2048.0) } else { value }
            };
            (share > self.episode && share < 1.0 - self.episode).then(|| widened(self.value_at(share)))
        };
        (self.value_at(share), end(first.0.min(second.0), -1.0), end(first.1.max(second.1), 1.0))
    }
}

#[test]
fn each_bin_runs_from_its_edge_to_just_before_the_next() {
    for at in 0..BINS {
        assert_eq!((bin(edge(at)), bin(edge(at + 1) - 1)), (at, at));
    }
    assert_eq!(edge(BINS), LARGEST + 1);
}
