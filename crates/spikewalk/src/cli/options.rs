//! The options that several commands share, and the writing of their results.

use super::report::{Page, ReportFile};
use super::status::{Status, tell};
use crate::scenario::Document;
use crate::{Destination, Error, Format, Render, Report, Scenario};
use std::path::PathBuf;

/// A scenario and the parameters to change in it.
#[derive(clap::Args)]
pub(super) struct Source {
    /// The scenario file (TOML)
    #[arg(value_hint = clap::ValueHint::FilePath)]
    pub(super) scenario: PathBuf,
    /// Override a parameter; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub(super) set: Vec<(String, f64)>,
}

impl Source {
    pub(super) fn load(&self) -> Result<Scenario, Error> {
        Ok(Scenario::load(&self.scenario)?)
    }
}

pub(super) fn assignment(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, such as drive=0.5")?;
    Ok((name.trim().into(), crate::parameter_value(value).map_err(|error| error.to_string())?))
}

/// Where the results and their page go, and in what form.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Output {
    /// The form of the results (default: by the extension of --output, or else a table)
    #[arg(long)]
    format: Option<Format>,
    /// Write the results to this file in place of standard output
    #[arg(long, short, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    #[command(flatten)]
    report: ReportFile,
}

impl Output {
    /// Opens the output and the page before the work. They may be none of `inputs`.
    pub(super) fn open(&self, inputs: &[PathBuf]) -> Result<Delivery, Error> {
        let output = self.output.as_deref();
        let destination = Destination::open(output, inputs)?;
        let format = Format::choose(self.format, output)?;
        let hides_remarks = !destination.is_standard_output() || format == Format::Csv;
        Ok(Delivery { destination, format, page: self.report.open(inputs, output)?, hides_remarks })
    }
}

/// An output that waits for its result.
pub(super) struct Delivery {
    pub(super) destination: Destination,
    pub(super) format: Format,
    pub(super) page: Page,
    /// Whether the user will not see the remarks under the table, unless they go to standard error.
    pub(super) hides_remarks: bool,
}

impl Delivery {
    /// Writes the result, then its remarks if the user would miss them, and then its page if one is wanted.
    pub(super) fn send(
        self,
        result: &impl Render,
        remarks: &[String],
        report: impl FnOnce() -> Report,
    ) -> Result<(), Error> {
        let written = self.destination.write(|out| result.render(self.format, out));
        if self.hides_remarks && written.is_ok() {
            tell(&remarks.join("\n"));
        }
        // The page is written even if the rows could not be, as when `head` has closed their pipe.
        self.page.write(report).and(written)
    }
}

/// Writes a net that a command has built, and describes it: on standard output, unless the net went there.
pub(super) fn write_net(
    destination: Destination,
    document: &Document,
    summary: &impl Render,
    format: Option<Format>,
) -> Result<(), Error> {
    let (format, is_standard_output) = (format.unwrap_or_default(), destination.is_standard_output());
    destination.write(|out| out.write_all(document.to_toml().as_bytes()))?;
    if !is_standard_output {
        return Destination::open(None, &[])?.write(|out| summary.render(format, out));
    }
    // If standard error is closed, nobody is left to tell.
    let _ = summary.render(format, &mut std::io::stderr());
    Ok(())
}

/// Writes to standard output.
pub(super) fn print(text: impl AsRef<[u8]>) -> Result<Status, Error> {
    Destination::open(None, &[])?.write(|out| out.write_all(text.as_ref()).map(|()| Status::Done))
}
