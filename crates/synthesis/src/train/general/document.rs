//! The scenario of a trained net.

use super::weights::Wiring;
use crate::train::{cells::text, schema::Schema};
use spikewalk_model::formula::Formula;
use spikewalk_model::gelenbe::{Delay, Network, Neuron, Shape};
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

/// The row of the scenario that makes each neuron: its own, or its population's.
struct Origin<'a> {
    table: &'a Table,
    row: usize,
    /// The name of that population.
    population: Option<&'a str>,
}

/// `None` stands for a neuron that only an edge list names.
fn origins<'a>(document: &'a Document, net: &'a Network) -> impl Iterator<Item = Option<Origin<'a>>> {
    let tables = ["neurons", "populations"].map(|section| document.table(section));
    let [listed, populations] = tables.map(|table| {
        (0..table.rows()).filter_map(|row| Some((text(table, row, "name")?, row))).collect::<HashMap<_, _>>()
    });
    net.names().iter().map(move |name| match listed.get(name) {
        Some(&row) => Some(Origin { table: tables[0], row, population: None }),
        None => {
            let (population, _) = name.rsplit_once('[')?;
            Some(Origin {
                table: tables[1],
                row: *populations.get(population)?,
                population: Some(population),
            })
        }
    })
}

/// Reads one of a neuron's outside rates.
type ReadRate = fn(&Neuron) -> f64;

/// An outside rate that a member of a population drew. Once it is a listed neuron it would draw another, so it
/// gets the number in place of the law.
pub(super) struct Drawn {
    pub(super) neuron: usize,
    pub(super) key: &'static str,
    read: ReadRate,
}

impl Drawn {
    pub(super) fn rate(&self, net: &Network) -> f64 {
        (self.read)(&net.neurons()[self.neuron])
    }
}

/// All such rates, by rising neuron. A net that can be trained has constant rates, so what is no formula is a law.
pub(super) fn drawn_rates(document: &Document, net: &Network) -> Vec<Drawn> {
    let keys: [(_, ReadRate); 2] = [("excitation", |of| of.excitation), ("inhibition", |of| of.inhibition)];
    let mut drawn = Vec::new();
    for (neuron, origin) in origins(document, net).enumerate() {
        let Some(Origin { table, row, population: Some(_) }) = origin else { continue };
        for (key, read) in keys {
            let cell = text(table, row, key).or_else(|| text(document.table("defaults"), 0, key));
            if cell.is_some_and(|cell| cell.parse::<Formula>().is_err()) {
                drawn.push(Drawn { neuron, key, read });
            }
        }
    }
    drawn
}

/// A row for every neuron, with the cells of its own row or its population's.
fn neurons(document: &Document, wiring: &Wiring, weights: &[f64]) -> Table {
    let (net, mut neurons) = (&wiring.net, Table::default());
    let all_drawn = drawn_rates(document, net);
    let mut rest = &all_drawn[..];
    for (neuron, (origin, departure)) in origins(document, net).zip(wiring.departures(weights)).enumerate() {
        let drawn;
        (drawn, rest) = rest.split_at(rest.partition_point(|drawn| drawn.neuron == neuron));
        let mut cells = vec![("name", net.names()[neuron].into()), ("departure_rate", departure.into())];
        if let Some(Origin { table, row, population }) = origin {
            let is_kept = |key: &str| {
                !is_rate(key)
                    && !matches!(key, "name" | "size" | "seed")
                    && drawn.iter().all(|it| it.key != key)
            };
            cells.extend(population.map(|name| ("population", name.into())));
            cells.extend(table.columns().filter(|(key, _)| is_kept(key)).map(|(key, of)| (key, of.get(row))));
        }
        neurons.push(cells.into_iter().chain(drawn.iter().map(|it| (it.key, it.rate(net).into()))));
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
