//! The `compare` command.

use super::options::{Output, Source, assignment};
use super::status::{Status, stopped};
use super::watch::watched;
use crate::{Error, Report, Scenario, Settings};
use spikewalk_study::threads::with_threads;
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    source: Source,
    /// The second design (default: the same scenario, with --change)
    #[arg(value_hint = clap::ValueHint::FilePath)]
    second: Option<PathBuf>,
    /// Override a parameter in the second design only; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    change: Vec<(String, f64)>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn execute(self) -> Result<Status, Error> {
        if self.second.is_none() && self.change.is_empty() {
            let remedy = "name a second scenario, or change a parameter with --change NAME=VALUE";
            return Err(Error::bad_setting("there is only one design", remedy));
        }
        let (first, second) = with_threads(self.settings.threads, || {
            Ok((self.source.load()?, self.second.as_ref().map(Scenario::load).transpose()?))
        })?;
        let second = second.as_ref().unwrap_or(&first);
        let delivery = self.output.open(&[first.files(), second.files()].concat())?;
        let designs = with_threads(self.settings.threads, || {
            crate::designs([&first, second], &self.source.set, &self.change)
        })?;

        let found = watched(|control| crate::compare_with(designs.each_ref(), &self.settings, control))?;
        delivery.send(&found, &found.remarks(), || {
            let first = self.source.scenario.display();
            let subject = self.second.as_ref().map(|second| format!("{} against {first}", second.display()));
            Report::of_comparison(&found).about(subject.unwrap_or(first.to_string()))
        })?;
        if found.outcome.interrupted || found.outcome.failure.is_some() {
            stopped(found.outcome.failure)
        } else {
            Ok(Status::Done)
        }
    }
}
