//! Uniformization: every clock ticks all the time, and a tick of an empty neuron does nothing.
//!
//! Steps then do not depend on the state. They are drawn a block ahead and applied without a
//! branch, and the number of them in a stretch is Poisson, so no event needs a time.

mod bounded;
mod cell;
mod draw;
mod process;
mod table;

pub(crate) use process::Ticker;

use crate::probes::Probes;
use spikewalk_model::gelenbe::Network;
use table::Table;

/// Steps between snapshots of the potentials, for each neuron and for the snapshot itself. Closer snapshots would
/// mostly repeat each other: these cost a few percent of the speed, and little precision.
const STEPS_PER_NEURON: u64 = 4;
const STEPS_PER_SNAPSHOT: u64 = 16;
/// Steps between snapshots of the tails and pairs, for each of them.
const STEPS_PER_DETAIL: u64 = 16;

/// The read-only tables of the uniform engine.
#[derive(Debug)]
pub(crate) struct Uniform {
    net: Network,
    table: Table,
    /// Steps between snapshots of the potentials.
    snapshot_steps: u64,
    /// Every so many snapshots also take in the tails and pairs.
    detailed_every: u64,
}

impl Uniform {
    /// Whether a net is small enough for this engine.
    pub(crate) fn can_hold(net: &Network) -> bool {
        Table::can_hold(net)
    }

    /// For a Markov net that it can hold. `total_rate` is the sum of all rates, or any bound on it.
    pub(crate) fn new(net: &Network, probes: &Probes, total_rate: f64) -> Self {
        let snapshot_steps = STEPS_PER_NEURON * net.neurons().len() as u64 + STEPS_PER_SNAPSHOT;
        let detailed_every = (STEPS_PER_DETAIL * probes.details() as u64).div_ceil(snapshot_steps);
        Self { net: net.clone(), table: Table::new(net, total_rate), snapshot_steps, detailed_every }
    }

    /// Adds the cells that the steps name besides the neurons and the spikes in flight.
    pub(crate) fn extend(&self, potentials: &mut Vec<i64>) {
        potentials.extend(table::OWN_CELLS);
    }

    /// The mean time between snapshots of the potentials, and between snapshots of the tails and pairs.
    pub(crate) fn gaps(&self) -> [f64; 2] {
        [1, self.detailed_every]
            .map(|snapshots| (snapshots * self.snapshot_steps) as f64 / self.table.total_rate())
    }
}
