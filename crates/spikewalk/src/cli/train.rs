//! The `train` command.

use super::options::write_net;
use super::report::ReportFile;
use super::status::{Status, tell};
use super::watch::labelled;
use crate::train::{Options, read_data_with};
use crate::{Destination, Error, Format, FrontEnd, Report, Scenario};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The net to train; without one, a layered net is built for --target
    #[arg(value_hint = clap::ValueHint::FilePath)]
    scenario: Option<PathBuf>,
    /// The table to learn from
    #[arg(long, value_name = "FILE.csv")]
    data: PathBuf,
    #[command(flatten)]
    options: Options,
    /// Score on this table, in place of holding rows out
    #[arg(long, value_name = "FILE.csv")]
    test: Option<PathBuf>,
    /// Hold out these rows, counted from 0: a list such as 3,8,9, or a file that holds one
    #[arg(long, value_name = "ROWS")]
    test_rows: Option<String>,
    /// Write the scenario to this file. Without it the scenario goes to standard output, and the
    /// scores to standard error
    #[arg(long, short, value_name = "FILE.toml")]
    output: Option<PathBuf>,
    /// The form of the scores
    #[arg(long, requires = "output")]
    format: Option<Format>,
    #[command(flatten)]
    report: ReportFile,
}

/// The row numbers in `given`, or in the file of that name.
fn row_numbers(given: &str) -> Result<Vec<usize>, Error> {
    let parse = |text: &str| {
        let words = text.split(|c: char| c.is_whitespace() || ",;[]\u{feff}".contains(c));
        words.filter(|word| !word.is_empty()).map(|word| word.parse().ok()).collect::<Option<Vec<_>>>()
    };
    let rows = parse(given).or_else(|| parse(&std::fs::read_to_string(given).ok()?));
    rows.filter(|rows| !rows.is_empty()).ok_or_else(|| {
        let cause = format!("{given:?} is neither row numbers nor a readable file of nothing else");
        Error::bad_setting(cause, "list whole numbers from 0, between commas or spaces")
    })
}

impl Args {
    pub(super) fn execute(mut self) -> Result<Status, Error> {
        let scenario = self.scenario.as_ref().map(Scenario::load).transpose()?;
        let named = [&self.options.target[..], &self.options.ignore].concat();
        let read =
            |path: &PathBuf| read_data_with(path, scenario.as_ref(), &named, self.options.header.into());
        let (data, test) = (read(&self.data)?, self.test.as_ref().map(read).transpose()?);
        self.options.front_end = FrontEnd::CommandLine;
        self.options.test_rows = self.test_rows.as_deref().map(row_numbers).transpose()?.unwrap_or_default();

        let mut inputs = scenario.as_ref().map_or(Vec::new(), |scenario| scenario.files().to_vec());
        inputs.extend(
            [self.data.clone()].into_iter().chain(self.test).chain(self.test_rows.map(PathBuf::from)),
        );
        let destination = Destination::open(self.output.as_deref(), &inputs)?;
        let page = self.report.open(&inputs, self.output.as_deref())?;
        let net = labelled("training", |control| {
            crate::train(scenario.as_ref(), &data, test.as_ref(), &self.options, control)
        })?;
        write_net(destination, &net.document, &net, self.format)?;
        if self.format == Some(Format::Csv) {
            net.notes.iter().for_each(|note| tell(&format!("note: {note}")));
        }
        page.write(|| Report::of_training(&net).about(self.data.display()))?;
        Ok(Status::Done)
    }
}
