//! The scenario of a layered net: its matrices, turned into neurons and synapses with rates.
//!
//! A neuron's q depends only on the ratios of its incoming rates to its firing rate, and its firing rate is the
//! sum of its outgoing rates. So the rates are settled from the outputs backwards.

use super::{
    columns::{Layout, unused_name},
    encoding::{Encoding, Ramp},
    net::Layer,
    readout::{CENTRE, CLASS_GAIN, Head},
};
use crate::train::{
    schema::{Coding, Schema},
    target::TEMPERATURE,
};
use ndarray::{Array2, Axis};
use spikewalk_scenario::{Cell, Document, Model, round};

/// The firing rate of an output neuron, which sets the unit of time. No neuron is slower, as a simulation
/// would have to wait for it.
const SLOWEST_RATE: f64 = 1.0;
/// The q of a fully active input neuron, as a share of the load cap. It changes nothing downstream, since such
/// a neuron passes on a Poisson stream of the rate that it is given. A low q is quick to estimate.
const INPUT_SHARE: f64 = 0.5;

/// A rate to the digits that training has settled.
fn rate(value: f64) -> f64 {
    round(value, 6)
}

/// A number without the rounding error of the sum that gave it.
fn tidy(value: f64) -> Cell<'static> {
    round(value, 14).into()
}

/// An input neuron.
struct Sensor {
    name: String,
    /// The formula of its activity.
    activity: String,
}

/// Writes the parameters and `[[columns]]`, and gives the input neurons that they drive.
fn write_inputs(
    document: &mut Document,
    schema: &Schema,
    encoding: &Encoding,
    layout: &mut Layout,
) -> Vec<Sensor> {
    let mut sensors = Vec::new();
    for (index, (input, ramps)) in schema.inputs.iter().zip(&encoding.ramps).enumerate() {
        let name = &input.parameter;
        let is_first_of_column = index == 0 || schema.inputs[index - 1].column != input.column;
        let own_value = match input.coding {
            Coding::Number { .. } => input.missing,
            Coding::Label(_) => f64::from(is_first_of_column),
            Coding::Present(value) => value,
        };
        document.set("parameters", name, own_value);
        input.write(document.table_mut("columns"));

        let mut before = if ramps.is_empty() { name.clone() } else { "1".into() };
        for (knot, &Ramp { from, width }) in (1..).zip(ramps) {
            let ramp = unused_name(&mut layout.taken, &format!("{name}_ramp{knot}"));
            let offset = format!("{} {}", if from < 0.0 { '+' } else { '-' }, Cell::from(from.abs()));
            document.set(
                "parameters",
                &ramp,
                format!("min(1, max(0, ({name} {offset}) / {}))", Cell::from(width)),
            );
            sensors.push(Sensor { name: format!("{name}.{knot}"), activity: format!("({before} - {ramp})") });
            before = ramp;
        }
        let last = if ramps.is_empty() { "is".into() } else { (ramps.len() + 1).to_string() };
        sensors.push(Sensor { name: format!("{name}.{last}"), activity: before });
    }
    sensors
}

/// Moves what all the neurons of one number have in common into the biases. Their activities sum to 1, so
/// no q changes, but far fewer spikes are needed.
fn shift_to_biases(fractions: &mut Array2<f64>, encoding: &Encoding) {
    let (mut first, bias) = (0, fractions.nrows() - 1);
    for ramps in &encoding.ramps {
        for mut column in fractions.columns_mut().into_iter().filter(|_| !ramps.is_empty()) {
            let mut weights = column.slice_axis_mut(Axis(0), (first..=first + ramps.len()).into());
            let common = weights.fold(f64::INFINITY, |least, &weight| weight.min(least));
            weights -= common;
            column[bias] += common;
        }
        first += ramps.len() + 1;
    }
}

/// The rates that lead into one layer.
struct Incoming {
    /// By source and then by neuron: the excitatory and the inhibitory rate weight.
    synapses: Array2<[f64; 2]>,
    /// Each neuron's rate of outside excitation.
    excitation: Vec<f64>,
}

impl Incoming {
    /// The rates that give each neuron q = `cap` · h, if the neurons fire at these rates and a fully active
    /// source has q = `source_load`.
    fn new(fractions: &Array2<f64>, firing_rates: &[f64], cap: f64, source_load: f64) -> Self {
        let (sources, size) = (fractions.nrows() - 1, firing_rates.len());
        // The constant part of the denominator is the firing rate, and that fixes the scale of all the rest.
        let scale = |neuron: usize| firing_rates[neuron] / fractions[[sources, size + neuron]];
        let synapses = Array2::from_shape_fn((sources, size), |(from, to)| {
            [cap * fractions[[from, to]], fractions[[from, size + to]]]
                .map(|weight| rate(weight * scale(to) / source_load))
        });
        let excitation = (0..size).map(|to| rate(cap * fractions[[sources, to]] * scale(to))).collect();
        Self { synapses, excitation }
    }

