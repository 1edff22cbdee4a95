//! Eisman's threshold pulse neurons.
//!
//! A *unit* is a lone neuron or a synchronized block. When it readjusts, it reads one independent
//! pulse from each of its taps, and each member outputs 1 if its weighted input is at least its
//! threshold. The wiring is resolved into taps here, once, for the simulator and the theory alike.

mod check;
mod sketch;

pub use sketch::Sketch;

use crate::{Fault, Names};
use std::sync::Arc;

/// The most neurons in one block, whose state is a count per output pattern.
pub const MAX_BLOCK: usize = 12;
/// The largest magnitude of a weight or a threshold.
pub const MAX_WEIGHT: i32 = 1_000_000;
/// The longest memory.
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

/// Which clock the units readjust on. Every clock has rate 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Update {
    /// Each unit on its own Poisson clock.
    #[default]
    Asynchronous,
    /// All units together, on one common clock, each reading the state from before the tick.
    Synchronous,
}

/// One independent read that a unit makes when it readjusts.
#[derive(Debug, Clone, PartialEq)]
pub enum Tap {
    /// One pulse from an input or a lone neuron. A lone neuron has one such tap per axon, and a
    /// block has one per source.
    Pulse {
        /// Where it comes from.
        source: Source,
        /// What it adds to each member of the reading unit.
        weights: Vec<i64>,
    },
    /// One whole output pattern of a block, read by the lone neuron that the block feeds.
    Pattern {
        /// The block's index among the units.
        unit: u32,
        /// What each member of that block adds.
        weights: Vec<i64>,
    },
}

/// A lone neuron or a synchronized block.
#[derive(Debug, Clone, PartialEq)]
pub struct Unit {
    /// The block's name; `None` for a lone neuron.
    pub block: Option<String>,
    /// The indices of its neurons. Member `i` is bit `i` of an output pattern.
    pub members: Vec<u32>,
    /// What it reads.
    pub taps: Vec<Tap>,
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

/// A checked network.
#[derive(Debug, Clone)]
pub struct Network {
    parts: Parts,
    units: Vec<Unit>,
    unit_of: Vec<u32>,
}

impl Network {
    /// Checks the parts and groups the neurons into units.
    ///
    /// # Errors
    /// The first part that breaks a rule of the model, such as an axon that leaves a block wrongly.
    pub fn new(parts: Parts) -> Result<Self, Fault> {
        parts.check_values()?;
        let (mut units, unit_of) = parts.group()?;
        parts.wire(&mut units, &unit_of)?;
        Ok(Self { parts, units, unit_of })
    }

    /// The parts as they were given.
    pub fn parts(&self) -> &Parts {
        &self.parts
    }

    /// The neurons' names.
    pub fn names(&self) -> &Arc<Names> {
        &self.parts.names
    }

    /// The units, in the order of their first neurons.
    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    /// The index of a neuron's unit.
    pub fn unit_of(&self, neuron: u32) -> u32 {
        self.unit_of[neuron as usize]
    }
}
