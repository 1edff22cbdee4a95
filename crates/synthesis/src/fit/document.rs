//! Writes a design as a scenario that a person can read.

use super::design::{Chain, Design, Input, Output};
use super::domain::{RESULT, Variable};
use super::summary::Summary;
use spikewalk_model::gelenbe::Polarity;
use spikewalk_scenario::{Cell, Document, Model, round};
use std::collections::{BTreeMap, BTreeSet};

/// The scenario of a design, with its numbers rounded to `digits` significant digits.
pub(super) fn of_design(design: &Design, variables: &[Variable], digits: usize) -> Document {
    let mut writer = Writer {
        document: Document::new(Model::Gelenbe),
        design,
        variables,
        inputs: design.inputs(),
        digits,
    };
    for variable in variables {
        writer.document.set("parameters", &variable.name, round(variable.at(0.5), 15));
        writer.document.table_mut("limits").insert(&variable.name, vec![variable.low, variable.high].into());
    }
    writer.input_neurons();
    design.chains.iter().enumerate().for_each(|(index, chain)| writer.chain(index + 1, chain));
    design.outputs.iter().for_each(|output| writer.output(output));

    let potentials: Vec<_> =
        design.outputs.iter().map(|output| format!("potential({})", output.name)).collect();
    let sum = if let [one] = &potentials[..] { one.clone() } else { format!("({})", potentials.join(" + ")) };
    let value = format!("{:?} * {sum}{}", round(design.scale, digits), plus(round(design.offset, digits)));
    writer.document.table_mut("outputs").push([("name", RESULT.into()), ("value", value.into())]);
    writer.document
}

/// Adds the opening comment and the defaults for a run.
pub(super) fn annotate(document: &mut Document, title: &str, summary: &Summary) {
    let sides: Vec<_> =
        summary.variables.iter().map(|v| format!("{} from {:?} to {:?}", v.name, v.low, v.high)).collect();
    let construction = summary.theorem.zip(summary.degree).map(|(theorem, degree)| {
        format!("It is the construction of Gelenbe, Mao and Li's {theorem}, of degree {degree}.\n")
    });
    document.comment = format!(
        "A net whose `{RESULT}` approximates {}, for {}.\n\n{}\
         Its greatest error is {:?}, and its highest q is {:?}.\n\
         A simulation needs up to {:e} events for a standard error of 0.01.",
        title.split_whitespace().collect::<Vec<_>>().join(" "),
        sides.join(", "),
        construction.unwrap_or_default(),
        round(summary.error, 3),
        round(summary.highest_q, 3),
        round(summary.events, 2),
    );
    // The result decides the length of a run; a hidden neuron's own q need only be roughly known.
    document.set("run", "precision", 0.02);
    document.set("run", "output_precision", summary.output_precision);
    // A run that cannot succeed should say so within seconds.
    let budget = if summary.is_within_reach() { f64::max(10.0 * summary.run_events, 1e10) } else { 1e8 };
    document.set("run", "budget", round(budget, 1));
    // The stated cost assumes an exact average over time. The uniform engine takes a snapshot only every few
    // steps per neuron, so it would miss most of the fluctuations of an output that changes faster than that.
    if summary.correlation_events < 5.0 * (summary.neurons + 4) as f64 {
        document.set("run", "engine", "queue");
    }
}

/// The end of a sum: ` + 2.0`, ` - 2.0` or nothing.
fn plus(value: f64) -> String {
    if value == 0.0 {
        String::new()
    } else {
        format!(" {} {:?}", if value < 0.0 { '-' } else { '+' }, value.abs())
    }
}

struct Writer<'a> {
    document: Document,
    design: &'a Design,
    variables: &'a [Variable],
    /// The sum of the weights of each input's synapses.
    inputs: BTreeMap<Input, f64>,
    digits: usize,
}

