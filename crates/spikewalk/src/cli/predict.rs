//! The `predict` command.

use super::options::{Output, Source};
use super::status::{Status, stopped};
use super::watch::labelled;
use crate::train::read_data_with;
use crate::{Error, PredictOptions, Report, Settings};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(mut_arg("at", |flag| flag.hide(true)))]
pub(super) struct Args {
    #[command(flatten)]
    source: Source,
    /// The table whose columns set the parameters
    #[arg(long, value_name = "FILE.csv")]
    data: PathBuf,
    /// Whether it starts with the columns' names; if not, they are numbered from 1
    #[arg(long, value_name = "true|false", hide_possible_values = true)]
    header: Option<bool>,
    /// Simulate each row, as well as solve it
    #[arg(long)]
    spikes: bool,
    /// Add a column for the probability of each class
    #[arg(long)]
    probabilities: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn execute(self) -> Result<Status, Error> {
        let scenario = self.source.load()?;
        let data = read_data_with(&self.data, Some(&scenario), &[], self.header.into())?;
        let inputs = [scenario.files(), &[self.data]].concat();
        let delivery = self.output.open(&inputs)?;
        let options = PredictOptions {
            spikes: self.spikes,
            probabilities: self.probabilities,
            set: self.source.set,
            settings: self.settings,
        };
        let answers = labelled("predicting", |control| crate::predict(&scenario, &data, &options, control))?;
        delivery.send(&answers, &answers.remarks(), || {
            Report::of_predictions(&answers).about(self.source.scenario.display())
        })?;
        if answers.interrupted { stopped(None) } else { Ok(Status::Done) }
    }
}
