//! Simulation of Eisman's threshold pulse neurons.
//!
//! [`Exact`] simulates a net at a given memory, one readjustment at a time. [`limit`] measures a net
//! in the limit of a long memory, from pairs of finite ones. Both report each neuron's *level*: the
//! share of ones in its memory, whose long-run mean is its frequency. Neither knows any theory.

mod behaviour;
mod exact;
mod levels;
mod limit;
mod source;
#[cfg(test)]
mod tests;
mod volleys;
mod wiring;

pub use behaviour::Behaviour;
pub use exact::Exact;
pub use limit::{Limit, limit};
