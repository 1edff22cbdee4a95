//! Builds an Eisman net in code.

use super::draft::{Draft, Handle, Mean};
use crate::{error::Error, instance::Instance};
use spikewalk_model::{
    Quantity,
    eisman::{Axon, Input, Memory, Network, Neuron, Parts, Source, Update},
    formula::Formula,
};

/// An Eisman net under construction. Nothing is checked until [`build`](Self::build).
///
/// This neuron's ratio of ones to zeros is the square root of its input's:
///
/// ```
/// use spikewalk_model::eisman::{Input, Neuron};
/// use spikewalk_scenario::EismanBuilder;
///
/// let mut net = EismanBuilder::new();
/// let x = net.input("x", Input::Ratio(2.0));
/// let root = net.neuron("root", Neuron::new(1));
/// net.axon(x, root, 1);
/// net.axon(root, root, 1);
/// net.axon(root, root, -1);
/// net.output("square", root.ratio() * root.ratio());
/// assert_eq!(net.build()?.outputs[0].value(|_| Some(3.0)), Some(9.0));
/// # Ok::<(), spikewalk_scenario::Error>(())
/// ```
///
/// An axon cannot end at an input:
///
/// ```compile_fail,E0308
/// # use spikewalk_model::eisman::Input;
/// let mut net = spikewalk_scenario::EismanBuilder::new();
/// let x = net.input("x", Input::Ratio(2.0));
/// net.axon(x, x, 1);
/// ```
#[derive(Debug, Default)]
pub struct EismanBuilder {
    draft: Draft,
    /// All but the names, which the draft holds.
    parts: Parts,
}

/// A neuron of an [`EismanBuilder`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct EismanId(Handle);

/// An input of an [`EismanBuilder`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct InputId(Handle);

/// Where an axon starts. Both kinds of handle convert into it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum AxonSource {
    /// At an input.
    Input(InputId),
    /// At a neuron.
    Neuron(EismanId),
}

impl From<InputId> for AxonSource {
    fn from(input: InputId) -> Self {
        Self::Input(input)
    }
}

impl From<EismanId> for AxonSource {
    fn from(neuron: EismanId) -> Self {
        Self::Neuron(neuron)
    }
}

impl EismanId {
    /// Its index in the finished net. Neurons are numbered from 0 in the order in which they were added.
    pub fn index(self) -> usize {
        self.0.index as usize
    }

    /// The share of ones among its pulses, for use in an output.
    pub fn frequency(self) -> Formula<Mean> {
        self.0.mean(Quantity::Frequency)
    }

    /// Its ones per zero, for use in an output.
    pub fn ratio(self) -> Formula<Mean> {
        self.0.mean(Quantity::Ratio)
    }
}

impl EismanBuilder {
    /// A net without neurons, whose units readjust asynchronously and have the memory [`Memory::Auto`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many past outputs each unit keeps.
    pub fn memory(&mut self, memory: Memory) {
        self.parts.memory = memory;
    }

    /// Sets whether the units readjust on one clock.
    pub fn update(&mut self, update: Update) {
        self.parts.update = update;
    }

    /// Adds an outside source of independent pulses, under a name that no other input or neuron has.
    pub fn input(&mut self, name: &str, input: Input) -> InputId {
        self.parts.inputs.push(input);
        InputId(self.draft.add_input(name))
    }

    /// Adds a neuron, under a name that no other neuron or input has.
    pub fn neuron(&mut self, name: &str, neuron: Neuron) -> EismanId {
        self.parts.neurons.push(neuron);
        EismanId(self.draft.add_neuron(name))
    }

    /// Adds `size` copies of a neuron, named `name[0]`, `name[1]` and so on.
    pub fn population(&mut self, name: &str, size: usize, neuron: Neuron) -> Vec<EismanId> {
        (0..size).map(|member| self.neuron(&format!("{name}[{member}]"), neuron.clone())).collect()
    }

    /// Adds an axon from an input or a neuron. A negative weight inhibits. Parallel axons stay separate:
    /// each carries its own pulses.
    pub fn axon(&mut self, from: impl Into<AxonSource>, to: EismanId, weight: i32) {
        let from = match from.into() {
            AxonSource::Input(input) => Source::Input(self.draft.index(input.0)),
            AxonSource::Neuron(neuron) => Source::Neuron(self.draft.index(neuron.0)),
        };
        self.parts.axons.push(Axon { from, to: self.draft.index(to.0), weight });
    }

    /// Adds an output: a row of the results that is computed from the neurons' long-run means.
    pub fn output(&mut self, name: &str, value: Formula<Mean>) {
        self.draft.add_output(name, &value);
    }

    /// Checks the net.
    ///
    /// # Errors
    /// A name that is used twice, a handle of another builder, or a value that breaks a rule of the model.
    pub fn build(self) -> Result<Instance, Error> {
        self.draft.finish(|neurons, inputs| {
            let parts = Parts { names: neurons.into(), input_names: inputs.into(), ..self.parts };
            Network::new(parts).map(spikewalk_model::Network::Eisman)
        })
    }
}
