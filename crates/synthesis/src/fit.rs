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
//!
//! The steps are: tabulate the function (`target`, or `samples` and `spline`); choose a `design`, by the
//! `practical` fitter or by a theorem's `construction`; measure it (`summary`); and write it as a scenario
//! (`document`).

mod construction;
mod design;
mod document;
mod domain;
mod error;
mod options;
mod points;
mod practical;
mod progress;
mod samples;
mod spline;
mod summary;
mod target;
#[cfg(test)]
mod tests;
mod theorem;

pub use construction::MAX_TERMS;
pub use domain::{MAX_THEOREM_VARIABLES, MAX_VARIABLES, RESULT, Variable};
pub use error::Error;
pub use options::{MAX_DEGREE, MAX_LAYERS, Options};
pub use samples::Residuals;
pub use summary::{Curve, Summary};
pub use target::Callable;
pub use theorem::Theorem;

use design::Design;
use progress::Progress;
use samples::Samples;
use spikewalk_scenario::{Document, Table};
use target::{Function, Grids};

/// The function to be fitted.
#[derive(Debug, Clone, Copy)]
pub enum Target<'a> {
    /// A formula over the variables of the domain.
    Formula(&'a str),
    /// A column for each variable and one for the values, which may be noisy and scattered.
    Samples(&'a Table),
    /// A function in code.
    Callable(Callable<'a>),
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

/// Builds a net. `proceed` is told, many times a second, what share of the work is done, and stops
/// it by returning false. The net does not depend on the number of threads.
///
/// # Errors
/// Bad options or samples, a function that is not finite throughout the domain, or a budget within
/// which no net does better than a constant. Missing the tolerance is no error: see [`Summary::shortfall`].
pub fn fit(target: Target, options: &Options, proceed: &(dyn Fn(f64) -> bool + Sync)) -> Result<Fit, Error> {
    options.check()?;
    let progress = Progress::new(proceed);
    let (variables, samples, function, title) = match target {
        Target::Formula(text) => {
            domain::check(&options.domain)?;
            (options.domain.clone(), None, target::of_formula(text, &options.domain)?, text.into())
        }
        Target::Callable(callable) => {
            domain::check(&options.domain)?;
            (
                options.domain.clone(),
                None,
                target::of_callable(callable, &options.domain),
                callable.name.into(),
            )
        }
        Target::Samples(table) => {
            let (variables, samples, spline) = Samples::smoothed(table, options, &progress)?;
            let title = format!("the samples of {}", samples.column);
            let function: Function = Box::new(move |point| spline.at(point));
            (variables, Some(samples), function, title)
        }
    };
    options.check_variables(variables.len())?;
    let grids = Grids::new(&function, &variables, &progress)?;
    let goal = options.goal(&grids, samples.as_ref().map_or(0.0, Samples::uncertainty));

    let (design, degree, ending) = match options.theorem {
        _ if goal.is_flat() => (Design::constant(goal.middle), None, None),
        Some(theorem) => {
            let built = construction::fit(theorem, &grids, &goal, &progress)?;
            (built.design, Some(built.degree), Some(built.ending))
        }
        None => (practical::fit(&grids, &goal, &progress)?, None, None),
    };
    progress.report(0.95)?;
    let mut summary = Summary::new(&design, variables.clone(), &grids, &goal, degree)?;
    summary.samples = samples.map(|samples| samples.residuals(&design, &variables));
    let mut document = document::of_design(&design, &variables, summary.digits(&design, &goal));
    summary.confirm(&document, &function)?;
    summary.explain(&goal, ending, options.front_end);
    document::annotate(&mut document, &title, &summary);
    Ok(Fit { document, curve: Curve::new(&design, &function, &variables), summary })
}
