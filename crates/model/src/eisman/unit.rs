//! Units and their taps: the wiring in the form that the simulator and the theory read.

use super::parts::Source;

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
