//! A big net's synapses, regrouped so that a sweep of the traffic equations stays in the cache.

use super::sweep::{Arrivals, Flow};
use crate::vector::relative_change;
use rayon::prelude::*;
use spikewalk_model::gelenbe::Network;

/// The neurons in a tile. Their arrivals take 256 KB.
const TILE: usize = 1 << 14;
/// This many tiles are swept side by side, and later ones see their new values. It is fixed, so that
/// the result does not depend on the threads.
const PARALLEL_TILES: usize = 8;

/// A synapse as its target's tile stores it.
#[derive(Debug, Clone, Copy)]
struct Wire {
    probability: f64,
    source: u32,
    /// Twice the target's place in its tile, plus the effect.
    slot: u32,
}

/// For each tile of consecutive neurons, the synapses that end there, in the order of their sources.
#[derive(Debug)]
pub(super) struct Tiles(Vec<Vec<Wire>>);

impl Tiles {
    pub(super) fn new(net: &Network) -> Self {
        let count = net.neurons().len();
        let mut sizes = vec![0; count.div_ceil(TILE)];
        for synapse in (0..count).flat_map(|source| net.synapses(source)) {
            sizes[synapse.target as usize / TILE] += 1;
        }
        let mut tiles: Vec<_> = sizes.into_iter().map(Vec::with_capacity).collect();
        for source in 0..count {
            for synapse in net.synapses(source) {
                let slot = 2 * (synapse.target % TILE as u32) + synapse.effect as u32;
                let wire = Wire { probability: synapse.probability, source: source as u32, slot };
                tiles[synapse.target as usize / TILE].push(wire);
            }
        }
        Self(tiles)
    }

    /// Updates every q of a net without triggers, and returns the greatest relative change.
    /// `spikes` holds each neuron's q·r.
    pub(super) fn sweep(&self, flow: &mut Flow, spikes: &mut [f64]) -> f64 {
        let (mut q, mut change) = (std::mem::take(&mut flow.q), 0.0);
        for (first, group) in (0..).step_by(PARALLEL_TILES).zip(q.chunks_mut(PARALLEL_TILES * TILE)) {
            let tiles = group.par_chunks_mut(TILE).enumerate();
            let changes = tiles.map(|(place, q)| self.update(first + place, q, flow, spikes));
            change = changes.reduce(|| change, f64::max);
            for (neuron, q) in (first * TILE..).zip(group) {
                spikes[neuron] = flow.spikes(neuron, *q);
            }
        }
        flow.q = q;
        change
    }

    /// Updates the q of one tile, and returns the greatest relative change.
    fn update(&self, tile: usize, q: &mut [f64], flow: &Flow, spikes: &[f64]) -> f64 {
        let mut arrivals = flow.settled[tile * TILE..][..q.len()].to_vec();
        self.deliver(tile, spikes, &mut arrivals);
        let loads =
            (tile * TILE..).zip(arrivals).map(|(neuron, all)| flow.response(neuron, all).load().min(1.0));
        loads.zip(q).map(|(load, q)| relative_change(load, std::mem::replace(q, load))).fold(0.0, f64::max)
    }

    /// Adds the signals of these `spikes` to every neuron's `arrivals`.
    pub(super) fn settle(&self, spikes: &[f64], arrivals: &mut [Arrivals]) {
        arrivals.par_chunks_mut(TILE).enumerate().for_each(|(tile, own)| self.deliver(tile, spikes, own));
    }

    fn deliver(&self, tile: usize, spikes: &[f64], arrivals: &mut [Arrivals]) {
        let slots = arrivals.as_flattened_mut();
        for wire in &self.0[tile] {
            slots[wire.slot as usize] += spikes[wire.source as usize] * wire.probability;
        }
    }
}
