//! Predictions for spiking networks, made without random numbers.

pub mod algebra;
pub mod eisman;
pub mod structure;

mod error;
pub mod gelenbe;
mod graph;
pub mod markov;
mod sparse;
mod sum;

pub use error::Error;
