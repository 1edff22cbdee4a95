//! Simulation of Eisman's threshold pulse neurons.
//!
//! [`Exact`] simulates a net at a given memory, one readjustment at a time. Its gauges are the
//! neurons' *levels*: the share of ones in each one's memory, whose long-run mean is the frequency.

mod exact;
mod source;

pub use exact::Exact;
