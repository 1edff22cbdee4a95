//! The `sweep` command.

use super::options::{Delivery, Output, Source};
use super::signals::{INTERRUPT, stop_gracefully};
use super::status::{Status, tell};
use super::watch::Bar;
use crate::{Control, Error, Plotted, Progress, Report, Settings, Sweep, SweepOptions};
use spikewalk_report::SweepExcerpt;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Instant;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    options: SweepOptions,
    /// A table of points, with a column for each parameter
    #[arg(long, value_name = "FILE.csv")]
    points: Option<PathBuf>,
    /// Take the predictions from this table, whose cells may be formulas over the parameters
    #[arg(long, value_name = "FILE.csv")]
    expect: Option<PathBuf>,
    /// What the page draws: a quantity, a neuron, an output, or a row such as 'potential(a)'; repeatable
    #[arg(long, value_name = "WHAT", value_delimiter = ',', requires = "report")]
    plot: Vec<String>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn execute(mut self) -> Result<Status, Error> {
        let scenario = self.source.load()?;
        let inputs: Vec<_> =
            scenario.files().iter().chain(&self.points).chain(&self.expect).cloned().collect();
        self.options.points =
            self.points.as_deref().map(|path| Sweep::read_points(&scenario, path)).transpose()?;
        self.options.expectation = self.expect.as_deref().map(crate::Expectation::load).transpose()?;
        let sweep = Sweep::new(&scenario, &self.source.set, &self.settings, &self.options)?;
        let mut excerpt = SweepExcerpt::new(&sweep).plotting(Plotted::new(&self.plot, &sweep)?);
        let Delivery { destination, format, page, hides_remarks } = self.output.open(&inputs)?;
        let see = |point: &_| {
            if page.is_wanted() {
                excerpt.see(point);
            }
        };

        let (bar, first) = (Bar::new(), OnceLock::new());
        let progress = |Progress { fraction, .. }| {
            stop_gracefully();
            let (start, resumed) = *first.get_or_init(|| (Instant::now(), fraction));
            let left = start.elapsed().as_secs_f64() * (1.0 - fraction) / (fraction - resumed);
            let left = std::time::Duration::try_from_secs_f64(left).map(indicatif::HumanDuration);
            bar.show(fraction, || left.map_or(String::new(), |left| format!("about {left} left")));
        };
        let control = Control { interrupt: &INTERRUPT, progress: &progress };
        let summary =
            sweep.write(destination.wrap_stream(|out| bar.share_with(out)), format, control, see)?;
        drop(bar);

        if hides_remarks {
            tell(&summary.remarks().join("\n"));
        }
        // A sweep that was suspended has written no rows, and an earlier page stays like the earlier rows.
        if !(summary.interrupted && excerpt.is_empty()) {
            page.write(|| {
                Report::of_streamed_sweep(&excerpt, &summary).about(self.source.scenario.display())
            })?;
        }
        match summary.failure() {
            _ if summary.interrupted => Ok(Status::Interrupted),
            Some(failure) => Err(Error::failed(failure)),
            None => Ok(summary.verdict.into()),
        }
    }
}
