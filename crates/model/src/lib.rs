//! Checked spiking networks and the formulas that describe them.
//!
//! A network that exists is valid: every constructor checks its parts. This crate does no I/O and
//! draws no random numbers, so the simulators and the theory can share it and nothing else.

#![forbid(unsafe_code)]

pub mod eisman;
mod fault;
pub mod formula;
pub mod gelenbe;
pub mod graph;
mod names;
mod number;
mod output;
mod quantity;
mod sets;

pub use fault::{Fault, Part};
pub use names::Names;
pub use number::Shortest;
pub use output::Output;
pub use quantity::{Quantity, Reading};
pub use sets::{Aggregate, NeuronSet, Population, SetKind, Sets};

/// A network of either kind of neuron.
#[derive(Debug, Clone)]
pub enum Network {
    /// Gelenbe's random neural network.
    Gelenbe(gelenbe::Network),
    /// Eisman's threshold pulse neurons.
    Eisman(eisman::Network),
}

impl Network {
    /// The neurons' names, in the order of their indices.
    pub fn names(&self) -> &std::sync::Arc<Names> {
        match self {
            Self::Gelenbe(net) => net.names(),
            Self::Eisman(net) => net.names(),
        }
    }

    /// The sets of neurons that are reported together.
    pub fn populations(&self) -> &[Population] {
        match self {
            Self::Gelenbe(net) => &net.populations,
            Self::Eisman(net) => &net.populations,
        }
    }

    /// The same net with these populations, which change nothing in how it behaves.
    ///
    /// # Panics
    /// If one has no members, or a member that is not a neuron of the net.
    #[must_use]
    pub fn with_populations(mut self, populations: impl Into<std::sync::Arc<[Population]>>) -> Self {
        let (populations, count) = (populations.into(), self.names().len() as u32);
        let is_sound = |set: &Population| set.members.iter().max().is_some_and(|&last| last < count);
        assert!(populations.iter().all(is_sound), "a population has members, which are neurons of the net");
        match &mut self {
            Self::Gelenbe(net) => net.populations = populations,
            Self::Eisman(net) => net.populations = populations,
        }
        self
    }

    /// What a reader of any result for this net should know about the net itself, one sentence each.
    pub fn notes(&self) -> Vec<String> {
        match self {
            Self::Gelenbe(net) => net.notes(),
            Self::Eisman(_) => Vec::new(),
        }
    }

    /// Every quantity that a neuron can have a row for.
    pub fn possible_quantities(&self) -> Vec<Quantity> {
        match self {
            Self::Gelenbe(_) => [&Quantity::GELENBE[..], &Quantity::FLOWS].concat(),
            Self::Eisman(_) => Quantity::EISMAN.into(),
        }
    }

    /// The quantities that each neuron reports unless others are chosen. The first is the one that `precision` refers to.
    pub fn quantities(&self) -> &'static [Quantity] {
        match self {
            Self::Gelenbe(_) => &Quantity::GELENBE,
            Self::Eisman(_) => &Quantity::EISMAN,
        }
    }
}
