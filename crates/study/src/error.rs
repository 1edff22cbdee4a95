//! Why a job could not be done.

use crate::{FrontEnd, Remedy};
use spikewalk_stats::Halt;
use std::{fmt, path::PathBuf};

/// An error whose message gives the place, the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scenario or a table is wrong.
    #[error(transparent)]
    Scenario(#[from] spikewalk_scenario::Error),
    /// A setting is wrong, or the job asks for what cannot be done. [`Refusal::kind`] says which.
    #[error("{0}")]
    Refused(Refusal),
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

/// The reason for a [`Refusal`], for a program to act on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum RefusalKind {
    /// No theory covers the net. It can still be simulated.
    NoTheory,
    /// A setting or an option has an impossible value, or conflicts with another.
    BadSetting,
    /// The job has no meaning for this net, such as the distribution of potentials in an Eisman net.
    Unsupported,
    /// The job is past a stated limit of size or work.
    Limit,
    /// A file is in the way, or holds something other than what the job expects.
    Conflict,
    /// The job began, and could not be finished.
    Failed,
}

impl RefusalKind {
    /// Its name in `snake_case`.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoTheory => "no_theory",
            Self::BadSetting => "bad_setting",
            Self::Unsupported => "unsupported",
            Self::Limit => "limit",
            Self::Conflict => "conflict",
            Self::Failed => "failed",
        }
    }
}

/// A job that cannot be done as it was asked for. It displays as its cause and its remedy.
#[derive(Debug, Clone, PartialEq)]
pub struct Refusal {
    /// What kind of obstacle there is.
    pub kind: RefusalKind,
    /// The obstacle, in words.
    pub cause: String,
    /// What to change; `None` if the cause says it already, or nothing helps.
    pub remedy: Option<Remedy>,
    front_end: FrontEnd,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        self.remedy.iter().try_for_each(|remedy| write!(f, "; {}", remedy.worded(self.front_end)))
    }
}

impl Error {
    /// A refusal of any kind.
    pub fn refused(kind: RefusalKind, cause: impl ToString, remedy: Option<Remedy>) -> Self {
        Self::Refused(Refusal { kind, cause: cause.to_string(), remedy, front_end: FrontEnd::default() })
    }

    /// A refusal of the kind [`RefusalKind::NoTheory`], whose remedy is to simulate.
    pub fn no_theory(cause: impl ToString) -> Self {
        Self::refused(RefusalKind::NoTheory, cause, Some(Remedy::Simulate))
    }

    /// A refusal of the kind [`RefusalKind::BadSetting`].
    pub fn bad_setting(cause: impl ToString, remedy: impl Into<Remedy>) -> Self {
        Self::refused(RefusalKind::BadSetting, cause, Some(remedy.into()))
    }

    /// A refusal of the kind [`RefusalKind::Unsupported`].
    pub fn unsupported(cause: impl ToString, remedy: impl Into<Remedy>) -> Self {
        Self::refused(RefusalKind::Unsupported, cause, Some(remedy.into()))
    }

    /// A refusal of the kind [`RefusalKind::Limit`].
    pub fn limit(cause: impl ToString, remedy: impl Into<Remedy>) -> Self {
        Self::refused(RefusalKind::Limit, cause, Some(remedy.into()))
    }

    /// A refusal of the kind [`RefusalKind::Conflict`].
    pub fn conflict(cause: impl ToString, remedy: impl Into<Remedy>) -> Self {
        Self::refused(RefusalKind::Conflict, cause, Some(remedy.into()))
    }

    /// A refusal of the kind [`RefusalKind::Failed`], whose message says what became of the work.
    pub fn failed(message: impl ToString) -> Self {
        Self::refused(RefusalKind::Failed, message, None)
    }

    /// The kind of refusal; `None` for the other errors.
    pub fn kind(&self) -> Option<RefusalKind> {
        if let Self::Refused(refusal) = self { Some(refusal.kind) } else { None }
    }

    /// What to change, where that is known.
    pub fn remedy(&self) -> Option<&Remedy> {
        match self {
            Self::Scenario(error) => Some(error.remedy()),
            Self::Refused(refusal) => refusal.remedy.as_ref(),
            Self::Write { .. } | Self::Interrupted => None,
        }
    }

    /// The same error, with the options in its message spelt as a front end spells them.
    #[must_use]
    pub fn worded_for(self, front_end: FrontEnd) -> Self {
        match self {
            Self::Scenario(error) => Self::Scenario(error.worded_for(front_end)),
            Self::Refused(refusal) => Self::Refused(Refusal { front_end, ..refusal }),
            Self::Write { .. } | Self::Interrupted => self,
        }
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Interrupted => Self::Interrupted,
            Halt::Budget => Self::refused(
                RefusalKind::Limit,
                "the budget ran out before there was a result",
                Some(Remedy::adjust("ask for less time, or raise", "budget")),
            ),
            Halt::Limit(message) => Self::refused(RefusalKind::Limit, message, None),
        }
    }
}

impl From<spikewalk_engine::Error> for Error {
    fn from(error: spikewalk_engine::Error) -> Self {
        let too_large = error == spikewalk_engine::Error::TooLarge;
        Self::refused(if too_large { RefusalKind::Limit } else { RefusalKind::BadSetting }, error, None)
    }
}
