//! A layered net for a table that comes without a scenario.

mod columns;

pub(super) use columns::{Layout, rows_with_targets};

use super::{
    error::{Error, refuse},
    general::{self, random_shares},
    learnt::{Job, Learnt},
    schema::{Coding, Input},
};
use columns::unused_name;
use rand_chacha::ChaCha8Rng;
use spikewalk_scenario::{Cell, Document, Model, Remedy, Scenario, round};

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
    /// Each input neuron's name and excitation.
    inputs: Vec<(String, String)>,
    outputs: Vec<String>,
}

/// Builds a net with full layers and random weights, and trains it.
pub(super) fn learn(mut layout: Layout, job: Job, rng: &mut ChaCha8Rng) -> Result<Learnt, Error> {
    let (data, rows) = (job.training.data, job.training.rows);
    let mut net = Layers { document: Document::new(Model::Gelenbe), inputs: Vec::new(), outputs: Vec::new() };
    for (index, input) in data.schema.inputs.iter().enumerate() {
        let is_first_of_column = index == 0 || data.schema.inputs[index - 1].column != input.column;
        net.add_input(input, is_first_of_column, &mut layout);
    }
    for (index, target) in data.schema.targets.iter().enumerate() {
        for &output in &target.outputs {
            let mut value = net.output_neuron();
            if !target.has_classes() {
                let values = || rows.iter().filter_map(|&row| data.actual(index, row));
                let [low, high] = [f64::min, f64::max].map(|end| values().fold(f64::NAN, end));
                let [middle, gain] = [low.midpoint(high), GAIN * (high - low)].map(tidy);
                value = format!("{middle} + {gain} * ({value} - {})", net.output_neuron());
            }
            let name = layout.outputs[output].as_str();
            net.document.table_mut("outputs").push([("name", name.into()), ("value", value.into())]);
        }
    }
    let hidden = if job.options.hidden.is_empty() { &[8] } else { &job.options.hidden[..] };
    let document = net.connect(hidden.iter().copied().filter(|&size| size > 0).collect(), rng)?;
    general::learn(&Scenario::from_document(document)?, job, rng)
}

impl Layers {
    /// A label gets one neuron. A number gets one that rises with it and one that falls, since a weight
    /// cannot be negative.
    fn add_input(&mut self, input: &Input, is_first_of_column: bool, layout: &mut Layout) {
        let name = &input.parameter;
        let Coding::Number { range: Some([low, high]) } = input.coding else {
            self.document.set("parameters", name, f64::from(is_first_of_column));
            return self.inputs.push((format!("{name}.is"), name.clone()));
        };
        self.document.set("parameters", name, tidy(low.midpoint(high)));
        let [from, span] = [low - MARGIN * (high - low), (1.0 + 2.0 * MARGIN) * (high - low)].map(tidy);
        let scaled = unused_name(&mut layout.taken, &format!("{name}_scaled"));
        let formula = format!("min(1, max(0, ({name} - {from}) / {span}))");
        self.document.set("parameters", &scaled, formula.replace("- -", "+ "));
        self.inputs.extend([
            (format!("{name}.high"), scaled.clone()),
            (format!("{name}.low"), format!("1 - {scaled}")),
        ]);
    }

    fn output_neuron(&mut self) -> String {
        self.outputs.push(format!("output.{}", self.outputs.len() + 1));
        format!("q(output.{})", self.outputs.len())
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
                Remedy::adjust("give smaller layers in", "hidden"),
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
