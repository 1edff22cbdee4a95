//! The parts of an Eisman network as a user states them: inputs, neurons and axons.

use crate::names::Names;
use std::sync::Arc;

/// The most neurons in one block. A block of n neurons keeps a count for each of its 2ⁿ output patterns.
pub const MAX_BLOCK: usize = 12;
/// The largest magnitude of a weight or a threshold.
pub const MAX_WEIGHT: i32 = 1_000_000;
/// The most past outputs that a unit may keep.
pub const MAX_MEMORY: u32 = 1 << 30;

/// An outside source of independent pulses, in the form that the user gave.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Input {
    /// The share of ones.
    Frequency(f64),
    /// Ones per zero.
    Ratio(f64),
}

impl Input {
    /// The share of ones.
    pub fn frequency(self) -> f64 {
        match self {
            Self::Frequency(frequency) => frequency,
            Self::Ratio(ratio) => ratio / (1.0 + ratio),
        }
    }
}

/// A threshold neuron.
#[derive(Debug, Clone, PartialEq)]
pub struct Neuron {
    /// It outputs 1 when its weighted input is at least this.
    pub threshold: i32,
    /// Its frequency at time 0. The members of a block start independent of each other.
    pub initial: f64,
    /// The name of its synchronized block.
    pub block: Option<String>,
}

impl Neuron {
    /// A lone neuron that starts at frequency 1/2.
    pub fn new(threshold: i32) -> Self {
        Self { threshold, initial: 0.5, block: None }
    }

    /// The same neuron with this frequency at time 0.
    #[must_use]
    pub fn initial(self, frequency: f64) -> Self {
        Self { initial: frequency, ..self }
    }

    /// The same neuron as a member of the synchronized block of this name.
    #[must_use]
    pub fn block(self, name: &str) -> Self {
        Self { block: Some(name.into()), ..self }
    }
}

/// Where an axon starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    /// The input of this index.
    Input(u32),
    /// The neuron of this index.
    Neuron(u32),
}

/// An axon as a scenario states it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Axon {
    /// Where it starts.
    pub from: Source,
    /// The index of the neuron that it reaches.
    pub to: u32,
    /// What a pulse adds; negative to inhibit.
    pub weight: i32,
}

/// How many past outputs a unit keeps for its axons to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Memory {
    /// The limit of a long memory, in which the paper's equations are exact.
    #[default]
    Auto,
    /// Exactly this many; 1 is the classical held state.
    Fixed(u32),
}

/// Reads `auto` or a whole number.
impl std::str::FromStr for Memory {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().parse::<u32>() {
            Ok(length @ 1..=MAX_MEMORY) => Ok(Self::Fixed(length)),
            _ if text.trim().eq_ignore_ascii_case("auto") => Ok(Self::Auto),
            _ => Err(format!("a memory is \"auto\" or a whole number from 1 to {MAX_MEMORY}")),
        }
    }
}

/// As `"auto"` or a number, like the key of a scenario.
impl serde::Serialize for Memory {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Auto => serializer.serialize_str("auto"),
            Self::Fixed(length) => serializer.serialize_u32(length),
        }
    }
}

impl<'de> serde::Deserialize<'de> for Memory {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(untagged, expecting = "a memory is \"auto\" or a whole number")]
        enum Written {
            Number(f64),
            Text(String),
        }
        let text = match Written::deserialize(deserializer)? {
            Written::Number(number) => number.to_string(),
            Written::Text(text) => text,
        };
        text.parse().map_err(serde::de::Error::custom)
    }
}

/// Which clock the units readjust on. Every clock has rate 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Update {
    /// Each unit on its own Poisson clock.
    #[default]
    Asynchronous,
    /// All units together, on one common clock, each reading the state from before the tick.
    Synchronous,
}

/// The parts of a network, before they are checked.
#[derive(Debug, Clone, Default)]
pub struct Parts {
    /// The neurons' names.
    pub names: Arc<Names>,
    /// The neurons.
    pub neurons: Vec<Neuron>,
    /// The inputs' names.
    pub input_names: Arc<Names>,
    /// The inputs.
    pub inputs: Vec<Input>,
    /// The axons. Parallel ones stay separate.
    pub axons: Vec<Axon>,
    /// The units' memory.
    pub memory: Memory,
    /// The units' clock.
    pub update: Update,
}
