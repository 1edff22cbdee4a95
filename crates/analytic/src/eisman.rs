//! Eisman's theory of pulse nets: equation (1), and where the flow that it drives ends up.
//!
//! With independent pulses the frequencies follow df/dt = F(f) − f, where F is equation (1) and time is
//! counted in memories. The prediction is the stable equilibrium that this flow reaches.
//!
//! Each module builds on those before it. `diagram` and `equation` compute F, and `field` applies it to a whole
//! net, less its `symmetry`, and gives the `jacobian`. `flow` integrates, `refine` polishes the end, and `fate`
//! judges it. Apart from these, `chain` is the exact Markov chain of a small net with a fixed memory.

mod chain;
mod diagram;
mod equation;
mod error;
mod fate;
mod field;
mod flow;
mod jacobian;
mod level;
mod linear;
mod refine;
mod scatter;
mod symmetry;
#[cfg(test)]
mod tests;

pub use chain::MemoryChain;
pub(crate) use diagram::Semiring;
pub use equation::Equations;
pub(crate) use equation::Origin;
pub use error::Error;
pub use fate::{Equilibrium, Fate};
pub use level::Level;