impl Writer<'_> {
    /// A number, or nothing for 0.
    fn cell(&self, value: f64) -> Cell<'static> {
        if value == 0.0 { Cell::Empty } else { round(value, self.digits).into() }
    }

    /// A synapse's probability, rounded up. A neuron's probabilities sum to 1, and a sum just above 1 is
    /// read as 1, whereas one just below it draws a note about a possible leak.
    fn probability(&self, value: f64) -> Cell<'static> {
        let nearest = round(value, self.digits);
        let last_digit = 10_f64.powf(value.log10().floor() + 1.0 - self.digits as f64);
        self.cell(if nearest < value * (1.0 - f64::EPSILON) { nearest + last_digit } else { value })
    }

    fn input_name(&self, input: Input) -> String {
        format!("{}_{}", self.variables[input.variable].name, if input.falling { "down" } else { "up" })
    }

    fn neuron(&mut self, name: &str, rate: f64, rest: Vec<(&'static str, Cell<'static>)>, comment: String) {
        let cells = [("name", name.into()), ("rate", self.cell(rate))].into_iter().chain(rest);
        self.document.table_mut("neurons").push(cells).comment(comment);
    }

    fn synapse(&mut self, from: &str, to: &str, excite: f64, inhibit: f64) {
        let cells = [
            ("from", from.into()),
            ("to", to.into()),
            ("excite", self.probability(excite)),
            ("inhibit", self.probability(inhibit)),
        ];
        self.document.table_mut("synapses").push(cells);
    }

    fn input_neurons(&mut self) {
        for (input, total) in self.inputs.clone() {
            let Variable { name, low, high } = &self.variables[input.variable];
            // Subtracting the end of the range first makes the rate exactly 0 there, with no rounding below
            // it.
            let (distance, way) = match input.falling {
                true => (format!("({high:?} - {name})"), "falls"),
                false if *low == 0.0 => (name.clone(), "rises"),
                false => (format!("({name}{})", plus(-low)), "rises"),
            };
            let excitation = format!("{:?} * {distance}", round(total / (high - low), self.digits));
            let comment = format!("An input whose spike rate {way} with {name}.");
            let rest = vec![("excitation", excitation.into())];
            self.neuron(&self.input_name(input), total / self.design.input_load, rest, comment);
        }
    }

    fn describe(&self, number: usize, chain: &Chain) -> String {
        let source = chain.source.map_or("outside".into(), |input| self.input_name(input));
        let inputs: BTreeSet<_> =
            chain.stages.iter().flat_map(|stage| &stage.inhibition).map(|tap| tap.0).collect();
        let inputs: Vec<_> = inputs.into_iter().map(|input| self.input_name(input)).collect();
        let output = self.design.outputs[chain.output].name;
        format!(
            "Chain {number}: spikes from {source}, thinned by {}, on their way to {output}.",
            inputs.join(" and ")
        )
    }

    fn chain(&mut self, number: usize, chain: &Chain) {
        let output = &self.design.outputs[chain.output];
        // The last neuron so far, and the share of its spikes that belong to this chain.
        let mut last = chain.source.map(|input| (self.input_name(input), chain.drive / self.inputs[&input]));
        for (layer, stage) in chain.stages.iter().enumerate() {
            let name = format!("h{number}_{}", layer + 1);
            let steady = self.cell(if last.is_none() { chain.drive } else { 0.0 });
            let comment = if layer == 0 { self.describe(number, chain) } else { String::new() };
            self.neuron(&name, stage.rate, vec![("excitation", steady)], comment);
            if let Some((from, share)) = last {
                self.synapse(&from, &name, share, 0.0);
            }
            for &(input, weight) in &stage.inhibition {
                self.synapse(&self.input_name(input), &name, 0.0, weight / self.inputs[&input]);
            }
            last = Some((name, 1.0));
        }
        if let Some((from, share)) = last {
            let (excite, inhibit) = output.signed(share * chain.raising, share * (1.0 - chain.raising));
            self.synapse(&from, output.name, excite, inhibit);
        }
    }

    fn output(&mut self, output: &Output) {
        let (excitation, inhibition) = output.signed(output.raising, output.lowering);
        let polarity = if output.polarity == Polarity::Negative { "negative".into() } else { Cell::Empty };
        let rest = vec![
            ("excitation", self.cell(excitation)),
            ("inhibition", self.cell(inhibition)),
            ("polarity", polarity),
        ];
        self.neuron(
            output.name,
            output.rate,
            rest,
            format!("An output: `{RESULT}` is read from its mean potential."),
        );
    }
}
