//! What a network reports: the quantities of its neurons.

use serde::{Deserialize, Serialize};

/// A reported quantity. Each is a long-run mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quantity {
    /// The share of time that a Gelenbe neuron is excited.
    Q,
    /// A Gelenbe neuron's mean potential; negative for a negative neuron.
    Potential,
    /// A Gelenbe neuron's spikes per unit of time.
    FiringRate,
    /// The share of ones among an Eisman neuron's pulses.
    Frequency,
    /// An Eisman neuron's ones per zero.
    Ratio,
    /// A declared output.
    Value,
    /// λ⁺: the units that come to raise a Gelenbe neuron per unit of time, lost ones included.
    ArrivalRate,
    /// λ⁻: the signals that come to lower it per unit of time, wasted ones included.
    InhibitionRate,
    /// The units that those signals remove or move per unit of time.
    RemovalRate,
    /// The share of the arriving units that find it full.
    Loss,
    /// The share of time that its potential has at least this magnitude, which is 1 or more. Outputs can
    /// read it, but it has no rows.
    Tail(u32),
}

impl Quantity {
    /// The quantities that a Gelenbe neuron reports unless others are chosen.
    pub const GELENBE: [Self; 3] = [Self::Q, Self::Potential, Self::FiringRate];
    /// The further quantities of a Gelenbe neuron, which a simulation counts from its events.
    pub const FLOWS: [Self; 4] = [Self::ArrivalRate, Self::InhibitionRate, Self::RemovalRate, Self::Loss];
    /// The quantities of an Eisman neuron.
    pub const EISMAN: [Self; 2] = [Self::Frequency, Self::Ratio];
    /// Every quantity that can have rows.
    pub const ALL: [Self; 10] = [
        Self::Q,
        Self::Potential,
        Self::FiringRate,
        Self::Frequency,
        Self::Ratio,
        Self::Value,
        Self::ArrivalRate,
        Self::InhibitionRate,
        Self::RemovalRate,
        Self::Loss,
    ];

    /// Whether it is one of the [`FLOWS`](Self::FLOWS).
    pub fn is_flow(self) -> bool {
        Self::FLOWS.contains(&self)
    }

    /// The name used in formulas and results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Q => "q",
            Self::Potential => "potential",
            Self::FiringRate => "firing_rate",
            Self::Frequency => "frequency",
            Self::Ratio => "ratio",
            Self::Value => "value",
            Self::ArrivalRate => "arrival_rate",
            Self::InhibitionRate => "inhibition_rate",
            Self::RemovalRate => "removal_rate",
            Self::Loss => "loss",
            Self::Tail(_) => "tail",
        }
    }

    /// The quantity of that name among [`ALL`](Self::ALL).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|quantity| quantity.name() == name)
    }
}

impl std::fmt::Display for Quantity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

/// One quantity of one neuron, or of one set of neurons.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reading {
    /// What is read.
    pub quantity: Quantity,
    /// The neuron's index. The [`Sets`](crate::Sets) of a net are numbered on from its neurons.
    pub neuron: u32,
}
