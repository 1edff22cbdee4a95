//! Eisman's threshold pulse neurons.
//!
//! A *unit* is a lone neuron or a synchronized block. A *tap* is one place from which a unit reads
//! a pulse, independently of its other taps. When a unit readjusts, it reads each of its taps, and each
//! member outputs 1 if its weighted input is at least its threshold. The axons are turned into taps here,
//! once, for the simulator and the theory alike.

mod check;
mod network;
mod parts;
mod sketch;
mod unit;

pub use network::Network;
pub use parts::{Axon, Input, MAX_BLOCK, MAX_MEMORY, MAX_WEIGHT, Memory, Neuron, Parts, Source, Update};
pub use sketch::Sketch;
pub use unit::{Tap, Unit};
