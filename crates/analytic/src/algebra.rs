//! Exact algebra for Eisman nets: the polynomial that a neuron's steady ratio satisfies.
//!
//! Every equilibrium is found exactly, as a point in a real number field, one section at a time. The
//! polynomial is then the product of the minimal polynomials of the neuron's ratios, so elimination
//! cannot leave a spurious factor in it. Floating point only judges stability.

mod budget;
mod equilibria;
mod factor;
mod field;
mod groebner;
mod modular;
mod multivariate;
mod polynomial;
mod real;
mod section;
mod steady;
mod system;
#[cfg(test)]
mod tests;

pub use budget::{Budget, MAX_DEGREE, MAX_NEURONS, MAX_UNKNOWNS, Refusal};
pub use polynomial::Polynomial;
pub use real::{Real, simplest};
pub use steady::{Root, Stability, SteadyRatios};
