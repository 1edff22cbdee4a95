//! Measuring a simulator: replicas, warm-up, stopping, intervals and tests.
//!
//! This crate knows no neurons and no theory. A [`Simulator`] offers numbered *channels* whose means are
//! wanted. [`measure`] finds their long-run means, and [`transient`] their means at chosen times. Either gives
//! each channel an [`Estimate`], which has an interval and says how far a claimed value lies from it.
//!
//! A steady-state run is built in layers, each of which uses only those before it:
//!
//! 1. `simulator` is the contract with a model, and `ensemble` runs its replicas.
//! 2. `series` holds the batch means, and `mixing` judges from them how fast the state forgets its past.
//! 3. [`criteria`] holds every rule for how long to warm up and to measure.
//! 4. `measurement` turns a series into estimates, and `measure` extends it until the criteria are met.
//!
//! [`splitting`] measures shares of time that are too small for such a run to see. [`Paired`] makes one simulator
//! of two designs on common random numbers, whose differences such a run then gives.

#![forbid(unsafe_code)]

mod control;
pub mod criteria;
mod ensemble;
mod estimate;
mod extremes;
mod histogram;
mod measure;
mod measurement;
mod mixing;
mod moments;
mod paired;
mod plan;
mod pooled;

mod random;
mod series;
mod simulator;
pub mod splitting;
mod student;
mod transient;

pub use control::{Control, Phase, Progress};
pub use criteria::{Criterion, Demand, Necessity};
pub use estimate::{Estimate, Scale};
pub use histogram::{Bracketed, Collector, Histogram, Law};
pub use measure::measure;
pub use measurement::{BlindSpots, End, Measurement, Twins};
pub use mixing::Trend;
pub use paired::{Coupling, Paired, Pairing};
pub use plan::Plan;
pub use pooled::ScatteredError;
pub use random::{Generator, Seed};
pub use simulator::{Bundle, Effort, Halt, Interrupt, Layout, Replica, Simulator, Tally};
pub use student::critical_value;
pub use transient::{Transient, TransientPlan, transient};
