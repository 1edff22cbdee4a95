//! The rows of a table, as the outside rates that they set and the answers that they ask for.

use super::{
    document::{Drawn, drawn_rates},
    readings::{max_load, reading},
    weights::Wiring,
};
use crate::train::{
    data::Data,
    error::{Error, refuse},
    score::{Answer, Rows},
    target::Target,
};
use rayon::prelude::*;
use spikewalk_analytic::gelenbe::{Rates, SteadyState, Traffic};
use spikewalk_model::{self as model, Output, gelenbe::Network};
use spikewalk_scenario::Scenario;
use std::sync::Arc;

/// The most rows times neurons. Each takes 16 bytes, which comes to 4 GB.
const MAX_CELLS: usize = 250_000_000;

/// One row.
pub(super) struct Sample {
    /// Each neuron's rates of outside raising and lowering signals.
    outside: Box<[[f64; 2]]>,
    /// Shared among the rows, unless an output's formula depends on an input.
    pub(super) outputs: Arc<[Output]>,
    /// For each target, its number or the index of its class.
    pub(super) actual: Box<[f64]>,
}

/// Builds the scenario for each of the rows. `go_on` stops the work by returning `false`.
pub(super) fn read(
    scenario: &Scenario,
    wiring: &Wiring,
    rows: Rows,
    go_on: &(dyn Fn() -> bool + Sync),
) -> Result<Vec<Sample>, Error> {
    if rows.rows.len().saturating_mul(wiring.net.neurons().len()) > MAX_CELLS {
        return refuse(format!("rows times neurons is over {MAX_CELLS}"), "train on a sample of the rows");
    }
    let (outputs, drawn) = (Arc::from(wiring.outputs.clone()), drawn_rates(scenario.document(), &wiring.net));
    let read = |&row: &usize| match go_on() {
        true => Sample::read(scenario, (&wiring.net, &outputs), &drawn, rows.data, row),
        false => Err(Error::Interrupted),
    };
    // The results are put in order first, so that the fault that is reported does not depend on the threads.
    rows.rows.par_iter().map(read).collect::<Vec<_>>().into_iter().collect()
}

/// The answers on some rows of the net that has these weights.
pub(super) fn answers(
    wiring: &Wiring,
    weights: &[f64],
    targets: &[Target],
    rows: &[Sample],
) -> Result<Vec<Answer>, Error> {
    let net = &wiring.network(weights)?;
    let ungrouped = net.without_groups();
    let traffic = Traffic::new(&ungrouped);
    let answer = |row: &Sample| {
        let state = row.solve(net, &traffic)?;
        let value = |output: usize| row.outputs[output].value(|at| Some(reading(&wiring.net, &state, at)));
        Ok(Answer::new(targets, value, max_load(net, &state)))
    };
    rows.par_iter().map(answer).collect()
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
        (base, shared): (&Network, &Arc<[Output]>),
        drawn: &[Drawn],
        data: &Data,
        row: usize,
    ) -> Result<Self, Error> {
        let instance = data.instance(scenario, &[], row)?;
        let net = match &instance.network {
            model::Network::Gelenbe(net) if alike(net, base) => net,
            _ => {
                let remedy = "let the inputs set only `excitation`, `inhibition` and the outputs";
                return refuse("an input changes a firing rate, a synapse or a signal", remedy);
            }
        };
        if let Some(Drawn { neuron, key, .. }) = drawn.iter().find(|it| it.rate(net) != it.rate(base)) {
            let cause =
                format!("an input changes the law from which {:?} draws its `{key}`", &net.names()[*neuron]);
            return refuse(cause, "list the members as neurons, each with a formula of its own");
        }
        let unchanged = instance.outputs.iter().zip(shared.iter()).all(|(a, b)| a.formula == b.formula);
        Ok(Self {
            outside: net.neurons().iter().map(|neuron| [neuron.raising().0, neuron.lowering().0]).collect(),
            outputs: if unchanged { shared.clone() } else { instance.outputs.into() },
            actual: (0..data.schema.targets.len()).filter_map(|target| data.actual(target, row)).collect(),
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
