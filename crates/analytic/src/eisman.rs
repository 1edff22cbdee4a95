//! Eisman's theory of pulse nets: equation (1), and where the flow that it drives ends up.
//!
//! With independent pulses the frequencies follow df/dt = F(f) − f, where F is equation (1) and time is
//! counted in memories. The prediction is the stable equilibrium that this flow reaches.

mod chain;
mod diagram;
mod equation;
mod fate;
mod field;
mod flow;
mod jacobian;
mod linear;
#[cfg(test)]
mod tests;

pub use chain::MemoryChain;
pub(crate) use diagram::Semiring;
pub use equation::Equations;
pub(crate) use equation::Origin;
pub use fate::{Equilibrium, Fate};

/// Why the theory gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The caller asked to stop.
    #[error("interrupted")]
    Interrupted,
    /// The convolution does not fit in memory; it ran out at the named neuron.
    #[error("the weights into {0:?} have too many distinct sums to solve; round them to smaller numbers")]
    TooManySums(String),
}
