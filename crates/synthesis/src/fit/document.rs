//! Writes a design as a scenario that a person can read.

use super::{
    RESULT, Summary,
    design::{Chain, Design, Rail, Sink},
    domain::Variable,
};
use spikewalk_model::gelenbe::Polarity;
use spikewalk_scenario::{Cell, Document, Model, round};
use std::collections::{BTreeMap, BTreeSet};

/// The neurons, the synapses and the output, with numbers of so many digits.
pub(super) fn of_design(design: &Design, variables: &[Variable], digits: usize) -> Document {
    let mut writer =
        Writer { document: Document::new(Model::Gelenbe), design, variables, rails: design.rails(), digits };
    for variable in variables {
        writer.document.set("parameters", &variable.name, round(variable.at(0.5), 15));
        writer.document.table_mut("limits").insert(&variable.name, vec![variable.low, variable.high].into());
    }
    writer.inputs();
    design.chains.iter().enumerate().for_each(|(index, chain)| writer.chain(index + 1, chain));
    design.sinks.iter().for_each(|sink| writer.sink(sink));

    let potentials: Vec<_> = design.sinks.iter().map(|sink| format!("potential({})", sink.name)).collect();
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
    // The stated cost is that of an exact average over time. The faster engines read the potentials
    // only every few steps per neuron, and so would miss most of what a quick output does.
    if summary.memory < 5.0 * (summary.neurons + 4) as f64 {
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
    /// The sum of each rail's weights.
    rails: BTreeMap<Rail, f64>,
    digits: usize,
}

impl Writer<'_> {
    /// A number, or nothing for 0.
    fn cell(&self, value: f64) -> Cell<'static> {
        if value == 0.0 { Cell::Empty } else { round(value, self.digits).into() }
    }

    fn rail_name(&self, rail: Rail) -> String {
        format!("{}_{}", self.variables[rail.variable].name, if rail.falling { "down" } else { "up" })
    }

    fn neuron(&mut self, name: &str, rate: f64, rest: Vec<(&'static str, Cell<'static>)>, comment: String) {
        let cells = [("name", name.into()), ("rate", self.cell(rate))].into_iter().chain(rest);
        self.document.table_mut("neurons").push(cells).comment(comment);
    }

    fn synapse(&mut self, from: &str, to: &str, excite: f64, inhibit: f64) {
        let cells = [
            ("from", from.into()),
            ("to", to.into()),
            ("excite", self.cell(excite)),
            ("inhibit", self.cell(inhibit)),
        ];
        self.document.table_mut("synapses").push(cells);
    }

    fn inputs(&mut self) {
        for (rail, total) in self.rails.clone() {
            let Variable { name, low, high } = &self.variables[rail.variable];
            // A difference from the very end makes the rate exactly 0 there.
            let (distance, way) = match rail.falling {
                true => (format!("({high:?} - {name})"), "falls"),
                false if *low == 0.0 => (name.clone(), "rises"),
                false => (format!("({name}{})", plus(-low)), "rises"),
            };
            let excitation = format!("{:?} * {distance}", round(total / (high - low), self.digits));
            let comment = format!("An input whose spike rate {way} with {name}.");
            let rest = vec![("excitation", excitation.into())];
            self.neuron(&self.rail_name(rail), total / self.design.input_load, rest, comment);
        }
    }

    fn describe(&self, number: usize, chain: &Chain) -> String {
        let source = chain.source.map_or("outside".into(), |rail| self.rail_name(rail));
        let rails: BTreeSet<_> =
            chain.stages.iter().flat_map(|stage| &stage.inhibition).map(|tap| tap.0).collect();
        let rails: Vec<_> = rails.into_iter().map(|rail| self.rail_name(rail)).collect();
        let sink = self.design.sinks[chain.sink].name;
        format!(
            "Chain {number}: spikes from {source}, thinned by {}, on their way to {sink}.",
            rails.join(" and ")
        )
    }

    fn chain(&mut self, number: usize, chain: &Chain) {
        let sink = &self.design.sinks[chain.sink];
        // The last neuron so far, and the share of its spikes that belong to this chain.
        let mut last = chain.source.map(|rail| (self.rail_name(rail), chain.drive / self.rails[&rail]));
        for (layer, stage) in chain.stages.iter().enumerate() {
            let name = format!("h{number}_{}", layer + 1);
            let steady = self.cell(if last.is_none() { chain.drive } else { 0.0 });
            let comment = if layer == 0 { self.describe(number, chain) } else { String::new() };
            self.neuron(&name, stage.rate, vec![("excitation", steady)], comment);
            if let Some((from, share)) = last {
                self.synapse(&from, &name, share, 0.0);
            }
            for &(rail, weight) in &stage.inhibition {
                self.synapse(&self.rail_name(rail), &name, 0.0, weight / self.rails[&rail]);
            }
            last = Some((name, 1.0));
        }
        if let Some((from, share)) = last {
            let (excite, inhibit) = sink.signed(share * chain.raising, share * (1.0 - chain.raising));
            self.synapse(&from, sink.name, excite, inhibit);
        }
    }

    fn sink(&mut self, sink: &Sink) {
        let (excitation, inhibition) = sink.signed(sink.raising, sink.lowering);
        let polarity = if sink.polarity == Polarity::Negative { "negative".into() } else { Cell::Empty };
        let rest = vec![
            ("excitation", self.cell(excitation)),
            ("inhibition", self.cell(inhibition)),
            ("polarity", polarity),
        ];
        self.neuron(
            sink.name,
            sink.rate,
            rest,
            format!("An output: `{RESULT}` is read from its mean potential."),
        );
    }
}
