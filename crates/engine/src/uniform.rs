//! Uniformization: every clock ticks all the time, and a tick of an empty neuron does nothing.
//!
//! Steps then do not depend on the state. They are drawn a block ahead and applied without a
//! branch, and the number of them in a stretch is Poisson, so no event needs a time.

mod cell;
mod draw;
mod process;
mod table;

pub(crate) use process::UniformProcess;

use crate::probes::Probes;
use spikewalk_model::gelenbe::Network;
use table::Table;

/// Steps between looks at the potentials, for each neuron and for the look itself. Closer looks would
/// mostly repeat each other: these cost a few percent of the speed, and little precision.
const STEPS_PER_NEURON: u64 = 4;
const STEPS_PER_LOOK: u64 = 16;
/// Steps between looks at the tails and pairs, for each of them.
const STEPS_PER_DETAIL: u64 = 16;

/// The read-only tables of the uniform engine.
#[derive(Debug)]
pub(crate) struct Uniform<'a> {
    net: &'a Network,
    table: Table<'a>,
    /// Steps between looks at the potentials.
    look_steps: u64,
    /// Every so many looks also take in the tails and pairs.
    close_every: u64,
}

impl<'a> Uniform<'a> {
    /// Whether a net is small enough for this engine.
    pub(crate) fn can_hold(net: &Network) -> bool {
        Table::can_hold(net)
    }

    /// For a Markov net that it can hold. `total_rate` is the sum of all rates, or any bound on it.
    pub(crate) fn new(net: &'a Network, probes: &Probes, total_rate: f64) -> Self {
        let look_steps = STEPS_PER_NEURON * net.neurons().len() as u64 + STEPS_PER_LOOK;
        let close_every = (STEPS_PER_DETAIL * probes.details() as u64).div_ceil(look_steps);
        Self { net, table: Table::new(net, total_rate), look_steps, close_every }
    }

    /// The mean time between looks at the potentials, and between looks at the tails and pairs.
    pub(crate) fn gaps(&self) -> [f64; 2] {
        [1, self.close_every].map(|looks| (looks * self.look_steps) as f64 / self.table.total_rate())
    }
}
