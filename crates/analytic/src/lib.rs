//! Predictions for spiking networks, made without random numbers.

pub mod structure;
