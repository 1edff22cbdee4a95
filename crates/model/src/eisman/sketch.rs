//! A short way to write down a net whose names do not matter, as in tests and benchmarks.

use super::{
    network::Network,
    parts::{Axon, Input, Neuron, Parts, Source},
};
use crate::{fault::Fault, names::Names};

/// A net under construction. Its inputs are named `x0`, `x1`, … and its neurons `n0`, `n1`, ….
///
/// ```
/// use spikewalk_model::eisman::{Input, Sketch};
///
/// let mut net = Sketch::default();
/// let (x, own) = (net.input(Input::Ratio(2.0)), net.upcoming());
/// net.neuron(1, &[(x, 1), (own, 1), (own, -1)]);
/// assert_eq!(net.finish()?.units()[0].taps.len(), 3);
/// # Ok::<(), spikewalk_model::Fault>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Sketch {
    /// What has been added so far.
    pub parts: Parts,
}

impl Sketch {
    /// Adds an input.
    pub fn input(&mut self, input: Input) -> Source {
        self.parts.inputs.push(input);
        Source::Input(self.parts.inputs.len() as u32 - 1)
    }

    /// The neuron that will be added next, for its axons to itself.
    pub fn upcoming(&self) -> Source {
        Source::Neuron(self.parts.neurons.len() as u32)
    }

    /// Adds a lone neuron, with the source and the weight of each axon that reaches it.
    pub fn neuron(&mut self, threshold: i32, axons: &[(Source, i32)]) -> Source {
        let to = self.parts.neurons.len() as u32;
        self.parts.neurons.push(Neuron::new(threshold));
        self.parts.axons.extend(axons.iter().map(|&(from, weight)| Axon { from, to, weight }));
        Source::Neuron(to)
    }

    /// Adds a synchronized block, with the threshold and the axons of each member.
    pub fn block(&mut self, members: &[(i32, &[(Source, i32)])]) -> Vec<Source> {
        let first = self.parts.neurons.len();
        let added = members.iter().map(|&(threshold, axons)| self.neuron(threshold, axons)).collect();
        self.parts.neurons[first..].iter_mut().for_each(|member| member.block = Some(format!("b{first}")));
        added
    }

    /// Names the parts and checks them.
    ///
    /// # Errors
    /// As for [`Network::new`].
    pub fn finish(self) -> Result<Network, Fault> {
        let names = Names::numbered("n", self.parts.neurons.len()).into();
        let input_names = Names::numbered("x", self.parts.inputs.len()).into();
        Network::new(Parts { names, input_names, ..self.parts })
    }
}
