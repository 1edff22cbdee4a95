//! The `run`, `solve` and `validate` commands.

use super::options::{Output, Source};
use super::status::{Status, stopped};
use super::watch::watched;
use crate::scenario::{By, Grid, quantity_named};
use crate::{Control, Error, Expectation, FrontEnd, Mode, Quantity, Report, Settings, Study};
use spikewalk_study::threads::with_threads;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(super) struct Run {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub(super) struct Solve {
    #[command(flatten)]
    source: Source,
    /// Give the means at these times, as 1,2,5 or FROM:TO:POINTS, in place of the steady state
    #[arg(long, value_name = "TIMES")]
    at: Option<Grid>,
    /// Each neuron's rows, such as q,loss (default: q,potential,firing_rate, or frequency,ratio)
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = quantity_named)]
    quantities: Option<Vec<Quantity>>,
    /// The memory of an Eisman net, a whole number or auto (default: the scenario's)
    #[arg(long, value_name = "N")]
    memory: Option<crate::model::eisman::Memory>,
    /// Give rows for each neuron, or the means over each population
    #[arg(long)]
    by: Option<By>,
    /// Give the derivative of each result by each parameter
    #[arg(long)]
    sensitivities: bool,
    /// Worker threads, which never change a result (default: all cores)
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub(super) struct Validate {
    /// Take the predictions from this table: `name`, then one column per quantity
    #[arg(long, value_name = "FILE.csv")]
    expect: Option<PathBuf>,
    #[command(flatten)]
    run: Run,
}

impl Run {
    pub(super) fn execute(self) -> Result<Status, Error> {
        self.study(Mode::Run, None)
    }

    fn study(self, mode: Mode, expect: Option<&Path>) -> Result<Status, Error> {
        let scenario = with_threads(self.settings.threads, || self.source.load())?;
        let inputs: Vec<_> = scenario.files().iter().cloned().chain(expect.map(PathBuf::from)).collect();
        let delivery = self.output.open(&inputs)?;
        let expectation = expect.map(Expectation::load).transpose()?;
        let instance = with_threads(self.settings.threads, || Ok(scenario.into_instance(&self.source.set)?))?;
        let settings = self.settings.or(&instance.settings);

        let study = Study { expectation: expectation.as_ref(), ..Study::new(mode, &settings) };
        let outcome = watched(|control| study.execute(&instance, control))?;
        delivery.send(&outcome, &outcome.remarks(), || {
            Report::of_outcome(&outcome, &instance).about(self.source.scenario.display())
        })?;
        if outcome.interrupted || outcome.failure.is_some() {
            stopped(outcome.failure)
        } else {
            Ok(outcome.verdict.into())
        }
    }
}

impl Solve {
    pub(super) fn execute(self) -> Result<Status, Error> {
        let settings = Settings {
            at: self.at,
            quantities: self.quantities,
            memory: self.memory,
            by: self.by,
            threads: self.threads,
            front_end: FrontEnd::CommandLine,
            ..Settings::default()
        };
        if self.sensitivities {
            let scenario = with_threads(settings.threads, || self.source.load())?;
            let delivery = self.output.open(scenario.files())?;
            let found = crate::sensitivities(&scenario, &self.source.set, &settings, Control::default())?;
            delivery.send(&found, &found.outcome.remarks(), || {
                Report::of_sensitivities(&found).about(self.source.scenario.display())
            })?;
            return Ok(Status::Done);
        }
        Run { source: self.source, settings, output: self.output }.study(Mode::Solve, None)
    }
}

impl Validate {
    pub(super) fn execute(self) -> Result<Status, Error> {
        self.run.study(Mode::Validate, self.expect.as_deref())
    }
}
