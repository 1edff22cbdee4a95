//! Exact algebra for Eisman nets: the polynomial that a neuron's steady ratio satisfies.
//!
//! Every equilibrium is found exactly, as a point in a real number field, one section of the net at a time.
//! The polynomial is the product of the minimal polynomials of the neuron's ratios at those equilibria.
//! Unlike one found by elimination, it cannot have a spurious factor. Floating point is used only to judge
//! stability.
//!
//! A unit's *law* is the probability distribution of its output: two numbers for a neuron, and one for each
//! pattern of pulses for a block.
//!
//! From the bottom up, the modules are:
//!
//! - numbers: `polynomial`, `modular` and `factor`; `real` and `field` for algebraic numbers; `quadratic` for
//!   their expression in square roots;
//! - polynomial systems: `multivariate`, `groebner` and `system`;
//! - nets: `upstream`, `section` and `equilibria`;
//! - answers: `steady` at given inputs, and `symbolic` over all inputs, by `interpolation`.

mod budget;
mod equilibria;
mod factor;
mod field;
mod groebner;
mod interpolation;
mod modular;
mod multivariate;
mod polynomial;
mod probe;
mod quadratic;
mod rational_function;
mod real;
mod section;
mod steady;
mod symbolic;
mod system;
#[cfg(test)]
mod tests;
mod upstream;

pub use budget::{Budget, MAX_DEGREE, MAX_MONOMIALS, MAX_NEURONS, MAX_UNKNOWNS, Refusal};
pub use polynomial::Polynomial;
pub use quadratic::Quadratic;
pub use real::{Real, simplest};
pub use steady::{Root, Stability, SteadyRatios};
pub use symbolic::SymbolicPolynomial;
