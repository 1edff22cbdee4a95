//! The `inspect` command.

use super::options::Source;
use super::report::ReportFile;
use super::status::Status;
use crate::{Destination, Drawing, Error, Format, InspectOptions, Render, Report};
use std::path::{Path, PathBuf};

/// The usual formats, and a drawing.
#[derive(Clone, Copy, clap::ValueEnum)]
enum View {
    /// For people
    Table,
    /// Everything
    Json,
    /// Each neuron's section, layer and rank
    Csv,
    /// A Graphviz drawing
    Dot,
}

impl View {
    /// `None` for the drawing.
    fn format(view: Option<Self>, output: Option<&Path>) -> Option<Format> {
        let extension = output.and_then(Path::extension).unwrap_or_default();
        match view {
            Some(Self::Table) => Some(Format::Table),
            Some(Self::Json) => Some(Format::Json),
            Some(Self::Csv) => Some(Format::Csv),
            Some(Self::Dot) => None,
            None if ["dot", "gv"].iter().any(|known| extension.eq_ignore_ascii_case(known)) => None,
            None => Some(output.map(Format::of).unwrap_or_default()),
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    options: InspectOptions,
    /// The form of the results (default: by the extension of --output, or else a table)
    #[arg(long)]
    format: Option<View>,
    /// Write the results to this file in place of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    report: ReportFile,
}

impl Args {
    pub(super) fn execute(self) -> Result<Status, Error> {
        let scenario = self.source.load()?;
        let destination = Destination::open(self.output.as_deref(), scenario.files())?;
        let page = self.report.open(scenario.files(), self.output.as_deref())?;
        let instance = scenario.into_instance(&self.source.set)?;
        let format = View::format(self.format, self.output.as_deref());
        let needed = format.is_some() || page.is_wanted();
        let inspection = needed.then(|| crate::inspect(&instance, &self.options)).transpose()?;
        match format.zip(inspection.as_ref()) {
            Some((format, inspection)) => destination.write(|out| inspection.render(format, out))?,
            None => destination.write(|out| write!(out, "{}", Drawing(&instance.network)))?,
        }
        if let Some(inspection) = &inspection {
            page.write(|| {
                Report::of_inspection(inspection, &instance).about(self.source.scenario.display())
            })?;
        }
        Ok(Status::Done)
    }
}
