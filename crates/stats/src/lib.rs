//! Steady-state measurement: replicas, batches, warm-up, intervals and tests.
//!
//! This crate knows no neurons. A simulator offers numbered *channels* whose long-run means are
//! wanted, and the crate decides how long to run and what can be concluded.

mod random;
mod simulator;

pub use random::{Generator, Seed};
pub use simulator::{Effort, Halt, Interrupt, Layout, Replica, Simulator, Tally};
