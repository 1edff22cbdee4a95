//! A net of threshold neurons under construction, and its tables in a scenario.

use dashu_ratio::RBig;
use spikewalk_scenario::Document;
use std::collections::HashMap;

/// The name of the last neuron, which carries the value.
pub const RESULT: &str = "result";

/// The pulses of an input or a neuron, possibly with ones and zeros swapped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Line {
    pub source: usize,
    pub inverted: bool,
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
    /// The inputs' names, and then the neurons'. A neuron's name has a hyphen, so it cannot clash with a
    /// variable's.
    names: Vec<String>,
    neurons: Vec<Neuron>,
    counts: HashMap<String, usize>,
    pub constants: HashMap<RBig, Line>,
}

impl Wiring {
    /// The output of a neuron that is yet to be added: the next one if `later` is 0. It is needed for
    /// feedback.
    pub(super) fn upcoming(&self, later: usize) -> Line {
        Line { source: self.names.len() + later, inverted: false }
    }

    /// Adds an outside input. All inputs come before the first neuron.
    pub(super) fn input(&mut self, name: String) -> Line {
        let line = self.upcoming(0);
        self.names.push(name);
        line
    }

    /// Whether `line` is the output of the last neuron.
    pub(super) fn ends_with(&self, line: Line) -> bool {
        !self.neurons.is_empty() && line == Line { source: self.names.len() - 1, inverted: false }
    }

    /// Adds a neuron, named after its `kind`.
    pub(super) fn neuron(
        &mut self,
        kind: &str,
        threshold: i32,
        axons: &[(Line, i32)],
        comment: String,
    ) -> Line {
        let (line, name) = (self.upcoming(0), self.fresh_name(kind));
        self.names.push(name);
        self.neurons.push(Neuron { threshold, block: None, axons: Vec::new(), comment });
        axons.iter().filter(|axon| axon.1 != 0).for_each(|&(from, weight)| self.connect(from, line, weight));
        line
    }

    /// Adds an axon to the neuron whose output is `to`.
    pub(super) fn connect(&mut self, from: Line, to: Line, weight: i32) {
        let inputs = self.names.len() - self.neurons.len();
        let neuron = &mut self.neurons[to.source - inputs];
        // An inverted pulse is 1 − p. So w·(1 − p) is an axon of weight −w, with the threshold lowered by w.
        neuron.threshold -= if from.inverted { weight } else { 0 };
        neuron.axons.push((from.source, if from.inverted { -weight } else { weight }));
    }

    /// Adds two neurons that form a synchronized block.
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

    /// How a comment writes a line's ratio.
    pub(super) fn ratio_of(&self, line: Line) -> String {
        format!("{}[{}]", if line.inverted { "1/" } else { "" }, self.names[line.source])
    }

    /// How a comment writes a line's frequency.
    pub(super) fn frequency_of(&self, line: Line) -> String {
        let name = &self.names[line.source];
        if line.inverted { format!("(1 - [{name}])") } else { format!("[{name}]") }
    }

    /// Writes the neurons and the axons, and names the last neuron [`RESULT`].
    pub(super) fn write(mut self, document: &mut Document) {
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
