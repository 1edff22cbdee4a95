//! Why training gave no net.

use spikewalk_scenario::{self as scenario, Remedy};

/// Why training gave no net.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The scenario, a table or an option is wrong.
    #[error(transparent)]
    Input(#[from] scenario::Error),
    /// The net's steady state could not be found.
    #[error("the net cannot be trained: {0}")]
    Theory(#[from] spikewalk_analytic::Error),
    /// The optimizer could not go on, for this reason.
    #[error("the search for the weights failed: {0}")]
    Search(String),
    /// The caller asked to stop.
    #[error("interrupted")]
    Interrupted,
}

/// Refuses the input, for a fault that has no place in a file.
pub(super) fn refuse<T>(cause: impl AsRef<str>, remedy: impl Into<Remedy>) -> Result<T, Error> {
    Err(scenario::Error::new(cause, "").with_remedy(remedy.into()).into())
}
