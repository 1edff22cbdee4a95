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
}

impl Quantity {
    /// The quantities of a Gelenbe neuron.
    pub const GELENBE: [Self; 3] = [Self::Q, Self::Potential, Self::FiringRate];
    /// The quantities of an Eisman neuron.
    pub const EISMAN: [Self; 2] = [Self::Frequency, Self::Ratio];
    /// Every quantity.
    pub const ALL: [Self; 6] =
        [Self::Q, Self::Potential, Self::FiringRate, Self::Frequency, Self::Ratio, Self::Value];

    /// The name used in formulas and results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Q => "q",
            Self::Potential => "potential",
            Self::FiringRate => "firing_rate",
            Self::Frequency => "frequency",
            Self::Ratio => "ratio",
            Self::Value => "value",
        }
    }

    /// The quantity of that name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|quantity| quantity.name() == name)
    }
}

impl std::fmt::Display for Quantity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

/// One quantity of one neuron.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reading {
    /// What is read.
    pub quantity: Quantity,
    /// The neuron's index.
    pub neuron: u32,
}
