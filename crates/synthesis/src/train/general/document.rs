//! The scenario of a trained net.

use super::weights::Wiring;
use crate::train::{cells::text, schema::Schema};
use spikewalk_model::gelenbe::{Delay, Shape};
use spikewalk_scenario::{Cell, Document, Scenario, Table};
use std::collections::HashMap;

/// The scenario with each neuron and synapse listed at its learnt rates, and all else as it was.
pub(super) fn write(scenario: &Scenario, schema: &Schema, wiring: &Wiring, weights: &[f64]) -> Document {
    let mut document = scenario.document().clone();
    for section in ["populations", "edges", "wiring", "wiring.keep", "connections"] {
        document.remove(section);
    }
    let defaults = document.remove("defaults");
    let kept = defaults.columns().filter(|(key, _)| !is_rate(key));
    *document.table_mut("defaults") = kept.map(|(key, column)| (key, column.clone())).collect();
    document.remove("columns");
    schema.inputs.iter().for_each(|input| input.write(document.table_mut("columns")));
    *document.table_mut("neurons") = neurons(scenario.document(), wiring, weights);

    let (names, mut synapses) = (wiring.net.names(), Table::default());
    for (pair, [excite, inhibit]) in wiring.synapses(weights) {
        let ends = [("from", names[pair.from].into()), ("to", names[pair.to].into())];
        let rest =
            [("excite_rate", excite.into()), ("inhibit_rate", inhibit.into()), ("delay", delay(pair.delay))];
        synapses.push(ends.into_iter().chain(rest).filter(|cell| cell.1 != Cell::Empty));
    }
    *document.table_mut("synapses") = synapses;
    document
}

fn is_rate(key: &str) -> bool {
    matches!(key, "rate" | "departure_rate")
}

/// A row for every neuron, with the cells of its own row or its population's.
fn neurons(document: &Document, wiring: &Wiring, weights: &[f64]) -> Table {
    let [listed, populations] = ["neurons", "populations"].map(|section| {
        let table = document.table(section);
        (0..table.rows())
            .filter_map(|row| Some((text(table, row, "name")?, (table, row))))
            .collect::<HashMap<_, _>>()
    });
    let mut neurons = Table::default();
    for (name, departure) in wiring.net.names().iter().zip(wiring.departures(weights)) {
        let source = listed.get(name).or_else(|| populations.get(name.rsplit_once('[')?.0));
        let cells = source
            .into_iter()
            .flat_map(|&(table, row)| table.columns().map(move |(key, of)| (key, of.get(row))));
        let kept = cells.filter(|(key, _)| !is_rate(key) && !matches!(*key, "name" | "size"));
        neurons.push([("name", name.into()), ("departure_rate", departure.into())].into_iter().chain(kept));
    }
    neurons
}

/// A delay as a scenario spells it.
fn delay(Delay { mean, shape }: Delay) -> Cell<'static> {
    match shape {
        _ if mean == 0.0 => Cell::Empty,
        Shape::Fixed => mean.into(),
        Shape::Exponential => format!("exponential(mean = {mean:?})").into(),
        Shape::Uniform { spread } => {
            format!("uniform(low = {:?}, high = {:?})", mean * (1.0 - spread), mean * (1.0 + spread)).into()
        }
        Shape::Gamma { shape } => format!("gamma(mean = {mean:?}, shape = {shape:?})").into(),
        Shape::Lognormal { sigma } => format!("lognormal(mean = {mean:?}, sigma = {sigma:?})").into(),
        Shape::Weibull { shape } => format!("weibull(mean = {mean:?}, shape = {shape:?})").into(),
    }
}
