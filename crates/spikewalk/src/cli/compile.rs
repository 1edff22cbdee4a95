//! The `compile` command.

use super::report::ReportFile;
use super::status::Status;
use crate::{CompileOptions, Destination, Error, Render, Report};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    options: CompileOptions,
    /// Write the scenario to this file in place of standard output
    #[arg(long, short, value_name = "FILE.toml")]
    output: Option<PathBuf>,
    #[command(flatten)]
    report: ReportFile,
}

impl Args {
    pub(super) fn execute(self) -> Result<Status, Error> {
        let page = self.report.open(&[], self.output.as_deref())?;
        let net = crate::compile(&self.options)?;
        Destination::open(self.output.as_deref(), &[])?
            .write(|out| out.write_all(net.document.to_toml().as_bytes()))?;
        // If standard error is closed, nobody is left to tell.
        let _ = net.table(&mut std::io::stderr());
        let text = self.options.formula.or(self.options.root).unwrap_or_default();
        page.write(|| Report::of_compiled(&net).about(text))?;
        Ok(Status::Done)
    }
}
