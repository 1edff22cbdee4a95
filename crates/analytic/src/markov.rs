//! Finite continuous-time Markov chains: where they settle, and how they get there.
//!
//! The solvers aim at a small *relative* error, so a probability of 1e-30 is as good as one of 0.3.
//!
//! ```
//! use spikewalk_analytic::markov::{Chain, Work};
//!
//! // A queue with room for two, served twice as fast as it is fed.
//! let work = &mut Work::default();
//! let (chain, states) = Chain::explore([0u32], 100, work, |&k, moves| {
//!     moves.extend((k < 2).then(|| (k + 1, 1.0)));
//!     moves.extend((k > 0).then(|| (k - 1, 2.0)));
//! })?;
//! let law = chain.stationary(&[1.0], &|law| vec![law[0]], work)?.law;
//! assert!(states == [0, 1, 2] && (law[0] - 4.0 / 7.0).abs() < 1e-15);
//! # Ok::<(), spikewalk_analytic::Error>(())
//! ```

mod chain;
mod dissection;
mod elimination;
mod iteration;
mod stationary;
#[cfg(test)]
mod tests;
mod transient;
mod variance;
mod work;

pub use chain::{Chain, MAX_STATES, Means};
pub use stationary::Stationary;
pub use transient::Transient;
pub use work::Work;
