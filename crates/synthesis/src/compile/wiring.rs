//! From gates to neurons and axons, written down as a scenario.

use super::circuit::{Circuit, Gate, Wire};
use super::root::{Iteration, Stage};
use super::{RESULT, Reading};
use dashu_ratio::RBig;
use spikewalk_scenario::{Document, Model};
use std::collections::HashMap;

/// The pulses of an input or a neuron, or their opposite.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Line {
    source: usize,
    inverted: bool,
}

impl std::ops::Not for Line {
    type Output = Self;

    fn not(self) -> Self {
        Self { inverted: !self.inverted, ..self }
    }
}

struct Neuron {
    threshold: i32,
    block: Option<String>,
    axons: Vec<(usize, i32)>,
    comment: String,
}

/// A member of a block: its kind, threshold, axons and comment.
type Member<'a> = (&'a str, i32, &'a [(Line, i32)], &'a str);

/// A net under construction.
#[derive(Default)]
pub(super) struct Wiring {
    /// The inputs' names, and then the neurons'. A hyphen keeps a neuron's apart from any variable.
    names: Vec<String>,
    neurons: Vec<Neuron>,
    counts: HashMap<String, usize>,
    pub constants: HashMap<RBig, Line>,
}

/// The scenario whose last neuron carries `output`.
pub(super) fn document(circuit: &Circuit, output: Wire, reading: Reading) -> Document {
    let (mut wiring, mut document) = (Wiring::default(), Document::new(Model::Eisman));
    for variable in circuit.variables() {
        let name = if variable == RESULT { format!("{variable}-in") } else { variable.to_owned() };
        document.set("parameters", variable, reading.of(1.0));
        document.table_mut("inputs").push([("name", name.clone().into()), (reading.name(), variable.into())]);
        wiring.names.push(name);
    }
    let inputs: HashMap<_, _> = circuit.variables().zip(0..).collect();
    let mut lines = HashMap::<usize, Line>::new();
    let read = |lines: &HashMap<_, Line>, wire: Wire| {
        if wire.inverted { !lines[&wire.gate] } else { lines[&wire.gate] }
    };
    for index in circuit.feeding([output]) {
        let line = match *circuit.gate(index) {
            Gate::Variable(ref name) => Line { source: inputs[name.as_str()], inverted: false },
            Gate::Constant(ref frequency) => wiring.constant(frequency),
            Gate::Sum([a, b]) => wiring.sum(read(&lines, a), read(&lines, b)),
            Gate::Product([a, b]) => wiring.product(read(&lines, a), read(&lines, b)),
            Gate::Sqrt(a) => wiring.sqrt(read(&lines, a)),
            Gate::And([a, b]) => wiring.and(read(&lines, a), read(&lines, b)),
            Gate::Root(ref iteration) => wiring.root(iteration),
        };
        lines.insert(index, line);
    }
    let output = read(&lines, output);
    if output.inverted || wiring.neurons.is_empty() {
        wiring.relay(output);
    }
    wiring.write(&mut document);
    document
}

impl Wiring {
    /// The neuron that will be added after `later` others.
    pub(super) fn upcoming(&self, later: usize) -> Line {
        Line { source: self.names.len() + later, inverted: false }
    }

    pub(super) fn neuron(
        &mut self,
        kind: &str,
        mut threshold: i32,
        axons: &[(Line, i32)],
        comment: String,
    ) -> Line {
        let (line, mut plain) = (self.upcoming(0), Vec::new());
        for &(from, weight) in axons.iter().filter(|axon| axon.1 != 0) {
            threshold -= if from.inverted { weight } else { 0 };
            plain.push((from.source, if from.inverted { -weight } else { weight }));
        }
        let name = self.fresh_name(kind);
        self.names.push(name);
        self.neurons.push(Neuron { threshold, block: None, axons: plain, comment });
        line
    }

    pub(super) fn block(&mut self, members: [Member; 2]) -> [Line; 2] {
        let name = self.fresh_name("block");
        let lines = members
            .map(|(kind, threshold, axons, comment)| self.neuron(kind, threshold, axons, comment.into()));
        self.neurons.iter_mut().rev().take(lines.len()).for_each(|member| member.block = Some(name.clone()));
        lines
    }

