//! Why a fit can fail.

use spikewalk_scenario::{FrontEnd, Remedy};

/// Why no net was built.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The function or an option cannot be used.
    #[error("{cause}; {}", remedy.worded(FrontEnd::Rust))]
    Input {
        /// What is wrong.
        cause: String,
        /// What to change.
        remedy: Remedy,
    },
    /// The table of samples is wrong, or the net is beyond what a scenario can hold.
    #[error(transparent)]
    Scenario(#[from] spikewalk_scenario::Error),
    /// The general solver could not confirm the net.
    #[error(transparent)]
    Theory(#[from] spikewalk_analytic::Error),
    /// The caller asked to stop.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub(super) fn input(cause: impl Into<String>, remedy: impl Into<Remedy>) -> Self {
        Self::Input { cause: cause.into(), remedy: remedy.into() }
    }
}
