//! Steady-state measurement: replicas, batches, warm-up, intervals and tests.
//!
//! This crate knows no neurons and no theory. A [`Simulator`] offers numbered *channels* whose
//! long-run means are wanted. [`measure`] warms its replicas up and runs them for long enough, the
//! [`Measurement`] gives each channel an [`Estimate`], and an estimate says how far a claimed value
//! lies from it.

mod estimate;
mod measure;
mod measurement;
mod mixing;
mod plan;
mod quantiles;
mod random;
mod series;
mod simulator;
mod student;
mod transient;

pub use estimate::{Estimate, Scale};
pub use measure::measure;
pub use measurement::{Measurement, SETTLED_SAMPLES};
pub use mixing::Trend;
pub use plan::{Control, End, Phase, Plan, Progress};
pub use quantiles::{Quantiles, Spread};
pub use random::{Generator, Seed};
pub use simulator::{Bundle, Effort, Halt, Interrupt, Layout, Replica, Simulator, Tally};
pub use student::critical_value;
pub use transient::{Transient, transient};
