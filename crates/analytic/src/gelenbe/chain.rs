//! The Markov chain of a few neurons, built from the rules of the model and nothing else.
//!
//! A `part` is a set of neurons that depends on nothing else but Poisson streams. Its `space` limits each
//! potential, and the `rules` list what can happen in each state. `steady` and `transient` raise those limits
//! until they no longer matter.

mod law;
mod measures;
mod part;
mod rules;
mod space;
mod steady;
mod transient;

pub use law::ExactLaw;
pub(super) use part::Part;
pub use steady::exact_law;
pub(super) use steady::{TOLERANCE, require_steady_state};
pub(super) use transient::{next_change, require_times};
pub use transient::{transient, transient_with};
