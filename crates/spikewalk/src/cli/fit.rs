//! The `fit` command.

use super::report::ReportFile;
use super::watch::{Bar, INTERRUPT, stop_gracefully};
use super::{Status, tell};
use crate::fit::{Options, Target, samples_file};
use crate::scenario::{Columns, Table};
use crate::{Control, Destination, Error, Format, Progress, Render, Report};
use std::path::{Path, PathBuf};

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
        let table = file.as_ref().map(|path| Table::read(path, Columns::default())).transpose()?;
        stop_gracefully();
        let destination = Destination::open(self.output.as_deref(), file.as_slice())?;
        let page = self.report.open(file.as_slice(), self.output.as_deref())?;
        let net = {
            let bar = Bar::new();
            let progress = |progress: Progress| bar.show(progress.fraction, || "fitting".into());
            let target = table.as_ref().map_or(Target::Formula(&self.function), Target::Samples);
            crate::fit(target, &self.options, Control { interrupt: &INTERRUPT, progress: &progress })?
        };
        destination.write(|out| out.write_all(net.document.to_toml().as_bytes()))?;

        let format = self.format.unwrap_or_default();
        if self.output.is_some_and(|path| path != Path::new("-")) {
            Destination::open(None, &[])?.write(|out| net.render(format, out))?;
        } else {
            // If standard error is closed, nobody is left to tell.
            let _ = net.render(format, &mut std::io::stderr());
        }
        if let Some(shortfall) = &net.summary.shortfall {
            let label = if self.options.tolerance.is_some() { "warning" } else { "note" };
            tell(&format!("{label}: {shortfall}"));
        }
        page.write(|| Report::of_fit(&net, table.as_ref()).about(&self.function))?;
        Ok(Status::Done)
    }
}
