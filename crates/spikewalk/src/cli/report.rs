//! The `--report` option.

use crate::{Destination, Error, Report};
use std::path::{Path, PathBuf};

/// Where the page goes, if one is wanted.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct ReportFile {
    /// Also write a page with plots
    #[arg(long, value_name = "FILE.html", value_hint = clap::ValueHint::FilePath)]
    report: Option<PathBuf>,
}

impl ReportFile {
    /// Opens the page before the work. It may be none of `inputs`, nor the command's `output`.
    pub(super) fn open(&self, inputs: &[PathBuf], output: Option<&Path>) -> Result<Page, Error> {
        self.report
            .as_deref()
            .map(|path| Destination::open_report(path, output, inputs))
            .transpose()
            .map(Page)
    }
}

/// A page that waits for its result.
pub(super) struct Page(Option<Destination>);

impl Page {
    pub(super) fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    /// Makes and writes the report, if one is wanted.
    pub(super) fn write(self, report: impl FnOnce() -> Report) -> Result<(), Error> {
        self.0.map_or(Ok(()), |file| file.write(|out| out.write_all(report().html().as_bytes())))
    }
}
