//! Predictions for spiking networks, made without random numbers.

pub mod eisman;
pub mod structure;
