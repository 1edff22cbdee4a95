//! The `sweep` command.

use super::options::{Output, Source};
use super::watch::{Bar, INTERRUPT, stop_gracefully};
use super::{Status, tell};
use crate::{Control, Destination, Error, Progress, Report, Settings, Sweep, SweepOptions};
use spikewalk_report::SweepExcerpt;
use std::io::{self, LineWriter, Write};
use std::path::{Path, PathBuf};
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
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(super) fn execute(mut self) -> Result<Status, Error> {
        let scenario = self.source.load()?;
        let inputs: Vec<_> = scenario.files().iter().chain(&self.points).cloned().collect();
        self.options.points =
            self.points.as_deref().map(|path| Sweep::read_points(&scenario, path)).transpose()?;
        let sweep = Sweep::new(&scenario, &self.source.set, &self.settings, &self.options)?;
        let page = self.output.open_page(&inputs)?;
        let mut excerpt = SweepExcerpt::new(&sweep);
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
        let (control, format) =
            (Control { interrupt: &INTERRUPT, progress: &progress }, self.output.checked_format()?);
        let summary = match self.output.output.as_deref() {
            // There is no resuming into a pipe or a device.
            Some(path) if path != Path::new("-") && (path.is_file() || !path.exists()) => {
                sweep.save(path, format, &inputs, control, see)
            }
            path => Destination::open(path, &inputs)?.write(|out| {
                Ok(sweep.stream(format, &mut LineWriter::new(Beside { bar: &bar, out }), control, see))
            })?,
        }?;
        drop(bar);

        if self.output.hides_remarks() {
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

/// An output that may share its terminal with the progress bar.
struct Beside<'a> {
    bar: &'a Bar,
    out: &'a mut (dyn Write + Send),
}

impl Write for Beside<'_> {
    fn write(&mut self, lines: &[u8]) -> io::Result<usize> {
        self.bar.aside(|| self.out.write_all(lines).and_then(|()| self.out.flush())).map(|()| lines.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
