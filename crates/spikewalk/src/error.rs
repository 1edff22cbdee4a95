//! Why a job could not be done.

use spikewalk_stats::Halt;
use std::path::PathBuf;

/// An error whose message gives the place, the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scenario or a table is wrong.
    #[error(transparent)]
    Scenario(#[from] spikewalk_scenario::Error),
    /// A setting is wrong, or the job asks for what cannot be done.
    #[error("{0}")]
    Refused(String),
    /// A result could not be written.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// Where it was to go.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// The job was interrupted before it had any result.
    #[error("interrupted before there was a result")]
    Interrupted,
}

impl Error {
    pub(crate) fn refused(message: impl ToString) -> Self {
        Self::Refused(message.to_string())
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Interrupted => Self::Interrupted,
            Halt::Limit(message) => Self::Refused(message),
        }
    }
}
