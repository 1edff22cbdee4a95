//! From a formula or a table of samples to a Gelenbe net that computes the function.
//!
//! ```
//! use spikewalk_synthesis::fit::{Options, Target, fit};
//!
//! let options = Options { domain: vec!["x=0:2".parse()?], ..Options::default() };
//! let net = fit(Target::Formula("exp(-x)"), &options, &|_| true)?;
//! assert!(net.summary.error < 0.001 && net.summary.highest_q <= 0.9);
//! assert!(net.document.to_toml().contains("name = \"result\""));
//! # Ok::<(), spikewalk_synthesis::fit::Error>(())
//! ```

mod design;
mod document;
mod domain;
mod options;
mod practical;
mod samples;
mod spline;
mod summary;
mod target;
#[cfg(test)]
mod tests;
mod theorems;

pub use domain::{MAX_VARIABLES, Variable};
pub use options::{MAX_LAYERS, Options};
pub use samples::Residuals;
pub use summary::{Curve, Summary};
pub use theorems::Theorem;

use design::Design;
use options::Goal;
use samples::Samples;
use spikewalk_scenario::{Document, Table};
use std::sync::atomic::{AtomicU64, Ordering};
use target::{Function, Surveys};

/// The name of a fitted net's output.
pub const RESULT: &str = "result";

/// The function to be fitted.
#[derive(Debug, Clone, Copy)]
pub enum Target<'a> {
    /// A formula over the variables of the domain.
    Formula(&'a str),
    /// A column for each variable and one for the values, which may be noisy and scattered.
    Samples(&'a Table),
}

/// A fitted net. It is serialized as its summary.
#[derive(Debug, Clone, serde::Serialize)]
#[serde(transparent)]
pub struct Fit {
    /// The scenario: each variable is a parameter, and the output is [`RESULT`].
    #[serde(skip)]
    pub document: Document,
    /// How good the net is, and what it costs.
    pub summary: Summary,
    /// The function and the net's result on a grid, for a plot.
    #[serde(skip)]
    pub curve: Curve,
}

/// Why no net was built.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The function or an option cannot be used.
    #[error("{cause}; {remedy}")]
    Input {
        /// What is wrong.
        cause: String,
        /// What to change.
        remedy: String,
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
    fn input(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Input { cause: cause.into(), remedy: remedy.into() }
    }
}

/// Builds a net. `proceed` is told, many times a second, what share of the work is done, and stops
/// it by returning false. The net does not depend on the number of threads.
///
/// # Errors
/// Bad options or samples, a function that is not finite throughout the domain, or a budget within
/// which no net does better than a constant. Missing the tolerance is no error: see [`Summary::shortfall`].
pub fn fit(target: Target, options: &Options, proceed: &(dyn Fn(f64) -> bool + Sync)) -> Result<Fit, Error> {
    options.check()?;
    let watch = Watch { proceed, done: AtomicU64::new(0) };
    let (variables, samples, function, title) = match target {
        Target::Formula(text) => {
            domain::check(&options.domain)?;
            (options.domain.clone(), None, target::of_formula(text, &options.domain)?, text.into())
        }
        Target::Samples(table) => {
            let (variables, samples, spline) = Samples::smoothed(table, options, &watch)?;
            let title = format!("the samples of {}", samples.column);
            (variables, Some(samples), Box::new(move |point| spline.at(point)) as Function, title)
        }
    };
    let surveys = Surveys::new(&function, &variables)?;
    let goal = options.goal(&surveys, samples.as_ref().map_or(0.0, Samples::doubt))?;

    let (design, degree) = match options.theorem {
        _ if goal.is_flat() => (Design::constant(goal.middle), None),
        Some(theorem) => {
            theorem.fit(&surveys, goal.tolerance, &watch).map(|(design, m)| (design, Some(m)))?
        }
        None => (practical::fit(&surveys, &goal, &watch)?, None),
    };
    watch.report(0.95)?;
    let mut summary = Summary::new(&design, variables, &surveys, &goal, degree)?;
    summary.samples = samples.map(|samples| samples.residuals(&design, &summary.variables));
    let mut document = document::of_design(&design, &summary.variables, summary.digits(&design, &goal));
    summary.confirm(&document, &function, &goal)?;
    document::annotate(&mut document, &title, &summary);
    Ok(Fit { document, curve: Curve::new(&design, &function, &summary.variables), summary })
}

/// The caller's hold on the work.
struct Watch<'a> {
    proceed: &'a (dyn Fn(f64) -> bool + Sync),
    /// The bits of the share that is done.
    done: AtomicU64,
}

impl Watch<'_> {
    fn check(&self) -> Result<(), Error> {
        if (self.proceed)(f64::from_bits(self.done.load(Ordering::Relaxed))) {
            Ok(())
        } else {
            Err(Error::Interrupted)
        }
    }

    /// The share never falls: the bits of positive numbers are ordered as the numbers are.
    fn report(&self, done: f64) -> Result<(), Error> {
        self.done.fetch_max(done.to_bits(), Ordering::Relaxed);
        self.check()
    }
}
