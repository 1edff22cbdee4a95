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
//! | `compare` | [`compare()`], or [`compare_with`] and [`designs`] for every choice | [`Comparison`] |
//! | `trace` | [`Trace::new`] | each [`Change`] in turn |
//! | `distribution` | [`distribution()`], or [`distribution_with`] for every choice | [`Distribution`] |
//! | `inspect` | [`inspect()`] | [`Inspection`] |
//! | `compile` | [`compile()`] | [`Compiled`] |
//! | `fit` | [`fit()`] | [`fit::Fit`] |
//! | `train` | [`train()`] | [`train::Trained`] |
//! | `predict` | [`predict()`] | [`Predictions`] |
//! | `example` | [`examples::find`] | [`examples::Example`] |
//!
//! [`Render`] writes a result in any [`Format`], a [`Report`] draws it, and a [`Destination`] is a file
//! that is replaced whole or not at all. To build a net in code, use a [`scenario::GelenbeBuilder`] or a
//! [`scenario::EismanBuilder`]. For one with parameters, fill a [`scenario::Document`] and give it to
//! [`Scenario::from_document`].
//!
//! The nets themselves are in [`model`], and an
//! [`engine::Replica`] and [`pulse::Replica`] run one by hand: step it, change it, copy it and watch its events.

#![deny(unsafe_code)]

#[cfg(feature = "cli")]
pub mod cli;
mod compile;
mod control;
pub mod engine;
pub mod examples;
pub mod fit;
mod parameter;
pub mod pulse;
mod sweep;
mod trace;
pub mod train;

pub use compile::{CompileOptions, compile};
pub use fit::fit;
pub use parameter::parameter_value;
pub use spikewalk_model::{self as model, Quantity};
/// # Example
///
/// ```
/// use spikewalk::{Control, Mode, Report, Scenario, Settings, Study};
///
/// let text = r#"
///     model = "gelenbe"
///     neurons = [{ name = "a", rate = 2, excitation = 1 }]
/// "#;
/// let instance = Scenario::parse(text, ".")?.build(&[])?;
/// let outcome = Study::new(Mode::Validate, &Settings::default()).execute(&instance, Control::default())?;
///
/// let report = Report::of_outcome(&outcome, &instance).about("one neuron");
/// assert!(report.html().starts_with("<!DOCTYPE html>"));
/// assert!(report.figures().iter().any(|figure| figure.name == "warm-up"));
/// # Ok::<(), spikewalk::Error>(())
/// ```
#[doc(inline)]
pub use spikewalk_report::Report;
pub use spikewalk_report::{Destination, Drawing, Excerpt, Figure, Format, Plotted, Render};
pub use spikewalk_scenario::{
    self as scenario, Amount, By, Engine, FrontEnd, Instance, Remedy, Scenario, Settings,
};
pub use spikewalk_stats::{Control, Criterion, Interrupt, Phase, Progress};
pub use spikewalk_study::{
    Algebra, Bias, Cell, Change, ChangedParameter, Comparison, Distribution, DistributionOptions, Doubt,
    DoubtKind, Error, Exact, Expectation, FALSE_ALARM_LEVEL, Finding, InspectOptions, Inspection, Mark, Mode,
    Outcome, PopulationSize, Rank, Refusal, RefusalKind, Row, Rows, RunRecord, Section, Sensitivities,
    Simulated, Statistic, Study, Theory, Timing, TraceOptions, Verdict, compare, compare_with, designs,
    distribution, distribution_with, fresh_seed, inspect, run, sensitivities, solve, validate,
};
pub use spikewalk_sweep::{
    Accept, Executor, PredictOptions, Predictions, Predictor, Shard, SweepCounts, SweepOptions, SweepOutcome,
    SweepPoint, SweepRecord, SweepSummary, SweepTiming, TargetScore, predict, sweep_job,
};
pub use spikewalk_synthesis::compile::Compiled;
pub use sweep::Sweep;
pub use trace::Trace;
pub use train::train;

/// Runs the examples of the Rust guide as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/guides/rust.md")]
struct Guide;
