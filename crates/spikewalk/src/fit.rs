//! Function approximation: from a formula or a table of samples to a net, and its report.
//!
//! ```
//! use spikewalk::{Control, Scenario, fit};
//!
//! let options = fit::Options { domain: vec!["x=0:4".parse()?], ..Default::default() };
//! let net = fit(fit::Target::Formula("sqrt(x)"), &options, Control::default())?;
//! assert!(net.summary.error <= 0.001);
//! let scenario = Scenario::from_document(net.document)?;
//! # Ok::<(), spikewalk::Error>(())
//! ```

use crate::control::proceed;
use crate::scenario::{Columns, Table};
use crate::{Control, Error, RefusalKind};
use spikewalk_study::threads::with_threads;
use spikewalk_synthesis::fit as synthesis;
use std::path::{Path, PathBuf};
pub use synthesis::{
    Callable, Curve, Fit, MAX_DEGREE, MAX_LAYERS, MAX_TERMS, MAX_THEOREM_VARIABLES, MAX_VARIABLES, Options,
    RESULT, Residuals, Summary, Target, Theorem, Variable,
};

/// Builds a Gelenbe net that approximates a function. Of the progress, only the fraction has a meaning.
///
/// # Errors
/// The function or an option cannot be used, or the work was interrupted. A net that misses the
/// tolerance is still returned, with a [`Summary::shortfall`].
pub fn fit(target: Target, options: &Options, control: Control) -> Result<Fit, Error> {
    let fitted = with_threads(options.threads, || Ok(synthesis::fit(target, options, &proceed(control))))?;
    fitted.map_err(|error| match error {
        synthesis::Error::Input { cause, remedy } => Error::bad_setting(cause, remedy),
        synthesis::Error::Scenario(error) => error.into(),
        synthesis::Error::Theory(error) => Error::refused(RefusalKind::NoTheory, error, None),
        synthesis::Error::Interrupted => Error::Interrupted,
    })
}

/// Reads a CSV file of samples, which has a header unless [`Options::header`] says otherwise.
///
/// # Errors
/// The file cannot be read as a table.
pub fn read_samples(path: &Path, options: &Options) -> Result<Table, Error> {
    Ok(Table::read_with(path, Columns::default(), options.header.into())?)
}

/// The file of samples that a user means by `function`, unless it is a formula.
pub fn samples_file(function: &str) -> Option<PathBuf> {
    let path = Path::new(function);
    let extension = path.extension().unwrap_or_default();
    ["csv", "tsv", "txt"].iter().any(|known| extension.eq_ignore_ascii_case(known)).then(|| path.into())
}
