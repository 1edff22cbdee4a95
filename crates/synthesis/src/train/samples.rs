//! The rows of a table, as outside rates and wanted values.

use super::{Error, Schema, refuse, schema::empty_cell, weights::Wiring};
use rayon::prelude::*;
use spikewalk_analytic::gelenbe::{Rates, SteadyState, Traffic};
use spikewalk_model::{self as model, Output, Quantity, Reading, gelenbe::Network};
use spikewalk_scenario::{Scenario, Table};
use std::sync::Arc;

/// The most rows times neurons, which is 4 GB.
const MAX_CELLS: usize = 250_000_000;
/// Past this load a potential is continued along its tangent, so that a search can come back from there.
const STEEPEST: f64 = 0.995;

/// One row.
pub(super) struct Sample {
    /// Each neuron's rates of outside raising and lowering signals.
    outside: Box<[[f64; 2]]>,
    /// Shared among the rows, unless an output's formula depends on an input.
    pub(super) outputs: Arc<[Output]>,
    /// For each target, its number or the index of its class.
    pub(super) wanted: Box<[f64]>,
}

pub(super) struct Samples {
    pub(super) rows: Vec<Sample>,
    /// The lowest and the highest value of each input.
    pub(super) ranges: Vec<[f64; 2]>,
}

impl Samples {
    pub(super) fn read(
        scenario: &Scenario,
        schema: &Schema,
        wiring: &Wiring,
        table: &Table,
        rows: &[usize],
        go_on: &(dyn Fn() -> bool + Sync),
    ) -> Result<Self, Error> {
        if rows.len().saturating_mul(wiring.net.neurons().len()) > MAX_CELLS {
            return refuse(
                format!("rows times neurons is over {MAX_CELLS}"),
                "train on a sample of the rows",
            );
        }
        // Cells are checked in order first, so that the fault reported is the first, on any threads.
        let mut in_order = rows.to_vec();
        in_order.sort_unstable();
        let mut ranges = vec![[f64::MAX, f64::MIN]; schema.inputs.len()];
        for row in in_order {
            for ([low, high], (_, value)) in ranges.iter_mut().zip(schema.overrides(table, row)?) {
                (*low, *high) = (low.min(value), high.max(value));
            }
            wanted(schema, table, row)?;
        }
        let shared = Arc::from(wiring.outputs.clone());
        let read = |&row: &usize| match go_on() {
            true => Sample::read(scenario, schema, (&wiring.net, &shared), table, row),
            false => Err(Error::Interrupted),
        };
        let rows: Vec<_> = rows.par_iter().map(read).collect();
        Ok(Self { rows: rows.into_iter().collect::<Result<_, _>>()?, ranges })
    }

    /// Checks that every class to be learnt has an output.
    pub(super) fn check_classes(&self, schema: &Schema) -> Result<(), Error> {
        for (index, target) in schema.targets.iter().enumerate().filter(|target| !target.1.classes.is_empty())
        {
            if self.rows.iter().any(|row| row.wanted[index] < 0.0) {
                let (column, known) = (&target.column, target.classes.join(", "));
                let remedy = format!("add an output named `{column}=CLASS` for it");
                return refuse(format!("column `{column}` has a class other than {known}"), remedy);
            }
        }
        Ok(())
    }
}

fn wanted(schema: &Schema, table: &Table, row: usize) -> Result<Box<[f64]>, Error> {
    let cells = schema.targets.iter().map(|target| {
        table.require(&target.column)?;
        Ok(target.actual(table, row)?.ok_or_else(|| empty_cell(table, row, &target.column))?)
    });
    cells.collect()
}

/// Whether two nets differ in nothing but their outside rates and initial potentials.
fn alike(a: &Network, b: &Network) -> bool {
    let same = |(index, (x, y)): (usize, (&model::gelenbe::Neuron, &model::gelenbe::Neuron))| {
        (x.rate, x.features(), a.synapses(index)) == (y.rate, y.features(), b.synapses(index))
    };
    a.neurons().len() == b.neurons().len() && a.neurons().iter().zip(b.neurons()).enumerate().all(same)
}

impl Sample {
    fn read(
        scenario: &Scenario,
        schema: &Schema,
        (base, shared): (&Network, &Arc<[Output]>),
        table: &Table,
        row: usize,
    ) -> Result<Self, Error> {
        let instance = schema.build(scenario, &schema.overrides(table, row)?, table, row)?;
        let net = match &instance.network {
            model::Network::Gelenbe(net) if alike(net, base) => net,
            _ => {
                let remedy = "let the inputs set only `excitation`, `inhibition` and the outputs";
                return refuse("an input changes a firing rate, a synapse or a signal", remedy);
            }
        };
        let unchanged = instance.outputs.iter().zip(shared.iter()).all(|(a, b)| a.formula == b.formula);
        Ok(Self {
            outside: net.neurons().iter().map(|neuron| [neuron.raising().0, neuron.lowering().0]).collect(),
            outputs: if unchanged { shared.clone() } else { instance.outputs.into() },
            wanted: wanted(schema, table, row)?,
        })
    }

    /// The steady state of `net`, whose equations are `traffic`, on this row.
    pub(super) fn solve(&self, net: &Network, traffic: &Traffic) -> Result<SteadyState, Error> {
        let clocks = net.neurons().iter().zip(&self.outside);
        let rates =
            clocks.map(|(neuron, &[raising, lowering])| Rates { firing: neuron.rate, raising, lowering });
        Ok(traffic.solve(&rates.collect::<Vec<_>>())?)
    }
}

/// A reading's value in a steady state, which for a potential is finite at any load.
pub(super) fn reading(net: &Network, state: &SteadyState, Reading { quantity, neuron }: Reading) -> f64 {
    let state = &state.neurons[neuron as usize];
    match quantity {
        Quantity::Potential => net.neurons()[neuron as usize].polarity.sign() * potential(state.load).0,
        Quantity::FiringRate => state.firing_rate,
        _ => state.q,
    }
}

/// The mean magnitude of the potential at a load, and its derivative.
pub(super) fn potential(load: f64) -> (f64, f64) {
    let q = load.min(STEEPEST);
    let slope = (1.0 - q).powi(-2);
    (q / (1.0 - q) + slope * (load - q), slope)
}
