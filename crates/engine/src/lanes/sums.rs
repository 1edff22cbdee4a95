//! The sums of each lane's channels over the snapshots of one stretch.
//!
//! A snapshot adds to small whole numbers, of which a vector holds many. Now and then those are flushed
//! into floating-point totals. The loops here are plain ones, which the compiler turns into vector code.

use super::state::{BLOCK, State};
use super::table::LANES;
use crate::probes::{LEVELS, Probes};

pub(super) struct Sums<'a> {
    probes: &'a Probes,
    /// Since the last flush: the snapshots, and for each neuron the sums of its tops and of their squares.
    recent: u8,
    tops: Vec<([u16; LANES], [u32; LANES])>,
    /// Since the last flush: the sums of the channels that are 0 or 1, which follow the potentials.
    indicators: Vec<[u8; LANES]>,
    /// Up to the last flush: the snapshots, each channel's sum, and the sum of each potential's square.
    snapshots: f64,
    channels: Vec<[f64; LANES]>,
    squares: Vec<[f64; LANES]>,
}

/// The channels that a snapshot fills: each neuron's potential, excitation and tails, and the pairs.
fn channel_count(probes: &Probes) -> usize {
    (2 + LEVELS.len()) * probes.neurons + probes.pairs.len()
}

impl<'a> Sums<'a> {
    /// Whether those are all the channels that a simulation has.
    pub(super) fn can_fill(probes: &Probes) -> bool {
        channel_count(probes) == probes.layout().channels
    }

    pub(super) fn new(probes: &'a Probes) -> Self {
        Self {
            probes,
            recent: 0,
            tops: vec![([0; LANES], [0; LANES]); probes.neurons],
            indicators: vec![[0; LANES]; channel_count(probes) - probes.neurons],
            snapshots: 0.0,
            channels: vec![[0.0; LANES]; channel_count(probes)],
            squares: vec![[0.0; LANES]; probes.neurons],
        }
    }

    /// Whether the snapshots of one more block might overflow a count.
    #[inline(always)]
    pub(super) fn is_nearly_full(&self) -> bool {
        usize::from(self.recent) + BLOCK >= usize::from(u8::MAX)
    }

    #[inline(always)]
    pub(super) fn snapshot(&mut self, state: &State) {
        self.recent += 1;
        let (excited, rest) = self.indicators.split_at_mut(self.probes.neurons);
        let (tails, pairs) = rest.split_at_mut(LEVELS.len() * self.probes.neurons);
        for (at, neuron) in state.neurons.iter().enumerate() {
            let (tops, (sums, squares)) = (neuron.tops, &mut self.tops[at]);
            for lane in 0..LANES {
                let top = u16::from(tops[lane] as u8);
                sums[lane] = sums[lane].wrapping_add(top);
                squares[lane] = squares[lane].wrapping_add((top * top).into());
            }
            count_at_least(&mut excited[at], tops, 1);
            for (tail, level) in tails[LEVELS.len() * at..].iter_mut().zip(LEVELS) {
                count_at_least(tail, tops, level as i8);
            }
        }
        for (both, &[a, b]) in pairs.iter_mut().zip(&self.probes.pairs) {
            let (mut lower, other) = (state.neurons[a as usize].tops, &state.neurons[b as usize].tops);
            for lane in 0..LANES {
                lower[lane] = lower[lane].min(other[lane]);
            }
            count_at_least(both, lower, 1);
        }
    }

    /// Moves the recent sums into the totals. It must be called before the bases change.
    #[inline(always)]
    pub(super) fn flush(&mut self, state: &State) {
        let snapshots = f64::from(std::mem::take(&mut self.recent));
        self.snapshots += snapshots;
        let (potentials, others) = self.channels.split_at_mut(self.probes.neurons);
        for (at, neuron) in state.neurons.iter().enumerate() {
            let (sums, squares) = std::mem::replace(&mut self.tops[at], ([0; LANES], [0; LANES]));
            for lane in 0..LANES {
                let (base, sum) = (neuron.bases[lane] as f64, f64::from(sums[lane]));
                potentials[at][lane] += snapshots * base + sum;
                self.squares[at][lane] += (snapshots * base + 2.0 * sum) * base + f64::from(squares[lane]);
            }
        }
        for (totals, counts) in others.iter_mut().zip(&mut self.indicators) {
            for (total, count) in totals.iter_mut().zip(std::mem::replace(counts, [0; LANES])) {
                *total += f64::from(count);
            }
        }
    }

    /// Writes one lane's means of the channels and of the squared potentials, as of the last flush.
    pub(super) fn read(&self, lane: usize, means: &mut [f64], squares: &mut [f64]) {
        for (averages, totals) in [(means, &self.channels), (squares, &self.squares)] {
            averages.iter_mut().zip(totals).for_each(|(mean, totals)| *mean = totals[lane] / self.snapshots);
        }
    }
}

#[inline(always)]
fn count_at_least(counts: &mut [u8; LANES], tops: [i8; LANES], level: i8) {
    for (count, top) in counts.iter_mut().zip(tops) {
        *count = count.wrapping_add((top >= level).into());
    }
}
