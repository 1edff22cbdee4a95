//! Uniformization: every Poisson clock ticks all the time, and a tick of an empty neuron does nothing.
//!
//! Steps then do not depend on the state. They are drawn a block ahead and applied without a branch.
//! Clocks that are not Poisson, and spikes in flight, wait on the agenda as in the queue engine. The three
//! loops differ in how a step gets its time: never (`markov`), on demand (`sparse`) or always (`dense`).

mod apply;
mod bounded;
mod cell;
mod dense;
mod draw;
mod gaps;
mod markov;
mod merge;
mod plan;
mod sparse;
mod table;
mod ticks;
mod transitions;

pub(crate) use plan::{Mode, Plan};

use crate::{
    averages::Averages, queue::Stretch, signal::Rules, snapshots::Cadence, timed::World, work::Work,
};
use spikewalk_model::gelenbe::Network;
use spikewalk_stats::{Generator, Halt, Interrupt};
use table::Table;

/// The read-only tables of the uniform engine.
#[derive(Debug)]
pub(crate) struct Uniform {
    table: Table,
    pub(crate) cadence: Cadence,
}

/// What a replica remembers between two blocks of steps.
#[derive(Debug, Clone, Default)]
pub(crate) struct Ticker {
    /// Steps until the table's next extra ticket.
    gap: usize,
}

impl Uniform {
    /// Whether a net is small enough for this engine.
    pub(crate) fn can_hold(net: &Network) -> bool {
        transitions::fit(net)
    }

    /// For a net that it can hold.
    pub(crate) fn new(net: &Network, plan: Plan, cadence: Cadence) -> Self {
        Self { table: Table::new(net, plan), cadence }
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.table.transitions.plan
    }

    /// Steps per unit of model time.
    pub(crate) fn step_rate(&self) -> f64 {
        self.table.total_rate()
    }

    /// Adds the cells that the steps name besides the neurons and the spikes in flight.
    pub(crate) fn extend(&self, potentials: &mut Vec<i64>) {
        potentials.extend(transitions::OWN_CELLS);
    }

    pub(crate) fn ticker(&self, generator: &mut Generator) -> Ticker {
        Ticker { gap: self.table.gap(generator) }
    }

    /// Runs a net in [`Mode::Markov`] until its clock reads `end`, or to the time of a halt.
    pub(crate) fn run_markov(
        &self,
        rules: &impl Rules,
        (world, ticker, work): (&mut World, &mut Ticker, &mut Work),
        end: f64,
        averages: &mut Averages<'_>,
        interrupt: &Interrupt,
    ) -> Result<(), Halt> {
        markov::run(
            (&self.table, &self.cadence),
            rules,
            (world, &mut ticker.gap, work),
            end,
            averages,
            interrupt,
        )
    }

    /// Runs any other net to the end of a stretch, or until nothing in it can change any more. It returns
    /// with the events at the very end still on the agenda.
    pub(crate) fn run_timed(
        &self,
        rules: &impl Rules,
        stretch: &mut Stretch<'_, '_, '_, ()>,
        (ticker, work): (&mut Ticker, &mut Work),
        interrupt: &Interrupt,
    ) -> Result<(), Halt> {
        match self.plan().mode {
            Mode::Dense => dense::run(&self.table, rules, stretch, (&mut ticker.gap, work), interrupt),
            Mode::Markov | Mode::Sparse => {
                sparse::run(&self.table, rules, stretch, (&mut ticker.gap, work), interrupt)
            }
        }
    }
}
