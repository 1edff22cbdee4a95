//! A discrete-event simulator for stochastic spiking networks that checks theory against simulation.
//!
//! Load a [`Scenario`], then [`run`] it, [`solve`] it, or [`validate`] one against the other.
//!
//! ```
//! use spikewalk::{Quantity, Scenario, Settings, Verdict};
//!
//! let text = r#"
//!     model = "gelenbe"
//!     neurons = [{ name = "a", rate = 2, excitation = 1 }]
//! "#;
//! let scenario = Scenario::parse(text, ".".as_ref())?;
//! let outcome = spikewalk::validate(&scenario, &Settings { seed: Some(1), ..Settings::default() })?;
//!
//! let q = outcome.results.find("a", Quantity::Q).unwrap();
//! assert_eq!(q.theory, Some(0.5));
//! assert!((q.estimate.unwrap() - 0.5).abs() < 0.01);
//! assert_eq!(outcome.verdict, Some(Verdict::Agree));
//! # Ok::<(), spikewalk::Error>(())
//! ```
//!
//! A [`Study`] is the same job with every choice open: parameters, a theory of one's own, progress
//! and interruption. Each result can be written in any [`Format`] through [`Render`],
//! and drawn through a [`Report`].

pub mod cli;
mod compile;
mod eisman;
mod error;
pub mod examples;
pub mod fit;
mod gelenbe;
mod inspect;
mod outcome;
mod output;
mod predict;
mod report;
mod rows;
mod sensitivities;
mod study;
mod sweep;
pub mod train;

pub use compile::{CompileOptions, compile};
pub use error::Error;
pub use fit::fit;
pub use gelenbe::{Change, Distribution, Statistic, Trace, TraceOptions, distribution};
pub use inspect::{Algebra, Drawing, Exact, InspectOptions, Inspection, Rank, Section, inspect};
pub use outcome::{Finding, Outcome, RunRecord, Simulated, Theory, Timing, Verdict};
pub use output::{Destination, Format, Render};
pub use predict::{PredictOptions, Predictions, TargetScore, predict};
pub use report::{Excerpt, Figure, Report, SweepExcerpt};
pub use rows::{Cell, Mark, Row, Rows};
pub use sensitivities::{Sensitivities, sensitivities};
pub use spikewalk_model::{self as model, Quantity};
pub use spikewalk_scenario::{self as scenario, Engine, Instance, Scenario, Settings};
pub use spikewalk_stats::{Control, Interrupt, Phase, Progress};
pub use spikewalk_synthesis::compile::Compiled;
pub use study::{Expectation, FALSE_ALARM_LEVEL, Mode, Study, run, solve, validate};
pub use sweep::{
    Shard, Sweep, SweepCounts, SweepOptions, SweepOutcome, SweepPoint, SweepRecord, SweepSummary,
    SweepTiming, sweep_job,
};
pub use train::train;