    /// For each source, the sum of its rate weights.
    fn totals(&self) -> Vec<f64> {
        self.synapses.rows().into_iter().map(|row| row.iter().flatten().sum()).collect()
    }
}

/// The scenario of a trained net, in which no load passes `cap`.
pub(super) fn write(
    schema: &Schema,
    mut layout: Layout,
    (encoding, layers, heads): (&Encoding, &[Layer], &[Head]),
    cap: f64,
) -> Document {
    let mut document = Document::new(Model::Gelenbe);
    let sensors = write_inputs(&mut document, schema, encoding, &mut layout);
    let mut names = vec![sensors.iter().map(|sensor| sensor.name.clone()).collect::<Vec<_>>()];
    for (depth, layer) in (1..).zip(layers) {
        // A column may have any name, and so its neurons may have those that a layer would get.
        let stem = if depth == layers.len() { "output".into() } else { format!("hidden{depth}") };
        let stem = unused_name(&mut layout.taken, &stem);
        names.push((1..=layer.size()).map(|neuron| format!("{stem}.{neuron}")).collect());
    }

    // For each layer from the last to the inputs: what its neurons send on, and what they are sent.
    let (mut sent, mut incoming) = (vec![vec![0.0; layout.outputs.len()]], Vec::new());
    for (depth, layer) in layers.iter().enumerate().rev() {
        let mut fractions = layer.fractions().mapv(f64::from);
        if depth == 0 {
            shift_to_biases(&mut fractions, encoding);
        }
        let firing_rates: Vec<_> =
            sent[sent.len() - 1].iter().map(|total| SLOWEST_RATE.max(*total)).collect();
        let rates =
            Incoming::new(&fractions, &firing_rates, cap, if depth == 0 { INPUT_SHARE * cap } else { cap });
        sent.push(rates.totals());
        incoming.push(rates);
    }
    sent.reverse();
    incoming.reverse();

    for (depth, layer) in names.iter().enumerate() {
        for (index, (name, &total)) in layer.iter().zip(&sent[depth]).enumerate() {
            let firing_rate = SLOWEST_RATE.max(total);
            let excitation: Cell = match depth.checked_sub(1) {
                Some(before) => incoming[before].excitation[index].into(),
                None => format!(
                    "{} * {}",
                    Cell::from(rate(INPUT_SHARE * cap * firing_rate)),
                    sensors[index].activity
                )
                .into(),
            };
            let departure = ("departure_rate", rate(firing_rate - total).into());
            document.table_mut("neurons").push([
                ("name", name.as_str().into()),
                departure,
                ("excitation", excitation),
            ]);
        }
    }
    let table = document.table_mut("synapses");
    for (rates, [sources, targets]) in incoming.iter().zip(names.array_windows()) {
        for ((from, to), &[excite, inhibit]) in
            rates.synapses.indexed_iter().filter(|(_, pair)| **pair != [0.0; 2])
        {
            let ends = [("from", sources[from].as_str().into()), ("to", targets[to].as_str().into())];
            table.push(
                ends.into_iter().chain([("excite_rate", excite.into()), ("inhibit_rate", inhibit.into())]),
            );
        }
    }
    write_outputs(&mut document, &layout.outputs, heads, &names[layers.len()], cap);
    document
}

fn write_outputs(document: &mut Document, outputs: &[String], heads: &[Head], neurons: &[String], cap: f64) {
    let mut write = |index: usize, value: String| {
        document
            .table_mut("outputs")
            .push([("name", outputs[index].as_str().into()), ("value", value.into())]);
    };
    for head in heads {
        match *head {
            Head::Number { neuron, mean, deviation, gain } => {
                let [mean, slope, centre] = [mean, deviation * gain / cap, CENTRE * cap].map(tidy);
                write(neuron, format!("{mean} + {slope} * (q({}) - {centre})", neurons[neuron]));
            }
            Head::Classes(ref own) => {
                let slope = Cell::from(rate(CLASS_GAIN * TEMPERATURE / cap));
                own.clone().for_each(|neuron| write(neuron, format!("{slope} * q({})", neurons[neuron])));
            }
        }
    }
}
