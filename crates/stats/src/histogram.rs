//! The distribution of a stream of values, measured as channels of a run.
//!
//! Each channel is the weight, per unit of time, of the values from one edge upward. So a histogram gets
//! the warm-up, the batches and the intervals of any other channel. The edges are about a tenth apart.
//! Between two of them, a fine histogram of the whole run tells how the values are spread.

mod law;

pub use law::{Bracketed, Law};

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

#[test]
fn each_bin_runs_from_its_edge_to_just_before_the_next() {
    for at in 0..BINS {
        assert_eq!((bin(edge(at)), bin(edge(at + 1) - 1)), (at, at));
    }
    assert_eq!(edge(BINS), LARGEST + 1);
}
