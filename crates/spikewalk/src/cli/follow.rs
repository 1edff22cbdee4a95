//! The `trace` and `distribution` commands.

use super::options::{Output, Source};
use super::report::ReportFile;
use super::{Status, tell, watch::watched};
use crate::{Destination, Error, Excerpt, Report, Settings, TraceOptions};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct Trace {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    options: TraceOptions,
    /// Write the CSV to this file in place of standard output
    #[arg(long, short, value_name = "FILE.csv")]
    output: Option<PathBuf>,
    #[command(flatten)]
    report: ReportFile,
}

impl Trace {
    pub(super) fn execute(self) -> Result<Status, Error> {
        let scenario = self.source.load()?;
        let instance = scenario.build(&self.source.set)?;
        let trace = crate::Trace::new(&instance, &self.options)?;
        let destination = Destination::open(self.output.as_deref(), scenario.files())?;
        let page = self.report.open(scenario.files(), self.output.as_deref())?;
        tell(&format!("run: seed {}", trace.seed()));
        let mut excerpt = Excerpt::new(&trace);
        let shown = page.is_wanted().then_some(&mut excerpt);
        let ended =
            destination.write_keeping_part(|out| watched(|control| trace.write_csv(out, shown, control)))?;
        if ended.is_err() {
            excerpt.cut_short();
        }
        page.write(|| Report::of_trace(&excerpt).about(self.source.scenario.display()))?;
        match ended {
            Ok(()) => Ok(Status::Done),
            Err(Error::Interrupted) => super::stopped(None),
            Err(limit) => super::stopped(Some(limit.to_string())),
        }
    }
}

#[derive(clap::Args)]
#[command(mut_arg("at", |flag| flag.hide(true)))]
pub(super) struct Distribution {
    #[command(flatten)]
    source: Source,
    /// A neuron to follow; repeatable (default: all)
    #[arg(long = "neuron", value_name = "NAME")]
    neurons: Vec<String>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    report: ReportFile,
}

impl Distribution {
    pub(super) fn execute(self) -> Result<Status, Error> {
        if self.settings.at.is_some() {
            return Err(Error::refused("`distribution` gives steady states; drop `--at`"));
        }
        let scenario = self.source.load()?;
        let delivery = self.output.open(scenario.files())?;
        let page = self.report.open(scenario.files(), self.output.output.as_deref())?;
        let instance = scenario.into_instance(&self.source.set)?;
        let settings = self.settings.or(&instance.settings);
        let result = watched(|control| crate::distribution(&instance, &self.neurons, &settings, control))?;
        delivery.send(&result)?;
        if let Some(run) = result.run.simulated.as_ref().filter(|_| self.output.hides_remarks()) {
            tell(&format!("run: seed {}\n{}", run.seed, result.notes.join("\n")));
        }
        page.write(|| Report::of_distribution(&result).about(self.source.scenario.display()))?;
        Ok(Status::Done)
    }
}
