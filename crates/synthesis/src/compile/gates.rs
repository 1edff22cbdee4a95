//! Turns each gate of a circuit into its neurons and axons.

use super::circuit::{Circuit, Gate, Wire};
use super::contraction::{Iteration, Stage};
use super::reading::Reading;
use super::wiring::{Line, RESULT, Wiring};
use dashu_ratio::RBig;
use spikewalk_scenario::{Document, Model};
use std::collections::HashMap;

/// The scenario whose last neuron carries `output`.
pub(super) fn document(circuit: &Circuit, output: Wire, reading: Reading) -> Document {
    let (mut wiring, mut document) = (Wiring::default(), Document::new(Model::Eisman));
    let mut inputs = HashMap::new();
    for variable in circuit.variables() {
        let name = if variable == RESULT { format!("{variable}-in") } else { variable.to_owned() };
        document.set("parameters", variable, reading.of(1.0));
        document.table_mut("inputs").push([("name", name.clone().into()), (reading.name(), variable.into())]);
        inputs.insert(variable, wiring.input(name));
    }
    let mut lines = HashMap::<usize, Line>::new();
    let read = |lines: &HashMap<_, Line>, wire: Wire| {
        if wire.inverted { !lines[&wire.gate] } else { lines[&wire.gate] }
    };
    for index in circuit.feeding([output]) {
        let line = match *circuit.gate(index) {
            Gate::Variable(ref name) => inputs[name.as_str()],
            Gate::Constant(ref frequency) => wiring.constant(frequency),
            Gate::Sum([a, b]) => wiring.sum(read(&lines, a), read(&lines, b)),
            Gate::Product([a, b]) => wiring.product(read(&lines, a), read(&lines, b)),
            Gate::Sqrt(a) => wiring.sqrt(read(&lines, a)),
            Gate::And([a, b]) => wiring.and(read(&lines, a), read(&lines, b)),
            Gate::Root(ref iteration) => wiring.root(iteration),
            Gate::Feedback { ref polynomial, .. } => wiring.neuron(
                "x",
                1,
                &[],
                format!("Repeats the end of the loop below, as the x of {polynomial} = 0."),
            ),
        };
        lines.insert(index, line);
    }
    for (start, end) in circuit.loops().filter(|(start, _)| lines.contains_key(start)) {
        wiring.connect(read(&lines, end), lines[&start], 1);
    }
    let output = read(&lines, output);
    if !wiring.ends_with(output) {
        wiring.relay(output);
    }
    wiring.write(&mut document);
    document
}

impl Wiring {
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
}
