//! Ctrl-C and the progress bar.

use super::{Status, tell};
use crate::scenario::rounded;
use crate::{Control, Interrupt, Phase, Progress};
use indicatif::{ProgressBar, ProgressStyle};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Raised by the first Ctrl-C after [`stop_gracefully`].
pub(super) static INTERRUPT: Interrupt = Interrupt::new();
static GRACEFUL: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C and SIGTERM end the process at once, until there are results to save.
pub(super) fn catch_signals() {
    // A host that has a handler of its own keeps it.
    let _ = ctrlc::set_handler(|| {
        if !GRACEFUL.load(Ordering::Relaxed) || INTERRUPT.check().is_err() {
            std::process::exit(Status::Interrupted as i32);
        }
        INTERRUPT.raise();
    });
}

/// From now on the first Ctrl-C only raises [`INTERRUPT`], and the work must look at it.
pub(super) fn stop_gracefully() {
    GRACEFUL.store(true, Ordering::Relaxed);
}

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

    /// Takes the bar off the terminal while `print` runs.
    pub(super) fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        if self.bar.position() > 0 { self.bar.suspend(print) } else { print() }
    }

    pub(super) fn show(&self, fraction: f64, message: impl FnOnce() -> String) {
        if !self.bar.is_hidden() && self.start.elapsed() > Duration::from_millis(500) {
            self.bar.set_position((fraction * Self::STEPS as f64) as u64);
            self.bar.set_message(message());
        }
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
        // A short run says it soon enough in its results.
        if growing > 0 && bar.start.elapsed() > Duration::from_secs(1) {
            let warning = format!(
                "warning: the net seems overloaded, with {growing} of its potentials growing steadily"
            );
            warned.call_once(|| bar.aside(|| tell(&warning)));
        }
        let doing = if phase == Phase::WarmingUp { "warming up" } else { "measuring" };
        bar.show(fraction, || format!("{doing}, {} events", rounded(events as f64, 2)));
    };
    work(Control { interrupt: &INTERRUPT, progress: &progress })
}