    fn fresh_name(&mut self, kind: &str) -> String {
        let count = self.counts.entry(kind.into()).or_default();
        *count += 1;
        format!("{kind}-{count}")
    }

    fn ratio_of(&self, line: Line) -> String {
        format!("{}[{}]", if line.inverted { "1/" } else { "" }, self.names[line.source])
    }

    pub(super) fn frequency_of(&self, line: Line) -> String {
        let name = &self.names[line.source];
        if line.inverted { format!("(1 - [{name}])") } else { format!("[{name}]") }
    }

    fn relay(&mut self, a: Line) -> Line {
        self.neuron("relay", 1, &[(a, 1)], format!("The ratio {}.", self.ratio_of(a)))
    }

    fn sum(&mut self, a: Line, b: Line) -> Line {
        // A block takes one pulse from each source, and the two operands must be independent.
        let b = if a.source == b.source { self.relay(b) } else { b };
        let [or, and] = self.block([
            ("or", 1, &[(a, 1), (b, 1)], "Fires if either operand of the sum below does."),
            ("and", 2, &[(a, 1), (b, 1)], "Fires if both do."),
        ]);
        let comment = format!("The ratio {} + {}.", self.ratio_of(a), self.ratio_of(b));
        self.neuron("sum", 2, &[(or, 2), (and, -1), (self.upcoming(0), 1)], comment)
    }

    fn product(&mut self, a: Line, b: Line) -> Line {
        let comment = format!("The ratio {} * {}.", self.ratio_of(a), self.ratio_of(b));
        self.neuron("product", 2, &[(a, 1), (b, 1), (self.upcoming(0), 1)], comment)
    }

    fn sqrt(&mut self, a: Line) -> Line {
        let (own, comment) = (self.upcoming(0), format!("The ratio sqrt({}).", self.ratio_of(a)));
        self.neuron("sqrt", 1, &[(a, 1), (own, 1), (own, -1)], comment)
    }

    fn and(&mut self, a: Line, b: Line) -> Line {
        let comment = format!("The frequency {} * {}.", self.frequency_of(a), self.frequency_of(b));
        self.neuron("and", 2, &[(a, 1), (b, 1)], comment)
    }

    fn root(&mut self, iteration: &Iteration) -> Line {
        let mut inner = self.constant(&iteration.innermost);
        let constant = |stage: &Stage| (!stage.constant.is_zero()).then(|| self.constant(&stage.constant));
        let constants: Vec<_> = iteration.stages.iter().map(constant).collect();
        let z = self.upcoming(iteration.stages.len() - 1);
        for (power, (Stage { constant: c, adds }, constant)) in
            iteration.stages.iter().zip(constants).enumerate().rev()
        {
            let (threshold, weight, factor) =
                if *adds { (2, 1, format!("+ {}", RBig::ONE - c)) } else { (1, -1, format!("- {c}")) };
            let mut comment = format!("The frequency {c} {factor} * z * {}", self.frequency_of(inner));
            comment += &match power {
                0 => {
                    format!(".\nThis is z, and the loop contracts to the solution of z = {}.", iteration.map)
                }
                _ => ", a step of Horner's rule in the z below.".into(),
            };
            let axons: Vec<_> =
                [(z, weight), (inner, weight)].into_iter().chain(constant.map(|c| (c, 2))).collect();
            inner = self.neuron(if power == 0 { "z" } else { "horner" }, threshold, &axons, comment);
        }
        if iteration.bits == 0 { z } else { self.fraction(&iteration.cell, iteration.bits, Some(z)) }
    }

    fn write(mut self, document: &mut Document) {
        self.names.pop();
        self.names.push(RESULT.into());
        let inputs = self.names.len() - self.neurons.len();
        for (Neuron { threshold, block, axons, comment }, name) in
            self.neurons.into_iter().zip(&self.names[inputs..])
        {
            let cells = [("name", name.as_str().into()), ("threshold", threshold.into())];
            let cells = cells.into_iter().chain(block.map(|block| ("block", block.into())));
            document.table_mut("neurons").push(cells).comment(comment);
            for (from, weight) in axons {
                let ends = [("from", self.names[from].as_str().into()), ("to", name.as_str().into())];
                document.table_mut("axons").push(ends.into_iter().chain([("weight", weight.into())]));
            }
        }
    }
}
