//! How a command ends: its exit status, and what it says on standard error.

use crate::scenario::printable;
use crate::{Error, FrontEnd, Verdict};
use std::io::{self, Write};

/// The exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Done = 0,
    Disagree = 1,
    Failed = 2,
    Inconclusive = 3,
    /// What a shell reports for a program that SIGINT ended.
    Interrupted = 130,
    /// What a shell reports for a program that SIGPIPE ended. It is not 0, which would mean "agree".
    PipeClosed = 141,
}

impl From<Option<Verdict>> for Status {
    fn from(verdict: Option<Verdict>) -> Self {
        match verdict {
            None | Some(Verdict::Agree) => Self::Done,
            Some(Verdict::Disagree) => Self::Disagree,
            Some(Verdict::Inconclusive) => Self::Inconclusive,
        }
    }
}

/// Ends a command that failed. A reader such as `head` that has seen enough is no fault, and gets no message.
pub(super) fn failed(error: Error) -> Status {
    if matches!(&error, Error::Write { source, .. } if source.kind() == io::ErrorKind::BrokenPipe) {
        return Status::PipeClosed;
    }
    let error = error.worded_for(FrontEnd::CommandLine);
    tell(&format!("error: {error}"));
    if matches!(error, Error::Interrupted) { Status::Interrupted } else { Status::Failed }
}

/// Ends a command that has written partial results, after meeting a `limit` or else an interrupt.
pub(super) fn stopped(limit: Option<String>) -> Result<Status, Error> {
    const PARTIAL: &str = "the results are those up to then";
    if let Some(limit) = limit {
        return Err(Error::failed(format!("{limit}; {PARTIAL}")));
    }
    tell(&format!("interrupted; {PARTIAL}"));
    Ok(Status::Interrupted)
}

/// Writes lines to standard error. If that is closed, nobody is left to tell.
pub(super) fn tell(message: &str) {
    for line in message.lines() {
        let _ = writeln!(io::stderr(), "{}", printable(line));
    }
}
