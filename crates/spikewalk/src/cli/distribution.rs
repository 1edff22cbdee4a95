//! The `distribution` command.

use super::options::{Output, Source};
use super::status::Status;
use super::watch::watched;
use crate::{DistributionOptions, Error, Report, Settings};

#[derive(clap::Args)]
#[command(mut_arg("at", |flag| flag.hide(true)))]
pub(super) struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    options: DistributionOptions,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn execute(self) -> Result<Status, Error> {
        let scenario = self.source.load()?;
        let delivery = self.output.open(scenario.files())?;
        let instance = scenario.into_instance(&self.source.set)?;
        let settings = self.settings.or(&instance.settings);
        let result =
            watched(|control| crate::distribution_with(&instance, &self.options, &settings, control))?;
        let seed = result.run.simulated.iter().map(|run| format!("run: seed {}", run.seed));
        let remarks: Vec<_> = seed.chain(result.notes.iter().cloned()).collect();
        delivery.send(&result, &remarks, || {
            Report::of_distribution(&result).about(self.source.scenario.display())
        })?;
        Ok(Status::Done)
    }
}
