//! The `fit` command.

use super::options::write_net;
use super::report::ReportFile;
use super::status::{Status, tell};
use super::watch::labelled;
use crate::fit::{Options, Target, read_samples, samples_file};
use crate::{Destination, Error, Format, Report};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A formula, or a file of samples (.csv, .tsv or .txt)
    #[arg(value_name = "FORMULA", allow_hyphen_values = true)]
    function: String,
    #[command(flatten)]
    options: Options,
    /// Write the scenario to this file. Without it the scenario goes to standard output, and the
    /// summary to standard error
    #[arg(long, short, value_name = "FILE.toml")]
    output: Option<PathBuf>,
    /// The form of the summary; csv gives the function and the net's result on a grid
    #[arg(long, requires = "output")]
    format: Option<Format>,
    #[command(flatten)]
    report: ReportFile,
}

impl Args {
    pub(super) fn execute(self) -> Result<Status, Error> {
        let file = samples_file(&self.function);
        let table = file.as_ref().map(|path| read_samples(path, &self.options)).transpose()?;
        let destination = Destination::open(self.output.as_deref(), file.as_slice())?;
        let page = self.report.open(file.as_slice(), self.output.as_deref())?;
        let target = table.as_ref().map_or(Target::Formula(&self.function), Target::Samples);
        let net = labelled("fitting", |control| crate::fit(target, &self.options, control))?;
        write_net(destination, &net.document, &net, self.format)?;
        if let Some(shortfall) = &net.summary.shortfall {
            let label = if self.options.tolerance.is_some() { "warning" } else { "note" };
            tell(&format!("{label}: {shortfall}"));
        }
        page.write(|| Report::of_fit(&net, table.as_ref()).about(&self.function))?;
        Ok(Status::Done)
    }
}
