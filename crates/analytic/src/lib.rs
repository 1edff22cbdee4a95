//! Predictions for spiking networks, made without random numbers.
//!
//! [`gelenbe`] and [`eisman`] hold the theories of the two models, and both build on the Markov chains of
//! [`markov`]. [`structure`] describes a net's graph, and [`algebra`] solves an Eisman net in exact numbers.

#![forbid(unsafe_code)]

pub mod algebra;
pub mod eisman;
pub mod gelenbe;
pub mod markov;
pub mod structure;

mod error;
mod sparse;
mod sum;
mod vector;

pub use error::{Error, Resource};

/// The relative error within which a value counts as exact. Every prediction states its own error, so that
/// a caller can tell the values that miss this.
pub const ACCURACY: f64 = 1e-7;
