//! Ctrl-C, SIGTERM and a hang-up.

use super::status::Status;
use crate::Interrupt;
use std::sync::atomic::{AtomicBool, Ordering};

/// Raised by the first signal after [`stop_gracefully`].
pub(super) static INTERRUPT: Interrupt = Interrupt::new();
static GRACEFUL: AtomicBool = AtomicBool::new(false);

/// Makes the signals end the process at once, until there are results to save.
pub(super) fn catch() {
    keeping_ignored_signals(|| {
        // This fails only if the host program has set a handler through `ctrlc`, and then that one stays.
        let _ = ctrlc::set_handler(|| {
            if !GRACEFUL.load(Ordering::Relaxed) || INTERRUPT.check().is_err() {
                std::process::exit(Status::Interrupted as i32);
            }
            INTERRUPT.raise();
        });
    });
}

/// From now on the first signal only raises [`INTERRUPT`], which the work must check.
pub(super) fn stop_gracefully() {
    GRACEFUL.store(true, Ordering::Relaxed);
}

/// Calls `install`, and then ignores again whichever signals the process was started to ignore. `nohup`
/// ignores a hang-up, and a shell script ignores Ctrl-C in its background jobs; `ctrlc` overwrites both.
#[cfg(unix)]
#[allow(unsafe_code, reason = "no safe interface tells whether a signal is ignored")]
fn keeping_ignored_signals(install: impl FnOnce()) {
    use nix::sys::signal::{SigHandler, SigSet, SigmaskHow, Signal, signal};

    // SAFETY: ignoring a signal installs no code, and the former handler is compared but never called.
    let ignore =
        |&which: &Signal| matches!(unsafe { signal(which, SigHandler::SigIgn) }, Ok(SigHandler::SigIgn));
    let signals = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP];
    // A signal that arrives meanwhile is held back until its final treatment is in place.
    let mask = SigSet::from_iter(signals).thread_swap_mask(SigmaskHow::SIG_BLOCK);
    let ignored: Vec<_> = signals.into_iter().filter(ignore).collect();
    install();
    ignored.iter().for_each(|which| _ = ignore(which));
    let _ = mask.and_then(|mask| mask.thread_set_mask());
}

#[cfg(not(unix))]
fn keeping_ignored_signals(install: impl FnOnce()) {
    install();
}
