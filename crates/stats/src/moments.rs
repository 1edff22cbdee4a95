//! Means and sums of squares of many channels at once.

use rayon::prelude::*;
use std::ops::Range;

/// The channels that are summarized together. Their sums fit in the processor's first-level cache.
pub(crate) const BLOCK: usize = 512;

/// The channels of the `index`-th block, out of `count` channels.
pub(crate) fn block(index: usize, count: usize) -> Range<usize> {
    index * BLOCK..count.min((index + 1) * BLOCK)
}

/// Computes one value for each of `count` channels, block by block, in parallel if there are several blocks.
pub(crate) fn by_blocks<T: Send>(count: usize, compute: impl Fn(Range<usize>) -> Vec<T> + Sync) -> Vec<T> {
    if count <= 2 * BLOCK {
        return compute(0..count);
    }
    // A few hundred blocks at a time, so that the values are never all in memory twice.
    let (mut values, blocks) = (Vec::with_capacity(count), count.div_ceil(BLOCK));
    for first in (0..blocks).step_by(256) {
        let indices = (first..blocks.min(first + 256)).into_par_iter();
        values.par_extend(indices.flat_map_iter(|index| compute(block(index, count))));
    }
    values
}

/// Weighted means and sums of squares, by the one-pass update of West (Communications of the ACM, 1979).
#[derive(Debug, Clone)]
pub(crate) struct Moments {
    /// The total weight so far.
    pub(crate) weight: f64,
    pub(crate) means: Vec<f64>,
    /// The weighted sums of squared distances from the means.
    pub(crate) scatters: Vec<f64>,
}

impl Moments {
    pub(crate) fn new(channels: usize) -> Self {
        Self { weight: 0.0, means: vec![0.0; channels], scatters: vec![0.0; channels] }
    }

    /// Adds one value of each channel.
    pub(crate) fn add(&mut self, weight: f64, values: impl IntoIterator<Item = f64>) {
        self.weight += weight;
        let share = weight / self.weight;
        for ((mean, scatter), value) in self.means.iter_mut().zip(&mut self.scatters).zip(values) {
            let before = value - *mean;
            *mean += share * before;
            *scatter += weight * before * (value - *mean);
        }
    }
}

/// Stored values in double precision.
pub(crate) fn widen(values: &[f32]) -> impl Iterator<Item = f64> + Clone {
    values.iter().map(|&value| f64::from(value))
}

/// Adds `weight` times each value to its sum.
pub(crate) fn accumulate(sums: &mut [f64], weight: f64, values: impl IntoIterator<Item = f64>) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}
