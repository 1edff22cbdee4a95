//! The scenario of a trained net.

use super::{Fitted, Schema, schema::label, weights::Wiring};
use spikewalk_model::gelenbe::{Delay, Shape};
use spikewalk_scenario::{Cell, Document, Scenario, Table};
use std::collections::HashMap;

/// The scenario with each neuron and synapse listed at its learnt rates, and all else as it was.
pub(super) fn written(
    scenario: &Scenario,
    wiring: &Wiring,
    weights: &[f64],
    columns: Table,
    targets: &[Fitted],
) -> Document {
    let mut document = scenario.document().clone();
    document.comment = "A net whose rate weights were learnt from a table.".into();
    for Fitted { name, training, held_out, .. } in targets {
        let held_out = held_out.as_ref().map_or(String::new(), |score| format!("; held out, {score}"));
        document.comment += &format!("\n{name}: {training}{held_out}.");
    }
    for section in ["populations", "edges", "wiring", "wiring.keep", "connections"] {
        document.remove(section);
    }
    let defaults = document.remove("defaults");
    let kept = defaults.columns().filter(|(key, _)| !is_rate(key));
    *document.table_mut("defaults") = kept.map(|(key, column)| (key, column.clone())).collect();
    *document.table_mut("columns") = columns;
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

/// The inputs, with the range that each had on the training rows.
pub(super) fn columns(schema: &Schema, ranges: &[[f64; 2]]) -> Table {
    let mut table = Table::default();
    for (input, &[low, high]) in schema.inputs.iter().zip(ranges) {
        let names =
            [("parameter", input.parameter.as_str().into()), ("column", input.column.as_str().into())];
        match &input.label {
            Some(label) => table.push(names.into_iter().chain([("label", label.as_str().into())])),
            None => table.push(names.into_iter().chain([("low", low.into()), ("high", high.into())])),
        };
    }
    table
}

fn is_rate(key: &str) -> bool {
    matches!(key, "rate" | "departure_rate")
}

/// A row for every neuron, with the cells of its own row or its population's.
fn neurons(document: &Document, wiring: &Wiring, weights: &[f64]) -> Table {
    let [listed, populations] = ["neurons", "populations"].map(|section| {
        let table = document.table(section);
        (0..table.rows())
            .filter_map(|row| Some((label(table, row, "name")?, (table, row))))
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
