//! The master equation of one neuron, written for its tails: s(k) is the chance that its potential is k or more.
//!
//! A slice of tails runs from s(0) = 1 to a last entry of 0, which lies just above the highest level.

use crate::gelenbe::response::Shares;
use spikewalk_model::gelenbe::{Batch, Features};

/// The equation at one moment.
pub(super) struct Equation<'a> {
    pub(super) features: &'a Features,
    /// The spikes per unit of time of one busy server.
    pub(super) firing: f64,
    /// The units per unit of time that come from outside, in batches if the neuron has them.
    pub(super) outside: f64,
    /// The units per unit of time that come from other neurons.
    pub(super) inside: f64,
    /// The lowering signals per unit of time.
    pub(super) lowering: f64,
    pub(super) shares: Shares,
}

impl Equation<'_> {
    /// The rate of all events at the highest of so many `levels`.
    pub(super) fn total_rate(&self, levels: usize) -> f64 {
        let raising = self.inside + self.outside / self.features.excitation_batch.mean();
        raising + self.lowering + self.firing * self.features.servers.busy(levels as u64) as f64
    }

    /// Sets `slopes`, which is as long as `tails`, to their derivatives by the time.
    pub(super) fn slopes(&self, tails: &[f64], slopes: &mut [f64]) {
        let Features { batch, excitation_batch, servers, .. } = self.features;
        let (arrives_singly, leaves_singly) =
            (*excitation_batch == Batch::Fixed(1), *batch == Batch::Fixed(1));
        let up = self.inside + if arrives_singly { self.outside } else { 0.0 };
        let down = self.firing + self.lowering * if leaves_singly { 1.0 } else { self.shares.triggered };
        let levels = tails.len() - 2;
        (slopes[0], slopes[levels + 1]) = (0.0, 0.0);
        let neighbours = tails.iter().zip(&tails[1..]).zip(&tails[2..]);
        for (slope, ((below, here), above)) in slopes[1..].iter_mut().zip(neighbours) {
            *slope = up * (below - here) - down * (here - above);
        }

        if servers.count() > 1.0 {
            for level in 2..=levels {
                let further_servers = servers.busy(level as u64) as f64 - 1.0;
                slopes[level] -= self.firing * further_servers * (tails[level] - tails[level + 1]);
            }
        }
        if !arrives_singly {
            let upwards = tails.iter().zip(slopes.iter_mut()).take(levels + 1);
            let rate = self.outside / excitation_batch.mean();
            add_batches(excitation_batch, rate, upwards, |place| tails[place]);
        }
        if !leaves_singly {
            let downwards = tails.iter().zip(slopes.iter_mut()).rev().take(levels + 1);
            let rate = self.lowering * self.shares.untriggered;
            add_batches(batch, rate, downwards, |place| tails[levels + 1 - place]);
        }
    }
}

/// Adds the effect of batches that come at this `rate`. Each replaces a tail by the one that lies the batch's size
/// before it among the `levels`, or by the first of all. `tail_at` gives the tail at a place among them.
fn add_batches<'a>(
    batch: &Batch,
    rate: f64,
    levels: impl Iterator<Item = (&'a f64, &'a mut f64)>,
    tail_at: impl Fn(usize) -> f64,
) {
    let mut replaced = tail_at(0);
    for (place, (tail, slope)) in levels.enumerate().skip(1) {
        let before = |size: u32| tail_at(place.saturating_sub(size as usize));
        replaced = match batch {
            Batch::Fixed(size) => before(*size),
            Batch::All => tail_at(0),
            Batch::Listed(sizes) => sizes.iter().map(|&(size, chance)| chance * before(size)).sum(),
            Batch::Geometric { p } => p * before(1) + (1.0 - p) * replaced,
        };
        *slope += rate * (replaced - tail);
    }
}
