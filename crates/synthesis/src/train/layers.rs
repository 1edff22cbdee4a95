//! A layered net for a table that comes without a scenario.

use super::{
    Error, Options,
    content::{Column, Content},
    refuse,
    weights::random_shares,
};
use crate::spelling::identifier;
use rand_chacha::ChaCha8Rng;
use spikewalk_model::{Names, formula::is_identifier};
use spikewalk_scenario::{Cell, Document, Model, Table, round};
use std::collections::BTreeSet;

/// The most synapses.
const MAX_SYNAPSES: usize = 200_000;
/// Inputs follow their column this share of its training range past either end, and then stay level.
const MARGIN: f64 = 0.125;
/// The change in a number target, in ranges, per unit of difference between its two neurons' q.
const GAIN: f64 = 1.5;

/// A number without the rounding error of the sum that gave it.
fn tidy(value: f64) -> Cell<'static> {
    round(value, 14).into()
}

/// A net under construction.
struct Layers {
    document: Document,
    parameters: Names,
    /// Each input neuron's name and excitation.
    inputs: Vec<(String, String)>,
    outputs: Vec<String>,
}

/// A scenario with an input for each usable column, full layers, and random weights.
pub(super) fn layered(
    data: &Table,
    rows: &[usize],
    options: &Options,
    rng: &mut ChaCha8Rng,
    notes: &mut Vec<String>,
) -> Result<Document, Error> {
    let document = Document::new(Model::Gelenbe);
    let mut net = Layers { document, parameters: Names::default(), inputs: Vec::new(), outputs: Vec::new() };
    // No parameter may be named like a column that does not feed it.
    data.header().for_each(|name| _ = net.parameters.insert(name));
    for name in data.header() {
        let column =
            Column { data, name, rows, is_target: options.target.iter().any(|target| target == name) };
        if column.is_target {
            net.add_target(name, column.content(options.classes, notes)?)?;
        } else if !options.ignore.iter().any(|ignored| ignored == name) {
            match column.content(false, notes)? {
                Content::Numbers { low, high } if low < high => net.add_number(name, low, high),
                Content::Labels(labels) if labels.len() > 1 => net.add_labels(name, &labels),
                _ => notes.push(format!("column {name:?} is constant on the training rows, and is left out")),
            }
        }
    }
    if net.inputs.is_empty() {
        return refuse(
            "no column is left to learn from",
            "add a column whose values differ, beside the target",
        );
    }
    let hidden = if options.hidden.is_empty() { &[8] } else { &options.hidden[..] };
    net.connect(hidden.iter().copied().filter(|&size| size > 0).collect(), rng)
}

impl Layers {
    /// An unused parameter name that resembles `text`.
    fn parameter(&mut self, text: &str) -> String {
        let stem = identifier(text);
        let names = (1..).map(|n| if n == 1 { stem.clone() } else { format!("{stem}_{n}") });
        names.into_iter().find(|name| self.parameters.insert(name).is_ok()).unwrap_or(stem)
    }

    /// One neuron that rises with the column and one that falls, since a weight cannot be negative.
    fn add_number(&mut self, column: &str, low: f64, high: f64) {
        let name = if is_identifier(column) { column.into() } else { self.parameter(column) };
        self.document.set("parameters", &name, tidy(low.midpoint(high)));
        let cells = [("parameter", name.as_str().into()), ("column", column.into())];
        self.document
            .table_mut("columns")
            .push(cells.into_iter().chain([("low", low.into()), ("high", high.into())]));
        let [from, span] = [low - MARGIN * (high - low), (1.0 + 2.0 * MARGIN) * (high - low)].map(tidy);
        let scaled = self.parameter(&format!("{name}_scaled"));
        let formula = format!("min(1, max(0, ({name} - {from}) / {span}))");
        self.document.set("parameters", &scaled, formula.replace("- -", "+ "));
        self.inputs.extend([
            (format!("{name}.high"), scaled.clone()),
            (format!("{name}.low"), format!("1 - {scaled}")),
        ]);
    }

    fn add_labels(&mut self, column: &str, labels: &BTreeSet<String>) {
        for (index, label) in labels.iter().enumerate() {
            let name = self.parameter(&format!("{column}_{label}"));
            self.document.set("parameters", &name, f64::from(index == 0));
            let cells = [("parameter", &name[..]), ("column", column), ("label", label)];
            self.document.table_mut("columns").push(cells.map(|(key, text)| (key, text.into())));
            self.inputs.push((format!("{name}.is"), name));
        }
    }

    fn output_neuron(&mut self) -> String {
        self.outputs.push(format!("output.{}", self.outputs.len() + 1));
        format!("q(output.{})", self.outputs.len())
    }

    fn add_target(&mut self, column: &str, content: Content) -> Result<(), Error> {
        let outputs = match content {
            Content::Numbers { low, high } => {
                let [middle, gain] = [low.midpoint(high), GAIN * (high - low)].map(tidy);
                let value =
                    format!("{middle} + {gain} * ({} - {})", self.output_neuron(), self.output_neuron());
                vec![(column.to_owned(), value)]
            }
            Content::Labels(labels) if labels.len() < 2 => {
                return refuse(format!("column `{column}` has one class only"), "add rows of another");
            }
            Content::Labels(_) if column.contains('=') => {
                return refuse(
                    format!("a column of classes cannot be named `{column}`"),
                    "rename it without `=`",
                );
            }
            Content::Labels(labels) => {
                labels.iter().map(|label| (format!("{column}={label}"), self.output_neuron())).collect()
            }
        };
        for (name, value) in outputs {
            self.document.table_mut("outputs").push([("name", name.into()), ("value", value.into())]);
        }
        Ok(())
    }

    /// Joins each layer to the next, with rates that put every q near one half on an average row.
    fn connect(mut self, hidden: Vec<usize>, rng: &mut ChaCha8Rng) -> Result<Document, Error> {
        let sizes: Vec<_> =
            [self.inputs.len()].into_iter().chain(hidden.clone()).chain([self.outputs.len()]).collect();
        if sizes.windows(2).fold(0, |sum: usize, pair| sum.saturating_add(pair[0].saturating_mul(pair[1])))
            > MAX_SYNAPSES
        {
            return refuse(
                format!("the net would have over {MAX_SYNAPSES} synapses"),
                "use smaller hidden layers",
            );
        }
        let mut layers = vec![self.inputs.iter().map(|input| input.0.clone()).collect::<Vec<_>>()];
        layers.extend(
            hidden
                .iter()
                .zip(1..)
                .map(|(&size, depth)| (1..=size).map(|n| format!("hidden{depth}.{n}")).collect()),
        );
        layers.extend([self.outputs, Vec::new()]);

        let mut rate = 1.25;
        for (depth, [layer, next]) in layers.array_windows().enumerate() {
            for (index, name) in layer.iter().enumerate() {
                let drive = (depth == 0).then(|| ("excitation", self.inputs[index].1.as_str().into()));
                let cells = [("name", name.as_str().into()), ("rate", rate.into())];
                self.document.table_mut("neurons").push(cells.into_iter().chain(drive));
                for (target, [excite, inhibit]) in next.iter().zip(random_shares(next.len(), rng)) {
                    let ends = [("from", name.as_str().into()), ("to", target.as_str().into())];
                    let strength = [("excite", excite.into()), ("inhibit", inhibit.into())];
                    self.document.table_mut("synapses").push(ends.into_iter().chain(strength));
                }
            }
            rate *= 0.9 * 0.5 * layer.len() as f64 / next.len().max(1) as f64;
        }
        Ok(self.document)
    }
}
