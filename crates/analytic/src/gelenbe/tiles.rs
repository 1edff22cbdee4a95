//! A big net's synapses, regrouped so that a sweep of the traffic equations stays in the cache.

use super::traffic::{Flow, relative};
use rayon::prelude::*;
use spikewalk_model::gelenbe::Network;

/// The neurons in a tile. Their arrivals take 256 KB.
const TILE: usize = 1 << 14;
/// So many tiles are swept side by side, and later ones see their new values. It is fixed, so that
/// the result does not depend on the threads.
const ABREAST: usize = 8;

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
        let mut change: f64 = 0.0;
        for first in (0..self.0.len()).step_by(ABREAST) {
            let tiles = (first..self.0.len().min(first + ABREAST)).into_par_iter();
            let loads: Vec<_> = tiles.map(|tile| self.loads(tile, flow, spikes)).collect();
            for (neuron, q) in (first * TILE..).zip(loads.into_iter().flatten()) {
                change = change.max(relative(q, std::mem::replace(&mut flow.q[neuron], q)));
                spikes[neuron] = q * flow.rates[neuron].firing;
            }
        }
        change
    }

    /// The q of each neuron in a tile, if all neurons send these `spikes`.
    fn loads(&self, tile: usize, flow: &Flow, spikes: &[f64]) -> Vec<f64> {
        let neurons = tile * TILE..spikes.len().min((tile + 1) * TILE);
        let mut arrivals = flow.settled[neurons.clone()].to_vec();
        let slots = arrivals.as_flattened_mut();
        for wire in &self.0[tile] {
            slots[wire.slot as usize] += spikes[wire.source as usize] * wire.probability;
        }
        neurons.zip(arrivals).map(|(neuron, all)| flow.response(neuron, all).load().min(1.0)).collect()
    }
}
