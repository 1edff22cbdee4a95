//! The `trace` command.

use super::options::Source;
use super::report::ReportFile;
use super::status::{Status, stopped, tell};
use super::watch::watched;
use crate::{Destination, Error, Excerpt, Report, Trace, TraceOptions};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct Args {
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

impl Args {
    pub(super) fn execute(self) -> Result<Status, Error> {
        let scenario = self.source.load()?;
        let instance = scenario.build(&self.source.set)?;
        let trace = Trace::new(&instance, &self.options)?;
        let destination = Destination::open(self.output.as_deref(), scenario.files())?;
        let page = self.report.open(scenario.files(), self.output.as_deref())?;
        tell(&format!("run: seed {}", trace.seed()));
        trace.notes().iter().for_each(|note| tell(&format!("note: {note}")));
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
            Err(Error::Interrupted) => stopped(None),
            Err(limit) => stopped(Some(limit.to_string())),
        }
    }
}
