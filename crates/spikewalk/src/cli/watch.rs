//! The progress bar.

use super::signals::{INTERRUPT, stop_gracefully};
use super::status::tell;
use crate::scenario::rounded;
use crate::{Control, Phase, Progress};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, LineWriter, Write};
use std::sync::Once;
use std::time::{Duration, Instant};

/// A progress bar on a terminal's standard error. It appears once the work has taken a while, and
/// goes when it is dropped.
pub(super) struct Bar {
    bar: ProgressBar,
    start: Instant,
}

impl Bar {
    const STEPS: u64 = 1000;

    pub(super) fn new() -> Self {
        let style =
            ProgressStyle::with_template("{bar:30} {percent:>3}% {msg}").expect("the template is fixed");
        Self { bar: ProgressBar::new(Self::STEPS).with_style(style), start: Instant::now() }
    }

    /// Wraps an output that may share its terminal with the bar, so that their lines do not mix.
    pub(super) fn share_with<W: Write>(&self, out: W) -> impl Write + use<W> {
        LineWriter::new(SharedTerminal { bar: self.bar.clone(), out })
    }

    pub(super) fn show(&self, fraction: f64, message: impl FnOnce() -> String) {
        if !self.bar.is_hidden() && self.start.elapsed() > Duration::from_millis(500) {
            self.bar.set_position((fraction * Self::STEPS as f64) as u64);
            self.bar.set_message(message());
        }
    }
}

/// Takes the bar off the terminal while `print` runs. A bar that has not appeared yet stays hidden.
fn suspend<T>(bar: &ProgressBar, print: impl FnOnce() -> T) -> T {
    if bar.position() > 0 { bar.suspend(print) } else { print() }
}

struct SharedTerminal<W> {
    bar: ProgressBar,
    out: W,
}

impl<W: Write> Write for SharedTerminal<W> {
    fn write(&mut self, lines: &[u8]) -> io::Result<usize> {
        suspend(&self.bar, || self.out.write_all(lines).and_then(|()| self.out.flush()))?;
        Ok(lines.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Does `work` under a progress bar that says what it is `doing`. The work must heed its interrupt.
pub(super) fn labelled<T>(doing: &str, work: impl FnOnce(Control) -> T) -> T {
    stop_gracefully();
    let bar = Bar::new();
    let progress = |progress: Progress| bar.show(progress.fraction, || doing.into());
    work(Control { interrupt: &INTERRUPT, progress: &progress })
}

/// Does a simulation under a progress bar, so that Ctrl-C gives the results so far.
pub(super) fn watched<T>(work: impl FnOnce(Control) -> T) -> T {
    let bar = Bar::new();
    let warned = Once::new();
    let progress = |Progress { phase, fraction, events, growing }| {
        stop_gracefully();
        // A run of under a second needs no warning, since its results will report the overload.
        if growing > 0 && bar.start.elapsed() > Duration::from_secs(1) {
            let warning = format!(
                "warning: the net seems overloaded, with {growing} of its potentials growing steadily"
            );
            warned.call_once(|| suspend(&bar.bar, || tell(&warning)));
        }
        let doing = if phase == Phase::WarmingUp { "warming up" } else { "measuring" };
        bar.show(fraction, || format!("{doing}, {} events", rounded(events as f64, 2)));
    };
    work(Control { interrupt: &INTERRUPT, progress: &progress })
}
