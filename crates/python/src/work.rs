//! Work on other threads, with the GIL released and Python's signal handlers still running.

use crate::errors::exception;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use spikewalk::{Control, Error, Interrupt};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, mpsc};
use std::thread::available_parallelism;
use std::time::Duration;

/// How often Python's signal handlers get a turn.
const POLL: Duration = Duration::from_millis(50);
/// How long interrupted work may take to hand in what it has. Work that never looks at the interrupt,
/// such as reading a file, then finishes in the background, and its result is dropped.
const GRACE: Duration = Duration::from_millis(600);
/// The stack of each thread: as much as the command line's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// A call into the library, which may outlive its caller.
pub(crate) trait Work<T>: FnOnce(Control) -> Result<T, Error> + Send + 'static {}

impl<T, F: FnOnce(Control) -> Result<T, Error> + Send + 'static> Work<T> for F {}

/// Does the work to its end, on at most so many threads, unless a signal handler raises an exception.
pub(crate) fn finish<T: Send + 'static>(
    py: Python,
    threads: Option<usize>,
    work: impl Work<T>,
) -> PyResult<T> {
    let (value, signal) = attempt(py, threads, work)?;
    signal.map_or(Ok(value), Err)
}

/// Like [`finish`], but if interrupted work has something to show, it comes beside the exception.
pub(crate) fn attempt<T: Send + 'static>(
    py: Python,
    threads: Option<usize>,
    work: impl Work<T>,
) -> PyResult<(T, Option<PyErr>)> {
    // Each call has a pool of its own, since a shared one would have no threads in a forked child.
    let threads = threads.map_or(0, |asked| asked.min(available_parallelism().map_or(1, usize::from)));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    let pool = pool.map_err(|cause| PyOSError::new_err(format!("cannot start threads: {cause}")))?;
    let (interrupt, (sender, receiver)) = (Arc::new(Interrupt::new()), mpsc::channel());
    let shared = interrupt.clone();
    pool.spawn(move || {
        let control = Control { interrupt: &shared, ..Control::default() };
        // The caller may have stopped waiting.
        let _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(control))));
    });

    py.detach(move || {
        let wait = |time| Some(receiver.recv_timeout(time).ok()?.unwrap_or_else(|p| resume_unwind(p)));
        loop {
            if let Some(ended) = wait(POLL) {
                return ended.map(|value| (value, None)).map_err(exception);
            }
            if let Some(Err(signal)) = Python::try_attach(|py| py.check_signals()) {
                interrupt.raise();
                return match wait(GRACE) {
                    Some(Ok(value)) => Ok((value, Some(signal))),
                    _ => Err(signal),
                };
            }
        }
    })
}
