//! The options that several commands share.

use super::report::{Page, ReportFile};
use super::tell;
use crate::{Destination, Error, Format, Render, Report, Scenario};
use spikewalk_model::formula::Formula;
use std::path::{Path, PathBuf};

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

fn assignment(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, such as drive=0.5")?;
    let value = value.parse::<Formula>().map_err(|error| error.to_string())?.evaluate(&|_| f64::NAN);
    if value.is_finite() {
        Ok((name.trim().into(), value))
    } else {
        Err("the value must be a finite number".into())
    }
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
    fn format(&self) -> Format {
        self.format.or(self.output.as_deref().map(Format::of)).unwrap_or_default()
    }

    /// The format, unless the output's extension promises one that is not written. A long run would
    /// otherwise leave just a rounded summary under that name.
    pub(super) fn checked_format(&self) -> Result<Format, Error> {
        const OTHERS: [&str; 9] = ["tsv", "xlsx", "xls", "ods", "parquet", "jsonl", "gz", "html", "toml"];
        let extension = self.output.as_deref().and_then(Path::extension).unwrap_or_default();
        match OTHERS.iter().find(|other| self.format.is_none() && extension.eq_ignore_ascii_case(other)) {
            Some(other) => Err(Error::bad_setting(
                format!("results cannot be written as .{other}"),
                "end the output's name in .csv, .json or .txt",
            )),
            None => Ok(self.format()),
        }
    }

    /// Opens the output and the page before the work. They may be none of `inputs`.
    pub(super) fn open(&self, inputs: &[PathBuf]) -> Result<Delivery, Error> {
        Ok(Delivery {
            destination: Destination::open(self.output.as_deref(), inputs)?,
            format: self.checked_format()?,
            page: self.open_page(inputs)?,
            hides_remarks: self.hides_remarks(),
        })
    }

    /// Opens the page alone, for a command that writes its own rows.
    pub(super) fn open_page(&self, inputs: &[PathBuf]) -> Result<Page, Error> {
        self.report.open(inputs, self.output.as_deref())
    }

    /// Whether the user will not see the remarks under the table, unless they go to standard error.
    pub(super) fn hides_remarks(&self) -> bool {
        self.output.is_some() || self.format() == Format::Csv
    }
}

/// An output that waits for its result.
pub(super) struct Delivery {
    destination: Destination,
    format: Format,
    page: Page,
    hides_remarks: bool,
}

impl Delivery {
    /// Writes the result, then its remarks if the user would miss them, and then its page if one is wanted.
    pub(super) fn send(
        self,
        result: &impl Render,
        remarks: &[String],
        report: impl FnOnce() -> Report,
    ) -> Result<(), Error> {
        self.destination.write(|out| result.render(self.format, out))?;
        if self.hides_remarks {
            tell(&remarks.join("\n"));
        }
        self.page.write(report)
    }
}
