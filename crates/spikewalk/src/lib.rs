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
//! let scenario = Scenario::parse(text, ".")?;
//! let outcome = spikewalk::validate(&scenario, &Settings { seed: Some(1), ..Settings::default() })?;
//!
//! let q = outcome.results.find("a", Quantity::Q).unwrap();
//! assert_eq!(q.theory, Some(0.5));
//! assert!((q.estimate.unwrap() - 0.5).abs() < 0.01);
//! assert_eq!(outcome.verdict, Some(Verdict::Agree));
//! # Ok::<(), spikewalk::Error>(())
//! ```
//!
//! # Finding your way
//!
//! A [`Scenario`] is a checked file, and [`Scenario::build`] makes an [`Instance`] of it: one net, at
//! chosen values of the parameters. [`Settings`] say how to simulate. Long work takes a [`Control`],
//! which reports [`Progress`] and can be [interrupted](Interrupt); its default does neither.
//!
//! | Command | Start from | Its result |
//! |---|---|---|
//! | `run`, `solve`, `validate` | [`run`], [`solve`], [`validate`], or a [`Study`] for every choice | [`Outcome`], with its [`Rows`] |
//! | `validate --expect` | a [`Study`] with an [`Expectation`] | [`Outcome`] |
//! | `solve --sensitivities` | [`sensitivities()`] | [`Sensitivities`] |
//! | `sweep` | [`Sweep::new`] | [`SweepOutcome`], or a [`SweepSummary`] if the rows are streamed |
//! | `trace` | [`Trace::new`] | each [`Change`] in turn |
//! | `distribution` | [`distribution()`] | [`Distribution`] |
//! | `inspect` | [`inspect()`] | [`Inspection`] |
//! | `compile` | [`compile()`] | [`Compiled`] |
//! | `fit` | [`fit()`] | [`fit::Fit`] |
//! | `train` | [`train()`] | [`train::Trained`] |
//! | `predict` | [`predict()`] | [`Predictions`] |
//! | `example` | [`examples::find`] | [`examples::Example`] |
//!
//! [`Render`] writes a result in any [`Format`], a [`Report`] draws it, and a [`Destination`] is a file
//! that is replaced whole or not at all. To make a scenario in code, fill a [`scenario::Document`] and
//! give it to [`Scenario::from_document`]. The nets themselves are in [`model`].

pub mod cli;
mod compile;
mod control;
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
pub use report::{Excerpt, Figure, Report};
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
