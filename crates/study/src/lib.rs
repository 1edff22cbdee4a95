//! One net: what theory predicts, what a simulation observes, and whether the two agree.
//!
//! The modules form layers, and each imports only from the layers before it:
//!
//! 1. `error`, `doubt`, `text`, `threads`, `rows` and `outcome` are the values that a caller gets.
//! 2. `prediction` and `observation` are the two sides of a study. Neither imports the other.
//! 3. `verdict` compares them. It is the only code that sees both.
//! 4. `gelenbe` and `eisman` supply the two sides for each model.
//! 5. `study` puts all of that together. `comparison`, `sensitivities`, `distribution`, `trace` and `inspect` are
//!    the other jobs.

#![forbid(unsafe_code)]

mod comparison;
mod distribution;
mod doubt;
mod eisman;
mod error;
mod follow;
mod gelenbe;
mod inspect;
mod memory;
mod observation;
mod outcome;
#[cfg(test)]
mod planted;
mod prediction;
mod rows;
mod sensitivities;
mod study;
pub mod text;
pub mod threads;
mod trace;
mod verdict;

pub use comparison::{ChangedParameter, Comparison, compare, compare_with, designs};
pub use distribution::{Distribution, DistributionOptions, Statistic, distribution, distribution_with};
pub use doubt::{Doubt, DoubtKind};
pub use error::{Error, Refusal, RefusalKind};
pub use inspect::{
    Algebra, Exact, InspectOptions, Inspection, PopulationSize, Rank, Section, graph, inspect, neurons_at,
};
pub use memory::pulse_simulation;
pub use observation::fresh_seed;
pub use outcome::{
    Bias, FALSE_ALARM_LEVEL, Finding, Mode, Outcome, RunRecord, Simulated, Tail, Theory, Timing, Verdict,
    without_nulls,
};
pub use prediction::Expectation;
pub use rows::{Cell, Index, Mark, Row, Rows, serialize_rows};
pub use sensitivities::{Sensitivities, sensitivities};
pub use study::{Study, run, solve, validate};
pub use trace::{Change, Trace, TraceOptions};

use spikewalk_model::{self as model, Quantity};
use spikewalk_scenario::{self as scenario, Amount, Engine, FrontEnd, Instance, Remedy, Scenario, Settings};
use spikewalk_stats::{Control, Progress};
