//! Simulation of Eisman's threshold pulse neurons.
//!
//! Each neuron remembers its last outputs, and its *level* is the share of ones among them. The long-run
//! mean of the level is the neuron's frequency. Nothing in this crate knows any theory.
//!
//! It is built in layers, each of which uses only those before it:
//!
//! 1. `random` draws pulses, and `wiring` lays a net out for reading.
//! 2. `memories` holds the state and readjusts one unit. `truth_tables` does the same faster for small neurons.
//! 3. A [`Simulation`] runs a net exactly at a fixed memory, and a [`Replica`] is one run of it that is driven
//!    by hand. `volleys` runs a long memory 64 readjustments at a time, and [`Coupled`] two nets on common
//!    random numbers.
//! 4. `criteria` holds every rule for choosing a memory and for naming a net's [`Behaviour`], and `traps` finds
//!    the neurons that the wiring holds frozen.
//! 5. [`limit`] measures a net in the limit of a long memory. At a fixed one, [`other_state`] looks for
//!    long-lived states that a run has missed.

#![forbid(unsafe_code)]

mod behaviour;
mod coupled;
mod criteria;
mod levels;
mod limit;
mod memories;
mod other_states;
mod random;
mod replica;
mod simulation;
#[cfg(test)]
mod tests;
mod traps;
mod truth_tables;
mod volleys;
mod wiring;

pub use behaviour::Behaviour;
pub use coupled::Coupled;
pub use levels::blind_spots;
pub use limit::{Limit, limit, limit_of_pair};
pub use other_states::{OtherState, other_state, split_by_traps};
pub use replica::{Event, Observer, Replica};
pub use simulation::{Error, Simulation};
