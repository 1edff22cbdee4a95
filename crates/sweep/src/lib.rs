//! Many studies of one scenario: at the points of a parameter grid, or for the rows of a table.
//!
//! A point's result depends only on the scenario, the options of the sweep and the point's index. Threads,
//! shards, jobs on other machines and resumed runs therefore differ only in who computes which points.
//!
//! Each module imports only from those before it: `space` (which points there are), `point` (doing one),
//! `order` and `schedule` (doing many on this machine), `jobs` (doing them elsewhere), `sweep`, `summary`
//! and `outcome` (the result), and `journal` and `resume` (the progress file). `predict` stands apart.

#![forbid(unsafe_code)]

mod jobs;
mod journal;
mod order;
mod outcome;
mod point;
mod pooled;
mod predict;
mod resume;
mod schedule;
mod space;
mod summary;
mod sweep;

pub use jobs::{Accept, Executor, sweep_job};
pub use outcome::{Layout, Line, SweepOutcome};
pub use point::SweepPoint;
pub use predict::{PredictOptions, Predictions, Predictor, TargetScore, predict};
pub use resume::Journaled;
pub use schedule::Step;
pub use space::{Shard, SweepOptions};
pub use summary::{SweepCounts, SweepRecord, SweepSummary, SweepTiming};
pub use sweep::Sweep;

use spikewalk_model::Quantity;
use spikewalk_scenario::{self as scenario, FrontEnd, Instance, Remedy, Scenario, Settings};
use spikewalk_stats::{Control, Interrupt, Progress};
use spikewalk_study::{
    Cell, Error, FALSE_ALARM_LEVEL, Mark, Mode, Outcome, RefusalKind, Row, Study, Verdict,
};

const VERSION: &str = env!("CARGO_PKG_VERSION");
