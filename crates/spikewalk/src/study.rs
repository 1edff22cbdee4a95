//! `run`, `solve` and `validate`: one net, its predictions, its simulation, and the two side by side.
//!
//! The two sides never meet before the verdict. Each model supplies a [`Prediction`] and an
//! [`Observation`]; everything after that is the same code for both.

mod evidence;
mod expectation;
mod goal;
mod observation;
mod prediction;
mod readout;
mod verdict;

pub(crate) use evidence::{Course, Evidence, Stride};
pub use expectation::Expectation;
pub(crate) use goal::{Goal, fresh_seed};
pub(crate) use observation::Observation;
pub(crate) use prediction::Prediction;
pub(crate) use readout::{Channels, Map, Meter, Readout, Tail};
pub use verdict::FALSE_ALARM_LEVEL;
pub(crate) use verdict::{Claim, Test};

use crate::rows::{Cells, Index};
use crate::{
    Control, Error, Instance, Outcome, Rows, RunRecord, Scenario, Settings, Timing, eisman, gelenbe,
};
use spikewalk_model::Network;
use std::time::Instant;

/// The most worker threads.
const MAX_THREADS: usize = 1024;

/// Which sides of a study to do.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize, serde::Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Simulate
    Run,
    /// Predict
    Solve,
    /// Both, with a verdict
    #[default]
    Validate,
}

/// One job on one net.
#[derive(Debug, Clone, Copy)]
pub struct Study<'a> {
    /// Which sides to do.
    pub mode: Mode,
    /// How to simulate. These are final: merge in the scenario's with [`Settings::or`].
    pub settings: &'a Settings,
    /// Predictions to use in place of the built-in theory.
    pub expectation: Option<&'a Expectation>,
    /// The index of the point in a sweep, which picks its random streams.
    pub point: u64,
    /// The chance of "disagree" that a true theory may have. A sweep divides it among its points.
    pub level: f64,
}

/// Simulates a scenario, and gives estimates with intervals.
///
/// # Errors
/// The scenario or a setting is wrong.
pub fn run(scenario: &Scenario, settings: &Settings) -> Result<Outcome, Error> {
    plainly(Mode::Run, scenario, settings)
}

/// Predicts a scenario's steady state, without random numbers.
///
/// # Errors
/// The scenario is wrong, or no theory covers it.
pub fn solve(scenario: &Scenario) -> Result<Outcome, Error> {
    plainly(Mode::Solve, scenario, &Settings::default())
}

/// Predicts and simulates a scenario, and says whether the two agree.
///
/// # Errors
/// The scenario or a setting is wrong, or no theory covers it.
pub fn validate(scenario: &Scenario, settings: &Settings) -> Result<Outcome, Error> {
    plainly(Mode::Validate, scenario, settings)
}

fn plainly(mode: Mode, scenario: &Scenario, settings: &Settings) -> Result<Outcome, Error> {
    let instance = scenario.build(&[])?;
    Study::new(mode, &settings.or(&instance.settings)).execute(&instance, Control::default())
}

/// Does `work` on a pool of this many threads, or on the current pool.
pub(crate) fn with_threads<T: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    if threads.is_some() { pool(threads)?.install(work) } else { work() }
}

/// A new pool of this many threads, or of one for each core.
pub(crate) fn pool(threads: Option<usize>) -> Result<rayon::ThreadPool, Error> {
    if let Some(count) = threads.filter(|count| !(1..=MAX_THREADS).contains(count)) {
        return Err(Error::refused(format!("`threads` must be from 1 to {MAX_THREADS}, not {count}")));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    pool.map_err(|cause| Error::refused(format!("cannot start the threads: {cause}")))
}

impl<'a> Study<'a> {
    /// A study of a single net against the built-in theory.
    pub fn new(mode: Mode, settings: &'a Settings) -> Self {
        Self { mode, settings, expectation: None, point: 0, level: FALSE_ALARM_LEVEL }
    }

    /// Does the study, on as many threads as the settings ask for.
    ///
    /// # Errors
    /// A setting is wrong, no theory covers the net, or the work was stopped before any result.
    pub fn execute(&self, instance: &Instance, control: Control) -> Result<Outcome, Error> {
        with_threads(self.settings.threads, || self.evaluate(instance, control))
    }

    /// Does the study on the current rayon pool.
    pub(crate) fn evaluate(&self, instance: &Instance, control: Control) -> Result<Outcome, Error> {
        self.evaluate_with(instance, control, |goal| observe(goal, control))
    }

    /// The same with any source of the observation, which is given the goal and nothing of the theory.
    pub(crate) fn evaluate_with<'n>(
        &self,
        instance: &'n Instance,
        control: Control,
        observe: impl FnOnce(&Goal<'n>) -> Result<Observation<'n>, Error>,
    ) -> Result<Outcome, Error> {
        let goal = Goal::new(self.settings, self.point, instance)?;
        let index = Index::new(instance, &goal.times);

        let start = Instant::now();
        let prediction =
            (self.mode != Mode::Run).then(|| self.predict(instance, &index, control)).transpose()?;
        let solve_seconds = start.elapsed().as_secs_f64();
        let observation = (self.mode != Mode::Solve).then(|| observe(&goal)).transpose()?;

        let mut outcome = Outcome {
            verdict: None,
            reason: None,
            findings: Vec::new(),
            notes: Vec::new(),
            results: Rows { cells: vec![Cells::EMPTY; index.len()], index },
            theory: None,
            run: RunRecord {
                version: env!("CARGO_PKG_VERSION"),
                mode: self.mode,
                parameters: instance.parameters.iter().cloned().collect(),
                simulated: None,
            },
            timing: Timing { solve_seconds, threads: rayon::current_num_threads(), ..Timing::default() },
            interrupted: false,
            failure: None,
            history: Vec::new(),
            tails: Vec::new(),
        };
        if let Some(prediction) = &prediction {
            prediction.enter(&instance.outputs, &mut outcome);
        }
        if let Some(observation) = &observation {
            let standing = observation.enter(&goal, &mut outcome);
            if let Some(prediction) = &prediction {
                verdict::judge(prediction, observation, standing, self.level, &mut outcome);
            }
            outcome.timing.seconds = start.elapsed().as_secs_f64() - solve_seconds;
            outcome.timing.events_per_second =
                Some(observation.evidence.effort().events as f64 / outcome.timing.seconds.max(1e-9));
        }
        Ok(outcome)
    }

    fn predict(&self, instance: &Instance, index: &Index, control: Control) -> Result<Prediction, Error> {
        match (self.expectation, &instance.network) {
            (Some(expectation), _) => expectation.predict(index),
            (None, Network::Gelenbe(net)) => gelenbe::predict(net, &index.times),
            (None, Network::Eisman(net)) => eisman::predict(net, &index.times, control),
        }
    }
}

fn observe<'n>(goal: &Goal<'n>, control: Control) -> Result<Observation<'n>, Error> {
    match &goal.instance.network {
        Network::Gelenbe(net) => gelenbe::observe(net, goal, control),
        Network::Eisman(net) => eisman::observe(net, goal, control),
    }
}
